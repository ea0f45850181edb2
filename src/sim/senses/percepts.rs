//! Collects a player's percepts.

use super::percept_list::push_in_place;
use crate::protocol::Percept;
use crate::rules::PlayerId;
use crate::sim::{PLAYER_COUNT, Stadium};

impl Stadium {
    /// Appends the handshake, the replies and the referee calls that are queued for the player.
    pub fn mail(&mut self, id: PlayerId, percepts: &mut Vec<Percept>) {
        let pending_percepts = &mut self.get_player_mut(id).pending_percepts;
        if !pending_percepts.is_empty() {
            percepts.append(pending_percepts);
        }
    }

    /// Appends the player's percepts for this cycle, in the server's order: its queued messages,
    /// `sense_body`, other players' speech, and `see` if it is due. A player who is not on the pitch
    /// gets only its queued messages.
    pub fn percepts(&mut self, id: PlayerId, percepts: &mut Vec<Percept>) {
        self.mail(id, percepts);
        let player = self.get_player(id);
        if !player.is_present {
            return;
        }
        push_in_place(percepts, || Percept::Body(self.sense_body(id)));
        self.hear_players(player, percepts);
        if player.cycles_since_vision == 0 {
            let mut observation = self.spare_observations.pop().unwrap_or_default();
            self.write_visual_observation(self.get_player(id), &mut observation);
            push_in_place(percepts, || Percept::Visual(observation));
        }
    }

    /// Clears `percepts`, and keeps their allocations for later calls of [`Self::percepts`].
    pub fn recycle_percepts(&mut self, percepts: &mut Vec<Percept>) {
        for percept in percepts.iter_mut() {
            if let Percept::Visual(observation) = percept
                && self.spare_observations.len() < PLAYER_COUNT
            {
                observation.clear();
                self.spare_observations.push(std::mem::take(observation));
            }
        }
        percepts.clear();
    }
}

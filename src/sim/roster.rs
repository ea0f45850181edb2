//! Joining, leaving and the assignment of player types.

use super::Stadium;
use super::player::Player;
use super::senses::round_to_wire_precision;
use crate::protocol::{Card, Percept, PlayerState};
use crate::rules::{PlayMode, PlayerId, Side, TEAM_SIZE, UniformNumber};

impl Stadium {
    /// Adds a player with the next uniform number and queues its handshake. `None` if the team is
    /// full, or if `goalie` is set and the team has one.
    pub fn join(&mut self, side: Side, goalie: bool) -> Option<PlayerId> {
        let joined_count = self.rosters[side.index()].joined_count;
        if joined_count == TEAM_SIZE
            || (goalie && self.iter_joined_players(side).any(|player| player.is_goalie))
        {
            return None;
        }
        self.rosters[side.index()].joined_count += 1;
        let id = PlayerId { side, uniform_number: UniformNumber::from_index(joined_count) };
        self.get_player_mut(id).is_goalie = goalie;
        self.activate_player(id);
        self.get_player_mut(id).pending_percepts.push(Percept::Ok("synch_see".into()));
        Some(id)
    }

    /// Reactivates a player who joined earlier. The error is the protocol's error name.
    pub fn rejoin(&mut self, id: PlayerId) -> Result<(), &'static str> {
        if self.mode == PlayMode::PlayOn {
            Err("cannot_reconnect_while_playon")
        } else if !self.has_joined(id) {
            Err("no_such_team_or_player")
        } else if self.get_player(id).card == Some(Card::Red) {
            Err("red_carded_player")
        } else {
            self.activate_player(id);
            Ok(())
        }
    }

    /// Removes a player from the pitch. Its uniform number stays reserved.
    pub fn leave(&mut self, id: PlayerId) {
        self.ball_catcher = self.ball_catcher.filter(|&ball_catcher| ball_catcher != id);
        let player = self.get_player_mut(id);
        player.is_present = false;
        player.motion = Player::get_sideline_motion(id);
    }

    /// False before joining, after leaving and after a red card.
    pub fn is_present(&self, id: PlayerId) -> bool {
        self.get_player(id).is_present
    }

    /// Whether the player joined as the goalie.
    pub fn is_goalie(&self, id: PlayerId) -> bool {
        self.get_player(id).is_goalie
    }

    pub(super) fn has_joined(&self, id: PlayerId) -> bool {
        id.uniform_number.index() < self.rosters[id.side.index()].joined_count
    }

    /// All players who have joined `side`, including those who have left.
    pub(super) fn iter_joined_players(&self, side: Side) -> impl Iterator<Item = &Player> {
        self.players
            .iter()
            .filter(move |player| player.id.side == side && self.has_joined(player.id))
    }

    fn activate_player(&mut self, id: PlayerId) {
        let mail = self.build_handshake(id.side, Some(id.uniform_number));
        let player = self.get_player_mut(id);
        player.is_present = true;
        player.pending_percepts = mail;
    }

    /// The handshake for a player who joins `side`, or for a coach if `uniform_number` is `None`.
    pub fn build_handshake(
        &self,
        side: Side,
        uniform_number: Option<UniformNumber>,
    ) -> Vec<Percept> {
        let (mut server, mut player) = (self.rules.server.clone(), self.rules.player.clone());
        // Whole numbers are sent with all their digits.
        let inexact = |&(_, value): &(&str, f64)| value.fract() != 0.0;
        for (name, value) in server.entries().into_iter().filter(inexact) {
            server.set(name, round_to_wire_precision(value));
        }
        for (name, value) in player.entries().into_iter().filter(inexact) {
            player.set(name, round_to_wire_precision(value));
        }
        let mode = if uniform_number.is_some() { self.mode } else { PlayMode::default() };
        let mut percepts = vec![
            Percept::Joined { side, uniform_number, mode },
            Percept::ServerParams(server.into()),
            Percept::PlayerParams(player.into()),
        ];
        percepts.extend(
            self.rules
                .types
                .iter()
                .map(|player_type| Percept::PlayerType(player_type.clone().into())),
        );
        let changed = self.players.iter().filter(|player| player.type_id != 0);
        percepts.extend(changed.map(|player| build_type_change(player.id, player.type_id, side)));
        percepts
    }

    /// Executes or rejects a coach's substitution, and returns the reply.
    pub(super) fn substitute_player(&mut self, id: PlayerId, type_id: usize) -> Percept {
        let roster = &self.rosters[id.side.index()];
        let on_field = self.iter_joined_players(id.side).filter(|player| {
            player.id != id
                && player.type_id == type_id
                && roster.has_assigned_type[player.id.uniform_number.index()]
        });
        let warning = if self.mode == PlayMode::PlayOn {
            "cannot_sub_while_playon"
        } else if self.is_past_extra_time() {
            "cannot_sub_while_penalty_shootouts"
        } else if roster.substitution_count >= self.rules.player.subs_max {
            "no_subs_left"
        } else if type_id >= self.rules.types.len() {
            return Percept::Error("out_of_range_player_type".into());
        } else if self.is_type_exhausted(id.side, type_id) {
            "no_left_of_that_type"
        } else if !self.has_joined(id) || self.get_player(id).card == Some(Card::Red) {
            "no_such_player"
        } else if self.reaches_type_limit(type_id, on_field.count()) {
            "max_of_that_type_on_field"
        } else {
            self.change_type(id, type_id);
            if self.time > 0 {
                let roster = &mut self.rosters[id.side.index()];
                roster.substitution_count += 1;
                roster.used.push(type_id);
            }
            return Percept::Ok(format!("change_player_type {} {type_id}", id.uniform_number));
        };
        Percept::Warning(warning.into())
    }

    /// Sets the player's type and resets its stamina, ignoring the substitution limits. Returns
    /// false if there is no such type.
    pub fn change_type(&mut self, id: PlayerId, type_id: usize) -> bool {
        if type_id >= self.rules.types.len() {
            return false;
        }
        self.rosters[id.side.index()].has_assigned_type[id.uniform_number.index()] = true;
        let player = &mut self.players[id.index()];
        player.set_type(type_id, &self.rules);
        player.reset_stamina(&self.rules);
        player.events = PlayerState::default();
        player.card = player.card.filter(|&card| card == Card::Red);
        self.broadcast_percept(|side| build_type_change(id, type_id, side));
        true
    }

    /// At the first kick-off, assigns the lowest free types to unassigned players, goalie first.
    pub(super) fn assign_types(&mut self, side: Side) {
        let has_assigned_type = self.rosters[side.index()].has_assigned_type;
        let (chosen, mut waiting): (Vec<_>, Vec<_>) = self
            .iter_joined_players(side)
            .map(|player| player.id)
            .partition(|id| has_assigned_type[id.uniform_number.index()]);
        self.rosters[side.index()].used =
            chosen.iter().map(|&id| self.get_player(id).type_id).collect();
        waiting.sort_by_key(|&id| !self.get_player(id).is_goalie);
        for id in waiting {
            let free_type =
                (0..self.rules.types.len()).find(|&type_id| !self.is_type_exhausted(side, type_id));
            let Some(type_id) = free_type else { return };
            self.rosters[side.index()].used.push(type_id);
            if type_id != self.get_player(id).type_id {
                self.change_type(id, type_id);
            }
        }
    }

    fn is_type_exhausted(&self, side: Side, type_id: usize) -> bool {
        let uses = self.rosters[side.index()].used.iter().filter(|&&used| used == type_id);
        self.reaches_type_limit(type_id, uses.count())
    }

    fn reaches_type_limit(&self, type_id: usize, uses: usize) -> bool {
        let limits = &self.rules.player;
        uses as i32 >= limits.pt_max && !(type_id == 0 && limits.allow_mult_default_type)
    }
}

fn build_type_change(id: PlayerId, type_id: usize, listener: Side) -> Percept {
    Percept::TypeChange {
        uniform_number: id.uniform_number,
        type_id: (listener == id.side).then_some(type_id),
    }
}

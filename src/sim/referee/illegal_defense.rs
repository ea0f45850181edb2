//! Enforces the illegal-defense rule.

use crate::protocol::PlayerState;
use crate::rules::{PlayMode, Side, illegal_defense};
use crate::sim::Stadium;

impl Stadium {
    pub(super) fn check_illegal_defense(&mut self) {
        let limit = illegal_defense::get_defender_limit(&self.rules.server);
        let Some(limit) = limit.filter(|_| self.mode == PlayMode::PlayOn) else { return };
        Side::BOTH.into_iter().for_each(|side| self.count_illegal_defenders(side, limit));
        for side in Side::BOTH {
            let cycles = &mut self.referee.illegal_defense.violation_cycles[side.index()];
            if *cycles >= self.rules.server.illegal_defense_duration {
                *cycles = 0;
                let position = side.orient_vector(illegal_defense::FREE_KICK_POSITION);
                self.award_at_position(PlayMode::IllegalDefense(side), position);
            }
        }
    }

    /// Updates the violation count of `side`, and flags its players in the zone if over `limit`.
    fn count_illegal_defenders(&mut self, side: Side, limit: usize) {
        let state = &mut self.referee.illegal_defense;
        let last_kicker = state.last_kick.and_then(|(_, kicker)| kicker);
        let ball = side.orient_vector(self.ball.position);
        let applies = illegal_defense::applies(ball, last_kicker == Some(side.get_opponent()));
        let defenders: Vec<_> = (self.players.iter_mut())
            .filter(|player| applies && player.is_present && player.id.side == side)
            .filter(|player| {
                illegal_defense::is_in_zone(
                    side.orient_vector(player.get_position()),
                    &self.rules.server,
                )
            })
            .collect();
        let cycles = &mut state.violation_cycles[side.index()];
        if defenders.len() > limit {
            *cycles += 1;
            defenders.into_iter().for_each(|player| player.set_event(PlayerState::ILLEGAL_DEFENSE));
        } else {
            *cycles = 0;
        }
    }
}

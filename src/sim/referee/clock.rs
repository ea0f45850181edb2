//! Halves, extra time and the end of the match.

use crate::geometry::Vector;
use crate::protocol::RefereeCall;
use crate::rules::{PlayMode, Side};
use crate::sim::Stadium;

impl Stadium {
    /// Starts the half that is due. Does nothing unless the mode is `before_kick_off`.
    pub fn kick_off(&mut self) {
        if self.mode != PlayMode::BeforeKickOff {
            return;
        }
        if self.time < self.get_normal_time() {
            self.recover();
        }
        if self.time == 0 {
            Side::BOTH.into_iter().for_each(|side| self.assign_types(side));
        }
        self.award_at_position(PlayMode::KickOff(self.get_kick_off_side()), Vector::ZERO);
    }

    pub(super) fn get_kick_off_side(&self) -> Side {
        Side::BOTH[self.referee.halves_played as usize % 2]
    }

    /// The time at which `halves` halves have ended, including those of extra time.
    fn get_end_of_halves(&self, halves: i32) -> u32 {
        let server = &self.rules.server;
        let span = |count: i32, seconds| {
            (count.max(0) as u32).saturating_mul(server.convert_to_cycles(seconds).max(0) as u32)
        };
        span(halves.min(server.nr_normal_halfs), server.half_time).saturating_add(span(
            halves.saturating_sub(server.nr_normal_halfs),
            server.extra_half_time,
        ))
    }

    pub(in crate::sim) fn get_normal_time(&self) -> u32 {
        self.get_end_of_halves(self.rules.server.nr_normal_halfs)
    }

    /// Always false for a negative `half_time`, which means an unlimited match.
    pub(in crate::sim) fn is_past_extra_time(&self) -> bool {
        let server = &self.rules.server;
        let halves = server.nr_normal_halfs.saturating_add(server.nr_extra_halfs);
        server.half_time >= 0 && self.time >= self.get_end_of_halves(halves)
    }

    pub(super) fn check_clock(&mut self) {
        let server = &self.rules.server;
        if self.mode.stops_clock() || server.half_time <= 0 {
            return;
        }
        let is_level = self.score[0] == self.score[1];
        let half = self.referee.halves_played as i32 + 1;
        let half_is_over = self.time >= self.get_end_of_halves(half);
        if self.is_past_extra_time() {
            if !(is_level && server.penalty_shoot_outs) {
                self.end_match(RefereeCall::TimeUp);
            }
        } else if self.time < self.get_normal_time() {
            if half_is_over {
                self.end_half(RefereeCall::HalfTime);
            }
        } else if Side::BOTH.iter().any(|&side| self.iter_joined_players(side).next().is_none()) {
            self.end_match(RefereeCall::Other("time_up_without_a_team".into()));
        } else if !is_level && (server.golden_goal || half == server.nr_normal_halfs) {
            self.end_match(RefereeCall::TimeUp);
        } else if half_is_over {
            self.end_half(RefereeCall::TimeExtended);
        }
    }

    fn end_match(&mut self, call: RefereeCall) {
        self.announce_call(call);
        self.change_mode(PlayMode::TimeOver);
    }

    fn end_half(&mut self, call: RefereeCall) {
        self.referee.halves_played += 1;
        let halves = self.referee.halves_played as i32;
        self.announce_call(call);
        self.award_at_position(PlayMode::BeforeKickOff, Vector::ZERO);
        // The end of a pause can advance the time one cycle past the end of the half.
        self.time = self.get_end_of_halves(halves);
        if halves == self.rules.server.nr_normal_halfs {
            for player in &mut self.players {
                player.stamina.capacity = self.rules.server.stamina_capacity;
            }
        }
        self.enforce_kick_off_positions(self.get_kick_off_side());
    }
}

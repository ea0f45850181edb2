//! The order of one simulation step.

use super::Stadium;
use crate::rules::PlayMode;

impl Stadium {
    /// Simulates one cycle: applies the commands, moves all objects and runs the referee.
    pub fn step(&mut self) {
        self.apply_dashes();
        self.deliver_coach_messages();
        let (mode, ball_start) = (self.mode, self.ball.position);
        match mode {
            PlayMode::TimeOver => {}
            PlayMode::BeforeKickOff => self.apply_turns_only(),
            _ => self.move_objects(),
        }
        self.rng.next_cycle();
        if mode.stops_clock() {
            self.stoppage += 1;
        } else {
            self.advance_time();
        }
        if mode != PlayMode::TimeOver {
            self.run_referee(ball_start);
        }
        if mode.stops_clock() && mode != self.mode && mode != PlayMode::BeforeKickOff {
            self.advance_time();
        }
        self.voices.advance_cycle();
        for player in self.players.iter_mut().filter(|player| player.is_present) {
            player.end_cycle(&self.rules);
        }
    }

    fn advance_time(&mut self) {
        self.time += 1;
        self.stoppage = 0;
    }
}

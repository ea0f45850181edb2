//! Unattended matches: starts the teams, kicks off, and stops the server after the match.

use std::io;
use std::process::Command;

use super::Operation;
use crate::net::process::ProcessGroup;
use crate::rules::{PlayMode, PlayerId};
use crate::sim::Stadium;

/// Runs `team_l_start` and `team_r_start`. Dropping it terminates their process groups.
#[derive(Default)]
pub(super) struct TeamStarter([Option<ProcessGroup>; 2]);

impl TeamStarter {
    /// The first team to connect is the left one, so the right one starts only after that.
    pub fn start_due_teams(&mut self, operation: &Operation, has_left: bool) -> io::Result<()> {
        let teams = [(&operation.team_l_start, true), (&operation.team_r_start, has_left)];
        for (process, (command, is_due)) in self.0.iter_mut().zip(teams) {
            if is_due && process.is_none() && !command.is_empty() {
                *process =
                    Some(ProcessGroup::spawn_command(Command::new("sh").args(["-c", command]))?);
            }
        }
        Ok(())
    }
}

/// The cycles counted towards `connect_wait`, `kick_off_wait` and `game_over_wait`.
#[derive(Default)]
pub(super) struct AutoModeTimer {
    connect_cycles: u32,
    kick_off_cycles: u32,
    game_over_cycles: u32,
}

impl AutoModeTimer {
    /// Counts one cycle and kicks off if that is due. Returns whether the server should stop.
    pub fn count_cycle(&mut self, operation: &Operation, stadium: &mut Stadium) -> bool {
        match stadium.mode() {
            _ if !operation.auto_mode => {}
            PlayMode::TimeOver => {
                self.game_over_cycles += 1;
                return self.game_over_cycles >= operation.game_over_wait;
            }
            PlayMode::BeforeKickOff => {
                let is_ready =
                    stadium.time() > 0 || PlayerId::all().all(|id| stadium.is_present(id));
                let (cycle_count, limit) = if is_ready {
                    (&mut self.kick_off_cycles, operation.kick_off_wait)
                } else {
                    (&mut self.connect_cycles, operation.connect_wait)
                };
                *cycle_count += 1;
                if *cycle_count >= limit {
                    stadium.kick_off();
                }
            }
            _ => *self = Self::default(),
        }
        false
    }
}

//! Checks from its rcg log that a match was completed by two full teams.

use std::path::Path;

use crate::analysis::{MatchStatistics, TeamStatistics};
use crate::protocol::log::RcgReader;
use crate::protocol::{CommandCounts, Frame, PlayerState};
use crate::rules::{PlayMode, PlayerId, TEAM_SIZE};

/// A player that has sent commands, and then sends none for this many cycles, has crashed or hung.
const MAX_IDLE_CYCLES: u32 = 300;

/// Why a log does not show a valid match.
#[derive(Debug, thiserror::Error)]
pub enum ValidationError {
    #[error("the server left no readable log")]
    MissingLog,
    #[error(transparent)]
    CorruptLog(Box<dyn std::error::Error>),
    #[error("the server stopped before the end of the match")]
    Incomplete,
    #[error("{} {defect}", describe_player(*player))]
    Player { player: PlayerId, defect: &'static str },
}

fn describe_player(player: PlayerId) -> String {
    format!("{} player {}", player.side.get_name(), player.uniform_number)
}

/// Returns the statistics of the left and the right team.
pub fn validate_log(log: &Path) -> Result<[TeamStatistics; 2], ValidationError> {
    let mut reader = RcgReader::open(log).map_err(|_| ValidationError::MissingLog)?;
    let server = reader.get_rules().server.clone();
    let mut statistics = MatchStatistics::default();
    let mut monitor = ActivityMonitor::default();
    for frame in &mut reader {
        let frame = frame.map_err(|error| ValidationError::CorruptLog(error.into()))?;
        statistics.add_frame(&frame, &server);
        monitor.check_frame(&frame)?;
        if frame.mode == PlayMode::TimeOver {
            return Ok(statistics.teams);
        }
    }
    Err(ValidationError::Incomplete)
}

#[derive(Default)]
struct ActivityMonitor {
    has_started: bool,
    /// Each player's counters, and the time at which they last changed.
    activity: [(CommandCounts, u32); 2 * TEAM_SIZE],
}

impl ActivityMonitor {
    fn check_frame(&mut self, frame: &Frame) -> Result<(), ValidationError> {
        for (id, player) in PlayerId::all().zip(&frame.players) {
            let (counts, last_change_time) = &mut self.activity[id.index()];
            if *counts != player.counts || *counts == CommandCounts::default() {
                (*counts, *last_change_time) = (player.counts, frame.time);
            }
            let defect = match player.state {
                state if state.has_any(PlayerState::RED_CARD) => continue,
                state if !state.has_any(PlayerState::STAND) && self.has_started => "left the match",
                state if !state.has_any(PlayerState::STAND) => "had not joined by the kick-off",
                _ if frame.time.saturating_sub(*last_change_time) > MAX_IDLE_CYCLES => {
                    "stopped sending commands"
                }
                _ => continue,
            };
            return Err(ValidationError::Player { player: id, defect });
        }
        self.has_started = true;
        Ok(())
    }
}

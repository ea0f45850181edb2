//! Progress messages for the referee's calls: kick-offs, goals and the end of the match.

use std::collections::VecDeque;

use tracing::info;

use crate::protocol::RefereeCall;
use crate::rules::{PlayMode, Side};

/// Reported calls that are remembered, to recognize another member's copy of one.
const HISTORY_LENGTH: usize = 16;

/// Reports each call once, although every member of the team hears it.
#[derive(Default)]
pub(super) struct ProgressReporter {
    history: VecDeque<(u32, RefereeCall)>,
    /// Left, then right. `None` if the client joined after the first kick-off.
    score: Option<[u32; 2]>,
}

impl ProgressReporter {
    /// Reports `call`, heard in cycle `time` by a member of the team on `our_side`.
    pub fn report_call(&mut self, time: u32, call: &RefereeCall, our_side: Side) {
        if self.history.iter().any(|(other_time, other)| *other_time == time && other == call) {
            return;
        }
        let name_team = |side| if side == our_side { "us" } else { "the opponent" };
        let description = match *call {
            RefereeCall::Mode(PlayMode::KickOff(side)) => {
                if time == 0 {
                    self.score = Some([0, 0]);
                }
                format!("kick-off for {}", name_team(side))
            }
            RefereeCall::Goal { side, total } => {
                if let Some(score) = &mut self.score {
                    score[side.index()] = total;
                }
                format!("goal for {}{}", name_team(side), self.format_score(our_side))
            }
            RefereeCall::HalfTime => format!("half time{}", self.format_score(our_side)),
            RefereeCall::TimeExtended => format!("extra time{}", self.format_score(our_side)),
            RefereeCall::PenaltyWinner(Some(side)) => {
                format!("shoot-out won by {}", name_team(side))
            }
            RefereeCall::Mode(PlayMode::TimeOver) => {
                format!("time over{}", self.format_score(our_side))
            }
            _ => return,
        };
        info!("cycle {time}: {description}");
        self.history.truncate(HISTORY_LENGTH - 1);
        self.history.push_front((time, call.clone()));
    }

    /// Our goals come first.
    fn format_score(&self, our_side: Side) -> String {
        self.score.map_or(String::new(), |score| {
            format!(", {}-{}", score[our_side.index()], score[our_side.get_opponent().index()])
        })
    }
}

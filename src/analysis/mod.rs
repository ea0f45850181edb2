//! Events and statistics of a match, computed from its frames, so that any team's log can be used.

mod event;
mod report;
mod statistics;
mod team_statistics;
mod touch;

pub use event::{Event, GoalOrigin};
pub use report::{AnalysisError, MatchReport, SummaryTable, analyse_logs, summarize_matches};
pub use statistics::MatchStatistics;
pub use team_statistics::{COUNTERS, Counter, TeamStatistics};
pub use touch::has_touched_ball;
pub(crate) use touch::is_shot;

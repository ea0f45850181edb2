//! Scenarios: short episodes from given start states, for tests, training and comparing teams.
//!
//! ```
//! use kickchain::arena::scenario::{Outcome, Scenario};
//! use kickchain::team::loader::load_playbook;
//!
//! let scenario = Scenario::parse_json(
//!     r#"{"format": "kickchain-scenario", "version": 1,
//!         "starts": [{"ball": [45, 0], "left": {"9": [44.4, 0]}, "right": {"1": [50, 25]}}]}"#,
//! )?;
//! let team = load_playbook("default")?;
//! let mut episode = scenario.start_episode(&[team.clone(), team], 1);
//! while episode.step_cycle().is_none() {}
//! assert_eq!(episode.get_outcome(), Some(Outcome::Goal));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod comparison;
mod episode;
mod error;
mod extract;
mod format;
mod placement;
mod report;
mod start;
mod warm_up;

pub use comparison::Comparison;
pub use episode::{EndConditions, Episode, Outcome};
pub use error::ScenarioError;
pub use extract::{ExtractError, Extraction, LAST_THIRD_X, Selection};
pub use format::Scenario;
pub use placement::{Anchor, Placement, Spread, TeamPlacement};
pub use report::{ComparisonReport, Estimate, MetricReport, ScenarioReport};
pub use start::StartState;

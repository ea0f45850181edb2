//! Formations, tactical settings, and the team's say messages.

mod directory;
mod error;
mod fedit;
mod file_names;
mod formation;
mod formation_file;
mod match_plan;
mod message;
mod restart;
mod routine;
mod set_plays;
mod settings;
mod switch;

pub use directory::Tactics;
pub use error::{FormationError, SettingsError, TacticsError};
pub(crate) use file_names::TacticsFiles;
pub use formation::{Formation, FormationSample, HomePositions, get_formation_index};
pub use match_plan::{MatchPlan, SubstitutionRule, TypeWeights};
pub use message::{MAX_OBSERVATION_AGE, Message, OpponentTypes, PlayerObservation};
pub use restart::{Restart, RestartKind};
pub use routine::{KickerPolicy, PlayerRoutine, Routine};
pub use set_plays::{SetPlay, SetPlays};
pub use settings::{Role, Settings};
pub use switch::{MatchState, Switch};

//! What `improve` and `tune` share: a locked, resumable directory that is also a team directory.

mod directory;
mod error;
mod progress;
mod team;

pub(crate) use directory::RunDirectory;
pub use error::RunError;
pub use progress::{ProgressObserver, RunProgress};
pub(crate) use team::{DEFAULT_TEAM, StoredTeam, iter_team_files};

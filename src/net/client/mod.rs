//! The UDP client, which runs any of a team's players and its coach on one thread.

mod cycle;
mod error;
mod handshake;
mod options;
mod progress;
mod session;
mod team;

pub use error::ClientError;
pub use options::{Options, Role};
pub use team::run_team;

//! The game over UDP: a client for participants, and the simulator as a server.

pub mod client;
pub(crate) mod process;
pub mod server;
mod signals;

pub(crate) use signals::listen_for_shutdown;

/// rcssserver's default port for players and monitors.
pub const PLAYER_PORT: u16 = 6000;
/// rcssserver's default port for coaches.
pub const COACH_PORT: u16 = 6002;

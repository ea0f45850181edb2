//! The simulator as a UDP server that replaces rcssserver.

mod async_vision;
mod auto_mode;
mod client;
mod coaches;
mod conf;
mod error;
mod fullstate;
mod handshake;
mod main_loop;
mod monitors;
mod players;
mod records;
mod request;
mod sensors;
mod settings;
mod state;
mod trainer;
mod transport;

pub use error::ServeError;
pub use main_loop::{ServeOutcome, serve_match};
pub use settings::{Operation, Settings, SettingsError};

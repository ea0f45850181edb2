//! The wire format of percepts and commands, for protocols 7 to 19.

mod codec;
mod names;
mod parameters;
pub(super) mod read;
mod read_commands;
mod read_visual;
mod versions;
mod write;
mod write_commands;
mod write_visual;

pub use codec::{MAX_DATAGRAM_BYTES, Wire, decode_datagram, is_team_name};
pub use read_commands::Request;
pub(crate) use versions::ProtocolFeature;
pub use versions::{MIN_PROTOCOL_VERSION, PROTOCOL_VERSION};

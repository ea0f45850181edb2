//! The client's error type.

use std::io;
use std::net::SocketAddr;

use super::options::Role;
use crate::rules::ParameterError;

/// A failure to connect or to keep playing.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The team name is invalid.
    #[error("{0:?} cannot name a team: use 1 to 15 letters, digits, +, - or _")]
    Name(String),
    /// The host name cannot be resolved.
    #[error("cannot find the host {host:?}: {cause}")]
    Host {
        /// The host name.
        host: String,
        /// The resolver's error.
        cause: io::Error,
    },
    /// Every `init` message timed out.
    #[error("no server answers at {0}; start rcssserver or `kickchain serve` first")]
    NoServer(SocketAddr),
    /// The server replied to `init` with an error.
    #[error("the server refused {role}: {reason}")]
    Refused {
        /// The participant that was refused.
        role: Role,
        /// The server's error text.
        reason: String,
    },
    /// The server sent a parameter outside its valid range.
    #[error("invalid parameter from the server: {0}")]
    Parameter(ParameterError),
    /// A participant reached the limit on panics.
    #[error("{0} left the match after repeated panics")]
    Panicked(Role),
    /// A socket error.
    #[error(transparent)]
    Io(#[from] io::Error),
}

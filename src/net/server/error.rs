//! The errors that stop the server.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use super::SettingsError;

/// Why the server could not start or continue.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// A socket could not be bound.
    #[error("cannot listen on {address}: {cause}")]
    Bind {
        /// The requested address.
        address: SocketAddr,
        /// The operating system's error.
        cause: io::Error,
    },
    /// A log could not be written.
    #[error("cannot write a log in {}: {cause}", .directory.display())]
    Log {
        /// The log's directory.
        directory: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// `server::log_date_format` is not a valid format string.
    #[error("server::log_date_format is invalid: {0}")]
    DateFormat(jiff::Error),
    /// A setting is out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// Any other I/O error, such as a failure to start a team.
    #[error(transparent)]
    Io(#[from] io::Error),
}

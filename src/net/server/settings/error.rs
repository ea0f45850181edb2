//! Errors in rcssserver options.

use std::path::PathBuf;

use crate::net::server::conf::ConfError;
use crate::rules::ParameterError;

/// An option or a configuration file that cannot be applied.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// This argument is not an assignment.
    #[error("{0:?} is not of the form server::name=value")]
    MalformedArgument(String),
    /// rcssserver has no option of this name.
    #[error("{0} is not an option of rcssserver 19")]
    UnknownOption(String),
    /// The value has the wrong type or format.
    #[error("{option} must be {expected}, not {value:?}")]
    InvalidValue {
        /// The option's full name.
        option: String,
        /// A description of the valid values.
        expected: &'static str,
        /// The rejected text.
        value: String,
    },
    /// The option changes play in a way that the simulator does not implement.
    #[error("{option} is not implemented: it can only be {default}")]
    Unimplemented {
        /// The option's full name.
        option: String,
        /// The only accepted value.
        default: serde_json::Value,
    },
    /// A parameter of this namespace fails its range check.
    #[error("{0}::{1}")]
    Parameter(&'static str, ParameterError),
    /// The option cannot apply to a match that is not played on `serve`.
    #[error("{0} is not a rule of play, such as server::half_time=100")]
    NotMatchOption(String),
    /// A match that runs to its end has halves of no cycles.
    #[error("a half must last at least one cycle: check server::half_time and nr_normal_halfs")]
    EmptyHalf,
    /// Includes are nested too deeply, or are too many.
    #[error("includes are limited to {max_files} files, {max_depth} deep")]
    IncludeLimit {
        /// The limit on the total number of files.
        max_files: usize,
        /// The limit on nesting.
        max_depth: usize,
    },
    /// A configuration file cannot be read or parsed.
    #[error(transparent)]
    Conf(#[from] ConfError),
    /// An error at this line number of a configuration file.
    #[error("{}:{}: {}", .0.display(), .1, .2)]
    InFile(PathBuf, usize, Box<SettingsError>),
}

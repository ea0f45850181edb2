//! Errors of tactics files.

use std::io;
use std::path::PathBuf;

use crate::files::{FileError, FormatError};

/// An invalid formation or formation file.
#[derive(Debug, thiserror::Error)]
pub enum FormationError {
    /// The number of samples is out of range.
    #[error("{count} samples: a formation has 1 to {limit}")]
    SampleCount {
        /// The number of samples.
        count: usize,
        /// The maximum.
        limit: usize,
    },
    /// A position is not finite, or is too far from the centre of the pitch.
    #[error("sample {sample} has a point over {limit} m from the centre")]
    PositionOutOfRange {
        /// The sample's number, from 1.
        sample: usize,
        /// The maximum distance, in metres.
        limit: f64,
    },
    /// The file has a format version that this release cannot read.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The file names an unsupported interpolation method.
    #[error("formation method {0:?}: only DelaunayTriangulation and Static are supported")]
    Method(String),
    /// The file has none of the supported formats.
    #[error(r#"not a formation: expected JSON, "Formation METHOD" or "Method,METHOD""#)]
    UnknownFormat,
    /// The file ends before the named element.
    #[error("the file is truncated: expected {0}")]
    Truncated(String),
    /// A line of a text or CSV file is malformed.
    #[error("line {line}: expected {expected}")]
    Syntax {
        /// The line number, from 1.
        line: usize,
        /// A description of the valid content.
        expected: String,
    },
    /// A fedit2 JSON file lacks the named value.
    #[error("missing {0}")]
    MissingValue(String),
    /// The JSON is malformed.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

/// An invalid settings file.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// The file is not a JSON object.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// A key is unknown, or its value is invalid.
    #[error("{key}: {cause}")]
    Value {
        /// The key.
        key: String,
        /// The violated constraint.
        cause: String,
    },
    /// The file has a format version that this release cannot read.
    #[error(transparent)]
    Format(#[from] FormatError),
}

/// A tactics file that cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum TacticsError {
    /// An I/O error at the path.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// An invalid formation file at the path.
    #[error("{}: {}", .0.display(), .1)]
    Formation(PathBuf, FormationError),
    /// An invalid settings file at the path.
    #[error("{}: {}", .0.display(), .1)]
    Settings(PathBuf, SettingsError),
    /// A routine cannot be read or written.
    #[error(transparent)]
    Routine(#[from] FileError),
}

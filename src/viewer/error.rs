//! The errors of the viewer, pictures and records.

use std::path::PathBuf;

use crate::files::FileError;
use crate::learn::labels::{LabelError, RetrainError};
use crate::protocol::log::LogError;

/// Why a replay, a record, a picture or a request failed.
#[derive(Debug, thiserror::Error)]
pub enum ViewerError {
    /// A file could not be read, locked or written, or an output was refused.
    #[error(transparent)]
    File(#[from] FileError),
    /// A record is malformed.
    #[error("{}:{line}: {cause}", path.display())]
    RecordFormat {
        /// The record.
        path: PathBuf,
        /// The line number, from 1.
        line: usize,
        /// What is invalid.
        cause: String,
    },
    /// A record's ball positions do not fit the log.
    #[error("{}: these decisions are not from the match in {log}", record.display())]
    RecordMismatch {
        /// The record.
        record: PathBuf,
        /// The path of the log.
        log: String,
    },
    /// The match has no frame. The value names the match.
    #[error("{0}: the log holds no frame")]
    EmptyLog(String),
    /// The match has no frame at a requested cycle.
    #[error("{name}: no cycle {cycle}; the match has cycles {first} to {last}")]
    MissingCycle {
        /// The match.
        name: String,
        /// The requested cycle.
        cycle: u32,
        /// The first cycle of the match.
        first: u32,
        /// The last cycle of the match.
        last: u32,
    },
    /// The selected cycles do not fit in memory.
    #[error(
        "{name}: exceeds the limit of {limit} {unit} at cycle {cycle}; select fewer cycles with --from"
    )]
    Limit {
        /// The match.
        name: String,
        /// The maximum.
        limit: usize,
        /// What `limit` counts.
        unit: &'static str,
        /// The first cycle that does not fit.
        cycle: u32,
    },
    /// A team or model could not be loaded.
    #[error("{0:#}")]
    Team(Box<dyn std::error::Error + Send + Sync>),
    /// A model is invalid, or uses a feature that the planner lacks.
    #[error("{name}: {cause}")]
    Model {
        /// The model's name or path.
        name: String,
        /// What is invalid.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// An option or a request has an invalid value. The message names it.
    #[error("{0}")]
    InvalidArgument(String),
    /// A label refers to the candidates of a model that is no longer active.
    #[error("another tab changed the model, and with it the list of chains; pick again")]
    ModelChanged,
    /// The log could not be read.
    #[error(transparent)]
    Log(#[from] LogError),
    /// The labels could not be read or changed.
    #[error(transparent)]
    Label(#[from] LabelError),
    /// Retraining failed.
    #[error(transparent)]
    Retrain(#[from] RetrainError),
}

impl ViewerError {
    pub(super) fn from_model(
        name: &str,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::Model { name: name.to_owned(), cause: cause.into() }
    }
}

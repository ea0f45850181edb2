//! The errors of label files and of retraining.

use std::path::PathBuf;

use crate::files::FileError;
use crate::planner::EvaluatorError;
use crate::rank;

/// Why labels could not be read or changed. A failed change leaves the file as it was.
#[derive(Debug, thiserror::Error)]
pub enum LabelError {
    /// The file could not be read, locked or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The file is not a valid label file.
    #[error("{}:{line}: {cause}", path.display())]
    Format {
        /// The label file.
        path: PathBuf,
        /// The line number, from 1.
        line: usize,
        /// What is invalid.
        cause: String,
    },
    /// The file would exceed a size limit.
    #[error("{}: exceeds the limit of {limit} {unit}; use another label file", path.display())]
    Limit {
        /// The label file.
        path: PathBuf,
        /// The maximum.
        limit: u64,
        /// What `limit` counts.
        unit: &'static str,
    },
    /// The decision's saved label is not the one that the change expected.
    #[error("another tab or viewer changed the label of cycle {cycle}, which is now: {current}")]
    Conflict {
        /// The cycle of the decision.
        cycle: u32,
        /// A description of the saved label.
        current: String,
    },
    /// No saved label has the requested revision.
    #[error("another tab or viewer has already replaced or removed that label")]
    UnknownRevision,
    /// The history is empty. The value is `undo` or `redo`.
    #[error("this tab has no label change to {0}")]
    EmptyHistory(&'static str),
    /// The label holds a number that JSON cannot represent.
    #[error("the decision cannot be stored as JSON: {0}")]
    Serialization(serde_json::Error),
    /// Replacing the output would delete labels.
    #[error(
        "{}: holds {count} labels that are not in {}; choose another output, or delete the file",
        output.display(),
        input.display()
    )]
    OutputHasOtherLabels {
        /// The file that would be replaced.
        output: PathBuf,
        /// The file that would replace it.
        input: PathBuf,
        /// The number of labels that only `output` holds.
        count: usize,
    },
}

/// Why retraining produced no model file.
#[derive(Debug, thiserror::Error)]
pub enum RetrainError {
    /// The list of labels is empty.
    #[error("there is no label to train on")]
    NoLabels,
    /// The margin is a fraction of the spread of scores, which is zero.
    #[error("cannot retrain: the model gives all chains of a decision the same score")]
    ConstantScores,
    /// The covariance matrix of the features is not positive definite.
    #[error("cannot invert the feature covariance: {0}")]
    Covariance(#[from] linfa_linalg::LinalgError),
    /// The fitted weights are invalid, or could not be saved.
    #[error(transparent)]
    Model(#[from] rank::Error),
    /// The planner does not accept the model.
    #[error(transparent)]
    Evaluator(#[from] EvaluatorError),
    /// The output file could not be locked.
    #[error(transparent)]
    File(#[from] FileError),
}

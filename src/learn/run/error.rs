//! The error type of `improve` and `tune` runs.

use std::path::PathBuf;

use crate::files::FileError;
use crate::rank;

/// Why a run cannot start or continue. The directory remains resumable after each of these.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// A file cannot be read, written or locked.
    #[error(transparent)]
    File(#[from] FileError),
    /// A model or data file is invalid, or training failed.
    #[error(transparent)]
    Rank(#[from] rank::Error),
    /// A team cannot be loaded or saved, or its matches cannot be set up.
    #[error(transparent)]
    Team(Box<dyn std::error::Error + Send + Sync>),
    /// The requested start team is not the one that the run started from.
    #[error(
        "{}: --from {team} differs from the run's start team in {}; omit --from to resume the run, \
         or choose a new directory",
        directory.display(), files.join(", ")
    )]
    StartTeamMismatch {
        /// The run's directory.
        directory: PathBuf,
        /// The TEAM argument.
        team: String,
        /// The names of the team files that differ.
        files: Vec<&'static str>,
    },
    /// The user edited a file that the run regenerates.
    #[error(
        "{} was edited, and the run would overwrite it. To keep the edit, start a run in a new \
         directory with --from {}. To discard it, delete the file",
        directory.join(file).display(), directory.display()
    )]
    EditedFile {
        /// The run's directory.
        directory: PathBuf,
        /// The file's name.
        file: &'static str,
    },
    /// The rows of an earlier round have other features than the next round would have.
    #[error(
        "{}: the rows do not have the features of --features {feature_set}; {remedy}",
        path.display()
    )]
    FeatureMismatch {
        /// The earlier round's data file.
        path: PathBuf,
        /// The name of the next round's feature set.
        feature_set: &'static str,
        /// How to continue.
        remedy: &'static str,
    },
    /// A round sampled no decision to train on.
    #[error("round {0}: no decision was sampled; increase --games or --sampling")]
    NoDecisions(usize),
    /// Every pair of the named stage had an invalid match.
    #[error("{0}: no pair of matches was valid")]
    NoValidPair(String),
    /// A signal stopped the named stage.
    #[error("interrupted in {0}; the same command resumes after the last complete round")]
    Interrupted(String),
}

impl RunError {
    pub(crate) fn from_team_error(
        error: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::Team(error.into())
    }
}

//! The ranker's error type, which names the file, the line and the cause.

use std::io;
use std::path::Path;

/// The result of a ranker operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file, a setting or a fit was rejected.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error("{file}: {cause}")]
    Io {
        /// The file's name.
        file: String,
        /// The underlying error.
        cause: io::Error,
    },
    /// One line of a file is invalid.
    #[error("{file}: line {line}: {cause}")]
    Line {
        /// The file's name.
        file: String,
        /// The line number, from 1.
        line: usize,
        /// The description of the defect.
        cause: String,
    },
    /// A file is invalid as a whole.
    #[error("{file}: {cause}")]
    File {
        /// The name of the file, or the names of all files of a data set.
        file: String,
        /// The description of the defect.
        cause: String,
    },
    /// A setting or a value in memory is invalid.
    #[error("{0}")]
    Invalid(String),
    /// An error from linfa.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

impl Error {
    pub(super) fn from_io(path: &Path, cause: io::Error) -> Self {
        Self::Io { file: describe_path(path), cause }
    }

    pub(super) fn in_line(path: &Path, line: usize, cause: impl ToString) -> Self {
        Self::Line { file: describe_path(path), line, cause: cause.to_string() }
    }

    pub(super) fn in_file(path: &Path, cause: impl ToString) -> Self {
        Self::File { file: describe_path(path), cause: cause.to_string() }
    }
}

/// The name of `path` in messages.
pub(super) fn describe_path(path: &Path) -> String {
    if crate::files::is_standard_stream(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

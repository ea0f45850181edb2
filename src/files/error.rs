//! The error type of the `files` module.

use std::io;
use std::path::{Path, PathBuf};

/// A failed file operation or a refused output. Every message starts with the path.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The operating system reported an error.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// The parser rejected the file's content.
    #[error("{}: {cause}", path.display())]
    Parse {
        /// The file.
        path: PathBuf,
        /// The parser's message.
        cause: String,
    },
    /// The output cannot be created or replaced.
    #[error("{}: cannot write the output: {cause}", path.display())]
    NotWritable {
        /// The output.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// The output is one of the command's inputs.
    #[error("{}: the output would overwrite the input {}; choose another output path", path.display(), input.display())]
    OutputIsInput {
        /// The output.
        path: PathBuf,
        /// The input, as the user named it.
        input: PathBuf,
    },
    /// The output exists and contains another kind of data.
    #[error("{}: the file contains {found}, and will not be overwritten with {expected}; choose another output path or delete the file", path.display())]
    KindMismatch {
        /// The output.
        path: PathBuf,
        /// A description of the existing content.
        found: &'static str,
        /// A description of what the command writes.
        expected: &'static str,
    },
    /// Two outputs of one command are the same file.
    #[error("{}: one output would overwrite the other, {}; give them different paths", path.display(), other.display())]
    DuplicateOutput {
        /// The later output.
        path: PathBuf,
        /// The earlier output.
        other: PathBuf,
    },
    /// An output file's path names a directory.
    #[error("{0}: is a directory; the output must be a file")]
    IsDirectory(PathBuf),
    /// An output directory's path, or an ancestor of it, names a file.
    #[error("{0}: exists and is not a directory")]
    NotDirectory(PathBuf),
    /// A directory that must be new or empty has an entry.
    #[error("{}: the directory is not empty (it contains {}); choose a new or empty directory", path.display(), entry.display())]
    DirectoryNotEmpty {
        /// The directory.
        path: PathBuf,
        /// The name of its first entry.
        entry: PathBuf,
    },
    /// A directory argument contains no file of the expected kind.
    #[error("{}: no file in the directory contains {expected}", path.display())]
    NoMatchingFiles {
        /// The directory.
        path: PathBuf,
        /// A description of the expected content.
        expected: &'static str,
    },
    /// Another process holds the lock.
    #[error("{0}: locked: another kickchain process is writing to it")]
    Locked(PathBuf),
}

impl FileError {
    /// Returns a `map_err` argument that adds `path` to an I/O error.
    pub fn with_path(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        |cause| Self::Io { path: path.to_owned(), cause }
    }
}

//! The directory in which a series keeps its logs. Nothing in it is ever replaced.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{fs, io};

use tempfile::TempPath;

use crate::files::FileError;

const LOG_SUFFIX: &str = ".rcg.gz";

/// A directory of match logs. Match 7 is named `000007`, or if that name is taken, `000007-2`, and
/// so on. Names are claimed atomically, so concurrent series can share the directory.
#[derive(Debug)]
pub struct LogDirectory {
    path: PathBuf,
    collision_warning: Once,
}

impl LogDirectory {
    /// Opens the directory, and creates it if necessary.
    pub fn open_or_create(path: &Path) -> Result<Self, FileError> {
        fs::create_dir_all(path).map_err(FileError::with_path(path))?;
        Ok(Self { path: path.to_owned(), collision_warning: Once::new() })
    }

    /// A hidden, unused path for a log that [`Self::commit_log`] then names.
    pub(super) fn create_temporary_path(&self) -> Result<TempPath, FileError> {
        let file = tempfile::Builder::new().suffix(LOG_SUFFIX).make_in(&self.path, |_| Ok(()));
        Ok(file.map_err(FileError::with_path(&self.path))?.into_temp_path())
    }

    /// Renames a finished log. A log that is identical to an existing one of the same match is
    /// discarded, so that repeating a series does not duplicate its matches.
    pub(super) fn commit_log(&self, mut log: TempPath, game: u32) -> Result<(), FileError> {
        for path in self.iter_candidates(game, LOG_SUFFIX) {
            match log.persist_noclobber(&path) {
                Ok(()) => break,
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
                    log = failure.path;
                }
                Err(failure) => return Err(FileError::with_path(&path)(failure.error)),
            }
            let content = fs::read(&log).map_err(FileError::with_path(&log))?;
            if path.is_file() && fs::read(&path).is_ok_and(|existing| existing == content) {
                break;
            }
        }
        Ok(())
    }

    /// Creates a new subdirectory for the files of a match on a server.
    pub(super) fn create_match_directory(&self, game: u32) -> Result<PathBuf, FileError> {
        let create_directory = |path: PathBuf| match fs::create_dir(&path) {
            Ok(()) => Some(Ok(path)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
            Err(error) => Some(Err(FileError::with_path(&path)(error))),
        };
        self.iter_candidates(game, "").find_map(create_directory).expect("candidates are unbounded")
    }

    fn iter_candidates(&self, game: u32, suffix: &str) -> impl Iterator<Item = PathBuf> {
        let numbered_names = (2_u64..).map(move |number| {
            let name = format!("{game:06}-{number}{suffix}");
            self.collision_warning.call_once(|| {
                tracing::warn!(
                    "{}: existing logs are kept; new logs get names such as {name}",
                    self.path.display()
                );
            });
            name
        });
        let names = std::iter::once(format!("{game:06}{suffix}")).chain(numbered_names);
        names.map(|name| self.path.join(name))
    }
}

//! Advisory locks between processes.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::error::FileError;
use super::path::{has_same_inode, resolve_target};

/// An exclusive advisory lock on a file or a directory, released on drop or when the process ends.
///
/// A directory is locked through its own descriptor. A file, which need not exist, is locked through
/// `.NAME.lock` beside it, so the lock survives atomic replacement. That lock file is deleted on
/// drop. One that a killed process left blocks nobody, and its next holder deletes it.
#[derive(Debug)]
#[must_use = "the lock is released on drop"]
pub struct FileLock {
    file: File,
    /// The lock file's path; `None` for a directory.
    lock_path: Option<PathBuf>,
}

impl FileLock {
    /// Locks `path`, and blocks while another holder has it.
    pub fn acquire(path: &Path) -> Result<Self, FileError> {
        Self::acquire_with(path, |file| file.lock().map_err(TryLockError::Error))
    }

    /// Locks `path`, or fails with [`FileError::Locked`] if another holder has it.
    pub fn try_acquire(path: &Path) -> Result<Self, FileError> {
        Self::acquire_with(path, File::try_lock)
    }

    fn acquire_with(
        path: &Path,
        lock: impl Fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self, FileError> {
        let io_error = FileError::with_path(path);
        let lock_path =
            if path.is_dir() { None } else { Some(get_lock_path(path).map_err(&io_error)?) };
        loop {
            let file = match &lock_path {
                Some(lock_path) => File::options().append(true).create(true).open(lock_path),
                None => File::open(path),
            };
            let file = file.map_err(&io_error)?;
            lock(&file).map_err(|error| match error {
                TryLockError::WouldBlock => FileError::Locked(path.to_owned()),
                TryLockError::Error(cause) => io_error(cause),
            })?;
            // The previous holder may have deleted the lock file after this process opened it.
            let locked = file.metadata().map_err(&io_error)?;
            let current = fs::metadata(lock_path.as_deref().unwrap_or(path));
            if current.is_ok_and(|current| has_same_inode(&current, &locked)) {
                tracing::debug!("{}: locked by this process", path.display());
                return Ok(Self { file, lock_path });
            }
        }
    }
}

fn get_lock_path(path: &Path) -> io::Result<PathBuf> {
    let target = resolve_target(path)?;
    let mut name = OsString::from(".");
    name.extend([target.file_name().unwrap_or_default(), ".lock".as_ref()]);
    Ok(target.with_file_name(name))
}

impl Drop for FileLock {
    fn drop(&mut self) {
        if let Some(lock_path) = &self.lock_path {
            let _ = fs::remove_file(lock_path);
        }
        // Closing is not enough while a child process, between fork and exec, shares the descriptor.
        let _ = self.file.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::super::write::write_json;
    use super::*;

    #[test]
    fn second_holder_is_refused_until_drop() {
        let directory = tempfile::tempdir().unwrap();
        for path in [directory.path(), &directory.path().join("labels")] {
            let lock = FileLock::try_acquire(path).unwrap();
            assert!(matches!(FileLock::try_acquire(path), Err(FileError::Locked(_))));
            drop(lock);
            drop(FileLock::try_acquire(path).unwrap());
        }
        assert_eq!(directory.path().read_dir().unwrap().count(), 0);
    }

    #[test]
    fn blocking_lock_serialises_atomic_replacements() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("counter");
        let read_count = || fs::read_to_string(&path).unwrap().trim().parse::<u32>().unwrap();
        write_json(&path, &0).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..10 {
                        let _lock = FileLock::acquire(&path).unwrap();
                        write_json(&path, &(read_count() + 1)).unwrap();
                    }
                });
            }
        });
        assert_eq!(read_count(), 40);
    }
}

//! Saving retrained models without replacing a file that another run wrote.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::error::RetrainError;
use crate::files::FileLock;
use crate::rank::Model;

/// The destination of one process's retrained models.
///
/// If `model.json` may not be replaced, the first free name of `model-2.json`, `model-3.json`, ...
/// is used. Later models replace that file while its contents are unchanged.
pub struct ModelOutput {
    preferred_path: PathBuf,
    replaceable: Option<ReplaceableFile>,
}

/// A file that may be replaced while it holds `contents`.
struct ReplaceableFile {
    path: PathBuf,
    contents: Vec<u8>,
    /// Locked from the first save, so that a viewer that starts later does not replace the file.
    /// Unlike a [`FileLock`], it leaves nothing behind when Ctrl-C ends the viewer.
    handle: File,
}

impl ModelOutput {
    /// Replaces no existing file.
    pub fn new(path: &Path) -> Self {
        Self { preferred_path: path.to_owned(), replaceable: None }
    }

    /// Replaces the file that is at `path` now, unless another process changes it or has saved it
    /// and is still running.
    pub fn replace_existing(path: &Path) -> Self {
        Self { preferred_path: path.to_owned(), replaceable: ReplaceableFile::open(path) }
    }

    /// Saves `model`, and returns the path that was used.
    pub fn save_model(&mut self, model: &Model) -> Result<PathBuf, RetrainError> {
        let _lock = FileLock::acquire(&self.preferred_path)?;
        let path = match self.replaceable.as_ref().filter(|file| file.try_claim()) {
            Some(file) => file.path.clone(),
            None => find_free_path(&self.preferred_path),
        };
        model.save(&path)?;
        self.replaceable = ReplaceableFile::open(&path).filter(ReplaceableFile::try_claim);
        Ok(path)
    }
}

impl ReplaceableFile {
    fn open(path: &Path) -> Option<Self> {
        // NFS grants an exclusive lock only on a file that is open for writing.
        let handle = File::options().write(true).open(path).ok()?;
        Some(Self { path: path.to_owned(), contents: fs::read(path).ok()?, handle })
    }

    /// Locks the file, if it is unchanged and no other process has locked it.
    fn try_claim(&self) -> bool {
        fs::read(&self.path).is_ok_and(|contents| contents == self.contents)
            && self.handle.try_lock().is_ok()
    }
}

/// `path` if nothing exists there, and otherwise `path` with the first free number before `.json`.
fn find_free_path(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.split_at(name.rfind(".json").unwrap_or(name.len()));
    let (mut candidate, mut number) = (path.to_owned(), 1_u64);
    while candidate.symlink_metadata().is_ok() {
        number += 1;
        candidate = path.with_file_name(format!("{stem}-{number}{extension}"));
    }
    candidate
}

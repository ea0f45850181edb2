//! A log that is written to an unnamed file until the match's result determines its name.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek};
use std::path::{Path, PathBuf};

use crate::files::{self, FileKind, NO_INPUTS};

const BUFFER_BYTES: usize = 256 << 10;
/// The number of alternative names tried when a log's name belongs to another kind of file.
const MAX_NAME_SUFFIX: u32 = 100;

pub type Spool = BufWriter<File>;

/// The directory and naming options of one log.
pub struct LogDestination {
    pub kind: FileKind,
    pub directory: PathBuf,
    pub fixed_name: Option<String>,
    pub date_prefix: String,
    pub extension: &'static str,
    pub is_compressed: bool,
}

impl LogDestination {
    /// Creates the spool. Fails if a fixed name belongs to another kind of file.
    pub fn create_spool(&self) -> io::Result<Spool> {
        fs::create_dir_all(&self.directory)?;
        if let Some(name) = &self.fixed_name {
            self.check_path(&self.build_path(name))?;
        }
        Ok(BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(&self.directory)?))
    }

    /// Copies `spool` to the log's final path, which contains `result` unless the name is fixed.
    /// If another kind of file has that path, a numeric suffix preserves both.
    pub fn save_spool(&self, spool: Spool, result: &str) -> io::Result<PathBuf> {
        let stem = self.fixed_name.clone().unwrap_or(format!("{}{result}", self.date_prefix));
        let mut path = self.build_path(&stem);
        if let Err(error) = self.check_path(&path) {
            let mut alternatives =
                (1..=MAX_NAME_SUFFIX).map(|suffix| self.build_path(&format!("{stem}-{suffix}")));
            let is_free = |path: &PathBuf| !path.exists() && self.check_path(path).is_ok();
            path = alternatives.find(is_free).ok_or(error)?;
        }
        let mut file = spool.into_inner()?;
        file.rewind()?;
        files::write_atomically(&path, |out| io::copy(&mut file, out).map(drop))?;
        Ok(path)
    }

    fn check_path(&self, path: &Path) -> io::Result<()> {
        files::check_output(path, self.kind, NO_INPUTS).map_err(io::Error::other)
    }

    fn build_path(&self, stem: &str) -> PathBuf {
        let compression = if self.is_compressed { ".gz" } else { "" };
        self.directory.join(format!("{stem}.{}{compression}", self.extension))
    }
}

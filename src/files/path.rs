//! Standard streams, symbolic links and file identity.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Linux's limit on the length of a chain of symbolic links.
const MAX_SYMLINK_DEPTH: usize = 40;

/// Whether `path` is `-`, the name of standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether writing to `path` means writing to standard output.
pub fn is_standard_output(path: &Path) -> bool {
    is_standard_stream(path) || path == Path::new("/dev/stdout")
}

/// Whether both paths exist and have the same device and inode, as links to one file do. `-` is the
/// file that standard input is redirected from.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    match (read_metadata(first), read_metadata(second)) {
        (Ok(first), Ok(second)) => has_same_inode(&first, &second),
        _ => false,
    }
}

pub(super) fn has_same_inode(first: &Metadata, second: &Metadata) -> bool {
    (first.dev(), first.ino()) == (second.dev(), second.ino())
}

fn read_metadata(path: &Path) -> io::Result<Metadata> {
    if is_standard_stream(path) {
        File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata()
    } else {
        fs::metadata(path)
    }
}

/// Returns the canonical path of the file that a write to `path` creates or replaces. The file need
/// not exist, but its directory must.
pub(super) fn resolve_target(path: &Path) -> io::Result<PathBuf> {
    let mut target = std::path::absolute(path)?;
    for _ in 0..MAX_SYMLINK_DEPTH {
        let (Some(directory), Some(name)) = (target.parent(), target.file_name()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let directory = directory.canonicalize()?;
        if !target.is_symlink() {
            return Ok(directory.join(name));
        }
        target = directory.join(target.read_link()?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Returns the paths of the entries of `directory`, sorted by name.
pub(super) fn list_directory(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = directory.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

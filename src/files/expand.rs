//! Directories as arguments in place of logs or data files.

use std::path::{Path, PathBuf};

use super::error::FileError;
use super::kind::FileKind;
use super::path::{is_standard_stream, list_directory};

/// Replaces each directory in `paths` by its files of `kind`, sorted by name. Other paths are
/// returned unchanged, even if they do not exist.
///
/// Files are selected by content. [`FileKind::RankingData`] also selects collected rows and viewer
/// labels. Hidden entries are skipped. Subdirectories are searched only for logs, which `arena`
/// stores in one for each match. A directory without a file of `kind` is an error.
pub fn expand_directories(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    kind: FileKind,
) -> Result<Vec<PathBuf>, FileError> {
    let mut expanded = Vec::new();
    for path in paths {
        let path = path.as_ref();
        if path.is_dir() && !is_standard_stream(path) {
            let matches = find_files(path, kind)?;
            if matches.is_empty() {
                let expected = kind.description();
                return Err(FileError::NoMatchingFiles { path: path.to_owned(), expected });
            }
            expanded.extend(matches);
        } else {
            expanded.push(path.to_owned());
        }
    }
    Ok(expanded)
}

fn find_files(directory: &Path, kind: FileKind) -> Result<Vec<PathBuf>, FileError> {
    let (mut matches, expected) = (Vec::new(), kind.description());
    let is_recursive = matches!(kind, FileKind::GameLog | FileKind::TextLog);
    for path in list_directory(directory).map_err(FileError::with_path(directory))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') {
            continue;
        }
        if !path.is_file() {
            // A symbolic link to a directory could form a cycle.
            if is_recursive && path.is_dir() && !path.is_symlink() {
                matches.extend(find_files(&path, kind)?);
            }
            continue;
        }
        match FileKind::detect_file(&path) {
            Ok(Some(found)) if kind.can_read(found) => matches.push(path),
            Ok(None) if has_usual_extension(&name, kind) => {
                tracing::warn!("{}: skipped: the file does not contain {expected}", path.display());
            }
            Ok(_) => tracing::debug!("{}: skipped: not {expected}", path.display()),
            Err(error) => tracing::warn!("{}: skipped: {error}", path.display()),
        }
    }
    Ok(matches)
}

/// Whether `name` suggests a file of `kind`, so that skipping it deserves a warning.
fn has_usual_extension(name: &str, kind: FileKind) -> bool {
    let extensions: &[&str] = match kind {
        FileKind::GameLog => &[".rcg"],
        FileKind::TextLog => &[".rcl"],
        FileKind::RankingData => &[".txt", ".dat", ".svm", ".svmlight"],
        FileKind::SeriesResults => &[".jsonl"],
        _ => &[],
    };
    extensions.iter().any(|extension| name.contains(extension))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn directory_expands_to_sorted_files_of_the_kind() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path();
        for (name, content) in
            [("b", "ULG6\n"), ("a.rcg", "ULG5\n"), (".c.rcg", "ULG6\n"), ("d.txt", "1 qid:1 1:2")]
        {
            fs::write(root.join(name), content).unwrap();
        }
        let expanded = expand_directories([Path::new("z"), root], FileKind::GameLog).unwrap();
        assert_eq!(expanded, ["z".into(), root.join("a.rcg"), root.join("b")]);
        let message = expand_directories([root], FileKind::Svg).unwrap_err().to_string();
        assert!(message.ends_with("no file in the directory contains an SVG image"), "{message}");
    }
}

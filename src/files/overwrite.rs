//! Checks that run before a command's work, so that its outputs destroy nothing and can be saved.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::error::FileError;
use super::kind::{FileKind, read_prefix};
use super::path::{is_same_file, is_standard_output, list_directory, resolve_target};

/// The `inputs` argument of a command that reads no file.
pub const NO_INPUTS: [&Path; 0] = [];

/// The files of a team directory whose kind is also the kind of some command's output.
const TEAM_INPUT_FILES: [&str; 2] = ["model.json", "free-kick.json"];

/// Checks that a file of `kind` may be written to `path`. Changes nothing on disk.
///
/// Refuses a path that is one of `inputs` (by device and inode), is a directory, is not writable, or
/// contains anything but `kind`. Accepts a new or empty file, a device, a pipe and standard output.
///
/// `inputs` may contain TEAM and MODEL arguments as typed: a path that does not exist is ignored, a
/// directory stands for its model and free-kick policy, and `-` is standard input.
pub fn check_output(
    path: &Path,
    kind: FileKind,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), FileError> {
    if is_standard_output(path) {
        return Ok(());
    }
    let not_writable = |cause| FileError::NotWritable { path: path.to_owned(), cause };
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(FileError::IsDirectory(path.to_owned()));
    }
    match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => return Ok(()),
        Ok(_) => {
            let mut inputs = inputs.into_iter().flat_map(|input| list_input_files(input.as_ref()));
            if let Some(input) = inputs.find(|input| is_same_file(input, path)) {
                return Err(FileError::OutputIsInput { path: path.to_owned(), input });
            }
            check_existing_kind(path, kind)?;
            // A rename would replace a read-only file, against its owner's intent.
            File::options().write(true).open(path).map_err(not_writable)?;
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(not_writable(error)),
    }
    resolve_target(path).and_then(AtomicWriteFile::open).map(drop).map_err(not_writable)
}

fn list_input_files(input: &Path) -> Vec<PathBuf> {
    if input.is_dir() {
        TEAM_INPUT_FILES.map(|name| input.join(name)).into()
    } else {
        vec![input.to_owned()]
    }
}

fn check_existing_kind(path: &Path, kind: FileKind) -> Result<(), FileError> {
    let text = read_prefix(path).map_err(FileError::with_path(path))?;
    let existing = FileKind::detect_text(&text);
    if text.trim().is_empty() || existing == Some(kind) {
        return Ok(());
    }
    Err(FileError::KindMismatch {
        path: path.to_owned(),
        found: existing.map_or("other data", FileKind::description),
        expected: kind.description(),
    })
}

/// Checks that no two of a command's output `paths` are the same file, whether or not it exists.
/// Standard output and devices may be repeated.
pub fn check_distinct_outputs(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), FileError> {
    let is_stream = |path: &Path| is_standard_output(path) || (path.exists() && !path.is_file());
    let paths = paths.into_iter().map(|path| path.as_ref().to_owned());
    let paths: Vec<_> = paths.filter(|path| !is_stream(path)).collect();
    let get_target = |path: &Path| resolve_target(path).unwrap_or_else(|_| path.to_owned());
    for (index, path) in paths.iter().enumerate() {
        let is_duplicate =
            |other: &&PathBuf| is_same_file(path, other) || get_target(path) == get_target(other);
        if let Some(other) = paths[..index].iter().find(is_duplicate) {
            return Err(FileError::DuplicateOutput { path: path.clone(), other: other.clone() });
        }
    }
    Ok(())
}

/// Checks that `directory` is writable or can be created with its parents, and applies
/// [`check_output`] to each of `outputs`, given by file name and kind. Changes nothing on disk.
pub fn check_output_directory(
    directory: &Path,
    outputs: &[(&str, FileKind)],
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), FileError> {
    let not_writable = |cause| FileError::NotWritable { path: directory.to_owned(), cause };
    let absolute = std::path::absolute(directory).map_err(not_writable)?;
    let existing = absolute.ancestors().find(|path| path.symlink_metadata().is_ok());
    let existing = existing.unwrap_or(&absolute);
    if !existing.is_dir() {
        return Err(FileError::NotDirectory(existing.to_owned()));
    }
    tempfile::tempfile_in(existing).map_err(not_writable)?;
    if !directory.is_dir() {
        return Ok(());
    }
    let inputs: Vec<_> = inputs.into_iter().collect();
    outputs.iter().try_for_each(|(name, kind)| check_output(&directory.join(name), *kind, &inputs))
}

/// Checks that `directory` is empty and writable, or can be created. Changes nothing on disk.
pub fn check_empty_directory(directory: &Path) -> Result<(), FileError> {
    check_output_directory(directory, &[], NO_INPUTS)?;
    if !directory.is_dir() {
        return Ok(());
    }
    let entries = list_directory(directory).map_err(FileError::with_path(directory))?;
    entries.first().and_then(|entry| entry.file_name()).map_or(Ok(()), |name| {
        Err(FileError::DirectoryNotEmpty { path: directory.to_owned(), entry: name.into() })
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::super::write::write_atomically;
    use super::*;

    const ROWS: &str = "1 qid:1 1:2\n";

    #[test]
    fn input_is_refused_under_any_name() {
        let directory = tempfile::tempdir().unwrap();
        let [input, hard_link, symbolic_link] =
            ["model.json", "hard", "symbolic"].map(|name| directory.path().join(name));
        fs::write(&input, ROWS).unwrap();
        fs::hard_link(&input, &hard_link).unwrap();
        symlink(&input, &symbolic_link).unwrap();
        for output in [&input, &hard_link, &symbolic_link] {
            check_output(output, FileKind::RankingData, NO_INPUTS).unwrap();
            for input in [&input, directory.path()] {
                let result = check_output(output, FileKind::RankingData, [input]);
                assert!(matches!(result, Err(FileError::OutputIsInput { .. })), "{result:?}");
            }
        }
    }

    #[test]
    fn only_same_kind_or_empty_content_is_replaced() {
        let directory = tempfile::tempdir().unwrap();
        for name in ["output", "output.gz"] {
            let path = directory.path().join(name);
            for (content, kind, is_allowed) in [
                ("", FileKind::Model, true),
                (ROWS, FileKind::RankingData, true),
                (ROWS, FileKind::Model, false),
                (ROWS, FileKind::CollectedRows, false),
                ("# viewer: {}\n1 qid:1 1:2\n", FileKind::RankingData, false),
                ("notes", FileKind::Svg, false),
            ] {
                write_atomically(&path, |out| out.write_all(content.as_bytes())).unwrap();
                assert_eq!(check_output(&path, kind, NO_INPUTS).is_ok(), is_allowed, "{content}");
            }
        }
    }

    #[test]
    fn unwritable_paths_are_refused_and_streams_are_allowed() {
        let directory = tempfile::tempdir().unwrap();
        let check_path = |path: &Path| check_output(path, FileKind::Model, ["/dev/null"]);
        for name in ["", "missing/", "missing/model.json"] {
            assert!(check_path(&directory.path().join(name)).is_err(), "{name}");
        }
        for path in [Path::new("-"), Path::new("/dev/null"), &directory.path().join("new")] {
            check_path(path).unwrap();
        }
        check_empty_directory(directory.path()).unwrap();
    }

    #[test]
    fn duplicate_outputs_are_refused_before_they_exist() {
        let directory = tempfile::tempdir().unwrap();
        let [first, link, second] = ["a", "link", "b"].map(|name| directory.path().join(name));
        symlink("a", &link).unwrap();
        check_distinct_outputs([&first, &second]).unwrap();
        assert!(check_distinct_outputs([&first, &second, &link]).is_err());
    }

    #[test]
    fn output_directory_check_covers_ancestors_and_files() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path();
        fs::write(root.join("plot.svg"), "notes").unwrap();
        let outputs = [("plot.svg", FileKind::Svg)];
        check_output_directory(&root.join("new/nested"), &outputs, NO_INPUTS).unwrap();
        assert!(check_output_directory(root, &outputs, NO_INPUTS).is_err());
        assert!(check_output_directory(&root.join("plot.svg/nested"), &[], NO_INPUTS).is_err());
        assert!(check_empty_directory(root).is_err());
    }
}

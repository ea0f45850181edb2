//! Atomic writes, with transparent compression.

mod gzip;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use rayon::prelude::*;

use self::gzip::ParallelGzipEncoder;
use super::path::{is_standard_output, resolve_target};

const BUFFER_BYTES: usize = 64 << 10;

/// Saves what `write` produces, so that `path` contains either its old content or all of the new.
///
/// On Linux the temporary file has no name until it is complete (`O_TMPFILE`), so a process that is
/// killed leaves none behind.
///
/// A name ending in `.gz` is compressed. A symbolic link is followed and an existing file keeps its
/// permissions. Devices and pipes are written directly. `-` is standard output, whose reader may
/// exit early, as `head` does. Errors do not name the path.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // Replacing the file behind a redirected /dev/stdout would undo the shell's `>>`.
    if is_standard_output(path) {
        return match write_encoded(path, io::stdout().lock(), write) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        };
    }
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return write_encoded(path, File::create(path)?, write);
    }
    let file = AtomicWriteFile::open(resolve_target(path)?)?;
    write_encoded(path, file.as_file(), write)?;
    file.commit()
}

fn write_encoded(
    path: &Path,
    sink: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if path.extension().is_some_and(|extension| extension == "gz") {
        write_buffered(ParallelGzipEncoder::new(sink)?, write)?.finish()?.flush()
    } else {
        write_buffered(sink, write)?.flush()
    }
}

fn write_buffered<W: Write>(
    sink: W,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<W> {
    let mut buffer = BufWriter::with_capacity(BUFFER_BYTES, sink);
    write(&mut buffer)?;
    Ok(buffer.into_inner()?)
}

/// Writes the text that `render` produces for each index and item, in order. Formatting numbers
/// dominates the time to write a large file, so items are rendered in parallel.
pub fn write_each<T: Sync>(
    out: &mut dyn Write,
    items: &[T],
    render: impl Fn(&mut Vec<u8>, usize, &T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    /// The text of two chunks is in memory at a time.
    const CHUNK_COUNT: usize = 16;
    /// The number of parallel tasks in a chunk.
    const PART_COUNT: usize = 32;
    /// Fewer items than this are not worth a round of thread wake-ups.
    const MIN_CHUNK_SIZE: usize = 2 * PART_COUNT;
    let part_size = items.len().div_ceil(CHUNK_COUNT).max(MIN_CHUNK_SIZE).div_ceil(PART_COUNT);
    let render_chunk = |first_index: usize, texts: &mut [Vec<u8>]| {
        texts.par_iter_mut().enumerate().try_for_each(|(part_index, text)| {
            // Adjacent `Vec` headers share a cache line, so each thread appends to its own copy.
            let mut buffer = std::mem::take(text);
            buffer.clear();
            let part = items.iter().enumerate().skip(first_index + part_index * part_size);
            let result =
                part.take(part_size).try_for_each(|(index, item)| render(&mut buffer, index, item));
            *text = buffer;
            result
        })
    };
    let mut write_texts = |texts: &[Vec<u8>]| texts.iter().try_for_each(|text| out.write_all(text));
    // The buffers are reused, which saves their growth and their page faults.
    let [mut texts, mut next_texts] = std::array::from_fn(|_| vec![Vec::new(); PART_COUNT]);
    for first_index in (0..items.len()).step_by(part_size * PART_COUNT) {
        // Each chunk is rendered while the previous one is written.
        let mut render_result = Ok(());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| render_result = render_chunk(first_index, &mut next_texts));
            write_texts(&texts)
        })?;
        render_result?;
        std::mem::swap(&mut texts, &mut next_texts);
    }
    write_texts(&texts)
}

/// Saves `value` as indented JSON, as [`write_atomically`] does.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> io::Result<()> {
    write_atomically(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

#[cfg(test)]
mod tests {
    use super::super::read::{GZIP_MAGIC, read_small_file};
    use super::*;

    #[test]
    fn gzip_and_byte_order_marks_are_transparent() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("text.gz");
        write_atomically(&path, |out| out.write_all("\u{feff}kick".as_bytes())).unwrap();
        assert!(fs::read(&path).unwrap().starts_with(&GZIP_MAGIC));
        assert_eq!(read_small_file(&path).unwrap(), "kick");
    }

    #[test]
    fn write_each_renders_every_item_once_in_order() {
        for item_count in [0, 1, 63, 64, 65, 5_000] {
            let (items, mut text) = (Vec::from_iter(1..=item_count), Vec::new());
            write_each(&mut text, &items, |out, index, item| write!(out, "{index}:{item} "))
                .unwrap();
            let expected: String =
                items.iter().map(|item| format!("{}:{item} ", item - 1)).collect();
            assert_eq!(text, expected.as_bytes(), "{item_count} items");
        }
    }

    #[test]
    fn failed_write_keeps_old_file_and_leaves_no_other() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("model");
        fs::write(&path, "old").unwrap();
        let result = write_atomically(&path, |out| {
            out.write_all(b"new")?;
            Err(io::Error::other("disk full"))
        });
        assert!(result.is_err());
        assert_eq!(read_small_file(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }

    #[test]
    fn symlinks_are_followed_and_permissions_are_the_default() {
        let directory = tempfile::tempdir().unwrap();
        let [plain, target, link] =
            ["plain", "target", "link"].map(|name| directory.path().join(name));
        fs::write(&plain, "").unwrap();
        std::os::unix::fs::symlink("target", &link).unwrap();
        for text in ["created", "replaced"] {
            write_atomically(&link, |out| out.write_all(text.as_bytes())).unwrap();
            assert!(link.is_symlink());
            assert_eq!(read_small_file(&target).unwrap(), text);
        }
        let get_permissions = |path| fs::metadata(path).unwrap().permissions();
        assert_eq!(get_permissions(&target), get_permissions(&plain));
    }
}

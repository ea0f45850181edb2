//! Reading text files, with transparent decompression and decoding.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::error::FileError;
use super::path::is_standard_stream;

pub(super) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const GZIP_BUFFER_BYTES: usize = 64 << 10;
const MAX_SMALL_FILE_BYTES: u64 = 4 << 20;

/// Opens a text file, or standard input for `-`. Gzip is decompressed whatever the file's name. A
/// byte-order mark selects the encoding and is removed. Errors do not name the path.
pub fn open_text(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    let source: Box<dyn Read + Send> =
        if is_standard_stream(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    // Large reads bypass a small buffer, which saves a copy.
    let mut source = BufReader::new(source);
    let bytes: Box<dyn Read + Send> = if source.fill_buf()?.starts_with(&GZIP_MAGIC) {
        Box::new(MultiGzDecoder::new(BufReader::with_capacity(GZIP_BUFFER_BYTES, source)))
    } else {
        Box::new(source)
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(Box::new(BufReader::new(text)))
}

/// Reads a whole text file of up to 4 MiB, such as a settings file. Errors do not name the path.
pub fn read_small_file(path: &Path) -> io::Result<String> {
    let text = io::read_to_string(open_text(path)?.take(MAX_SMALL_FILE_BYTES + 1))?;
    if text.len() as u64 > MAX_SMALL_FILE_BYTES {
        let message = format!("larger than the limit of {MAX_SMALL_FILE_BYTES} bytes");
        return Err(io::Error::other(message));
    }
    Ok(text)
}

/// Reads a whole text file of up to 4 MiB and passes it to `parse`. Every error names the path.
pub fn parse_small_file<T, E: Display>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, FileError> {
    let text = read_small_file(path).map_err(FileError::with_path(path))?;
    parse(&text)
        .map_err(|cause| FileError::Parse { path: path.to_owned(), cause: format!("{cause:#}") })
}

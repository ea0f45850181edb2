//! Incremental reading of a log file, one line or JSON object at a time.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use crate::files;

/// Maximum length of a line or JSON record, in bytes. Real records are under 10,000.
const MAX_RECORD_LENGTH: usize = 1 << 20;

/// A log that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum LogError {
    /// The file cannot be opened.
    #[error("{}: {cause}", path.display())]
    Open {
        /// The path of the log.
        path: PathBuf,
        /// The I/O error.
        cause: io::Error,
    },
    /// The rcg contains only whitespace, or nothing.
    #[error("{}: the file is empty", path.display())]
    Empty {
        /// The path of the log.
        path: PathBuf,
    },
    /// A record is unreadable or invalid.
    #[error("{}:{line}: {cause}", path.display())]
    Line {
        /// The path of the log.
        path: PathBuf,
        /// The line number, from 1.
        line: usize,
        /// A description of the error.
        cause: String,
    },
}

pub(super) struct LogSource {
    path: PathBuf,
    input: Box<dyn BufRead + Send>,
    /// The line or JSON object last read.
    chunk: Vec<u8>,
    /// The line on which `chunk` starts.
    line: usize,
    /// The numbers of LF and CR bytes consumed. CR ends a line only in a file without LF so far,
    /// because a logged datagram may contain one.
    line_feed_count: usize,
    carriage_return_count: usize,
    /// Whether the file ended inside a record.
    pub is_truncated: bool,
}

impl LogSource {
    pub fn open_file(path: &Path) -> Result<Self, LogError> {
        let path = path.to_owned();
        match files::open_text(&path) {
            Ok(input) => Ok(Self {
                path,
                input,
                chunk: Vec::new(),
                line: 1,
                line_feed_count: 0,
                carriage_return_count: 0,
                is_truncated: false,
            }),
            Err(cause) => Err(LogError::Open { path, cause }),
        }
    }

    /// An error on the first line of the current chunk.
    pub fn create_error(&self, cause: impl ToString) -> LogError {
        self.create_error_with_offset(0, cause)
    }

    /// An error `line_offset` lines into the current chunk.
    pub fn create_error_with_offset(&self, line_offset: usize, cause: impl ToString) -> LogError {
        let line = self.line + line_offset;
        LogError::Line { path: self.path.clone(), line, cause: cause.to_string() }
    }

    pub fn get_chunk(&self) -> &[u8] {
        &self.chunk
    }

    /// Treats a truncated gzip stream as the end of the file.
    fn handle_read_error(&mut self, error: io::Error) -> Result<(), LogError> {
        self.is_truncated = error.kind() == io::ErrorKind::UnexpectedEof;
        if self.is_truncated { Ok(()) } else { Err(self.create_error(error)) }
    }

    /// Skips whitespace and `separators`, and returns the next byte without consuming it.
    pub fn peek_byte(&mut self, separators: &[u8]) -> Result<Option<u8>, LogError> {
        while !self.is_truncated {
            match self.input.fill_buf().map(|bytes| bytes.first().copied()) {
                Ok(Some(byte)) if byte.is_ascii_whitespace() || separators.contains(&byte) => {
                    self.line_feed_count += usize::from(byte == b'\n');
                    self.carriage_return_count += usize::from(byte == b'\r');
                    self.input.consume(1);
                }
                Ok(next) => {
                    self.line = 1 + match self.line_feed_count {
                        0 => self.carriage_return_count,
                        count => count,
                    };
                    return Ok(next);
                }
                Err(error) => self.handle_read_error(error)?,
            }
        }
        Ok(None)
    }

    /// Reads a chunk, up to the length within an input buffer that `find_end` returns. Returns
    /// false if the input ends first.
    fn read_chunk(
        &mut self,
        mut find_end: impl FnMut(&[u8]) -> Option<usize>,
    ) -> Result<bool, LogError> {
        self.chunk.clear();
        while !self.is_truncated {
            let bytes = match self.input.fill_buf() {
                Ok([]) => break,
                Ok(bytes) => bytes,
                Err(error) => return self.handle_read_error(error).map(|()| false),
            };
            let end = find_end(bytes);
            let length = end.unwrap_or(bytes.len());
            self.chunk.extend_from_slice(&bytes[..length]);
            self.input.consume(length);
            if self.chunk.len() > MAX_RECORD_LENGTH {
                let cause = format!("a record is longer than {MAX_RECORD_LENGTH} bytes");
                return Err(self.create_error(cause));
            }
            if end.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads the next non-blank line. Returns false at the end of the file.
    pub fn read_line(&mut self) -> Result<bool, LogError> {
        if self.peek_byte(b"")?.is_none() {
            return Ok(false);
        }
        let alternative = if self.line_feed_count == 0 { b'\r' } else { b'\n' };
        self.read_chunk(|bytes| memchr::memchr2(b'\n', alternative, bytes)).map(|_| true)
    }

    /// Handles a malformed line: an error, unless it is the last line and so may be truncated.
    pub fn reject_line<T>(&mut self, cause: impl ToString) -> Result<Option<T>, LogError> {
        let error = self.create_error(cause);
        if self.peek_byte(b"")?.is_some() {
            return Err(error);
        }
        self.is_truncated = true;
        Ok(None)
    }

    /// Reads the JSON object that starts at the next byte. Returns false if it is truncated.
    pub fn read_object(&mut self) -> Result<bool, LogError> {
        let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
        let is_complete = self.read_chunk(|bytes| {
            let last_index = bytes.iter().position(|&byte| {
                match byte {
                    _ if is_escaped => is_escaped = false,
                    b'\\' => is_escaped = is_in_string,
                    b'"' => is_in_string = !is_in_string,
                    b'{' if !is_in_string => depth += 1,
                    b'}' if !is_in_string => depth = depth.saturating_sub(1),
                    _ => {}
                }
                depth == 0
            });
            last_index.map(|index| index + 1)
        })?;
        self.line_feed_count += memchr::memchr_iter(b'\n', &self.chunk).count();
        self.carriage_return_count += memchr::memchr_iter(b'\r', &self.chunk).count();
        self.is_truncated |= !is_complete;
        Ok(is_complete)
    }
}

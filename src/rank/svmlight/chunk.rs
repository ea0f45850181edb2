//! Splits a data file into chunks of whole lines and parses them in parallel.

use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::header::{
    FEATURES_KEY, HeaderInterner, HeaderLimitError, HeaderText, LABELS_KEY, strip_key,
};
use super::line::{self, LineError};
use crate::rank::judgements::Qid;
use crate::rank::rows::Batch;
use crate::rank::{Error, Observer, Progress, Result};

/// Small enough to stay in a core's cache between reading and parsing.
const CHUNK_BYTES: usize = 128 << 10;
/// Enough for a row of several million features.
const MAX_LINE_BYTES: usize = 128 << 20;

#[derive(Debug, thiserror::Error)]
enum ChunkError {
    #[error("the line is longer than {} MiB", MAX_LINE_BYTES >> 20)]
    LineTooLong,
    #[error(transparent)]
    Line(#[from] LineError),
    #[error(transparent)]
    HeaderLimit(#[from] HeaderLimitError),
}

/// The header lines between two rows. Of several lines with the same key, the last one applies.
pub struct Header {
    /// The number of rows in the chunk before it.
    pub row: usize,
    /// The line number in the chunk of the `# features:` line.
    pub features_line: usize,
    pub features: Option<HeaderText>,
    pub labels: Option<HeaderText>,
}

/// The parsed contents of consecutive lines. Its size does not grow with the number of lines that
/// are not rows.
#[derive(Default)]
pub struct Chunk {
    pub batch: Batch,
    pub labels: Vec<f64>,
    /// The qid and length of each run of rows with one qid. A header ends a run.
    pub qid_runs: Vec<(Option<Qid>, usize)>,
    pub headers: Vec<Header>,
    /// Whether the text may end inside a row: no comment or line break follows the last row.
    pub is_unterminated: bool,
    /// The number of lines in the file before this chunk.
    pub line_offset: usize,
    line_count: usize,
    /// The row index and line number in the chunk of each row that follows a line without a row.
    line_anchors: Vec<(usize, usize)>,
    /// The defect of the last counted line.
    error: Option<ChunkError>,
}

impl Chunk {
    /// The line number in the file of a row of this chunk.
    pub fn get_line_number(&self, row: usize) -> usize {
        let anchor = self.line_anchors.iter().rfind(|&&(anchor_row, _)| anchor_row <= row);
        let (anchor_row, anchor_line) = anchor.copied().unwrap_or((0, 1));
        self.line_offset + anchor_line + row - anchor_row
    }
}

struct ChunkParser<'a> {
    chunk: Chunk,
    interner: &'a HeaderInterner,
    keeps_comments: bool,
    /// A buffer for the feature indices of one row.
    indices: Vec<u32>,
    last_row_line: usize,
    /// The header lines since the last row.
    pending_features: Option<(usize, &'a [u8])>,
    pending_labels: Option<&'a [u8]>,
}

impl<'a> ChunkParser<'a> {
    fn parse_text(text: &'a [u8], interner: &'a HeaderInterner, keeps_comments: bool) -> Chunk {
        let mut parser = Self {
            chunk: Chunk::default(),
            interner,
            keeps_comments,
            indices: Vec::new(),
            last_row_line: 0,
            pending_features: None,
            pending_labels: None,
        };
        parser.chunk.batch.values.reserve_exact(memchr::memchr_iter(b':', text).count());
        let result = line::split_lines(text).try_for_each(|line| parser.add_line(line));
        let error = result.and_then(|()| parser.flush_header()).err();
        let mut chunk = Chunk { error, ..parser.chunk };
        chunk.is_unterminated &= !matches!(text.last(), Some(b'\n' | b'\r'));
        // The reservation also counted the colons in comments.
        if chunk.batch.values.len() < chunk.batch.values.capacity() / 2 {
            chunk.batch.values = chunk.batch.values.to_vec();
        }
        chunk
    }

    fn add_line(&mut self, text: &'a [u8]) -> std::result::Result<(), ChunkError> {
        self.chunk.line_count += 1;
        if text.len() >= MAX_LINE_BYTES {
            return Err(ChunkError::LineTooLong);
        }
        let line = line::parse_line(text, &mut self.indices, &mut self.chunk.batch.values)?;
        let mut comment = line.comment.unwrap_or_default();
        // A row with a `NULL` is shorter than the others without being truncated.
        self.chunk.is_unterminated =
            line.label.is_some() && line.comment.is_none() && !line.has_null;
        let Some(label) = line.label else {
            self.add_header_line(comment);
            return Ok(());
        };
        self.flush_header()?;
        self.add_row(label, line.qid);
        // If a file lacks its final line break, `cat` appends the next header to its last row.
        if line.comment.is_some()
            && !text[text.len() - comment.len() - 2].is_ascii_whitespace()
            && self.add_header_line(comment)
        {
            comment = &[];
        }
        if self.keeps_comments {
            self.chunk.batch.comments.push(comment.trim_ascii().into());
        }
        Ok(())
    }

    fn add_row(&mut self, label: f64, qid: Option<Qid>) {
        let chunk = &mut self.chunk;
        let row = chunk.batch.row_count();
        if chunk.line_count != self.last_row_line + 1 {
            chunk.line_anchors.push((row, chunk.line_count));
        }
        self.last_row_line = chunk.line_count;
        chunk.batch.finish_row(&self.indices);
        chunk.labels.push(label);
        let follows_header = chunk.headers.last().is_some_and(|header| header.row == row);
        match chunk.qid_runs.last_mut() {
            Some((run_qid, row_count)) if *run_qid == qid && !follows_header => *row_count += 1,
            _ => chunk.qid_runs.push((qid, 1)),
        }
    }

    /// Returns whether `comment` is a header line.
    fn add_header_line(&mut self, comment: &'a [u8]) -> bool {
        if let Some(text) = strip_key(comment, FEATURES_KEY) {
            self.pending_features = Some((self.chunk.line_count, text));
        } else if let Some(text) = strip_key(comment, LABELS_KEY) {
            self.pending_labels = Some(text);
        } else {
            return false;
        }
        true
    }

    fn flush_header(&mut self) -> std::result::Result<(), ChunkError> {
        if self.pending_features.is_none() && self.pending_labels.is_none() {
            return Ok(());
        }
        let (features_line, features) = self.pending_features.take().unzip();
        let intern_text = |text| self.interner.intern_text(text);
        self.chunk.headers.push(Header {
            row: self.chunk.batch.row_count(),
            features_line: features_line.unwrap_or_default(),
            features: features.map(intern_text).transpose()?,
            labels: self.pending_labels.take().map(intern_text).transpose()?,
        });
        Ok(())
    }
}

/// Parses a whole file, or reports its first invalid line.
pub fn parse_chunks(path: &Path, keeps_comments: bool, observer: Observer) -> Result<Vec<Chunk>> {
    let mut source = crate::files::open_text(path).map_err(|cause| Error::from_io(path, cause))?;
    let has_failed = AtomicBool::new(false);
    let interner = HeaderInterner::default();
    let mut bytes = 0;
    let texts = std::iter::from_fn(|| {
        if has_failed.load(Ordering::Relaxed) {
            return None;
        }
        let text = read_chunk_text(&mut source).transpose()?;
        match &text {
            Ok(text) => bytes += text.len(),
            Err(_) => has_failed.store(true, Ordering::Relaxed),
        }
        observer(Progress::Reading { bytes });
        Some(text)
    });
    let parse_text = |text: Vec<u8>| {
        let chunk = ChunkParser::parse_text(&text, &interner, keeps_comments);
        has_failed.fetch_or(chunk.error.is_some(), Ordering::Relaxed);
        chunk
    };
    let mut chunks: Vec<_> = texts
        .fuse()
        .enumerate()
        .par_bridge()
        .map(|(index, text)| (index, text.map(parse_text)))
        .collect();
    chunks.sort_unstable_by_key(|&(index, _)| index);

    let mut line_count = 0;
    let number_lines = |(_, chunk): (usize, io::Result<Chunk>)| {
        let mut chunk = chunk.map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => Error::in_file(path, "the compressed file is cut off"),
            _ => Error::from_io(path, cause),
        })?;
        chunk.line_offset = line_count;
        line_count += chunk.line_count;
        chunk.error.take().map_or(Ok(chunk), |cause| Err(Error::in_line(path, line_count, cause)))
    };
    chunks.into_iter().map(number_lines).collect()
}

/// Reads [`CHUNK_BYTES`] and the remainder of the last line. `None` at the end of the input.
fn read_chunk_text(source: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    // The extra capacity is for the remainder of the last line.
    let mut text = Vec::with_capacity(CHUNK_BYTES + CHUNK_BYTES / 8);
    if source.take(CHUNK_BYTES as u64).read_to_end(&mut text)? == CHUNK_BYTES {
        let ends_lines_with_cr =
            memchr::memchr(b'\n', &text).is_none() && memchr::memchr(b'\r', &text).is_some();
        let terminator = if ends_lines_with_cr { b'\r' } else { b'\n' };
        source.take(MAX_LINE_BYTES as u64).read_until(terminator, &mut text)?;
        if ends_lines_with_cr && source.fill_buf()?.starts_with(b"\n") {
            source.consume(1);
        }
    }
    Ok((!text.is_empty()).then_some(text))
}

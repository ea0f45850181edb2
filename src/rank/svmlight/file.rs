//! One parsed data file: its sections, its queries and the checks that span rows.

use std::ops::Range;
use std::path::Path;

use super::chunk::{Chunk, parse_chunks};
use super::header::HeaderText;
use super::sidecar;
use crate::rank::judgements::Qid;
use crate::rank::{Error, Observer, Result, Row};

/// The rows from one header to the next. It is read as a separate file would be.
#[derive(Clone, Default)]
pub struct Section {
    /// Row indices in the file.
    pub rows: Range<usize>,
    /// The line number and text of the `# features:` line that applies.
    pub features: Option<(usize, HeaderText)>,
    pub labels: Option<HeaderText>,
}

pub struct DataFile<'a> {
    pub path: &'a Path,
    pub chunks: Vec<Chunk>,
    /// None is empty, and together they contain all rows.
    pub sections: Vec<Section>,
    pub row_count: usize,
}

impl<'a> DataFile<'a> {
    pub fn parse_path(path: &'a Path, keeps_comments: bool, observer: Observer) -> Result<Self> {
        let chunks = parse_chunks(path, keeps_comments, observer)?;
        let row_count = chunks.iter().map(|chunk| chunk.batch.row_count()).sum();
        let file = Self { path, sections: split_sections(&chunks, row_count), chunks, row_count };
        file.check_last_row()?;
        Ok(file)
    }

    pub fn iter_rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        self.chunks.iter().flat_map(|chunk| chunk.batch.iter_rows())
    }

    /// An error that names the line of the row at index `row`.
    pub fn create_row_error(&self, mut row: usize, cause: impl ToString) -> Error {
        for chunk in &self.chunks {
            match row.checked_sub(chunk.batch.row_count()) {
                Some(remaining) => row = remaining,
                None => return Error::in_line(self.path, chunk.get_line_number(row), cause),
            }
        }
        Error::in_file(self.path, cause)
    }

    /// A file truncated between two features still parses. That is detectable if all rows list the
    /// same features except the last row, which lists a prefix of them and has no line break.
    fn check_last_row(&self) -> Result<()> {
        /// A single full row is no evidence that all rows list the same features.
        const MIN_FULL_ROWS: usize = 2;
        if !self.chunks.last().is_some_and(|chunk| chunk.is_unterminated) {
            return Ok(());
        }
        let mut rows = self.iter_rows().map(|row| row.indices);
        let (Some(last), Some(full)) = (rows.next_back(), rows.next()) else { return Ok(()) };
        let is_prefix = last.len() < full.len() && full.starts_with(last);
        if is_prefix && self.row_count > MIN_FULL_ROWS && rows.all(|row| row == full) {
            let cause = format!(
                "the row looks cut off: it has {} of the {} features of every other row; \
                 if it is complete, end it with a line break",
                last.len(),
                full.len()
            );
            return Err(self.create_row_error(self.row_count - 1, cause));
        }
        Ok(())
    }

    /// The qid and length of each run of rows, from the rows or else from the `.query` file.
    pub fn collect_qid_runs(&self) -> Result<Vec<(Qid, usize)>> {
        let (mut runs, mut first_row_without_qid, mut row) = (Vec::new(), None, 0);
        for &(qid, row_count) in self.chunks.iter().flat_map(|chunk| &chunk.qid_runs) {
            match qid {
                Some(qid) => runs.push((qid, row_count)),
                None => first_row_without_qid = first_row_without_qid.or(Some(row)),
            }
            row += row_count;
        }
        let Some(row) = first_row_without_qid else { return Ok(runs) };
        if !runs.is_empty() {
            return Err(
                self.create_row_error(row, "the row has no qid, though other rows have one")
            );
        }
        let sizes = sidecar::read_query_sizes(self.path, self.row_count)?.ok_or_else(|| {
            let cause = "no qids: give each row a `qid:N`, or list the query sizes in a file \
                         of the same name plus `.query`";
            self.create_row_error(row, cause)
        })?;
        Ok((1..).zip(sizes).filter(|&(_, size)| size > 0).collect())
    }
}

/// A header that follows a row starts a section, which keeps the feature names of the previous
/// section unless it has its own.
fn split_sections(chunks: &[Chunk], row_count: usize) -> Vec<Section> {
    let (mut sections, mut current, mut row_offset) = (Vec::new(), Section::default(), 0);
    for chunk in chunks {
        for header in &chunk.headers {
            let row = row_offset + header.row;
            if row > current.rows.start {
                sections.push(Section { rows: current.rows.start..row, ..current.clone() });
                (current.rows, current.labels) = (row..row, None);
            }
            let line_number = chunk.line_offset + header.features_line;
            let features = header.features.clone().map(|text| (line_number, text));
            current.features = features.or(current.features);
            current.labels = header.labels.clone().or(current.labels);
        }
        row_offset += chunk.batch.row_count();
    }
    current.rows.end = row_count;
    if !current.rows.is_empty() {
        sections.push(current);
    } else if let [only] = &mut sections[..]
        && only.features.is_none()
    {
        // The only header is at the end of the file, so it describes the rows above it.
        only.features = current.features;
        only.labels = only.labels.take().or(current.labels);
    }
    sections
}

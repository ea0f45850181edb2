//! The results of a series, and the JSON Lines file from which it resumes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::analysis::TeamStatistics;
use crate::files::{self, FileError, FileLock, FormatError, FormatHeader};
use crate::rules::Side;

const HEADER: FormatHeader = FormatHeader::new("series result", 1);
/// A typical line has 800 bytes.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// The start of every line. It distinguishes a truncated result from foreign content.
const LINE_PREFIX: &[u8] = b"{\"version\":";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What two runs must have in common for their matches to belong to one series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeriesIdentity {
    /// The first and the second TEAM argument.
    pub teams: [String; 2],
    /// The checksum of each team's model and tactics; `None` for an external team.
    pub checksums: [Option<u32>; 2],
    /// The seed of the series.
    pub seed: u64,
    /// `embedded`, `serve` or an rcssserver program.
    pub server: String,
    /// The rule overrides, such as `server::half_time=100`.
    pub options: Vec<String>,
}

/// One match of a series.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fixture {
    /// The match's index in the series, from 0.
    pub game: u32,
    /// The match's seed.
    pub seed: u64,
    /// The side of the first team.
    pub side: Side,
}

impl Fixture {
    /// Converts `[first, second]` to `[left, right]`, or the reverse.
    pub fn order_by_side<T>(self, [one, other]: [T; 2]) -> [T; 2] {
        if self.side == Side::Left { [one, other] } else { [other, one] }
    }
}

/// The result of one match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The statistics of the first and the second team.
    Statistics([TeamStatistics; 2]),
    /// The reason why the match is invalid.
    Invalid(String),
}

/// Outcomes by [`Fixture::game`].
pub type Outcomes = BTreeMap<u32, Outcome>;

#[derive(Serialize, Deserialize)]
struct StoredLine {
    version: u32,
    #[serde(flatten)]
    fixture: Fixture,
    #[serde(flatten)]
    outcome: Outcome,
    series: SeriesIdentity,
    /// Whether the run had a sequential test.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    sequential: bool,
}

/// Why the outputs of a series cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    /// A file operation failed or was refused.
    #[error(transparent)]
    File(#[from] FileError),
    /// The results path is standard output, a pipe or a device.
    #[error("{0}: results must go to a regular file, because a series resumes from it")]
    NotRegularFile(PathBuf),
    /// A line of a results file is invalid.
    #[error("{}:{line}: {cause}", path.display())]
    Line {
        /// The results file.
        path: PathBuf,
        /// The line number, from 1.
        line: usize,
        /// The defect.
        cause: ResultLineError,
    },
}

/// Why a line of a results file is invalid.
#[derive(Debug, thiserror::Error)]
pub enum ResultLineError {
    /// The line has a JSON syntax error at this column.
    #[error("not JSON at column {0}")]
    Syntax(usize),
    /// The line has another version or structure.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The line's [`SeriesIdentity`] differs.
    #[error(
        "a result of another series: the teams, their models or tactics, the seed, the server or \
         its options differ. `kickchain report` reads a file that contains any one series"
    )]
    OtherSeries,
}

/// The contents of a results file.
#[derive(Default)]
pub struct StoredResults {
    /// `None` if the file has no match.
    pub identity: Option<SeriesIdentity>,
    /// Of several lines for one match, the first.
    pub outcomes: Outcomes,
    /// Whether a run with a sequential test wrote any of the lines.
    pub is_sequential: bool,
}

enum FileEnding {
    Complete,
    MissingNewline,
    /// The last line, which starts at this byte offset, is incomplete.
    Truncated(u64),
}

impl StoredResults {
    /// Reads a results file without locking or changing it, so its series may still be running. A
    /// truncated last line is ignored.
    pub fn read_file(path: &Path) -> Result<Self, ResultsError> {
        let mut stored = Self::default();
        stored.add_lines(files::open_text(path).map_err(FileError::with_path(path))?, path)?;
        Ok(stored)
    }

    fn add_lines(
        &mut self,
        mut input: impl BufRead,
        path: &Path,
    ) -> Result<FileEnding, ResultsError> {
        let (mut bytes, mut offset) = (Vec::new(), 0);
        for line in 1.. {
            bytes.clear();
            let result = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
            let length = result.map_err(FileError::with_path(path))? as u64;
            if length == 0 {
                break;
            }
            let is_last = !bytes.ends_with(b"\n") && length < MAX_LINE_BYTES;
            let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).trim_ascii();
            let has_prefix =
                text.iter().zip(LINE_PREFIX).all(|(actual, expected)| actual == expected);
            match serde_json::from_slice(text) {
                _ if text.is_empty() => {}
                Err(error) if error.is_eof() && is_last && has_prefix => {
                    return Ok(FileEnding::Truncated(offset));
                }
                value => {
                    (self.add_line(value)).map_err(|cause| ResultsError::Line {
                        path: path.to_owned(),
                        line,
                        cause,
                    })?;
                    if is_last {
                        return Ok(FileEnding::MissingNewline);
                    }
                }
            }
            offset += length;
        }
        Ok(FileEnding::Complete)
    }

    fn add_line(
        &mut self,
        value: serde_json::Result<serde_json::Value>,
    ) -> Result<(), ResultLineError> {
        let value = value.map_err(|error| ResultLineError::Syntax(error.column()))?;
        HEADER.check_value(&value)?;
        let line: StoredLine = serde_json::from_value(value).map_err(FormatError::from)?;
        if *self.identity.get_or_insert_with(|| line.series.clone()) != line.series {
            return Err(ResultLineError::OtherSeries);
        }
        self.outcomes.entry(line.fixture.game).or_insert(line.outcome);
        self.is_sequential |= line.sequential;
        Ok(())
    }
}

/// A results file, locked for appending. Each line is self-contained, so shards merge by
/// concatenation.
pub(super) struct ResultsFile {
    path: PathBuf,
    file: File,
    identity: SeriesIdentity,
    _lock: FileLock,
}

impl ResultsFile {
    /// Returns the file and the outcomes that it contains. A truncated last line is removed.
    pub(crate) fn open_or_create(
        path: &Path,
        identity: SeriesIdentity,
    ) -> Result<(Self, Outcomes), ResultsError> {
        if files::is_standard_output(path) || (path.exists() && !path.is_file()) {
            return Err(ResultsError::NotRegularFile(path.to_owned()));
        }
        let lock = FileLock::try_acquire(path)?;
        let file = File::options().read(true).append(true).create(true).open(path);
        let mut file = file.map_err(FileError::with_path(path))?;
        let mut stored =
            StoredResults { identity: Some(identity.clone()), ..StoredResults::default() };
        let repair = match stored.add_lines(BufReader::new(&file), path)? {
            FileEnding::Complete => Ok(()),
            FileEnding::MissingNewline => file.write_all(b"\n"),
            FileEnding::Truncated(offset) => file.set_len(offset),
        };
        repair.map_err(FileError::with_path(path))?;
        Ok((Self { path: path.to_owned(), file, identity, _lock: lock }, stored.outcomes))
    }

    pub(crate) fn append_outcome(
        &mut self,
        fixture: Fixture,
        outcome: &Outcome,
        sequential: bool,
    ) -> Result<(), ResultsError> {
        let (outcome, series) = (outcome.clone(), self.identity.clone());
        let line = StoredLine { version: HEADER.version(), fixture, outcome, series, sequential };
        Ok(self.append_line(&line).map_err(FileError::with_path(&self.path))?)
    }

    /// Appends a whole line or nothing: a partial line would corrupt a concatenation of shards.
    fn append_line(&mut self, line: &StoredLine) -> io::Result<()> {
        let text = serde_json::to_string(line)? + "\n";
        let length = self.file.metadata()?.len();
        self.file.write_all(text.as_bytes()).inspect_err(|_| {
            // If this fails too, the next run removes the partial line.
            let _ = self.file.set_len(length);
        })
    }
}

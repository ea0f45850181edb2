//! The record format: the decisions of a team that played on a server.
//!
//! A record is JSON lines: a [`RecordHeader`], then a [`RecordLine`] for each decision.

use std::io::{BufRead, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::ViewerError;
use crate::files::{self, FileError, FormatHeader};
use crate::geometry::Vector;
use crate::planner::{Action, DecisionState, SearchLimits};
use crate::rank::Model;
use crate::rules::PlayerId;

pub(super) const FORMAT: FormatHeader = FormatHeader::with_format_key("kickchain-decisions", 1);
/// A decision's line has about 8 kB.
const MAX_LINE_BYTES: u64 = 4 << 20;
/// Some 600 matches of one team.
const MAX_LINES: usize = 500_000;
/// In metres. In a record of the same match, most estimated ball positions have a smaller error.
const MAX_BALL_ERROR: f64 = 3.0;

#[derive(Serialize, Deserialize)]
pub(super) struct RecordHeader {
    #[serde(flatten, skip_deserializing)]
    /// `FORMAT` when it is written; the reader checks the keys separately.
    pub format: Option<FormatHeader>,
    pub model: serde_json::Value,
    pub limits: SearchLimits,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RecordLine {
    pub cycle: u32,
    pub player: PlayerId,
    pub played: Action,
    #[serde(rename = "situation")]
    pub state: DecisionState,
}

/// A record in memory.
pub(super) struct Record {
    pub path: PathBuf,
    /// The model and the limits that the decisions were made with.
    pub model: Model,
    pub limits: SearchLimits,
    pub entries: Vec<RecordEntry>,
}

pub(super) struct RecordEntry {
    pub cycle: u32,
    pub player: PlayerId,
    /// In the stadium's coordinate frame.
    estimated_ball: Vector,
    /// The played action and the belief. `None` outside the selected cycles.
    pub choice: Option<Box<(Action, DecisionState)>>,
}

#[derive(Debug, thiserror::Error)]
enum ParseError {
    #[error("the file is empty")]
    Empty,
    #[error("the line exceeds the limit of {MAX_LINE_BYTES} bytes")]
    LineTooLong,
    #[error("the record exceeds the limit of {MAX_LINES} lines")]
    TooManyLines,
    #[error(transparent)]
    Header(#[from] files::FormatError),
    #[error(transparent)]
    Model(#[from] crate::rank::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

struct LineReader {
    input: Box<dyn BufRead + Send>,
    line_number: usize,
}

impl LineReader {
    /// Skips blank lines. `None` at the end of the file.
    fn read_line(&mut self) -> Result<Option<String>, ParseError> {
        loop {
            self.line_number += 1;
            let mut line = String::new();
            match self.input.by_ref().take(MAX_LINE_BYTES).read_line(&mut line)? as u64 {
                0 => return Ok(None),
                MAX_LINE_BYTES => return Err(ParseError::LineTooLong),
                _ if self.line_number > MAX_LINES => return Err(ParseError::TooManyLines),
                _ if line.trim().is_empty() => {}
                _ => return Ok(Some(line)),
            }
        }
    }
}

impl Record {
    /// Keeps the beliefs only of the decisions in `cycles`.
    pub(crate) fn load(path: &Path, cycles: &RangeInclusive<u32>) -> Result<Self, ViewerError> {
        let input = files::open_text(path).map_err(FileError::with_path(path))?;
        let mut reader = LineReader { input, line_number: 0 };
        Self::parse_lines(path, &mut reader, cycles).map_err(|cause| ViewerError::RecordFormat {
            path: path.to_owned(),
            line: reader.line_number,
            cause: cause.to_string(),
        })
    }

    fn parse_lines(
        path: &Path,
        reader: &mut LineReader,
        cycles: &RangeInclusive<u32>,
    ) -> Result<Self, ParseError> {
        let first_line = reader.read_line()?.ok_or(ParseError::Empty)?;
        let header: RecordHeader = FORMAT.parse_json(&first_line)?;
        let model = Model::from_json(&header.model.to_string())?;
        let mut entries = Vec::new();
        while let Some(line) = reader.read_line()? {
            let RecordLine { cycle, player, played, state } = serde_json::from_str(&line)?;
            let estimated_ball = player.side.orient_vector(state.ball.position);
            let choice = cycles.contains(&cycle).then(|| Box::new((played, state)));
            entries.push(RecordEntry { cycle, player, estimated_ball, choice });
        }
        Ok(Self { path: path.to_owned(), model, limits: header.limits, entries })
    }

    /// Whether most estimated ball positions fit a log. `get_ball` returns the log's ball position
    /// at a cycle, or `None` if the log lacks the cycle.
    pub(crate) fn matches_log(&self, get_ball: impl Fn(u32) -> Option<Vector>) -> bool {
        let entries = self.entries.iter();
        let errors =
            entries.filter_map(|entry| Some(get_ball(entry.cycle)?.distance(entry.estimated_ball)));
        let (inliers, outliers): (Vec<f64>, _) = errors.partition(|error| *error < MAX_BALL_ERROR);
        inliers.len() > outliers.len()
    }
}

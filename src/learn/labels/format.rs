//! The label file: SVMlight rows, with the decisions that they are computed from.
//!
//! Comment lines hold JSON: `# viewer:` the format header, `# rules:` the rules of the labels below
//! it, and `# decision:` the label whose rows follow. The one file is replaced atomically, so rows
//! and decisions stay consistent.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::description::describe_player;
use super::error::LabelError;
use super::label::{LABEL_SOURCE, Label};
use crate::files::{self, FileError, FormatHeader};
use crate::planner::Feature;
use crate::rank;
use crate::rules::Rules;

const FORMAT: FormatHeader = FormatHeader::with_format_key("kickchain-labels", 1);
/// The uncompressed size of a file.
const MAX_MEBIBYTES: u64 = 256;
const MAX_BYTES: u64 = MAX_MEBIBYTES << 20;
/// The comment lines of `rank::write_header`, which every save writes again.
const GENERATED_HEADERS: [&str; 2] = ["features:", "labels:"];

/// The contents of a label file.
#[derive(Clone, Default)]
pub(super) struct LabelFile {
    /// With distinct qids.
    pub labels: Vec<Label>,
    comments: Vec<UserComment>,
}

/// A comment line that was added in an editor.
#[derive(Clone)]
struct UserComment {
    /// The qid of the next label, above which the line is written. Otherwise it ends the file.
    next_qid: Option<u64>,
    line: String,
}

/// Reads the labels of a file that the viewer wrote.
pub fn read_labels(path: &Path) -> Result<Vec<Label>, LabelError> {
    Ok(LabelFile::load(path)?.labels)
}

fn create_size_error(path: &Path) -> LabelError {
    LabelError::Limit { path: path.to_owned(), limit: MAX_MEBIBYTES, unit: "MiB" }
}

impl LabelFile {
    pub fn load(path: &Path) -> Result<Self, LabelError> {
        let input = files::open_text(path).map_err(FileError::with_path(path))?;
        let mut input = input.take(MAX_BYTES);
        let (mut parser, mut line_number) = (Parser::default(), 0);
        let result = input.by_ref().lines().try_for_each(|line| {
            line_number += 1;
            parser.parse_line(line?.trim())
        });
        if input.limit() == 0 {
            return Err(create_size_error(path));
        }
        result.and_then(|()| parser.check_row_count()).map_err(|cause| LabelError::Format {
            path: path.to_owned(),
            line: line_number,
            cause: cause.to_string(),
        })?;
        Label::add_missing_predictions(&mut parser.file.labels);
        Ok(parser.file)
    }

    /// Saves atomically, and computes every row from `features`.
    pub fn save(&self, path: &Path, features: &[Feature]) -> Result<(), LabelError> {
        let mut text = Vec::new();
        self.write_text(&mut text, features).map_err(FileError::with_path(path))?;
        if text.len() as u64 >= MAX_BYTES {
            return Err(create_size_error(path));
        }
        Ok(files::write_atomically(path, |out| out.write_all(&text))
            .map_err(FileError::with_path(path))?)
    }

    fn write_text(&self, out: &mut impl Write, features: &[Feature]) -> io::Result<()> {
        writeln!(out, "# viewer: {}", serde_json::to_string(&FORMAT)?)?;
        let names: Vec<_> = features.iter().map(|feature| feature.name).collect();
        rank::write_header(out, &names, LABEL_SOURCE)?;
        let mut comments: Vec<_> = self.comments.iter().collect();
        let mut previous_rules = None;
        for label in &self.labels {
            if previous_rules.replace(&label.rules) != Some(&label.rules) {
                writeln!(out, "# rules: {}", serde_json::to_string(&label.rules)?)?;
            }
            for comment in comments.extract_if(.., |comment| comment.next_qid == Some(label.qid)) {
                writeln!(out, "{}", comment.line)?;
            }
            writeln!(out, "# decision: {}", serde_json::to_string(label)?)?;
            for chain in &label.chains {
                let (player, actions) =
                    (describe_player(label.player), label.describe_chain(chain));
                let comment = format!("cycle {}, {player}: {actions}", label.cycle);
                let summary = label.summarize_chain(chain);
                let values: Vec<_> =
                    features.iter().map(|feature| (feature.value)(&summary)).collect();
                rank::write_row(out, chain.grade, label.qid, &values, &comment)?;
            }
        }
        comments.iter().try_for_each(|comment| writeln!(out, "{}", comment.line))
    }
}

#[derive(Debug, thiserror::Error)]
enum ParseError {
    #[error("not a label file of the viewer: expected `# viewer:` on the first line")]
    MissingHeader,
    #[error("lines must end in LF or CRLF, not in CR alone")]
    CarriageReturn,
    #[error("the rules have no player type")]
    NoPlayerType,
    #[error("no `# rules:` line precedes this decision")]
    MissingRules,
    #[error("this row belongs to no `# decision:` line")]
    UnexpectedRow,
    #[error("expected a finite grade at the start of the row, found `{0}`")]
    InvalidGrade(String),
    #[error("qid {qid} has {row_count} rows for its {chain_count} chains")]
    RowCount { qid: u64, row_count: usize, chain_count: usize },
    #[error("qid {0} is repeated, and no higher qid is available")]
    QidOverflow(u64),
    #[error(transparent)]
    Header(#[from] files::FormatError),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Default)]
struct Parser {
    has_header: bool,
    rules: Option<Arc<Rules>>,
    file: LabelFile,
    qids: FxHashSet<u64>,
    max_qid: u64,
    /// The number of rows read for the last label.
    row_count: usize,
}

impl Parser {
    fn parse_line(&mut self, line: &str) -> Result<(), ParseError> {
        if line.contains('\r') {
            return Err(ParseError::CarriageReturn);
        } else if let Some(json) = line.strip_prefix("# viewer:") {
            FORMAT.check_json(json)?;
            self.has_header = true;
        } else if line.is_empty() {
        } else if !self.has_header {
            return Err(ParseError::MissingHeader);
        } else if let Some(json) = line.strip_prefix("# rules:") {
            let rules: Rules = serde_json::from_str(json)?;
            if rules.types.is_empty() {
                return Err(ParseError::NoPlayerType);
            }
            self.rules = Some(rules.into());
        } else if let Some(json) = line.strip_prefix("# decision:") {
            self.parse_decision(json)?;
        } else if !line.starts_with('#') {
            self.parse_row(line)?;
        } else if !GENERATED_HEADERS.iter().any(|key| line[1..].trim_start().starts_with(key)) {
            self.file.comments.push(UserComment { next_qid: None, line: line.to_owned() });
        }
        Ok(())
    }

    fn parse_decision(&mut self, json: &str) -> Result<(), ParseError> {
        self.check_row_count()?;
        let rules = self.rules.clone().ok_or(ParseError::MissingRules)?;
        let mut label = Label { rules, ..serde_json::from_str(json)? };
        // Concatenated files repeat qids. Saved under one header, those queries would merge.
        if self.qids.contains(&label.qid) {
            label.qid = self.max_qid.checked_add(1).ok_or(ParseError::QidOverflow(label.qid))?;
        }
        self.qids.insert(label.qid);
        self.max_qid = self.max_qid.max(label.qid);
        let comments = self.file.comments.iter_mut().rev();
        for comment in comments.take_while(|comment| comment.next_qid.is_none()) {
            comment.next_qid = Some(label.qid);
        }
        self.file.labels.push(label);
        self.row_count = 0;
        Ok(())
    }

    fn parse_row(&mut self, line: &str) -> Result<(), ParseError> {
        let label = self.file.labels.last_mut();
        let chain = label.and_then(|label| label.chains.get_mut(self.row_count));
        let token = line.split_whitespace().next().unwrap_or_default();
        let grade = token.parse::<f64>().ok().filter(|grade| grade.is_finite());
        let chain = chain.ok_or(ParseError::UnexpectedRow)?;
        chain.grade = grade.ok_or_else(|| ParseError::InvalidGrade(token.to_owned()))?;
        self.row_count += 1;
        Ok(())
    }

    fn check_row_count(&self) -> Result<(), ParseError> {
        match self.file.labels.last() {
            Some(Label { qid, chains, .. }) if chains.len() != self.row_count => {
                let (row_count, chain_count) = (self.row_count, chains.len());
                Err(ParseError::RowCount { qid: *qid, row_count, chain_count })
            }
            _ => Ok(()),
        }
    }
}

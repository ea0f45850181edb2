//! Detects the kind of a file from its content.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use super::read::open_text;

/// How much of a file's decompressed content is examined.
const PREFIX_BYTES: u64 = 1 << 20;
/// How many data lines of a line-oriented file are examined.
const SAMPLE_LINE_COUNT: usize = 20;
/// The start of every line of a results file.
const RESULTS_LINE_PREFIX: &str = r#"{"version":1,"game""#;

/// The first line of exported data, which distinguishes it from a user's own SVMlight file.
pub const EXPORT_COMMENT: &str = "# Exported by Kickchain";

/// A kind of file that Kickchain reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// SVMlight rows from any source.
    RankingData,
    /// SVMlight rows that `export` wrote, after [`EXPORT_COMMENT`].
    ExportedRows,
    /// SVMlight rows that `collect` wrote: a `# features:` header, and `cycle` in each row's comment.
    CollectedRows,
    /// The SVMlight file in which the viewer stores labels with their decisions.
    ViewerLabels,
    /// A Kickchain model.
    Model,
    /// An SVMlight or SVMrank model.
    SvmlightModel,
    /// One number on each line, as `predict` prints.
    Scores,
    /// An rcg log, text or JSON.
    GameLog,
    /// An rcl log.
    TextLog,
    /// An SVG image.
    Svg,
    /// The results file of a series.
    SeriesResults,
    /// The decisions that `team --record` saves.
    DecisionRecord,
    /// A free-kick policy.
    SetPlayPolicy,
    /// A free-kick scenario.
    Scenario,
    /// Start states and end conditions, for `scenario play`.
    MatchScenario,
    /// The value function that `prospect` fits.
    ValueFunction,
    /// The networks that `fit` trains.
    Predictors,
    /// The weights that `reinforce` trains.
    PositioningPolicy,
    /// The routine of one kind of restart.
    Routine,
    /// A table of comma-separated values.
    Csv,
}

impl FileKind {
    /// Detects the kind of the regular file at `path` from the first 1 MiB of its decompressed
    /// content. Returns `None` for an empty file and for content of no known kind.
    pub(crate) fn detect_file(path: &Path) -> io::Result<Option<Self>> {
        Ok(Self::detect_text(&read_prefix(path)?))
    }

    /// A noun phrase for messages, such as "an rcg log".
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::RankingData => "SVMlight data",
            Self::CollectedRows => "rows from `collect`",
            Self::ExportedRows => "rows from `export`",
            Self::ViewerLabels => "viewer labels",
            Self::Model => "a Kickchain model",
            Self::SvmlightModel => "an SVMlight model",
            Self::Scores => "a list of scores",
            Self::GameLog => "an rcg log",
            Self::TextLog => "an rcl log",
            Self::Svg => "an SVG image",
            Self::SeriesResults => "series results",
            Self::DecisionRecord => "recorded decisions",
            Self::SetPlayPolicy => "a free-kick policy",
            Self::Scenario => "a free-kick scenario",
            Self::MatchScenario => "a scenario",
            Self::ValueFunction => "a value function",
            Self::Predictors => "a team's predictors",
            Self::PositioningPolicy => "a positioning policy",
            Self::Routine => "a set-play routine",
            Self::Csv => "a CSV table",
        }
    }

    /// Whether a reader of this kind can read a file of kind `found`.
    pub(super) fn can_read(self, found: Self) -> bool {
        let is_rows =
            matches!(found, Self::CollectedRows | Self::ExportedRows | Self::ViewerLabels);
        self == found || (self == Self::RankingData && is_rows)
    }

    pub(super) fn detect_text(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let first_line = text.split(['\n', '\r']).next().unwrap_or_default();
        if text.starts_with('{') {
            detect_json_object(text)
        } else if text.starts_with('[') {
            (text.contains(r#""server_param""#) || text.contains(r#""show""#))
                .then_some(Self::GameLog)
        } else if text.starts_with('<') {
            (text.contains("<svg") && !text.contains("<html")).then_some(Self::Svg)
        } else if text.starts_with("ULG") || first_line == "JSON" {
            Some(Self::GameLog)
        } else if text.starts_with("SVM-light Version") {
            Some(Self::SvmlightModel)
        } else if is_text_log_line(first_line) {
            Some(Self::TextLog)
        } else {
            detect_rows(text).or_else(|| is_csv(text).then_some(Self::Csv))
        }
    }
}

/// Reads the start of a file as text. A truncated gzip stream gives the part that decompresses.
pub(super) fn read_prefix(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    match open_text(path)?.take(PREFIX_BYTES).read_to_end(&mut bytes) {
        Err(error) if bytes.is_empty() => Err(error),
        _ => Ok(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

fn detect_json_object(text: &str) -> Option<FileKind> {
    let mut keys = BTreeMap::new();
    // The text may end inside the object. The keys before the error suffice.
    let _ = serde_json::Deserializer::from_str(text).deserialize_map(KeyCollector(&mut keys));
    let has_keys = |names: &[&str]| names.iter().all(|name| keys.contains_key(*name));
    match keys.get("format").map(String::as_str) {
        Some("kickchain-ranker") => Some(FileKind::Model),
        Some("kickchain-decisions") => Some(FileKind::DecisionRecord),
        Some("kickchain-scenario") => Some(FileKind::MatchScenario),
        Some("kickchain-predictors") => Some(FileKind::Predictors),
        Some("kickchain-positioning") => Some(FileKind::PositioningPolicy),
        Some("kickchain-set-play") => Some(FileKind::Routine),
        Some(_) => None,
        // An interrupted series can leave any prefix of its first line.
        None if has_keys(&["version", "game"]) || RESULTS_LINE_PREFIX.starts_with(text) => {
            Some(FileKind::SeriesResults)
        }
        None if has_keys(&["version", "method", "kicker"]) => Some(FileKind::SetPlayPolicy),
        None if has_keys(&["version", "method", "rewards"]) => Some(FileKind::Scenario),
        None if has_keys(&["version", "weights"]) && keys.len() == 2 => {
            Some(FileKind::ValueFunction)
        }
        None => None,
    }
}

/// Collects the top-level keys of a JSON object. Only the value of `format` is retained.
struct KeyCollector<'a>(&'a mut BTreeMap<String, String>);

impl<'de> Visitor<'de> for KeyCollector<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let is_format = key == "format";
            let value = self.0.entry(key).or_default();
            if is_format {
                // The format alone determines the kind.
                *value = map.next_value()?;
                break;
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Matches `12,0<tab>Recv ...` and `12,0<tab>(referee ...`.
fn is_text_log_line(line: &str) -> bool {
    line.split_once('\t').is_some_and(|(time, event)| {
        time.split(',').all(|part| part.parse::<u32>().is_ok())
            && (event.starts_with("Recv ") || event.starts_with('('))
    })
}

fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

fn detect_rows(text: &str) -> Option<FileKind> {
    let is_comment = |line: &&str| line.starts_with('#');
    let has_header =
        |prefix| split_lines(text).take_while(is_comment).any(|line| line.starts_with(prefix));
    if has_header("# viewer:") {
        return Some(FileKind::ViewerLabels);
    } else if text.starts_with(EXPORT_COMMENT) {
        return Some(FileKind::ExportedRows);
    }
    let rows = split_lines(text).filter(|line| !is_comment(line)).take(SAMPLE_LINE_COUNT);
    let rows: Vec<_> = rows.map(|row| row.split_once('#').unwrap_or((row, ""))).collect();
    // A shard without matches has a header and no rows.
    if has_header("# features:") && rows.iter().all(|(_, comment)| comment.contains(" cycle ")) {
        Some(FileKind::CollectedRows)
    } else if rows.iter().any(|(fields, _)| is_svmlight_row(fields)) {
        Some(FileKind::RankingData)
    } else {
        (!rows.is_empty() && rows.iter().all(|(fields, _)| is_number(fields.trim())))
            .then_some(FileKind::Scores)
    }
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}

/// Matches a label, then `qid:` or `INDEX:NUMBER`. A bare number may come between them: the reader
/// has a specific error for such a row.
fn is_svmlight_row(fields: &str) -> bool {
    let is_pair = |field: &str| {
        field.split_once(':').is_some_and(|(key, value)| {
            key == "qid" || (key.parse::<u64>().is_ok() && is_number(value))
        })
    };
    let mut fields = fields.split_whitespace();
    fields.next().is_some_and(is_number) && fields.take(2).any(is_pair)
}

fn is_csv(text: &str) -> bool {
    split_lines(text).next().is_some()
        && split_lines(text).take(SAMPLE_LINE_COUNT).all(|line| line.matches(',').count() >= 2)
}

#[cfg(test)]
mod tests {
    use super::FileKind::*;
    use super::*;

    #[test]
    fn kinds_are_detected_from_content() {
        for (text, expected) in [
            ("1 qid:1 1:0.5\n", Some(RankingData)),
            ("# note\r+1 3:2 # cycle 7\r", Some(RankingData)),
            ("# features: a\n1 qid:1 1:2\n", Some(RankingData)),
            ("# features: a\n# labels: log\n1 qid:1 1:2 # 7 cycle 3 l2\n", Some(CollectedRows)),
            ("# viewer: {}\n# features: a\n1 qid:1 1:2 # cycle 3\n", Some(ViewerLabels)),
            (r#"{"format": "kickchain-ranker", "features": [{"#, Some(Model)),
            (r#"{"format":"kickchain-decisions","model":{"format":"x"}}"#, Some(DecisionRecord)),
            (include_str!("../../models/free-kick.json"), Some(SetPlayPolicy)),
            (r#"{"version": 1, "weights": {"ball": 0.1}}"#, Some(ValueFunction)),
            (include_str!("../../models/predictors.json"), Some(Predictors)),
            (include_str!("../../models/positioning.json"), Some(PositioningPolicy)),
            (r#"{"version": 1, "method": "match", "rewards": []}"#, Some(Scenario)),
            (r#"{"version":1,"game":0}"#, Some(SeriesResults)),
            (r#"{"version":1,"ga"#, Some(SeriesResults)),
            ("SVM-light Version V6.20\n", Some(SvmlightModel)),
            ("0.5\n-1e3\n", Some(Scores)),
            ("ULG6\n", Some(GameLog)),
            ("JSON\n[\n", Some(GameLog)),
            (r#"[{"version":"18"},{"server_param":{}}"#, Some(GameLog)),
            ("0,21\tRecv Ants_1: (init Ants)\n", Some(TextLog)),
            ("<?xml version=\"1.0\"?>\n<svg>", Some(Svg)),
            ("time, left, right\n1, a, b\n", Some(Csv)),
            (r#"{"version": 1, "samples": []}"#, None),
            ("# Notes\n\n3 ideas: none\n", None),
            ("# only a comment\n", None),
            ("[1, 2, 3]", None),
            ("", None),
        ] {
            assert_eq!(FileKind::detect_text(text), expected, "{text}");
        }
    }
}

//! Writes SVMlight data.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use super::header::{FEATURES_KEY, LABELS_KEY, UNKNOWN_SOURCE};
use super::sidecar;
use crate::files;
use crate::rank::judgements::{Qid, Query};
use crate::rank::{Data, Error, Result};

/// The highest feature index that SVMlight accepts.
const MAX_SVMLIGHT_INDEX: u64 = 99_999_999;
/// SVMlight stores a qid in a C `long`, which has 32 bits on Windows.
const PORTABLE_QIDS: Range<Qid> = 1..1 << 31;
/// Magnitudes that are written without an exponent.
const PLAIN_MAGNITUDES: Range<f64> = 1e-5..1e16;

/// Writes the header lines with the names of features 1, 2, ... and the source of the labels,
/// such as `formula`, `rollout`, `log` or `person`. Either may be empty. Names are distinct words
/// without `,`, `;` or `=`.
pub fn write_header(
    out: &mut (impl Write + ?Sized),
    names: &[impl AsRef<str>],
    label_source: &str,
) -> io::Result<()> {
    if !names.is_empty() {
        writeln!(out, "# {}", format_names(names))?;
    }
    if !label_source.is_empty() {
        writeln!(out, "# {LABELS_KEY}: {label_source}")?;
    }
    Ok(())
}

/// Writes one row. `values` are features 1, 2, ...; zeros are omitted and the others are written
/// exactly. An empty `comment` is omitted. A number that is not finite is an error.
pub fn write_row(
    out: &mut (impl Write + ?Sized),
    label: f64,
    qid: u64,
    values: &[f64],
    comment: &str,
) -> io::Result<()> {
    if !(label.is_finite() && values.iter().all(|value| value.is_finite())) {
        let cause = format!("a row of query {qid} contains NaN or infinity");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    let features = (1..).zip(values.iter().copied()).filter(|&(_, value)| value != 0.0);
    write_line(out, label, Some(qid), features, comment.replace(['\n', '\r'], " ").as_bytes())
}

/// Saves `data` in the form that SVMlight and SVMrank require: each query's rows adjacent, qids and
/// features ascending. If qids collide or are out of those tools' range, all are renumbered from 1.
/// `shift` is added to each feature index. Row weights are saved in `path` plus `.weight`.
pub fn save_data(data: &Data, path: &Path, shift: u32) -> Result<()> {
    let (rows, judgements) = (&data.records, &data.targets);
    check_svmlight_indices(rows.index_range(), shift)
        .map_err(|cause| judgements.create_error(cause.to_string()))?;
    let weight_path = sidecar::select_weight_output(path, judgements.row_weights().is_some())?;
    let queries = &judgements.queries;
    let iter_qids = || queries.iter().map(|query| query.qid);
    let keeps_qids = iter_qids().is_sorted_by(|one, next| one < next)
        && iter_qids().all(|qid| PORTABLE_QIDS.contains(&qid));
    let sort_rows = |query: &Query| {
        let mut query_rows = judgements.get_query_rows(query).to_vec();
        query_rows.sort_unstable();
        query_rows.into_iter().map(|row| row as usize)
    };
    let write_query = |out: &mut Vec<u8>, index: usize, query: &Query| {
        let sources = judgements.get_query_sources(query);
        let previous = index.checked_sub(1).map(|index| &queries[index]);
        if sources != previous.map_or(&[][..], |query| judgements.get_query_sources(query)) {
            let source = if sources.is_empty() { UNKNOWN_SOURCE } else { &sources.join(", ") };
            writeln!(out, "# {LABELS_KEY}: {source}")?;
        }
        let qid = if keeps_qids { query.qid as u64 } else { index as u64 + 1 };
        sort_rows(query).try_for_each(|row| {
            let features =
                rows.get_row(row).iter_features().map(|(index, value)| (index + shift, value));
            write_line(
                out,
                judgements.get_labels()[row],
                Some(qid),
                features,
                rows.get_comment(row),
            )
        })
    };
    let write_weights = || {
        let Some((weight_path, weights)) = weight_path.zip(judgements.row_weights()) else {
            return Ok(());
        };
        files::write_atomically(&weight_path, |out| {
            let mut output_rows = queries.iter().flat_map(sort_rows);
            output_rows.try_for_each(|row| writeln!(out, "{}", Number(weights[row])))
        })
    };
    let result = files::write_atomically(path, |out| {
        if !files::is_standard_output(path) {
            writeln!(out, "{}", files::EXPORT_COMMENT)?;
        }
        write_header(out, rows.get_names().filter(|_| shift == 0).unwrap_or_default(), "")?;
        files::write_each(out, queries, write_query)?;
        // The data is committed last, so that it never appears without its weights.
        out.flush()?;
        write_weights()
    });
    result.map_err(|cause| Error::from_io(path, cause))
}

/// Why SVMlight rejects a feature index.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error(
        "SVMlight and SVMrank refuse feature index 0; \
         export both data and model with --shift-indices to add 1 to every index"
    )]
    Zero,
    #[error("feature index {0} exceeds SVMlight's limit of {MAX_SVMLIGHT_INDEX}")]
    TooLarge(u32),
}

/// Checks that SVMlight accepts the lowest and the highest index after adding `shift`.
pub fn check_svmlight_indices(
    range: Option<(u32, u32)>,
    shift: u32,
) -> std::result::Result<(), IndexError> {
    match range {
        Some((0, _)) if shift == 0 => Err(IndexError::Zero),
        Some((_, highest)) if u64::from(highest) + u64::from(shift) > MAX_SVMLIGHT_INDEX => {
            Err(IndexError::TooLarge(highest))
        }
        _ => Ok(()),
    }
}

pub fn format_names(names: &[impl AsRef<str>]) -> String {
    names.iter().fold(format!("{FEATURES_KEY}:"), |text, name| text + " " + name.as_ref())
}

pub fn write_line(
    out: &mut (impl Write + ?Sized),
    label: f64,
    qid: Option<u64>,
    features: impl Iterator<Item = (u32, f64)>,
    comment: &[u8],
) -> io::Result<()> {
    write!(out, "{}", Number(label))?;
    if let Some(qid) = qid {
        write!(out, " qid:{qid}")?;
    }
    for (index, value) in features {
        write!(out, " {index}:{}", Number(value))?;
    }
    if !comment.is_empty() {
        out.write_all(b" # ")?;
        out.write_all(comment)?;
    }
    writeln!(out)
}

/// Formats as the shortest text that parses to the same number.
pub struct Number(pub f64);

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0.0 || PLAIN_MAGNITUDES.contains(&self.0.abs()) {
            write!(formatter, "{}", self.0 + 0.0)
        } else {
            write!(formatter, "{:e}", self.0)
        }
    }
}

//! Labels, and the queries within which they compare.

use std::ops::Range;

use rayon::prelude::*;

use super::{Error, Result};

/// A query id. Wide enough for both signed and unsigned 64-bit ids.
pub(super) type Qid = i128;

/// Row indices are stored in 32 bits.
pub(super) const MAX_ROWS: usize = u32::MAX as usize;

/// Consecutive rows of one query.
#[derive(Clone, Debug)]
pub(super) struct QueryRun {
    /// The index of the rows' file, or of their section in a concatenated file. Equal qids in
    /// different sections are different queries.
    pub section: usize,
    /// An index into the source sets.
    pub source_set: usize,
    pub qid: Qid,
    pub rows: Range<usize>,
}

/// Rows whose labels are comparable.
#[derive(Clone, Debug)]
pub(super) struct Query {
    pub qid: Qid,
    /// The number of row pairs with different labels.
    pub pair_count: u64,
    source_set: usize,
    members: Range<usize>,
}

/// A label and a query for each row.
#[derive(Clone, Debug)]
pub struct Judgements {
    labels: Vec<f64>,
    row_weights: Option<Vec<f64>>,
    /// Row indices, grouped by query, highest label first.
    members: Vec<u32>,
    /// Sorted by section, then by qid.
    pub(super) queries: Vec<Query>,
    /// The label sources that each distinct `# labels:` header lists.
    source_sets: Vec<Vec<String>>,
    /// The union of `source_sets`, sorted.
    pub(super) sources: Vec<String>,
    /// The name of the data in messages.
    pub(super) origin: String,
}

impl Judgements {
    /// Rows with equal `qids` form a query, adjacent or not.
    pub fn new(labels: Vec<f64>, qids: &[u64]) -> Result<Self> {
        if labels.len() != qids.len() || labels.len() > MAX_ROWS {
            let (labels, qids) = (labels.len(), qids.len());
            return Err(Error::Invalid(format!(
                "{labels} labels and {qids} qids: expected one of each per row, for at most {MAX_ROWS} rows"
            )));
        }
        if let Some(row) = labels.iter().position(|label| !label.is_finite()) {
            return Err(Error::Invalid(format!("the label of row {} is not finite", row + 1)));
        }
        let runs = qids.iter().enumerate().map(|(row, &qid)| QueryRun {
            section: 0,
            source_set: 0,
            qid: qid.into(),
            rows: row..row + 1,
        });
        Ok(Self::from_runs(labels, runs.collect(), vec![Vec::new()]))
    }

    pub(super) fn from_runs(
        labels: Vec<f64>,
        mut runs: Vec<QueryRun>,
        source_sets: Vec<Vec<String>>,
    ) -> Self {
        runs.sort_by_key(|run| (run.section, run.qid));
        let mut members = Vec::with_capacity(labels.len());
        let mut queries = Vec::new();
        for runs in runs.chunk_by(|one, next| (one.section, one.qid) == (next.section, next.qid)) {
            let start = members.len();
            for run in runs {
                members.extend(run.rows.clone().map(|row| row as u32));
            }
            let QueryRun { qid, source_set, .. } = runs[0];
            queries.push(Query { qid, pair_count: 0, source_set, members: start..members.len() });
        }
        let mut remaining = members.as_mut_slice();
        let query_rows: Vec<_> = (queries.iter())
            .filter_map(|query| remaining.split_off_mut(..query.members.len()))
            .collect();
        queries.par_iter_mut().zip(query_rows).for_each_init(Vec::new, |keys, (query, rows)| {
            sort_by_descending_label(rows, &labels, keys);
            query.pair_count = group_by_label(&labels, rows)
                .map(|(level, worse_count)| (level.len() * worse_count) as u64)
                .sum();
        });
        let mut sources = source_sets.concat();
        sources.sort_unstable();
        sources.dedup();
        let origin = "the data".to_owned();
        Self { labels, row_weights: None, members, queries, source_sets, sources, origin }
    }

    /// Sets the weight of each row, as a `.weight` file does. Weights are finite and non-negative.
    pub fn with_row_weights(self, weights: Vec<f64>) -> Result<Self> {
        if weights.len() != self.labels.len() {
            let (weight_count, row_count) = (weights.len(), self.labels.len());
            return Err(self.create_error(format!("{weight_count} weights for {row_count} rows")));
        }
        if let Some(row) = weights.iter().position(|weight| !(0.0..=f64::MAX).contains(weight)) {
            let cause = format!("the weight of row {} is negative or not finite", row + 1);
            return Err(self.create_error(cause));
        }
        Ok(Self { row_weights: Some(weights), ..self })
    }

    /// Sets the source of all labels, as a `# labels:` header does.
    pub fn with_label_source(mut self, source: &str) -> Self {
        self.sources = vec![source.to_owned()];
        self.source_sets.fill(self.sources.clone());
        self
    }

    /// The weight of each row, or `None` if no input has weights. Rows of a file without weights
    /// have weight 1.
    pub fn row_weights(&self) -> Option<&[f64]> {
        self.row_weights.as_deref()
    }

    /// The sources that the `# labels:` header above a query lists. Empty if there is none.
    pub(super) fn get_query_sources(&self, query: &Query) -> &[String] {
        &self.source_sets[query.source_set]
    }

    /// The labels, in row order.
    pub fn get_labels(&self) -> &[f64] {
        &self.labels
    }

    /// The number of queries.
    pub fn query_count(&self) -> usize {
        self.queries.len()
    }

    /// The name of the data in messages: the names of its files.
    pub fn get_origin(&self) -> &str {
        &self.origin
    }

    /// A query's row indices, highest label first.
    pub(super) fn get_query_rows(&self, query: &Query) -> &[u32] {
        &self.members[query.members.clone()]
    }

    /// A query's groups of equally labelled rows, highest first, each with the number of rows
    /// that have a lower label.
    pub(super) fn iter_label_levels(&self, query: &Query) -> impl Iterator<Item = (&[u32], usize)> {
        group_by_label(&self.labels, self.get_query_rows(query))
    }

    /// The queries that contain a pair. Fails if there is none.
    pub(super) fn find_usable_queries(&self) -> Result<Vec<&Query>> {
        let usable: Vec<_> = self.queries.iter().filter(|query| query.pair_count > 0).collect();
        if usable.is_empty() {
            return Err(
                self.create_error("no usable pair: no query has two rows with different labels")
            );
        }
        Ok(usable)
    }

    /// An error that names the files of the data.
    pub(super) fn create_error(&self, cause: impl Into<String>) -> Error {
        Error::File { file: self.origin.clone(), cause: cause.into() }
    }
}

/// A stable sort by descending label. Sorting label and row index as one integer is several times
/// faster than an indirect comparison.
fn sort_by_descending_label(rows: &mut [u32], labels: &[f64], keys: &mut Vec<u128>) {
    const SIGN_BIT: u64 = 1 << 63;
    keys.clear();
    keys.extend(rows.iter().map(|&row| {
        // Adding zero turns -0 into 0.
        let bits = (labels[row as usize] + 0.0).to_bits();
        let descending = if bits & SIGN_BIT == 0 { !bits ^ SIGN_BIT } else { bits };
        u128::from(descending) << u32::BITS | u128::from(row)
    }));
    keys.sort_unstable();
    for (row, &key) in rows.iter_mut().zip(keys.iter()) {
        *row = key as u32;
    }
}

fn group_by_label<'a>(
    labels: &'a [f64],
    rows: &'a [u32],
) -> impl Iterator<Item = (&'a [u32], usize)> {
    let mut worse_count = rows.len();
    rows.chunk_by(|&one, &next| labels[one as usize] == labels[next as usize]).map(move |level| {
        worse_count -= level.len();
        (level, worse_count)
    })
}

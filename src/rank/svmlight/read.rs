//! Reads data files into one data set.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::file::DataFile;
use super::header::{HeaderText, parse_label_sources};
use super::names::{NameResolver, Permutation};
use super::sidecar;
use crate::rank::error::describe_path;
use crate::rank::judgements::{MAX_ROWS, QueryRun};
use crate::rank::{Data, Error, Judgements, Observer, Result, Rows};

/// What the data is read for, which determines what is required and kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Training or evaluation: every row needs a query.
    Rank,
    /// Prediction: qids are optional, each file is one query, and weights are not read.
    Score,
    /// Like `Rank`, and the rows' comments are kept.
    Export,
}

/// Reads SVMlight files as one data set. Equal qids are different queries if they are in different
/// files, or if a header line is between them.
///
/// The feature names are `names`, or else those of the `# features:` headers. Headers may list the
/// same names in different orders, and one list may extend another; the rows under the shorter
/// list then have 0 for the added features. Any other difference is an error, as is an index
/// without a name. Rows without a header join named rows only if `names` is given.
pub fn read(
    paths: &[impl AsRef<Path>],
    names: Option<&[&str]>,
    purpose: Purpose,
    observer: Observer,
) -> Result<Data> {
    let origin: Vec<_> = paths.iter().map(|path| describe_path(path.as_ref())).collect();
    let origin = origin.join(", ");
    let mut resolver = NameResolver::with_names(names);
    let mut builder = DataBuilder::default();
    for path in paths {
        let file = DataFile::parse_path(path.as_ref(), purpose == Purpose::Export, observer)?;
        if builder.rows.len() + file.row_count > MAX_ROWS {
            return Err(Error::File { file: origin, cause: format!("over {MAX_ROWS} rows") });
        }
        let permutations = resolver.add_file(&file)?;
        builder.add_queries(&file, purpose)?;
        if purpose != Purpose::Score {
            builder.add_weights(&file)?;
        }
        builder.add_rows(file, permutations);
    }
    let DataBuilder { mut rows, labels, weights, runs, source_sets, .. } = builder;
    if rows.is_empty() {
        return Err(Error::File { file: origin, cause: "no rows".to_owned() });
    }
    rows.names = resolver.into_names()?;
    let mut judgements = Judgements::from_runs(labels, runs, source_sets);
    judgements.origin = origin;
    if let Some(mut weights) = weights {
        weights.resize(rows.len(), DEFAULT_WEIGHT);
        judgements = judgements.with_row_weights(weights)?;
    }
    Ok(Data::new(rows, judgements))
}

/// The weight of the rows of a file without a `.weight` file.
const DEFAULT_WEIGHT: f64 = 1.0;

#[derive(Default)]
struct DataBuilder {
    rows: Rows,
    labels: Vec<f64>,
    /// The row weights up to the end of the last file that has some.
    weights: Option<Vec<f64>>,
    runs: Vec<QueryRun>,
    section_count: usize,
    source_sets: Vec<Vec<String>>,
    source_set_indices: FxHashMap<Option<HeaderText>, usize>,
}

impl DataBuilder {
    fn add_queries(&mut self, file: &DataFile, purpose: Purpose) -> Result<()> {
        let qid_runs = match purpose {
            _ if file.row_count == 0 => Vec::new(),
            Purpose::Score => vec![(0, file.row_count)],
            Purpose::Rank | Purpose::Export => file.collect_qid_runs()?,
        };
        let source_sets: Vec<_> =
            file.sections.iter().map(|section| self.intern_sources(&section.labels)).collect();
        let (row_offset, mut row) = (self.rows.len(), 0);
        for (qid, row_count) in qid_runs {
            let section = file.sections.partition_point(|section| section.rows.end <= row);
            self.runs.push(QueryRun {
                section: self.section_count + section,
                source_set: source_sets[section],
                qid,
                rows: row_offset + row..row_offset + row + row_count,
            });
            row += row_count;
        }
        self.section_count += file.sections.len();
        Ok(())
    }

    /// The index in `source_sets` of the sources that a `# labels:` line lists.
    fn intern_sources(&mut self, text: &Option<HeaderText>) -> usize {
        *self.source_set_indices.entry(text.clone()).or_insert_with(|| {
            self.source_sets.push(text.as_deref().map(parse_label_sources).unwrap_or_default());
            self.source_sets.len() - 1
        })
    }

    fn add_weights(&mut self, file: &DataFile) -> Result<()> {
        if let Some(file_weights) = sidecar::read_row_weights(file.path, file.row_count)? {
            let weights = self.weights.get_or_insert_default();
            weights.resize(self.rows.len(), DEFAULT_WEIGHT);
            weights.extend(file_weights);
        }
        Ok(())
    }

    fn add_rows(&mut self, file: DataFile, permutations: Vec<Permutation>) {
        let row_offset = self.rows.len();
        self.labels.reserve(file.row_count);
        for chunk in file.chunks {
            self.rows.push_batch(chunk.batch);
            self.labels.extend(chunk.labels);
        }
        for Permutation { rows, new_indices } in permutations {
            let rows = row_offset + rows.start..row_offset + rows.end;
            self.rows.permute_features(rows, &new_indices);
        }
    }
}

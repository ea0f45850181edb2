//! Feature values, stored sparsely.

use std::ops::Range;

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::feature_map::FeatureMap;

/// One row's features, by ascending index. Those not listed are zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    /// The feature indices, ascending.
    pub indices: &'a [u32],
    /// The value for each of `indices`.
    pub values: &'a [f64],
}

impl<'a> Row<'a> {
    /// Each index with its value.
    pub fn iter_features(self) -> impl Iterator<Item = (u32, f64)> + 'a {
        self.indices.iter().copied().zip(self.values.iter().copied())
    }
}

/// A row's offsets in its batch.
#[derive(Clone, Copy, Debug)]
struct Span {
    first_index: u32,
    first_value: u32,
    length: u32,
}

/// Consecutive rows. Batches are parsed in parallel and never joined, which saves a copy.
#[derive(Clone, Debug, Default)]
pub(super) struct Batch {
    spans: Vec<Span>,
    /// A row with the same indices as the previous row shares them, so dense files store few.
    indices: Vec<u32>,
    pub values: Vec<f64>,
    /// One for each row, or none when comments are not kept.
    pub comments: Vec<Box<[u8]>>,
}

impl Batch {
    /// Adds a row that consists of `indices` and the last `indices.len()` values.
    pub fn finish_row(&mut self, indices: &[u32]) {
        let first_index = self.store_indices(indices);
        self.spans.push(Span {
            first_index,
            first_value: (self.values.len() - indices.len()) as u32,
            length: indices.len() as u32,
        });
    }

    /// Returns the offset of `indices` in `self.indices`.
    fn store_indices(&mut self, indices: &[u32]) -> u32 {
        /// If this many rows share no indices, the remaining rows are expected to share none.
        const PROBE_ROW_COUNT: usize = 8;
        if !self.indices.ends_with(indices) {
            if self.spans.len() == PROBE_ROW_COUNT
                && self.indices.len() + indices.len() == self.values.len()
            {
                self.indices.reserve_exact(self.values.capacity() - self.indices.len());
            }
            self.indices.extend_from_slice(indices);
        }
        (self.indices.len() - indices.len()) as u32
    }

    /// Changes each feature index `i` of a row to `new_indices[i - 1]`.
    fn permute_row(&mut self, row: usize, new_indices: &[u32]) {
        let features = self.get_row(row).iter_features();
        let mut features: Vec<_> =
            features.map(|(index, value)| (new_indices[index as usize - 1], value)).collect();
        features.sort_unstable_by_key(|&(index, _)| index);
        let (indices, values): (Vec<_>, Vec<_>) = features.into_iter().unzip();
        self.spans[row].first_index = self.store_indices(&indices);
        let first_value = self.spans[row].first_value as usize;
        self.values[first_value..][..values.len()].copy_from_slice(&values);
    }

    pub fn row_count(&self) -> usize {
        self.spans.len()
    }

    pub fn get_row(&self, row: usize) -> Row<'_> {
        let Span { first_index, first_value, length } = self.spans[row];
        Row {
            indices: &self.indices[first_index as usize..][..length as usize],
            values: &self.values[first_value as usize..][..length as usize],
        }
    }

    pub fn iter_rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        (0..self.row_count()).map(|row| self.get_row(row))
    }

    /// The lowest and highest feature index.
    pub fn index_range(&self) -> Option<(u32, u32)> {
        let get_range = |row: Row| Some((*row.indices.first()?, *row.indices.last()?));
        self.iter_rows().filter_map(get_range).reduce(merge_ranges)
    }
}

/// The smallest inclusive range that contains both.
fn merge_ranges(one: (u32, u32), other: (u32, u32)) -> (u32, u32) {
    (one.0.min(other.0), one.1.max(other.1))
}

/// A sparse matrix of feature values, with the features' names where they are known.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    batches: Vec<Batch>,
    /// The cumulative row count at the end of each batch.
    ends: Vec<usize>,
    pub(super) names: Option<Vec<String>>,
}

impl Rows {
    /// Copies a dense matrix; its first column becomes feature 1.
    pub fn from_dense(matrix: ArrayView2<f64>) -> Self {
        /// Keeps the offsets within a batch far below 32 bits.
        const BATCH_VALUES: usize = 1 << 20;
        let indices: Vec<u32> = (1..).take(matrix.ncols()).collect();
        let batch_rows = BATCH_VALUES.div_ceil(matrix.ncols().max(1));
        let mut rows = Self::default();
        for chunk in matrix.axis_chunks_iter(ndarray::Axis(0), batch_rows) {
            let mut batch = Batch::default();
            for row in chunk.rows() {
                batch.values.extend(row);
                batch.finish_row(&indices);
            }
            rows.push_batch(batch);
        }
        rows
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The row at this index, from 0. Panics if the index is out of range.
    pub fn get_row(&self, row: usize) -> Row<'_> {
        let (batch_index, row) = self.locate_row(row);
        self.batches[batch_index].get_row(row)
    }

    /// The names of features 1, 2, ...
    pub fn get_names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The lowest and highest feature index, unless no row has a feature.
    pub fn index_range(&self) -> Option<(u32, u32)> {
        let ranges = self.batches.par_iter().filter_map(Batch::index_range);
        ranges.reduce_with(merge_ranges)
    }

    pub(super) fn get_comment(&self, row: usize) -> &[u8] {
        let (batch_index, row) = self.locate_row(row);
        self.batches[batch_index].comments.get(row).map_or(&[], |comment| comment)
    }

    pub(super) fn push_batch(&mut self, batch: Batch) {
        self.ends.push(self.len() + batch.row_count());
        self.batches.push(batch);
    }

    /// Changes each feature index `i` of `rows` to `new_indices[i - 1]`.
    pub(super) fn permute_features(&mut self, rows: Range<usize>, new_indices: &[u32]) {
        for row in rows {
            let (batch_index, row) = self.locate_row(row);
            self.batches[batch_index].permute_row(row, new_indices);
        }
    }

    /// Each row's weighted sum, plus `bias`.
    pub(super) fn compute_scores(&self, weights: &FeatureMap<f64>, bias: f64) -> Vec<f64> {
        let score = |row: Row| {
            row.iter_features().fold(bias, |sum, (index, value)| sum + weights.get(index) * value)
        };
        self.batches.par_iter().flat_map_iter(|batch| batch.iter_rows().map(score)).collect()
    }

    /// The index of a row's batch, and the row's index in that batch.
    fn locate_row(&self, row: usize) -> (usize, usize) {
        let batch_index = self.ends.partition_point(|&end| end <= row);
        (batch_index, row + self.batches[batch_index].row_count() - self.ends[batch_index])
    }
}

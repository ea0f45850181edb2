//! The sampled rows as the solver sees them: centred within queries, in comparable units.
//!
//! Pair differences are never formed. A product with them is a product with the rows followed by
//! one subtraction a pair. Common features are kept in dense single-precision arrays, which is
//! safe once they are centred; rare ones are kept by their non-zeros.

use std::ops::RangeInclusive;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::block_sum::BlockSum;
use super::columns::{DenseColumns, clamp_unit};
use super::pairs::{Pair, PairGroup};
use crate::rank::Rows;
use crate::rank::feature_map::FeatureMap;

/// Values are cut off at this many units, so that their squares sum within single precision.
const MAX_UNITS: f64 = 1e9;
/// A value this many units from its query's centre is extreme: about 13 standard deviations.
const EXTREME_UNITS: f32 = 8.0;
/// Extreme values count as outliers when they make up this fraction of a feature's sum of squares.
const OUTLIER_RATIO: f64 = 0.5;
/// The number of sparse entries, or of dense columns, in one iteration of an unrolled loop.
const UNROLL_COUNT: usize = 4;
/// The non-zero magnitudes that can be stored with a unit of 1: sums of their squares neither
/// overflow nor underflow single precision.
const UNSCALED_MAGNITUDES: RangeInclusive<f32> = 1e-9..=1e9;

/// The features of one [`PairGroup`].
#[derive(Clone)]
pub(super) struct Block<'a> {
    pub pairs: &'a [Pair],
    pub target_margins: Option<&'a [f32]>,
    /// Indexed by column, then row.
    pub dense: Array2<f32>,
    /// Where each row's sparse entries end; empty if no row has any.
    sparse_ends: Vec<usize>,
    /// Each non-zero's column and value.
    sparse: Vec<(u32, f32)>,
    /// See [`DenseColumns::is_wide`].
    is_wide: bool,
}

impl<'a> Block<'a> {
    /// The sparse entries are returned separately, by feature index and with `convert_value` applied,
    /// as their columns and units depend on all the blocks.
    fn from_group<T>(
        rows: &Rows,
        group: &'a PairGroup,
        columns: &DenseColumns,
        convert_value: impl Fn(f64) -> T,
    ) -> (Self, Vec<(u32, T)>) {
        let width = columns.indices.len();
        let per_unit: Vec<f64> = columns.units.iter().map(|unit| unit.recip()).collect();
        let mut dense = Array2::zeros((width, group.rows.len()));
        let (mut sparse_ends, mut raw) = (Vec::new(), Vec::new());
        let [mut values, mut centre, mut other] = std::array::from_fn(|_| vec![0.0; width]);
        let row = |row_index: usize| rows.get_row(group.rows[row_index] as usize);
        if columns.is_wide {
            raw.reserve_exact((0..group.rows.len()).map(|index| row(index).indices.len()).sum());
        }
        for query in &group.queries {
            // The median of three rows: central, and robust to one outlier.
            for (quarter, values) in (1..).zip([&mut values, &mut centre, &mut other]) {
                columns.split_row(row(query.start + query.len() * quarter / 4), values, |_, _| {});
            }
            for (centre, (&one, &other)) in centre.iter_mut().zip(values.iter().zip(&other)) {
                *centre = centre.max(one.min(other)).min(one.max(other));
            }
            for row_index in query.clone() {
                columns.split_row(row(row_index), &mut values, |index, value| {
                    raw.push((index, convert_value(value)))
                });
                sparse_ends.push(raw.len());
                for (value, (centre, per_unit)) in
                    values.iter_mut().zip(centre.iter().zip(&per_unit))
                {
                    *value = (*value - centre) * per_unit;
                }
                let values = ArrayView1::from(&values);
                dense
                    .column_mut(row_index)
                    .zip_mut_with(&values, |entry, &value| *entry = to_stored_value(value));
            }
        }
        raw.shrink_to_fit();
        if raw.is_empty() {
            sparse_ends = Vec::new();
        }
        let (pairs, target_margins) = (&group.pairs, group.target_margins.as_deref());
        let is_wide = columns.is_wide;
        (Self { pairs, target_margins, dense, sparse_ends, sparse: Vec::new(), is_wide }, raw)
    }

    pub fn row_count(&self) -> usize {
        self.dense.ncols()
    }

    /// Each row's score.
    pub fn compute_scores(&self, weights: &[f32]) -> Vec<f32> {
        let mut scores = vec![0.0; self.row_count()];
        let values = self.dense.as_slice().expect("the array is in standard layout");
        let (weight_batches, last_weights) =
            weights[..self.dense.nrows()].as_chunks::<UNROLL_COUNT>();
        let mut columns = values.chunks_exact(self.row_count());
        // Adding several columns in one pass saves loads and stores of the scores.
        for weights in weight_batches {
            let [w0, w1, w2, w3] = *weights;
            let [c0, c1, c2, c3] = std::array::from_fn(|_| columns.next().unwrap_or_default());
            for (score, (((v0, v1), v2), v3)) in
                scores.iter_mut().zip(c0.iter().zip(c1).zip(c2).zip(c3))
            {
                *score = *score + w0 * v0 + w1 * v1 + w2 * v2 + w3 * v3;
            }
        }
        for (column, weight) in columns.zip(last_weights) {
            scores.iter_mut().zip(column).for_each(|(score, value)| *score += weight * value);
        }
        for (score, entries) in scores.iter_mut().zip(self.sparse_rows()) {
            *score += if self.is_wide {
                compute_unrolled_dot(entries, weights)
            } else {
                compute_dot(entries, weights)
            };
        }
        scores
    }

    /// Adds each row's features, times its factor, to `sum`.
    pub fn add_rows(&self, RowFactors(by_row): &RowFactors, sum: &mut [f32]) {
        for (column, sum) in self.dense.outer_iter().zip(sum.iter_mut()) {
            *sum += column.dot(&ArrayView1::from(by_row));
        }
        for (&factor, entries) in by_row.iter().zip(self.sparse_rows()) {
            // A row's columns are distinct, so a batch can be loaded before any of it is stored,
            // which overlaps the cache misses.
            let (batches, remainder) = entries.as_chunks::<UNROLL_COUNT>();
            for batch in batches {
                let updated =
                    batch.map(|(column, value)| (column, sum[column as usize] + factor * value));
                updated.into_iter().for_each(|(column, total)| sum[column as usize] = total);
            }
            remainder.iter().for_each(|&(column, value)| sum[column as usize] += factor * value);
        }
    }

    /// Adds each pair's squared difference of features, times its weight, to `sums`.
    fn add_squared_differences(&self, sums: &mut [f32]) {
        for (values, sum) in self.dense.outer_iter().zip(sums.iter_mut()) {
            let values = values.as_slice().expect("a column is contiguous");
            let square = |pair: &Pair| pair.weight * compute_margin(values, pair).powi(2);
            *sum = self.pairs.iter().fold(*sum, |sum, pair| sum + square(pair));
        }
        let rows: Vec<_> = self.sparse_rows().collect();
        for pair in if rows.is_empty() { &[] } else { self.pairs } {
            let (better, worse) = (rows[pair.better as usize], rows[pair.worse as usize]);
            for (entries, others) in [(better, worse), (worse, better)] {
                for &(column, value) in entries {
                    // A column that both rows have is visited twice.
                    let square = match others.binary_search_by_key(&column, |entry| entry.0) {
                        Ok(index) => (value - others[index].1).powi(2) / 2.0,
                        Err(_) => value * value,
                    };
                    sums[column as usize] += pair.weight * square;
                }
            }
        }
    }

    fn sparse_rows(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        let mut start = 0;
        self.sparse_ends
            .iter()
            .map(move |&end| &self.sparse[std::mem::replace(&mut start, end)..end])
    }
}

/// A weighted sum of the differences of a block's pairs, as one factor for each row.
pub(super) struct RowFactors(Vec<f32>);

impl RowFactors {
    pub fn new(block: &Block) -> Self {
        Self(vec![0.0; block.row_count()])
    }

    /// Adds `factor` times the better row less the worse row.
    #[inline]
    pub fn add_pair(&mut self, pair: &Pair, factor: f32) {
        self.0[pair.better as usize] += factor;
        self.0[pair.worse as usize] -= factor;
    }
}

/// The dot product of sparse `entries` with `weights`, summed in order.
#[inline]
fn compute_dot(entries: &[(u32, f32)], weights: &[f32]) -> f32 {
    entries.iter().map(|&(column, value)| weights[column as usize] * value).sum()
}

/// Like [`compute_dot`], with independent partial sums, which overlap the cache misses of long rows.
#[inline]
fn compute_unrolled_dot(entries: &[(u32, f32)], weights: &[f32]) -> f32 {
    let (batches, remainder) = entries.as_chunks::<UNROLL_COUNT>();
    let mut sums = [0.0; UNROLL_COUNT];
    for batch in batches {
        for (sum, &(column, value)) in sums.iter_mut().zip(batch) {
            *sum += weights[column as usize] * value;
        }
    }
    sums.iter().sum::<f32>() + compute_dot(remainder, weights)
}

/// The better row's score less the worse row's.
#[inline]
pub(super) fn compute_margin(scores: &[f32], pair: &Pair) -> f32 {
    scores[pair.better as usize] - scores[pair.worse as usize]
}

/// Weights in the precision of the blocks.
pub(super) fn to_single_precision(weights: &Array1<f64>) -> Vec<f32> {
    weights.iter().map(|&weight| weight as f32).collect()
}

/// One feature of the problem.
#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    pub index: u32,
    /// The stored values are in this many of the feature's own units.
    pub unit: f64,
    /// Of the stored values.
    pub sum_of_squares: f64,
    non_zeros: u32,
}

impl Column {
    /// The root mean square of the stored non-zeros, unless the feature is constant within every
    /// query. Leaving zeros out keeps a rare feature from being scaled up and overfitted.
    pub fn root_mean_square(&self) -> Option<f64> {
        (self.sum_of_squares > 0.0)
            .then(|| (self.sum_of_squares / f64::from(self.non_zeros)).sqrt())
    }
}

/// All the blocks, and what their columns are.
#[derive(Clone)]
pub(super) struct Problem<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The dense ones first.
    pub columns: Vec<Column>,
    pub dense_columns: usize,
    pub row_count: usize,
    /// See [`DenseColumns::is_wide`].
    pub is_wide: bool,
    /// Whether extreme values dominate the sum of squares of a dense column.
    has_outliers: bool,
}

impl<'a> Problem<'a> {
    pub fn new(rows: &Rows, groups: &'a [PairGroup]) -> Self {
        let dense = DenseColumns::from_sample(rows, groups);
        let column = |(&index, &unit)| Column { index, unit, ..Column::default() };
        let mut columns: Vec<_> = dense.indices.iter().zip(&dense.units).map(column).collect();
        let blocks = build_unscaled_blocks(rows, groups, &dense, &mut columns)
            .unwrap_or_else(|| build_scaled_blocks(rows, groups, &dense, &mut columns));

        let mut problem = Self {
            dense_columns: dense.indices.len(),
            row_count: blocks.iter().map(Block::row_count).sum(),
            is_wide: dense.is_wide,
            has_outliers: false,
            blocks,
            columns,
        };
        problem.measure_dense_columns();
        problem
    }

    /// The same problem with extreme values moved to their query's centre, if they dominate a column.
    pub fn remove_outliers(&self) -> Option<Self> {
        self.has_outliers.then(|| {
            let mut trimmed = self.clone();
            trimmed.blocks.par_iter_mut().for_each(|block| {
                block
                    .dense
                    .mapv_inplace(|value| if value.abs() > EXTREME_UNITS { 0.0 } else { value });
            });
            trimmed.measure_dense_columns();
            trimmed
        })
    }

    /// The total weight of the pairs that `weights` order correctly.
    pub fn sum_concordant_weight(&self, weights: &Array1<f64>) -> f64 {
        let weights = to_single_precision(weights);
        let sum_block = |block: &Block| {
            let scores = block.compute_scores(&weights);
            let concordant_weight = |pair: &Pair| {
                f64::from(pair.weight) * f64::from(compute_margin(&scores, pair) > 0.0)
            };
            block.pairs.iter().map(concordant_weight).sum::<f64>()
        };
        self.blocks.par_iter().map(sum_block).collect::<Vec<_>>().iter().sum()
    }

    /// Replaces each column's mean square by its variance within queries under the pairs' weights,
    /// so that features are standardised as in the least-squares solver.
    pub fn measure_weighted_variances(&mut self) {
        let (mut sum, mut squares) = (self.create_sum(), Array1::zeros(self.columns.len()));
        sum.sum_blocks(&self.blocks, &mut vec![(); self.blocks.len()], |block, (), sums| {
            block.add_squared_differences(sums)
        });
        sum.write_total(0, squares.view_mut());
        let pairs = self.blocks.iter().flat_map(|block| block.pairs);
        let total_weight =
            pairs.map(|pair| f64::from(pair.weight)).sum::<f64>().max(f64::MIN_POSITIVE);
        for (column, squares) in self.columns.iter_mut().zip(squares) {
            column.non_zeros = self.row_count as u32;
            column.sum_of_squares = self.row_count as f64 * squares / (2.0 * total_weight);
        }
    }

    /// The fraction of the weighted squares of the target margins that `weights` explain.
    pub fn compute_explained_ratio(&self, weights: &Array1<f64>) -> f64 {
        let weights = to_single_precision(weights);
        let (mut residual, mut total) = (0.0, f64::MIN_POSITIVE);
        for block in &self.blocks {
            let scores = block.compute_scores(&weights);
            for (pair, &target) in block.pairs.iter().zip(block.target_margins.unwrap_or_default())
            {
                residual +=
                    f64::from(pair.weight * (target - compute_margin(&scores, pair)).powi(2));
                total += f64::from(pair.weight * target * target);
            }
        }
        1.0 - residual / total
    }

    /// An empty sum over the blocks, with one entry for each column.
    pub fn create_sum(&self) -> BlockSum {
        let entry_counts = self.blocks.iter().map(|block| block.dense.len() + block.sparse.len());
        BlockSum::new(self.blocks.len(), self.columns.len(), entry_counts.sum())
    }

    /// The number of columns in one parallel task of a vector operation. The first chunk contains
    /// all dense columns.
    pub fn get_chunk_size(&self) -> usize {
        /// The chunks of several vectors fit in a core's cache together.
        const CHUNK_SIZE: usize = 8192;
        CHUNK_SIZE.max(self.dense_columns)
    }

    /// Each column with its position in `columns`, in parallel if there are several chunks.
    pub fn par_iter_columns(&self) -> impl IndexedParallelIterator<Item = (usize, &Column)> {
        self.columns.par_iter().enumerate().with_min_len(self.get_chunk_size())
    }

    fn measure_dense_columns(&mut self) {
        let measure = |values: ArrayView1<f32>| {
            let square = |&value: &f32| f64::from(value).powi(2);
            let squares = values.dot(&values);
            let non_zeros = values.fold(0u32, |count, &value| count + u32::from(value != 0.0));
            let extremes =
                values.fold(0u32, |count, value| count + u32::from(value.abs() > EXTREME_UNITS));
            let extreme =
                values.iter().filter(|value| value.abs() > EXTREME_UNITS).take(extremes as usize);
            [f64::from(squares), f64::from(non_zeros), extreme.map(square).sum()]
        };
        let parts: Vec<Vec<_>> = self
            .blocks
            .par_iter()
            .map(|block| block.dense.axis_iter(Axis(0)).map(measure).collect())
            .collect();
        self.has_outliers = false;
        for (column_index, column) in self.columns[..self.dense_columns].iter_mut().enumerate() {
            let [squares, non_zeros, extreme_squares]: [f64; 3] = [0, 1, 2]
                .map(|statistic| parts.iter().map(|part| part[column_index][statistic]).sum());
            (column.sum_of_squares, column.non_zeros) = (squares, non_zeros as u32);
            self.has_outliers |= extreme_squares > OUTLIER_RATIO * squares;
        }
    }
}

/// Builds the blocks of wide data with a unit of 1 for every sparse feature, and appends those
/// features to `columns` by ascending index. This needs no double-precision copy of the entries.
/// Returns `None` if the data is not wide or a sparse value is outside [`UNSCALED_MAGNITUDES`].
fn build_unscaled_blocks<'a>(
    rows: &Rows,
    groups: &'a [PairGroup],
    dense: &DenseColumns,
    columns: &mut Vec<Column>,
) -> Option<Vec<Block<'a>>> {
    if !dense.is_wide {
        return None;
    }
    let build_block = |group| {
        let (block, sparse) = Block::from_group(rows, group, dense, |value| value as f32);
        let is_in_range =
            sparse.iter().all(|(_, value)| UNSCALED_MAGNITUDES.contains(&value.abs()));
        is_in_range.then_some(Block { sparse, ..block })
    };
    let mut blocks: Vec<_> = groups.par_iter().map(build_block).collect::<Option<_>>()?;

    let measure_features = |blocks: &[Block]| {
        let mut statistics = FeatureMap::<(f32, u32)>::default();
        for block in blocks {
            for &(index, value) in &block.sparse {
                let (squares, count) = statistics.get_mut(index);
                (*squares, *count) = (*squares + value * value, *count + 1);
            }
        }
        statistics
    };
    // Each part needs a map as wide as the problem, so there are only two.
    let (first, second) = blocks.split_at(blocks.len() / 2);
    let (mut statistics, second_statistics) =
        rayon::join(|| measure_features(first), || measure_features(second));
    for (index, (squares, count)) in second_statistics.into_sorted() {
        let total = statistics.get_mut(index);
        *total = (total.0 + squares, total.1 + count);
    }
    let column_indices = append_columns(columns, statistics, |index, (squares, non_zeros)| {
        Column { index, unit: 1.0, sum_of_squares: squares.into(), non_zeros }
    });
    blocks.par_iter_mut().for_each(|block| {
        block.sparse.iter_mut().for_each(|(index, _)| *index = column_indices.get(*index));
    });
    Some(blocks)
}

/// Builds the blocks with each sparse feature's largest value as its unit, and appends those
/// features to `columns` by ascending index.
fn build_scaled_blocks<'a>(
    rows: &Rows,
    groups: &'a [PairGroup],
    dense: &DenseColumns,
    columns: &mut Vec<Column>,
) -> Vec<Block<'a>> {
    let (mut blocks, raw): (Vec<_>, Vec<_>) =
        groups.par_iter().map(|group| Block::from_group(rows, group, dense, |value| value)).unzip();
    // Squares are summed relative to the largest value so far, so that they cannot overflow.
    let mut statistics = FeatureMap::<(f64, f32, u32)>::default();
    for &(index, value) in raw.iter().flatten() {
        let (unit, squares, count) = statistics.get_mut(index);
        let larger = clamp_unit(unit.max(value.abs()));
        *squares = *squares * to_stored_value(*unit / larger).powi(2)
            + to_stored_value(value / larger).powi(2);
        (*unit, *count) = (larger, *count + 1);
    }
    let column_indices =
        append_columns(columns, statistics, |index, (unit, squares, non_zeros)| Column {
            index,
            unit,
            sum_of_squares: squares.into(),
            non_zeros,
        });
    let units: Vec<f64> = columns.iter().map(|column| column.unit).collect();
    let scale = |&(index, value): &(u32, f64)| {
        let column = column_indices.get(index);
        (column, to_stored_value(value / units[column as usize]))
    };
    blocks
        .par_iter_mut()
        .zip(raw)
        .for_each(|(block, raw)| block.sparse = raw.iter().map(scale).collect());
    blocks
}

/// Appends a column for each feature in `statistics`, and returns each feature's index in `columns`.
fn append_columns<T: Copy + Default + PartialEq>(
    columns: &mut Vec<Column>,
    statistics: FeatureMap<T>,
    create_column: impl Fn(u32, T) -> Column,
) -> FeatureMap<u32> {
    columns.reserve_exact(statistics.count_slots());
    let mut column_indices = statistics.create_with_same_slots();
    for (index, entry) in statistics.into_sorted() {
        *column_indices.get_mut(index) = columns.len() as u32;
        columns.push(create_column(index, entry));
    }
    column_indices
}

/// Converts a value in units of its column to single precision.
fn to_stored_value(units: f64) -> f32 {
    units.clamp(-MAX_UNITS, MAX_UNITS) as f32
}

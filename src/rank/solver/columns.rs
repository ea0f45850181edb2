//! Finds the features that most rows have, and their typical size, from a sample.

use ndarray::Array2;
use rustc_hash::FxHashMap;

use super::pairs::PairGroup;
use crate::rank::feature_map::FeatureMap;
use crate::rank::{Row, Rows};

/// The number of rows, and of pairs, in the sample.
const SAMPLE_SIZE: usize = 400;
/// A feature is stored densely when one row in this many has it. At that density the two kinds of
/// storage are about equally fast.
const MAX_DENSE_SPARSITY: u32 = 16;
/// The same threshold for wide data, whose blocks exceed the cache, so that time follows their size.
const MAX_WIDE_DENSE_SPARSITY: u32 = 4;
/// Data is wide if the sampled rows have at least this many distinct sparse features.
const MIN_WIDE_FEATURE_COUNT: usize = 2_000;
/// The unit is this quantile of a feature's non-zero differences, which outliers do not move.
const UNIT_QUANTILE: f64 = 0.75;

/// The dense features, which are the first columns of the problem.
pub(super) struct DenseColumns {
    pub indices: Vec<u32>,
    /// The typical difference between a pair's rows, in the feature's own units.
    pub units: Vec<f64>,
    /// Whether there are thousands of sparse features, as in text. Memory traffic then dominates.
    pub is_wide: bool,
    columns: FeatureMap<Option<u32>>,
}

impl DenseColumns {
    pub fn from_sample(rows: &Rows, groups: &[PairGroup]) -> Self {
        // A `FeatureMap` would be as wide as the data, and the sample has few of its features.
        let mut statistics = FxHashMap::<u32, (u32, f64)>::default();
        let sampled_rows = sample_evenly(groups, |group| &group.rows);
        for &(_, &row) in &sampled_rows {
            for (index, value) in
                rows.get_row(row as usize).iter_features().filter(|&(_, value)| value != 0.0)
            {
                let (count, largest) = statistics.entry(index).or_default();
                (*count, *largest) = (*count + 1, largest.max(value.abs()));
            }
        }
        let mut statistics: Vec<_> = statistics.into_iter().collect();
        statistics.sort_unstable_by_key(|&(index, _)| index);
        let is_dense = |count: u32, sparsity: u32| count * sparsity >= sampled_rows.len() as u32;
        let sparse_features =
            statistics.iter().filter(|(_, (count, _))| !is_dense(*count, MAX_DENSE_SPARSITY));
        let is_wide = sparse_features.count() >= MIN_WIDE_FEATURE_COUNT;
        let max_sparsity = if is_wide { MAX_WIDE_DENSE_SPARSITY } else { MAX_DENSE_SPARSITY };
        let (indices, units): (Vec<u32>, Vec<f64>) = statistics
            .into_iter()
            .filter(|(_, (count, _))| is_dense(*count, max_sparsity))
            .map(|(index, (_, largest))| (index, largest))
            .unzip();
        let columns = indices.iter().copied().zip((0..).map(Some)).collect();
        let mut dense = Self { indices, units, is_wide, columns };
        dense.measure_units(rows, groups);
        dense
    }

    /// Writes a row's dense features to `values`, and passes its other non-zeros to `sparse`.
    #[inline]
    pub fn split_row(&self, row: Row, values: &mut [f64], mut sparse: impl FnMut(u32, f64)) {
        if row.indices == self.indices {
            return values.copy_from_slice(row.values);
        }
        values.fill(0.0);
        for (index, value) in row.iter_features() {
            match self.columns.get(index) {
                Some(column) => values[column as usize] = value,
                None if value != 0.0 => sparse(index, value),
                None => {}
            }
        }
    }

    /// A feature that differs in no sampled pair keeps its largest value as its unit.
    fn measure_units(&mut self, rows: &Rows, groups: &[PairGroup]) {
        let pairs = sample_evenly(groups, |group| &group.pairs);
        let width = self.indices.len();
        let mut gaps = Array2::zeros((width, pairs.len()));
        let mut values = [vec![0.0; width], vec![0.0; width]];
        for ((group, pair), mut gaps) in pairs.into_iter().zip(gaps.columns_mut()) {
            for (row, values) in group.get_row_indices(pair).into_iter().zip(&mut values) {
                self.split_row(rows.get_row(row), values, |_, _| {});
            }
            for (gap, (better, worse)) in gaps.iter_mut().zip(values[0].iter().zip(&values[1])) {
                *gap = (better - worse).abs();
            }
        }
        for (unit, gaps) in self.units.iter_mut().zip(gaps.rows()) {
            let mut gaps: Vec<f64> = gaps.into_iter().copied().filter(|&gap| gap > 0.0).collect();
            if !gaps.is_empty() {
                let rank = ((gaps.len() - 1) as f64 * UNIT_QUANTILE) as usize;
                *unit = *gaps.select_nth_unstable_by(rank, f64::total_cmp).1;
            }
            *unit = clamp_unit(*unit);
        }
    }
}

/// Clamps a unit to the range in which weights and scales derived from it stay finite.
pub(super) fn clamp_unit(unit: f64) -> f64 {
    const LIMIT: f64 = 1e280;
    unit.clamp(1.0 / LIMIT, LIMIT)
}

/// Up to [`SAMPLE_SIZE`] items, evenly spaced through the groups.
fn sample_evenly<'a, T>(
    groups: &'a [PairGroup],
    items: impl Fn(&'a PairGroup) -> &'a [T],
) -> Vec<(&'a PairGroup, &'a T)> {
    let stride = groups.iter().map(|group| items(group).len()).sum::<usize>().div_ceil(SAMPLE_SIZE);
    let mut sample = Vec::new();
    let mut offset = 0;
    for group in groups {
        let items = items(group);
        // Successive strata are entered at different offsets, so that a stride equal to the
        // query size does not always select the same rank.
        let get_index = |stratum: usize| stratum * stride + stratum * stratum % stride;
        while let Some(item) = items.get(get_index(sample.len()) - offset) {
            sample.push((group, item));
        }
        offset += items.len();
    }
    sample
}

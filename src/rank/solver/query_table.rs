//! A dense view of selected features, for statistics over queries.

use std::cmp::Reverse;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayViewMut1};
use rayon::prelude::*;

use super::training_set::TrainingSet;
use crate::rank::feature_map::FeatureMap;

/// Rows that are held densely at a time.
const BLOCK_ROW_COUNT: usize = 256;
/// The Gram matrix is summed in at most this many parts, whatever the number of threads.
const MAX_PART_COUNT: usize = 8;

/// The rows of a training set as dense vectors that end in their label.
pub(super) struct QueryTable<'a> {
    set: TrainingSet<'a>,
    labels: &'a [f64],
    /// The feature index of each column but the last.
    pub feature_indices: Vec<u32>,
    columns: FeatureMap<Option<usize>>,
}

impl<'a> QueryTable<'a> {
    /// Selects the `max_feature_count` features that occur in the most rows.
    pub fn new(set: TrainingSet<'a>, labels: &'a [f64], max_feature_count: usize) -> Self {
        let mut row_counts = FeatureMap::<u32>::default();
        for row in set.row_indices() {
            set.rows.get_row(row).indices.iter().for_each(|&index| *row_counts.get_mut(index) += 1);
        }
        let mut features: Vec<_> =
            row_counts.into_sorted().filter(|(_, count)| *count > 0).collect();
        features.sort_by_key(|&(_, count)| Reverse(count));
        let mut feature_indices: Vec<_> =
            features.iter().take(max_feature_count).map(|&(index, _)| index).collect();
        feature_indices.sort_unstable();
        let columns = feature_indices.iter().copied().zip((0..).map(Some)).collect();
        Self { set, labels, feature_indices, columns }
    }

    fn get_row_weight(&self, row: u32) -> f64 {
        self.set.judgements.row_weights().map_or(1.0, |weights| weights[row as usize])
    }

    /// Adds `factor` times a row and its label to `sum`.
    fn add_row(&self, row: u32, factor: f64, mut sum: ArrayViewMut1<f64>) {
        for (index, value) in self.set.rows.get_row(row as usize).iter_features() {
            if let Some(column) = self.columns.get(index) {
                sum[column] += factor * value;
            }
        }
        sum[self.feature_indices.len()] += factor * self.labels[row as usize];
    }

    /// Each query's mean row, by the rows' weights.
    pub fn compute_means(&self) -> Array2<f64> {
        let mut means = Array2::zeros((self.set.queries.len(), self.feature_indices.len() + 1));
        let mean_rows: Vec<_> = means.outer_iter_mut().collect();
        self.set.queries.par_iter().zip(mean_rows).for_each(|(query, mut mean)| {
            let mut total_weight = 0.0;
            for &row in self.set.judgements.get_query_rows(query) {
                self.add_row(row, self.get_row_weight(row), mean.view_mut());
                total_weight += self.get_row_weight(row);
            }
            mean /= total_weight.max(f64::MIN_POSITIVE);
        });
        means
    }

    /// The sample variance of each query's labels.
    pub fn compute_label_variances(&self) -> Array1<f64> {
        let variances = self.set.queries.iter().map(|query| {
            let members = self.set.judgements.get_query_rows(query);
            Array1::from_iter(members.iter().map(|&row| self.labels[row as usize])).var(1.0)
        });
        variances.collect()
    }

    /// The weighted sums of products of the columns, centred on their query's mean.
    pub fn compute_gram_matrix(
        &self,
        means: &Array2<f64>,
        query_weights: &Array1<f64>,
    ) -> Array2<f64> {
        let members: Vec<_> = (self.set.queries.iter().enumerate())
            .flat_map(|(query_index, query)| {
                self.set.judgements.get_query_rows(query).iter().map(move |&row| (query_index, row))
            })
            .collect();
        let create_matrix = || Array2::zeros((means.ncols(), means.ncols()));
        let sum_part = |members: &[(usize, u32)]| {
            let mut gram_matrix = create_matrix();
            for members in members.chunks(BLOCK_ROW_COUNT) {
                let mut block = Array2::zeros((members.len(), means.ncols()));
                for (&(query_index, row), mut values) in members.iter().zip(block.outer_iter_mut())
                {
                    values -= &means.row(query_index);
                    self.add_row(row, 1.0, values.view_mut());
                    values *= (query_weights[query_index] * self.get_row_weight(row)).sqrt();
                }
                general_mat_mul(1.0, &block.t(), &block, 1.0, &mut gram_matrix);
            }
            gram_matrix
        };
        let part_size = members.len().div_ceil(MAX_PART_COUNT).max(BLOCK_ROW_COUNT);
        let parts: Vec<_> = members.par_chunks(part_size).map(sum_part).collect();
        parts.iter().fold(create_matrix(), |sum, part| sum + part)
    }
}

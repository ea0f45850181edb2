//! Labels that are noisy measurements of a quantity, as opposed to relevance grades.

use std::collections::BTreeMap;

use super::training_set::TrainingSet;
use crate::rank::judgements::Query;

/// The `# labels:` sources whose labels are noisy measurements.
const MEASUREMENT_SOURCES: [&str; 2] = ["rollout", "measurement"];
/// The smallest ratio of residual to total variance that is assumed.
const MIN_NOISE_RATIO: f64 = 1e-9;

fn is_measured(set: &TrainingSet, query: &Query) -> bool {
    let sources = set.judgements.get_query_sources(query);
    sources.iter().any(|source| MEASUREMENT_SOURCES.contains(&source.as_str()))
}

/// Whether the labels of any query are measurements.
pub(super) fn has_measurements(set: &TrainingSet) -> bool {
    set.queries.iter().any(|query| is_measured(set, query))
}

/// Returns the labels, with those of each other source scaled down until their mean squared range
/// within a query is at most that of the measurements. Otherwise a few queries labelled 0 and 1
/// would outweigh any number of rollouts, whose gaps are hundredths of a goal.
pub(super) fn align_label_scales(set: &TrainingSet) -> Vec<f64> {
    let mut labels = set.judgements.get_labels().to_vec();
    // `None` stands for all measurements.
    let get_source =
        |query: &Query| (!is_measured(set, query)).then(|| set.judgements.get_query_sources(query));
    let mut sums = BTreeMap::<_, (f64, f64)>::new();
    for query in set.queries {
        let members = set.judgements.get_query_rows(query);
        let range = labels[members[0] as usize] - labels[members[members.len() - 1] as usize];
        let (sum_of_squares, query_count) = sums.entry(get_source(query)).or_default();
        *sum_of_squares += range * range;
        *query_count += 1.0;
    }
    let get_mean = |&(sum_of_squares, query_count): &(f64, f64)| sum_of_squares / query_count;
    let Some(measured_mean) = sums.get(&None).map(get_mean) else { return labels };
    for query in set.queries {
        let factor = (measured_mean / get_mean(&sums[&get_source(query)])).sqrt().min(1.0);
        for &row in set.judgements.get_query_rows(query) {
            labels[row as usize] *= factor;
        }
    }
    labels
}

/// The ridge penalty that is optimal for standardised features with weights of equal size: their
/// count times the ratio of noise to signal. `explained_ratio` is the fraction of the labels' variance
/// that a weakly regularised fit explains; the part that fitting pure noise would give is subtracted.
pub(super) fn estimate_ridge(feature_count: usize, row_count: usize, explained_ratio: f64) -> f64 {
    let noise_ratio = (1.0 - explained_ratio).max(MIN_NOISE_RATIO);
    let overfit_ratio = noise_ratio * feature_count.min(row_count) as f64 / row_count as f64;
    feature_count as f64 * noise_ratio / (1.0 - noise_ratio - overfit_ratio).max(overfit_ratio)
}

//! Samples pairs within queries, each pair of the data with equal probability.

use std::ops::Range;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::training_set::TrainingSet;
use crate::rank::Judgements;
use crate::rank::judgements::Query;

/// Queries are added until a group has about this many rows: enough for vector instructions to
/// help, few enough for its features to stay in cache. Groups depend on the data alone, so sums
/// over them are the same at any thread count.
const GROUP_ROW_COUNT: u64 = 500;

/// Two rows of one query, as indices into [`PairGroup::rows`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub better: u32,
    pub worse: u32,
    /// The factor of its loss.
    pub weight: f32,
}

/// The sampled pairs of some whole queries: the unit of parallel work.
#[derive(Default)]
pub(super) struct PairGroup {
    /// The rows that are in a pair.
    pub rows: Vec<u32>,
    /// Each query's part of `rows`.
    pub queries: Vec<Range<usize>>,
    pub pairs: Vec<Pair>,
    /// The margin that each pair is fitted to. Without them, any margin above 1 has no loss.
    pub target_margins: Option<Vec<f32>>,
}

impl PairGroup {
    /// The indices in the data of a pair's better and worse row.
    pub fn get_row_indices(&self, pair: &Pair) -> [usize; 2] {
        [pair.better, pair.worse].map(|index| self.rows[index as usize] as usize)
    }

    /// Splits the query's pairs into `quota` equal strata and samples one from each. So no pair
    /// is repeated, and a quota of all pairs takes each once.
    fn sample_query(
        &mut self,
        judgements: &Judgements,
        query: &Query,
        quota: u64,
        rng: &mut impl RngExt,
    ) {
        let members = judgements.get_query_rows(query);
        let stride = query.pair_count as f64 / quota as f64;
        let mut end = 0;
        let mut samples = (1..quota + 1)
            .map(|stratum_count| {
                let start = end;
                end = if quota == query.pair_count {
                    stratum_count
                } else {
                    ((stratum_count as f64 * stride) as u64).min(query.pair_count)
                };
                if end - start > 1 {
                    start + ((end - start) as f64 * rng.random::<f64>()) as u64
                } else {
                    start
                }
            })
            .peekable();

        let first_pair = self.pairs.len();
        let mut used = vec![false; members.len()];
        let (mut better, mut pair_offset) = (0, 0);
        for (level, below) in judgements.iter_label_levels(query) {
            for _ in level {
                while let Some(sample) =
                    samples.next_if(|&sample| sample < pair_offset + below as u64)
                {
                    let worse = members.len() - below + (sample - pair_offset) as usize;
                    (used[better], used[worse]) = (true, true);
                    self.pairs.push(Pair {
                        better: better as u32,
                        worse: worse as u32,
                        weight: 1.0,
                    });
                }
                (better, pair_offset) = (better + 1, pair_offset + below as u64);
            }
        }

        let first_row = self.rows.len();
        let mut group_indices = vec![0; members.len()];
        for member in (0..members.len()).filter(|&member| used[member]) {
            group_indices[member] = self.rows.len() as u32;
            self.rows.push(members[member]);
        }
        for pair in &mut self.pairs[first_pair..] {
            (pair.better, pair.worse) =
                (group_indices[pair.better as usize], group_indices[pair.worse as usize]);
        }
        self.queries.push(first_row..self.rows.len());
    }
}

/// Samples `count` of the pairs of `set`, which has at least that many.
pub(super) fn sample_pairs(set: &TrainingSet, count: u64, seed: u64) -> Vec<PairGroup> {
    let TrainingSet { judgements, queries, .. } = *set;
    let total = set.count_pairs();
    let mut plans: Vec<Vec<(&Query, u64)>> = Vec::new();
    let (mut pair_offset, mut allocated, mut rows) = (0, 0, GROUP_ROW_COUNT);
    for &query in queries {
        // Rounding the running total gives even the smallest queries their proportion.
        pair_offset += query.pair_count;
        let quota =
            (u128::from(pair_offset) * u128::from(count) / u128::from(total)) as u64 - allocated;
        if quota == 0 {
            continue;
        }
        allocated += quota;
        match plans.last_mut() {
            Some(plan) if rows < GROUP_ROW_COUNT => plan.push((query, quota)),
            _ => {
                plans.push(vec![(query, quota)]);
                rows = 0;
            }
        }
        rows += (judgements.get_query_rows(query).len() as u64).min(2 * quota);
    }
    let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
    let seeds: Vec<u64> = plans.iter().map(|_| seeds.random()).collect();
    let sample_group = |(plan, seed): (Vec<(&Query, u64)>, u64)| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut group = PairGroup::default();
        group.pairs.reserve_exact(plan.iter().map(|&(_, quota)| quota as usize).sum());
        for (query, quota) in plan {
            group.sample_query(judgements, query, quota, &mut rng);
        }
        // Adjacent pairs that share a row would serialise the sums, and any prefix of a
        // shuffled list is an unbiased sample.
        group.pairs.shuffle(&mut rng);
        group
    };
    plans.into_par_iter().zip(seeds).map(sample_group).collect()
}

/// Multiplies each pair's weight by a factor of the indices of its better and worse row.
pub(super) fn multiply_weights(groups: &mut [PairGroup], get_factor: impl Fn([usize; 2]) -> f64) {
    for group in groups {
        for index in 0..group.pairs.len() {
            let factor = get_factor(group.get_row_indices(&group.pairs[index]));
            group.pairs[index].weight *= factor as f32;
        }
    }
}

fn compute_gap([better, worse]: [usize; 2], labels: &[f64]) -> f64 {
    (labels[better] - labels[worse]).min(f64::MAX)
}

/// The mean gap between the labels of a pair, which is positive.
fn compute_mean_gap(groups: &[PairGroup], labels: &[f64]) -> f64 {
    let pair_count: usize = groups.iter().map(|group| group.pairs.len()).sum();
    let terms = groups.iter().flat_map(|group| {
        let gaps = group.pairs.iter().map(|pair| compute_gap(group.get_row_indices(pair), labels));
        gaps.map(|gap| gap / pair_count as f64)
    });
    terms.sum::<f64>().max(f64::MIN_POSITIVE)
}

/// Multiplies each pair's weight by the gap between its labels, relative to the mean gap.
pub(super) fn weight_by_gap(groups: &mut [PairGroup], labels: &[f64]) {
    let mean_gap = compute_mean_gap(groups, labels);
    multiply_weights(groups, |rows| compute_gap(rows, labels) / mean_gap);
}

/// Makes each pair's gap its target margin, in units of the mean gap, which is returned.
pub(super) fn set_target_margins(groups: &mut [PairGroup], labels: &[f64]) -> f64 {
    let mean_gap = compute_mean_gap(groups, labels);
    for group in groups {
        let gaps = group.pairs.iter().map(|pair| compute_gap(group.get_row_indices(pair), labels));
        group.target_margins = Some(gaps.map(|gap| (gap / mean_gap) as f32).collect());
    }
    mean_gap
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::rank::Rows;

    fn sample_row_pairs(judgements: &Judgements, count: u64, seed: u64) -> Vec<[usize; 2]> {
        let (rows, queries) = (&Rows::default(), &judgements.find_usable_queries().unwrap());
        let groups = sample_pairs(&TrainingSet { rows, judgements, queries }, count, seed);
        groups
            .iter()
            .flat_map(|group| group.pairs.iter().map(|pair| group.get_row_indices(pair)))
            .collect()
    }

    #[test]
    fn full_budget_samples_every_pair_once() {
        let judgements =
            Judgements::new(vec![1., 5., 0., 1., 7., -2.], &[1, 2, 1, 1, 2, 1]).unwrap();
        let mut pairs = sample_row_pairs(&judgements, 6, 0);
        pairs.sort_unstable();
        assert_eq!(pairs, [[0, 2], [0, 5], [2, 5], [3, 2], [3, 5], [4, 1]]);
    }

    #[test]
    fn budget_is_split_in_proportion_to_pair_counts() {
        // 4,950 pairs in the first query and 45 in the second.
        let qids: Vec<u64> = (0..110).map(|row| row / 100).collect();
        let judgements = Judgements::new((0..110).map(f64::from).collect(), &qids).unwrap();
        let pairs = sample_row_pairs(&judgements, 999, 1);
        assert_eq!(pairs.iter().collect::<BTreeSet<_>>().len(), 999);
        assert!(pairs.iter().all(|&[better, worse]| better > worse && qids[better] == qids[worse]));
        assert_eq!(pairs.iter().filter(|pair| qids[pair[0]] == 1).count(), 9);
        assert_ne!(pairs, sample_row_pairs(&judgements, 999, 2));
    }
}

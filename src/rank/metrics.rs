//! Ranking metrics, computed per query in `O(n log n)` time.

use rayon::prelude::*;
use serde::Serialize;

use super::judgements::Query;
use super::{Error, Judgements, Result};

/// The gain function of NDCG. Labels are measured from 0, or from a query's lowest label if that is
/// negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Gain {
    /// The label itself, as in scikit-learn.
    #[default]
    Linear,
    /// Two to the power of the label, minus one, as in LETOR and LightGBM.
    Exponential,
}

/// The parameters of NDCG.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Scoring {
    /// The rank cutoff.
    pub k: usize,
    /// The gain function.
    pub gain: Gain,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { k: 10, gain: Gain::Linear }
    }
}

/// Ranking quality. Tied scores count as the average over all their orders. With row weights, each
/// query is weighted by the mean weight of its rows, as in LightGBM.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metrics {
    /// The fraction of pairs with different labels that are ordered correctly.
    pub pair_accuracy: f64,
    /// NDCG at `k`, averaged over queries.
    pub ndcg: f64,
    /// The fraction of queries whose top-scored row has the highest label.
    pub top1_agreement: f64,
    /// The parameters of `ndcg`.
    #[serde(flatten)]
    pub scoring: Scoring,
    /// The number of pairs with different labels.
    pub pairs: u64,
    /// The number of queries evaluated.
    pub queries: usize,
    /// The number of queries skipped because all their rows have the same label.
    pub skipped_queries: usize,
}

impl Metrics {
    /// Evaluates `scores`, one for each row.
    pub fn new(judgements: &Judgements, scores: &[f64], scoring: Scoring) -> Result<Self> {
        if scores.len() != judgements.get_labels().len()
            || scores.iter().any(|score| score.is_nan())
        {
            return Err(Error::Invalid("each row needs one score, which is not NaN".to_owned()));
        }
        if scoring.k == 0 {
            return Err(Error::Invalid("NDCG needs a k of at least 1".to_owned()));
        }
        let queries = judgements.find_usable_queries()?;
        let weights = compute_query_weights(judgements, &queries)?;
        let results: Vec<_> = (queries.par_iter())
            .map(|query| evaluate_query(judgements, query, scores, scoring))
            .collect();
        let sum_weighted = |get_value: fn(&QueryMetrics) -> f64| -> f64 {
            results.iter().zip(&weights).map(|(result, weight)| weight * get_value(result)).sum()
        };
        let total_weight: f64 = weights.iter().sum();
        Ok(Self {
            pair_accuracy: sum_weighted(|query| query.correct_pairs)
                / sum_weighted(|query| query.pair_count),
            ndcg: sum_weighted(|query| query.ndcg) / total_weight,
            top1_agreement: sum_weighted(|query| query.top1_agreement) / total_weight,
            scoring,
            pairs: queries.iter().map(|query| query.pair_count).sum(),
            queries: queries.len(),
            skipped_queries: judgements.query_count() - queries.len(),
        })
    }
}

/// The mean row weight of each query, relative to the largest so that sums cannot overflow.
fn compute_query_weights(judgements: &Judgements, queries: &[&Query]) -> Result<Vec<f64>> {
    let Some(row_weights) = judgements.row_weights() else { return Ok(vec![1.0; queries.len()]) };
    let compute_mean = |query: &&Query| {
        let rows = judgements.get_query_rows(query);
        rows.iter().map(|&row| row_weights[row as usize] / rows.len() as f64).sum::<f64>()
    };
    let means: Vec<_> = queries.iter().map(compute_mean).collect();
    let max_mean = means.iter().copied().fold(0.0, f64::max);
    if max_mean == 0.0 {
        return Err(judgements.create_error("every query that contains a pair has weight 0"));
    }
    Ok(means.iter().map(|mean| mean / max_mean).collect())
}

struct QueryMetrics {
    pair_count: f64,
    correct_pairs: f64,
    ndcg: f64,
    top1_agreement: f64,
}

/// A row. `level` is the rank of its label among the query's distinct labels, 0 for the highest.
struct ScoredRow {
    score: f64,
    level: usize,
    gain: f64,
}

fn evaluate_query(
    judgements: &Judgements,
    query: &Query,
    scores: &[f64],
    scoring: Scoring,
) -> QueryMetrics {
    let members = judgements.get_query_rows(query);
    let label = |row: u32| judgements.get_labels()[row as usize];
    let (best, floor) = (label(members[0]), label(members[members.len() - 1]).min(0.0));
    // NDCG is a ratio, so gains are divided by a common factor that keeps them from overflowing.
    let span = best.abs().max(floor.abs());
    let gain = |label: f64| match scoring.gain {
        Gain::Linear => label / span - floor / span,
        Gain::Exponential => {
            -libm::exp2(label - best) * libm::expm1((floor - label) * std::f64::consts::LN_2)
        }
    };
    let mut entries = Vec::with_capacity(members.len());
    for (level, (rows, _)) in judgements.iter_label_levels(query).enumerate() {
        let gain = gain(label(rows[0]));
        // Adding zero turns -0 into 0.
        entries.extend(rows.iter().map(|&row| ScoredRow {
            score: scores[row as usize] + 0.0,
            level,
            gain,
        }));
    }
    let discount = |rank: usize| 1.0 / libm::log2(rank as f64 + 2.0);
    let ideal_dcg: f64 = entries
        .iter()
        .take(scoring.k)
        .enumerate()
        .map(|(rank, entry)| entry.gain * discount(rank))
        .sum();

    // The sort is stable, so tied rows stay in the order of their levels.
    entries.sort_by(|one, other| other.score.total_cmp(&one.score));
    let mut higher_scored = LevelCounts(vec![0; members.len() + 1]);
    let (mut correct_pairs, mut dcg, mut top1_agreement, mut rank) = (0.0, 0.0, 0.0, 0);
    for tied in entries.chunk_by(|one, next| one.score == next.score) {
        let count = tied.len() as f64;
        let mut worse_tied_count = count;
        for same_level in tied.chunk_by(|one, next| one.level == next.level) {
            let size = same_level.len() as f64;
            worse_tied_count -= size;
            correct_pairs += size
                * (higher_scored.count_better_rows(same_level[0].level) as f64
                    + worse_tied_count / 2.0);
            if rank == 0 && same_level[0].level == 0 {
                top1_agreement = size / count;
            }
        }
        tied.iter().for_each(|entry| higher_scored.add_row(entry.level));
        let discounts: f64 = (rank..scoring.k.min(rank + tied.len())).map(discount).sum();
        dcg += discounts * tied.iter().map(|entry| entry.gain).sum::<f64>() / count;
        rank += tied.len();
    }
    QueryMetrics {
        pair_count: query.pair_count as f64,
        correct_pairs,
        ndcg: dcg / ideal_dcg,
        top1_agreement,
    }
}

/// A Fenwick tree of the number of rows added at each level.
struct LevelCounts(Vec<u32>);

impl LevelCounts {
    fn add_row(&mut self, level: usize) {
        let mut node = level + 1;
        while let Some(count) = self.0.get_mut(node) {
            *count += 1;
            node += node.isolate_lowest_one();
        }
    }

    fn count_better_rows(&self, level: usize) -> u32 {
        let (mut node, mut total) = (level, 0);
        while node > 0 {
            total += self.0[node];
            node &= node - 1;
        }
        total
    }
}

//! Metrics against closed-form and brute-force values.

use kickchain::rank::{Gain, Judgements, Metrics, Scoring};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::assert_close;

fn compute_metrics(labels: &[f64], qids: &[u64], scores: &[f64], k: usize, gain: Gain) -> Metrics {
    Metrics::new(&Judgements::new(labels.to_vec(), qids).unwrap(), scores, Scoring { k, gain })
        .unwrap()
}

#[test]
fn ties_count_as_their_average_and_single_label_queries_are_skipped() {
    let with_gain = |gain| {
        compute_metrics(&[3., 1., 0., 5., 5.], &[1, 1, 1, 2, 2], &[2., 2., 1., 0., 9.], 2, gain)
    };
    let second = 1.0 / 3f64.log2();
    let metrics = with_gain(Gain::Linear);
    assert_eq!((metrics.pairs, metrics.queries, metrics.skipped_queries), (3, 1, 1));
    assert_eq!((metrics.pair_accuracy, metrics.top1_agreement), (2.5 / 3.0, 0.5));
    assert_close(metrics.ndcg, 2.0 * (1.0 + second) / (3.0 + second), 1e-12);
    assert_close(with_gain(Gain::Exponential).ndcg, 4.0 * (1.0 + second) / (7.0 + second), 1e-12);
}

#[test]
fn negative_and_huge_labels_keep_ndcg_in_range() {
    let top_is_middle =
        |labels, gain| compute_metrics(labels, &[0; 3], &[0., 1., 0.], 1, gain).ndcg;
    assert_close(top_is_middle(&[-1., -4., -5.], Gain::Linear), 0.25, 1e-12);
    assert_close(top_is_middle(&[5000., 4999., 0.], Gain::Exponential), 0.5, 1e-12);
    assert_close(top_is_middle(&[f64::MAX, 0., f64::MIN], Gain::Linear), 0.5, 1e-12);
}

#[test]
fn pair_accuracy_equals_a_count_over_every_pair() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let rows = 300;
    let qids: Vec<u64> = (0..rows).map(|_| random.random_range(0..4)).collect();
    // Multiplying makes both 0 and -0, which are equal.
    let mut sample_column = || -> Vec<f64> {
        (0..rows)
            .map(|_| f64::from(random.random_range(-3..4)) * f64::from(random.random_range(0..3)))
            .collect()
    };
    let (labels, scores) = (sample_column(), sample_column());
    let (mut correct, mut pairs) = (0.0, 0);
    for (one, other) in (0..rows).flat_map(|one| (0..rows).map(move |other| (one, other))) {
        if qids[one] == qids[other] && labels[one] > labels[other] {
            correct += f64::from(scores[one] > scores[other])
                + f64::from(scores[one] == scores[other]) / 2.0;
            pairs += 1;
        }
    }
    let metrics = compute_metrics(&labels, &qids, &scores, 10, Gain::Linear);
    assert_eq!((metrics.pairs, metrics.pair_accuracy), (pairs, correct / pairs as f64));
}

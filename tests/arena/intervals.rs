//! The coverage of confidence intervals and the error rates of the sequential test, by simulation.

use kickchain::analysis::TeamStatistics;
use kickchain::arena::results::{Outcome, Outcomes};
use kickchain::arena::series::{Series, Shard, Stop};
use kickchain::arena::summary::{Sample, SequentialTest, Verdict};
use rand::SeedableRng;
use rand_distr::{Distribution, Poisson};
use rand_xoshiro::Xoshiro256PlusPlus;

fn collect_sample(values: impl IntoIterator<Item = f64>) -> Sample {
    let mut sample = Sample::default();
    values.into_iter().for_each(|value| sample.add_value(value));
    sample
}

/// An endless sequence of scores of two teams with these mean goals per match.
fn simulate_scores(goal_rates: [f64; 2]) -> impl Iterator<Item = [f64; 2]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let distributions = goal_rates.map(|rate| Poisson::new(rate).unwrap());
    std::iter::repeat_with(move || distributions.map(|goals| goals.sample(&mut rng)))
}

fn is_covered(sample: &Sample, true_mean: f64) -> bool {
    let [low, high] = sample.compute_interval().unwrap();
    (low..=high).contains(&true_mean)
}

#[test]
fn two_draws_give_an_interval_of_positive_width() {
    assert_eq!(collect_sample([0.0]).compute_interval(), None);
    let [low, high] = collect_sample([0.0, 0.0]).compute_interval().unwrap();
    assert!((high - 1.844).abs() < 0.001 && low == -high, "{low} {high}");
}

#[test]
fn interval_holds_its_coverage_at_every_series_length() {
    const TRIAL_COUNT: usize = 4000;
    /// 95%, less three standard errors of the simulation.
    const MIN_COVERAGE: f64 = 0.94;
    for rates in
        [[0.05, 0.001], [0.3, 0.02], [0.3, 0.3], [1.2, 0.5], [3.0, 2.0], [8.0, 8.0], [12.0, 0.1]]
    {
        let mut differences = simulate_scores(rates).map(|[first, second]| first - second);
        let coverages = [2, 3, 5, 10, 20, 100].map(|match_count| {
            let samples =
                (0..TRIAL_COUNT).map(|_| collect_sample(differences.by_ref().take(match_count)));
            let covered = samples.filter(|sample| is_covered(sample, rates[0] - rates[1]));
            covered.count() as f64 / TRIAL_COUNT as f64
        });
        println!("{rates:?}: {coverages:.3?}");
        assert!(
            coverages.iter().all(|&coverage| coverage >= MIN_COVERAGE),
            "{rates:?}: {coverages:?}"
        );
    }
}

#[test]
fn long_series_keep_students_width() {
    for (match_count, published_quantile) in [(100, 1.984), (1000, 1.962), (1_000_000, 1.960)] {
        let scores = simulate_scores([1.2, 0.8]).take(match_count);
        let sample = collect_sample(scores.map(|[first, second]| first - second));
        let [low, high] = sample.compute_interval().unwrap();
        let ratio =
            (high - low) / 2.0 / (published_quantile * sample.compute_standard_error().unwrap());
        assert!((0.999..1.015).contains(&ratio), "{match_count}: {ratio}");
    }
}

#[test]
fn sequential_series_holds_its_error_rates_and_coverage() {
    const TRIAL_COUNT: u32 = 1000;
    const MAX_GAMES: u32 = 400;
    let test = Some(SequentialTest { margin: 0.5 });
    let series = Series { game_count: MAX_GAMES, seed: 1, job_count: 1, shard: Shard::WHOLE, test };
    for (lead, wrong_verdict) in [(0.0, Verdict::Better), (0.5, Verdict::NotBetter)] {
        let mut outcomes =
            simulate_scores([2.0 + lead, 2.0]).map(|score| {
                Outcome::Statistics(score.map(|goals| TeamStatistics {
                    goals: goals as u32,
                    ..TeamStatistics::default()
                }))
            });
        let (mut error_count, mut covered_count) = (0, 0);
        for _ in 0..TRIAL_COUNT {
            let stored: Outcomes = (0..MAX_GAMES).zip(&mut outcomes).collect();
            let progress = series
                .play_matches(
                    stored,
                    &Stop::default(),
                    |_| unreachable!(),
                    |_, _, _| Err("nothing is played"),
                )
                .unwrap();
            error_count += u32::from(progress.verdict == Some(wrong_verdict));
            covered_count += u32::from(is_covered(&progress.summary.goal_differences, lead));
        }
        println!("lead {lead}: {error_count} errors, {covered_count} covered");
        assert!((20..=70).contains(&error_count), "{error_count} errors at a lead of {lead}");
        assert!(covered_count >= 950, "{covered_count} covered at a lead of {lead}");
    }
}

//! The solvers on seeded data with known answers.

use std::fmt::Write;

use kickchain::rank::{Data, Judgements, Model, Ranker, Rows, Solver, find_best_trial};
use linfa::prelude::*;
use ndarray::{Array1, Axis, array, concatenate};
use rand::RngExt;

use crate::support::*;

fn get_raw_weights(model: &Model) -> Array1<f64> {
    model.named_weights().map(|(_, weight)| weight).collect()
}

fn create_unscaled_ranker(solver: Solver, c: f64) -> Ranker {
    Ranker { solver, c: Some(c), scaling: false, ..Ranker::default() }
}

#[test]
fn one_pair_has_the_textbook_solution() {
    // The pair differs by d = (3, 4). Squared hinge: w = 2C·d / (1 + 2C·25). Hinge: w = min(C, 1/25)·d.
    let data = read_data("1 qid:1 1:4 2:4\n0 qid:1 1:1\n").unwrap();
    for (solver, c, factor) in
        [(Solver::Newton, 0.02, 0.02), (Solver::Smo, 0.01, 0.01), (Solver::Smo, 1.0, 0.04)]
    {
        let model = create_unscaled_ranker(solver, c).fit(&data).unwrap();
        assert!(model.training().unwrap().converged);
        assert_close(get_raw_weights(&model)[0], 3.0 * factor, 1e-5);
        assert_close(get_raw_weights(&model)[1], 4.0 * factor, 1e-5);
    }
}

#[test]
fn all_solvers_find_the_true_direction() {
    let data = Synthetic::new(100, 4, 0.3, 1).to_data();
    for solver in [Solver::Newton, Solver::Smo, Solver::LeastSquares] {
        let weights = get_raw_weights(&Ranker { solver, ..Ranker::default() }.fit(&data).unwrap());
        for (weight, expected) in weights.iter().zip(Synthetic::WEIGHTS) {
            assert_close(weight / weights[0] * Synthetic::WEIGHTS[0], expected, 0.1);
        }
    }
}

#[test]
fn c_means_the_same_at_any_budget() {
    let data = Synthetic::new(50, 60, 1.0, 2).to_data();
    let first_weight = |pairs| {
        get_raw_weights(
            &Ranker { pairs, ..create_unscaled_ranker(Solver::Newton, 1e-6) }.fit(&data).unwrap(),
        )[0]
    };
    assert_close(first_weight(Some(10_000)) / first_weight(None), 1.0, 0.03);
}

#[test]
fn a_seed_gives_one_model_at_any_thread_count() {
    let data = Synthetic::new(300, 40, 1.0, 3).to_data();
    let model = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Ranker { seed, pairs: Some(50_000), ..Ranker::default() }.fit(&data).unwrap()
        })
    };
    assert_eq!(model(1, 5), model(7, 5));
    assert_ne!(model(1, 5).get_features(), model(1, 6).get_features());
}

#[test]
fn scales_offsets_duplicate_and_constant_features_do_not_affect_accuracy() {
    let mut set = Synthetic::new(100, 20, 0.5, 4);
    let plain = compute_accuracy(&fit_default(&set.to_data()), &set.to_data());
    let rescaled =
        &set.features * &array![1e-100, 1e100, 1.0, -1e-3] + array![0.0, 0.0, 1.7e9, 0.0];
    let constant =
        Array1::from_iter(set.qids.iter().map(|&qid| qid as f64 * 1e7)).insert_axis(Axis(1));
    set.features = concatenate![Axis(1), rescaled, rescaled, constant];
    let model = fit_default(&set.to_data());
    assert_close(compute_accuracy(&model, &set.to_data()), plain, 0.001);
    assert_eq!(get_raw_weights(&model)[8], 0.0);
    assert!(model.training().unwrap().converged);
}

#[test]
fn outliers_do_not_zero_their_features_weight() {
    let mut set = Synthetic::new(100, 20, 0.5, 5);
    let clean = set.to_data();
    for value in set.features.column_mut(0) {
        if set.random.random_bool(0.01) {
            *value = -1e30;
        }
    }
    let model = fit_default(&set.to_data());
    assert!(model.training().unwrap().outliers_ignored);
    assert_close(
        compute_accuracy(&model, &clean),
        compute_accuracy(&fit_default(&clean), &clean),
        0.002,
    );
}

#[test]
fn rare_large_values_with_signal_are_learned() {
    let mut set = Synthetic::new(100, 20, 0.5, 6);
    for (value, label) in set.features.column_mut(3).into_iter().zip(&mut set.labels) {
        *value = if set.random.random_bool(0.05) { 1.0 } else { value.abs() * 1e-6 };
        *label += 4.0 * *value;
    }
    let weights = get_raw_weights(&fit_default(&set.to_data()));
    assert_close(weights[3] / weights[0], 2.0, 0.2);
}

#[test]
fn gap_weights_make_a_large_gap_outweigh_small_ones() {
    let labels = vec![100., 0., 0., 1., 0., 1.];
    let features = array![[1.], [0.], [1.], [0.], [1.], [0.]];
    let data = DatasetBase::new(features, Judgements::new(labels, &[1, 1, 2, 2, 3, 3]).unwrap());
    let weight = |weight_by_gap| {
        get_raw_weights(&Ranker { weight_by_gap, ..Ranker::default() }.fit(&data).unwrap())[0]
    };
    assert!(weight(false) < 0.0 && weight(true) > 0.0);
}

fn create_least_squares_ranker() -> Ranker {
    Ranker { solver: Solver::LeastSquares, ..Ranker::default() }
}

#[test]
fn least_squares_finds_the_weights_in_the_labels_unit() {
    let mut set = Synthetic::new(50, 5, 0.0, 8);
    let constant = Array1::from_iter(set.qids.iter().map(|&qid| qid as f64 / 7.0));
    set.labels.iter_mut().zip(&constant).for_each(|(label, offset)| *label += 100.0 * offset);
    let rescaled = &set.features * &array![1e-6, 1e6, 1.0, 1.0];
    set.features = concatenate![Axis(1), rescaled, constant.insert_axis(Axis(1))];
    let weights = get_raw_weights(&create_least_squares_ranker().fit(&set.to_data()).unwrap());
    for (weight, expected) in
        (weights * array![1e-6, 1e6, 1.0, 1.0, 1.0]).iter().zip([2., -1., 0.5, 0., 0.])
    {
        assert_close(*weight, expected, 1e-6);
    }
}

/// Every other query has a hundred times the noise, and its last feature shows which.
fn create_heteroscedastic_set() -> Synthetic {
    let mut set = Synthetic::new(4000, 4, 0.5, 9);
    for (row, &qid) in set.qids.iter().enumerate() {
        set.features[(row, 3)] = (qid % 2) as f64;
        set.labels[row] += (qid % 2) as f64 * set.random.random_range(-90.0..90.0);
    }
    set
}

fn label_as_rollouts(data: Data) -> Data {
    Data::new(data.records, data.targets.with_label_source("rollout"))
}

#[test]
fn noisy_queries_are_downweighted_by_both_solvers() {
    let data = label_as_rollouts(create_heteroscedastic_set().to_data());
    let sampling_ranker = Ranker { pairs: Some(12_000), ..Ranker::default() };
    for ranker in [create_least_squares_ranker(), Ranker::default(), sampling_ranker] {
        // With equal weights for all queries, each would be off by about 0.35.
        let weights = get_raw_weights(&ranker.fit(&data).unwrap());
        for (weight, expected) in weights.iter().zip(Synthetic::WEIGHTS) {
            assert_close(*weight, expected, 0.1);
        }
    }
}

#[test]
fn rollout_gaps_are_fitted_beyond_the_least_squares_feature_limit() {
    let mut rng = Synthetic::new(0, 0, 0.0, 10).random;
    let mut text = "# labels: rollout\n".to_owned();
    for row in 0..40_000 {
        let index = rng.random_range(1..=2000);
        let label = f64::from(index % 2) * 0.01 + rng.random_range(-0.001..0.001);
        writeln!(text, "{label} qid:{} {index}:1", row / 5).unwrap();
    }
    let weights = get_raw_weights(&fit_default(&read_data(text).unwrap()));
    assert_eq!(weights.len(), 2000);
    let sum_of_gaps: f64 = weights.exact_chunks(2).into_iter().map(|pair| pair[0] - pair[1]).sum();
    assert_close(sum_of_gaps / 1000.0, 0.01, 0.0005);
}

#[test]
fn binary_labels_do_not_outweigh_rollouts() {
    let mut text = "# labels: rollout\n".to_owned();
    (0..100).for_each(|qid| writeln!(text, "0.01 qid:{qid} 1:1\n0 qid:{qid}").unwrap());
    text += "# labels: log\n0 qid:500 1:1\n1 qid:500\n0 qid:501 1:1\n1 qid:501\n";
    let data = read_data(text).unwrap();
    for ranker in [create_least_squares_ranker(), Ranker::default()] {
        assert_close(get_raw_weights(&ranker.fit(&data).unwrap())[0], 0.01, 0.001);
    }
}

#[test]
fn row_weights_decide_between_conflicting_queries() {
    let fit_weight = |ranker: &Ranker, row_weights: [f64; 4]| {
        let judgements = Judgements::new(vec![1., 0., 0., 1.], &[1, 1, 2, 2]).unwrap();
        let judgements = judgements.with_row_weights(row_weights.into()).unwrap();
        let data = DatasetBase::new(array![[1.], [0.], [1.], [0.]], judgements);
        get_raw_weights(&ranker.fit(&data).unwrap())[0]
    };
    for ranker in [create_least_squares_ranker(), Ranker::default()] {
        assert!(fit_weight(&ranker, [3., 3., 1., 1.]) > 0.0);
        assert!(fit_weight(&ranker, [0., 0., 1., 1.]) < 0.0);
    }
}

#[test]
fn least_squares_refuses_what_it_cannot_fit() {
    let fit = |text: &str| create_least_squares_ranker().fit(&read_data(text).unwrap());
    assert_refused(fit("1 qid:1 1:3\n0 qid:1 1:3\n"), &["no feature differs"]);
    assert_refused(fit("1 qid:1 1:1e300\n0 qid:1 1:-1e300\n"), &["too large"]);
    let wide: String = (1..=1001).map(|index| format!(" {index}:1")).collect();
    assert_refused(fit(&format!("1 qid:1{wide}\n0 qid:1 1:0\n")), &["at most 1000", "1001"]);
    assert!(get_raw_weights(&fit("1 qid:1 1:1\n0 qid:1 1:0\n").unwrap())[0] > 0.0);
}

#[test]
fn one_huge_query_is_sampled() {
    let data = Synthetic::new(1, 100_000, 0.0, 7).to_data();
    let model = fit_default(&data);
    assert_eq!(model.training().unwrap().pairs, 4_999_950_000);
    assert!(compute_accuracy(&model, &data) > 0.999);
    let smo = Ranker { solver: Solver::Smo, ..Ranker::default() };
    assert_refused(smo.fit(&data), &["kernel matrix", "4999950000 pairs"]);
}

#[test]
fn rare_features_of_a_wide_set_are_learned() {
    let set = |seed| {
        let mut random = Synthetic::new(0, 0, 0.0, seed).random;
        let mut text = String::new();
        for row in 0..6000 {
            let words = [0, 100, 200].map(|first| first + random.random_range(0..100));
            let label: u32 = words.iter().map(|word| word % 7).sum();
            let [first, second, third] = words.map(|word| word * 10_007);
            writeln!(text, "{label} qid:{} {first}:1 {second}:1e6 {third}:1", row / 10).unwrap();
        }
        read_data(text).unwrap()
    };
    let model = fit_default(&set(1));
    assert_eq!(model.get_features().len(), 300);
    assert!(compute_accuracy(&model, &set(2)) > 0.99);
}

/// Rows with 20 of 10,000 features, enough for the solver's wide path and for two chunks of columns.
/// Each value is `magnitude` times a number from 1 to 3, and the label is linear in the values.
fn generate_wide_data(seed: u64, row_count: usize, magnitude: f64) -> kickchain::rank::Data {
    let mut random = Synthetic::new(0, 0, 0.0, seed).random;
    let mut text = String::new();
    for row in 0..row_count {
        let (mut label, mut features) = (0, String::new());
        for first_index in (1..10_000).step_by(500) {
            let index: i32 = first_index + random.random_range(0..500);
            let value: i32 = random.random_range(1..=3);
            label += (index % 7 - 3) * value;
            write!(features, " {index}:{:e}", f64::from(value) * magnitude).unwrap();
        }
        writeln!(text, "{label} qid:{}{features}", row / 10).unwrap();
    }
    read_data(text).unwrap()
}

#[test]
fn wide_fit_is_independent_of_value_magnitude() {
    // The last two magnitudes overflow and underflow single precision.
    let accuracies = [1.0, 1e-8, 1e60, 1e-60].map(|magnitude| {
        let model = fit_default(&generate_wide_data(1, 8000, magnitude));
        assert!(model.training().unwrap().converged);
        compute_accuracy(&model, &generate_wide_data(2, 2000, magnitude))
    });
    assert!(accuracies[0] > 0.7, "{accuracies:?}");
    assert!(accuracies.iter().all(|value| (value - accuracies[0]).abs() < 1e-3), "{accuracies:?}");
}

#[test]
fn wide_fit_is_independent_of_thread_count() {
    let data = generate_wide_data(1, 4000, 1.0);
    let [serial, parallel] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| fit_default(&data))
    });
    assert!(serial.get_features().len() > 9000);
    assert!(serial == parallel);
}

#[test]
fn cross_validation_holds_whole_queries_out() {
    // Each query has a feature of its own, which says nothing about the others.
    let text: String = (1..=6).map(|qid| format!("1 qid:{qid} {qid}:1\n0 qid:{qid}\n")).collect();
    let data = read_data(text).unwrap();
    assert_eq!(compute_accuracy(&fit_default(&data), &data), 1.0);
    let trials = Ranker::default().cross_validate(&data, &[1.0], 3, &|_| {}).unwrap();
    assert_eq!(trials[0].metrics.pair_accuracy, 0.5);
}

#[test]
fn cross_validation_picks_the_c_that_generalises() {
    // The signal lies in the small differences between features, which a strong ridge hides.
    let mut set = Synthetic::new(40, 10, 0.1, 8);
    for mut row in set.features.rows_mut() {
        row[3] = 0.0;
        row += set.random.random_range(-30.0..30.0);
    }
    let trials =
        Ranker::default().cross_validate(&set.to_data(), &[1e-6, 100.0], 4, &|_| {}).unwrap();
    let best = find_best_trial(&trials).unwrap();
    assert!(best.c == 100.0 && best.metrics.pair_accuracy > 0.95, "{trials:?}");
}

#[test]
fn bad_settings_and_values_are_refused() {
    let data = read_data(CHAINS).unwrap();
    for c in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_refused(create_unscaled_ranker(Solver::Newton, c).fit(&data), &["C must be"]);
    }
    assert_refused(Ranker { pairs: Some(0), ..Ranker::default() }.fit(&data), &["budget"]);
    assert_refused(
        Ranker { weight_by_gap: true, ..create_unscaled_ranker(Solver::Smo, 1.0) }.fit(&data),
        &["gap"],
    );
    assert_refused(Ranker::default().cross_validate(&data, &[1.0], 1, &|_| {}), &["2 folds"]);
    let two = || Judgements::new(vec![0., 1.], &[1, 1]).unwrap();
    assert_refused(
        Ranker::default().fit(&DatasetBase::new(array![[0.], [f64::NAN]], two())),
        &["row 2"],
    );
    let short = Data::new(Rows::from_dense(array![[0.]].view()), two());
    assert_refused(Ranker::default().fit(&short), &["1 rows but 2 labels"]);
}

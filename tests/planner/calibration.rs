//! Fitting the constants of the calibrated probabilities.

use kickchain::learn::calibration::{ActionCategory, Trial, collect_match_trials, fit_constants};
use kickchain::planner::{Context, OpponentResponseModel};
use kickchain::rules::{PlayMode, Rules};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::create_short_match;
use crate::support::{build_decision, build_planner};

#[test]
fn trials_reproduce_the_shipped_probabilities() {
    let trials = collect_match_trials(create_short_match(), 1);
    for (category, response) in [
        (ActionCategory::Pass, OpponentResponseModel::PASS),
        (ActionCategory::Dribble, OpponentResponseModel::DRIBBLE),
    ] {
        let trials: Vec<_> = trials.iter().filter(|trial| trial.category == category).collect();
        // The baseline admits only actions with a chance of at least 0.8.
        assert!(trials.iter().filter(|trial| trial.succeeded).count() * 2 > trials.len());
        for trial in trials {
            assert!(
                (trial.predict_success(response) - trial.action.get_calibrated_probability()).abs()
                    < 1e-9
            );
        }
    }
    let error = fit_constants(&[trials]).unwrap_err().to_string();
    assert!(error.contains("0 held-out trials; increase --games"), "{error}");
}

#[test]
fn fit_recovers_the_constants_that_generated_the_outcomes() {
    const SHOT_RATIO: f64 = 0.3;
    let response = OpponentResponseModel {
        run_cycles_per_step: 0.9,
        logistic_scale: 0.7,
        ..OpponentResponseModel::PASS
    };
    let (planner, rules) = (build_planner(&[("kept", 1.0)], 1), Rules::default());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut matches = vec![Vec::new(); 4];
    for index in 0..400 {
        let mut sample_point = || (rng.random_range(20.0..46.0), rng.random_range(-15.0..15.0));
        let teammates = [(); 2].map(|()| sample_point());
        let opponents = [(); 3].map(|()| sample_point());
        let decision = build_decision(PlayMode::PlayOn, &teammates, &opponents);
        let context = Context::new(&decision, &rules);
        for chain in planner.search_chains(&decision, &rules).get_ranked_chains() {
            let Some(mut trial) = Trial::from_outcome(&context, chain.actions[0], false) else {
                continue;
            };
            let (probability, sampling_rate) = match trial.category {
                ActionCategory::Pass => (trial.predict_success(response), 0.6),
                ActionCategory::Dribble => (trial.action.get_calibrated_probability(), 0.03),
                ActionCategory::Shot => (SHOT_RATIO * trial.action.chance, 1.0),
            };
            trial.succeeded = rng.random_bool(probability);
            matches[index % 4].extend(rng.random_bool(sampling_rate).then_some(trial));
        }
    }
    let report = fit_constants(&matches).unwrap();
    let [pass, _, shot] = &report.fits[..] else { panic!("{report}") };
    assert!((pass.constants[1].refitted - 0.9).abs() < 0.1, "{report}");
    assert!((pass.constants[3].refitted - 0.7).abs() < 0.2, "{report}");
    assert!(
        shot.constants.iter().all(|ratio| (ratio.refitted - SHOT_RATIO).abs() < 0.1),
        "{report}"
    );
    assert!(
        [pass, shot].iter().all(|fit| fit.refitted_log_loss < fit.shipped_log_loss),
        "{report}"
    );
    let binned_count: usize = report.reliability.iter().map(|bin| bin.trial_count).sum();
    assert_eq!(binned_count, matches.iter().map(Vec::len).sum::<usize>());
}

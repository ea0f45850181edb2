//! Cross-validation by query, and choosing C by it.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::training_set::TrainingSet;
use crate::rank::{Data, Error, Metrics, Model, Observer, Progress, Ranker, Result, Scoring};

/// The values of C that are tried, as multiples of the default, which tends to be high.
const C_FACTORS: [f64; 7] = [1e-4, 1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2];

/// The held-out metrics of one value of C.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The cost of one pair's loss.
    pub c: f64,
    /// The metrics over all folds.
    pub metrics: Metrics,
}

/// The trial with the highest pair accuracy; among ties, the one with the smallest C.
pub fn find_best_trial(trials: &[Trial]) -> Option<&Trial> {
    trials.iter().max_by(|one, other| {
        let by_accuracy = one.metrics.pair_accuracy.total_cmp(&other.metrics.pair_accuracy);
        by_accuracy.then(other.c.total_cmp(&one.c))
    })
}

/// The values of C to cross-validate.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    /// The values to try. If there are none, the ranker's own C, given or derived, is tried.
    pub candidates: Vec<f64>,
    /// Whether powers of ten around the ranker's own C are tried too, if there are no `candidates`.
    pub searches_powers_of_ten: bool,
    /// The number of folds, at least 2.
    pub fold_count: usize,
}

impl Ranker {
    /// Chooses C by cross-validation, and trains on all of `data` with it.
    pub fn train_with_validation(
        &self,
        data: &Data,
        validation: &CrossValidation,
        observer: Observer,
    ) -> Result<(Model, Vec<Trial>)> {
        let mut candidates = validation.candidates.clone();
        if candidates.is_empty() {
            candidates.extend(self.train(data, observer)?.training().map(|training| training.c));
            if validation.searches_powers_of_ten {
                candidates = candidates.iter().flat_map(|&c| self.list_c_candidates(c)).collect();
            }
        }
        let trials = self.cross_validate(data, &candidates, validation.fold_count, observer)?;
        let ranker = Self { c: find_best_trial(&trials).map(|trial| trial.c), ..self.clone() };
        Ok((ranker.train(data, observer)?, trials))
    }

    /// Values of C to try: powers of ten around `centre`, such as a first fit's C.
    fn list_c_candidates(&self, centre: f64) -> Vec<f64> {
        let allowed = |&c: &f64| Self { c: Some(c), ..self.clone() }.validate_settings().is_ok();
        C_FACTORS.iter().map(|factor| factor * centre).filter(allowed).collect()
    }

    /// For each C, scores every query with a model trained on the other folds. Queries are assigned
    /// to the folds at random, the same way for each C; with too few, each is a fold of its own.
    pub fn cross_validate(
        &self,
        data: &Data,
        candidates: &[f64],
        fold_count: usize,
        observer: Observer,
    ) -> Result<Vec<Trial>> {
        let (rows, judgements) = (&data.records, &data.targets);
        if fold_count < 2 {
            return Err(Error::Invalid(format!(
                "cross-validation needs at least 2 folds, not {fold_count}"
            )));
        }
        let mut queries = judgements.find_usable_queries()?;
        if queries.len() < 2 {
            return Err(judgements
                .create_error("cross-validation needs at least 2 queries that hold a pair"));
        }
        queries.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(self.seed));
        let fold_count = fold_count.min(queries.len());
        let mut trials = Vec::new();
        for &c in candidates {
            let ranker = Self { c: Some(c), ..self.clone() };
            let mut scores = vec![0.0; rows.len()];
            for fold in 0..fold_count {
                observer(Progress::Validating {
                    done: trials.len() * fold_count + fold,
                    total: candidates.len() * fold_count,
                });
                let mut training_queries = queries.clone();
                let held_out: Vec<_> = training_queries
                    .drain(
                        fold * queries.len() / fold_count..(fold + 1) * queries.len() / fold_count,
                    )
                    .collect();
                let set = TrainingSet { rows, judgements, queries: &training_queries };
                let fold_scores = ranker.train_on(set, &|_| {})?.score_rows(rows)?;
                for &row in held_out.iter().flat_map(|query| judgements.get_query_rows(query)) {
                    scores[row as usize] = fold_scores[row as usize];
                }
            }
            trials
                .push(Trial { c, metrics: Metrics::new(judgements, &scores, Scoring::default())? });
        }
        Ok(trials)
    }
}

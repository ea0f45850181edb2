//! The settings of a fit, and the choice of solver.

use super::kind::Solver;
use super::least_squares::solve_least_squares;
use super::pair_fit::{MAX_C, PairFit};
use super::training_set::TrainingSet;
use crate::rank::{Data, Error, Model, Observer, Progress, Result, Training};

/// The settings of a fit, which minimises `|w|² / 2 + C · Σ loss(pair)` over scaled features.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranker {
    /// The method that finds the weights.
    pub solver: Solver,
    /// The cost of one pair's loss; by default it is derived from the data. A sampled pair also
    /// represents those that were not sampled, so C has the same meaning at any pair budget.
    pub c: Option<f64>,
    /// The maximum number of pairs to train on; by default it is derived from the size of the data.
    pub pairs: Option<u64>,
    /// Whether the order of each pair is fitted, weighted by the gap between its labels.
    pub weight_by_gap: bool,
    /// Whether features are scaled and outliers are handled.
    pub scaling: bool,
    /// Seeds the sampled pairs and the folds of cross-validation.
    pub seed: u64,
}

impl Default for Ranker {
    fn default() -> Self {
        Self {
            solver: Solver::Newton,
            c: None,
            pairs: None,
            weight_by_gap: false,
            scaling: true,
            seed: 0,
        }
    }
}

impl Ranker {
    /// Fits a model like linfa's `fit`, and reports progress to `observer`.
    pub fn train(&self, data: &Data, observer: Observer) -> Result<Model> {
        let queries = &data.targets.find_usable_queries()?;
        self.train_on(
            TrainingSet { rows: &data.records, judgements: &data.targets, queries },
            observer,
        )
    }

    /// Returns an error if the settings are invalid for any data.
    pub fn validate_settings(&self) -> Result<()> {
        let cause = if let Some(c) = self.c.filter(|c| !(1.0 / MAX_C..=MAX_C).contains(c)) {
            format!("C must be from {:e} to {MAX_C:e}, not {c}", 1.0 / MAX_C)
        } else if self.pairs == Some(0) {
            "the pair budget must be at least 1".to_owned()
        } else if self.weight_by_gap && self.solver == Solver::Smo {
            "the smo solver cannot weight pairs by their label gap".to_owned()
        } else if self.solver == Solver::LeastSquares
            && (self.weight_by_gap || self.pairs.is_some())
        {
            "the least-squares solver fits the gap of every pair: it takes neither a pair budget \
             nor weights by gap"
                .to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(cause))
    }

    pub(super) fn train_on(&self, set: TrainingSet, observer: Observer) -> Result<Model> {
        self.validate_settings()?;
        let (row_count, label_count) = (set.rows.len(), set.judgements.get_labels().len());
        if row_count != label_count {
            return Err(set
                .judgements
                .create_error(format!("{row_count} rows but {label_count} labels")));
        }
        let mut training = Training {
            solver: self.solver,
            c: 0.0,
            seed: self.seed,
            weight_by_gap: self.weight_by_gap,
            queries: set.queries.len(),
            rows: set.count_rows(),
            pairs: set.count_pairs(),
            pairs_used: set.count_pairs(),
            outliers_ignored: false,
            steps: None,
            converged: true,
        };
        let features;
        if self.solver == Solver::LeastSquares {
            observer(Progress::Solving { step: 1 });
            (features, training.c) = solve_least_squares(set, self.c, self.scaling)?;
        } else {
            let fit = PairFit {
                set,
                c: self.c,
                pair_budget: self.pairs,
                scaling: self.scaling,
                observer,
            };
            // On a thread of the pool, the fit's many short parallel loops need no thread wake-up.
            features = rayon::scope(|_| fit.fit_features(&mut training))?;
        }
        let mut model = Model::new(features)?;
        model.label_sources.clone_from(&set.judgements.sources);
        model.training = Some(training);
        match set.rows.get_names() {
            Some(names) => model.with_names(names),
            None => Ok(model),
        }
    }
}

//! `kickchain train`: fits the ranker to SVMlight files.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::output::{print_result, with_progress};
use super::weights::write_table;
use crate::files::{self, FileKind};
use crate::planner::FeatureSet;
use crate::rank::{self, CrossValidation, Model, Purpose, Ranker, Solver, Trial};
use crate::team::Extensions;

const DEFAULT_FOLD_COUNT: usize = 5;
/// The number of weights in the report.
const REPORTED_WEIGHT_COUNT: usize = 12;

#[derive(Clone, Copy, clap::ValueEnum)]
enum SolverArgument {
    /// Newton's method on sampled pairs, for any size; fits the gaps of rollout labels
    Newton,
    /// linfa-svm on the hinge loss, which SVMlight minimises: a reference for small sets
    Smo,
    /// The exact fit of every pair's gap, for at most 1,000 features
    LeastSquares,
}

#[derive(clap::Args)]
pub struct Options {
    /// SVMlight files with qids, plain or gzip, or directories of them; `-` is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Name the features after this set, paper or full [default: as the data's `# features:` line
    /// says]
    #[arg(long, value_name = "SET")]
    features: Option<FeatureSet>,
    /// The cost of one pair's loss; of several (0.01,1,100), cross-validation picks one [default:
    /// from the data]
    #[arg(short, value_delimiter = ',', allow_negative_numbers = true)]
    c: Vec<f64>,
    /// Choose C by cross-validation, among powers of ten around the default or the given one
    #[arg(long)]
    tune: bool,
    /// Cross-validate by query with this many folds [default when choosing C: 5]
    #[arg(long, visible_alias = "cv", value_name = "N")]
    folds: Option<usize>,
    /// The method that finds the weights
    #[arg(long, value_enum, default_value = "newton")]
    solver: SolverArgument,
    /// The maximum number of pairs to train on [default: 200000, more for many features]
    #[arg(long, value_name = "N")]
    pairs: Option<u64>,
    /// Fit the order of each pair, weighted by the gap between its labels
    #[arg(long)]
    weight_by_gap: bool,
    /// Use the features as they are, as SVMlight does
    #[arg(long, alias = "no-scale")]
    no_scaling: bool,
    /// Seeds the sampled pairs and the folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Threads to use; the model does not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Options {
    fn build_ranker(&self) -> Ranker {
        Ranker {
            solver: match self.solver {
                SolverArgument::Newton => Solver::Newton,
                SolverArgument::Smo => Solver::Smo,
                SolverArgument::LeastSquares => Solver::LeastSquares,
            },
            c: self.c.first().copied(),
            pairs: self.pairs,
            weight_by_gap: self.weight_by_gap,
            scaling: !self.no_scaling,
            seed: self.seed,
        }
    }

    /// `None` if no option asks for cross-validation.
    fn build_cross_validation(&self) -> Option<CrossValidation> {
        (self.c.len() > 1 || self.tune || self.folds.is_some()).then(|| CrossValidation {
            candidates: if self.c.len() > 1 { self.c.clone() } else { Vec::new() },
            searches_powers_of_ten: self.tune,
            fold_count: self.folds.unwrap_or(DEFAULT_FOLD_COUNT),
        })
    }
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let ranker = options.build_ranker();
    ranker.validate_settings()?;
    let paths = files::expand_directories(&options.data, FileKind::RankingData)?;
    files::check_output(&options.output, FileKind::Model, &paths)?;
    let names = options.features.map(|set| extensions.get_registry().get_names(set));
    let train_and_save = || {
        let (data, (model, trials)) = with_progress(|observer| {
            let data = rank::read(&paths, names.as_deref(), Purpose::Rank, observer)?;
            let result = match options.build_cross_validation() {
                Some(validation) => ranker.train_with_validation(&data, &validation, observer)?,
                None => (ranker.train(&data, observer)?, Vec::new()),
            };
            anyhow::Ok((data, result))
        })?;
        // Saving mostly waits for the disk, so the report is written and the rows are freed meanwhile.
        let mut report = Vec::new();
        let (saved, reported) = rayon::join(
            || model.save(&options.output),
            || {
                drop(data);
                write_report(&mut report, &model, &trials)
            },
        );
        saved?;
        reported?;
        Ok((model, report))
    };
    // On a thread of the pool, a parallel loop starts without waiting for a thread to wake up.
    let (model, report) = super::with_threads(options.jobs, || rayon::scope(|_| train_and_save()))?;
    if model.training().is_some_and(|training| !training.converged) {
        tracing::warn!("the solver did not converge; try a smaller C, with scaling on");
    }
    if model.get_features().iter().any(|feature| feature.name.is_none()) {
        tracing::info!(
            "The data has no feature names, so this model can rank rows but cannot play. If the \
             columns are the planner's features, train with --features paper or --features full."
        );
    }
    if files::is_standard_output(&options.output) {
        return Ok(io::stderr().write_all(&report)?);
    }
    print_result(|out| out.write_all(&report))
}

fn write_report(out: &mut dyn Write, model: &Model, trials: &[Trial]) -> io::Result<()> {
    let Some(training) = model.training() else { return Ok(()) };
    if let Some(first) = trials.first() {
        writeln!(out, "Cross-validation by query")?;
        writeln!(out, "{:>10}  pair accuracy  NDCG@{:<3} top-1", "C", first.metrics.scoring.k)?;
        for Trial { c, metrics } in trials {
            let mark = if trials.len() > 1 && *c == training.c { "  chosen" } else { "" };
            let (accuracy, ndcg, top) =
                (metrics.pair_accuracy, metrics.ndcg, metrics.top1_agreement);
            writeln!(out, "{c:>10.3e}  {accuracy:<13.4}  {ndcg:<8.4} {top:.4}{mark}")?;
        }
        writeln!(out)?;
    }
    writeln!(
        out,
        "Trained on {} of {} pairs, from {} rows in {} queries, with C = {:.3e}",
        training.pairs_used, training.pairs, training.rows, training.queries, training.c
    )?;
    let outcome = if training.converged { "converged" } else { "did not converge" };
    let steps = training.steps.map(|steps| format!(" in {steps} steps")).unwrap_or_default();
    writeln!(out, "The solver {outcome}{steps}")?;
    if training.outliers_ignored {
        writeln!(out, "Extreme feature values were left out of the fit, which ranked better")?;
    }
    writeln!(out)?;
    write_table(out, model, REPORTED_WEIGHT_COUNT)
}

//! The rounds of an improvement run.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::acceptance::{AcceptanceTest, is_accepted};
use super::history::{CollectionKey, Round};
use super::options::ImprovementOptions;
use super::storage::Storage;
use crate::arena::series::{SeriesProgress, derive_match_seed};
use crate::arena::summary::SequentialTest;
use crate::files::FileError;
use crate::learn::fit::Fitter;
use crate::learn::run::{ProgressObserver, RunError, RunProgress};
use crate::learn::{Collector, Labeller, RowWriter, TerminalValue, map_in_parallel};
use crate::planner::{FeatureSet, Predictors};
use crate::rank::{self, Model, Purpose, Ranker, Solver};
use crate::team::Playbook;

/// An improvement run, which holds the lock on its directory.
pub struct ImprovementRun {
    storage: Storage,
    options: ImprovementOptions,
    /// The team of the directory. Each model plays with its tactics.
    playbook: Playbook,
    feature_set: FeatureSet,
}

impl ImprovementRun {
    /// Resumes the run in `directory`, or starts one if the directory is new or empty.
    pub fn open(directory: &Path, options: ImprovementOptions) -> Result<Self, RunError> {
        let storage = Storage::open(directory, options.start_team.as_deref(), &options.extensions)?;
        let playbook = storage.load_team()?.playbook;
        let feature_set = select_feature_set(&storage, &playbook, options.feature_set)?;
        if options.test_game_count < SequentialTest::MIN_MATCH_COUNT {
            tracing::warn!(
                "no model can be kept: the sequential test needs --test-games {} or more",
                SequentialTest::MIN_MATCH_COUNT
            );
        }
        Ok(Self { storage, options, playbook, feature_set })
    }

    /// The complete rounds, in order.
    pub fn rounds(&self) -> &[Round] {
        self.storage.rounds()
    }

    /// Returns the path of the copy of the best model so far.
    pub fn get_best_model_path(&self) -> PathBuf {
        self.storage.get_best_model_path()
    }

    /// Returns the path of the learning curve, which each round rewrites.
    pub fn get_curve_path(&self) -> PathBuf {
        self.storage.get_curve_path()
    }

    /// Plays one round, then more while the next is expected to end within `time_budget`.
    pub fn play_rounds(
        &mut self,
        time_budget: Duration,
        observer: ProgressObserver,
    ) -> Result<(), RunError> {
        let start_time = Instant::now();
        loop {
            let round_start_time = Instant::now();
            self.play_round(observer)?;
            if start_time.elapsed() + round_start_time.elapsed() > time_budget {
                return Ok(());
            }
        }
    }

    /// Plays the next round. Rows that an interrupted round saved with the same options are reused.
    pub fn play_round(&mut self, observer: ProgressObserver) -> Result<(), RunError> {
        let (start_time, number) = (Instant::now(), self.storage.get_next_round());
        // Each round has two seed ranges of its own, so no test match is also a training match.
        let collection_seed =
            derive_match_seed(u64::from(self.options.seed) + 1, 2 * number as u32);
        let test_seed = collection_seed + 1;
        let incumbent = replace_model(&self.playbook, &self.storage.load_best_model()?)?;
        let refitted = self.refit_predictors(&incumbent, collection_seed, observer);
        self.collect_missing_rows(collection_seed, &refitted, observer)?;
        let model = self.train_model()?;
        let teams = [replace_model(&refitted, &model)?, incumbent];
        let test = self.test_candidate(&teams, test_seed, observer);
        self.record_round(&model, &refitted.planner.predictors, &test, start_time.elapsed())
    }

    /// `incumbent` with its predictors trained further on its own matches. They are unchanged if the
    /// rows have no feature of them, or if there are too few matches to hold one out.
    fn refit_predictors(
        &self,
        incumbent: &Arc<Playbook>,
        seed: u64,
        observer: ProgressObserver,
    ) -> Arc<Playbook> {
        let match_count = self.options.collection_game_count;
        let mut team = incumbent.clone();
        if self.feature_set == FeatureSet::Paper || match_count < Fitter::MIN_MATCH_COUNT {
            return team;
        }
        let label = &format!("round {}: fitting", self.storage.get_next_round());
        observer(RunProgress::StageStarted { label, match_count });
        let mut fitter = Fitter::default();
        // The rows come from the matches before these, so they are scored by networks that have
        // not seen them.
        let game_indices = match_count..2 * match_count;
        fitter.play_matches(incumbent, &self.options.opponents, seed, game_indices, || {
            observer(RunProgress::MatchFinished)
        });
        let predictors = Arc::make_mut(&mut Arc::make_mut(&mut team).planner.predictors);
        match fitter.fit_predictors(predictors, seed) {
            Ok(report) => tracing::debug!("{report}"),
            Err(error) => tracing::warn!("{error}"),
        }
        team
    }

    fn collect_missing_rows(
        &mut self,
        seed: u64,
        incumbent: &Arc<Playbook>,
        observer: ProgressObserver,
    ) -> Result<(), RunError> {
        let key = CollectionKey::new(&self.options);
        let feature_names = list_feature_names(&self.playbook, self.feature_set);
        if self.storage.has_reusable_data(&key, &feature_names) {
            return Ok(());
        }
        self.storage.begin_collection(key)?;
        self.collect_rows(seed, incumbent, observer)
    }

    /// Trains and saves the next round's model, on the rows of all rounds.
    fn train_model(&self) -> Result<Model, RunError> {
        let number = self.storage.get_next_round();
        tracing::info!("round {number}: training");
        let paths: Vec<_> = (1..=number).map(|round| self.storage.get_data_path(round)).collect();
        let data = rank::read(&paths, None, Purpose::Rank, &|_| {})?;
        let ranker = Ranker { solver: Solver::LeastSquares, ..Ranker::default() };
        let model = ranker.train(&data, &|_| {})?;
        model.save(&self.storage.get_model_path(number))?;
        Ok(model)
    }

    /// Records the next round. `model` becomes the incumbent if it has passed `test`.
    fn record_round(
        &mut self,
        model: &Model,
        predictors: &Arc<Predictors>,
        test: &SeriesProgress,
        duration: Duration,
    ) -> Result<(), RunError> {
        let gains = &test.summary.goal_differences;
        let round = Round {
            decision_count: model.training().map_or(0, |training| training.queries),
            goal_difference: gains.compute_mean(),
            interval: gains.compute_interval(),
            verdict: test.verdict,
            test_game_count: Some(test.summary.count_valid_games()),
            opponents: self.options.opponents.get_names().to_vec(),
            is_kept: is_accepted(test),
            seconds: duration.as_secs_f64(),
        };
        let (number, gain) = (self.storage.get_next_round(), round.goal_difference);
        let decision = round.describe_decision();
        self.storage.commit_round(round, model, predictors)?;
        if is_accepted(test) {
            self.playbook.planner.predictors = predictors.clone();
        }
        tracing::info!("round {number}: {gain:+.2} goals a match, {decision}");
        Ok(())
    }

    /// Saves the next round's rows. If the latest model was dropped, it still plays every other
    /// match, because only its own decisions expose its errors.
    fn collect_rows(
        &self,
        seed: u64,
        incumbent: &Arc<Playbook>,
        observer: ProgressObserver,
    ) -> Result<(), RunError> {
        let number = self.storage.get_next_round();
        let latest = replace_model(incumbent, &self.storage.load_model(number - 1)?)?;
        let collectors = [latest, incumbent.clone()].map(|team| Collector {
            team,
            opponents: self.options.opponents.clone(),
            labeller: Labeller::Rollouts {
                terminal_value: TerminalValue::select_function(
                    self.options.value_function.as_ref(),
                    &incumbent.planner.predictors,
                ),
                repeat_count: 1,
            },
            candidate_count: Collector::DEFAULT_CANDIDATE_COUNT,
            sampling_rate: self.options.sampling_rate,
        });
        let match_count = self.options.collection_game_count;
        let label = &format!("round {number}: collecting");
        observer(RunProgress::StageStarted { label, match_count });
        let game_indices: Vec<_> = (0..match_count).collect();
        let games = map_in_parallel(&game_indices, |game_index| {
            let collector = &collectors[game_index as usize % collectors.len()];
            let queries = collector.collect_match(derive_match_seed(seed, game_index), None);
            observer(RunProgress::MatchFinished);
            queries.map(|queries| (game_index, queries))
        });
        let (path, source) =
            (self.storage.get_data_path(number), collectors[0].labeller.source_name());
        let decision_count = RowWriter {
            registry: self.playbook.planner.get_registry(),
            feature_set: self.feature_set,
            label_source: source,
            opponent_names: self.options.opponents.get_names(),
        }
        .save_queries(&path, games)
        .map_err(FileError::with_path(&path))?;
        if decision_count == 0 { Err(RunError::NoDecisions(number)) } else { Ok(()) }
    }

    /// Runs the sequential test of the first of `teams` against the second, the incumbent.
    fn test_candidate(
        &self,
        teams: &[Arc<Playbook>; 2],
        seed: u64,
        observer: ProgressObserver,
    ) -> SeriesProgress {
        let ImprovementOptions { test_game_count, test_margin, opponents, .. } = &self.options;
        let label = &format!("round {}: testing", self.storage.get_next_round());
        observer(RunProgress::StageStarted { label, match_count: *test_game_count });
        let test = AcceptanceTest { max_game_count: *test_game_count, margin: *test_margin, seed };
        test.compare_teams(teams, opponents.get_playbooks(), || {
            observer(RunProgress::MatchFinished)
        })
    }
}

fn replace_model(playbook: &Playbook, model: &Model) -> Result<Arc<Playbook>, RunError> {
    let planner = playbook.planner.with_model(model).map_err(RunError::from_team_error)?;
    Ok(Arc::new(Playbook { planner, ..playbook.clone() }))
}

fn list_feature_names(playbook: &Playbook, feature_set: FeatureSet) -> Vec<String> {
    let names = playbook.planner.get_registry().get_names(feature_set);
    names.into_iter().map(String::from).collect()
}

/// Returns `requested`, or else the feature set of the earlier rounds, and checks that the rows of
/// every earlier round exist and have those features.
fn select_feature_set(
    storage: &Storage,
    playbook: &Playbook,
    requested: Option<FeatureSet>,
) -> Result<FeatureSet, RunError> {
    let mut selected = requested;
    for round in 1..storage.get_next_round() {
        let names = storage.read_feature_names(round)?;
        // Features are only appended, so rows from an earlier release have a prefix of the full set.
        let stored = FeatureSet::ALL.into_iter().find(|set| {
            let expected = list_feature_names(playbook, *set);
            expected.starts_with(&names) && 2 * names.len() > expected.len()
        });
        let expected = *selected.get_or_insert(stored.unwrap_or(FeatureSet::Full));
        if stored != Some(expected) {
            return Err(RunError::FeatureMismatch {
                path: storage.get_data_path(round),
                feature_set: expected.as_str(),
                remedy: match requested.and(stored) {
                    Some(_) => "omit --features to resume the run",
                    None => "start a run in a new directory, with this directory as --from",
                },
            });
        }
    }
    Ok(selected.unwrap_or(FeatureSet::Full))
}

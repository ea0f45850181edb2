//! The rounds and the final test of a tuning run.

use std::convert::Infallible;
use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::parameters::{Offsets, PARAMETER_COUNT, list_parameter_names};
use super::state::PairResult;
use super::storage::Storage;
use crate::arena::results::{Fixture, Outcome};
use crate::arena::runner::{MatchRunner, RunnerOptions};
use crate::arena::series::{MatchResult, Series, Shard, Stop, derive_match_seed};
use crate::learn::randomize_opponent;
use crate::learn::run::{DEFAULT_TEAM, ProgressObserver, RunError, RunProgress};
use crate::rules::Side;

/// The options of one invocation of `tune`.
#[derive(Clone)]
pub struct TuningOptions {
    /// The TEAM that a new run starts from; `None` means `default`. A resumed run refuses a team
    /// other than its own start team.
    pub start_team: Option<String>,
    /// The pool of opponents, as TEAM arguments. It must not be empty.
    pub opponents: Vec<String>,
    /// The number of pairs of matches in each round.
    pub pair_count: u32,
    /// The seed from which every match's seed derives.
    pub seed: u32,
    /// The number of concurrent matches.
    pub job_count: NonZeroUsize,
    /// The server and the rules of the matches.
    pub runner: RunnerOptions,
}

/// A tuning run, which holds the lock on its directory.
pub struct TuningRun {
    storage: Storage,
    options: TuningOptions,
    stop: Arc<Stop>,
}

impl TuningRun {
    /// Resumes the run in `directory`, or starts one if the directory is new or empty. A request on
    /// `stop` abandons the round in progress.
    pub fn open(
        directory: &Path,
        options: TuningOptions,
        stop: Arc<Stop>,
    ) -> Result<Self, RunError> {
        if options.opponents.is_empty() {
            return Err(RunError::from_team_error("the pool of opponents is empty"));
        }
        // An invalid opponent is reported before the directory is created.
        for opponent in &options.opponents {
            create_runner(&options, [DEFAULT_TEAM, opponent])?;
        }
        let storage = Storage::open(
            directory,
            options.start_team.as_deref(),
            options.runner.get_extensions(),
        )?;
        Ok(Self { storage, options, stop })
    }

    /// The number of complete rounds.
    pub fn round_count(&self) -> u32 {
        self.storage.state().round_count
    }

    /// The number of valid matches in the complete rounds.
    pub fn match_count(&self) -> u32 {
        self.storage.state().match_count
    }

    /// Lists each parameter's name and its offset from the start team, in steps.
    pub fn list_offsets(&self) -> impl Iterator<Item = (String, f64)> {
        list_parameter_names().zip(self.storage.state().get_offsets())
    }

    /// Plays one round, then more while the next is expected to end within `time_budget`.
    pub fn play_rounds(
        &mut self,
        time_budget: Duration,
        observer: ProgressObserver,
    ) -> Result<(), RunError> {
        let start_time = Instant::now();
        for played_count in 1.. {
            // Even seed ranges are for training, and odd ones for the test.
            let seed = derive_match_seed(self.options.seed.into(), 2 * self.round_count());
            let label = format!("round {}", self.round_count() + 1);
            let get_trials = |seed| self.storage.state().sample_trials(seed);
            let pairs =
                self.play_pairs(&label, self.options.pair_count, seed, get_trials, observer)?;
            self.storage.commit_round(&pairs)?;
            let elapsed = start_time.elapsed();
            if elapsed + elapsed / played_count > time_budget {
                break;
            }
        }
        Ok(())
    }

    /// Plays `pair_count` new matches with each of the tuned team and the start team. Returns the
    /// tuned team's gain in goal difference for each valid pair.
    pub fn measure_gains(
        &self,
        pair_count: u32,
        observer: ProgressObserver,
    ) -> Result<Vec<f64>, RunError> {
        if pair_count == 0 {
            return Ok(Vec::new());
        }
        let seed = derive_match_seed(self.options.seed.into(), 2 * self.round_count() + 1);
        let trials = [self.storage.state().get_offsets(), [0.0; PARAMETER_COUNT]];
        let pairs = self.play_pairs("test", pair_count, seed, |_| trials, observer)?;
        Ok(pairs.iter().map(|pair| pair.goal_differences[0] - pair.goal_differences[1]).collect())
    }

    /// Plays `pair_count` pairs and returns the valid ones. A pair's two matches have the same
    /// opponent, side and seed, and the offsets that `get_trials` returns for that seed.
    fn play_pairs(
        &self,
        label: &str,
        pair_count: u32,
        seed: u64,
        get_trials: impl Fn(u64) -> [Offsets; 2] + Sync,
        observer: ProgressObserver,
    ) -> Result<Vec<PairResult>, RunError> {
        let (match_count, job_count) = (2 * pair_count, self.options.job_count.get());
        observer(RunProgress::StageStarted { label, match_count });
        let series =
            Series { game_count: match_count, seed, job_count, shard: Shard::WHOLE, test: None };
        let opponents = &self.options.opponents;
        let play_match = |scheduled: Fixture| {
            let pair_index = scheduled.game / 2;
            let seed = derive_match_seed(seed, pair_index);
            let side = Side::BOTH[pair_index as usize / opponents.len() % 2];
            let fixture = Fixture { game: scheduled.game, seed, side };
            let offsets = get_trials(seed)[scheduled.game as usize % 2];
            let opponent = &opponents[pair_index as usize % opponents.len()];
            let played = self.play_trial(&offsets, opponent, fixture);
            // The series orders the result by the side that it scheduled, not the one played.
            Ok(scheduled
                .order_by_side(fixture.order_by_side(played.map_err(|error| error.to_string())??)))
        };
        let mut results = vec![[None; 2]; pair_count as usize];
        // A series requests its own stop when it ends, so it cannot share `self.stop`.
        let series_stop = Stop::default();
        let record_outcome = |fixture: Fixture, outcome: &Outcome, _: &_| {
            let game_index = fixture.game as usize;
            match outcome {
                _ if self.stop.is_requested() => series_stop.request_stop(),
                Outcome::Statistics([ours, theirs]) => {
                    results[game_index / 2][game_index % 2] =
                        Some(f64::from(ours.goals) - f64::from(theirs.goals));
                }
                Outcome::Invalid(cause) => tracing::warn!("a match is excluded: {cause}"),
            }
            observer(RunProgress::MatchFinished);
            Ok::<_, Infallible>(())
        };
        let Ok(_) =
            series.play_matches(Default::default(), &series_stop, play_match, record_outcome);
        self.storage.remove_trial_directory()?;
        if self.stop.is_requested() {
            return Err(RunError::Interrupted(label.to_owned()));
        }
        let to_pair = |(pair_index, [first, second]): (u32, [Option<f64>; 2])| {
            let seed = derive_match_seed(seed, pair_index);
            Some(PairResult { seed, goal_differences: [first?, second?] })
        };
        let pairs: Vec<_> = (0..).zip(results).filter_map(to_pair).collect();
        if pairs.is_empty() { Err(RunError::NoValidPair(label.to_owned())) } else { Ok(pairs) }
    }

    fn play_trial(
        &self,
        offsets: &Offsets,
        opponent: &str,
        fixture: Fixture,
    ) -> Result<MatchResult, RunError> {
        let team = self.storage.build_team(offsets);
        let mut runner = create_runner(&self.options, [DEFAULT_TEAM, opponent])?;
        if runner.is_embedded() {
            let [ours, theirs] = &mut runner.playbooks;
            *ours = Some(Arc::new(team.playbook));
            *theirs = theirs.as_deref().map(|playbook| randomize_opponent(playbook, fixture.seed));
            return Ok(runner.play_fixture(fixture, None, &self.stop));
        }
        // On a server the team is a separate process, which loads it from files.
        let directory = self.storage.get_trial_path(fixture.game);
        team.save(&directory)?;
        let runner = create_runner(&self.options, [&directory.to_string_lossy(), opponent])?;
        let played = runner.play_fixture(fixture, None, &self.stop);
        // What remains is removed with the trial directory, which reports errors.
        let _ = fs::remove_dir_all(&directory);
        Ok(played)
    }
}

fn create_runner(options: &TuningOptions, teams: [&str; 2]) -> Result<MatchRunner, RunError> {
    options.runner.create_runner(teams).map_err(RunError::from_team_error)
}

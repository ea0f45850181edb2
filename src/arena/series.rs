//! Parallel series of matches, whose result is independent of the order in which they finish.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::{io, thread};

use super::embedded::Match;
use super::results::{Fixture, Outcome, Outcomes};
use super::sequential::{SequentialTest, Verdict};
use super::summary::Summary;
use crate::analysis::{MatchStatistics, TeamStatistics};
use crate::files::FileError;
use crate::rules::{ServerParams, Side};
use crate::team::Playbook;

/// The names of the first and the second team in the matches of a series.
pub(super) const SERIES_TEAM_NAMES: [&str; 2] = ["First", "Second"];

/// The maximum number of matches in a series. Series with different seeds share no match seed.
pub const MAX_GAME_COUNT: u32 = 1_000_000;

/// The seed of match `game` in the run with this seed.
pub fn derive_match_seed(seed: u64, game: u32) -> u64 {
    seed.wrapping_mul(MAX_GAME_COUNT.into()).wrapping_add(game.into())
}

/// Why a match has no result.
#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    /// A team or the server failed, for the given reason.
    #[error("{0}")]
    Invalid(String),
    /// A log or another file of the match could not be written.
    #[error(transparent)]
    Storage(#[from] FileError),
    /// A [`Stop`] was requested.
    #[error("the match was stopped")]
    Stopped,
}

impl From<String> for MatchError {
    fn from(cause: String) -> Self {
        Self::Invalid(cause)
    }
}

/// The statistics of the left and the right team, or why the match has none.
pub type MatchResult = Result<[TeamStatistics; 2], MatchError>;

/// A cancellation flag for matches in progress.
#[derive(Debug, Default)]
pub struct Stop(AtomicBool);

impl Stop {
    /// Sets the flag.
    pub fn request_stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is set.
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A subset of the matches of a series.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 0 to `count - 1`.
    pub index: u32,
    /// The number of shards.
    pub count: u32,
}

impl Shard {
    /// All matches.
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

/// A shard that is not of the form `I/N`.
#[derive(Debug, thiserror::Error)]
#[error("expected I/N, with I from 0 to N - 1")]
pub struct ParseShardError;

impl std::str::FromStr for Shard {
    type Err = ParseShardError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => Err(ParseShardError),
        }
    }
}

/// The schedule of a series.
#[derive(Clone, Copy, Debug)]
pub struct Series {
    /// The maximum number of matches, over all shards.
    pub game_count: u32,
    /// The seed from which [`derive_match_seed`] derives those of the matches.
    pub seed: u64,
    /// The number of concurrent matches.
    pub job_count: usize,
    /// The subset of the matches to play.
    pub shard: Shard,
    /// The test that may stop the series early.
    pub test: Option<SequentialTest>,
}

/// The state of a series. Matches are counted in the order of their indices.
#[derive(Clone, Debug)]
pub struct SeriesProgress {
    /// The totals of the counted matches.
    pub summary: Summary,
    /// `None` without a sequential test.
    pub verdict: Option<Verdict>,
    /// The number of counted matches, valid or not.
    pub completed_count: usize,
    /// The maximum number of matches.
    pub planned_count: usize,
}

impl SeriesProgress {
    /// Whether all matches are counted or the test has decided.
    pub fn is_final(&self) -> bool {
        self.completed_count == self.planned_count
            || self.verdict.is_some_and(|verdict| verdict != Verdict::Undecided)
    }
}

impl Series {
    /// The teams change sides after every match, and a shard takes both matches of a pair.
    pub(crate) fn list_fixtures(&self) -> Vec<Fixture> {
        (0..self.game_count)
            .filter(|game| game / 2 % self.shard.count == self.shard.index)
            .map(|game| Fixture {
                game,
                seed: derive_match_seed(self.seed, game),
                side: Side::BOTH[game as usize % 2],
            })
            .collect()
    }

    /// Plays the matches that `known` lacks, and reports each as it ends. Returns early once the
    /// test has decided or `stop` is requested. A panic in `play` makes that match invalid.
    pub fn play_matches<E>(
        &self,
        mut known: Outcomes,
        stop: &Stop,
        play: impl Fn(Fixture) -> MatchResult + Sync,
        mut report: impl FnMut(Fixture, &Outcome, &SeriesProgress) -> Result<(), E>,
    ) -> Result<SeriesProgress, E> {
        let fixtures = self.list_fixtures();
        let missing: Vec<_> =
            fixtures.iter().filter(|fixture| !known.contains_key(&fixture.game)).collect();
        let mut progress = SeriesProgress {
            summary: Summary::default(),
            verdict: self.test.map(|_| Verdict::Undecided),
            completed_count: 0,
            planned_count: fixtures.len(),
        };
        progress.summary.goal_differences.is_sequential = self.test.is_some();
        self.count_completed(&mut progress, &fixtures, &mut known);
        if progress.is_final() {
            return Ok(progress);
        }
        let next_index = AtomicUsize::new(0);
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for _ in 0..self.job_count.clamp(1, missing.len()) {
                let (sender, next_index, missing, play) =
                    (sender.clone(), &next_index, &missing, &play);
                scope.spawn(move || {
                    while !stop.is_requested()
                        && let Some(&&fixture) =
                            missing.get(next_index.fetch_add(1, Ordering::Relaxed))
                    {
                        let outcome = catch_outcome(fixture, play);
                        // A cancelled match is not recorded, so that a later run plays it.
                        let is_cancelled =
                            stop.is_requested() && matches!(outcome, Outcome::Invalid(_));
                        if is_cancelled || sender.send((fixture, outcome)).is_err() {
                            return;
                        }
                    }
                });
            }
            drop(sender);
            for (fixture, outcome) in receiver {
                known.insert(fixture.game, outcome.clone());
                self.count_completed(&mut progress, &fixtures, &mut known);
                if progress.is_final() {
                    stop.request_stop();
                }
                report(fixture, &outcome, &progress).inspect_err(|_| stop.request_stop())?;
            }
            Ok(progress)
        })
    }

    fn count_completed(
        &self,
        progress: &mut SeriesProgress,
        fixtures: &[Fixture],
        known: &mut Outcomes,
    ) {
        while !progress.is_final()
            && let Some(outcome) = known.remove(&fixtures[progress.completed_count].game)
        {
            progress.summary.add_outcome(&outcome);
            progress.completed_count += 1;
            // Only after whole pairs has each team played each side equally often.
            if progress.completed_count.is_multiple_of(2) {
                let differences = &progress.summary.goal_differences;
                progress.verdict = self.test.map(|test| test.compute_verdict(differences));
            }
        }
    }
}

fn catch_outcome(fixture: Fixture, play: impl Fn(Fixture) -> MatchResult) -> Outcome {
    match catch_unwind(AssertUnwindSafe(|| play(fixture))) {
        Ok(Ok(statistics)) => Outcome::Statistics(fixture.order_by_side(statistics)),
        Ok(Err(cause)) => Outcome::Invalid(cause.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            Outcome::Invalid(format!("a panic: {}", text.unwrap_or("without a message")))
        }
    }
}

/// Plays a fixture on the embedded simulator. `teams` are the first and the second.
pub fn play_embedded(
    teams: &[Arc<Playbook>; 2],
    server: &ServerParams,
    fixture: Fixture,
    log: Option<&Path>,
    stop: &Stop,
) -> MatchResult {
    let game = Match::new(fixture.order_by_side(teams.clone()), server.clone(), fixture.seed);
    play_match(game, log.map(|path| (path, fixture.order_by_side(SERIES_TEAM_NAMES))), stop)
}

/// Plays any embedded match to its end, such as one with custom participants. `log` is the path of
/// an rcg log and the names of the left and the right team in it.
pub fn play_match(mut game: Match, log: Option<(&Path, [&str; 2])>, stop: &Stop) -> MatchResult {
    let mut statistics = MatchStatistics::default();
    let result = game.play_recorded(log, |game, frame| {
        statistics.add_frame(frame, &game.stadium.rules().server);
        if stop.is_requested() { Err(io::Error::other(MatchError::Stopped)) } else { Ok(()) }
    });
    match (result, log) {
        (Ok(()), _) => Ok(statistics.teams),
        (Err(cause), Some((path, _))) if !stop.is_requested() => {
            Err(FileError::with_path(path)(cause).into())
        }
        (Err(_), _) => Err(MatchError::Stopped),
    }
}

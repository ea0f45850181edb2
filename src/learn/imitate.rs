//! Imitation labels from any team's logs: the observed action ranks above the other candidates.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tracing::warn;

use super::rows::Query;
use crate::analysis::{has_touched_ball, is_shot};
use crate::geometry::Vector;
use crate::planner::{Action, ActionKind, Chain, DecisionState, Planner, select_diverse_chains};
use crate::protocol::Frame;
use crate::protocol::log::{LogError, RcgReader};
use crate::rules::{PlayMode, PlayerId, Rules, UniformNumber};

/// Minimum interval between two touches by one player for a dribble, in cycles. A shorter one is a
/// preparatory kick.
const MIN_DRIBBLE_CYCLES: u32 = 2;
/// Minimum ball displacement of a dribble, in metres.
const MIN_DRIBBLE_DISTANCE: f64 = 1.0;
/// Cosine of the maximum angle, 45°, between the observed kick and a matching candidate.
const MIN_DIRECTION_COSINE: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// The classification of a logged kick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ObservedAction {
    Pass(UniformNumber),
    Dribble,
    Shot,
}

impl ObservedAction {
    fn from_action(action: &Action) -> Option<Self> {
        match action.kind {
            ActionKind::Dribble => Some(Self::Dribble),
            ActionKind::Shot => Some(Self::Shot),
            kind => kind.is_pass().then_some(Self::Pass(action.receiver)),
        }
    }
}

/// The agreement between a planner and a team's logged passes, dribbles and shots.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Agreement {
    /// The number of observed actions.
    pub actions: u32,
    /// Actions for which the planner generated a matching candidate.
    pub covered: u32,
    /// Actions for which its top-ranked candidate has the same kind and, for a pass, receiver.
    #[serde(rename = "foreseen")]
    pub top1_match_count: u32,
}

impl Agreement {
    /// Adds the counts of `other`.
    fn add_counts(&mut self, other: Self) {
        self.actions += other.actions;
        self.covered += other.covered;
        self.top1_match_count += other.top1_match_count;
    }
}

/// The error of [`Imitator::read_logs`].
#[derive(Debug, thiserror::Error)]
pub enum ImitationError {
    /// A log cannot be read.
    #[error(transparent)]
    Log(#[from] LogError),
    /// No log contains an action of the named team.
    #[error("the logs contain no pass, dribble or shot by a team named {0:?}")]
    NoActionByTeam(String),
    /// No log contains an action.
    #[error("the logs contain no pass, dribble or shot")]
    NoAction,
    /// The logs contain this many actions, but none yields a query.
    #[error("no decision to label: none of the {0} actions has a candidate and an alternative")]
    NoCandidate(u32),
}

/// Labels the planner's candidates by the actions in rcg logs.
#[derive(Clone, Copy)]
pub struct Imitator<'a> {
    /// Generates the candidates.
    pub planner: &'a Planner,
    /// The maximum number of rows per query.
    pub candidates: usize,
    /// The team to imitate; both teams if `None`.
    pub team_name: Option<&'a str>,
    /// Accumulated over the logs read so far.
    pub agreement: Agreement,
}

/// The result of reading one log.
#[derive(Default)]
struct LabelledLog {
    queries: Vec<Query>,
    agreement: Agreement,
    team_names: [String; 2],
    is_truncated: bool,
}

/// A kick whose outcome is not known yet.
struct PendingKick {
    player: PlayerId,
    /// The frame in which the player decided to kick.
    frame: Frame,
    is_shot: bool,
}

impl Imitator<'_> {
    /// Yields the index and queries of each of `logs`, in order, and accumulates
    /// [`Self::agreement`]. Logs are read in parallel batches, so memory use is bounded.
    ///
    /// A log that yields no query is skipped with a warning. An item is an error if a log is
    /// unreadable or, at the end, if every log was skipped.
    pub fn read_logs(
        &mut self,
        logs: &[PathBuf],
    ) -> impl Iterator<Item = Result<(u32, Vec<Query>), ImitationError>> {
        /// Logs in memory at a time, per thread.
        const BATCH_SIZE: usize = 16;
        let settings = *self;
        let batches = logs.chunks(BATCH_SIZE * rayon::current_num_threads());
        let results = batches.flat_map(move |batch| {
            let results = batch.par_iter().with_max_len(1).map(|path| settings.label_log(path));
            results.collect::<Vec<_>>()
        });
        let mut results = (0..).zip(logs).zip(results);
        let mut has_yielded = false;
        std::iter::from_fn(move || {
            for ((index, path), result) in results.by_ref() {
                let item = match result {
                    Ok(log) => self.accept_log(path, log).map(|queries| Ok((index, queries))),
                    Err(LogError::Empty { .. }) => {
                        warn!("{}: skipped: the file is empty", path.display());
                        None
                    }
                    Err(error) => Some(Err(error.into())),
                };
                if item.is_some() {
                    has_yielded = true;
                    return item;
                }
            }
            (!std::mem::replace(&mut has_yielded, true)).then(|| Err(self.explain_empty_result()))
        })
    }

    /// Accumulates the agreement of `log`, and returns its queries or warns that it has none.
    fn accept_log(&mut self, path: &Path, log: LabelledLog) -> Option<Vec<Query>> {
        let path = path.display();
        self.agreement.add_counts(log.agreement);
        if log.is_truncated {
            warn!("{path}: the log is truncated; reading up to its last complete frame");
        }
        if !log.queries.is_empty() {
            return Some(log.queries);
        }
        match (self.team_name, &log.team_names, log.agreement.actions) {
            (Some(name), [left, right], _) if name != left && name != right => {
                warn!("{path}: skipped: its teams are {left:?} and {right:?}, not {name:?}");
            }
            (.., 0) => warn!("{path}: skipped: no pass, dribble or shot"),
            (.., count) => warn!("{path}: no rows: actions without a candidate to rank: {count}"),
        }
        None
    }

    fn explain_empty_result(&self) -> ImitationError {
        match (self.agreement.actions, self.team_name) {
            (0, Some(name)) => ImitationError::NoActionByTeam(name.to_owned()),
            (0, None) => ImitationError::NoAction,
            (count, _) => ImitationError::NoCandidate(count),
        }
    }

    fn label_log(&self, path: &Path) -> Result<LabelledLog, LogError> {
        let mut log = RcgReader::open(path)?;
        let mut result = LabelledLog::default();
        let (mut pending_kick, mut last_frame) = (None::<PendingKick>, None::<Frame>);
        while let Some(frame) = log.next().transpose()? {
            let Some(previous) = last_frame.replace(frame.clone()) else { continue };
            let touching_players: Vec<_> = frame
                .iter_active_players()
                .filter(|(id, current)| has_touched_ball(&previous.players[id.index()], current))
                .map(|(id, _)| id)
                .collect();
            if touching_players.is_empty() && frame.mode == previous.mode {
                continue;
            }
            let next_player =
                touching_players.first().copied().filter(|_| touching_players.len() == 1);
            if let Some(kick) = pending_kick.take()
                && let Some(action) = kick.classify_outcome(next_player, &previous)
            {
                let (end, agreement) = (previous.ball.position, &mut result.agreement);
                let rows = self.label_candidates(&kick, action, end, log.get_rules(), agreement);
                if rows.len() > 1 {
                    let (match_name, time) = (path.display().to_string(), kick.frame.time);
                    result.queries.push(Query { match_name, time, player: kick.player, rows });
                }
            }
            let is_imitated = |id: &PlayerId| {
                self.team_name.is_none_or(|name| name == log.get_team_names()[id.side.index()])
            };
            let has_kicked = |id: &PlayerId| {
                frame.players[id.index()].counts.kick > previous.players[id.index()].counts.kick
            };
            if let Some(player) = next_player.filter(is_imitated).filter(has_kicked)
                && frame.mode == PlayMode::PlayOn
            {
                let is_shot = is_shot(player.side, &previous, &frame, &log.get_rules().server);
                pending_kick = Some(PendingKick { player, frame: previous, is_shot });
            }
        }
        Ok(LabelledLog {
            team_names: log.get_team_names().clone(),
            is_truncated: log.is_truncated(),
            ..result
        })
    }

    /// Labels the candidate that best matches `observed` with 1, and candidates of another kind or
    /// receiver with 0. `end` is the ball position at the next touch, in the stadium's frame.
    fn label_candidates(
        &self,
        kick: &PendingKick,
        observed: ObservedAction,
        end: Vector,
        rules: &Rules,
        agreement: &mut Agreement,
    ) -> Vec<(f64, Chain)> {
        let state = DecisionState::from_frame(&kick.frame, kick.player);
        let chains = self.planner.list_chains(&state, rules).0;
        let end = kick.player.side.orient_vector(end);
        let direction = (end - state.ball.position).to_unit_vector();
        let classify = |chain: &Chain| ObservedAction::from_action(&chain.outlook.first);
        let get_error = |chain: &Chain| chain.outlook.first.target.distance(end);
        let matching_chains = chains.iter().filter(|chain| {
            classify(chain) == Some(observed)
                && chain.outlook.first.get_velocity().to_unit_vector().dot(direction)
                    > MIN_DIRECTION_COSINE
        });
        let best_match = matching_chains.min_by(|a, b| get_error(a).total_cmp(&get_error(b)));
        // A hold is never an observed action, so it does not count as the top-ranked candidate.
        let top_ranked = chains.iter().find_map(classify);
        agreement.actions += 1;
        agreement.covered += u32::from(best_match.is_some());
        agreement.top1_match_count += u32::from(top_ranked == Some(observed));
        let Some(best_match) = best_match else { return Vec::new() };
        let alternatives = select_diverse_chains(&chains, chains.len())
            .into_iter()
            .filter(|chain| classify(chain) != Some(observed));
        std::iter::once((1.0, best_match.clone()))
            .chain(alternatives.map(|chain| (0.0, chain.clone())))
            .take(self.candidates)
            .collect()
    }
}

impl PendingKick {
    /// Classifies the kick by the next player to touch the ball, if any, and the frame before that.
    fn classify_outcome(
        &self,
        next_player: Option<PlayerId>,
        last_frame: &Frame,
    ) -> Option<ObservedAction> {
        match next_player {
            Some(player) if player == self.player => {
                let distance = last_frame.ball.position.distance(self.frame.ball.position);
                let cycles = last_frame.time.saturating_sub(self.frame.time);
                (distance > MIN_DRIBBLE_DISTANCE && cycles >= MIN_DRIBBLE_CYCLES)
                    .then_some(ObservedAction::Dribble)
            }
            Some(player) if player.side == self.player.side => {
                Some(ObservedAction::Pass(player.uniform_number))
            }
            _ => self.is_shot.then_some(ObservedAction::Shot),
        }
    }
}

//! Samples decisions from embedded matches, and labels their candidates.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::opponents::Opponents;
use super::rollout::roll_out;
use super::rows::{Query, ROLLOUT_SOURCE};
use super::state_features::find_ball_holders;
use super::terminal_value::TerminalValue;
use crate::arena::embedded::{Match, TEAM_NAMES};
use crate::planner::{self, Chain, Planner, select_diverse_chains};
use crate::rules::PlayerId;
use crate::team::Playbook;

/// Maps `numbers` through `work` on all threads, a batch at a time, and yields the results in order.
pub fn map_in_parallel<T: Send>(
    numbers: &[u32],
    work: impl Fn(u32) -> T + Sync,
) -> impl Iterator<Item = T> {
    /// Matches for each thread in a batch: few enough to hold in memory, and enough to balance load.
    const BATCH_SIZE_PER_THREAD: usize = 16;
    let batches = numbers.chunks(BATCH_SIZE_PER_THREAD * rayon::current_num_threads());
    batches.flat_map(move |batch| {
        batch.par_iter().with_max_len(1).map(|&number| work(number)).collect::<Vec<_>>()
    })
}

/// The source of labels.
#[derive(Clone)]
pub enum Labeller {
    /// The mean return of rollouts, in goals.
    Rollouts {
        /// The value function on which a rollout ends.
        terminal_value: TerminalValue,
        /// Rollouts for each candidate.
        repeat_count: u32,
    },
    /// The score under a planner's scorer.
    Model(Box<Planner>),
    /// Every label is 0.
    Unlabelled,
}

impl Labeller {
    /// The value of a data file's `# labels:` header.
    pub fn source_name(&self) -> &'static str {
        match self {
            Self::Rollouts { .. } => ROLLOUT_SOURCE,
            Self::Model(_) => "formula",
            Self::Unlabelled => "",
        }
    }
}

/// Plays matches and labels a sample of their decisions.
#[derive(Clone)]
pub struct Collector {
    /// The team that plays, and whose chains are the candidates.
    pub team: Arc<Playbook>,
    /// Its opponents. The decisions of a given opponent are not sampled.
    pub opponents: Opponents,
    /// The source of the labels.
    pub labeller: Labeller,
    /// The maximum number of rows for a decision.
    pub candidate_count: usize,
    /// The probability that a decision in midfield is sampled.
    pub sampling_rate: f64,
}

impl Collector {
    /// The default number of rows for a decision.
    pub const DEFAULT_CANDIDATE_COUNT: usize = 5;
    /// The default sampling rate in midfield. A lower one spends more of the time on playing the
    /// match between the rollouts.
    pub const DEFAULT_SAMPLING_RATE: f64 = 0.2;

    /// Plays the match with this seed, and returns the sampled decisions. Its log is saved in
    /// `log_directory`, if given, under the name that the rows give the match.
    pub fn collect_match(&self, seed: u64, log_directory: Option<&Path>) -> io::Result<Vec<Query>> {
        /// How many times as often decisions in the goalmouth are sampled as those at the far end.
        /// They are rare, their labels are the noisiest, and they decide the match.
        const GOALMOUTH_BOOST: f64 = 100.0;
        /// The approximate boost at the centre mark.
        const MIDFIELD_BOOST: f64 = 3.0;
        let (mut game, sampled_sides) = self.opponents.create_match(&self.team, seed);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut queries = Vec::new();
        let name = format!("seed-{seed}");
        let log = log_directory.map(|directory| directory.join(Self::format_log_name(seed)));
        game.play_recorded(log.as_deref().map(|path| (path, TEAM_NAMES)), |game, frame| {
            let mut holders = find_ball_holders(frame, game.stadium.rules());
            let Some(player) = holders.find(|holder| sampled_sides.contains(&holder.side)) else {
                return Ok(());
            };
            let near =
                planner::compute_attack_proximity(player.side.orient_vector(frame.ball.position));
            let probability = self.sampling_rate / MIDFIELD_BOOST * (1.0 + GOALMOUTH_BOOST * near);
            if rng.random::<f64>() < probability {
                let rows = self.label_candidates(game, player, &mut rng);
                queries.extend((rows.len() > 1).then(|| Query {
                    match_name: name.clone(),
                    time: frame.time,
                    player,
                    rows,
                }));
            }
            Ok(())
        })?;
        Ok(queries)
    }

    /// The file name of the log of the match with `seed`.
    pub fn format_log_name(seed: u64) -> String {
        format!("seed-{seed}.rcg.gz")
    }

    /// The chains of the decision that `player` makes in the next cycle; empty if it makes none.
    pub(crate) fn preview_chains(game: &Match, player: PlayerId) -> Vec<Chain> {
        let mut preview = game.clone();
        preview.players_mut().for_each(|(id, agent)| agent.keep_decisions(id == player));
        preview.step_cycle();
        let decision = preview.players_mut().find_map(|(_, agent)| agent.take_decision());
        decision.map_or_else(Vec::new, |decision| decision.chains)
    }

    /// The candidates of that decision, with their labels.
    fn label_candidates(
        &self,
        game: &Match,
        player: PlayerId,
        rng: &mut impl RngExt,
    ) -> Vec<(f64, Chain)> {
        let chains = Self::preview_chains(game, player);
        if chains.is_empty() {
            return Vec::new();
        }
        // Keep the highest-scoring candidates, and sample the rest uniformly, for exploration.
        const POOL_SIZE_FACTOR: usize = 3;
        let mut candidates =
            select_diverse_chains(&chains, POOL_SIZE_FACTOR * self.candidate_count);
        let best_count = candidates.len().min(self.candidate_count / 2);
        candidates[best_count..].shuffle(rng);
        candidates.truncate(self.candidate_count);
        let rollout_seed: u64 = rng.random();
        let label_chain = |chain: &Chain| match &self.labeller {
            Labeller::Rollouts { terminal_value, repeat_count } => {
                let values = (0..*repeat_count).map(|repeat| {
                    roll_out(
                        game,
                        player,
                        chain.outlook.first,
                        rollout_seed.wrapping_add(repeat.into()),
                        terminal_value,
                    )
                });
                values.sum::<f64>() / f64::from(*repeat_count)
            }
            Labeller::Model(planner) => planner.get_scorer().score_chain(&chain.outlook),
            Labeller::Unlabelled => 0.0,
        };
        candidates.into_iter().map(|chain| (label_chain(chain), chain.clone())).collect()
    }
}

//! Checksums of seeded matches and of a training run. A refactoring keeps them; a change of play or
//! of the solver does not.

use std::convert::Infallible;
use std::fmt;

use flate2::Crc;
use linfa::DatasetBase;
use linfa::traits::Fit;
use ndarray::Array2;
use rayon::prelude::*;

use crate::arena::embedded::{Match, normal_time};
use crate::planner::{FeatureRegistry, FeatureSet};
use crate::protocol::Frame;
use crate::rank::{self, Judgements, Ranker};
use crate::rules::ServerParams;
use crate::team::loader::load_playbook;

/// One match of the fingerprint.
struct MatchSpec {
    /// The built-in models of the left and the right team.
    models: [&'static str; 2],
    /// The length of a half, in seconds.
    half_time: i32,
    has_shoot_out: bool,
    seed: u64,
}

/// The last match is too short for a goal, so it ends in a shoot-out.
const MATCHES: [MatchSpec; 3] = [
    MatchSpec { models: ["default", "baseline"], half_time: 300, has_shoot_out: false, seed: 1 },
    MatchSpec { models: ["crafted", "default"], half_time: 200, has_shoot_out: false, seed: 2 },
    MatchSpec { models: ["default", "default"], half_time: 5, has_shoot_out: true, seed: 3 },
];
/// Rows of the training run for each decision, at most.
const MAX_ROWS_PER_DECISION: usize = 6;
/// Decimals of a scaled weight that are hashed.
const WEIGHT_DECIMALS: usize = 2;

/// The checksums of this build's behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// Covers the position and orientation of every object in every cycle.
    pub matches: u32,
    /// Covers the weights that the default solver fits to those matches' decisions. They depend on
    /// the processor's matrix kernel, within the solver's tolerance.
    pub training: u32,
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:08x}-{:08x}", self.matches, self.training)
    }
}

/// The label and the features of each candidate chain of a decision.
type DecisionRows = Vec<(f64, Vec<f64>)>;

impl Fingerprint {
    /// Plays the matches and trains on their decisions.
    pub fn compute() -> rank::Result<Self> {
        let results: Vec<_> = MATCHES.par_iter().map(play_match).collect();
        let mut checksum = Crc::new();
        results.iter().for_each(|(match_checksum, _)| checksum.combine(match_checksum));
        let decisions: Vec<_> = results.into_iter().flat_map(|(_, decisions)| decisions).collect();
        Ok(Self { matches: checksum.sum(), training: hash_training_run(&decisions)? })
    }
}

fn play_match(spec: &MatchSpec) -> (Crc, Vec<DecisionRows>) {
    let teams = spec.models.map(|name| load_playbook(name).expect("the team is built in"));
    let server = ServerParams {
        half_time: spec.half_time,
        penalty_shoot_outs: spec.has_shoot_out,
        ..normal_time()
    };
    let mut game = Match::new(teams, server, spec.seed);
    game.players_mut().for_each(|(_, player)| player.keep_decisions(true));
    let registry = FeatureRegistry::default();
    let (mut checksum, mut decisions) = (Crc::new(), Vec::new());
    let Ok(()) = game.play_out::<Infallible>(|game| {
        hash_frame(&mut checksum, &game.stadium.frame());
        for decision in game.players_mut().filter_map(|(_, player)| player.take_decision()) {
            let chains = decision.chains.iter().take(MAX_ROWS_PER_DECISION);
            let rows = chains
                .map(|chain| (chain.score, registry.compute_row(FeatureSet::Full, &chain.outlook)));
            decisions.push(rows.collect());
        }
        Ok(())
    });
    (checksum, decisions)
}

fn hash_frame(checksum: &mut Crc, frame: &Frame) {
    let players = frame.players.iter().flat_map(|player| {
        let position = player.motion.position;
        [position.x, position.y, player.body.to_degrees(), player.neck.to_degrees()]
    });
    for value in [frame.ball.position.x, frame.ball.position.y].into_iter().chain(players) {
        checksum.update(&value.to_le_bytes());
    }
}

fn hash_training_run(decisions: &[DecisionRows]) -> rank::Result<u32> {
    let rows: Vec<_> = decisions.iter().flatten().collect();
    let query_ids: Vec<u64> =
        (0..).zip(decisions).flat_map(|(id, rows)| rows.iter().map(move |_| id)).collect();
    let shape = (rows.len(), rows.first().map_or(0, |(_, features)| features.len()));
    let features = Array2::from_shape_fn(shape, |(row, column)| rows[row].1[column]);
    let judgements = Judgements::new(rows.iter().map(|(label, _)| *label).collect(), &query_ids)?;
    let model = Ranker::default().fit(&DatasetBase::new(features, judgements))?;
    let mut checksum = Crc::new();
    for feature in model.get_features() {
        checksum.update(format!("{:.WEIGHT_DECIMALS$}", feature.weight).as_bytes());
    }
    Ok(checksum.sum())
}

//! Fits the value function to self-play by least-squares temporal differences, LSTD(λ).
//!
//! The value of each possession should equal the discounted value of the next one, or the reward of
//! a goal that comes first.

use std::convert::Infallible;
use std::sync::Arc;

use linfa_linalg::qr::QRInto;
use ndarray::{Array1, Array2, Axis};

use super::state_features::{FEATURE_COUNT, StateFeatures};
use super::value_function::ValueFunction;
use super::{create_training_match, map_in_parallel};
use crate::arena::series::derive_match_seed;
use crate::protocol::Frame;
use crate::rules::{PlayMode, Rules};
use crate::team::Playbook;

/// λ, the decay of the eligibility trace per cycle. Below 1, the fit bootstraps from its own
/// estimates instead of single goals, which reduces its variance.
const TRACE_DECAY: f64 = 0.98;
/// The L2 regularisation, which keeps the weights of rare features near zero.
const RIDGE_PENALTY: f64 = 0.3;

/// Why the value function cannot be fitted.
#[derive(Debug, thiserror::Error)]
pub enum ValueFitError {
    /// This many matches had no goal, so every reward is zero.
    #[error("cannot fit the value function: no goal in {0} matches; increase --games")]
    NoGoals(u32),
    /// The linear system has no solution.
    #[error("cannot fit the value function: {0}")]
    Singular(String),
}

/// Fits the value function to `match_count` matches of `playbook` against randomised opponents,
/// played in parallel. Calls `on_match_finished` after each match.
pub fn fit_value_function(
    playbook: &Arc<Playbook>,
    match_count: u32,
    seed: u64,
    on_match_finished: impl Fn() + Sync,
) -> Result<ValueFunction, ValueFitError> {
    let game_indices: Vec<_> = (0..match_count).collect();
    let accumulators = map_in_parallel(&game_indices, |game_index| {
        let mut game = create_training_match(playbook, derive_match_seed(seed, game_index));
        let mut accumulator = LstdAccumulator::new();
        let Ok(()) = game.play_out::<Infallible>(|game| {
            accumulator.add_frame(&game.stadium.frame(), game.stadium.rules());
            Ok(())
        });
        on_match_finished();
        accumulator
    });
    let mut total = LstdAccumulator::new();
    accumulators.for_each(|accumulator| total.add_sums(&accumulator));
    if total.goal_count == 0 {
        return Err(ValueFitError::NoGoals(match_count));
    }
    total.solve_weights().map_err(|error| ValueFitError::Singular(error.to_string()))
}

/// The linear system `matrix * weights = right_hand_side`. Those of several matches are summed.
struct LstdAccumulator {
    matrix: Array2<f64>,
    right_hand_side: Array1<f64>,
    previous: Option<PreviousState>,
    goal_count: u32,
}

/// The latest possession of the current episode.
struct PreviousState {
    signed_features: Array1<f64>,
    is_restart: bool,
    cycle: u32,
    /// The decayed sum of the features of this and all earlier possessions.
    eligibility_trace: Array1<f64>,
}

impl LstdAccumulator {
    fn new() -> Self {
        Self {
            matrix: Array2::zeros((FEATURE_COUNT, FEATURE_COUNT)),
            right_hand_side: Array1::zeros(FEATURE_COUNT),
            previous: None,
            goal_count: 0,
        }
    }

    /// Adds the next frame of a match.
    fn add_frame(&mut self, frame: &Frame, rules: &Rules) {
        let follows_restart = self.previous.as_ref().is_some_and(|previous| previous.is_restart);
        let (next_features, reward) = match frame.mode {
            PlayMode::Goal(side) => (None, side.get_sign()),
            PlayMode::KickOff(_) => return self.previous = None,
            // A restart counts once, however many cycles it lasts.
            mode if mode != PlayMode::PlayOn && follows_restart => return,
            _ => match StateFeatures::from_frame(frame, rules) {
                Some(state) => (Some(state.to_signed_array()), 0.0),
                None => return,
            },
        };
        let mut trace = Array1::zeros(FEATURE_COUNT);
        if let Some(PreviousState { signed_features, cycle, eligibility_trace, .. }) =
            self.previous.take()
        {
            let elapsed_cycles = frame.time.saturating_sub(cycle);
            let discount = ValueFunction::compute_discount(elapsed_cycles);
            let difference = match &next_features {
                Some(next_features) => &signed_features - &(next_features * discount),
                None => signed_features,
            };
            self.matrix += &(&eligibility_trace.view().insert_axis(Axis(1)) * &difference);
            self.right_hand_side.scaled_add(reward * discount, &eligibility_trace);
            self.goal_count += u32::from(next_features.is_none());
            trace = eligibility_trace * (discount * libm::pow(TRACE_DECAY, elapsed_cycles.into()));
        }
        self.previous = next_features.map(|signed_features| PreviousState {
            eligibility_trace: trace + &signed_features,
            signed_features,
            is_restart: frame.mode.get_awarded_side().is_some(),
            cycle: frame.time,
        });
    }

    fn add_sums(&mut self, other: &Self) {
        self.matrix += &other.matrix;
        self.right_hand_side += &other.right_hand_side;
        self.goal_count += other.goal_count;
    }

    fn solve_weights(self) -> linfa_linalg::Result<ValueFunction> {
        let matrix = &self.matrix + &(Array2::<f64>::eye(FEATURE_COUNT) * RIDGE_PENALTY);
        let solution = matrix.qr_into()?.solve_into(self.right_hand_side.insert_axis(Axis(1)))?;
        Ok(ValueFunction::from_weights(std::array::from_fn(|row| solution[(row, 0)])))
    }
}

//! The values that are constant during one search.

use super::decision_state::DecisionState;
use crate::rules::Rules;
use crate::skills::kick::Kicker;
use crate::world::KinematicState;

/// The maximum number of steps of a pass or a dribble's kick.
pub const MAX_BALL_STEPS: usize = 30;

/// The inputs of a search, and values derived from them once.
pub struct Context<'a> {
    /// The ball holder's estimate of the match.
    pub decision: &'a DecisionState,
    /// The server's parameters and player types.
    pub rules: &'a Rules,
    /// The ball holder at the root: the only player known precisely enough to compute its kicks.
    pub kicker: Kicker<'a>,
    /// The maximum change of the ball's velocity from its next kick, in metres per cycle.
    pub max_kick_acceleration: f64,
    /// The probability that an opponent can take the ball if it is held for one cycle.
    pub hold_risk: f64,
    /// The distance that the ball travels in each number of steps, per unit of initial speed.
    pub rolled: [f64; MAX_BALL_STEPS + 1],
}

impl<'a> Context<'a> {
    /// Creates the context of a search from `decision`.
    pub fn new(decision: &'a DecisionState, rules: &'a Rules) -> Self {
        let holder = &decision.our_team[decision.ball_holder];
        let kicker = Kicker {
            kinematics: KinematicState { motion: holder.motion, body: decision.body },
            ball: decision.ball,
            server: &rules.server,
            player_type: holder.get_player_type(rules),
        };
        let risks = kicker.iter_placements(&decision.their_team).map(|placement| placement.risk);
        let hold_risk = risks.fold(1.0, f64::min);
        let mut rolled = [0.0; MAX_BALL_STEPS + 1];
        for steps in 1..=MAX_BALL_STEPS {
            rolled[steps] = 1.0 + rolled[steps - 1] * rules.server.ball_decay;
        }
        let max_kick_acceleration = kicker.compute_max_acceleration();
        Self { decision, rules, kicker, max_kick_acceleration, hold_risk, rolled }
    }

    /// The fraction of its initial speed that the ball has after `steps`, which must not exceed
    /// [`MAX_BALL_STEPS`].
    pub fn compute_speed_ratio(&self, steps: usize) -> f64 {
        1.0 - self.rolled[steps] * (1.0 - self.rules.server.ball_decay)
    }
}

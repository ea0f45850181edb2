//! One step of a chain.

use serde::{Deserialize, Serialize};

use super::proximity::{
    ATTACK_SCALE, SHOT_SCALE, compute_attack_proximity, compute_goal_proximity,
};
use crate::geometry::Vector;
use crate::rules::{TEAM_SIZE, UniformNumber, pitch};

/// The free time at which a receiver's freedom is 0.5, in cycles.
const HALF_FREEDOM_CYCLES: f64 = 4.0;
/// The cosine of the angle within which two actions have the same direction: about 20°.
const SAME_DIRECTION_COSINE: f64 = 0.94;
/// Actions with the same receiver and targets within this radius, in metres, are duplicates.
const DUPLICATE_TARGET_RADIUS: f64 = 4.0;

/// The type of an [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    /// A pass to a teammate's position.
    DirectPass,
    /// A pass to a point a few metres from a teammate.
    LeadingPass,
    /// A pass into the space ahead of a teammate.
    ThroughPass,
    /// A pass from the wing into the penalty area.
    Cross,
    /// A kick to a point at which the same player touches the ball again.
    Dribble,
    /// A kick at the goal.
    Shot,
    /// A kick at maximum speed without a receiver.
    Clear,
    /// Shielding the ball for one cycle.
    Hold,
}

impl ActionKind {
    /// Whether this is one of the four kinds of pass.
    pub fn is_pass(self) -> bool {
        matches!(self, Self::DirectPass | Self::LeadingPass | Self::ThroughPass | Self::Cross)
    }

    /// [`Self::Cross`] for a pass from the wing at `origin` into the penalty area at `target`, and
    /// otherwise this kind of pass.
    pub(super) fn classify_cross(self, origin: Vector, target: Vector) -> Self {
        let is_cross = pitch::is_in_penalty_area(target, 0.0)
            && origin.x > pitch::PENALTY_AREA_X
            && origin.y.abs() > pitch::GOAL_AREA_HALF_WIDTH.max(target.y.abs());
        if is_cross { Self::Cross } else { self }
    }

    /// Whether another action can follow this kind in a chain.
    pub fn allows_successor(self) -> bool {
        self.is_pass() || self == Self::Dribble
    }

    /// Whether the kinds are equal or are both passes.
    pub fn is_same_category(self, other: Self) -> bool {
        self == other || (self.is_pass() && other.is_pass())
    }
}

/// The learned models' estimate of an action's outcome. A value is the discounted probability that
/// we score next, minus that of the opponents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The probability that our team touches the ball next; for a shot, that it scores.
    pub success_probability: f64,
    /// The value after a success.
    pub success_value: f64,
    /// The value after a failure.
    pub failure_value: f64,
}

impl Prediction {
    /// The expected value of the action.
    pub fn compute_value(&self) -> f64 {
        self.failure_value + self.success_probability * (self.success_value - self.failure_value)
    }
}

/// An action of the ball holder, with its predicted outcome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// The type of the action.
    pub kind: ActionKind,
    /// The player that executes it.
    pub actor: UniformNumber,
    /// The ball holder after the action: the actor, unless this is a pass.
    pub receiver: UniformNumber,
    /// The ball's position before the action.
    pub origin: Vector,
    /// The point at which the ball is next touched or crosses the goal line.
    pub target: Vector,
    /// The ball's initial speed, in metres per cycle.
    pub speed: f64,
    /// Whether a first touch must precede the kick.
    pub two_touches: bool,
    /// The duration in cycles, including a first touch.
    pub cycles: f64,
    /// The success probability if every opponent intercepts as early as it can.
    pub chance: f64,
    /// The success probability in actual play, if there is a calibrated model of it.
    #[serde(rename = "odds")]
    pub calibrated_probability: Option<f64>,
    /// The point at which the ball is lost if the action fails.
    #[serde(rename = "loss")]
    pub loss_point: Vector,
    /// The cycles between the reception and the arrival of the first opponent.
    #[serde(rename = "space")]
    pub free_cycles: f64,
    /// For a root action, the cycles since the ball holder observed its direction.
    #[serde(rename = "staleness")]
    pub observation_age: f64,
    /// The quality of the best shooting lane from the target, from 0 to 1.
    #[serde(rename = "opening")]
    pub goal_openness: f64,
    /// The number of opponents that are nearer to their goal than the target is.
    #[serde(rename = "defenders")]
    pub defender_count: f64,
    /// For a root action, the number of teammates nearer to our goal than the loss point is.
    #[serde(rename = "cover")]
    pub cover_count: f64,
    /// The learned models' estimate. The search makes it if the ranker weights a feature of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prediction: Option<Prediction>,
}

impl Action {
    /// The prediction, or zeros if there is none.
    pub fn get_prediction(&self) -> Prediction {
        self.prediction.unwrap_or_default()
    }

    /// Whether play can continue from both actions, and would hardly differ.
    pub(super) fn is_duplicate_of(&self, other: &Self) -> bool {
        self.kind.allows_successor()
            && other.kind.allows_successor()
            && self.receiver == other.receiver
            && self.target.distance(other.target) < DUPLICATE_TARGET_RADIUS
    }

    /// The calibrated success probability, or `chance` if there is none.
    pub fn get_calibrated_probability(&self) -> f64 {
        self.calibrated_probability.unwrap_or(self.chance)
    }

    /// The ball's initial velocity.
    pub fn get_velocity(&self) -> Vector {
        self.get_direction() * self.speed
    }

    fn get_direction(&self) -> Vector {
        (self.target - self.origin).to_unit_vector()
    }

    /// The target's squared proximity to the opponents' goal, on a scale of 22 m.
    pub fn compute_attack_proximity(&self) -> f64 {
        compute_attack_proximity(self.target)
    }

    /// The target's squared proximity to the opponents' goal, on a scale of 9 m.
    pub fn compute_shot_proximity(&self) -> f64 {
        compute_goal_proximity(self.target, SHOT_SCALE).powi(2)
    }

    /// The target's proximity to our goal, on a scale of 22 m.
    pub fn compute_own_goal_proximity(&self) -> f64 {
        compute_goal_proximity(-self.target, ATTACK_SCALE)
    }

    /// The receiver's free time, mapped to the range from 0 to 1.
    pub fn compute_freedom(&self) -> f64 {
        self.free_cycles / (self.free_cycles + HALF_FREEDOM_CYCLES)
    }

    /// 1 if only the goalie defends, and about half as much with each further defender.
    pub fn compute_breakthrough(&self) -> f64 {
        let field_defenders = (self.defender_count - 1.0).max(0.0);
        1.0 / (1.0 + field_defenders * (1.0 + field_defenders) / 2.0)
    }

    /// The fraction of the opponents that are further from their goal than the target is.
    pub fn compute_bypassed_fraction(&self) -> f64 {
        1.0 - self.defender_count / TEAM_SIZE as f64
    }

    /// Whether `other` has the same category, receiver and direction. A hold is similar to nothing.
    pub fn is_similar_to(&self, other: &Self) -> bool {
        self.kind.is_same_category(other.kind)
            && self.kind != ActionKind::Hold
            && self.receiver == other.receiver
            && self.get_direction().dot(other.get_direction()) > SAME_DIRECTION_COSINE
    }
}

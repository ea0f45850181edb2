//! An executed action with its outcome, in a form that can be predicted with other constants.

use serde::Serialize;

use crate::planner::{Action, ActionKind, BallTrajectory, Context, OpponentResponseModel, State};
use crate::world::reach::ReachModelBatch;

/// A group of action kinds that share calibration constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionCategory {
    /// The four kinds of pass.
    Pass,
    /// Dribbles.
    Dribble,
    /// Shots.
    Shot,
}

impl ActionCategory {
    /// Every category.
    pub(crate) const ALL: [Self; 3] = [Self::Pass, Self::Dribble, Self::Shot];

    /// The category of `kind`; `None` for holds and clearances, which are not calibrated.
    pub(crate) fn from_kind(kind: ActionKind) -> Option<Self> {
        match kind {
            ActionKind::Dribble => Some(Self::Dribble),
            ActionKind::Shot => Some(Self::Shot),
            _ => kind.is_pass().then_some(Self::Pass),
        }
    }

    /// The name of the category in reports.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Dribble => "dribble",
            Self::Shot => "shot",
        }
    }
}

/// A root action that was executed, and whether it succeeded.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The action, with the shipped estimates.
    pub action: Action,
    /// The category of the action.
    pub category: ActionCategory,
    /// Whether a shot scored, or the team regained the ball before an opponent touched it.
    pub succeeded: bool,
    trajectory: BallTrajectory,
    opponents: ReachModelBatch,
    /// The part of the calibrated probability that does not depend on the response model: the
    /// risks of a first touch and of the ball going out of play.
    independent_factor: f64,
}

impl Trial {
    /// Records the outcome of a root `action` of the search in `context`. Returns `None` for an
    /// action that has no calibrated probability.
    pub fn from_outcome(context: &Context, action: Action, succeeded: bool) -> Option<Self> {
        let category = ActionCategory::from_kind(action.kind)?;
        let state = State::create_root(context);
        let steps = (action.cycles as u32).checked_sub(action.two_touches.into())?;
        let trajectory = match category {
            ActionCategory::Dribble => {
                state.build_dribble_trajectory(context, action.get_velocity(), steps)
            }
            _ => state.flight(context, action.get_velocity(), steps, action.two_touches),
        };
        let independent_factor = action.calibrated_probability?
            / trajectory.contest(&state.opponents)?.calibrated_probability?;
        let opponents = state.opponents;
        Some(Self { action, category, succeeded, trajectory, opponents, independent_factor })
    }

    /// The calibrated probability of this pass or dribble if the opponents follow `response`.
    pub fn predict_success(&self, response: OpponentResponseModel) -> f64 {
        let estimate = BallTrajectory { response, ..self.trajectory }.contest(&self.opponents);
        let probability = estimate.and_then(|estimate| estimate.calibrated_probability);
        probability.unwrap_or(0.0) * self.independent_factor
    }
}

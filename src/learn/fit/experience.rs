//! The training samples of one match.

use crate::planner::prediction::{ACTION_INPUT_COUNT, PLAYER_INPUT_COUNT, TRANSITION_OUTPUT_COUNT};
use crate::rules::Side;

/// The samples of one match, from which the predictors are fitted.
#[derive(Default)]
pub(super) struct Experience {
    /// In order of time. An episode ends at a goal or a truncation.
    pub(super) events: Vec<Event>,
    pub(super) actions: Vec<ActionSample>,
    pub(super) transitions: Vec<TransitionSample>,
}

impl Experience {
    /// Appends the episodes of `other`.
    pub(super) fn append_episodes(&mut self, mut other: Self) {
        other.actions.iter_mut().for_each(|action| action.next_event += self.events.len());
        self.events.append(&mut other.events);
        self.actions.append(&mut other.actions);
        self.transitions.append(&mut other.transitions);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub time: u32,
    pub kind: EventKind,
}

#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "nearly all events are possessions")]
pub(super) enum EventKind {
    /// A team kicks the ball, or is awarded a restart.
    Possession {
        side: Side,
        inputs: [f32; ACTION_INPUT_COUNT],
        /// Whether the action was sampled. What follows is then not the return of the policy.
        is_exploratory: bool,
    },
    Goal(Side),
    /// What follows is unknown.
    Truncation,
}

#[derive(Clone, Copy)]
pub(super) struct ActionSample {
    pub side: Side,
    pub time: u32,
    /// The inputs as the player estimated them.
    pub inputs: [f32; ACTION_INPUT_COUNT],
    pub is_shot: bool,
    /// Whether the team touched the ball next, or was awarded the restart.
    pub has_kept_ball: bool,
    /// The index of the first event after the action.
    pub next_event: usize,
    /// The probability from the planner's fixed formula, for comparison.
    pub formula_probability: f32,
}

impl ActionSample {
    /// For a shot, whether it scored; for any other action, whether it kept the ball.
    pub fn is_success(&self, events: &[Event]) -> bool {
        if !self.is_shot {
            return self.has_kept_ball;
        }
        matches!(events[self.next_event].kind, EventKind::Goal(side) if side == self.side)
    }
}

/// One player's change during a successful action.
#[derive(Clone, Copy)]
pub(super) struct TransitionSample {
    pub inputs: [f32; PLAYER_INPUT_COUNT],
    pub targets: [f32; TRANSITION_OUTPUT_COUNT],
    /// The metres per unit of the first two targets, which are the displacement.
    pub displacement_unit: f32,
    pub is_teammate: bool,
    /// Whether this is a field player near the ball at the reception of a pass.
    pub is_reported: bool,
}

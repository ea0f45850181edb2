//! λ-returns: the targets of the value networks.

use super::experience::{ActionSample, Event, EventKind};
use crate::planner::Predictors;
use crate::planner::prediction::{Network, SUCCESS_OUTPUTS, compute_logistic};
use crate::rules::Side;

/// For each event of a match, the discounted probabilities that the left and that the right team
/// score next.
pub(super) struct Returns<'a> {
    events: &'a [Event],
    values: Vec<Option<[f32; 2]>>,
}

impl<'a> Returns<'a> {
    /// Computes the returns backwards in time. With a `trace_decay` of 1 they are the actual goals.
    pub fn compute(events: &'a [Event], state_value: &Network, trace_decay: f64) -> Self {
        let mut returns = Self { events, values: vec![None; events.len()] };
        for (index, event) in events.iter().enumerate().rev() {
            returns.values[index] = match event.kind {
                EventKind::Truncation => None,
                EventKind::Goal(side) => Some(orient_values([1.0, 0.0], side)),
                EventKind::Possession { side, ref inputs, .. } => {
                    let outputs = state_value.compute_outputs(inputs);
                    let estimate = SUCCESS_OUTPUTS.map(|index| compute_logistic(outputs[index]));
                    let target = returns.get_state_target(index);
                    let cycles = events[index + 1].time.saturating_sub(event.time);
                    let weight = libm::pow(trace_decay, cycles.into()) as f32;
                    let blend = |team: usize| {
                        estimate[team]
                            + weight * (target.unwrap_or(estimate)[team] - estimate[team])
                    };
                    Some(orient_values([blend(0), blend(1)], side))
                }
            };
        }
        returns
    }

    /// The target of the possession at `index`, its own team first. `None` for any other event, and
    /// if the policy's return is unknown.
    pub fn get_state_target(&self, index: usize) -> Option<[f32; 2]> {
        let Event { time, kind: EventKind::Possession { side, is_exploratory: false, .. } } =
            self.events[index]
        else {
            return None;
        };
        self.discount_return(index + 1, time, side)
    }

    /// The return after `action`, its own team first.
    pub fn get_action_target(&self, action: &ActionSample) -> Option<[f32; 2]> {
        self.discount_return(action.next_event, action.time, action.side)
    }

    fn discount_return(&self, index: usize, time: u32, side: Side) -> Option<[f32; 2]> {
        let discount = Predictors::compute_discount(self.events[index].time.saturating_sub(time));
        Some(orient_values(self.values[index]?, side).map(|value| value * discount as f32))
    }
}

/// Converts between the orders left, right and `side`, opponent.
fn orient_values([first, second]: [f32; 2], side: Side) -> [f32; 2] {
    if side == Side::Left { [first, second] } else { [second, first] }
}

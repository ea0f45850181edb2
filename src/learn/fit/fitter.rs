//! Trains the four networks on the most recent matches.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::experience::{EventKind, Experience};
use super::report::{FitReport, evaluate_predictors};
use super::returns::Returns;
use super::training::{Example, Loss, Schedule, select_blend, train_network};
use crate::planner::Predictors;
use crate::planner::prediction::{FAILURE_OUTPUTS, Network, SUCCESS_OUTPUTS};

/// One match of this many is held out, beginning with the second.
const HELD_OUT_PERIOD: usize = 10;
/// The number of matches that are kept. One takes about 3 MB.
const MAX_MATCH_COUNT: usize = 1500;
/// The examples drawn for a network, per action in the matches added since the last fit.
const DRAWS_PER_NEW_ACTION: usize = 15;
/// How often the state value's targets are computed again during one fit.
const SWEEP_COUNT: usize = 4;
/// λ per cycle in the targets of the state value. A lower one trusts the network earlier, for less
/// variance and more bias.
const STATE_TRACE_DECAY: f64 = 0.95;
/// The same for the action value, which must resolve small differences.
const ACTION_TRACE_DECAY: f64 = 0.9;
/// The same for the held-out targets of the state value, which should hardly depend on the network.
const HELD_OUT_TRACE_DECAY: f64 = 0.98;
const MAX_LEARNING_RATE: f32 = 1e-3;

/// Why the predictors cannot be fitted.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FitError {
    /// Only this many matches contain an action.
    #[error(
        "cannot fit the predictors: {0} matches contain an action; at least 2 are needed, because one is held out"
    )]
    TooFewMatches(usize),
}

/// Holds the samples of recent matches, and fits predictors to them.
#[derive(Default)]
pub struct Fitter {
    /// Oldest first, each with whether it is held out.
    matches: VecDeque<(Experience, bool)>,
    added_match_count: usize,
    new_action_count: usize,
}

impl Fitter {
    /// One match to train on, and one to hold out.
    pub const MIN_MATCH_COUNT: u32 = 2;

    /// Adds the samples of one match, and returns false if it has no action. Beyond 1,500 matches
    /// the oldest is dropped.
    pub(super) fn add_experience(&mut self, experience: Experience) -> bool {
        if experience.actions.is_empty() {
            return false;
        }
        self.new_action_count += experience.actions.len();
        self.matches.push_back((experience, self.added_match_count % HELD_OUT_PERIOD == 1));
        self.added_match_count += 1;
        if self.matches.len() > MAX_MATCH_COUNT {
            self.matches.pop_front();
        }
        true
    }

    /// Continues to train `predictors`, and reports their held-out errors before and after.
    pub fn fit_predictors(
        &mut self,
        predictors: &mut Predictors,
        seed: u64,
    ) -> Result<FitReport, FitError> {
        let new_action_count = std::mem::take(&mut self.new_action_count);
        let [training, held_out]: [Vec<&Experience>; 2] = [false, true].map(|expected| {
            let selected = self.matches.iter().filter(|(_, is_held_out)| *is_held_out == expected);
            selected.map(|(experience, _)| experience).collect()
        });
        if held_out.is_empty() {
            return Err(FitError::TooFewMatches(self.matches.len()));
        }
        let action_count: usize = training.iter().map(|game| game.actions.len()).sum();
        let schedule = Schedule {
            sample_count: DRAWS_PER_NEW_ACTION * new_action_count.min(action_count),
            learning_rate: MAX_LEARNING_RATE,
            seed,
        };
        let before = evaluate_predictors(predictors, &held_out);
        let split = Split { training, held_out };
        let Predictors { transition, success, action_value, state_value } = predictors;
        rayon::join(
            || {
                split.fit_state_value(state_value, schedule);
                let state_value = &*state_value;
                split.fit_network(action_value, Loss::CrossEntropy, schedule, |game| {
                    list_action_returns(game, state_value)
                });
            },
            || {
                split.fit_network(success, Loss::CrossEntropy, schedule, list_outcomes);
                split.fit_network(transition, Loss::Absolute, schedule, list_transitions);
            },
        );
        Ok(FitReport {
            training_match_count: split.training.len(),
            held_out_match_count: split.held_out.len(),
            action_count,
            before,
            after: evaluate_predictors(predictors, &split.held_out),
        })
    }
}

/// The matches of one fit.
struct Split<'a> {
    training: Vec<&'a Experience>,
    held_out: Vec<&'a Experience>,
}

impl<'a> Split<'a> {
    /// Trains `network` on the examples that `list_examples` gives for each match.
    fn fit_network(
        &self,
        network: &mut Network,
        loss: Loss,
        schedule: Schedule,
        list_examples: impl Fn(&'a Experience) -> Vec<Example<'a>> + Sync,
    ) {
        let mut trained = network.clone();
        train_network(
            &mut trained,
            &collect_examples(&self.training, &list_examples),
            loss,
            schedule,
        );
        *network = select_blend(
            network,
            &trained,
            &collect_examples(&self.held_out, &list_examples),
            loss,
        );
    }

    /// Fitted TD(λ): each sweep regresses on the returns that the previous sweep's network gives.
    fn fit_state_value(&self, network: &mut Network, schedule: Schedule) {
        let mut trained = network.clone();
        for sweep in 0..SWEEP_COUNT {
            let examples = collect_examples(&self.training, |game| {
                list_states(game, &trained, STATE_TRACE_DECAY)
            });
            let schedule = Schedule {
                sample_count: schedule.sample_count / SWEEP_COUNT,
                seed: schedule.seed.wrapping_add(sweep as u64),
                ..schedule
            };
            train_network(&mut trained, &examples, Loss::CrossEntropy, schedule);
        }
        let held_out = collect_examples(&self.held_out, |game| {
            list_states(game, &trained, HELD_OUT_TRACE_DECAY)
        });
        *network = select_blend(network, &trained, &held_out, Loss::CrossEntropy);
    }
}

fn collect_examples<'a>(
    matches: &[&'a Experience],
    list_examples: impl Fn(&'a Experience) -> Vec<Example<'a>> + Sync,
) -> Vec<Example<'a>> {
    matches.par_iter().flat_map_iter(|game| list_examples(game)).collect()
}

fn list_transitions(game: &Experience) -> Vec<Example<'_>> {
    game.transitions.iter().map(|sample| Example::new(&sample.inputs, 0, &sample.targets)).collect()
}

fn list_outcomes(game: &Experience) -> Vec<Example<'_>> {
    let actions = game.actions.iter();
    actions
        .map(|action| Example::new(&action.inputs, 0, &[action.is_success(&game.events).into()]))
        .collect()
}

fn list_states<'a>(
    game: &'a Experience,
    state_value: &Network,
    trace_decay: f64,
) -> Vec<Example<'a>> {
    let returns = Returns::compute(&game.events, state_value, trace_decay);
    let examples = game.events.iter().enumerate().filter_map(|(index, event)| {
        let EventKind::Possession { inputs, .. } = &event.kind else { return None };
        Some(Example::new(inputs, SUCCESS_OUTPUTS[0], &returns.get_state_target(index)?))
    });
    examples.collect()
}

fn list_action_returns<'a>(game: &'a Experience, state_value: &Network) -> Vec<Example<'a>> {
    let returns = Returns::compute(&game.events, state_value, ACTION_TRACE_DECAY);
    let examples = game.actions.iter().filter_map(|action| {
        let [first_output, _] = match action.is_success(&game.events) {
            true if action.is_shot => return None,
            true => SUCCESS_OUTPUTS,
            false => FAILURE_OUTPUTS,
        };
        Some(Example::new(&action.inputs, first_output, &returns.get_action_target(action)?))
    });
    examples.collect()
}

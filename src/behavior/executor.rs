//! Selects the ball holder's action with the planner, and tracks it across cycles. Every behaviour
//! that plays the ball uses it through the context.

use serde::{Deserialize, Serialize};

use super::action_command::select_action_command;
use super::output::{BehaviorOutput, PassAnnouncement, get_forward_scan_centre};
use crate::planner::{
    Action, ActionKind, Chain, DecisionState, Planner, Restrictions, select_diverse_chains,
};
use crate::skills::kick::Kicker;
use crate::world::WorldModel;

/// Cycles after its last selection for which an action counts as in progress.
const INTENTION_TIMEOUT: u32 = 8;
/// Consecutive holds after which holding is not a candidate. Against a team that does not press, it
/// always scores as safe, and would continue until the referee drops the ball.
const MAX_HOLD_CYCLES: u32 = 10;

/// A decision of the ball holder, recorded for inspection or learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The planner's input.
    #[serde(rename = "situation")]
    pub decision_state: DecisionState,
    /// The best chain for each first action, by descending score. The first was selected.
    pub chains: Vec<Chain>,
    /// The number of nodes that the search generated.
    pub node_count: usize,
}

/// An action that a player executed for one cycle, recorded to fit the predictors.
#[derive(Clone, Debug)]
pub(crate) struct ExecutedAction {
    pub decision_state: DecisionState,
    pub action: Action,
    /// Whether the action was sampled, in place of the best one.
    pub is_exploratory: bool,
}

/// The action in progress.
#[derive(Clone, Copy, Debug)]
struct Intention {
    action: Action,
    selection_cycle: u32,
}

/// A forced hold or dribble that lasts several cycles.
#[derive(Clone, Copy, Debug)]
struct Commitment {
    action: Action,
    last_cycle: u32,
}

/// The state of one player's play with the ball.
#[derive(Clone, Debug, Default)]
pub(crate) struct ActionExecutor {
    intention: Option<Intention>,
    consecutive_hold_count: u32,
    /// An action that replaces the planner's selection, until the ball is released.
    pub forced_action: Option<Action>,
    commitment: Option<Commitment>,
    /// Whether decisions are stored in `last_decision`.
    pub records_decisions: bool,
    pub last_decision: Option<Box<Decision>>,
    /// Whether executed actions are stored in `last_action`.
    pub records_actions: bool,
    pub last_action: Option<Box<ExecutedAction>>,
    /// A uniform sample from 0 to 1 that selects this cycle's action among the leading ones.
    pub exploration_sample: Option<f64>,
}

impl ActionExecutor {
    pub fn get_decision_state(&self, world: &WorldModel) -> DecisionState {
        let intention = self
            .intention
            .filter(|intention| world.cycle - intention.selection_cycle <= INTENTION_TIMEOUT);
        let mut restrictions = Restrictions::from_play_mode(world.referee.mode);
        restrictions.no_waiting |= self.consecutive_hold_count >= MAX_HOLD_CYCLES;
        DecisionState::from_world(world, restrictions, intention.map(|intention| intention.action))
    }

    /// Forces `action` at the next decision. A hold or dribble lasts several cycles: after only one
    /// the player could still play the action that it preferred, so the delay would seem free.
    pub fn commit_to_action(&mut self, action: Action, current_cycle: u32) {
        /// Cycles that a forced hold lasts.
        const FORCED_HOLD_CYCLES: u32 = 3;
        /// Cycles that a forced dribble lasts at most.
        const MAX_FORCED_DRIBBLE_CYCLES: u32 = 5;
        let duration = match action.kind {
            ActionKind::Hold => Some(FORCED_HOLD_CYCLES),
            ActionKind::Dribble => Some(MAX_FORCED_DRIBBLE_CYCLES.min(action.cycles as u32)),
            _ => None,
        };
        self.forced_action = Some(action);
        self.commitment =
            duration.map(|cycles| Commitment { action, last_cycle: current_cycle + cycles });
    }

    /// Executes one cycle of the forced action, or else of the planner's best.
    pub fn execute_next_action(
        &mut self,
        world: &WorldModel,
        planner: &Planner,
        decision_state: &DecisionState,
    ) -> BehaviorOutput {
        /// The attention centre's fraction of the way from the action's target to the space ahead.
        const FORWARD_SCAN_WEIGHT: f64 = 0.5;
        let must_release = decision_state.restrictions.must_release;
        let explored_action = self.sample_action(world, planner, decision_state);
        if let Some(action) = explored_action {
            self.commit_to_action(action, world.cycle);
        }
        let forced_action = self.forced_action.take();
        let committed_action =
            forced_action.or_else(|| self.continue_commitment(world, planner, decision_state));
        let actions = match committed_action {
            Some(action) => vec![action],
            None => self.select_best_chain(world, planner, decision_state),
        };
        let Some(&action) = actions.first() else {
            return kick_without_action(world, must_release);
        };
        let (command, is_released) = select_action_command(world, &action, must_release);
        if self.records_actions {
            let (decision_state, is_exploratory) =
                (decision_state.clone(), explored_action.is_some());
            self.last_action =
                Some(Box::new(ExecutedAction { decision_state, action, is_exploratory }));
        }
        let is_hold = action.kind == ActionKind::Hold;
        self.consecutive_hold_count = if is_hold { self.consecutive_hold_count + 1 } else { 0 };
        let is_in_progress = action.kind == ActionKind::Dribble || !is_released;
        self.intention =
            is_in_progress.then_some(Intention { action, selection_cycle: world.cycle });
        if forced_action.is_some() && action.two_touches && !is_released {
            self.forced_action = Some(Action { two_touches: false, ..action });
        }
        let forward = get_forward_scan_centre(world);
        let centre =
            if is_hold { forward } else { action.target.lerp(forward, FORWARD_SCAN_WEIGHT) };
        let next_pass =
            actions.get(1).filter(|next| next.kind.is_pass() && planner.has_lookahead());
        let announcement = PassAnnouncement {
            next_receiver: next_pass.map(|next| next.receiver),
            ..PassAnnouncement::from_action(&action, is_released)
        };
        BehaviorOutput {
            pass: action.kind.is_pass().then_some(announcement),
            ..BehaviorOutput::scan_around(command, centre)
        }
    }

    /// The action that `exploration_sample` selects among dissimilar leading ones, unless another
    /// action is forced.
    fn sample_action(
        &self,
        world: &WorldModel,
        planner: &Planner,
        decision_state: &DecisionState,
    ) -> Option<Action> {
        /// The number of actions among which one is sampled.
        const CANDIDATE_COUNT: usize = 12;
        let sample = self.exploration_sample.filter(|_| self.forced_action.is_none())?;
        let chains = planner.search_chains(decision_state, &world.rules).get_ranked_chains();
        let candidates = select_diverse_chains(&chains, CANDIDATE_COUNT);
        candidates.get((sample * candidates.len() as f64) as usize).map(|chain| chain.outlook.first)
    }

    /// The best action that continues a forced hold or dribble, while the commitment lasts.
    fn continue_commitment(
        &self,
        world: &WorldModel,
        planner: &Planner,
        decision_state: &DecisionState,
    ) -> Option<Action> {
        let committed =
            self.commitment.filter(|commitment| world.cycle <= commitment.last_cycle)?.action;
        let chains = planner.search_chains(decision_state, &world.rules).get_ranked_chains();
        chains.iter().map(|chain| chain.outlook.first).find(|action| {
            action.is_similar_to(&committed)
                || (action.kind == ActionKind::Hold && committed.kind == ActionKind::Hold)
        })
    }

    /// The actions of the best chain; empty if there is none.
    fn select_best_chain(
        &mut self,
        world: &WorldModel,
        planner: &Planner,
        decision_state: &DecisionState,
    ) -> Vec<Action> {
        if self.records_decisions {
            let (chains, node_count) = planner.list_chains(decision_state, &world.rules);
            let best_actions = chains.first().map_or_else(Vec::new, |chain| chain.actions.clone());
            self.last_decision = Some(Box::new(Decision {
                decision_state: decision_state.clone(),
                chains,
                node_count,
            }));
            return best_actions;
        }
        let plan = planner.search_chains(decision_state, &world.rules);
        plan.get_best_chain().map_or_else(Vec::new, |chain| chain.actions)
    }
}

/// With no candidate action, slows the ball as far as possible, or kicks it towards the centre mark
/// if it `must_release`.
fn kick_without_action(world: &WorldModel, must_release: bool) -> BehaviorOutput {
    /// Ball speed of the release, in metres per cycle.
    const RELEASE_SPEED: f64 = 2.0;
    let velocity = -world.ball.get_position().to_unit_vector()
        * if must_release { RELEASE_SPEED } else { 0.0 };
    BehaviorOutput::watch_ball(world, Kicker::from_world(world).build_kick(velocity))
}

//! The configuration that all agents of a team share.

use crate::behavior::policy::SetPlayPolicy;
use crate::behavior::{BehaviorSet, PositioningPolicy};
use crate::planner::{Evaluator, Planner, SearchLimits};
use crate::tactics::{MatchPlan, SetPlays, Tactics};

/// A team's configuration, which is immutable during a match. Its players share nothing else,
/// except through `say`.
#[derive(Clone)]
pub struct Playbook {
    /// The formations and settings.
    pub tactics: Tactics,
    /// The formations and routines at restarts.
    pub set_plays: SetPlays,
    /// The player types, the substitutions and the switches of tactics.
    pub match_plan: MatchPlan,
    /// The ball holder's action-chain planner.
    pub planner: Planner,
    /// The policy for free kicks near the opponents' goal.
    pub free_kick_policy: SetPlayPolicy,
    /// The learned offsets of the players without the ball.
    pub positioning_policy: PositioningPolicy,
    /// Custom behaviours, which run before the built-in ones. Each player gets its own clone.
    pub behaviors: BehaviorSet,
}

impl Playbook {
    /// A playbook with the built-in policies, and without set plays, a match plan and custom
    /// behaviours.
    pub fn new(tactics: Tactics, evaluator: Evaluator) -> Self {
        let limits = SearchLimits {
            depth: tactics.settings.search_depth,
            nodes: tactics.settings.search_nodes,
        };
        Self {
            tactics,
            set_plays: SetPlays::default(),
            match_plan: MatchPlan::default(),
            planner: Planner::new(evaluator, limits),
            free_kick_policy: SetPlayPolicy::default(),
            positioning_policy: PositioningPolicy::default(),
            behaviors: BehaviorSet::default(),
        }
    }
}

//! The built-in behaviours, in priority order.

use super::ball_holder::BallHolder;
use super::ball_search::BallSearch;
use super::context::BehaviorContext;
use super::defence::Defence;
use super::formation_blend::update_formation_blend;
use super::free_kick::Siege;
use super::goalie::Goalie;
use super::goalie_distribution::GoalieDistribution;
use super::idle::Idle;
use super::intercept::Intercept;
use super::interface::Behavior;
use super::line_up::LineUp;
use super::output::BehaviorOutput;
use super::pass_reception::PassReception;
use super::policy::PolicyChoice;
use super::set_play::attack::SetPlayAttack;
use super::set_play::defence::SetPlayDefence;
use super::set_play::taker::SetPlayTaker;
use super::set_play::tracking::update_plan;
use super::shootout::Shootout;
use super::support::Support;
use super::tackle::Tackle;
use crate::protocol::Command;

/// One player's built-in behaviours. Only those with state have a field.
#[derive(Clone, Debug, Default)]
pub(crate) struct BuiltInBehaviors {
    set_play_taker: SetPlayTaker,
    goalie: Goalie,
    siege: Siege,
    support: Support,
}

impl BuiltInBehaviors {
    /// Keeps the shared state current in a cycle in which a custom behaviour returned `output`.
    pub fn record_override(context: &mut BehaviorContext, output: &BehaviorOutput) {
        let world = context.world;
        update_formation_blend(context);
        context.state.has_taken_set_play |= matches!(output.command, Command::Kick { .. })
            && world.referee.mode.get_set_play_taker() == Some(world.side)
            && world.can_kick();
    }

    /// Removes and returns the last choice that this player made with a free-kick policy.
    pub fn take_policy_choice(&mut self) -> Option<Box<PolicyChoice>> {
        self.set_play_taker.free_kick.last_choice.take()
    }
}

impl Behavior for BuiltInBehaviors {
    fn observe(&mut self, context: &mut BehaviorContext) {
        update_plan(context);
        self.set_play_taker.observe(context);
        self.siege.observe(context);
    }

    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        // The experiments' methods replace all other play, the formations included.
        if let Some(output) = self.set_play_taker.free_kick.act(context) {
            return Some(output);
        }
        update_formation_blend(context);
        // Each behaviour relies on those above it having fallen through.
        Idle.act(context)
            .or_else(|| LineUp.act(context))
            .or_else(|| BallSearch.act(context))
            .or_else(|| Shootout.act(context))
            .or_else(|| GoalieDistribution.act(context))
            .or_else(|| self.set_play_taker.act(context))
            .or_else(|| self.goalie.act(context))
            .or_else(|| BallHolder.act(context))
            .or_else(|| Tackle.act(context))
            .or_else(|| Intercept.act(context))
            .or_else(|| SetPlayDefence.act(context))
            .or_else(|| PassReception.act(context))
            .or_else(|| SetPlayAttack.act(context))
            .or_else(|| self.siege.act(context))
            .or_else(|| self.support.act(context))
            .or_else(|| Defence.act(context))
    }
}

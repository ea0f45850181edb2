//! The input of a behaviour.

use super::executor::ActionExecutor;
use super::offset::policy::PositioningPolicy;
use super::offset::threat_cache::ThreatCache;
use super::output::BehaviorOutput;
use super::phase;
use super::policy::SetPlayPolicy;
use super::set_play::plan::SetPlayPlan;
use crate::geometry::{Vector, inverse_lerp};
use crate::planner::{Action, DecisionState, Planner};
use crate::rules::UniformNumber;
use crate::skills::run;
use crate::tactics::{
    Formation, HomePositions, Role, SetPlays, Settings, Tactics, get_formation_index,
};
use crate::world::WorldModel;

/// The part of one player's state that all of its behaviours use.
#[derive(Clone, Debug, Default)]
pub(crate) struct AgentState {
    /// The weight of the attack formation against the defence formation, from 0 to 1.
    pub formation_blend: f64,
    /// Whether this player took the last set play, and nobody has touched the ball since.
    pub has_taken_set_play: bool,
    pub executor: ActionExecutor,
    pub set_play: Option<Box<SetPlayPlan>>,
    pub threat_cache: ThreatCache,
}

/// One player's world model and the team's data, for one cycle. Positions are in metres, in the
/// frame in which the team attacks +x.
pub struct BehaviorContext<'a> {
    /// The player's world model.
    pub world: &'a WorldModel,
    /// The team's formations and settings.
    pub tactics: &'a Tactics,
    /// The team's action-chain planner.
    pub planner: &'a Planner,
    pub(crate) set_plays: &'a SetPlays,
    pub(crate) free_kick_policy: &'a SetPlayPolicy,
    pub(crate) positioning_policy: &'a PositioningPolicy,
    pub(crate) state: &'a mut AgentState,
}

impl<'a> BehaviorContext<'a> {
    /// The team's settings.
    pub fn get_settings(&self) -> &'a Settings {
        &self.tactics.settings
    }

    /// This player's role.
    pub fn get_role(&self) -> Role {
        self.get_teammate_role(self.world.uniform_number)
    }

    /// The role of the teammate with `uniform_number`.
    #[inline]
    pub fn get_teammate_role(&self, uniform_number: UniformNumber) -> Role {
        self.get_settings().roles[get_formation_index(uniform_number, self.world.our_team.goalie)]
    }

    /// Whether play is on, the ball's position is known, and this player can move.
    pub fn is_open_play(&self) -> bool {
        phase::is_play_on(self.world) && !self.world.ball.is_lost() && !self.world.me.is_frozen()
    }

    /// Whether our team is expected to touch the ball next in open play.
    pub fn has_possession(&self) -> bool {
        phase::has_possession(self.world)
    }

    /// False after this player has taken a set play, until another player touches the ball.
    pub fn may_touch_ball(&self) -> bool {
        !self.state.has_taken_set_play
    }

    /// This player's home position for a ball at `ball`.
    pub fn get_home_position(&self, ball: Vector) -> Vector {
        let Tactics { attack, defence, .. } = self.tactics;
        let index = get_formation_index(self.world.uniform_number, self.world.our_team.goalie);
        match self.state.formation_blend {
            1.0 => attack.get_home_position(ball, index),
            blend => (defence.get_home_position(ball, index))
                .lerp(attack.get_home_position(ball, index), blend),
        }
    }

    /// All home positions for a ball at `ball`, between the defence and the attack formation.
    pub fn get_home_positions(&self, ball: Vector) -> HomePositions {
        let Tactics { attack, defence, .. } = self.tactics;
        match self.state.formation_blend {
            0.0 => self.get_formation_positions(defence, ball),
            1.0 => self.get_formation_positions(attack, ball),
            blend => {
                let (from, to) = (
                    self.get_formation_positions(defence, ball),
                    self.get_formation_positions(attack, ball),
                );
                std::array::from_fn(|index| from[index].lerp(to[index], blend))
            }
        }
    }

    /// The positions of `formation` for a ball at `ball`, by uniform number. A formation's first
    /// entry is the goalie's, so a goalie with another number swaps entries with number 1.
    pub fn get_formation_positions(&self, formation: &Formation, ball: Vector) -> HomePositions {
        let mut positions = formation.get_home_positions(ball);
        positions.swap(0, self.world.our_team.goalie.index());
        positions
    }

    /// The dash power that the player's stamina allows for a run with `urgency` from 0 to 1.
    pub fn select_dash_power(&self, urgency: f64) -> f64 {
        /// Stamina above the reserve from which a player dashes at full power.
        const FULL_POWER_STAMINA_MARGIN: f64 = 800.0;
        /// The fraction of its recovery rate that a tired player spends, so that it still recovers.
        const TIRED_POWER_RATIO: f64 = 0.6;
        let (settings, world) = (self.get_settings(), self.world);
        let reserve =
            settings.idle_reserve + (settings.urgent_reserve - settings.idle_reserve) * urgency;
        let min_power = TIRED_POWER_RATIO * world.me.player_type.stamina_inc_max;
        min_power
            + (world.get_server_params().max_dash_power - min_power)
                * inverse_lerp(
                    run::compute_stamina_budget(world),
                    reserve,
                    reserve + FULL_POWER_STAMINA_MARGIN,
                )
    }

    /// The planner's input for this player as the ball holder.
    pub fn get_decision_state(&self) -> DecisionState {
        self.state.executor.get_decision_state(self.world)
    }

    /// Runs the planner and executes the first action of its best chain. `None` if the ball is not
    /// kickable.
    pub fn play_ball(&mut self) -> Option<BehaviorOutput> {
        self.world.can_kick().then(|| self.play_ball_from(&self.get_decision_state()))
    }

    /// Executes `action`, such as the first of a chain that the behaviour selected. `None` if the
    /// ball is not kickable.
    pub fn play_action(&mut self, action: Action) -> Option<BehaviorOutput> {
        self.state.executor.forced_action = self.world.can_kick().then_some(action);
        self.play_ball()
    }

    pub(super) fn play_ball_from(&mut self, decision_state: &DecisionState) -> BehaviorOutput {
        self.state.executor.execute_next_action(self.world, self.planner, decision_state)
    }
}

//! One player: it updates its world model, runs its behaviours, and assembles the cycle's commands.

use std::sync::Arc;

use super::playbook::Playbook;
use super::substitution::select_signal;
use crate::behavior::policy::{FreeKickMethod, PolicyChoice};
use crate::behavior::{
    AgentState, Behavior, BehaviorContext, BehaviorOutput, BehaviorSet, BuiltInBehaviors, Decision,
    ExecutedAction, communication,
};
use crate::planner::Action;
use crate::protocol::{Command, Participant, Percept, Team};
use crate::tactics::{MatchState, Tactics};
use crate::world::WorldModel;

/// Cycles in which the set-up commands are repeated, in case a datagram is lost.
const SETUP_CYCLES: u32 = 3;
/// Ignore the opponents' messages, accept the coach's, and use the Gaussian visual sensor.
const SETUP_COMMANDS: [Command; 3] = [
    Command::Ear { on: false, team: Some(Team::Theirs) },
    Command::CoachLanguage { min_version: 7, max_version: 8 },
    Command::GaussianSee,
];
/// Commands of a cycle after the set-up: body, neck, view, focus, attention and `say`.
const MAX_COMMAND_COUNT: usize = 6;

/// A goalie or field player. The server assigns its uniform number.
#[derive(Clone)]
pub struct Player {
    playbook: Arc<Playbook>,
    /// The index of the match plan's switch that applies, and the resulting tactics.
    active_switch: Option<(usize, Arc<Tactics>)>,
    world: WorldModel,
    state: AgentState,
    custom_behaviors: BehaviorSet,
    built_in_behaviors: BuiltInBehaviors,
}

impl Player {
    /// A player with its own clone of the behaviours of `playbook`.
    pub fn new(playbook: Arc<Playbook>) -> Self {
        Self {
            custom_behaviors: playbook.behaviors.clone(),
            playbook,
            active_switch: None,
            world: WorldModel::default(),
            state: AgentState::default(),
            built_in_behaviors: BuiltInBehaviors::default(),
        }
    }

    /// Tells the player, before it joins, whether it joins as the goalie. The server's reply does
    /// not say so. Without this call, uniform number 1 is the goalie until another is observed.
    pub fn declare_goalie(&mut self, is_goalie: bool) {
        self.world.declare_goalie(is_goalie);
    }

    /// The player's world model.
    pub fn get_world(&self) -> &WorldModel {
        &self.world
    }

    /// Discards all intentions and other state of the behaviours, and keeps the world model.
    pub(crate) fn reset_behaviors(&mut self) {
        *self = Self { world: self.world.clone(), ..Self::new(self.playbook.clone()) };
    }

    /// Enables or disables the recording of decisions for [`Self::take_decision`].
    pub fn keep_decisions(&mut self, is_enabled: bool) {
        self.state.executor.records_decisions = is_enabled;
    }

    /// Removes and returns the ball holder's decision of the last cycle, if there was one.
    pub fn take_decision(&mut self) -> Option<Box<Decision>> {
        self.state.executor.last_decision.take()
    }

    /// Records an action with the ball in the next cycle for [`Self::take_action`]. With an
    /// `exploration_sample` from 0 to 1, the action is sampled among the leading ones.
    pub(crate) fn record_next_action(&mut self, exploration_sample: Option<f64>) {
        let executor = &mut self.state.executor;
        (executor.records_actions, executor.exploration_sample) = (true, exploration_sample);
    }

    /// Removes and returns the recorded action.
    pub(crate) fn take_action(&mut self) -> Option<Box<ExecutedAction>> {
        self.state.executor.last_action.take()
    }

    /// Removes and returns the player's last choice with a free-kick policy.
    pub fn take_policy_choice(&mut self) -> Option<Box<PolicyChoice>> {
        self.built_in_behaviors.take_policy_choice()
    }

    /// Makes the player execute `action` at its next decision, for a rollout.
    pub fn force_action(&mut self, action: Action) {
        self.state.executor.commit_to_action(action, self.world.cycle);
    }

    fn update_switch(&mut self) {
        let (world, plan) = (&self.world, &self.playbook.match_plan);
        let [goals, conceded] =
            [world.side, world.side.get_opponent()].map(|side| world.referee.score[side.index()]);
        let index = plan.find_switch(MatchState {
            lead: f64::from(goals) - f64::from(conceded),
            cycles_left: world.get_server_params().count_cycles_left(world.me.body_sense.time),
            stamina: world.me.body_sense.stamina,
        });
        if index != self.active_switch.as_ref().map(|(index, _)| *index) {
            self.active_switch = index.map(|index| {
                (index, Arc::new(plan.switches[index].apply_to(&self.playbook.tactics)))
            });
        }
    }

    fn run_behaviors(&mut self) -> BehaviorOutput {
        let context = &mut BehaviorContext {
            world: &self.world,
            tactics: self
                .active_switch
                .as_ref()
                .map_or(&self.playbook.tactics, |(_, tactics)| tactics),
            set_plays: &self.playbook.set_plays,
            planner: &self.playbook.planner,
            free_kick_policy: &self.playbook.free_kick_policy,
            positioning_policy: &self.playbook.positioning_policy,
            state: &mut self.state,
        };
        self.built_in_behaviors.observe(context);
        self.custom_behaviors.observe(context);
        let mut output = self
            .custom_behaviors
            .act(context)
            .inspect(|output| BuiltInBehaviors::record_override(context, output))
            .or_else(|| self.built_in_behaviors.act(context))
            .unwrap_or_else(|| BehaviorOutput::stand_still(context.world));
        self.custom_behaviors.adjust_output(context, &mut output);
        output
    }
}

impl Participant for Player {
    fn handle_percept(&mut self, percept: &Percept) {
        self.world.apply_percept(percept);
    }

    fn expects_visual_observation(&self) -> bool {
        self.world.visual_age >= self.world.me.body_sense.view.get_period()
    }

    fn select_commands(&mut self) -> Vec<Command> {
        self.state.executor.last_decision = None;
        self.world.update_intercept_table();
        self.update_switch();
        let output = self.run_behaviors();
        let gaze = output.select_gaze(&self.world);
        let mut commands = Vec::with_capacity(MAX_COMMAND_COUNT);
        commands.push(output.command.clone());
        gaze.append_commands(&mut commands);
        commands.extend(communication::select_attention_command(&self.world));
        if self.playbook.free_kick_policy.method != FreeKickMethod::Silent {
            let message = communication::select_message(&self.world, &output);
            commands.extend(message.map(|message| Command::Say(message.to_speech())));
        }
        commands.extend(select_signal(&self.playbook, &self.world));
        if self.world.cycle <= SETUP_CYCLES {
            commands.extend(SETUP_COMMANDS);
        }
        let rotation = gaze.kinematics.body - self.world.me.kinematics.body;
        self.world.record_commands(output.command, rotation, gaze.neck);
        commands
    }
}

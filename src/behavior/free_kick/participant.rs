//! The kicker of a policy's free kick, and the receiver in the two methods of Nakamura, Igarashi
//! and Ishihara.

use super::{one_touch_shot, selection};
use crate::behavior::context::BehaviorContext;
use crate::behavior::interface::Behavior;
use crate::behavior::output::BehaviorOutput;
use crate::behavior::output::PassAnnouncement;
use crate::behavior::policy::{CELL_SIZE, FreeKickMethod, PolicyChoice};
use crate::behavior::{ball_search, intercept, pass_reception, phase};
use crate::geometry::Vector;
use crate::planner::Action;
use crate::rules::PlayMode;
use crate::skills::run;

/// Cycles that the kicker waits for the siege formation. A longer wait only costs stamina.
pub(in crate::behavior) const SIEGE_WAIT_CYCLES: u32 = 45;
/// The centre of the siege formation, which the kicker faces meanwhile.
const SIEGE_CENTRE: Vector = Vector::new(44.0, 0.0);
/// Cycles between the announcement of a cell and the kick, in which the receiver starts its run.
/// Only the called method waits, since the defenders also use the time.
const ANNOUNCEMENT_LEAD_CYCLES: u32 = 2;
/// Cycles at the start of the free kick in which a receiver scans with its body. With an unobserved
/// defender behind it, it would estimate that it is offside, and run the wrong way.
const RECEIVER_SCAN_CYCLES: u32 = 6;
/// Metres from its cell's centre within which a receiver has arrived.
const CELL_TOLERANCE: f64 = 1.0;

/// One player's task in the current free kick.
#[derive(Clone, Copy, Debug)]
enum Task {
    Kicker { action: Action, selection_cycle: u32 },
    Receiver { cell: Vector },
}

/// As a behaviour, replaces regular play in the called and silent methods, and falls through in the
/// match method. The set-play taker calls [`Self::prepare_kick`] in all three.
#[derive(Clone, Debug, Default)]
pub(in crate::behavior) struct FreeKick {
    task: Option<Task>,
    /// This player's last choice with a policy, for the learner.
    pub last_choice: Option<Box<PolicyChoice>>,
}

impl Behavior for FreeKick {
    fn observe(&mut self, context: &mut BehaviorContext) {
        if !may_continue(context) {
            self.task = None;
        }
    }

    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let (world, method) = (context.world, context.free_kick_policy.method);
        if method == FreeKickMethod::Match || world.is_goalie() || !may_continue(context) {
            return None;
        }
        let is_kicked = world.referee.mode == PlayMode::PlayOn;
        if !is_kicked && self.task.is_none() && !world.can_kick() {
            if world.referee.mode_age <= RECEIVER_SCAN_CYCLES {
                return Some(ball_search::scan_with_body(world));
            }
            self.task = self.select_receiver_cell(context).map(|cell| Task::Receiver { cell });
        }
        Some(match self.task? {
            Task::Kicker { .. } => is_kicked.then(|| BehaviorOutput::stand_still(world))?,
            Task::Receiver { cell } if !is_kicked => pass_reception::run_onside_to(context, cell),
            Task::Receiver { .. } if world.can_kick() => one_touch_shot::shoot_immediately(context),
            // If a silent receiver intercepted every ball, its choice of cell would have no effect.
            Task::Receiver { cell }
                if method == FreeKickMethod::Called
                    || world.intercept_table.me.point.distance(cell) < CELL_SIZE =>
            {
                intercept::intercept_ball(world)
            }
            Task::Receiver { cell } => {
                let ball = world.ball.get_position();
                let command = run::run_and_face(world, cell, f64::INFINITY, CELL_TOLERANCE, ball);
                BehaviorOutput::watch_ball(world, command)
            }
        })
    }
}

impl FreeKick {
    /// For the kicker, who stands at the ball: returns the output of a cycle in which it waits or
    /// announces, or `None` after forcing the selected action. With `is_urgent` it does not wait for
    /// the siege formation.
    pub fn prepare_kick(
        &mut self,
        context: &mut BehaviorContext,
        is_urgent: bool,
    ) -> Option<BehaviorOutput> {
        let (world, method) = (context.world, context.free_kick_policy.method);
        let face_and_scan =
            |point| BehaviorOutput::scan_around(run::turn_to_point(world, point), point);
        let is_match = method == FreeKickMethod::Match;
        if is_match && world.referee.mode_age < SIEGE_WAIT_CYCLES && !is_urgent {
            return Some(face_and_scan(SIEGE_CENTRE));
        }
        if !matches!(self.task, Some(Task::Kicker { .. })) {
            let selected = if is_match {
                selection::select_planned_action(context)
            } else {
                selection::select_kick_to_cell(context)
            };
            self.task = selected.map(|(action, choice)| {
                self.last_choice = Some(Box::new(choice));
                Task::Kicker { action, selection_cycle: world.cycle }
            });
        }
        if let Some(Task::Kicker { action, selection_cycle }) = self.task {
            if method == FreeKickMethod::Called
                && action.kind.is_pass()
                && world.cycle < selection_cycle + ANNOUNCEMENT_LEAD_CYCLES
            {
                let pass = Some(PassAnnouncement::from_action(&action, false));
                return Some(BehaviorOutput { pass, ..face_and_scan(action.target) });
            }
            context.state.executor.forced_action = Some(action);
        }
        None
    }

    /// The choice of the receiver's own policy once the kick is due, or else the announced cell.
    fn select_receiver_cell(&mut self, context: &BehaviorContext) -> Option<Vector> {
        let world = context.world;
        let is_due = f64::from(world.referee.mode_age) >= context.get_settings().restart_wait;
        if is_due && let Some(policy) = &context.free_kick_policy.receiver {
            let choice = selection::select_cell(world, policy, world.me.get_position());
            return Some(self.last_choice.insert(Box::new(choice)).get_target());
        }
        world
            .announced_pass
            .filter(|pass| pass.receiver == world.uniform_number)
            .map(|pass| pass.target)
    }
}

/// Whether the policy's free kick is due, or play is on and no opponent has the ball.
fn may_continue(context: &BehaviorContext) -> bool {
    let world = context.world;
    if world.referee.mode == PlayMode::PlayOn {
        world.intercept_table.opponent.cycles >= 0.0
    } else {
        phase::is_policy_free_kick(world, context.get_settings())
    }
}

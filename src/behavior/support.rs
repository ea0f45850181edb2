//! Attack without the ball: keep the formation, stay onside, and be available for a pass.

use super::chain_run::ChainRun;
use super::context::BehaviorContext;
use super::interface::Behavior;
use super::offset::adjustment::adjust_target;
use super::offset::request::{Duty, OffsetRequest};
use super::output::BehaviorOutput;
use super::phase;
use super::positioning::{self, PositioningWeights};
use crate::geometry::{Vector, inverse_lerp};
use crate::rules::{PlayMode, offside, pitch};
use crate::tactics::{Role, Settings};
use crate::world::WorldModel;

/// Metres from the ball within which a player looks for a receiving position.
const PASS_RANGE: f64 = 30.0;
/// The same range for a defender.
const DEFENDER_PASS_RANGE: f64 = 15.0;
/// The weight of the +x direction against that of the ball in a forward's body direction. The
/// forward then waits side-on, ready to run and able to see the ball.
const FORWARD_FACING_WEIGHT: f64 = 1.3;
/// Metres from the target of a planned run within which the player has arrived.
const RUN_TOLERANCE: f64 = 0.7;

/// Moves to a receiving position while we attack.
#[derive(Clone, Debug, Default)]
pub(super) struct Support {
    chain_run: ChainRun,
}

impl Behavior for Support {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let (world, role) = (context.world, context.get_role());
        let PassOrigin { ball, offside_line } = PassOrigin::from_world(world)?;
        let mut home = context.get_home_position(ball);
        if role == Role::Defender {
            home.x = home.x.min(get_cover_line(context));
        }
        let home = positioning::clamp_onside(context, home, offside_line);
        let range = if role == Role::Defender { DEFENDER_PASS_RANGE } else { PASS_RANGE };
        let target = if home.distance(ball) < range {
            let weights = get_open_play_weights(context.get_settings());
            positioning::select_receiving_position(context, &weights, ball, home, offside_line)
        } else {
            home
        };
        let run = self.chain_run.get_plan(context, home, target, offside_line);
        let (duty, target) = match run {
            Some(run) if run.is_worthwhile => (Duty::Run, run.pass.target),
            _ => (Duty::Support, target),
        };
        let request =
            OffsetRequest { duty, target, home, ball, next_action: run.map(|run| run.pass) };
        let target = adjust_target(context, request);
        let target = positioning::clamp_onside(context, target, offside_line);
        if duty == Duty::Run {
            let power = context.select_dash_power(1.0);
            let command = positioning::move_to(context, target, power, RUN_TOLERANCE, ball);
            return Some(BehaviorOutput::new(world, command));
        }
        let offside_tolerance = positioning::get_offside_tolerance(context, offside_line);
        let urgency = get_urgency(context, ball, target, offside_tolerance.is_some());
        let tolerance =
            offside_tolerance.unwrap_or_else(|| positioning::get_position_tolerance(context, ball));
        let position = world.me.get_position();
        let face_target = if role == Role::Forward {
            position + (ball - position).to_unit_vector() + Vector::new(FORWARD_FACING_WEIGHT, 0.0)
        } else {
            ball
        };
        let power = context.select_dash_power(urgency);
        let command = positioning::move_to(context, target, power, tolerance, face_target);
        Some(BehaviorOutput::new(world, command))
    }
}

/// Where our next pass is expected to start, and the offside line that applies to it.
pub(super) struct PassOrigin {
    pub ball: Vector,
    pub offside_line: f64,
}

impl PassOrigin {
    /// `None` unless we attack.
    pub fn from_world(world: &WorldModel) -> Option<Self> {
        /// Metres outside our penalty area at which the ball is assumed for the goalie's kick,
        /// since the kick takes it there.
        const GOALIE_KICK_DISTANCE: f64 = 6.0;
        /// Metres beyond the offside line that players advance at a set play without offside.
        const NO_OFFSIDE_ADVANCE: f64 = 3.0;
        if !phase::is_attacking(world) {
            return None;
        }
        let (mode, ball) = (world.referee.mode, world.ball.get_position());
        let (ball, offside_line) = if phase::is_ball_in_play(world) {
            let touch = world.intercept_table.get_our_earliest().point;
            (touch, world.their_team.estimate_defense_line().max(touch.x.min(ball.x)))
        } else if matches!(mode, PlayMode::KickOff(_)) {
            (ball, 0.0)
        } else if world.referee.caught_by.is_some() || matches!(mode, PlayMode::GoalKick(_)) {
            let x = -pitch::PENALTY_AREA_X + GOALIE_KICK_DISTANCE;
            (Vector::new(x, ball.y), world.estimate_offside_line())
        } else if offside::is_exempt(mode) {
            (ball, world.estimate_offside_line() + NO_OFFSIDE_ADVANCE)
        } else {
            (ball, world.estimate_offside_line())
        };
        Some(Self { ball, offside_line })
    }
}

fn get_open_play_weights(settings: &Settings) -> PositioningWeights {
    PositioningWeights {
        search_radius: settings.roaming,
        lane_weight: settings.lane_worth,
        space_weight: settings.space_worth,
        advance_weight: settings.forward_worth,
        movement_cost: settings.moving_cost,
        home_distance_cost: 0.6,
        min_teammate_distance: 7.0,
        evasion_step: None,
    }
}

/// The urgency, from 0 to 1, of the run to `target`.
fn get_urgency(context: &BehaviorContext, ball: Vector, target: Vector, is_offside: bool) -> f64 {
    /// The urgency of a return from offside, and the maximum of all roles but forwards.
    const HIGH_URGENCY: f64 = 0.8;
    /// The ball's x, in metres, at which a forward's urgency starts to rise.
    const FORWARD_START_X: f64 = -20.0;
    /// The ball's x at which a forward's urgency is at its maximum.
    const FORWARD_FULL_X: f64 = 25.0;
    /// The same x for a midfielder, whose urgency starts to rise at the halfway line.
    const MIDFIELDER_FULL_X: f64 = 35.0;
    /// Metres upfield of its target at which a defender's urgency starts to rise.
    const RETREAT_START_DISTANCE: f64 = 2.0;
    /// Metres upfield of its target at which a defender's urgency is at its maximum.
    const RETREAT_FULL_DISTANCE: f64 = 8.0;
    match context.get_role() {
        _ if is_offside => HIGH_URGENCY,
        Role::Forward => inverse_lerp(ball.x, FORWARD_START_X, FORWARD_FULL_X),
        Role::Midfielder => HIGH_URGENCY * inverse_lerp(ball.x, 0.0, MIDFIELDER_FULL_X),
        Role::Defender | Role::Goalie => {
            let retreat_distance = context.world.me.get_position().x - target.x;
            HIGH_URGENCY
                * inverse_lerp(retreat_distance, RETREAT_START_DISTANCE, RETREAT_FULL_DISTANCE)
        }
    }
}

/// The maximum x of a defender while we attack: on the goal side of the foremost opponent.
fn get_cover_line(context: &BehaviorContext) -> f64 {
    let (world, settings) = (context.world, context.get_settings());
    let foremost_x = world
        .their_team
        .iter_known()
        .map(|(_, track)| track.get_position().x)
        .fold(f64::INFINITY, f64::min);
    let home_x = context.get_home_position(world.intercept_table.get_next_touch_point()).x;
    (foremost_x - settings.cushion).max(home_x - settings.line_give)
}

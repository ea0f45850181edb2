//! The taker of our kick-offs, kick-ins, corner kicks, goal kicks and free kicks.

use super::kicker::force_routine_kick;
use crate::behavior::context::BehaviorContext;
use crate::behavior::free_kick::FreeKick;
use crate::behavior::interface::Behavior;
use crate::behavior::output::BehaviorOutput;
use crate::behavior::phase::{self, MIN_ROLLING_SPEED};
use crate::geometry::Vector;
use crate::protocol::{Command, Team};
use crate::rules::{PlayMode, UniformNumber, pitch};
use crate::skills::run;
use crate::world::WorldModel;

/// Metres behind the ball at which the taker stands.
pub(crate) const KICK_STANDOFF: f64 = 0.6;
/// Cycles before the referee drops the ball from which the taker waits for nothing.
const DROP_BALL_MARGIN: i32 = 15;
/// Cycles that the taker scans from behind the ball before it kicks.
const MIN_SCAN_CYCLES: u32 = 5;

/// Walks behind the ball, scans, and kicks.
#[derive(Clone, Debug, Default)]
pub(in crate::behavior) struct SetPlayTaker {
    /// Cycles for which this player has stood behind the ball.
    ready_cycles: u32,
    /// Takes the free kicks within the policy's range.
    pub free_kick: FreeKick,
}

impl Behavior for SetPlayTaker {
    fn observe(&mut self, context: &mut BehaviorContext) {
        let world = context.world;
        if world.referee.mode.get_set_play_taker() != Some(world.side) {
            self.ready_cycles = 0;
        }
        if context.state.has_taken_set_play && is_second_touch_allowed(world) {
            context.state.has_taken_set_play = false;
        }
        self.free_kick.observe(context);
    }

    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        let is_taker = phase::is_our_set_play(world)
            && !phase::is_ball_in_play(world)
            && world.referee.caught_by.is_none()
            && select_taker(context) == world.uniform_number;
        if !is_taker {
            return None;
        }
        let (ball, mode_age) = (world.ball.get_position(), world.referee.mode_age);
        // The pause after an offence allows no kick.
        let is_kick_allowed = world.referee.mode.get_set_play_taker().is_some();
        let is_urgent = is_kick_allowed
            && mode_age as i32 > world.get_server_params().drop_ball_time - DROP_BALL_MARGIN;
        let direction = get_facing_direction(ball);
        if !(is_urgent && world.can_kick())
            && let Some(command) = approach_ball(world, direction, KICK_STANDOFF)
        {
            return Some(BehaviorOutput::watch_ball(world, command));
        }
        self.ready_cycles += 1;
        let is_due = match &context.state.set_play {
            Some(plan) => plan.cycles_to_kick <= 0.0,
            None => f64::from(mode_age) >= context.get_settings().restart_wait,
        };
        let has_waited = is_due && self.ready_cycles > MIN_SCAN_CYCLES;
        if is_kick_allowed && world.can_kick() && (has_waited || is_urgent) {
            if !force_routine_kick(context)
                && phase::is_policy_free_kick(world, context.get_settings())
                && let Some(output) = self.free_kick.prepare_kick(context, is_urgent)
            {
                return Some(output);
            }
            context.state.has_taken_set_play = true;
            return context.play_ball();
        }
        let command = run::turn_to_direction(world, direction.to_angle());
        Some(BehaviorOutput::scan_around(command, ball + direction * pitch::SET_PLAY_DISTANCE))
    }
}

/// Whether another player has touched the ball since our set play, or a new set play has begun.
fn is_second_touch_allowed(world: &WorldModel) -> bool {
    let teammate_has_kicked = world.announced_pass.is_some()
        || world.our_team.iter_known().any(|(_, track)| track.touched_ball);
    let teammate_has_ball = world.intercept_table.teammate.cycles < 0.0
        && world.get_ball_distance() > world.get_kickable_distance();
    let is_new_set_play = world.referee.mode != PlayMode::PlayOn
        && (world.referee.mode_age <= 1
            || world.ball.motion.velocity.length() < MIN_ROLLING_SPEED && world.can_kick());
    teammate_has_kicked
        || teammate_has_ball
        || is_new_set_play
        || world.last_kicker_team == Some(Team::Theirs)
}

/// The routine's taker, or else the player whose home position is nearest to the ball; after a
/// timeout, the nearest player.
fn select_taker(context: &BehaviorContext) -> UniformNumber {
    /// Cycles after which only current positions count.
    const ASSIGNMENT_TIMEOUT: u32 = 55;
    /// Metres by which a player must be nearer than the assigned taker to replace it.
    const TAKEOVER_MARGIN: f64 = 8.0;
    /// Metres from the ball within which a player needs no such margin.
    const AT_BALL_DISTANCE: f64 = 2.0 * KICK_STANDOFF;
    let (world, tactics) = (context.world, context.tactics);
    let (ball, mode) = (world.ball.get_position(), world.referee.mode);
    if matches!(mode, PlayMode::GoalKick(_)) && !world.our_team[world.our_team.goalie].sent_off {
        return world.our_team.goalie;
    }
    let formation =
        if matches!(mode, PlayMode::KickOff(_)) { &tactics.kick_off } else { &tactics.defence };
    let plan = context.state.set_play.as_ref();
    // A routine's shifts do not count, so that training cannot change the taker.
    let restart_formation =
        plan.and_then(|plan| context.set_plays[plan.restart].formation.as_ref());
    let home_positions =
        context.get_formation_positions(restart_formation.unwrap_or(formation), ball);
    let assigned_taker = plan.and_then(|plan| plan.taker).filter(|taker| {
        let track = &world.our_team[*taker];
        !track.sent_off
            && (world.referee.mode_age <= ASSIGNMENT_TIMEOUT
                || track.get_position().distance(ball) < TAKEOVER_MARGIN)
    });
    if let Some(taker) = assigned_taker {
        return taker;
    }
    let get_cost = |player: UniformNumber| {
        let track = &world.our_team[player];
        let distance = track.get_position().distance(ball);
        let home_distance = home_positions[player.index()].distance(ball);
        if !track.is_known() {
            f64::INFINITY
        } else if world.referee.mode_age > ASSIGNMENT_TIMEOUT {
            distance
        } else if distance < AT_BALL_DISTANCE {
            home_distance.min(distance)
        } else {
            home_distance.min(distance + TAKEOVER_MARGIN)
        }
    };
    UniformNumber::all()
        .filter(|player| *player != world.our_team.goalie && !world.our_team[*player].sent_off)
        .min_by(|a, b| get_cost(*a).total_cmp(&get_cost(*b)))
        .unwrap_or(world.uniform_number)
}

/// The unit vector along which the taker faces: to the pitch's long axis, ahead of `ball`.
fn get_facing_direction(ball: Vector) -> Vector {
    /// Metres from the centre mark within which the taker faces +x.
    const CENTRE_SPOT_RADIUS: f64 = 1.0;
    /// Metres in x from the ball to the point that it faces.
    const FACING_DISTANCE: f64 = 20.0;
    /// The maximum x of that point, in metres, which is short of the goal.
    const MAX_FACING_X: f64 = 42.0;
    if ball.length() < CENTRE_SPOT_RADIUS {
        Vector::new(1.0, 0.0)
    } else {
        (Vector::new((ball.x + FACING_DISTANCE).min(MAX_FACING_X), 0.0) - ball).to_unit_vector()
    }
}

/// Walks to `standoff` metres behind the ball, for a kick along the unit vector `direction`, and
/// around the ball if it blocks the path. `None` after arrival.
pub(in crate::behavior) fn approach_ball(
    world: &WorldModel,
    direction: Vector,
    standoff: f64,
) -> Option<Command> {
    /// Metres from the target within which the player has arrived.
    const ARRIVAL_TOLERANCE: f64 = 0.2;
    /// Metres beside the ball at which the player passes it.
    const DETOUR_DISTANCE: f64 = 0.9;
    let (ball, position) = (world.ball.get_position(), world.me.predict_rest_position());
    let target = ball - direction * standoff;
    let is_blocked = ball.project_onto_segment(position, target).distance(ball)
        < KICK_STANDOFF - ARRIVAL_TOLERANCE / 2.0
        && (position - ball).dot(direction) > -ARRIVAL_TOLERANCE;
    let waypoint = ball
        + direction.to_perpendicular() * DETOUR_DISTANCE.copysign(direction.cross(position - ball))
        - direction * KICK_STANDOFF;
    run::run_to_point(
        world,
        if is_blocked { waypoint } else { target },
        f64::INFINITY,
        ARRIVAL_TOLERANCE,
    )
}

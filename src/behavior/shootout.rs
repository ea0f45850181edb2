//! The penalty shoot-out. The world model's frame is rotated so that the taker attacks +x and the
//! opposing goalie defends -x, as in open play.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::{defence, intercept, set_play};
use crate::geometry::{Angle, Vector};
use crate::rules::{PlayMode, UniformNumber, pitch};
use crate::skills::run;
use crate::world::{TeamTracks, WorldModel};

/// Metres behind the ball at which the taker starts.
const TAKER_STANDOFF: f64 = 0.65;
/// Where the taker's own goalie must wait: behind the goal line, beside the penalty area.
const GOALIE_WAITING_POSITION: Vector = Vector::new(pitch::HALF_LENGTH + 2.0, 25.0);
/// Metres inside `pen_max_goalie_dist_x` at which the defending goalie starts.
const GOALIE_START_MARGIN: f64 = 2.0;
/// Metres from the centre mark at which the other players wait, well inside the centre circle.
const WAITING_RADIUS: f64 = 4.0;
/// Degrees at which the waiting positions start. The opposite frames give each team a half circle.
const WAITING_START_ANGLE: f64 = 100.0;
/// Degrees between the waiting positions of consecutive uniform numbers.
const WAITING_ANGLE_STEP: f64 = 16.0;
/// Metres from a waiting position within which a player has arrived.
const WAITING_TOLERANCE: f64 = 1.0;

/// Takes a penalty, waits, or closes the taker down. Saves fall through to the goalie behaviour.
#[derive(Clone)]
pub(super) struct Shootout;

impl Behavior for Shootout {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        let (mode, ball) = (world.referee.mode, world.ball.get_position());
        let is_our_attempt = mode.get_penalty_taker()? == world.side;
        let waiting_position =
            if matches!(mode, PlayMode::PenaltyMiss(_) | PlayMode::PenaltyScore(_)) {
                return Some(BehaviorOutput::stand_still(world));
            } else if is_our_attempt && select_taker(world) == world.uniform_number {
                return Some(take_penalty(context));
            } else if !world.is_goalie() {
                let degrees =
                    WAITING_START_ANGLE + WAITING_ANGLE_STEP * world.uniform_number.index() as f64;
                Vector::from_polar(WAITING_RADIUS, Angle::from(degrees))
            } else if is_our_attempt {
                GOALIE_WAITING_POSITION
            } else if matches!(mode, PlayMode::PenaltyTaken(_)) {
                return close_down_taker(context);
            } else {
                let depth = world.get_server_params().pen_max_goalie_dist_x - GOALIE_START_MARGIN;
                pitch::OUR_GOAL + Vector::new(depth, 0.0)
            };
        let command =
            run::run_and_face(world, waiting_position, f64::INFINITY, WAITING_TOLERANCE, ball);
        Some(BehaviorOutput::new(world, command))
    }
}

/// Cycles through the uniform numbers from 11 down.
fn select_taker(world: &WorldModel) -> UniformNumber {
    let attempt_index =
        world.referee.shootout_attempts[world.side.index()].saturating_sub(1) as usize;
    let available = UniformNumber::all().rev().filter(|player| !world.our_team[*player].sent_off);
    available.cycle().nth(attempt_index).unwrap_or(world.uniform_number)
}

fn take_penalty(context: &mut BehaviorContext) -> BehaviorOutput {
    let world = context.world;
    if world.can_kick() && !matches!(world.referee.mode, PlayMode::PenaltySetup(_)) {
        // Only the taker and the opponents' goalie may touch the ball.
        let mut decision_state = context.get_decision_state();
        decision_state.our_team = keep_single_track(&world.our_team, world.uniform_number);
        decision_state.their_team = keep_single_track(&world.their_team, world.their_team.goalie);
        return context.play_ball_from(&decision_state);
    }
    if matches!(world.referee.mode, PlayMode::PenaltyTaken(_)) {
        return intercept::intercept_ball(world);
    }
    let command = set_play::taker::approach_ball(world, Vector::new(1.0, 0.0), TAKER_STANDOFF);
    BehaviorOutput::watch_ball(
        world,
        command.unwrap_or_else(|| run::turn_to_direction(world, Angle::ZERO)),
    )
}

fn keep_single_track(team: &TeamTracks, player: UniformNumber) -> TeamTracks {
    let mut single = TeamTracks { goalie: team.goalie, ..TeamTracks::default() };
    single[player] = team[player];
    single
}

/// The taker has no pass, so the goalie advances along the line from the goal to the ball. `None`
/// once the ball is shot, free or near.
fn close_down_taker(context: &BehaviorContext) -> Option<BehaviorOutput> {
    /// Ball speed, in metres per cycle, above which the ball has been shot.
    const MAX_DRIBBLE_SPEED: f64 = 1.5;
    /// Metres from the ball within which the goalie behaviour takes over.
    const MIN_BALL_DISTANCE: f64 = 1.8;
    /// Metres from the ball to the goalie's target, at least.
    const MIN_STANDOFF: f64 = 1.5;
    /// That distance as a fraction of the goalie's current distance from the ball.
    const STANDOFF_RATIO: f64 = 0.45;
    /// Metres inside the penalty area that the goalie stays.
    const PENALTY_AREA_INSET: f64 = 1.0;
    /// The lower bound on the -x component of the unit vector to the goal, which is a divisor.
    const MIN_GOAL_DIRECTION_X: f64 = 0.1;
    let world = context.world;
    let ball = world.intercept_table.opponent.point;
    let is_dribbled = world.intercept_table.opponent.cycles < world.intercept_table.me.cycles
        && world.ball.motion.velocity.length() < MAX_DRIBBLE_SPEED;
    (is_dribbled && world.get_ball_distance() > MIN_BALL_DISTANCE).then(|| {
        let to_goal = (pitch::OUR_GOAL - ball).to_unit_vector();
        let area_distance = (ball.x + pitch::PENALTY_AREA_X + PENALTY_AREA_INSET)
            / -to_goal.x.min(-MIN_GOAL_DIRECTION_X);
        let standoff = (STANDOFF_RATIO * world.me.get_position().distance(ball))
            .max(MIN_STANDOFF)
            .max(area_distance);
        defence::close_down(context, ball + to_goal * standoff, f64::INFINITY)
    })
}

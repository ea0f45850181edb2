//! The vector of each direction of the positioning policy. None is longer than 1.

use super::policy::{DIRECTION_COUNT, Direction};
use super::request::{Duty, OffsetRequest};
use crate::geometry::Vector;
use crate::rules::UniformNumber;
use crate::world::{PlayerTrack, TeamTracks, WorldModel};

/// The distance at which the direction to a point has 71% of the unit length, in metres.
const DISTANCE_SCALE: f64 = 2.0;
/// The same for the home position, from which a target is usually further.
const HOME_DISTANCE_SCALE: f64 = 5.0;
/// The advantage of a searched action at which its direction has half the length, in goals.
const ADVANTAGE_SCALE: f64 = 0.05;
/// A running player's speed after the decay, in metres per cycle.
const RUNNING_SPEED: f64 = 0.4;

/// The directions at the target of `request`, by [`Direction`], while `goal` is attacked.
pub(super) fn compute_directions(
    world: &WorldModel,
    request: &OffsetRequest,
    goal: Vector,
) -> [Vector; DIRECTION_COUNT] {
    let OffsetRequest { duty, target, home, ball, next_action } = *request;
    let to_point = |point: Vector| saturate(point - target, DISTANCE_SCALE);
    let (opponents, holder) = (&world.their_team, world.intercept_table.opponent.uniform_number);
    let mut directions = [Vector::ZERO; DIRECTION_COUNT];
    let mut set_direction = |direction: Direction, vector| directions[direction as usize] = vector;

    let to_goal = (goal - target).to_unit_vector();
    set_direction(Direction::Goal, to_goal);
    set_direction(Direction::Lateral, to_goal.to_perpendicular() * 1.0_f64.copysign(ball.y));
    set_direction(Direction::Ball, to_point(ball));
    set_direction(Direction::Position, to_point(world.me.predict_rest_position()));
    set_direction(Direction::Home, saturate(home - target, HOME_DISTANCE_SCALE));
    let excluded = (!duty.is_attack()).then_some(holder);
    if let Some(nearest) = find_nearest(opponents, excluded, |position| position - target) {
        let position = nearest.get_position();
        set_direction(Direction::Opponent, to_point(position));
        set_direction(Direction::Lane, to_point(target.project_onto_segment(ball, position)));
        set_direction(
            Direction::Movement,
            (nearest.motion.velocity / RUNNING_SPEED).clamp_length(1.0),
        );
    }
    if matches!(duty, Duty::Block | Duty::GuardGoal) {
        set_direction(Direction::Movement, opponents[holder].heading);
    }
    let to_lane = |position: Vector| position.project_onto_segment(ball, target) - position;
    if duty.is_attack()
        && let Some(blocker) = find_nearest(opponents, None, to_lane)
    {
        set_direction(Direction::Lane, saturate(to_lane(blocker.get_position()), DISTANCE_SCALE));
    }
    if let Some(action) = next_action {
        let path_point = target.project_onto_segment(action.origin, action.target);
        let advantage = action.advantage.max(0.0);
        set_direction(Direction::ChainPath, to_point(path_point));
        set_direction(Direction::ChainTarget, to_point(action.target));
        let factor = advantage / (advantage + ADVANTAGE_SCALE);
        set_direction(Direction::ChainAdvantage, to_point(action.target) * factor);
    }
    directions
}

fn saturate(offset: Vector, scale: f64) -> Vector {
    offset / (offset.length_squared() + scale * scale).sqrt()
}

/// The known field player of `team` whose position has the shortest `get_offset`.
fn find_nearest(
    team: &TeamTracks,
    excluded: Option<UniformNumber>,
    get_offset: impl Fn(Vector) -> Vector,
) -> Option<&PlayerTrack> {
    team.iter_known()
        .filter(|(number, _)| *number != team.goalie && Some(*number) != excluded)
        .map(|(_, track)| (track, get_offset(track.get_position()).length_squared()))
        .min_by(|(_, left), (_, right)| left.total_cmp(right))
        .map(|(track, _)| track)
}

//! The inputs and outputs of the transition network, which predicts one player at a time. Stored
//! networks depend on their order.

use super::inputs::{DURATION_UNIT, InputWriter, VELOCITY_UNIT, get_mirror};
use super::network::OUTPUT_COUNT;
use super::scene::{PlayerEstimate, Scene};
use crate::geometry::Vector;
use crate::planner::action::{Action, ActionKind};
use crate::rules::{TEAM_SIZE, UniformNumber};

pub(crate) const PLAYER_INPUT_COUNT: usize = 47 + TEAM_SIZE;
/// The outputs in use: the displacement, the velocity and the heading.
pub(crate) const TRANSITION_OUTPUT_COUNT: usize = 6;
/// The unit of a displacement is this many metres per cycle of the action.
const DISPLACEMENT_PER_CYCLE: f64 = 0.3;
/// The observation age given to a predicted player, in cycles: the median at a real decision.
const PREDICTED_AGE: f64 = 1.0;

/// The inputs for `player`, who has `number` in our team if `is_teammate`, when `action` is played.
pub(crate) fn encode_player(
    scene: &Scene,
    action: &Action,
    is_teammate: bool,
    number: UniformNumber,
    player: &PlayerEstimate,
) -> [f32; PLAYER_INPUT_COUNT] {
    let (team, other_team) = (scene.get_team(is_teammate), scene.get_team(!is_teammate));
    let (position, target) = (player.position, action.target);
    let mut writer = InputWriter::new(get_mirror(target));
    writer.add_flag(is_teammate);
    writer.add_flag(number == team.goalie);
    writer.add_flag(is_teammate && number == action.receiver);
    writer.add_flag(is_teammate && number == action.actor);
    writer.add_flag(action.kind == ActionKind::Dribble);
    writer.add_value(action.cycles / DURATION_UNIT);
    writer.add_cycles(action.free_cycles);
    writer.add_position(target);
    writer.add_position((target - action.origin) * 2.0);
    writer.add_position(position);
    writer.add_vector(player.velocity / VELOCITY_UNIT);
    writer.add_vector(player.heading);
    writer.add_cycles(player.age);
    writer.add_offset(target - position);
    writer.add_offset(action.origin - position);
    writer.add_offset(position.project_onto_segment(action.origin, target) - position);
    writer.add_cycles(action.cycles - position.distance(target));
    writer.add_distance(scene.defence_line - position.x);
    writer.add_position((position - team.centroid) * 2.0);
    writer.add_position((target - team.centroid) * 2.0);
    // Whether a player goes for the ball depends on its lead over the nearest of its team.
    let mut target_distances = team.measure_to_point(target);
    target_distances.exclude_lane(number.index());
    writer.add_distance(target_distances.pop_nearest().1 - position.distance(target));
    let nearest = other_team.get_lane(other_team.measure_to_point(position).pop_nearest().0);
    writer.add_offset(nearest.position - position);
    writer.add_vector(nearest.velocity / VELOCITY_UNIT);
    let mut neighbour_distances = team.measure_to_point(position);
    neighbour_distances.exclude_lane(number.index());
    writer.add_offset(team.get_lane(neighbour_distances.pop_nearest().0).position - position);
    writer.add_flag(action.two_touches);
    writer.add_value(action.speed / 2.0);
    writer.add_distance(position.x - team.min_x);
    writer.add_flag(action.kind == ActionKind::DirectPass);
    // A teammate's number and the mirror determine its position in the formation.
    writer.add_value(get_mirror(target));
    UniformNumber::all().for_each(|other| writer.add_flag(is_teammate && other == number));
    writer.into_values()
}

/// The outputs that stand for a player who changes from `before` to `after` during `action`.
pub(crate) fn encode_transition(
    action: &Action,
    before: &PlayerEstimate,
    after: &PlayerEstimate,
) -> [f32; TRANSITION_OUTPUT_COUNT] {
    let mut writer = InputWriter::new(get_mirror(action.target));
    writer.add_vector((after.position - before.position) / get_displacement_unit(action));
    writer.add_vector(after.velocity / VELOCITY_UNIT);
    writer.add_vector(after.heading);
    writer.into_values()
}

/// The inverse of [`encode_transition`].
pub(super) fn decode_transition(
    action: &Action,
    before: &PlayerEstimate,
    outputs: [f32; OUTPUT_COUNT],
) -> PlayerEstimate {
    let mirror = get_mirror(action.target);
    let [displacement, velocity, heading] = std::array::from_fn(|index| {
        Vector::new(outputs[2 * index].into(), f64::from(outputs[2 * index + 1]) * mirror)
    });
    PlayerEstimate {
        position: before.position + displacement * get_displacement_unit(action),
        velocity: velocity.clamp_length(1.0) * VELOCITY_UNIT,
        heading: heading.clamp_length(1.0),
        age: PREDICTED_AGE,
    }
}

/// In metres. The constant term covers the error of the estimate before the action.
pub(crate) fn get_displacement_unit(action: &Action) -> f64 {
    1.0 + DISPLACEMENT_PER_CYCLE * action.cycles
}

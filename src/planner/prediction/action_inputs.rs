//! The inputs of the success and value networks. Stored networks depend on their order.

use super::inputs::{DURATION_UNIT, InputWriter, VELOCITY_UNIT, get_mirror};
use super::scene::{ATTACKER_COUNT, Scene};
use crate::geometry::Vector;
use crate::geometry::simd::dispatch_simd;
use crate::planner::action::{Action, ActionKind};
use crate::planner::context::Context;
use crate::planner::decision_state::DecisionState;
use crate::planner::generate::find_best_shot_chance;
use crate::planner::interception::InterceptionEstimate;
use crate::planner::proximity::compute_attack_proximity;
use crate::planner::state::State;
use crate::protocol::Frame;
use crate::rules::{PlayerId, Rules, pitch};

pub(crate) const ACTION_INPUT_COUNT: usize = 106;
type Writer = InputWriter<ACTION_INPUT_COUNT>;

/// The numbers of described opponents near the focus and near the ball's path, and of teammates
/// near the focus.
const NEAR_OPPONENT_COUNT: usize = 3;
const PATH_OPPONENT_COUNT: usize = 2;
const NEAR_TEAMMATE_COUNT: usize = 2;
/// The unit of a number of players.
const PLAYER_COUNT_UNIT: f64 = 3.0;
/// The radius within which players crowd the focus, in metres.
const CROWD_RADIUS: f32 = 9.0;
/// The length of the run straight ahead whose clearance is an input, in metres.
const RUN_LENGTH: f64 = 12.0;

/// The inputs for `action` in `state`, whose players are `scene`.
pub(crate) fn encode_action(
    scene: &Scene,
    state: &State,
    action: &Action,
) -> [f32; ACTION_INPUT_COUNT] {
    dispatch_simd!({
        // The point whose surroundings matter: where the ball is next played from.
        let focus = if action.kind == ActionKind::Shot { action.origin } else { action.target };
        let mut writer = Writer::new(get_mirror(focus));
        add_kick(&mut writer, scene, state, action);
        add_path(&mut writer, scene, action);
        add_receiver(&mut writer, scene, action);
        add_focus(&mut writer, scene, focus);
        add_opponents(&mut writer, scene, focus);
        add_teammates(&mut writer, scene, focus, action.receiver.index());
        writer.into_values()
    })
}

/// The inputs for the true state in `frame`, in which `holder` has the ball or takes the restart.
/// They are those of an action that leaves the ball where it is, with the best shot's chance in
/// place of its own.
pub(crate) fn encode_state(
    frame: &Frame,
    holder: PlayerId,
    rules: &Rules,
) -> [f32; ACTION_INPUT_COUNT] {
    let mut decision = DecisionState::from_frame(frame, holder);
    decision.restrictions.must_release = frame.mode.get_awarded_side().is_some();
    let context = &Context::new(&decision, rules);
    let state = State::create_root(context);
    let estimate = InterceptionEstimate::from_chance(
        find_best_shot_chance(context, &state),
        state.ball,
        state.opponents.compute_min_cycles(state.ball).max(0.0),
    );
    let trajectory = state.flight(context, Vector::ZERO, 0, false);
    let action =
        state.action(context, ActionKind::Hold, state.holder, state.ball, &trajectory, estimate);
    encode_action(&Scene::from_context(context), &state, &action)
}

#[inline(always)]
fn add_kick(writer: &mut Writer, scene: &Scene, state: &State, action: &Action) {
    use ActionKind::{Clear, Cross, DirectPass, Dribble, Hold, Shot, ThroughPass};
    for kind in [DirectPass, ThroughPass, Cross, Dribble, Shot, Clear, Hold] {
        writer.add_flag(action.kind == kind);
    }
    writer.add_flag(action.two_touches);
    writer.add_flag(state.restrictions.must_release);
    writer.add_value(action.cycles / DURATION_UNIT);
    writer.add_value(action.speed / 2.0);
    writer.add_offset(action.target - action.origin);
    writer.add_value(2.0 * action.chance - 1.0);
    // The square root resolves the small risks that separate safe actions.
    writer.add_value(2.0 * (1.0 - action.get_calibrated_probability()).max(0.0).sqrt() - 1.0);
    writer.add_cycles(action.free_cycles);
    writer.add_cycles(action.observation_age);
    writer.add_value(2.0 * action.goal_openness);
    writer.add_cycles(action.defender_count);
    writer.add_position(action.origin);
    writer.add_position(action.loss_point);
    writer.add_value(2.0 * compute_attack_proximity(-action.loss_point));
    writer.add_vector(scene.ball_velocity);
    let (lane, _) = scene.their_team.measure_to_point(action.origin).pop_nearest();
    writer.add_offset(scene.their_team.get_lane(lane).position - action.origin);
}

/// The opponents that are nearest to the ball's path.
#[inline(always)]
fn add_path(writer: &mut Writer, scene: &Scene, action: &Action) {
    let (opponents, origin) = (&scene.their_team, action.origin);
    let direction = (action.target - origin).to_unit_vector();
    let mut distances = opponents.measure_to_segment(origin, action.target);
    for _ in 0..PATH_OPPONENT_COUNT {
        let (lane, distance) = distances.pop_nearest();
        let opponent = opponents.get_lane(lane);
        let offset = (opponent.position - origin).to_local_frame(direction);
        let velocity = opponent.velocity.to_local_frame(direction) / VELOCITY_UNIT;
        writer.add_distance(distance);
        writer.add_distance(offset.x);
        writer.add_value(velocity.x);
        writer.add_value(velocity.y * 1.0_f64.copysign(offset.y));
        writer.add_cycles(opponent.age);
    }
    let goalie = opponents.get_lane(opponents.goalie.index()).position;
    writer.add_distance(goalie.distance(goalie.project_onto_segment(origin, action.target)));
}

#[inline(always)]
fn add_receiver(writer: &mut Writer, scene: &Scene, action: &Action) {
    let receiver = scene.our_team.get_lane(action.receiver.index());
    let run = action.target - receiver.position;
    writer.add_offset(run);
    writer.add_vector(receiver.heading);
    writer.add_value(receiver.velocity.dot(run) / (VELOCITY_UNIT * (run.length() + 1.0)));
    writer.add_cycles(action.cycles - run.length());
    writer.add_cycles(receiver.age);
    writer.add_distance(scene.defence_line.max(action.origin.x) - receiver.position.x);
}

/// The position of `focus` on the pitch and relative to both teams.
#[inline(always)]
fn add_focus(writer: &mut Writer, scene: &Scene, focus: Vector) {
    writer.add_position(focus);
    writer.add_offset(pitch::THEIR_GOAL - focus);
    writer.add_value(2.0 * compute_attack_proximity(focus));
    writer.add_value(2.0 * compute_attack_proximity(-focus));
    writer.add_distance(pitch::HALF_WIDTH - focus.y.abs());
    writer.add_distance(pitch::HALF_LENGTH - focus.x);
    writer.add_distance(scene.defence_line - focus.x);
    writer.add_coordinate(scene.defence_line);
    for team in [&scene.our_team, &scene.their_team] {
        writer.add_position((team.centroid - focus) * 2.0);
        writer.add_value(team.goal_front_count / PLAYER_COUNT_UNIT);
        writer.add_value(team.compute_density(focus, CROWD_RADIUS) / PLAYER_COUNT_UNIT);
    }
    writer.add_distance(scene.their_team.min_x - scene.our_team.min_x);
}

#[inline(always)]
fn add_opponents(writer: &mut Writer, scene: &Scene, focus: Vector) {
    let opponents = &scene.their_team;
    let goal_direction = (pitch::THEIR_GOAL - focus).to_unit_vector();
    let mut distances = opponents.measure_to_point(focus);
    for _ in 0..NEAR_OPPONENT_COUNT {
        let (lane, distance) = distances.pop_nearest();
        let opponent = opponents.get_lane(lane);
        let offset = opponent.position - focus;
        writer.add_offset(offset.to_local_frame(goal_direction));
        writer.add_value(opponent.velocity.dot(offset) / (VELOCITY_UNIT * (distance + 1.0)));
    }
    for end in [pitch::THEIR_GOAL, focus + Vector::new(RUN_LENGTH, 0.0)] {
        writer.add_distance(opponents.measure_to_segment(focus, end).pop_nearest().1);
    }
    let goalie = opponents.get_lane(opponents.goalie.index());
    writer.add_offset((goalie.position - pitch::THEIR_GOAL).to_local_frame(goal_direction));
    writer.add_cycles(goalie.age);
}

/// The teammates to which the receiver could pass next.
#[inline(always)]
fn add_teammates(writer: &mut Writer, scene: &Scene, focus: Vector, receiver_lane: usize) {
    let mut distances = scene.our_team.measure_to_point(focus);
    distances.exclude_lane(receiver_lane);
    for _ in 0..NEAR_TEAMMATE_COUNT {
        let (lane, _) = distances.pop_nearest();
        writer.add_position((scene.our_team.get_lane(lane).position - focus) * 2.0);
        writer.add_distance(scene.marker_distances[lane]);
    }
    let attackers = scene.attacker_lanes.into_iter().filter(|&lane| lane != receiver_lane);
    for lane in attackers.take(ATTACKER_COUNT) {
        let position = scene.our_team.get_lane(lane).position;
        writer.add_position(position);
        writer.add_distance(scene.marker_distances[lane]);
        writer.add_distance(scene.their_team.measure_to_segment(focus, position).pop_nearest().1);
    }
}

//! Searches the opponents' action after their next touch, from the view of a defending player.

use super::action::Action;
use super::context::Context;
use super::decision_state::{DecisionState, Restrictions};
use super::generate::{generate_passes, generate_shots, select_leading_passes};
use super::next_touch::{NextAction, predict_next_touch};
use super::prediction::Predictors;
use crate::rules::UniformNumber;
use crate::rules::motion::Motion;
use crate::world::{DirectionObservationAges, InterceptEstimate, TeamTracks, WorldModel};

/// The distance from the line to a receiver within which a player can affect a pass, in metres.
const MAX_RECEIVER_LANE_DISTANCE: f64 = 9.0;
/// The distance from an action's path within which a player can prevent it, in metres.
const MAX_PATH_DISTANCE: f64 = 7.0;
/// The greatest age at which the opponents are assumed to have observed a defender, in cycles.
const MAX_DEFENDER_AGE: u32 = 1;

/// The most valuable pass or shot near the player of `world` that its teammates leave open.
/// Its alternative is the best action of another receiver. For the goalie, it is the one that
/// the whole team leaves open.
pub(crate) fn find_threat(predictors: &Predictors, world: &WorldModel) -> Option<NextAction> {
    let touch = world.intercept_table.opponent;
    let decision = mirror_world(world, touch.uniform_number)?;
    let context = &Context::new(&decision, &world.rules);
    let (mut state, mut scene) =
        predict_next_touch(predictors, context, InterceptEstimate { point: -touch.point, ..touch });
    let (position, ball) = (-world.me.get_position(), state.ball);
    let get_path_distance = |end| position.distance(position.project_onto_segment(ball, end));
    // Without the goalie, the best action would always be a shot.
    if !world.is_goalie() {
        state.opponents.remove_model(world.uniform_number);
        scene.their_team.remove_player(world.uniform_number);
    }
    for number in UniformNumber::all() {
        let receiver = state.teammates.get(number);
        if receiver.is_some_and(|it| get_path_distance(it.position) > MAX_RECEIVER_LANE_DISTANCE) {
            state.teammates.remove_model(number);
        }
    }
    let mut actions = Vec::new();
    generate_passes(context, &state, &mut actions);
    generate_shots(context, &state, &mut actions);
    actions.retain(|action| get_path_distance(action.target) < MAX_PATH_DISTANCE);
    actions.sort_by_key(|action| action.receiver.index());
    let (mut best, mut second_value) = (None::<(&Action, f64)>, 0.0_f64);
    for group in actions.chunk_by(|left, right| left.receiver == right.receiver) {
        let values = select_leading_passes(group).map(|action| {
            (action, predictors.predict_outcome(&scene, &state, action).compute_value())
        });
        let mut candidate = values.max_by(|(_, left), (_, right)| left.total_cmp(right));
        if candidate.map(|(_, value)| value) > best.map(|(_, value)| value) {
            std::mem::swap(&mut candidate, &mut best);
        }
        second_value = candidate.map_or(second_value, |(_, value)| value.max(second_value));
    }
    best.map(|(action, value)| NextAction {
        origin: -action.origin,
        target: -action.target,
        advantage: value - second_value,
    })
}

/// The decision state of the opponent `ball_holder`, as far as `world` knows it.
fn mirror_world(world: &WorldModel, ball_holder: UniformNumber) -> Option<DecisionState> {
    let mirror_motion =
        |motion: Motion| Motion { position: -motion.position, velocity: -motion.velocity };
    let mirror_team = |team: &TeamTracks, max_age: u32| {
        let mut team = team.clone();
        for track in team.tracks.iter_mut().filter(|track| track.is_known()) {
            (track.motion, track.heading) = (mirror_motion(track.motion), -track.heading);
            track.age = track.age.min(max_age);
        }
        team
    };
    let holder = &world.their_team[ball_holder];
    holder.is_known().then(|| DecisionState {
        ball_holder,
        body: (-holder.heading).to_angle(),
        sustainable_speed_ratio: 1.0,
        ball: mirror_motion(world.ball.motion),
        our_team: mirror_team(&world.their_team, u32::MAX),
        their_team: mirror_team(&world.our_team, MAX_DEFENDER_AGE),
        direction_ages: DirectionObservationAges::default(),
        restrictions: Restrictions::default(),
        intention: None,
    })
}

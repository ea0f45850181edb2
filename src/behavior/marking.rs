//! The assignment of markers to opponents, and the marking positions.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::context::BehaviorContext;
use super::illegal_defense::ZoneQuota;
use super::offset::adjustment::adjust_target;
use super::offset::request::{Duty, OffsetRequest};
use super::output::BehaviorOutput;
use super::positioning;
use super::set_play::plan::SetPlayPlan;
use crate::geometry::simd::dispatch_simd;
use crate::geometry::{Vector, inverse_lerp};
use crate::rules::motion::Motion;
use crate::rules::{UniformNumber, pitch};
use crate::tactics::{HomePositions, Role};
use crate::world::TeamTracks;
use crate::world::lanes::{IndexSet, PointLanes, find_min_lane};

/// Marks an opponent or holds the home position, for a ball at `ball`. `unavailable` players mark
/// nobody, and `make_legal` maps a target to a position that the referee allows.
pub(super) fn mark_or_hold_position(
    context: &mut BehaviorContext,
    ball: Vector,
    unavailable: &[Option<UniformNumber>],
    make_legal: impl Fn(Vector) -> Vector,
) -> BehaviorOutput {
    /// The factor on a marker's position tolerance.
    const MARKER_TOLERANCE_RATIO: f64 = 0.6;
    /// The greatest tolerance at a set play with a formation or a routine, in metres.
    const SET_PLAY_TOLERANCE: f64 = 0.5;
    let home_positions = get_set_play(context).map_or_else(
        || context.get_home_positions(ball),
        |plan| move_with_formation(context, plan, ball),
    );
    let home = home_positions[context.world.uniform_number.index()];
    let opponent = assign_opponent(context, ball, &home_positions, unavailable);
    let (duty, target) = opponent.map_or((Duty::Cover, home), |opponent| {
        (Duty::Mark, get_marking_position(context, ball, home, opponent))
    });
    let request = OffsetRequest { home, ..OffsetRequest::new(duty, target, ball) };
    let is_zonal = get_set_play(context)
        .is_some_and(|plan| plan.parts[context.world.uniform_number.index()].zonal);
    let target = make_legal(if is_zonal { target } else { adjust_target(context, request) });
    let power = context.select_dash_power(get_urgency(context, ball, target));
    let tolerance = positioning::get_position_tolerance(context, ball)
        * if opponent.is_some() { MARKER_TOLERANCE_RATIO } else { 1.0 };
    let tolerance = get_set_play(context).map_or(tolerance, |_| tolerance.min(SET_PLAY_TOLERANCE));
    let command = positioning::move_to(context, target, power, tolerance, ball);
    let mut output = BehaviorOutput::new(context.world, command);
    if let Some(opponent) = opponent {
        output.attention.centre = opponent.position;
    }
    output
}

/// The plan for the opponents' set play, until its positions are given up after the kick.
fn get_set_play<'a>(context: &'a BehaviorContext) -> Option<&'a SetPlayPlan> {
    context.state.set_play.as_deref().filter(|plan| !plan.restart.is_ours)
}

/// The positions of `plan`. After the kick those that are not zonal move with the defence formation,
/// since a pass around a static defence would leave its far side open.
fn move_with_formation(
    context: &BehaviorContext,
    plan: &SetPlayPlan,
    ball: Vector,
) -> HomePositions {
    if plan.cycles_since_kick == 0 {
        return plan.positions;
    }
    let [start, current] = [plan.ball, ball]
        .map(|ball| context.get_formation_positions(&context.tactics.defence, ball));
    std::array::from_fn(|index| {
        let offset =
            if plan.parts[index].zonal { Vector::ZERO } else { current[index] - start[index] };
        pitch::clamp_point(plan.positions[index] + offset, 0.0)
    })
}

/// The urgency, from 0 to 1, of the run to `target`.
fn get_urgency(context: &BehaviorContext, ball: Vector, target: Vector) -> f64 {
    /// The ball's x, in metres, at which danger starts.
    const DANGER_START_X: f64 = 10.0;
    /// The ball's x at which danger is complete.
    const DANGER_FULL_X: f64 = -25.0;
    /// The urgency that complete danger adds for defenders and midfielders.
    const DANGER_URGENCY: f64 = 0.7;
    const DEFENDER_BASE_URGENCY: f64 = 0.3;
    const MIDFIELDER_BASE_URGENCY: f64 = 0.2;
    const FORWARD_URGENCY: f64 = 0.1;
    /// Metres upfield of its target from which a defender retreats with full urgency.
    const FULL_RETREAT_DISTANCE: f64 = 4.0;
    let danger_urgency = DANGER_URGENCY * inverse_lerp(ball.x, DANGER_START_X, DANGER_FULL_X);
    match context.get_role() {
        Role::Defender => {
            let retreat_distance = context.world.me.get_position().x - target.x;
            (DEFENDER_BASE_URGENCY + danger_urgency).max(inverse_lerp(
                retreat_distance,
                0.0,
                FULL_RETREAT_DISTANCE,
            ))
        }
        Role::Midfielder => MIDFIELDER_BASE_URGENCY + danger_urgency,
        Role::Forward | Role::Goalie => FORWARD_URGENCY,
    }
}

/// This player's opponent in a greedy assignment that starts with the most dangerous opponent.
fn assign_opponent(
    context: &BehaviorContext,
    ball: Vector,
    home_positions: &HomePositions,
    unavailable: &[Option<UniformNumber>],
) -> Option<Motion> {
    /// The weight of a marker's own distance in its cost. The remainder is on the distance of its
    /// home position, on which teammates agree.
    const OWN_DISTANCE_WEIGHT: f32 = 0.4;
    let (world, own_index) = (context.world, context.world.uniform_number.index());
    let squared_range = context.get_settings().marking_range.powi(2) as f32;
    dispatch_simd!(|simd| {
        let (opponents, is_markable) = find_markable_opponents(simd, &world.their_team, ball);
        let is_defender = context.get_role() == Role::Defender;
        let own_distances = compute_squared_home_distances(
            opponents.subtract_point(home_positions[own_index]),
            mask32x16::splat(simd, is_defender),
        );
        let own_candidates =
            IndexSet::from_mask(own_distances.simd_lt(squared_range) & is_markable);
        if own_candidates.is_empty() {
            return None;
        }

        let teammates = world.our_team.load_lanes(simd);
        let mut markers = IndexSet::from_mask(teammates.is_known);
        markers.remove(world.our_team.goalie.index());
        unavailable.iter().flatten().for_each(|number| markers.remove(number.index()));
        let parts =
            get_set_play(context).into_iter().flat_map(|plan| plan.parts.iter().enumerate());
        parts.filter(|(_, part)| part.zonal).for_each(|(index, _)| markers.remove(index));
        let mut defenders = IndexSet::default();
        for number in UniformNumber::all() {
            defenders
                .insert_if(number.index(), context.get_teammate_role(number) == Role::Defender);
        }
        let homes = PointLanes::from_items(simd, home_positions, |home| *home);
        let (quota, priorities) =
            (ZoneQuota::from_context(context), rank_by_danger(opponents, ball));
        let mut remaining = IndexSet::from_mask(is_markable);
        // The opponents after the last one in this player's range cannot affect its assignment.
        while markers.contains(own_index) && !remaining.intersect(own_candidates).is_empty() {
            let index = find_min_lane(priorities, remaining.to_mask(simd))?;
            remaining.remove(index);
            let opponent = world.their_team.tracks[index].motion;
            let offsets = homes.subtract_point(opponent.position);
            let squared_distances = compute_squared_home_distances(
                PointLanes { x: -offsets.x, y: offsets.y },
                defenders.to_mask(simd),
            );
            let permitted = quota.as_ref().map_or(markers, |quota| {
                remove_forbidden_markers(markers, quota, opponent.position)
            });
            let costs = teammates.positions.compute_distances(opponent.position)
                * OWN_DISTANCE_WEIGHT
                + squared_distances.sqrt() * (1.0 - OWN_DISTANCE_WEIGHT);
            let is_eligible = squared_distances.simd_lt(squared_range) & permitted.to_mask(simd);
            match find_min_lane(costs, is_eligible) {
                Some(marker) if marker == own_index => return Some(opponent),
                Some(marker) => markers.remove(marker),
                None => {}
            }
        }
        None
    })
}

/// Those of `markers` that `quota` permits at `position`.
fn remove_forbidden_markers(markers: IndexSet, quota: &ZoneQuota, position: Vector) -> IndexSet {
    let mut permitted = IndexSet::default();
    for index in markers {
        permitted
            .insert_if(index, !quota.forbids_position(UniformNumber::from_index(index), position));
    }
    permitted
}

/// The squared weighted lengths of `offsets` from markers' home positions to opponents.
#[inline(always)]
fn compute_squared_home_distances<S: Simd>(
    offsets: PointLanes<S>,
    is_defender: mask32x16<S>,
) -> f32x16<S> {
    /// The factor on the x distance to an opponent who is behind a defender's home position. The
    /// defender thus covers its channel, and leaves opponents in front of it to the midfield.
    const DEFENDER_REAR_DISTANCE_RATIO: f32 = 0.5;
    let is_behind = is_defender & offsets.x.simd_lt(0.0);
    let x = is_behind.select(offsets.x * DEFENDER_REAR_DISTANCE_RATIO, offsets.x);
    PointLanes { x, y: offsets.y }.compute_squared_lengths()
}

/// The positions of `opponents`, and the lanes of those to mark for a ball at `ball`.
#[inline(always)]
fn find_markable_opponents<S: Simd>(
    simd: S,
    opponents: &TeamTracks,
    ball: Vector,
) -> (PointLanes<S>, mask32x16<S>) {
    /// Cycles since its last observation after which an opponent is not marked.
    const MAX_OBSERVATION_AGE: f32 = 15.0;
    /// Metres from the ball within which an opponent is the ball holder, and left to the blocker.
    const BALL_HOLDER_RADIUS: f32 = 2.0;
    let (tracks, mut goalie) = (opponents.load_lanes(simd), IndexSet::default());
    goalie.insert(opponents.goalie.index());
    let squared_distances = tracks.positions.compute_squared_distances(ball);
    let is_markable = tracks.is_known
        & !goalie.to_mask(simd)
        & tracks.ages.simd_le(MAX_OBSERVATION_AGE)
        & squared_distances.simd_gt(BALL_HOLDER_RADIUS * BALL_HOLDER_RADIUS);
    (tracks.positions, is_markable)
}

/// The weighted distances of `opponents` from our goal and from `ball`. The least is marked first.
#[inline(always)]
fn rank_by_danger<S: Simd>(opponents: PointLanes<S>, ball: Vector) -> f32x16<S> {
    /// The weight of the distance from the ball, relative to that from our goal.
    const BALL_DISTANCE_WEIGHT: f32 = 0.25;
    opponents.compute_distances(pitch::OUR_GOAL)
        + opponents.compute_distances(ball) * BALL_DISTANCE_WEIGHT
}

fn get_marking_position(
    context: &BehaviorContext,
    ball: Vector,
    home: Vector,
    opponent: Motion,
) -> Vector {
    /// Cycles for which the opponent's velocity, as observed after decay, is extrapolated.
    const EXTRAPOLATION_CYCLES: f64 = 4.0;
    /// Metres on the goal side of the opponent at which a tight marker stands.
    const GOAL_SIDE_OFFSET: f64 = 0.6;
    /// Metres of a loose marker's depth, at most, that shift it towards the centre.
    const MAX_INWARD_DEPTH: f64 = 4.0;
    /// Metres in y, at most, that a loose marker shifts towards the ball.
    const MAX_BALL_SIDE_OFFSET: f64 = 0.7;
    /// Metres from our goal beyond which a defender marks loosely.
    const LOOSE_MARKING_DISTANCE: f64 = 24.0;
    /// Metres from our goal within which a defender marks tightly.
    const TIGHT_MARKING_DISTANCE: f64 = 16.0;
    let settings = context.get_settings();
    let opponent = opponent.position + opponent.velocity * EXTRAPOLATION_CYCLES;
    let to_goal = (pitch::OUR_GOAL - opponent).to_unit_vector();
    let tight = opponent
        + (ball - opponent).to_unit_vector() * settings.marking_gap
        + to_goal * GOAL_SIDE_OFFSET;
    if context.get_role() != Role::Defender {
        return tight;
    }
    // Far from our goal the danger is a through pass; near it, a direct pass.
    let x = (opponent.x - settings.cushion).clamp(home.x - settings.line_give, home.x);
    let y = opponent.y
        + to_goal.y * (opponent.x - x).clamp(0.0, MAX_INWARD_DEPTH)
        + (ball.y - opponent.y).clamp(-MAX_BALL_SIDE_OFFSET, MAX_BALL_SIDE_OFFSET);
    let goal_distance = opponent.distance(pitch::OUR_GOAL);
    Vector::new(x, y)
        .lerp(tight, inverse_lerp(goal_distance, LOOSE_MARKING_DISTANCE, TIGHT_MARKING_DISTANCE))
}

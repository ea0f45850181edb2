//! Movement without the ball, and the selection of a position at which to receive a pass.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::context::BehaviorContext;
use super::illegal_defense::ZoneQuota;
use crate::geometry::Vector;
use crate::geometry::simd::{FloatLanes, dispatch_simd};
use crate::protocol::Command;
use crate::rules::pitch;
use crate::skills::run;
use crate::world::WorldModel;
use crate::world::directions::{DIRECTION_COUNT, DIRECTIONS};
use crate::world::lanes::{IndexSet, LANE_INDICES, PointLanes, find_min_lane};

/// Metres inside the pitch's boundary to which a position is limited.
const PITCH_INSET: f64 = 1.5;
/// Metres of the lane next to the passer that are ignored, since it can evade a presser.
const LANE_START_DISTANCE: f32 = 2.5;
/// Metres between the lane and an opponent above which the score does not rise.
const MAX_LANE_CLEARANCE: f32 = 3.5;
/// Metres between the position and an opponent above which the score does not rise.
const MAX_OPPONENT_CLEARANCE: f32 = 6.0;
/// The offsets of the candidates from the home position, in units of `search_radius`: two rings
/// that alternate by direction.
const RING_OFFSETS: [Vector; DIRECTION_COUNT] = {
    const INNER_RING_RATIO: f64 = 0.5;
    let mut offsets = DIRECTIONS;
    let mut index = 1;
    while index < DIRECTION_COUNT {
        offsets[index].x *= INNER_RING_RATIO;
        offsets[index].y *= INNER_RING_RATIO;
        index += 2;
    }
    offsets
};

/// The terms of a receiving position's score, which is in metres of running.
pub(super) struct PositioningWeights {
    /// Metres from the home position within which candidates lie.
    pub search_radius: f64,
    /// Per metre between the passing lane and the nearest opponent.
    pub lane_weight: f64,
    /// Per metre between the position and the nearest opponent.
    pub space_weight: f64,
    /// Per metre nearer to the opponents' goal.
    pub advance_weight: f64,
    /// Per metre from the player's current position.
    pub movement_cost: f64,
    /// Per metre from the home position.
    pub home_distance_cost: f64,
    /// Metres from a teammate or the ball below which each metre costs 1.
    pub min_teammate_distance: f64,
    /// Metres from the current position at which further candidates lie, to escape a marker.
    pub evasion_step: Option<f64>,
}

/// Runs to within `tolerance` metres of `target` with dash `power`, and there faces `face_target`.
/// A player that the illegal-defence quota excludes stays outside the zone.
pub(super) fn move_to(
    context: &BehaviorContext,
    mut target: Vector,
    power: f64,
    tolerance: f64,
    face_target: Vector,
) -> Command {
    let world = context.world;
    if let Some(quota) = ZoneQuota::from_context(context) {
        target = quota.restrict_target(world.uniform_number, target);
        let position = world.me.predict_rest_position();
        if quota.requires_exit(world.uniform_number, position) {
            let exit_point = quota.get_exit_point(position, target);
            return run::run_and_face(world, exit_point, f64::INFINITY, 0.0, face_target);
        }
    }
    run::run_and_face(world, target, power, tolerance, face_target)
}

/// Metres from its target within which a player has arrived, for a ball at `ball`.
pub(super) fn get_position_tolerance(context: &BehaviorContext, ball: Vector) -> f64 {
    /// Metres from the ball below which the tolerance is constant.
    const MIN_BALL_DISTANCE: f64 = 10.0;
    /// Metres from the ball above which the tolerance is constant.
    const MAX_BALL_DISTANCE: f64 = 40.0;
    let distance = context.world.me.get_position().distance(ball);
    context.get_settings().laxity * distance.clamp(MIN_BALL_DISTANCE, MAX_BALL_DISTANCE)
}

/// The reduced tolerance, in metres, of a player who is nearly offside; `None` for any other.
pub(super) fn get_offside_tolerance(context: &BehaviorContext, offside_line: f64) -> Option<f64> {
    /// In metres.
    const OFFSIDE_TOLERANCE: f64 = 0.3;
    let max_safe_x = offside_line - context.get_settings().onside_margin / 2.0;
    (context.world.me.get_position().x > max_safe_x).then_some(OFFSIDE_TOLERANCE)
}

/// The nearest position to `point` that is onside and on the pitch.
pub(super) fn clamp_onside(context: &BehaviorContext, point: Vector, offside_line: f64) -> Vector {
    let x = point.x.min(offside_line - context.get_settings().onside_margin);
    pitch::clamp_point(Vector::new(x, point.y), PITCH_INSET)
}

/// The highest-scoring onside position near `home` for a pass from `ball`.
pub(super) fn select_receiving_position(
    context: &BehaviorContext,
    weights: &PositioningWeights,
    ball: Vector,
    home: Vector,
    offside_line: f64,
) -> Vector {
    let (world, home) = (context.world, clamp_onside(context, home, offside_line));
    let current = world.me.predict_rest_position();
    let nearest = home + (current - home).clamp_length(weights.search_radius);
    let max_x = offside_line - context.get_settings().onside_margin;
    let search = PositionSearch { world, weights, ball, home, current, max_x };
    dispatch_simd!(|simd| {
        // After the rings come `home`, whose offset is zero, and `nearest`.
        let rings = PointLanes::from_items(simd, &RING_OFFSETS, |offset| *offset);
        let mut candidates = scale_and_translate(rings, weights.search_radius, home);
        let is_nearest = f32x16::load_array(simd, LANE_INDICES).simd_gt(DIRECTION_COUNT as f32);
        candidates.x = is_nearest.select(f32x16::splat(simd, nearest.x as f32), candidates.x);
        candidates.y = is_nearest.select(f32x16::splat(simd, nearest.y as f32), candidates.y);
        let (position, cost) = search.select_best(simd, candidates);
        let Some(step) = weights.evasion_step else { return position };
        let directions = PointLanes::from_items(simd, &DIRECTIONS, |direction| *direction);
        let (evasion, evasion_cost) =
            search.select_best(simd, scale_and_translate(directions, step, nearest));
        if evasion_cost <= cost { evasion } else { position }
    })
}

#[inline(always)]
fn scale_and_translate<S: Simd>(
    offsets: PointLanes<S>,
    scale: f64,
    origin: Vector,
) -> PointLanes<S> {
    PointLanes {
        x: offsets.x * scale as f32 + origin.x as f32,
        y: offsets.y * scale as f32 + origin.y as f32,
    }
}

/// The inputs of the cost of a receiving position, which is its negated score.
struct PositionSearch<'a> {
    world: &'a WorldModel,
    weights: &'a PositioningWeights,
    ball: Vector,
    home: Vector,
    /// The position at which the player would come to rest.
    current: Vector,
    /// The greatest x that is safely onside.
    max_x: f64,
}

impl PositionSearch<'_> {
    /// The best of `candidates` after moving each onside and onto the pitch, and its cost.
    #[inline(always)]
    fn select_best<S: Simd>(&self, simd: S, candidates: PointLanes<S>) -> (Vector, f32) {
        let corner = pitch::CORNER - Vector::new(PITCH_INSET, PITCH_INSET);
        let positions = PointLanes {
            x: (candidates.x.limit_to_max(self.max_x.min(corner.x) as f32))
                .limit_to_min(-corner.x as f32),
            y: candidates.y.limit_to_max(corner.y as f32).limit_to_min(-corner.y as f32),
        };
        let costs = positions.compute_distances(pitch::THEIR_GOAL)
            * self.weights.advance_weight as f32
            + positions.compute_distances(self.home) * self.weights.home_distance_cost as f32
            + positions.compute_distances(self.current) * self.weights.movement_cost as f32
            + self.compute_crowding(simd, positions)
            - self.score_clearance(simd, positions);
        match find_min_lane(costs, costs.is_finite()) {
            Some(lane) => (positions.get_point(lane), costs.as_slice()[lane]),
            None => (self.home, f32::INFINITY),
        }
    }

    /// The metres by which the ball and the teammates are within `min_teammate_distance`.
    #[inline(always)]
    fn compute_crowding<S: Simd>(&self, simd: S, positions: PointLanes<S>) -> f32x16<S> {
        let (team, min_distance) =
            (&self.world.our_team, self.weights.min_teammate_distance as f32);
        let (tracks, range) =
            (team.load_lanes(simd), self.weights.search_radius as f32 + min_distance);
        let is_near = tracks.positions.compute_squared_distances(self.home).simd_lt(range * range);
        let mut neighbours = IndexSet::from_mask(is_near & tracks.is_known);
        neighbours.remove(self.world.uniform_number.index());
        let mut crowding =
            (-positions.compute_distances(self.ball) + min_distance).limit_to_min(0.0);
        for index in neighbours {
            let distances = positions.compute_distances(team.tracks[index].get_position());
            crowding += (-distances + min_distance).limit_to_min(0.0);
        }
        crowding
    }

    /// The weighted distances from the opponents' rest positions to `positions` and to the lanes of
    /// the passes to them.
    #[inline(always)]
    fn score_clearance<S: Simd>(&self, simd: S, positions: PointLanes<S>) -> f32x16<S> {
        /// Metres between a player's position and its rest position, at most.
        const MAX_INERTIA_DISTANCE: f32 = 1.1;
        /// Added to a length before dividing by it, in metres.
        const LENGTH_EPSILON: f32 = 1e-6;
        let (team, weights) = (&self.world.their_team, self.weights);
        let tracks = team.load_lanes(simd);
        let range = (weights.search_radius + weights.evasion_step.unwrap_or(0.0)) as f32
            + (MAX_OPPONENT_CLEARANCE + MAX_INERTIA_DISTANCE);
        let is_near = (tracks.positions.compute_squared_segment_distances(self.ball, self.home))
            .simd_lt(range * range);

        let passes = positions.subtract_point(self.ball);
        let lengths = passes.compute_squared_lengths().sqrt() + LENGTH_EPSILON;
        let axes = PointLanes { x: passes.x / lengths, y: passes.y / lengths };
        let lane_starts = lengths.limit_to_max(LANE_START_DISTANCE);
        let mut squared_lanes = f32x16::splat(simd, MAX_LANE_CLEARANCE * MAX_LANE_CLEARANCE);
        let mut squared_spaces =
            f32x16::splat(simd, MAX_OPPONENT_CLEARANCE * MAX_OPPONENT_CLEARANCE);
        for index in IndexSet::from_mask(is_near & tracks.is_known) {
            let track = &team.tracks[index];
            let decay = track.get_player_type(&self.world.rules).player_decay;
            let offset = track.motion.compute_final_position(decay) - self.ball;
            let axial =
                (axes.x * offset.x as f32 + axes.y * offset.y as f32).max(lane_starts).min(lengths);
            let nearest_points = axes.scale_by(axial);
            squared_lanes = squared_lanes.min(nearest_points.compute_squared_distances(offset));
            squared_spaces = squared_spaces.min(passes.compute_squared_distances(offset));
        }
        squared_lanes.sqrt() * weights.lane_weight as f32
            + squared_spaces.sqrt() * weights.space_weight as f32
    }
}

//! The time that players need to reach a point. Times are fractional cycles, so that the margins
//! between players vary continuously.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::lanes::{LANE_COUNT, PointLanes};
use super::team_tracks::TeamTracks;
use super::track::PlayerTrack;
use crate::geometry::Vector;
use crate::geometry::simd::{FloatLanes, dispatch_simd};
use crate::rules::{Rules, TEAM_SIZE, UniformNumber, touch};

/// One value per player, by the index of its uniform number.
type Lanes = [f32; LANE_COUNT];

/// The time lost to acceleration, compared with running at top speed throughout, in cycles.
const ACCELERATION_CYCLES: f32 = 0.65;
/// The time lost to a turn of up to 90°, in cycles.
const QUARTER_TURN_CYCLES: f32 = 0.9;
/// The additional time lost to a turn of 180°, in cycles.
const HALF_TURN_EXTRA_CYCLES: f32 = 0.4;
/// The factor on 1 - cos(angle) with which a turn has its full cost from about 40°.
const TURN_COST_SLOPE: f32 = 4.0;
/// Added to a distance before dividing by it, in metres.
const DISTANCE_EPSILON: f32 = 1e-3;
/// The x of a lane without a player, in metres.
const ABSENT_X: f32 = 1e4;
/// An opponent's head start per cycle of observation age, in cycles.
const OPPONENT_HEAD_START_PER_AGE: f32 = 0.25;
/// The upper bound of that head start, in cycles.
const MAX_OPPONENT_HEAD_START: f32 = 1.5;
/// The width of the band around a circle in which a player is counted in part, in metres.
const COUNT_TRANSITION_WIDTH: f32 = 4.0;

/// The properties of one player that determine its time to a point.
#[derive(Clone, Copy, Debug)]
pub struct ReachModel {
    /// The position at which the player would come to rest.
    pub position: Vector,
    /// The body direction as a vector of length at most 1; zero if unknown.
    pub heading: Vector,
    /// The top speed, in metres per cycle.
    pub speed: f64,
    /// The distance from the point at which the player has reached it, in metres.
    pub reach: f64,
    /// Cycles before the player can start; negative for a head start.
    pub delay: f64,
}

impl ReachModel {
    /// The model of the player that `track` follows.
    #[inline(always)]
    pub fn from_track(track: &PlayerTrack, rules: &Rules) -> Self {
        let player_type = track.get_player_type(rules);
        Self {
            position: track.motion.compute_final_position(player_type.player_decay),
            heading: track.heading,
            speed: player_type.compute_max_speed(&rules.server),
            reach: player_type.compute_kickable_area(&rules.server),
            delay: f64::from(track.frozen_cycles),
        }
    }

    /// The model of a player of `team`. The goalie's reach is its catchable distance.
    #[inline(always)]
    pub(super) fn from_team_member(
        team: &TeamTracks,
        number: UniformNumber,
        rules: &Rules,
    ) -> Self {
        let track = &team[number];
        let mut model = Self::from_track(track, rules);
        if number == team.goalie {
            let (reliable_length, max_length) =
                touch::compute_catch_lengths(&rules.server, track.get_player_type(rules));
            let half_width = rules.server.catchable_area_w / 2.0;
            model.reach = Vector::new((reliable_length + max_length) / 2.0, half_width).length();
        }
        model
    }

    /// Extends the reach of an opponent by its head start for the observation `age`.
    #[inline(always)]
    pub(super) fn add_head_start(&mut self, age: u32) {
        self.reach += f64::from(compute_head_start(age as f32)) * self.speed;
    }

    /// The cycles that the player needs to reach each of the offsets (`x`, `y`) from its position.
    #[inline(always)]
    pub(super) fn estimate_offset_cycles<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        estimate_cycles(
            (x * x + y * y).sqrt(),
            x * self.heading.x as f32 + y * self.heading.y as f32,
            x.broadcast_value(self.reach as f32),
            x.broadcast_value(1.0 / self.speed as f32),
            x.broadcast_value(self.delay as f32),
        )
    }

    /// The cycles that the player needs to reach `point`; negative if it is already within reach.
    #[inline(always)]
    pub fn cycles_to(&self, point: Vector) -> f64 {
        let offset = point - self.position;
        let (distance, forward_offset) = (offset.length() as f32, offset.dot(self.heading) as f32);
        let cycles_per_metre = (1.0 / self.speed) as f32;
        let (reach, delay) = (self.reach as f32, self.delay as f32);
        estimate_cycles(distance, forward_offset, reach, cycles_per_metre, delay).into()
    }
}

/// The head start of an opponent with the observation `age`, in cycles.
#[inline(always)]
pub(super) fn compute_head_start<T: FloatLanes>(age: T) -> T {
    (age * OPPONENT_HEAD_START_PER_AGE).limit_to_max(MAX_OPPONENT_HEAD_START)
}

/// `forward_offset` is the component of the offset to the point along the player's heading.
#[inline(always)]
pub(super) fn estimate_cycles<T: FloatLanes>(
    distance: T,
    forward_offset: T,
    reach: T,
    cycles_per_metre: T,
    delay: T,
) -> T {
    let run_distance = distance - reach;
    let cosine = forward_offset / (distance + DISTANCE_EPSILON);
    let turn_cycles = ((-cosine + 1.0) * TURN_COST_SLOPE).limit_to_max(1.0) * QUARTER_TURN_CYCLES
        + (-cosine).limit_to_min(0.0) * HALF_TURN_EXTRA_CYCLES;
    // Within the last metre a sideways dash suffices, so the fixed costs fall linearly to zero.
    let fixed_cost_weight = run_distance.limit_to_min(0.0).limit_to_max(1.0);
    run_distance * cycles_per_metre
        + fixed_cost_weight * (turn_cycles + ACCELERATION_CYCLES + delay)
}

/// The reach models of a team as a structure of arrays, so that SIMD evaluates all at once.
#[derive(Clone, Debug)]
pub struct ReachModelBatch {
    pub(super) x: Lanes,
    pub(super) y: Lanes,
    pub(super) heading_x: Lanes,
    pub(super) heading_y: Lanes,
    pub(super) cycles_per_metre: Lanes,
    pub(super) reach: Lanes,
    pub(super) delay: Lanes,
}

impl ReachModelBatch {
    /// The models of the known players of `team`, each modified by `adjust_model`. The goalie's
    /// reach is its catchable distance.
    pub fn from_team(
        team: &TeamTracks,
        rules: &Rules,
        adjust_model: impl Fn(UniformNumber, &PlayerTrack, &mut ReachModel),
    ) -> Self {
        dispatch_simd!({
            let zeros = [0.0; LANE_COUNT];
            let mut batch = Self {
                x: [ABSENT_X; LANE_COUNT],
                y: zeros,
                heading_x: zeros,
                heading_y: zeros,
                cycles_per_metre: [1.0; LANE_COUNT],
                reach: zeros,
                delay: zeros,
            };
            for (uniform_number, track) in team.iter_known() {
                let mut model = ReachModel::from_team_member(team, uniform_number, rules);
                adjust_model(uniform_number, track, &mut model);
                batch.set_model(uniform_number, &model);
            }
            batch
        })
    }

    /// The models of the known `opponents`, each with a head start for its observation age.
    pub fn from_opponents(opponents: &TeamTracks, rules: &Rules) -> Self {
        Self::from_team(opponents, rules, |_, track, model| model.add_head_start(track.age))
    }

    /// Adds or replaces the model of a player.
    #[inline(always)]
    pub fn set_model(&mut self, uniform_number: UniformNumber, model: &ReachModel) {
        let lane = uniform_number.index();
        (self.x[lane], self.y[lane]) = (model.position.x as f32, model.position.y as f32);
        self.heading_x[lane] = model.heading.x as f32;
        self.heading_y[lane] = model.heading.y as f32;
        self.cycles_per_metre[lane] = (1.0 / model.speed) as f32;
        (self.reach[lane], self.delay[lane]) = (model.reach as f32, model.delay as f32);
    }

    /// Removes the model of a player.
    pub fn remove_model(&mut self, uniform_number: UniformNumber) {
        self.x[uniform_number.index()] = ABSENT_X;
    }

    /// The model of a player, if the batch has one.
    #[inline(always)]
    pub fn get(&self, uniform_number: UniformNumber) -> Option<ReachModel> {
        let lane = uniform_number.index();
        (self.x[lane] != ABSENT_X).then(|| self.get_lane_model(lane))
    }

    #[inline(always)]
    pub(super) fn get_lane_model(&self, lane: usize) -> ReachModel {
        ReachModel {
            position: Vector::new(self.x[lane].into(), self.y[lane].into()),
            heading: Vector::new(self.heading_x[lane].into(), self.heading_y[lane].into()),
            speed: (1.0 / self.cycles_per_metre[lane]).into(),
            reach: self.reach[lane].into(),
            delay: self.delay[lane].into(),
        }
    }

    #[inline(always)]
    pub(super) fn load_positions<S: Simd>(&self, simd: S) -> PointLanes<S> {
        PointLanes {
            x: f32x16::load_array_ref(simd, &self.x),
            y: f32x16::load_array_ref(simd, &self.y),
        }
    }

    /// The lanes that have a player.
    #[inline(always)]
    pub(super) fn compute_presence_mask<S: Simd>(&self, simd: S) -> mask32x16<S> {
        f32x16::load_array_ref(simd, &self.x).simd_ne(ABSENT_X)
    }

    /// An upper bound on the players' speeds.
    #[inline(always)]
    pub(super) fn compute_max_speed<S: Simd>(&self, simd: S) -> f32 {
        1.0 / f32x16::load_array_ref(simd, &self.cycles_per_metre).reduce_min()
    }

    /// Each player's reach, plus the distance that it runs during a negative delay.
    #[inline(always)]
    pub(super) fn compute_max_reaches<S: Simd>(&self, simd: S) -> f32x16<S> {
        let head_starts = (-f32x16::load_array_ref(simd, &self.delay)).limit_to_min(0.0);
        f32x16::load_array_ref(simd, &self.reach) + head_starts * self.compute_max_speed(simd)
    }

    /// The models in the batch, by ascending uniform number.
    pub fn iter_models(&self) -> impl Iterator<Item = (UniformNumber, ReachModel)> {
        UniformNumber::all().filter_map(|number| Some((number, self.get(number)?)))
    }

    /// The x and y of the offset from each player to `point`.
    #[inline(always)]
    fn compute_offsets<S: Simd>(&self, simd: S, point: Vector) -> (f32x16<S>, f32x16<S>) {
        (
            f32x16::splat(simd, point.x as f32) - f32x16::load_array_ref(simd, &self.x),
            f32x16::splat(simd, point.y as f32) - f32x16::load_array_ref(simd, &self.y),
        )
    }

    /// Each player's cycles to `point`, with `extra_reach` metres added to its reach.
    #[inline(always)]
    pub(crate) fn compute_lane_cycles<S: Simd>(
        &self,
        simd: S,
        point: Vector,
        extra_reach: f32,
    ) -> f32x16<S> {
        let (x, y) = self.compute_offsets(simd, point);
        estimate_cycles(
            (x * x + y * y).sqrt(),
            x * f32x16::load_array_ref(simd, &self.heading_x)
                + y * f32x16::load_array_ref(simd, &self.heading_y),
            f32x16::load_array_ref(simd, &self.reach) + extra_reach,
            f32x16::load_array_ref(simd, &self.cycles_per_metre),
            f32x16::load_array_ref(simd, &self.delay),
        )
    }

    /// The player that reaches `point` first, and its cycles, with `extra_reach` metres added to
    /// every reach. An empty batch gives about 10,000 cycles.
    #[inline]
    pub fn find_fastest(&self, point: Vector, extra_reach: f32) -> (UniformNumber, f64) {
        dispatch_simd!(|simd| {
            let lane_cycles = self.compute_lane_cycles(simd, point, extra_reach);
            let min_cycles = lane_cycles.reduce_min();
            let lane = lane_cycles.simd_eq(min_cycles).to_bitmask().trailing_zeros() as usize;
            (UniformNumber::from_index(if lane < TEAM_SIZE { lane } else { 0 }), min_cycles.into())
        })
    }

    /// The cycles in which the fastest player reaches `point`.
    #[inline]
    pub fn compute_min_cycles(&self, point: Vector) -> f64 {
        dispatch_simd!(|simd| self.compute_lane_cycles(simd, point, 0.0).reduce_min()).into()
    }

    /// The distance from the segment between `start` and `end` to the nearest player.
    #[inline]
    pub fn compute_segment_distance(&self, start: Vector, end: Vector) -> f64 {
        dispatch_simd!(|simd| {
            let positions = self.load_positions(simd);
            positions.compute_squared_segment_distances(start, end).reduce_min().sqrt().into()
        })
    }

    /// The number of players within `radius` metres of `point`. A player within 2 m of the circle
    /// is counted in part, so that the count is continuous.
    #[inline]
    pub fn count_within_radius(&self, point: Vector, radius: f32) -> f64 {
        dispatch_simd!(|simd| {
            let (x, y) = self.compute_offsets(simd, point);
            let depth = -(x * x + y * y).sqrt() + radius;
            let weights =
                (depth / COUNT_TRANSITION_WIDTH + 0.5).limit_to_min(0.0).limit_to_max(1.0);
            weights.to_array()[..TEAM_SIZE].iter().sum::<f32>().into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A player at (`x`, `y`) that faces +x, runs 1 m per cycle and reaches 1 m.
    fn build_model(x: f64, y: f64) -> ReachModel {
        let heading = Vector::new(1.0, 0.0);
        ReachModel { position: Vector::new(x, y), heading, speed: 1.0, reach: 1.0, delay: 0.0 }
    }

    /// Uniform number 3 at the origin and uniform number 11 at (10, 6).
    fn build_batch() -> ReachModelBatch {
        let mut batch = ReachModelBatch::from_opponents(&TeamTracks::default(), &Rules::default());
        batch.set_model(UniformNumber::from_index(2), &build_model(0.0, 0.0));
        batch.set_model(UniformNumber::from_index(10), &build_model(10.0, 6.0));
        batch
    }

    #[test]
    fn reach_time_is_the_sum_of_run_acceleration_and_turn() {
        for (x, y, expected) in
            [(11.0, 0.0, 10.65), (0.0, 11.0, 11.55), (-11.0, 0.0, 11.95), (0.5, 0.0, -0.5)]
        {
            let cycles = build_model(0.0, 0.0).cycles_to(Vector::new(x, y));
            assert!((cycles - expected).abs() < 1e-3, "({x}, {y}): {cycles}");
        }
    }

    #[test]
    fn batch_selects_the_fastest_remaining_player() {
        let (mut batch, point) = (build_batch(), Vector::new(13.0, 10.0));
        let get_expected =
            |index, x, y| (UniformNumber::from_index(index), build_model(x, y).cycles_to(point));
        assert_eq!(batch.find_fastest(point, 0.0), get_expected(10, 10.0, 6.0));
        batch.remove_model(UniformNumber::from_index(10));
        assert_eq!(batch.find_fastest(point, 0.0), get_expected(2, 0.0, 0.0));
    }

    #[test]
    fn segment_distance_is_lateral_or_to_an_endpoint() {
        let compute_distance = |start_x| {
            build_batch()
                .compute_segment_distance(Vector::new(start_x, 2.0), Vector::new(30.0, 2.0))
        };
        assert_eq!((compute_distance(5.0), compute_distance(13.0)), (4.0, 5.0));
    }

    #[test]
    fn player_on_the_circle_counts_as_one_half() {
        assert_eq!(build_batch().count_within_radius(Vector::new(10.0, 0.0), 10.0), 1.5);
    }
}

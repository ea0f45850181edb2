//! The search for the first step at which a player reaches an object that moves in a straight line.
//!
//! SIMD over the players excludes those that cannot be first. SIMD over the steps then evaluates
//! the reach model of each remaining player, of which there are usually one or two.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::lanes::{IndexSet, LANE_COUNT, LANE_INDICES, PointLanes, find_min_lane};
use super::reach::{ReachModel, ReachModelBatch};
use crate::geometry::Vector;
use crate::geometry::simd::FloatLanes;
use crate::rules::motion::Motion;

/// The blocks of [`LANE_COUNT`] steps that a [`LinearPath`] stores.
const BLOCK_COUNT: usize = 3;
/// The maximum amount, in cycles, by which spare time lowers an arrival time.
pub(super) const MAX_TIE_BREAK: f32 = 0.5;
/// The step for which the first player to evaluate is selected. It affects only the speed.
const TYPICAL_STEP: usize = 10;
/// The arrival time for a team without players, in cycles.
const UNREACHABLE_CYCLES: f32 = 1e4;

/// The positions of an object at each step.
pub(crate) struct LinearPath {
    origin: Vector,
    /// The unit vector along the path.
    axis: Vector,
    /// The distance from `origin` at each step.
    distances: [[f32; LANE_COUNT]; BLOCK_COUNT],
    /// The step at which the object stops.
    last_step: usize,
    /// The time of step 0, in cycles from now.
    start_cycle: f32,
}

/// When and where a player reaches a [`LinearPath`].
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    /// The step, or the path's last step if the player is in time for none.
    pub step: usize,
    /// The time of that step minus a tie-break for spare time, or the running time if it is greater.
    pub cycles: f32,
}

impl LinearPath {
    /// The path of an object that starts with `motion` and keeps the fraction `decay` of its
    /// velocity per step. It ends at `max_step`, which is at most 47, or at the first step beyond
    /// the distance that `compute_max_distance` returns for the path's unit vector.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        motion: Motion,
        decay: f64,
        compute_max_distance: impl FnOnce(Vector) -> f64,
        max_step: u32,
    ) -> Self {
        // Each pass doubles the length of the geometric series: d(n + k) = d(n) + decayⁿ d(k).
        let mut first_block = [0.0; LANE_COUNT];
        let (mut distance, mut factor) = (motion.velocity.length() as f32, decay as f32);
        for length in [1, 2, 4, 8] {
            for step in 0..length {
                first_block[length + step] = distance + factor * first_block[step];
            }
            (distance, factor) = (distance + factor * distance, factor * factor);
        }
        let axis = motion.velocity.to_unit_vector();
        let max_distance = compute_max_distance(axis) as f32;
        let (mut distances, mut step_count) = ([[0.0; LANE_COUNT]; BLOCK_COUNT], 0);
        let mut block = f32x16::load_array(simd, first_block);
        for stored_block in &mut distances {
            block.store_array(stored_block);
            step_count += block.simd_le(max_distance).to_bitmask().count_ones();
            block = block * factor + distance;
        }
        let last_step = step_count.min(max_step) as usize;
        Self { origin: motion.position, axis, distances, last_step, start_cycle: 0.0 }
    }

    /// Makes the object start after `cycles`.
    #[inline(always)]
    pub fn delay_start(&mut self, cycles: f64) {
        self.start_cycle = cycles as f32;
    }

    #[inline(always)]
    fn get_distance(&self, step: usize) -> f32 {
        self.distances.as_flattened()[step]
    }

    /// The object's position at `step`.
    #[inline(always)]
    pub fn get_point(&self, step: usize) -> Vector {
        self.origin + self.axis * f64::from(self.get_distance(step))
    }

    /// The earliest arrival of the player with `model`.
    #[inline(always)]
    pub fn find_arrival<S: Simd>(&self, simd: S, model: &ReachModel) -> Arrival {
        self.find_arrival_until(simd, model, self.last_step)
    }

    /// The earliest arrival if the path ended at `last_step`.
    #[inline(always)]
    fn find_arrival_until<S: Simd>(
        &self,
        simd: S,
        model: &ReachModel,
        last_step: usize,
    ) -> Arrival {
        let offset = (self.origin - model.position).to_local_frame(self.axis);
        let model = ReachModel { heading: model.heading.to_local_frame(self.axis), ..*model };
        let mut block = 0;
        loop {
            let first_step = block * LANE_COUNT;
            let run_cycles = model.estimate_offset_cycles(
                f32x16::load_array_ref(simd, &self.distances[block]) + offset.x as f32,
                f32x16::splat(simd, offset.y as f32),
            );
            let times =
                f32x16::load_array(simd, LANE_INDICES) + (self.start_cycle + first_step as f32);
            let mut final_lanes = IndexSet::from_mask(run_cycles.simd_le(times));
            final_lanes.insert(last_step - first_step);
            if let Some(lane @ ..LANE_COUNT) = final_lanes.next() {
                let (run_cycles, time) = (run_cycles.as_slice()[lane], times.as_slice()[lane]);
                let spare_cycles = (time - run_cycles).limit_to_min(0.0);
                let tie_break = MAX_TIE_BREAK * spare_cycles / (spare_cycles + 1.0);
                return Arrival {
                    step: first_step + lane,
                    cycles: run_cycles.limit_to_min(time) - tie_break,
                };
            }
            block += 1;
        }
    }

    /// The index of the player in `players` that arrives first, and its arrival.
    #[inline(always)]
    pub fn find_first_arrival<S: Simd>(
        &self,
        simd: S,
        players: &ReachModelBatch,
    ) -> (usize, Arrival) {
        let bounds = RunnerBounds {
            positions: players.load_positions(simd),
            is_present: players.compute_presence_mask(simd),
            max_reaches: players.compute_max_reaches(simd),
            max_speed: players.compute_max_speed(simd),
        };
        let index = self.guess_first_runner(&bounds);
        let guess = (index, self.find_arrival(simd, &players.get_lane_model(index)));
        self.improve_guess(simd, &bounds, guess, |index| players.get_lane_model(index))
    }

    /// The index of a player that probably arrives first; 0 if there are none.
    #[inline(always)]
    pub(super) fn guess_first_runner<S: Simd>(&self, players: &RunnerBounds<S>) -> usize {
        let gaps =
            self.compute_gaps(players, TYPICAL_STEP.min(self.last_step), TYPICAL_STEP as f32);
        find_min_lane(gaps, players.is_present).unwrap_or(0)
    }

    /// The index of the player that arrives first and its arrival, given those of a guess.
    /// `build_model` returns the model for an index. Without players the time is 10,000 cycles.
    #[inline(always)]
    pub(super) fn improve_guess<S: Simd>(
        &self,
        simd: S,
        players: &RunnerBounds<S>,
        (mut best_index, mut best): (usize, Arrival),
        build_model: impl Fn(usize) -> ReachModel,
    ) -> (usize, Arrival) {
        if !players.is_present.any_true() {
            return (0, Arrival { step: self.last_step, cycles: UNREACHABLE_CYCLES });
        }
        let duration = (best.cycles - self.start_cycle).limit_to_min(best.step as f32);
        let max_gaps = players.max_reaches + players.max_speed * self.start_cycle;
        let is_rival = self.compute_gaps(players, best.step, duration).simd_le(max_gaps);
        let mut rivals = IndexSet::from_mask(is_rival & players.is_present);
        rivals.remove(best_index);
        for index in rivals {
            let arrival = self.find_arrival_until(simd, &build_model(index), best.step);
            (best_index, best) = std::hint::select_unpredictable(
                arrival.cycles < best.cycles,
                (index, arrival),
                (best_index, best),
            );
        }
        (best_index, best)
    }

    /// A lower bound on the reach that each of `players` needs to arrive by `step`, if the steps up
    /// to it take `duration` cycles.
    #[inline(always)]
    fn compute_gaps<S: Simd>(
        &self,
        players: &RunnerBounds<S>,
        step: usize,
        duration: f32,
    ) -> f32x16<S> {
        let offsets = players.positions.subtract_point(self.origin).to_local_frame(self.axis);
        compute_cone_distances(offsets, self.get_distance(step), players.max_speed * duration)
    }
}

/// Limits on the players of a team: in t cycles, each reaches only points within
/// `max_reaches` + t `max_speed` of its position.
pub(super) struct RunnerBounds<S: Simd> {
    pub positions: PointLanes<S>,
    pub is_present: mask32x16<S>,
    pub max_reaches: f32x16<S>,
    pub max_speed: f32,
}

/// The signed distances of `points` from the convex hull of the origin and the disc of `radius`
/// around (`length`, 0). The object does not accelerate, so the hull contains every position from
/// which a run of `radius` metres in the same time intercepts it within `length` metres.
#[inline(always)]
fn compute_cone_distances<S: Simd>(points: PointLanes<S>, length: f32, radius: f32) -> f32x16<S> {
    // The hull is the union of the discs scaled by 0 to 1. This is the scale of the nearest one.
    let scale = if radius < length {
        let slope = radius / ((length - radius) * (length + radius)).sqrt();
        ((points.x + points.y.abs() * slope) * (1.0 / length)).limit_to_min(0.0).limit_to_max(1.0)
    } else {
        points.x.broadcast_value(1.0)
    };
    PointLanes { x: points.x - scale * length, y: points.y }.compute_squared_lengths().sqrt()
        - scale * radius
}

//! Computes interception estimates for eight trajectories at a time.
//!
//! Both estimates depend on each opponent's minimum lateness over the ball's steps. That minimum lies at the
//! last step or shortly after the ball passes the opponent, so at most three steps are evaluated.
//! Each SIMD lane holds one trajectory, and its result does not depend on the other lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::interception::{BallTrajectory, InterceptionEstimate, approximate_logistic_tail};
use crate::geometry::simd::{FloatLanes, compute_logarithms, dispatch_simd, iter_set_bits};
use crate::rules::TEAM_SIZE;
use crate::world::reach::ReachModelBatch;
use crate::world::reach_lanes::ReachLanes;

/// The maximum number of trajectories that are estimated at once.
pub(super) const BATCH_SIZE: usize = 8;
/// The scale of the logistic function from an opponent's lateness to `chance`, in cycles.
const BASE_LOGISTIC_SCALE: f32 = 0.2;
/// The growth of that scale per ball step, in cycles.
const LOGISTIC_SCALE_PER_STEP: f32 = 0.045;
/// The lateness, in units of that scale, below which the ball is certainly intercepted.
const CERTAIN_LOSS_LOGIT: f32 = -1.6;
/// An opponent is ignored if its lateness exceeds this at every step, in cycles.
const IGNORED_LATENESS: f32 = 7.0;
/// An opponent is tested only at the last step if its calibrated lateness exceeds this at every
/// step, in cycles.
const PASSING_TEST_LATENESS: f32 = 4.0;
/// The maximum difference between an opponent's times to turn in two directions, in cycles.
const MAX_TURN_CYCLES: f32 = 1.3;
/// The factor on the first-order estimate of how far beyond an opponent its lateness is lowest.
const OVERSHOOT_FACTOR: f32 = 1.3;
/// The lower bound of a ball speed that is used as a divisor, in metres per cycle.
const MIN_BALL_SPEED: f32 = 1e-6;
/// The lateness of an opponent that cannot intercept, in cycles.
const UNREACHABLE_CYCLES: f32 = 1e4;
/// The running time that an opponent saves per metre of the ball's approach, in cycles.
const CYCLES_SAVED_PER_METRE: f32 = 1.1;

/// The approximate logistic function of each lane.
#[inline(always)]
fn approximate_lane_logistics<S: Simd>(logits: f32x8<S>) -> f32x8<S> {
    let tails = approximate_logistic_tail(logits.abs());
    logits.simd_gt(0.0).select(-tails + 1.0, tails)
}

impl BallTrajectory {
    /// Estimates the outcome against `opponents`; `None` if the ball is certainly intercepted.
    pub fn contest(&self, opponents: &ReachModelBatch) -> Option<InterceptionEstimate> {
        let mut estimates = BatchEstimates::default();
        estimates.estimate_outcomes(std::slice::from_ref(self), opponents);
        estimates.iter_feasible_indices().next().map(|index| estimates.get_estimate(index, self))
    }
}

/// The outcomes of up to [`BATCH_SIZE`] trajectories.
#[derive(Default)]
pub(super) struct BatchEstimates {
    /// One bit for each trajectory that is not certainly intercepted.
    feasible_mask: u64,
    chances: [f32; BATCH_SIZE],
    calibrated_probabilities: [f32; BATCH_SIZE],
    /// The ball's displacement at the most likely interception, per unit of initial velocity.
    loss_displacements: [f32; BATCH_SIZE],
    free_cycles: [f32; BATCH_SIZE],
}

impl BatchEstimates {
    /// Estimates `trajectories`, which differ only in `velocity`, `steps` and `head_start`.
    pub fn estimate_outcomes(
        &mut self,
        trajectories: &[BallTrajectory],
        opponents: &ReachModelBatch,
    ) {
        self.feasible_mask = 0;
        if !trajectories.is_empty() {
            dispatch_simd!(|simd| {
                TrajectoryLanes::new(simd, trajectories).write_estimates(opponents, self);
            });
        }
    }

    /// The indices of the trajectories that are not certainly intercepted.
    #[inline(always)]
    pub fn iter_feasible_indices(&self) -> impl Iterator<Item = usize> {
        iter_set_bits(self.feasible_mask)
    }

    /// The estimate for `trajectory`, which has one of those indices.
    #[inline(always)]
    pub fn get_estimate(&self, index: usize, trajectory: &BallTrajectory) -> InterceptionEstimate {
        let retention = 1.0 - trajectory.response.loss_rate_per_step * f64::from(trajectory.steps);
        InterceptionEstimate {
            chance: self.chances[index].into(),
            loss_point: trajectory.origin
                + trajectory.velocity * self.loss_displacements[index].into(),
            free_cycles: self.free_cycles[index].into(),
            calibrated_probability: Some(
                f64::from(self.calibrated_probabilities[index]) * retention,
            ),
        }
    }
}

/// One trajectory per lane. Positions are relative to their common origin.
struct TrajectoryLanes<'a, S: Simd> {
    simd: S,
    /// The source of the values that all lanes share.
    common: &'a BallTrajectory,
    /// The lanes that hold a trajectory.
    is_used: mask32x8<S>,
    direction_x: f32x8<S>,
    direction_y: f32x8<S>,
    speeds: f32x8<S>,
    steps: f32x8<S>,
    head_starts: f32x8<S>,
    /// The distance that the ball travels until its last step.
    lengths: f32x8<S>,
    /// The speed that the ball loses per metre.
    speed_loss_rate: f32,
}

/// The ball and the opponents' running times at one step of each trajectory.
#[derive(Clone, Copy)]
struct StepLanes<S: Simd> {
    distances: f32x8<S>,
    x: f32x8<S>,
    y: f32x8<S>,
    max_run_cycles: f32x8<S>,
    calibrated_run_cycles: f32x8<S>,
    inverse_scales: f32x8<S>,
}

/// One opponent's lateness for each trajectory.
#[derive(Clone, Copy)]
struct LatenessLanes<S: Simd> {
    /// In units of the logistic scale of `chance`.
    logits: f32x8<S>,
    /// With the calibrated running time, in cycles.
    calibrated_cycles: f32x8<S>,
}

impl<S: Simd> StepLanes<S> {
    #[inline(always)]
    fn compute_lateness(&self, required_cycles: f32x8<S>) -> LatenessLanes<S> {
        LatenessLanes {
            logits: (required_cycles - self.max_run_cycles) * self.inverse_scales,
            calibrated_cycles: required_cycles - self.calibrated_run_cycles,
        }
    }
}

impl<'a, S: Simd> TrajectoryLanes<'a, S> {
    #[inline(always)]
    fn new(simd: S, trajectories: &'a [BallTrajectory]) -> Self {
        let (mut columns, mut step_counts) = ([[0.0; BATCH_SIZE]; 3], [0; BATCH_SIZE]);
        for lane in 0..BATCH_SIZE {
            let trajectory = &trajectories[lane.min(trajectories.len() - 1)];
            columns[0][lane] = trajectory.velocity.x as f32;
            columns[1][lane] = trajectory.velocity.y as f32;
            columns[2][lane] = trajectory.head_start as f32;
            step_counts[lane] = trajectory.steps;
        }
        let common = &trajectories[0];
        let (x, y) = (f32x8::load_array(simd, columns[0]), f32x8::load_array(simd, columns[1]));
        let speeds = (x * x + y * y).sqrt().limit_to_min(MIN_BALL_SPEED);
        let step_counts = u32x8::load_array(simd, step_counts);
        let speed_loss_rate = (1.0 - common.decay) as f32;
        let speed_ratios = compute_powers(common.decay as f32, step_counts);
        Self {
            simd,
            common,
            is_used: mask32x8::from_bitmask(simd, (1 << trajectories.len()) - 1),
            direction_x: x / speeds,
            direction_y: y / speeds,
            speeds,
            steps: step_counts.to_float(),
            head_starts: f32x8::load_array(simd, columns[2]),
            lengths: speeds * (-speed_ratios + 1.0) * (1.0 / speed_loss_rate),
            speed_loss_rate,
        }
    }

    /// The values at `steps`, after which the ball has travelled `distances`.
    #[inline(always)]
    fn build_step(&self, steps: f32x8<S>, distances: f32x8<S>) -> StepLanes<S> {
        let response = self.common.response;
        let speeds = self.speeds - distances * self.speed_loss_rate;
        let scales = steps * LOGISTIC_SCALE_PER_STEP + BASE_LOGISTIC_SCALE;
        StepLanes {
            distances,
            x: self.direction_x * distances,
            y: self.direction_y * distances,
            max_run_cycles: steps - 1.0 + self.head_starts,
            calibrated_run_cycles: steps * response.run_cycles_per_step
                + response.initial_run_cycles
                - speeds * response.ball_speed_penalty,
            inverse_scales: steps.broadcast_value(1.0 / self.common.uncertainty_scale as f32)
                / scales,
        }
    }

    #[inline(always)]
    fn get_opponent(&self, opponents: &ReachModelBatch, index: usize) -> ReachLanes<S> {
        let BallTrajectory { origin, tackle_reach, .. } = *self.common;
        let mut opponent = ReachLanes::broadcast(self.simd, opponents, index, origin);
        opponent.reach += tackle_reach as f32;
        opponent
    }

    /// The position of `opponent` along each trajectory, and its distance from that line.
    #[inline(always)]
    fn project_opponent(&self, opponent: &ReachLanes<S>) -> (f32x8<S>, f32x8<S>) {
        (
            opponent.x * self.direction_x + opponent.y * self.direction_y,
            (opponent.x * self.direction_y - opponent.y * self.direction_x).abs(),
        )
    }

    /// The lanes in which `opponent` is near enough to need a test before the last step.
    #[inline(always)]
    fn find_passing_lanes(&self, opponent: &ReachLanes<S>) -> mask32x8<S> {
        let (axial, lateral) = self.project_opponent(opponent);
        let behind = axial.limit_to_max(0.0);
        let max_cycles = self.steps * self.common.response.run_cycles_per_step
            + PASSING_TEST_LATENESS
            + opponent.reach * opponent.cycles_per_metre;
        let squared_cycles = (behind * behind + lateral * lateral)
            * (opponent.cycles_per_metre * opponent.cycles_per_metre);
        squared_cycles.simd_lt(max_cycles * max_cycles)
            & axial.simd_lt(self.lengths)
            & self.steps.simd_gt(1.0)
    }

    /// The two consecutive steps between which the lateness of `opponent` has its local minimum.
    /// There the ball moves away from the opponent as fast as the opponent runs.
    #[inline(always)]
    fn find_critical_steps(&self, opponent: &ReachLanes<S>) -> [StepLanes<S>; 2] {
        let (decay, loss_rate) = (self.common.decay as f32, self.speed_loss_rate);
        let (axial, lateral) = self.project_opponent(opponent);
        let passing_speeds =
            (self.speeds - axial.limit_to_min(0.0) * loss_rate).limit_to_min(MIN_BALL_SPEED);
        let overshoots = (lateral - opponent.reach).limit_to_min(0.0)
            * (OVERSHOOT_FACTOR * self.common.response.run_cycles_per_step)
            / passing_speeds;
        let distances = (axial + overshoots).max(self.speeds).min(self.lengths);
        let speeds = (self.speeds - distances * loss_rate).limit_to_min(MIN_BALL_SPEED);
        let log_decay = compute_logarithms(speeds.broadcast_value(decay));
        let fractional_steps =
            compute_logarithms(speeds / self.speeds) * (speeds.broadcast_value(1.0) / log_decay);
        let steps = fractional_steps.floor().min(self.steps - 1.0).limit_to_min(1.0);
        // A quadratic for decay^-fraction that is exact at 0 and at 1.
        let fraction = (fractional_steps - steps).limit_to_min(0.0).limit_to_max(1.0);
        let slope = (fraction - 1.0) * (log_decay * log_decay * 0.5) + (1.0 / decay - 1.0);
        let step_speeds = speeds * (fraction * slope + 1.0);
        let distances = (self.speeds - step_speeds) * (1.0 / loss_rate);
        [self.build_step(steps, distances), self.build_step(steps + 1.0, distances + step_speeds)]
    }

    /// For each lane, the cycles to the origin from which an opponent is ignored. Such an opponent
    /// is no risk, and is not the first to reach the last step.
    #[inline(always)]
    fn compute_relevance_limits(&self, min_origin_cycles: f32) -> f32x8<S> {
        let path_cycles = self.lengths * CYCLES_SAVED_PER_METRE;
        let limits = (path_cycles + self.steps + self.head_starts + IGNORED_LATENESS)
            .max(path_cycles * 2.0 + (min_origin_cycles + 2.0 * MAX_TURN_CYCLES));
        // Without a step, nobody intercepts.
        self.steps.simd_gt(0.0).select(limits, limits.broadcast_value(f32::MIN))
    }

    #[inline(always)]
    fn write_estimates(&self, opponents: &ReachModelBatch, estimates: &mut BatchEstimates) {
        let BallTrajectory { origin, tackle_reach, uncertainty_scale, response, .. } = *self.common;
        let unreachable = f32x8::splat(self.simd, UNREACHABLE_CYCLES);
        let origin_cycles = opponents.compute_lane_cycles(self.simd, origin, tackle_reach as f32);
        let limits = self.compute_relevance_limits(origin_cycles.reduce_min());
        let relevant_mask =
            origin_cycles.simd_lt(limits.reduce_max()).to_bitmask() & ((1 << TEAM_SIZE) - 1);
        let origin_cycles = origin_cycles.to_array();

        // The last step, which decides most failures.
        let last_step = self.build_step(self.steps, self.lengths);
        let mut last_step_cycles = [unreachable; TEAM_SIZE];
        let mut min_cycles = unreachable;
        for index in iter_set_bits(relevant_mask) {
            let cycles =
                self.get_opponent(opponents, index).compute_cycles(last_step.x, last_step.y);
            last_step_cycles[index] =
                limits.simd_gt(origin_cycles[index]).select(cycles, unreachable);
            min_cycles = min_cycles.min(last_step_cycles[index]);
        }
        let mut loss_logits = last_step.compute_lateness(min_cycles).logits;
        let is_feasible = self.is_used & loss_logits.simd_ge(CERTAIN_LOSS_LOGIT);
        if !is_feasible.any_true() {
            return;
        }

        // A mask of the opponents avoids an unpredictable branch for each.
        let mut passed_mask = 0;
        let mut passing_lanes = [is_feasible; TEAM_SIZE];
        for index in iter_set_bits(relevant_mask) {
            passing_lanes[index] = self.find_passing_lanes(&self.get_opponent(opponents, index))
                & limits.simd_gt(origin_cycles[index])
                & is_feasible;
            passed_mask |= u64::from(passing_lanes[index].any_true()) << index;
        }
        let mut loss_distances = self.lengths;
        let mut min_lateness = [last_step.compute_lateness(unreachable); TEAM_SIZE];
        for index in iter_set_bits(passed_mask) {
            let (opponent, minimum) =
                (self.get_opponent(opponents, index), &mut min_lateness[index]);
            let [first_step, second_step] = self.find_critical_steps(&opponent);
            for step in [&first_step, &second_step] {
                let cycles = opponent.compute_cycles(step.x, step.y);
                let lateness =
                    step.compute_lateness(passing_lanes[index].select(cycles, unreachable));
                minimum.limit_to(lateness);
                let is_riskier = passing_lanes[index] & lateness.logits.simd_lt(loss_logits);
                loss_distances = is_riskier.select(step.distances, loss_distances);
                loss_logits = loss_logits.min(lateness.logits);
            }
        }
        estimates.feasible_mask =
            (is_feasible & loss_logits.simd_ge(CERTAIN_LOSS_LOGIT)).to_bitmask();
        if estimates.feasible_mask == 0 {
            return;
        }

        let inverse_scale = 1.0 / (response.logistic_scale * uncertainty_scale as f32);
        let mut chances = f32x8::splat(self.simd, 1.0);
        let mut calibrated_probabilities = chances;
        for index in iter_set_bits(relevant_mask) {
            let mut lateness = last_step.compute_lateness(last_step_cycles[index]);
            lateness.limit_to(min_lateness[index]);
            chances *= approximate_lane_logistics(lateness.logits);
            calibrated_probabilities *=
                approximate_lane_logistics(lateness.calibrated_cycles * inverse_scale);
        }
        let free_cycles = (min_cycles - last_step.max_run_cycles).limit_to_min(0.0);
        estimates.chances = chances.to_array();
        estimates.calibrated_probabilities = calibrated_probabilities.to_array();
        estimates.loss_displacements = (loss_distances / self.speeds).to_array();
        estimates.free_cycles = (free_cycles * self.steps.limit_to_max(1.0)).to_array();
    }
}

impl<S: Simd> LatenessLanes<S> {
    /// Replaces each value by its minimum with that of `other`.
    #[inline(always)]
    fn limit_to(&mut self, other: Self) {
        self.logits = self.logits.min(other.logits);
        self.calibrated_cycles = self.calibrated_cycles.min(other.calibrated_cycles);
    }
}

/// `base` to the power of each of `exponents`, by repeated squaring.
#[inline(always)]
fn compute_powers<S: Simd>(mut base: f32, mut exponents: u32x8<S>) -> f32x8<S> {
    /// Enough for most trajectories, so that the loop's exit is predictable.
    const BITS_PER_ITERATION: u32 = 5;
    let mut powers = f32x8::splat(exponents.simd, 1.0);
    loop {
        for _ in 0..BITS_PER_ITERATION {
            powers = (exponents & 1).simd_eq(0).select(powers, powers * base);
            (base, exponents) = (base * base, exponents >> 1);
        }
        if exponents.simd_eq(0).all_true() {
            return powers;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::geometry::Vector;
    use crate::planner::interception::{OpponentResponseModel, approximate_logistic};
    use crate::rules::{Rules, UniformNumber};
    use crate::world::TeamTracks;
    use crate::world::reach::ReachModel;

    /// Opponents at random positions, and a batch of random passes or dribbles among them.
    fn sample_situation(seed: u64) -> (ReachModelBatch, [BallTrajectory; BATCH_SIZE]) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut sample_vector = |min_length, max_length| {
            let length = rng.random_range(min_length..=max_length);
            Vector::from_polar(length, rng.random_range(-180.0..180.0).into())
        };
        let origin = sample_vector(0.0, 30.0);
        let mut opponents =
            ReachModelBatch::from_opponents(&TeamTracks::default(), &Rules::default());
        for number in UniformNumber::all() {
            let (position, heading) = (origin + sample_vector(1.5, 45.0), sample_vector(1.0, 1.0));
            let model = ReachModel { position, heading, speed: 1.0, reach: 1.1, delay: 0.0 };
            opponents.set_model(number, &model);
        }
        let (response, max_speed) =
            [(OpponentResponseModel::PASS, 3.0), (OpponentResponseModel::DRIBBLE, 1.2)]
                [seed as usize % 2];
        let trajectories = std::array::from_fn(|lane| BallTrajectory {
            origin,
            velocity: sample_vector(max_speed / 2.0, max_speed),
            decay: 0.94,
            steps: 2 * lane as u32 + (seed % 3) as u32,
            head_start: 0.3 + 0.5 * (lane % 2) as f64,
            tackle_reach: 0.0,
            uncertainty_scale: 1.2,
            response,
        });
        (opponents, trajectories)
    }

    /// The chance, the calibrated probability and the free cycles, from every opponent and step.
    fn evaluate_every_step(trajectory: &BallTrajectory, opponents: &ReachModelBatch) -> [f64; 3] {
        let BallTrajectory { response, uncertainty_scale, .. } = *trajectory;
        let mut chance = 1.0;
        let mut probability = 1.0 - response.loss_rate_per_step * f64::from(trajectory.steps);
        let mut free_cycles = f32::MAX;
        for (_, model) in opponents.iter_models() {
            let (mut point, mut velocity) = (trajectory.origin, trajectory.velocity);
            let (mut logit, mut calibrated_lateness, mut lateness) = (f32::MAX, f32::MAX, 0.0);
            for step in (1..=trajectory.steps).map(|step| step as f32) {
                (point, velocity) = (point + velocity, velocity * trajectory.decay);
                let cycles = model.cycles_to(point) as f32;
                lateness = cycles - (step - 1.0 + trajectory.head_start as f32);
                logit =
                    logit.min(lateness / (BASE_LOGISTIC_SCALE + LOGISTIC_SCALE_PER_STEP * step));
                let run_cycles = response.initial_run_cycles + response.run_cycles_per_step * step
                    - response.ball_speed_penalty * velocity.length() as f32;
                calibrated_lateness = calibrated_lateness.min(cycles - run_cycles);
            }
            let scale = uncertainty_scale as f32;
            chance *= f64::from(approximate_logistic(logit / scale));
            probability *= f64::from(approximate_logistic(
                calibrated_lateness / (response.logistic_scale * scale),
            ));
            free_cycles = free_cycles.min(lateness);
        }
        [chance, probability, free_cycles.max(0.0).into()]
    }

    #[test]
    fn three_steps_approximate_the_evaluation_of_every_step() {
        let (mut error_sums, mut count) = ([0.0; 2], 0);
        for (opponents, trajectories) in (0..1000).map(sample_situation) {
            for trajectory in trajectories {
                let [chance, probability, free_cycles] =
                    evaluate_every_step(&trajectory, &opponents);
                let Some(estimate) = trajectory.contest(&opponents) else {
                    assert!(chance < 0.2, "{chance}: {trajectory:?}");
                    continue;
                };
                assert!((estimate.free_cycles - free_cycles).abs() < 1e-3, "{trajectory:?}");
                error_sums[0] += (estimate.chance - chance).abs();
                error_sums[1] += (estimate.calibrated_probability.unwrap() - probability).abs();
                count += 1;
            }
        }
        assert!(count > 2000, "{count}");
        let mean_errors = error_sums.map(|sum| sum / f64::from(count));
        assert!(mean_errors.iter().all(|&error| error < 0.004), "{mean_errors:?}");
    }

    #[test]
    fn estimate_does_not_depend_on_the_rest_of_the_batch() {
        for (opponents, trajectories) in (0..300).map(sample_situation) {
            let mut estimates = BatchEstimates::default();
            estimates.estimate_outcomes(&trajectories, &opponents);
            let batched: Vec<_> = (estimates.iter_feasible_indices())
                .map(|index| estimates.get_estimate(index, &trajectories[index]))
                .collect();
            let single: Vec<_> =
                trajectories.iter().filter_map(|it| it.contest(&opponents)).collect();
            assert_eq!(format!("{batched:?}"), format!("{single:?}"));
        }
    }
}

//! Measures the detected objects of one kind, eight at a time.
//!
//! Distances use `f64`, because the server prints six digits of them. Directions, rates and noise
//! use `f32`.

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8, u32x8};

use super::lane_noise::LaneNoise;
use super::rounding::{
    STEPS_PER_UNIT, quantize_logarithm, round_directions, round_distances, round_lanes_to_step,
    round_lanes_to_wire_tenth, round_to_step, round_to_wire_precision,
};
use crate::geometry::simd::{narrow_lanes, pop_lowest_index, widen_lanes};
use crate::geometry::{Angle, Vector};
use crate::protocol::{PolarMeasurement, PolarRate};
use crate::rules::motion::Motion;

/// The number of objects that are processed at once.
pub(super) const LANE_COUNT: usize = 8;
/// The number of such groups in an object mask.
const MAX_GROUP_COUNT: usize = u64::BITS as usize / LANE_COUNT;
/// Quantised vision: the change of distance, per metre of distance, is a multiple of 1 over this.
const RELATIVE_RATE_STEPS: f64 = 50.0;
/// Gaussian vision: the change of distance is a multiple of 1 over this.
const GAUSSIAN_RATE_STEPS: f32 = 100.0;

/// The noise on the distance of one kind of object.
#[derive(Clone, Copy)]
pub(super) enum DistanceNoise {
    /// The distance's logarithm is rounded to a multiple of `step`.
    Quantised { step: f64 },
    /// The standard deviation is `rate` per metre from the observer, plus `focus_rate` per metre
    /// from the focus point.
    Gaussian { rate: f64, focus_rate: f64 },
}

/// The distances, in metres, between which an attribute's probability of being visible falls
/// linearly from 1 to 0.
#[derive(Clone, Copy)]
pub(super) struct FadeRange {
    pub near: f64,
    pub far: f64,
}

impl FadeRange {
    /// Whether the attribute is visible at `distance`, given a `uniform` random number.
    #[inline(always)]
    pub fn is_visible(self, distance: f64, uniform: f64) -> bool {
        (distance <= self.near) | (distance < self.near + (self.far - self.near) * uniform)
    }
}

/// The observer's side of a measurement.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    pub motion: Motion,
    /// The unit vector along the line of sight.
    pub axis: Vector,
    /// Relative to the observer, with x along `axis`.
    pub focus_point: Vector,
}

/// The measurements of [`LANE_COUNT`] objects.
struct MeasurementGroup {
    indices: [u32; LANE_COUNT],
    distances: [f64; LANE_COUNT],
    directions: [f32; LANE_COUNT],
    distance_rates: [f64; LANE_COUNT],
    direction_rates: [f64; LANE_COUNT],
    uniforms: [f32; LANE_COUNT],
}

/// The measurements of the objects in a mask, by ascending object index.
#[derive(Default)]
pub(super) struct Measurements(ArrayVec<MeasurementGroup, MAX_GROUP_COUNT>);

/// The measurement of one object.
pub(super) struct MeasuredObject {
    pub index: usize,
    pub measurement: PolarMeasurement,
    pub change: PolarRate,
    /// The random number that determines whether `change` is visible.
    pub uniform: f64,
}

impl Measurements {
    /// Measures the objects in `mask` with the random `key`. `get_motion` is also called with the
    /// index 64, for the unused lanes.
    #[inline(always)]
    pub fn measure_objects<S: Simd>(
        &mut self,
        simd: S,
        viewpoint: &Viewpoint,
        mut mask: u64,
        (noise, key): (DistanceNoise, u64),
        get_motion: impl Fn(usize) -> Motion,
    ) {
        while mask != 0 {
            let mut indices = [0; LANE_COUNT];
            let mut columns = [[0.0; LANE_COUNT]; 4];
            for lane in 0..LANE_COUNT {
                let index = pop_lowest_index(&mut mask);
                let Motion { position, velocity } = get_motion(index);
                indices[lane] = index as u32;
                (columns[0][lane], columns[1][lane]) = (position.x, position.y);
                (columns[2][lane], columns[3][lane]) = (velocity.x, velocity.y);
            }
            let random = LaneNoise::sample(key, u32x8::load_array(simd, indices));
            self.0.push(viewpoint.measure_group(simd, indices, &columns, noise, random));
        }
    }

    /// The measurement of the object with `rank` among those in the mask.
    #[inline(always)]
    pub fn get_object(&self, rank: usize) -> MeasuredObject {
        let (group, lane) = (&self.0[rank / LANE_COUNT], rank % LANE_COUNT);
        MeasuredObject {
            index: group.indices[lane] as usize,
            measurement: PolarMeasurement {
                distance: group.distances[lane],
                direction: Angle::from_normalized_degrees(group.directions[lane].into()),
            },
            change: PolarRate {
                distance: group.distance_rates[lane],
                direction: group.direction_rates[lane],
            },
            uniform: group.uniforms[lane].into(),
        }
    }
}

impl Viewpoint {
    /// `columns` holds the x and y of the objects' positions, and then of their velocities.
    #[inline(always)]
    fn measure_group<S: Simd>(
        &self,
        simd: S,
        indices: [u32; LANE_COUNT],
        columns: &[[f64; LANE_COUNT]; 4],
        noise: DistanceNoise,
        random: LaneNoise<S>,
    ) -> MeasurementGroup {
        let Self { motion: Motion { position, velocity }, axis, focus_point } = *self;
        let x = f64x8::load_array_ref(simd, &columns[0]) - position.x;
        let y = f64x8::load_array_ref(simd, &columns[1]) - position.y;
        let velocity_x = f64x8::load_array_ref(simd, &columns[2]) - velocity.x;
        let velocity_y = f64x8::load_array_ref(simd, &columns[3]) - velocity.y;
        let (ahead, lateral) = (x * axis.x + y * axis.y, y * axis.x - x * axis.y);
        let squared_distances = x * x + y * y;
        let true_distances = squared_distances.sqrt();
        // The radial and the tangential velocity, per metre of distance.
        let inverse_squares = f32x8::splat(simd, 1.0) / narrow_lanes(squared_distances);
        let radial_rates = narrow_lanes(x * velocity_x + y * velocity_y) * inverse_squares;
        let tangential_rates = narrow_lanes(x * velocity_y - y * velocity_x) * inverse_squares;
        let (distances, distance_rates) = match noise {
            DistanceNoise::Gaussian { rate, focus_rate } => {
                let focus_x = narrow_lanes(ahead) - focus_point.x as f32;
                let focus_y = narrow_lanes(lateral) - focus_point.y as f32;
                let deviations: f32x8<S> = narrow_lanes(true_distances) * rate as f32
                    + (focus_x * focus_x + focus_y * focus_y).sqrt() * focus_rate as f32;
                let distances = round_distances(
                    (true_distances + widen_lanes(deviations * random.normal)).max(0.0),
                );
                let rates = round_lanes_to_step(
                    radial_rates * narrow_lanes(distances),
                    GAUSSIAN_RATE_STEPS,
                );
                (distances.to_array(), rates.to_array())
            }
            DistanceNoise::Quantised { step } => {
                let (focus_x, focus_y) = (ahead - focus_point.x, lateral - focus_point.y);
                let focus_distances = (focus_x * focus_x + focus_y * focus_y).sqrt();
                quantize_distances(
                    [true_distances.to_array(), focus_distances.to_array()],
                    widen_lanes(radial_rates).to_array(),
                    step,
                )
            }
        };
        // Adding zero turns -0 into 0, as rcssserver does for this value only.
        let direction_rates = tangential_rates * 1.0_f32.to_degrees() + 0.0;
        MeasurementGroup {
            indices,
            distances,
            directions: round_directions(ahead, lateral).to_array(),
            distance_rates,
            direction_rates: round_lanes_to_wire_tenth(direction_rates).to_array(),
            uniforms: random.uniform.to_array(),
        }
    }
}

/// Quantised vision: the observed distances and their rates of change.
#[inline(never)]
fn quantize_distances(
    [true_distances, focus_distances]: [[f64; LANE_COUNT]; 2],
    radial_rates: [f64; LANE_COUNT],
    step: f64,
) -> ([f64; LANE_COUNT], [f64; LANE_COUNT]) {
    let compute_error = |distance| quantize_logarithm(distance, step) - distance;
    let distances = std::array::from_fn(|lane| {
        let errors = compute_error(true_distances[lane]) + compute_error(focus_distances[lane]);
        round_to_step((true_distances[lane] + errors / 2.0).max(0.0), STEPS_PER_UNIT)
    });
    let rates = std::array::from_fn(|lane| {
        let relative_rate = round_to_step(radial_rates[lane], RELATIVE_RATE_STEPS);
        round_to_wire_precision(distances[lane] * relative_rate)
    });
    (distances, rates)
}

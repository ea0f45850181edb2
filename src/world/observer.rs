//! Converts polar readings of the visual sensor to pitch coordinates, with their variances.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::lanes::{LANE_COUNT, PointLanes};
use super::localization::{MAX_OBSERVED_DISTANCE, ROUNDED_DEGREE_VARIANCE};
use super::self_state::SelfState;
use crate::geometry::simd::{FloatLanes, dispatch_simd};
use crate::geometry::{Angle, Vector};
use crate::protocol::{PolarMeasurement, PolarRate, SeenPlayer};
use crate::rules::ServerParams;
use crate::rules::motion::Motion;

/// The margin inside the edge of the view cone that allows for estimation errors, in degrees.
const VIEW_MARGIN_DEGREES: f64 = 4.0;
/// The factor by which the error of the face direction raises the variance of a rounded direction.
const FACE_ERROR_FACTOR: f64 = 1.3;

/// The blocks of [`LANE_COUNT`] players in a [`MeasurementBatch`].
const BLOCK_COUNT: usize = 2;
/// The players of one observation that are measured. A match has at most 21 others.
pub(super) const MAX_OBSERVED_PLAYER_COUNT: usize = BLOCK_COUNT * LANE_COUNT;

/// The observing player at the time of one visual observation.
pub(super) struct Observer {
    pub motion: Motion,
    pub face_direction: Angle,
    face_axis: Vector,
    /// The focus point in the frame of the face direction.
    focus: Vector,
    /// The cosine of half the view angle minus [`VIEW_MARGIN_DEGREES`].
    min_view_cosine: f64,
    distance_noise_rate: f64,
    focus_noise_rate: f64,
}

/// An observed position with its uncertainty.
pub(super) struct PositionMeasurement {
    pub position: Vector,
    /// The distance from the observer.
    pub distance: f64,
    /// The unit vector along the line of sight.
    pub axis: Vector,
    /// The standard deviation along the line of sight, in metres.
    pub radial_deviation: f64,
    /// The variance across the line of sight, in m².
    pub tangential_variance: f64,
}

/// The measurements of the players in one observation, as a structure of arrays.
#[derive(Default)]
pub(super) struct MeasurementBatch {
    /// The observer's position.
    origin: Vector,
    distances: [[f32; LANE_COUNT]; BLOCK_COUNT],
    axis_xs: [[f32; LANE_COUNT]; BLOCK_COUNT],
    axis_ys: [[f32; LANE_COUNT]; BLOCK_COUNT],
    radial_deviations: [[f32; LANE_COUNT]; BLOCK_COUNT],
}

impl PositionMeasurement {
    #[inline(always)]
    fn new(origin: Vector, axis: Vector, distance: f64, radial_deviation: f64) -> Self {
        Self {
            position: origin + axis * distance,
            distance,
            axis,
            radial_deviation,
            tangential_variance: distance
                * distance
                * (ROUNDED_DEGREE_VARIANCE * FACE_ERROR_FACTOR),
        }
    }
}

impl MeasurementBatch {
    /// Measures the first [`MAX_OBSERVED_PLAYER_COUNT`] of `players`.
    pub fn measure_players(&mut self, observer: &Observer, players: &[SeenPlayer]) {
        self.origin = observer.motion.position;
        dispatch_simd!(|simd| {
            for (block, chunk) in (0..BLOCK_COUNT).zip(players.chunks(LANE_COUNT)) {
                let [mut degrees, mut distances] = [[0.0; LANE_COUNT]; 2];
                for (lane, SeenPlayer { measurement, .. }) in (0..LANE_COUNT).zip(chunk) {
                    degrees[lane] = measurement.direction.to_degrees() as f32;
                    distances[lane] = measurement.distance as f32;
                }
                let bearings = PointLanes::from_degrees(f32x16::load_array(simd, degrees));
                let distances =
                    f32x16::load_array(simd, distances).limit_to_max(MAX_OBSERVED_DISTANCE);
                let deviations = distances * observer.distance_noise_rate as f32
                    + bearings.scale_by(distances).compute_distances(observer.focus)
                        * observer.focus_noise_rate as f32;
                let axes = bearings.to_global_frame(observer.face_axis);
                distances.store_array(&mut self.distances[block]);
                axes.x.store_array(&mut self.axis_xs[block]);
                axes.y.store_array(&mut self.axis_ys[block]);
                deviations.store_array(&mut self.radial_deviations[block]);
            }
        });
    }

    /// The measurement of the player with `index` in the observation.
    #[inline(always)]
    pub fn get_measurement(&self, index: usize) -> PositionMeasurement {
        let get_value =
            |blocks: &[[f32; LANE_COUNT]; BLOCK_COUNT]| f64::from(blocks.as_flattened()[index]);
        PositionMeasurement::new(
            self.origin,
            Vector::new(get_value(&self.axis_xs), get_value(&self.axis_ys)),
            get_value(&self.distances),
            get_value(&self.radial_deviations),
        )
    }
}

impl Observer {
    /// `focus` is the focus point in the frame of the face direction.
    #[inline]
    pub fn from_self_state(me: &SelfState, focus: Vector, server: &ServerParams) -> Self {
        let face_axis = me.get_face_direction().to_unit_vector();
        let half_view = me.body_sense.view.compute_angle(server) / 2.0 - VIEW_MARGIN_DEGREES;
        Self {
            motion: me.kinematics.motion,
            face_direction: me.get_face_direction(),
            face_axis,
            focus,
            min_view_cosine: Angle::from(half_view).to_unit_vector().x,
            distance_noise_rate: me.player_type.dist_noise_rate,
            focus_noise_rate: me.player_type.focus_dist_noise_rate,
        }
    }

    #[inline(always)]
    pub fn measure_position(
        &self,
        PolarMeasurement { distance, direction }: PolarMeasurement,
    ) -> PositionMeasurement {
        let bearing = direction.to_unit_vector();
        let deviation = distance * self.distance_noise_rate
            + self.focus.distance(bearing * distance) * self.focus_noise_rate;
        let axis = bearing.to_global_frame(self.face_axis);
        PositionMeasurement::new(self.motion.position, axis, distance, deviation)
    }

    #[inline(always)]
    pub fn measure_velocity(&self, measurement: &PositionMeasurement, change: PolarRate) -> Vector {
        let relative_velocity =
            Vector::new(change.distance, change.direction.to_radians() * measurement.distance);
        self.motion.velocity + relative_velocity.to_global_frame(measurement.axis)
    }

    /// Whether every point within `radius` metres of `point` is inside the view cone.
    pub fn is_in_view(&self, point: Vector, radius: f64) -> bool {
        let offset = (point - self.motion.position).to_local_frame(self.face_axis);
        let outermost = Vector::new(offset.x, offset.y.abs() + radius);
        outermost.x > self.min_view_cosine * outermost.length()
    }

    /// [`Self::is_in_view`] for each lane.
    #[inline(always)]
    pub fn compute_view_mask<S: Simd>(
        &self,
        points: PointLanes<S>,
        radii: f32x16<S>,
    ) -> mask32x16<S> {
        let offsets = points.subtract_point(self.motion.position).to_local_frame(self.face_axis);
        let outermost = PointLanes { x: offsets.x, y: offsets.y.abs() + radii };
        outermost
            .x
            .simd_gt(outermost.compute_squared_lengths().sqrt() * self.min_view_cosine as f32)
    }
}

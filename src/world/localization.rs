//! The weighted least-squares fit of a player's position and face direction to landmarks.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lanes::{LANE_COUNT, LANE_INDICES, PointLanes};
use crate::geometry::Vector;
use crate::geometry::simd::FloatLanes;
use crate::protocol::SeenLandmark;
use crate::rules::PlayerType;

/// The variance of a direction that was rounded to a whole degree, in square radians.
pub(super) const ROUNDED_DEGREE_VARIANCE: f64 = 2.54e-5;
/// Added to every variance, so that a landmark at distance zero has a finite weight.
const VARIANCE_EPSILON: f64 = 1e-6;

/// The relative increase of the matrix's diagonal. It exceeds the rounding error of the `f32` sums,
/// so the matrix stays positive definite even if the landmarks do not determine the pose.
const DIAGONAL_LOADING: f64 = 2e-6;
/// The distance to which an observed one is limited, so that its square is finite, in metres.
pub(super) const MAX_OBSERVED_DISTANCE: f32 = 1e6;

/// The pose around which a [`PoseFit`] is linearised, in the frame of the landmarks' positions.
pub(super) struct InitialPose {
    pub position: Vector,
    /// The unit vector of the face direction.
    pub face_axis: Vector,
    /// The focus point in the frame of the face direction.
    pub focus: Vector,
}

/// The normal equations for the corrections to x, y and the face direction in radians.
#[derive(Clone, Copy, Default)]
pub(super) struct PoseFit {
    /// The matrix entries (x, x), (y, y) and (rotation, rotation).
    diagonal: [f64; 3],
    /// The entries (y, rotation), (x, rotation) and (x, y) of the symmetric matrix.
    off_diagonal: [f64; 3],
    right_side: [f64; 3],
}

/// The solution of a [`PoseFit`].
pub(super) struct PoseCorrection {
    pub translation: Vector,
    /// In radians.
    pub rotation: f64,
    /// The variances of x and y, in m².
    pub position_variance: Vector,
    /// In square radians.
    pub rotation_variance: f64,
}

/// Adds the lanes in a fixed order, so that all instruction sets agree.
#[inline(always)]
fn sum_lanes<S: Simd>(values: f32x16<S>) -> f64 {
    let (low, high) = values.split();
    let (low, high) = (low + high).split();
    let lanes = (low + high).to_array();
    ((lanes[0] + lanes[2]) + (lanes[1] + lanes[3])).into()
}

impl PoseFit {
    /// The equations of `landmarks`, as observed by a player of `player_type` near `pose`.
    #[inline(always)]
    pub fn from_landmarks<S: Simd>(
        simd: S,
        landmarks: &[SeenLandmark],
        pose: &InitialPose,
        player_type: &PlayerType,
    ) -> Self {
        let mut fit = Self::default();
        for chunk in landmarks.chunks(LANE_COUNT) {
            fit.add_landmarks(simd, chunk, pose, player_type);
        }
        fit.diagonal = fit.diagonal.map(|entry| entry * (1.0 + DIAGONAL_LOADING));
        fit
    }

    /// Adds a radial and a tangential equation for each of at most 16 `landmarks`.
    #[inline(always)]
    fn add_landmarks<S: Simd>(
        &mut self,
        simd: S,
        landmarks: &[SeenLandmark],
        pose: &InitialPose,
        player_type: &PlayerType,
    ) {
        let [mut degrees, mut distances, mut xs, mut ys] = [[0.0; LANE_COUNT]; 4];
        for (lane, SeenLandmark { landmark, measurement, .. }) in (0..LANE_COUNT).zip(landmarks) {
            let offset = landmark.get_position() - pose.position;
            (xs[lane], ys[lane]) = (offset.x as f32, offset.y as f32);
            degrees[lane] = measurement.direction.to_degrees() as f32;
            distances[lane] = measurement.distance as f32;
        }
        let bearings = PointLanes::from_degrees(f32x16::load_array(simd, degrees));
        let distance = f32x16::load_array(simd, distances).limit_to_max(MAX_OBSERVED_DISTANCE);
        let deviation = distance * player_type.land_dist_noise_rate as f32
            + bearings.scale_by(distance).compute_distances(pose.focus)
                * player_type.land_focus_dist_noise_rate as f32;
        let weight = f32x16::load_array(simd, LANE_INDICES)
            .simd_lt(landmarks.len() as f32)
            .select(f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0));
        let radial_weight = weight / (deviation * deviation + VARIANCE_EPSILON as f32);
        let tangential_weight = weight
            / (distance * distance * ROUNDED_DEGREE_VARIANCE as f32 + VARIANCE_EPSILON as f32);

        // The coefficients are (x, y, 0) for the radial and (-y, x, distance) for the tangential
        // equation, where (x, y) is the unit vector along the line of sight.
        let PointLanes { x, y } = bearings.to_global_frame(pose.face_axis);
        let (offset_x, offset_y) = (f32x16::load_array(simd, xs), f32x16::load_array(simd, ys));
        let radial_residual = (offset_x * x + offset_y * y - distance) * radial_weight;
        let tangential_residual = (offset_y * x - offset_x * y) * tangential_weight;
        let rotation_weight = tangential_weight * distance;
        self.diagonal[0] += sum_lanes(x * x * radial_weight + y * y * tangential_weight);
        self.diagonal[1] += sum_lanes(y * y * radial_weight + x * x * tangential_weight);
        self.diagonal[2] += sum_lanes(rotation_weight * distance);
        self.off_diagonal[0] += sum_lanes(rotation_weight * x);
        self.off_diagonal[1] -= sum_lanes(rotation_weight * y);
        self.off_diagonal[2] += sum_lanes(x * y * (radial_weight - tangential_weight));
        self.right_side[0] += sum_lanes(radial_residual * x - tangential_residual * y);
        self.right_side[1] += sum_lanes(radial_residual * y + tangential_residual * x);
        self.right_side[2] += sum_lanes(tangential_residual * distance);
    }

    /// Adds an observation of the rotation alone, in radians.
    #[inline(always)]
    pub fn add_rotation(&mut self, rotation: f64, variance: f64) {
        let weight = 1.0 / (variance + VARIANCE_EPSILON);
        self.diagonal[2] += weight;
        self.right_side[2] += weight * rotation;
    }

    /// Solves by Cramer's rule, with a prior of `position_variance` m² around zero translation.
    #[inline(always)]
    pub fn solve_with_prior(&self, position_variance: f64) -> PoseCorrection {
        let prior_weight = 1.0 / (position_variance + VARIANCE_EPSILON);
        // Each name is a pair of the unknowns x, y and r, the rotation.
        let ([xx, yy, rr], [yr, xr, xy]) = (self.diagonal, self.off_diagonal);
        let (xx, yy) = (xx + prior_weight, yy + prior_weight);
        let x_cofactors = [yy * rr - yr * yr, xr * yr - xy * rr, xy * yr - xr * yy];
        let y_cofactors = [x_cofactors[1], xx * rr - xr * xr, xy * xr - xx * yr];
        let rotation_cofactors = [x_cofactors[2], y_cofactors[2], xx * yy - xy * xy];
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let inverse_determinant = 1.0 / dot([xx, xy, xr], x_cofactors);
        let solve_row = |cofactors| dot(cofactors, self.right_side) * inverse_determinant;
        PoseCorrection {
            translation: Vector::new(solve_row(x_cofactors), solve_row(y_cofactors)),
            rotation: solve_row(rotation_cofactors),
            position_variance: Vector::new(x_cofactors[0], y_cofactors[1]) * inverse_determinant,
            rotation_variance: rotation_cofactors[2] * inverse_determinant,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Angle;
    use crate::geometry::simd::dispatch_simd;
    use crate::protocol::PolarMeasurement;
    use crate::rules::Landmark;

    #[test]
    fn fit_is_the_inverse_variance_weighted_mean() {
        // Observations of x = 4 with variance 3, and of y = -2 with variance 1.
        let mut fit = PoseFit {
            diagonal: [1.0 / 3.0, 1.0, 0.0],
            right_side: [4.0 / 3.0, -2.0, 0.0],
            ..PoseFit::default()
        };
        fit.add_rotation(0.1, 2.0);
        let PoseCorrection { translation, rotation, position_variance, rotation_variance } =
            fit.solve_with_prior(1.0);
        assert!(translation.distance(Vector::new(1.0, -1.0)) < 1e-5);
        assert!(position_variance.distance(Vector::new(0.75, 0.5)) < 1e-5);
        assert!((rotation - 0.1).abs() < 1e-9 && (rotation_variance - 2.0).abs() < 1e-5);
    }

    #[test]
    fn exact_landmarks_give_the_true_pose_for_any_count() {
        let (position, face) = (Vector::new(-10.0, 5.0), Angle::from(20.0));
        let (translation, rotation) = (Vector::new(0.3, -0.2), 0.002);
        let pose = InitialPose {
            position: position - translation,
            face_axis: (face - Angle::from_radians(rotation)).to_unit_vector(),
            focus: Vector::ZERO,
        };
        let observe_landmark = |landmark: Landmark| {
            let offset = landmark.get_position() - position;
            let measurement =
                PolarMeasurement { distance: offset.length(), direction: offset.to_angle() - face };
            SeenLandmark { landmark, measurement, change: None }
        };
        for count in [2, 3, 15, 16, 17, 55] {
            let landmarks: Vec<_> = Landmark::all().take(count).map(observe_landmark).collect();
            let correction = dispatch_simd!(|simd| {
                PoseFit::from_landmarks(simd, &landmarks, &pose, &PlayerType::default())
            })
            .solve_with_prior(1e4);
            assert!(correction.translation.distance(translation) < 1e-3, "{count} landmarks");
            assert!((correction.rotation - rotation).abs() < 1e-4, "{count} landmarks");
        }
    }
}

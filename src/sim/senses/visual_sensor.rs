//! The visual sensor: the objects in a player's view cone, with noise that grows with distance.
//!
//! It detects objects as bit masks, measures the detected ones with SIMD, and then writes the
//! observation. No stage branches on a measured value, because such a branch is unpredictable.

use std::hint::select_unpredictable;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use rand::Rng;

use super::measurement::{
    DistanceNoise, FadeRange, LANE_COUNT, MeasuredObject, Measurements, Viewpoint,
};
use super::rounding::round_to_degree;
use crate::geometry::simd::iter_set_bits;
use crate::geometry::{Angle, Vector};
use crate::protocol::{
    PlayerDetail, Pose, SeenBall, SeenLandmark, SeenPlayer, Team, UnnamedLandmark,
    VisualObservation,
};
use crate::rules::motion::Motion;
use crate::rules::{Landmark, PlayerType, ServerParams};
use crate::sim::keyed_rng::RandomStream;
use crate::sim::player::Player;
use crate::sim::{BALL_INDEX, PLAYER_COUNT};

/// The standard deviation of an observed arm direction at distance 0, in degrees.
const MIN_ARM_NOISE: f64 = 1.25;
/// The same at `team_too_far_length`.
const MAX_ARM_NOISE: f64 = 180.0;
const LANDMARK_COUNT: usize = Landmark::POSITIONS.len();

/// The x and the y of `COUNT` points, where `COUNT` is a multiple of [`LANE_COUNT`].
type Coordinates<const COUNT: usize> = [[f32; COUNT]; 2];

static LANDMARK_COORDINATES: Coordinates<{ LANDMARK_COUNT.next_multiple_of(LANE_COUNT) }> = {
    let mut coordinates = [[0.0; _]; 2];
    let mut index = 0;
    while index < LANDMARK_COUNT {
        coordinates[0][index] = Landmark::POSITIONS[index].x as f32;
        coordinates[1][index] = Landmark::POSITIONS[index].y as f32;
        index += 1;
    }
    coordinates
};

/// One bit per object.
#[derive(Clone, Copy)]
struct DetectionMasks {
    /// The objects inside the view cone and within range.
    in_view: u64,
    /// Those, and the objects within `visible_distance`.
    detected: u64,
}

/// One player's visual sensor in one cycle.
pub(super) struct VisualSensor<'a> {
    pub observer: &'a Player,
    pub player_type: &'a PlayerType,
    pub server: &'a ServerParams,
    pub viewpoint: Viewpoint,
    pub head: Angle,
    /// The signed square of the cosine of half the view angle.
    pub cone_threshold: f32,
    pub stream: RandomStream,
}

impl VisualSensor<'_> {
    /// Writes the landmarks, the ball and the players into `observation`, which must be empty.
    #[inline(always)]
    pub fn observe_objects<S: Simd>(
        &self,
        simd: S,
        players: &[Player; PLAYER_COUNT],
        ball: &Motion,
        observation: &mut VisualObservation,
    ) {
        let Self { player_type, server, viewpoint, mut stream, .. } = *self;
        let landmark_masks = self.detect_points(
            simd,
            &LANDMARK_COORDINATES,
            (1 << LANDMARK_COUNT) - 1,
            player_type.flag_max_observation_length,
        );
        let mover_masks = self.detect_movers(simd, players, ball.position);
        let (mut landmarks, mut movers) = (Measurements::default(), Measurements::default());
        let landmark_noise = self.select_noise(
            server.quantize_step_l,
            [player_type.land_dist_noise_rate, player_type.land_focus_dist_noise_rate],
        );
        landmarks.measure_objects(
            simd,
            &viewpoint,
            landmark_masks.detected,
            (landmark_noise, stream.next_u64()),
            |index| Motion::at_rest(Landmark::POSITIONS[index.min(LANDMARK_COUNT - 1)]),
        );
        let mover_noise = self.select_noise(
            server.quantize_step,
            [player_type.dist_noise_rate, player_type.focus_dist_noise_rate],
        );
        movers.measure_objects(
            simd,
            &viewpoint,
            mover_masks.detected,
            (mover_noise, stream.next_u64()),
            |index| *players.get(index).map_or(ball, |player| &player.motion),
        );
        self.write_landmarks(&landmarks, landmark_masks, observation);
        self.write_players(&movers, mover_masks, players, &mut observation.players);
        if mover_masks.detected >> BALL_INDEX != 0 {
            let object = movers.get_object(observation.players.len());
            observation.ball =
                Some(self.build_ball(object, mover_masks.in_view >> BALL_INDEX != 0));
        }
    }

    #[inline(always)]
    fn select_noise(&self, step: f64, [rate, focus_rate]: [f64; 2]) -> DistanceNoise {
        if self.observer.has_gaussian_vision {
            DistanceNoise::Gaussian { rate, focus_rate }
        } else {
            DistanceNoise::Quantised { step }
        }
    }

    /// Tests the points in `candidate_mask`, without a square root or trigonometry. `range` is the
    /// maximum distance of a point in view.
    #[inline(always)]
    fn detect_points<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        [xs, ys]: &Coordinates<COUNT>,
        candidate_mask: u64,
        range: f64,
    ) -> DetectionMasks {
        let Viewpoint { motion: Motion { position, .. }, axis, .. } = self.viewpoint;
        let squared_radius = self.server.visible_distance.powi(2) as f32;
        let (mut in_view, mut nearby) = (0, 0);
        for start in (0..COUNT / LANE_COUNT).map(|group| group * LANE_COUNT) {
            let x = f32x8::from_slice(simd, &xs[start..][..LANE_COUNT]) - position.x as f32;
            let y = f32x8::from_slice(simd, &ys[start..][..LANE_COUNT]) - position.y as f32;
            let (ahead, squared) = (x * axis.x as f32 + y * axis.y as f32, x * x + y * y);
            let is_in_view = (ahead * ahead.abs()).simd_gt(squared * self.cone_threshold)
                & squared.simd_lt((range * range) as f32);
            in_view |= is_in_view.to_bitmask() << start;
            nearby |= squared.simd_le(squared_radius).to_bitmask() << start;
        }
        DetectionMasks {
            in_view: in_view & candidate_mask,
            detected: (in_view | nearby) & candidate_mask,
        }
    }

    /// Detects the other players and the ball, by object index.
    #[inline(always)]
    fn detect_movers<S: Simd>(
        &self,
        simd: S,
        players: &[Player; PLAYER_COUNT],
        ball: Vector,
    ) -> DetectionMasks {
        let mut coordinates = [[0.0; (BALL_INDEX + 1).next_multiple_of(LANE_COUNT)]; 2];
        let mut player_mask = 0;
        for (index, player) in players.iter().enumerate() {
            coordinates[0][index] = player.get_position().x as f32;
            coordinates[1][index] = player.get_position().y as f32;
            player_mask |= u64::from(player.is_present) << index;
        }
        player_mask &= !(1 << self.observer.id.index());
        (coordinates[0][BALL_INDEX], coordinates[1][BALL_INDEX]) = (ball.x as f32, ball.y as f32);
        let player_range = self.player_type.player_max_observation_length;
        let ball_range = self.player_type.ball_max_observation_length;
        if player_range == ball_range {
            let candidate_mask = player_mask | 1 << BALL_INDEX;
            return self.detect_points(simd, &coordinates, candidate_mask, player_range);
        }
        let players = self.detect_points(simd, &coordinates, player_mask, player_range);
        let ball = self.detect_points(simd, &coordinates, 1 << BALL_INDEX, ball_range);
        DetectionMasks {
            in_view: players.in_view | ball.in_view,
            detected: players.detected | ball.detected,
        }
    }

    #[inline(always)]
    fn write_landmarks(
        &self,
        measurements: &Measurements,
        masks: DetectionMasks,
        observation: &mut VisualObservation,
    ) {
        let fade_range = FadeRange {
            near: self.player_type.flag_chg_far_length,
            far: self.player_type.flag_chg_too_far_length,
        };
        let VisualObservation { landmarks, unnamed_landmarks, .. } = observation;
        let mut change_mask = 0;
        landmarks.extend((0..masks.detected.count_ones() as usize).map(|rank| {
            let MeasuredObject { index, measurement, uniform, .. } = measurements.get_object(rank);
            change_mask |= u64::from(fade_range.is_visible(measurement.distance, uniform)) << rank;
            SeenLandmark { landmark: Landmark::from_index(index), measurement, change: None }
        }));
        for rank in iter_set_bits(change_mask) {
            landmarks[rank].change = Some(measurements.get_object(rank).change);
        }
        for index in iter_set_bits(masks.detected & !masks.in_view) {
            let landmark_index = (masks.in_view & ((1 << index) - 1)).count_ones() as usize;
            let SeenLandmark { landmark, measurement, .. } = landmarks.remove(landmark_index);
            let is_goal = landmark.get_name().starts_with('g');
            unnamed_landmarks.push(UnnamedLandmark { is_goal, measurement, landmark_index });
        }
    }

    #[inline(always)]
    fn build_ball(&self, object: MeasuredObject, in_view: bool) -> SeenBall {
        let fade_range = FadeRange {
            near: self.player_type.ball_vel_far_length,
            far: self.player_type.ball_vel_too_far_length,
        };
        let MeasuredObject { measurement, change, uniform, .. } = object;
        let has_change = in_view & fade_range.is_visible(measurement.distance, uniform);
        SeenBall { measurement, change: has_change.then_some(change), in_view }
    }

    #[inline(always)]
    fn write_players(
        &self,
        measurements: &Measurements,
        masks: DetectionMasks,
        players: &[Player; PLAYER_COUNT],
        seen_players: &mut Vec<SeenPlayer>,
    ) {
        let player_type = self.player_type;
        let team_range =
            FadeRange { near: player_type.team_far_length, far: player_type.team_too_far_length };
        let detail_range =
            FadeRange { near: player_type.unum_far_length, far: player_type.unum_too_far_length };
        let count = (masks.detected & !(1 << BALL_INDEX)).count_ones() as usize;
        let (mut detail_mask, mut arm_mask) = (0, 0);
        seen_players.extend((0..count).map(|rank| {
            let MeasuredObject { index, measurement, uniform, .. } = measurements.get_object(rank);
            let (other, distance) = (&players[index], measurement.distance);
            let has_team = (masks.in_view >> index & 1 != 0)
                & (distance <= team_range.near
                    || self.sample_team_visibility(index, distance, team_range));
            detail_mask |= u64::from(has_team & detail_range.is_visible(distance, uniform)) << rank;
            arm_mask |= u64::from(has_team & other.arm.is_some()) << rank;
            let team = select_unpredictable(
                other.id.side == self.observer.id.side,
                Team::Ours,
                Team::Theirs,
            );
            SeenPlayer {
                team: select_unpredictable(has_team, Some(team), None),
                measurement,
                detail: None,
                pointing: None,
                pose: select_unpredictable(has_team, other.get_pose(), Pose::Standing),
            }
        }));
        for rank in iter_set_bits(detail_mask) {
            let MeasuredObject { index, change, .. } = measurements.get_object(rank);
            let other = &players[index];
            seen_players[rank].detail = Some(PlayerDetail {
                uniform_number: other.id.uniform_number,
                goalie: other.is_goalie,
                change,
                body: round_to_degree(other.body - self.head),
                head: round_to_degree(other.get_head_angle() - self.head),
            });
        }
        for rank in iter_set_bits(arm_mask) {
            seen_players[rank].pointing =
                self.measure_arm(&players[measurements.get_object(rank).index]);
        }
    }

    /// Samples whether the team of the player with `index` is visible at `distance`.
    #[cold]
    fn sample_team_visibility(&self, index: usize, distance: f64, range: FadeRange) -> bool {
        range.is_visible(distance, self.stream.split_for_subject(1 + index).sample_uniform())
    }

    /// The observed direction of the arm of `other`, if it is pointing.
    #[cold]
    fn measure_arm(&self, other: &Player) -> Option<Angle> {
        let (position, target) = (other.get_position(), other.get_point_target(self.server)?);
        let mut stream = self.stream.split_for_subject(1 + PLAYER_COUNT + other.id.index());
        let distance = position.distance(self.observer.get_position());
        let distance_factor = (distance / self.player_type.team_too_far_length).powi(2).powi(2);
        let error = (MIN_ARM_NOISE + distance_factor * (MAX_ARM_NOISE - MIN_ARM_NOISE))
            * stream.sample_normal();
        Some(round_to_degree((target - position).to_angle() - self.head + error.into()))
    }
}

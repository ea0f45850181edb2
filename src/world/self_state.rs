//! The player's estimate of its own state: dead reckoning, corrected by landmarks.

use super::localization::{InitialPose, PoseFit, ROUNDED_DEGREE_VARIANCE};
use crate::geometry::simd::dispatch_simd;
use crate::geometry::{Angle, Vector};
use crate::protocol::{BodySense, Command, PolarMeasurement, VisualObservation};
use crate::rules::motion::{self, Leg, Motion};
use crate::rules::{Line, PlayerType, ServerParams, Side};

/// The position variance that the rounding of the sensed speed adds per cycle, in m².
const STEP_VARIANCE: f64 = 1.2e-4;
/// The position variance that a collision adds, in m². It displaces a player by up to its radius.
const COLLISION_VARIANCE: f64 = 0.05;
/// The variance of an unknown position or direction.
const UNKNOWN_VARIANCE: f64 = 1e4;
/// The direction variance added per cycle, in square radians. It keeps identical rounding errors
/// from being averaged as if independent while the face direction is constant.
const DIRECTION_DRIFT_VARIANCE: f64 = ROUNDED_DEGREE_VARIANCE / 20.0;
/// The distance between dead reckoning and landmarks above which the referee has moved the
/// player, in metres.
const RELOCATION_DISTANCE: f64 = 0.6;
/// The squared number of standard deviations that is added to that distance.
const RELOCATION_GATE: f64 = 9.0;
/// The maximum error of the sensed neck angle, which the server truncates, in degrees.
const MAX_NECK_ERROR_DEGREES: f64 = 1.001;
/// The mean error of a direction that was truncated to a whole degree, in degrees.
const MEAN_TRUNCATION_DEGREES: f64 = 0.5;
/// The tangent of 25°. Dead reckoning is discarded if it differs by more from the direction given by
/// two landmarks.
const MAX_DIRECTION_ERROR_TANGENT: f64 = 0.466;
const RIGHT_ANGLE_DEGREES: f64 = 90.0;

/// A player's position, velocity and body direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KinematicState {
    /// The position and velocity.
    pub motion: Motion,
    /// The body direction.
    pub body: Angle,
}

/// The commands of the previous cycle, from which the current one is predicted.
#[derive(Clone, Debug)]
pub(super) struct SentCommands {
    pub body_command: Command,
    /// The rotation of the body that `body_command` causes, without noise.
    pub rotation: Angle,
    /// The requested neck angle, relative to the body.
    pub neck: Angle,
}

impl SentCommands {
    /// A cycle in which a player with the angle `neck` sent nothing.
    pub fn without_commands(neck: Angle) -> Self {
        Self { body_command: Command::Done, rotation: Angle::ZERO, neck }
    }
}

/// The player's estimate of its own state.
#[derive(Clone, Debug)]
pub struct SelfState {
    /// The position, velocity and body direction.
    pub kinematics: KinematicState,
    /// The neck angle, relative to the body.
    pub neck: Angle,
    /// The player's heterogeneous type.
    pub player_type: PlayerType,
    /// The latest `sense_body` message.
    pub body_sense: BodySense,
    /// In m².
    position_variance: f64,
    /// The variance of the face direction, in square radians.
    face_variance: f64,
}

impl Default for SelfState {
    fn default() -> Self {
        Self {
            kinematics: KinematicState::default(),
            neck: Angle::ZERO,
            player_type: PlayerType::default(),
            body_sense: BodySense::default(),
            position_variance: UNKNOWN_VARIANCE,
            face_variance: UNKNOWN_VARIANCE,
        }
    }
}

impl SelfState {
    /// The estimated position.
    pub fn get_position(&self) -> Vector {
        self.kinematics.motion.position
    }

    /// The body direction plus the neck angle.
    pub fn get_face_direction(&self) -> Angle {
        self.kinematics.body + self.neck
    }

    /// The focus point of the visual sensor.
    pub fn get_focus_point(&self) -> Vector {
        self.get_position() + self.compute_focus_offset().rotate_by(self.get_face_direction())
    }

    /// The focus point relative to the player, with x along the face direction.
    pub(super) fn compute_focus_offset(&self) -> Vector {
        Vector::from_polar(self.body_sense.focus.distance, self.body_sense.focus.direction)
    }

    /// The position at which the player would come to rest without another dash.
    pub fn predict_rest_position(&self) -> Vector {
        self.kinematics.motion.compute_final_position(self.player_type.player_decay)
    }

    /// `point` relative to the player, with x along the body direction.
    pub fn to_body_frame(&self, point: Vector) -> Vector {
        (point - self.get_position()).to_local_frame(self.kinematics.body.to_unit_vector())
    }

    /// Whether a tackle or a foul immobilises the player.
    pub fn is_frozen(&self) -> bool {
        self.body_sense.tackle_cycles > 0 || self.body_sense.foul_cycles > 0
    }

    /// The state one cycle after executing `command` in the state `start`, without noise.
    pub fn predict_kinematics(
        &self,
        start: KinematicState,
        command: &Command,
        server: &ServerParams,
    ) -> KinematicState {
        let (mut acceleration, rotation) = self.predict_command_effect(start, command, server);
        if acceleration != Vector::ZERO {
            acceleration = acceleration.rotate_by(start.body);
        }
        KinematicState {
            motion: start.motion.step_player(acceleration, server, &self.player_type),
            body: start.body + rotation,
        }
    }

    /// The acceleration, in the body's frame, and the rotation that `command` causes in `start`.
    #[inline(always)]
    fn predict_command_effect(
        &self,
        start: KinematicState,
        command: &Command,
        server: &ServerParams,
    ) -> (Vector, Angle) {
        let legs = match *command {
            Command::Dash(leg) => Some([leg; 2]),
            Command::DashLegs { left, right } => {
                Some([left, right].map(Option::<Leg>::unwrap_or_default))
            }
            _ => None,
        };
        let (acceleration, rotation) = if let Some(legs) = legs {
            let dash = motion::compute_dash_effect(
                legs,
                self.body_sense.stamina,
                self.body_sense.effort,
                server,
                &self.player_type,
            );
            (dash.acceleration, dash.rotation)
        } else if let Command::Turn { moment } = *command {
            (
                Vector::ZERO,
                moment
                    * motion::compute_turn_rate(start.motion.velocity.length(), &self.player_type),
            )
        } else {
            (Vector::ZERO, 0.0)
        };
        (acceleration, Angle::from_degrees(rotation))
    }

    /// Starts a cycle by dead reckoning, from the previous cycle's `sent_commands`.
    pub(super) fn apply_body_sense(
        &mut self,
        body_sense: &BodySense,
        sent_commands: &SentCommands,
        server: &ServerParams,
    ) {
        let (command, requested_neck) = (&sent_commands.body_command, sent_commands.neck);
        let (old_counts, new_counts) = (self.body_sense.counts, body_sense.counts);
        let was_executed = (old_counts.dash, old_counts.turn) != (new_counts.dash, new_counts.turn);
        let executed = if was_executed { command } else { &Command::Done };
        let collisions = body_sense.collisions;
        // A collision changes the sensed velocity, so the step must be predicted from the command.
        let collision_position = (collisions.ball || collisions.player || collisions.post)
            .then(|| self.predict_kinematics(self.kinematics, executed, server).motion.position);
        let rotation = if was_executed { sent_commands.rotation } else { Angle::ZERO };
        let body = self.kinematics.body + rotation;
        let turn_noise = (body - self.kinematics.body).to_radians() * server.player_rand;
        // A uniform error of ±n has variance n²/3.
        self.face_variance += turn_noise * turn_noise / 3.0 + DIRECTION_DRIFT_VARIANCE;
        self.kinematics.body = body;
        // The requested neck angle is more precise than the sensed one, if it was applied.
        let is_neck_applied = (body_sense.neck - requested_neck).abs() <= MAX_NECK_ERROR_DEGREES;
        self.neck = if is_neck_applied { requested_neck } else { body_sense.neck };
        self.body_sense = body_sense.clone();
        self.update_velocity();

        if let Command::Move(target) = *command
            && old_counts.moves != new_counts.moves
        {
            self.kinematics.motion.position = target;
            self.position_variance = COLLISION_VARIANCE;
        } else if let Some(position) = collision_position {
            self.kinematics.motion.position = position;
            self.position_variance += COLLISION_VARIANCE;
        } else {
            let step = self.kinematics.motion.velocity / self.player_type.player_decay;
            self.kinematics.motion.position += step;
            self.position_variance += STEP_VARIANCE + step.length_squared() * self.face_variance;
        }
        if old_counts.catch != new_counts.catch {
            // A catch moves and turns the goalie.
            (self.position_variance, self.face_variance) = (UNKNOWN_VARIANCE, UNKNOWN_VARIANCE);
        }
    }

    #[inline(always)]
    fn update_velocity(&mut self) {
        let truncated = self.body_sense.speed_direction.to_degrees();
        let direction = if truncated == 0.0 {
            0.0
        } else {
            truncated + MEAN_TRUNCATION_DEGREES.copysign(truncated)
        };
        self.kinematics.motion.velocity =
            Vector::from_polar(self.body_sense.speed, self.get_face_direction() + direction.into());
    }

    /// Corrects the position and the direction with the landmarks of `observation`, in the
    /// coordinate frame of `frame_side`. `focus` is the result of [`Self::compute_focus_offset`].
    pub(super) fn apply_landmarks(
        &mut self,
        observation: &VisualObservation,
        focus: Vector,
        frame_side: Side,
    ) {
        let (face, face_variance) = self.estimate_initial_face(observation, frame_side);
        let pose = InitialPose {
            position: frame_side.orient_vector(self.get_position()),
            face_axis: frame_side.orient_vector(face.to_unit_vector()),
            focus,
        };
        dispatch_simd!(|simd| {
            let mut fit =
                PoseFit::from_landmarks(simd, &observation.landmarks, &pose, &self.player_type);
            fit.add_rotation(0.0, face_variance);
            fit.add_rotation((self.get_face_direction() - face).to_radians(), self.face_variance);
            let mut correction = fit.solve_with_prior(UNKNOWN_VARIANCE);
            let filtered_correction = fit.solve_with_prior(self.position_variance);
            let total_variance = correction.position_variance.x + correction.position_variance.y;
            let max_squared_error = RELOCATION_DISTANCE.powi(2) + RELOCATION_GATE * total_variance;
            if correction.translation.length_squared() < max_squared_error {
                correction = filtered_correction;
            }
            self.kinematics.motion.position += frame_side.orient_vector(correction.translation);
            self.kinematics.body = face + Angle::from_radians(correction.rotation) - self.neck;
            self.position_variance =
                correction.position_variance.x.max(correction.position_variance.y);
            self.face_variance = correction.rotation_variance;
            self.update_velocity();
        })
    }

    /// The face direction around which the fit is linearised, and its variance as an observation,
    /// which is unknown unless a line is visible.
    fn estimate_initial_face(
        &mut self,
        observation: &VisualObservation,
        frame_side: Side,
    ) -> (Angle, f64) {
        let mut face = self.get_face_direction();
        if let [first, .., last] = &observation.landmarks[..] {
            let to_offset =
                |reading: PolarMeasurement| Vector::from_polar(reading.distance, reading.direction);
            let baseline = frame_side
                .orient_vector(last.landmark.get_position() - first.landmark.get_position());
            let observed_baseline = to_offset(last.measurement) - to_offset(first.measurement);
            let observed_axis = baseline.to_local_frame(observed_baseline);
            let error = observed_axis.to_local_frame(face.to_unit_vector());
            if error.y.abs() > MAX_DIRECTION_ERROR_TANGENT * error.x {
                (face, self.face_variance) = (observed_axis.to_angle(), UNKNOWN_VARIANCE);
            }
        }
        let Some(observed) = observation.lines.first() else { return (face, UNKNOWN_VARIANCE) };
        // A line determines the direction only modulo 180°.
        let is_goal_line = matches!(observed.line, Line::Left | Line::Right);
        let line_degrees = if is_goal_line { RIGHT_ANGLE_DEGREES } else { 0.0 };
        let candidate = Angle::from_degrees(line_degrees) - observed.measurement.direction;
        let is_opposite = (candidate - face).abs() > RIGHT_ANGLE_DEGREES;
        let rotation = if is_opposite { Angle::HALF_TURN } else { Angle::ZERO };
        (candidate + rotation, ROUNDED_DEGREE_VARIANCE)
    }

    /// Converts the state to the other side's coordinate frame.
    pub(super) fn flip_frame(&mut self) {
        let Motion { position, velocity } = self.kinematics.motion;
        self.kinematics.motion = Motion { position: -position, velocity: -velocity };
        self.kinematics.body += Angle::HALF_TURN;
    }
}

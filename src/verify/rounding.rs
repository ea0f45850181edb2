//! A log's numbers are rounded, so each frame corresponds to many true states.

use crate::geometry::{Angle, Vector, quantize};
use crate::protocol::Frame;
use crate::rules::PlayMode;
use crate::sim::NoisePurpose;
use crate::sim::keyed_rng::KeyedRng;

/// The maximum rounding error of a logged length, in metres.
pub(super) const LENGTH_ROUNDING_ERROR: f64 = 0.00005;
/// The maximum rounding error of a logged angle, in degrees.
const ANGLE_ROUNDING_ERROR: f64 = 0.0005;

/// `logged`, with each vector replaced by that of `ours` if both round to the same value. Separated
/// objects then do not overlap through rounding.
pub(super) fn refine_precision(logged: &Frame, ours: &Frame) -> Frame {
    let (mut frame, mut ours) = (logged.clone(), ours.clone());
    for (logged, ours) in iter_vectors_mut(&mut frame).zip(iter_vectors_mut(&mut ours)) {
        let agree = |logged: f64, ours: f64| {
            (logged - ours).abs() <= LENGTH_ROUNDING_ERROR
                && logged.is_sign_negative() == ours.is_sign_negative()
        };
        if agree(logged.x, ours.x) && agree(logged.y, ours.y) {
            *logged = *ours;
        }
    }
    frame
}

fn iter_vectors_mut(frame: &mut Frame) -> impl Iterator<Item = &mut Vector> {
    let motions =
        frame.players.iter_mut().map(|player| &mut player.motion).chain([&mut frame.ball]);
    motions.flat_map(|motion| [&mut motion.position, &mut motion.velocity])
}

/// A random state that rounds to `frame`.
pub(super) fn sample_unrounded(frame: &Frame, seed: u64) -> Frame {
    let mut stream = KeyedRng::new(seed).get_stream(NoisePurpose::Placement, 0);
    // A zero is often exact, and keeps its sign if it is not.
    let mut unround = |value: f64, by: f64| match quantize(value, 2.0 * by) {
        0.0 if stream.sample_uniform() < 0.5 => value,
        0.0 => stream.sample_between(0.0, by).copysign(value),
        rounded => rounded + stream.sample_between(-by, by),
    };
    let (ball, mut frame) = (frame.ball, frame.clone());
    for vector in iter_vectors_mut(&mut frame) {
        *vector = Vector::new(
            unround(vector.x, LENGTH_ROUNDING_ERROR),
            unround(vector.y, LENGTH_ROUNDING_ERROR),
        );
    }
    // Any velocity of a placed ball would resume play, and a ball on the centre mark must stay
    // concentric with the centre circle.
    if ball.velocity == Vector::ZERO && frame.mode != PlayMode::PlayOn {
        frame.ball.velocity = ball.velocity;
        if ball.position == Vector::ZERO {
            frame.ball.position = ball.position;
        }
    }
    for angle in frame.players.iter_mut().flat_map(|player| [&mut player.body, &mut player.neck]) {
        *angle = Angle::from_degrees(unround(angle.to_degrees(), ANGLE_ROUNDING_ERROR));
    }
    frame
}

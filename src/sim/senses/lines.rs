//! The boundary lines in `see`.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::rounding::{STEPS_PER_UNIT, quantize_logarithm, round_to_degree, round_to_step};
use super::visual_sensor::VisualSensor;
use crate::geometry::simd::pop_lowest_index;
use crate::geometry::{Angle, Vector};
use crate::protocol::{PolarMeasurement, SeenLine};
use crate::rules::pitch::{HALF_LENGTH, HALF_WIDTH};
use crate::rules::{Line, pitch};

const LINES: [Line; 4] = [Line::Left, Line::Right, Line::Top, Line::Bottom];
/// The direction of each line's outward normal, in degrees.
const NORMAL_DIRECTIONS: [f64; 4] = [180.0, 0.0, -90.0, 90.0];
/// Each line's distance from the centre, in metres.
const LINE_OFFSETS: [f64; 4] = [HALF_LENGTH, HALF_LENGTH, HALF_WIDTH, HALF_WIDTH];
/// Half of each line's length, in metres.
const LINE_EXTENTS: [f64; 4] = [HALF_WIDTH, HALF_WIDTH, HALF_LENGTH, HALF_LENGTH];

/// The components of `vector` along each line's outward normal, and along the line.
#[inline(always)]
fn to_line_frames<S: Simd>(simd: S, Vector { x, y }: Vector) -> (f64x4<S>, f64x4<S>) {
    (f64x4::load_array(simd, [-x, x, -y, y]), f64x4::load_array(simd, [y, y, x, x]))
}

impl VisualSensor<'_> {
    /// Appends the boundary lines that the line of sight crosses: one from inside the pitch, and up
    /// to two from outside.
    #[inline(always)]
    pub fn observe_lines<S: Simd>(&self, simd: S, lines: &mut Vec<SeenLine>) {
        let position = self.observer.get_position();
        let (origin_normal, origin_lateral) = to_line_frames(simd, position);
        let (ray_normal, ray_lateral) = to_line_frames(simd, self.viewpoint.axis);
        let gaps = f64x4::load_array(simd, LINE_OFFSETS) - origin_normal;
        let distances = gaps / ray_normal;
        let crossings = origin_lateral + ray_lateral * distances;
        let is_crossed =
            distances.simd_ge(0.0) & crossings.abs().simd_le(f64x4::load_array(simd, LINE_EXTENTS));
        let mut mask = is_crossed.to_bitmask();
        let max_count = if pitch::contains(position, 0.0) { 1 } else { 2 };
        for _ in 0..mask.count_ones().min(max_count) {
            let index = pop_lowest_index(&mut mask);
            let bearing = NORMAL_DIRECTIONS[index] + if gaps[index] < 0.0 { 180.0 } else { 0.0 };
            let normal = (Angle::from_degrees(bearing) - self.head).to_degrees();
            let distance = quantize_logarithm(distances[index], self.server.quantize_step_l);
            // The subtraction from zero gives both zeros the positive sign.
            let direction = normal + 90.0_f64.copysign(0.0 - normal);
            let measurement = PolarMeasurement {
                distance: round_to_step(distance, STEPS_PER_UNIT),
                direction: round_to_degree(Angle::from_normalized_degrees(direction)),
            };
            lines.push(SeenLine { line: LINES[index], measurement });
        }
    }
}

//! The grid of free-kick targets of Nakamura, Igarashi and Ishihara.

use crate::geometry::Vector;
use crate::rules::pitch;

/// The side of a cell, in metres.
pub(crate) const CELL_SIZE: f64 = 5.0;
/// Cells along x, from the opponents' goal line.
const COLUMN_COUNT: u32 = 4;
/// Cells along y, centred on the goal.
const ROW_COUNT: u32 = 8;
/// The y of each target in the goal, in thirds of the goal's width.
const GOAL_CELL_OFFSETS: [f64; 3] = [-1.0, 0.0, 1.0];

/// The centres of the cells on the pitch.
pub(crate) fn get_pitch_cells() -> impl Iterator<Item = Vector> {
    (0..COLUMN_COUNT * ROW_COUNT).map(|index| {
        let (column, row) = (f64::from(index / ROW_COUNT), f64::from(index % ROW_COUNT));
        Vector::new(
            pitch::HALF_LENGTH - CELL_SIZE * (column + 0.5),
            CELL_SIZE * (row + 0.5 - f64::from(ROW_COUNT) / 2.0),
        )
    })
}

/// The targets on the goal line, for a goal that is `goal_width` metres wide.
pub(crate) fn get_goal_cells(goal_width: f64) -> [Vector; 3] {
    let cell_count = GOAL_CELL_OFFSETS.len() as f64;
    GOAL_CELL_OFFSETS
        .map(|offset| Vector::new(pitch::HALF_LENGTH, offset * goal_width / cell_count))
}

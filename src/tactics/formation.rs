//! The home positions of the eleven players as a function of the ball position.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::FormationError;
use crate::geometry::Vector;
use crate::geometry::simd::dispatch_simd;
use crate::rules::{TEAM_SIZE, UniformNumber, pitch};

/// One position per player, in the order of [`get_formation_index`].
pub type HomePositions = [Vector; TEAM_SIZE];

/// For each player, the player who takes its position when the pitch is mirrored in y.
pub(super) type MirrorMap = [UniformNumber; TEAM_SIZE];

/// Spacing of the ball positions for which home positions are precomputed, in metres.
const GRID_STEP: f64 = 2.0;
const COLUMN_COUNT: usize = 55;
const ROW_COUNT: usize = 35;
const GRID_CORNER: Vector = Vector::new(
    (COLUMN_COUNT - 1) as f64 * GRID_STEP / 2.0,
    (ROW_COUNT - 1) as f64 * GRID_STEP / 2.0,
);
/// Distance by which a ball is kept inside the lines, and so inside the grid, in metres.
const GRID_INSET: f64 = 0.01;
/// fedit2 allows 128.
const MAX_SAMPLE_COUNT: usize = 2000;
/// Maximum distance of a valid position from the centre of the pitch, in metres.
const MAX_DISTANCE: f64 = 100.0;
/// Tolerance for barycentric weights, and minimum edge length in metres.
const EPSILON: f64 = 1e-9;

/// The index of a player in a formation and in [`super::Settings::roles`].
///
/// Index 0 is the goalie's. If the server gives the goalie another number than 1, the goalie and
/// player 1 swap their entries.
pub fn get_formation_index(uniform_number: UniformNumber, goalie: UniformNumber) -> usize {
    match uniform_number {
        _ if uniform_number == goalie => 0,
        UniformNumber::FIRST => goalie.index(),
        _ => uniform_number.index(),
    }
}

/// The home positions for one ball position, in the team's own frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FormationSample {
    /// The ball position.
    pub ball: Vector,
    /// The home positions.
    pub players: HomePositions,
}

/// How the samples were obtained, which determines how they are saved.
#[derive(Clone, Copy)]
pub(super) enum SampleSource {
    /// Listed in full.
    Explicit,
    /// The first `original_count` samples are listed, and the rest are their mirror images.
    Mirrored { mirror: MirrorMap, original_count: usize },
    /// Computed from another formation.
    Transformed,
}

/// Interpolates between samples over the Delaunay triangulation of their ball positions.
#[derive(Clone)]
pub struct Formation {
    samples: Arc<[FormationSample]>,
    grid: Arc<[HomePositions]>,
    pub(super) source: SampleSource,
}

/// Shows only the grid, which determines play. The checksums in results files hash this output.
impl std::fmt::Debug for Formation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Formation").field("grid", &self.grid).finish()
    }
}

impl Formation {
    /// Triangulates 1 to 2,000 `samples`, whose points must be within 100 m of the centre.
    pub fn from_samples(samples: &[FormationSample]) -> Result<Self, FormationError> {
        let count = samples.len();
        if !(1..=MAX_SAMPLE_COUNT).contains(&count) {
            return Err(FormationError::SampleCount { count, limit: MAX_SAMPLE_COUNT });
        }
        for (number, FormationSample { ball, players }) in (1..).zip(samples) {
            if !players.iter().chain([ball]).all(|point| point.length() < MAX_DISTANCE) {
                let limit = MAX_DISTANCE;
                return Err(FormationError::PositionOutOfRange { sample: number, limit });
            }
        }
        let points: Vec<_> = samples
            .iter()
            .map(|sample| delaunator::Point { x: sample.ball.x, y: sample.ball.y })
            .collect();
        let mesh = delaunator::triangulate(&points);
        let grid = (0..COLUMN_COUNT * ROW_COUNT).map(|node| {
            let steps = Vector::new((node / ROW_COUNT) as f64, (node % ROW_COUNT) as f64);
            let ball = steps * GRID_STEP - GRID_CORNER;
            let mut triangles = mesh.triangles.chunks(3);
            triangles
                .find_map(|corners| {
                    interpolate_in_triangle([0, 1, 2].map(|index| &samples[corners[index]]), ball)
                })
                .unwrap_or_else(|| interpolate_on_hull(samples, &mesh.hull, ball))
        });
        Ok(Self { samples: samples.into(), grid: grid.collect(), source: SampleSource::Explicit })
    }

    /// Triangulates `originals` together with their mirror images.
    pub(super) fn from_mirrored_samples(
        originals: &[FormationSample],
        mirror: MirrorMap,
    ) -> Result<Self, FormationError> {
        let reflect = |point: Vector| Vector::new(point.x, -point.y);
        let images =
            originals.iter().filter(|sample| sample.ball.y != 0.0).map(|sample| FormationSample {
                ball: reflect(sample.ball),
                players: mirror.map(|counterpart| reflect(sample.players[counterpart.index()])),
            });
        let samples: Vec<_> = originals.iter().cloned().chain(images).collect();
        let source = SampleSource::Mirrored { mirror, original_count: originals.len() };
        Ok(Self { source, ..Self::from_samples(&samples)? })
    }

    /// All samples, including mirror images.
    pub fn get_samples(&self) -> &[FormationSample] {
        &self.samples
    }

    /// A copy with each home position mapped by `transform`, which receives the player's index, and
    /// clamped to the pitch.
    pub fn map_positions(&self, transform: impl Fn(usize, Vector) -> Vector) -> Self {
        let transform_sample = |sample: &FormationSample| FormationSample {
            ball: sample.ball,
            players: std::array::from_fn(|index| {
                pitch::clamp_point(transform(index, sample.players[index]), 0.0)
            }),
        };
        let samples: Vec<_> = self.samples.iter().map(transform_sample).collect();
        let formation = Self::from_samples(&samples).expect("positions on the pitch are valid");
        Self { source: SampleSource::Transformed, ..formation }
    }

    /// The home positions for the ball position `ball`.
    pub fn get_home_positions(&self, ball: Vector) -> HomePositions {
        dispatch_simd!({
            let (cell, mut positions) = (self.locate_cell(ball), HomePositions::default());
            for (index, position) in positions.iter_mut().enumerate() {
                *position = cell.interpolate_position(index);
            }
            positions
        })
    }

    /// The entry `index` of [`Self::get_home_positions`].
    pub(crate) fn get_home_position(&self, ball: Vector, index: usize) -> Vector {
        self.locate_cell(ball).interpolate_position(index)
    }

    #[inline(always)]
    fn locate_cell(&self, ball: Vector) -> GridCell<'_> {
        let steps = (pitch::clamp_point(ball, GRID_INSET) + GRID_CORNER) / GRID_STEP;
        let (column, row) = (steps.x as u32, steps.y as u32);
        let node = column as usize * ROW_COUNT + row as usize;
        GridCell {
            corners: [0, 1, ROW_COUNT, ROW_COUNT + 1].map(|offset| &self.grid[node + offset]),
            fractions: steps - Vector::new(column.into(), row.into()),
        }
    }
}

/// The cell of a formation's grid that contains the ball.
struct GridCell<'a> {
    /// Both rows of the first column, then both rows of the second.
    corners: [&'a HomePositions; 4],
    /// The ball's position in the cell, from 0 to 1.
    fractions: Vector,
}

impl GridCell<'_> {
    #[inline(always)]
    fn interpolate_position(&self, index: usize) -> Vector {
        let from = self.corners[0][index].lerp(self.corners[1][index], self.fractions.y);
        let to = self.corners[2][index].lerp(self.corners[3][index], self.fractions.y);
        from.lerp(to, self.fractions.x)
    }
}

fn lerp_positions(from: &HomePositions, to: &HomePositions, fraction: f64) -> HomePositions {
    std::array::from_fn(|index| from[index].lerp(to[index], fraction))
}

/// Barycentric interpolation. `None` if `ball` is outside the triangle.
fn interpolate_in_triangle(
    [a, b, c]: [&FormationSample; 3],
    ball: Vector,
) -> Option<HomePositions> {
    let area = (b.ball - a.ball).cross(c.ball - a.ball);
    let weights =
        [(b, c), (c, a), (a, b)].map(|(p, q)| (p.ball - ball).cross(q.ball - ball) / area);
    weights.iter().all(|&weight| weight >= -EPSILON).then(|| {
        std::array::from_fn(|index| {
            a.players[index] * weights[0]
                + b.players[index] * weights[1]
                + c.players[index] * weights[2]
        })
    })
}

/// The home positions at the point of the samples' convex hull that is nearest to `ball`.
fn interpolate_on_hull(samples: &[FormationSample], hull: &[usize], ball: Vector) -> HomePositions {
    let edges = hull.windows(2).map(|pair| (pair[0], pair[1]));
    let closing_edge = hull.last().copied().zip(hull.first().copied());
    edges
        .chain(closing_edge)
        .map(|(from, to)| (&samples[from], &samples[to]))
        .map(|(from, to)| (ball.project_onto_segment(from.ball, to.ball), from, to))
        .min_by(|a, b| a.0.distance(ball).total_cmp(&b.0.distance(ball)))
        .map_or(samples[0].players, |(point, from, to)| {
            let fraction = point.distance(from.ball) / to.ball.distance(from.ball).max(EPSILON);
            lerp_positions(&from.players, &to.players, fraction)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_sample(x: f64, y: f64) -> FormationSample {
        FormationSample {
            ball: Vector::new(x, y),
            players: [Vector::new(x / 2.0, y / 2.0); TEAM_SIZE],
        }
    }

    #[test]
    fn interpolation_is_linear_inside_the_hull_and_clamped_outside() {
        let corners = [(-20.0, -20.0), (20.0, -20.0), (20.0, 20.0), (-20.0, 20.0)];
        let formation =
            Formation::from_samples(&corners.map(|(x, y)| create_sample(x, y))).unwrap();
        for (ball, expected) in [([7.0, -3.0], [3.5, -1.5]), ([45.0, 5.0], [10.0, 2.5])] {
            assert!(formation.get_home_positions(ball.into())[4].distance(expected.into()) < 1e-9);
        }
    }

    #[test]
    fn single_sample_applies_to_every_ball_position() {
        let formation = Formation::from_samples(&[create_sample(10.0, 4.0)]).unwrap();
        assert_eq!(
            formation.get_home_positions(Vector::new(-99.0, 99.0))[0],
            Vector::new(5.0, 2.0)
        );
    }

    #[test]
    fn goalie_swaps_its_formation_index_with_player_1() {
        let get_indices = |goalie| -> Vec<_> {
            UniformNumber::all().take(4).map(|number| get_formation_index(number, goalie)).collect()
        };
        assert_eq!(get_indices(UniformNumber::FIRST), [0, 1, 2, 3]);
        assert_eq!(get_indices(UniformNumber::from_index(2)), [2, 1, 0, 3]);
    }
}

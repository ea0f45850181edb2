//! Hooke-Jeeves pattern search. The likelihood contains minima over ball steps and is computed in
//! `f32`, so it has no usable gradient.

use std::ops::RangeInclusive;

/// The first step, as a fraction of each parameter's range.
const INITIAL_STEP: f64 = 0.05;
/// The step at which the search ends, in the same unit.
const MIN_STEP: f64 = 1e-4;
/// A bound on the running time. Typical fits end after fewer than 100 iterations.
const MAX_ITERATIONS: usize = 1000;

/// A local minimum of `objective` within `bounds`, found from `start`.
pub(super) fn find_minimum<const N: usize>(
    start: [f64; N],
    bounds: &[RangeInclusive<f64>; N],
    objective: impl Fn([f64; N]) -> f64,
) -> [f64; N] {
    let clamp =
        |index: usize, value: f64| value.clamp(*bounds[index].start(), *bounds[index].end());
    // Moves each coordinate in turn by one step, if that lowers the objective.
    let explore = |mut point: [f64; N], step: f64| {
        let mut value = objective(point);
        for (index, range) in bounds.iter().enumerate() {
            let offset = step * (range.end() - range.start());
            for coordinate in [point[index] + offset, point[index] - offset] {
                let mut candidate = point;
                candidate[index] = clamp(index, coordinate);
                let candidate_value = objective(candidate);
                if candidate_value < value {
                    (point, value) = (candidate, candidate_value);
                    break;
                }
            }
        }
        (point, value)
    };
    let (mut best, mut best_value) = (start, objective(start));
    let (mut origin, mut step) = (start, INITIAL_STEP);
    for _ in 0..MAX_ITERATIONS {
        let (point, value) = explore(origin, step);
        if value < best_value {
            // The pattern move: repeat the displacement that has just succeeded.
            origin = std::array::from_fn(|index| clamp(index, 2.0 * point[index] - best[index]));
            (best, best_value) = (point, value);
        } else if origin != best {
            origin = best;
        } else if step > MIN_STEP {
            step /= 2.0;
        } else {
            break;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_follows_a_narrow_valley_and_respects_bounds() {
        let objective = |[x, y, z]: [f64; 3]| {
            50.0 * (x - y).powi(2) + (x + y - 2.0).powi(2) + (z + 1.0).powi(2)
        };
        let [x, y, z] =
            find_minimum([-2.0, 0.0, 2.0], &[-3.0..=3.0, -3.0..=3.0, 0.0..=3.0], objective);
        assert!((x - 1.0).abs() < 0.02 && (y - 1.0).abs() < 0.02, "({x}, {y})");
        assert_eq!(z, 0.0);
    }
}

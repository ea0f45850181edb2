//! The default solver: Newton's method on a squared loss over pairs.
//!
//! It minimises `Σ penalty·w² / 2 + Σ weight·slack² / 2`. A pair's slack is `max(0, 1 − margin)`, or
//! `target − margin` if it has a target margin. The objective is piecewise quadratic, so each step
//! solves the local quadratic by conjugate gradients, and then does a line search.

use ndarray::{Array1, Zip};
use rayon::prelude::*;

use super::block_sum::BlockSum;
use super::conjugate_gradients::ConjugateGradients;
use super::preconditioner::Preconditioner;
use super::problem::{Block, Problem, RowFactors, compute_margin, to_single_precision};
use crate::rank::{Observer, Progress};

const MAX_STEP_COUNT: usize = 100;
/// Converged once a step lowers the objective by less than this fraction. Convergence is quadratic,
/// so the remaining error is far smaller.
const TOLERANCE: f64 = 1e-3;
/// A wide problem has also converged once a step's decrease is below this fraction of both the
/// objective and all earlier decreases. Its weights rest on few rows each, so further steps change
/// them by less than their sampling error, and held-out accuracy does not improve.
const WIDE_TOLERANCE: f64 = 0.03;
const MAX_GRADIENT_PASSES: usize = 100;
/// A step's equations count as solved when the residual has fallen to this fraction.
const RESIDUAL_RATIO: f64 = 0.2;
const WIDE_RESIDUAL_RATIO: f64 = 0.25;
const MAX_LINE_TRIALS: usize = 30;
/// The line search ends when its next update is this fraction of the step length.
const LINE_TOLERANCE: f64 = 0.05;
/// The largest factor by which a bisection of the line search extends its bracket.
const MAX_BRACKET_GROWTH: f64 = 4.0;

/// Weights for a problem's columns, and how the search for them ended.
pub(super) struct Solution {
    pub weights: Array1<f64>,
    pub step_count: Option<usize>,
    pub converged: bool,
}

/// The solver's state for the pairs of one block.
struct BlockState {
    /// The target margin, or 1, less the margin.
    slacks: Vec<f32>,
    /// A pair has a loss while its slack is above this.
    slack_threshold: f32,
    /// The change of each margin in a unit step along the current direction.
    margin_changes: Vec<f32>,
    /// Each row's score under the current direction. Wide problems accumulate it from
    /// `conjugate_scores`; the others compute it for the line search.
    direction_scores: Vec<f32>,
    /// Each row's score under the latest conjugate vector.
    conjugate_scores: Vec<f32>,
    /// The indices of the pairs with a loss.
    active: Vec<u32>,
    active_weight: f64,
    loss: f64,
}

impl BlockState {
    fn new(block: &Block) -> Self {
        let (slacks, slack_threshold) = match block.target_margins {
            Some(targets) => (targets.to_vec(), f32::NEG_INFINITY),
            None => (vec![1.0; block.pairs.len()], 0.0),
        };
        Self {
            slacks,
            slack_threshold,
            margin_changes: Vec::new(),
            direction_scores: Vec::new(),
            conjugate_scores: Vec::new(),
            active: Vec::new(),
            active_weight: 0.0,
            loss: 0.0,
        }
    }

    /// Takes a step of `length`, and adds the loss's negative gradient there to `sum`.
    fn take_step(&mut self, block: &Block, length: f32, sum: &mut [f32]) {
        self.slacks
            .iter_mut()
            .zip(&self.margin_changes)
            .for_each(|(slack, margin_change)| *slack -= length * margin_change);
        self.active.resize(block.pairs.len(), 0);
        let (mut count, mut weight, mut loss) = (0, 0.0, 0.0);
        // Without a branch, as whether a pair is active cannot be predicted.
        let (active, threshold) = (self.active.as_mut_slice(), self.slack_threshold);
        let mut factors = RowFactors::new(block);
        for (pair_index, (pair, &slack)) in block.pairs.iter().zip(&self.slacks).enumerate() {
            active[count] = pair_index as u32;
            count += usize::from(slack > threshold);
            let active_weight = pair.weight * f32::from(slack > threshold);
            weight += f64::from(active_weight);
            loss += f64::from(active_weight * slack * slack);
            factors.add_pair(pair, active_weight * slack);
        }
        block.add_rows(&factors, sum);
        self.active.truncate(count);
        (self.active_weight, self.loss) = (weight, loss / 2.0);
    }

    /// The loss's first and second derivative at `length` along the direction.
    fn compute_derivatives(&self, block: &Block, length: f32) -> (f64, f64) {
        let (mut slope, mut curvature) = (0.0, 0.0);
        for ((pair, slack), margin_change) in
            block.pairs.iter().zip(&self.slacks).zip(&self.margin_changes)
        {
            let slack = slack - length * margin_change;
            let factor =
                f64::from(pair.weight * f32::from(slack > self.slack_threshold) * margin_change);
            slope -= factor * f64::from(slack);
            curvature += factor * f64::from(*margin_change);
        }
        (slope, curvature)
    }
}

/// Minimises the objective, with a positive penalty for each column.
pub(super) fn solve_newton(
    problem: &Problem,
    penalties: &Array1<f64>,
    observer: Observer,
) -> Solution {
    let mut solver = NewtonSolver {
        problem,
        penalties,
        states: problem.blocks.par_iter().map(BlockState::new).collect(),
        sum: problem.create_sum(),
        search: ConjugateGradients::new(problem.columns.len(), problem.get_chunk_size()),
    };
    let mut preconditioner = Preconditioner::default();
    // Reused in every step, like the solver's other vectors.
    let [mut weights, mut ridge, mut negative_gradient, mut direction] =
        std::array::from_fn(|_| Array1::from_vec(vec![0.0; problem.columns.len()]));
    let (mut length, mut initial_objective) = (0.0, None);
    for step in 1..=MAX_STEP_COUNT {
        observer(Progress::Solving { step });
        solver.sum.sum_blocks(&problem.blocks, &mut solver.states, |block, state, sum| {
            state.take_step(block, length as f32, sum)
        });
        solver.sum.write_total(0, negative_gradient.view_mut());
        multiply_vectors(penalties, &weights, &mut ridge);
        negative_gradient -= &ridge;
        let objective =
            ridge.dot(&weights) / 2.0 + solver.states.iter().map(|state| state.loss).sum::<f64>();
        let active: Vec<_> = solver.states.iter().map(|state| state.active.as_slice()).collect();
        let active_weight = solver.states.iter().map(|state| state.active_weight).sum();
        preconditioner.update_hessian(problem, &active, active_weight, penalties);

        solver.solve_direction(&negative_gradient, &mut preconditioner);
        solver.search.write_solution(&mut direction);
        // The decrease that the quadratic model predicts for a unit step.
        let decrease = negative_gradient.dot(&direction) / 2.0;
        length = if decrease > 0.0 { solver.search_line(&mut ridge, &direction) } else { 0.0 };
        weights.scaled_add(length, &direction);
        let decrease = decrease * length.max(1.0);
        let total_decrease = *initial_objective.get_or_insert(objective) - objective;
        if decrease <= TOLERANCE * objective
            || problem.is_wide && decrease <= WIDE_TOLERANCE * objective.min(total_decrease)
        {
            return Solution { weights, step_count: Some(step), converged: true };
        }
    }
    Solution { weights, step_count: Some(MAX_STEP_COUNT), converged: false }
}

/// Writes the element-wise product of `left` and `right` to `product`.
fn multiply_vectors(left: &Array1<f64>, right: &Array1<f64>, product: &mut Array1<f64>) {
    Zip::from(product)
        .and(left)
        .and(right)
        .for_each(|product, left, right| *product = left * right);
}

struct NewtonSolver<'a> {
    problem: &'a Problem<'a>,
    penalties: &'a Array1<f64>,
    states: Vec<BlockState>,
    sum: BlockSum,
    search: ConjugateGradients,
}

impl NewtonSolver<'_> {
    /// Solves `Hessian · direction = negative_gradient` by preconditioned conjugate gradients, and
    /// leaves the direction in `self.search`.
    fn solve_direction(
        &mut self,
        negative_gradient: &Array1<f64>,
        preconditioner: &mut Preconditioner,
    ) {
        let (problem, search) = (self.problem, &mut self.search);
        search.start_solution(negative_gradient, preconditioner);
        preconditioner.count_pass();
        let residual_ratio = if problem.is_wide { WIDE_RESIDUAL_RATIO } else { RESIDUAL_RATIO };
        let target = search.get_residual_norm() * residual_ratio.powi(2);
        for (block, state) in problem.blocks.iter().zip(&mut self.states) {
            state.direction_scores.clear();
            state.direction_scores.resize(block.row_count(), 0.0);
        }
        for _ in 0..MAX_GRADIENT_PASSES {
            let weights = search.update_conjugate();
            self.sum.sum_blocks(&problem.blocks, &mut self.states, |block, state, sum| {
                state.conjugate_scores = block.compute_scores(weights);
                let (scores, mut factors) = (&*state.conjugate_scores, RowFactors::new(block));
                for &pair_index in &state.active {
                    let pair = &block.pairs[pair_index as usize];
                    factors.add_pair(pair, pair.weight * compute_margin(scores, pair));
                }
                block.add_rows(&factors, sum);
            });
            let Some(step_size) = search.take_step(&self.sum, self.penalties, preconditioner)
            else {
                break;
            };
            preconditioner.count_pass();
            if problem.is_wide {
                for state in &mut self.states {
                    let scores = state.direction_scores.iter_mut().zip(&state.conjugate_scores);
                    scores.for_each(|(sum, score)| *sum += step_size as f32 * score);
                }
            }
            if search.get_residual_norm() <= target {
                break;
            }
        }
    }

    /// Finds the minimum along `direction` by Newton's method, kept within a bracket.
    /// `ridge` is the penalty's gradient at the start, and is overwritten.
    fn search_line(&mut self, ridge: &mut Array1<f64>, direction: &Array1<f64>) -> f64 {
        let blocks = &self.problem.blocks;
        // Recomputed scores have less rounding error than accumulated ones, but cost a pass.
        let weights = (!self.problem.is_wide).then(|| to_single_precision(direction));
        blocks.par_iter().zip(&mut self.states).for_each(|(block, state)| {
            if let Some(weights) = &weights {
                state.direction_scores = block.compute_scores(weights);
            }
            let scores = state.direction_scores.as_slice();
            state.margin_changes.clear();
            state
                .margin_changes
                .extend(block.pairs.iter().map(|pair| compute_margin(scores, pair)));
        });
        let ridge_slope = ridge.dot(direction);
        multiply_vectors(self.penalties, direction, ridge);
        let ridge_curvature = ridge.dot(direction);
        let (mut low, mut high, mut length) = (0.0, f64::INFINITY, 1.0);
        for _ in 0..MAX_LINE_TRIALS {
            let parts = blocks.par_iter().zip(&self.states);
            let parts: Vec<_> = parts
                .map(|(block, state)| state.compute_derivatives(block, length as f32))
                .collect();
            let start = (ridge_slope + length * ridge_curvature, ridge_curvature);
            let (slope, curvature) =
                parts.iter().fold(start, |sum, part| (sum.0 + part.0, sum.1 + part.1));
            *(if slope < 0.0 { &mut low } else { &mut high }) = length;
            let next = length - slope / curvature;
            if (next - length).abs() <= LINE_TOLERANCE * length {
                return next;
            }
            length = if low < next && next < high {
                next
            } else {
                f64::midpoint(low, high.min(MAX_BRACKET_GROWTH * length))
            };
        }
        low
    }
}

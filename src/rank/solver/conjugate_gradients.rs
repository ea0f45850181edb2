//! The vector operations of preconditioned conjugate gradients.
//!
//! With hundreds of thousands of columns they cost as much as the Hessian product, so they are fused
//! and run in parallel over chunks of columns. Chunks do not depend on the thread count.

use ndarray::{Array1, ArrayView1, Zip, s};
use rayon::prelude::*;

use super::block_sum::BlockSum;
use super::preconditioner::Preconditioner;

/// Consecutive columns of each vector.
struct Chunk {
    /// The index of the first column.
    offset: usize,
    solution: Array1<f64>,
    residual: Array1<f64>,
    /// The preconditioner's inverse applied to `residual`. During a step, the product of the
    /// Hessian with `conjugate`.
    scratch: Array1<f64>,
    conjugate: Array1<f64>,
}

impl Chunk {
    /// This chunk's columns of a whole vector.
    fn slice_vector<'a>(&self, vector: &'a Array1<f64>) -> ArrayView1<'a, f64> {
        vector.slice(s![self.offset..self.offset + self.residual.len()])
    }

    /// Updates `scratch` from the residual, and returns this chunk's term of the residual norm.
    fn precondition_residual(&mut self, preconditioner: &Preconditioner) -> f64 {
        preconditioner.apply_inverse(self.offset, self.residual.view(), self.scratch.view_mut());
        self.residual.dot(&self.scratch)
    }
}

/// The state of solving `(loss Hessian + diag(penalties)) · solution = right_side`.
pub(super) struct ConjugateGradients {
    chunks: Vec<Chunk>,
    chunk_size: usize,
    /// The conjugate vector in the precision of the blocks.
    single_precision_conjugate: Vec<f32>,
    residual_norm: f64,
    /// The factor of the previous conjugate vector in the next one.
    conjugate_factor: f64,
}

impl ConjugateGradients {
    /// Allocates the vectors, which serve any number of solutions.
    pub fn new(column_count: usize, chunk_size: usize) -> Self {
        let create_chunk = |offset: usize| {
            let length = chunk_size.min(column_count - offset);
            let [solution, residual, scratch, conjugate] =
                std::array::from_fn(|_| Array1::zeros(length));
            Chunk { offset, solution, residual, scratch, conjugate }
        };
        Self {
            chunks: (0..column_count)
                .into_par_iter()
                .step_by(chunk_size)
                .map(create_chunk)
                .collect(),
            chunk_size,
            single_precision_conjugate: vec![0.0; column_count],
            residual_norm: 0.0,
            conjugate_factor: 0.0,
        }
    }

    /// Starts from a solution of zero.
    pub fn start_solution(&mut self, right_side: &Array1<f64>, preconditioner: &Preconditioner) {
        self.conjugate_factor = 0.0;
        self.residual_norm = sum_over_chunks(&mut self.chunks, |chunk| {
            chunk.solution.fill(0.0);
            chunk.conjugate.fill(0.0);
            chunk.residual.assign(&chunk.slice_vector(right_side));
            chunk.precondition_residual(preconditioner)
        });
    }

    /// The squared norm of the residual, in the metric of the preconditioner's inverse.
    pub fn get_residual_norm(&self) -> f64 {
        self.residual_norm
    }

    /// Computes and returns the next conjugate vector.
    pub fn update_conjugate(&mut self) -> &[f32] {
        let factor = self.conjugate_factor;
        let outputs = self.single_precision_conjugate.par_chunks_mut(self.chunk_size);
        self.chunks.par_iter_mut().zip(outputs).for_each(|(chunk, output)| {
            Zip::from(&mut chunk.conjugate).and(&chunk.scratch).and(output).for_each(
                |conjugate, preconditioned, output| {
                    *conjugate = preconditioned + factor * *conjugate;
                    *output = *conjugate as f32;
                },
            );
        });
        &self.single_precision_conjugate
    }

    /// Minimises along the conjugate vector, given its `product` with the loss's Hessian. Returns
    /// the step size, or `None`, without a step, if that is not positive and finite.
    pub fn take_step(
        &mut self,
        product: &BlockSum,
        penalties: &Array1<f64>,
        preconditioner: &Preconditioner,
    ) -> Option<f64> {
        let curvature = sum_over_chunks(&mut self.chunks, |chunk| {
            product.write_total(chunk.offset, chunk.scratch.view_mut());
            Zip::from(chunk.slice_vector(penalties))
                .and(&chunk.conjugate)
                .and(&mut chunk.scratch)
                .for_each(|penalty, conjugate, product| *product += penalty * conjugate);
            chunk.conjugate.dot(&chunk.scratch)
        });
        let step_size = self.residual_norm / curvature;
        if !(step_size > 0.0 && step_size.is_finite()) {
            return None;
        }
        let next_norm = sum_over_chunks(&mut self.chunks, |chunk| {
            chunk.solution.scaled_add(step_size, &chunk.conjugate);
            chunk.residual.scaled_add(-step_size, &chunk.scratch);
            chunk.precondition_residual(preconditioner)
        });
        (self.conjugate_factor, self.residual_norm) = (next_norm / self.residual_norm, next_norm);
        Some(step_size)
    }

    /// Copies the solution so far to `solution`.
    pub fn write_solution(&self, solution: &mut Array1<f64>) {
        for Chunk { offset, solution: part, .. } in &self.chunks {
            solution.slice_mut(s![*offset..offset + part.len()]).assign(part);
        }
    }
}

/// Applies `compute_term` to each chunk in parallel, and sums the results in order.
fn sum_over_chunks(chunks: &mut [Chunk], compute_term: impl Fn(&mut Chunk) -> f64 + Sync) -> f64 {
    chunks.par_iter_mut().map(&compute_term).collect::<Vec<_>>().iter().sum()
}

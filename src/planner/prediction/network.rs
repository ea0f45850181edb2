//! A multilayer perceptron with two hidden layers of rectified linear units.

use serde::{Deserialize, Serialize};

use crate::geometry::simd::{FloatLanes, dispatch_simd};

/// The outputs of every network: one AVX2 vector. A model leaves unused those it does not need.
pub(crate) const OUTPUT_COUNT: usize = 8;
const FIRST_WIDTH: usize = 64;
const SECOND_WIDTH: usize = 32;
/// The number of outputs of each layer.
pub(crate) const LAYER_WIDTHS: [usize; 3] = [FIRST_WIDTH, SECOND_WIDTH, OUTPUT_COUNT];

/// The weights of a network. Each layer is a row-major matrix with a column per output: the
/// biases, and then a row per input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Network {
    pub layers: [Vec<f32>; 3],
}

impl Network {
    /// The number of weights in each layer of a network with `input_count` inputs.
    pub fn count_weights(input_count: usize) -> [usize; 3] {
        let input_counts = [input_count, FIRST_WIDTH, SECOND_WIDTH];
        std::array::from_fn(|layer| (1 + input_counts[layer]) * LAYER_WIDTHS[layer])
    }

    /// Computes the outputs. Sums are in input order, so every processor gives the same result.
    pub fn compute_outputs(&self, inputs: &[f32]) -> [f32; OUTPUT_COUNT] {
        dispatch_simd!({
            let first = rectify(apply_layer::<FIRST_WIDTH>(&self.layers[0], inputs));
            let second = rectify(apply_layer::<SECOND_WIDTH>(&self.layers[1], &first));
            apply_layer(&self.layers[2], &second)
        })
    }
}

#[inline(always)]
fn rectify<const WIDTH: usize>(mut values: [f32; WIDTH]) -> [f32; WIDTH] {
    for value in &mut values {
        *value = value.limit_to_min(0.0);
    }
    values
}

#[inline(always)]
fn apply_layer<const WIDTH: usize>(weights: &[f32], inputs: &[f32]) -> [f32; WIDTH] {
    let (rows, _) = weights.as_chunks::<WIDTH>();
    let mut sums = rows[0];
    for (row, &input) in rows[1..].iter().zip(inputs) {
        for index in 0..WIDTH {
            sums[index] += row[index] * input;
        }
    }
    sums
}

/// The probability that `logit` stands for.
pub(crate) fn compute_logistic(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

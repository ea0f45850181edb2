//! Minibatch training of a network with Adam.

use ndarray::{Array2, ArrayView2, Axis, Zip, s};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::planner::Predictors;
use crate::planner::prediction::{
    ACTION_INPUT_COUNT, LAYER_WIDTHS, Network, OUTPUT_COUNT, PLAYER_INPUT_COUNT, compute_logistic,
};

const BATCH_SIZE: usize = 256;
/// Adam's decay rates of the first and the second moment, and the floor of its divisor.
const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.995;
const ADAM_EPSILON: f32 = 1e-8;
/// The fraction by which weights shrink per unit of the learning rate.
const WEIGHT_DECAY: f32 = 0.03;
/// The steps over which the learning rate rises, while Adam's moments settle.
const WARM_UP_STEPS: f32 = 100.0;
/// Weights are multiples of the inverse of this, which keeps their file short.
const WEIGHT_RESOLUTION: f32 = 1e4;
/// The fractions of a training run's change that are tried. The first wins a tie.
const BLEND_FRACTIONS: [f32; 4] = [0.0, 0.25, 0.5, 1.0];
/// The error below which the absolute loss is quadratic, in units of the outputs.
const HUBER_THRESHOLD: f32 = 0.1;
/// The initial logit of a value: a probability of 3%.
const INITIAL_VALUE_LOGIT: f32 = -3.5;
/// The factor on the initial weights of the output layer, so that outputs start near their bias.
const OUTPUT_WEIGHT_SCALE: f32 = 0.1;

/// One training example. An output whose target is NaN has no loss.
pub(super) struct Example<'a> {
    pub inputs: &'a [f32],
    pub targets: [f32; OUTPUT_COUNT],
}

impl<'a> Example<'a> {
    /// The example whose outputs from `first_output` on have `targets`.
    pub fn new(inputs: &'a [f32], first_output: usize, targets: &[f32]) -> Self {
        let mut example = Self { inputs, targets: [f32::NAN; OUTPUT_COUNT] };
        example.targets[first_output..][..targets.len()].copy_from_slice(targets);
        example
    }
}

#[derive(Clone, Copy)]
pub(super) enum Loss {
    /// Outputs are logits, and targets are probabilities.
    CrossEntropy,
    /// The Huber loss, whose minimum is near the median.
    Absolute,
}

impl Loss {
    /// The total loss of `network` on `examples`.
    fn compute_total(self, network: &Network, examples: &[Example]) -> f64 {
        let compute_loss = |(output, target): (f32, f32)| match self {
            _ if target.is_nan() => 0.0,
            Self::CrossEntropy => {
                output.max(0.0) + libm::log1pf(libm::expf(-output.abs())) - output * target
            }
            Self::Absolute => (output - target).abs(),
        };
        let pairs = examples.iter().flat_map(|example| {
            network.compute_outputs(example.inputs).into_iter().zip(example.targets)
        });
        pairs.map(|pair| f64::from(compute_loss(pair))).sum()
    }

    fn compute_gradient(self, output: f32, target: f32) -> f32 {
        match self {
            _ if target.is_nan() => 0.0,
            Self::CrossEntropy => compute_logistic(output) - target,
            Self::Absolute => ((output - target) / HUBER_THRESHOLD).clamp(-1.0, 1.0),
        }
    }
}

/// The length of one training run.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    /// The number of examples that are drawn, with replacement.
    pub sample_count: usize,
    /// The highest learning rate. It falls linearly to 0.
    pub learning_rate: f32,
    pub seed: u64,
}

/// A layer's weights, biases first, with Adam's moments.
struct Layer {
    weights: Array2<f32>,
    momentum: Array2<f32>,
    variance: Array2<f32>,
}

impl Layer {
    fn new(weights: &[f32], width: usize) -> Self {
        let shape = (weights.len() / width, width);
        Self {
            weights: ArrayView2::from_shape(shape, weights).expect("rows are whole").to_owned(),
            momentum: Array2::zeros(shape),
            variance: Array2::zeros(shape),
        }
    }

    fn compute_sums(&self, inputs: &Array2<f32>) -> Array2<f32> {
        inputs.dot(&self.weights.slice(s![1.., ..])) + self.weights.row(0)
    }

    /// `variance_scale` corrects the bias of the second moment.
    fn update_weights(
        &mut self,
        inputs: &Array2<f32>,
        errors: &Array2<f32>,
        learning_rate: f32,
        variance_scale: f32,
    ) {
        let mut gradient = Array2::zeros(self.weights.dim());
        gradient.row_mut(0).assign(&errors.sum_axis(Axis(0)));
        gradient.slice_mut(s![1.., ..]).assign(&inputs.t().dot(errors));
        Zip::from(&mut self.weights)
            .and(&mut self.momentum)
            .and(&mut self.variance)
            .and(&gradient)
            .for_each(|weight, momentum, variance, &gradient| {
                // The epsilon keeps the moments of an inactive unit from becoming subnormal.
                let gradient = gradient + ADAM_EPSILON * ADAM_EPSILON;
                *momentum += (1.0 - MOMENTUM_DECAY) * (gradient - *momentum);
                *variance += (1.0 - VARIANCE_DECAY) * (gradient * gradient - *variance);
                let step = *momentum / ((*variance * variance_scale).sqrt() + ADAM_EPSILON);
                *weight -= learning_rate * (step + WEIGHT_DECAY * *weight);
            });
    }
}

/// Continues to train `network` on `examples`. Without an example it does nothing.
pub(super) fn train_network(
    network: &mut Network,
    examples: &[Example],
    loss: Loss,
    schedule: Schedule,
) {
    let Some(first_example) = examples.first() else { return };
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(schedule.seed);
    let mut layers: [Layer; 3] =
        std::array::from_fn(|index| Layer::new(&network.layers[index], LAYER_WIDTHS[index]));
    let mut inputs = Array2::zeros((BATCH_SIZE, first_example.inputs.len()));
    let mut targets = Array2::zeros((BATCH_SIZE, OUTPUT_COUNT));
    let step_count = schedule.sample_count.div_ceil(BATCH_SIZE);
    let mut variance_bias = 1.0;
    for step in 0..step_count {
        for (mut input_row, mut target_row) in inputs.rows_mut().into_iter().zip(targets.rows_mut())
        {
            let example = &examples[rng.random_range(0..examples.len())];
            input_row.assign(&ndarray::aview1(example.inputs));
            target_row.assign(&ndarray::aview1(&example.targets));
        }
        let first = layers[0].compute_sums(&inputs).mapv_into(|sum| sum.max(0.0));
        let second = layers[1].compute_sums(&first).mapv_into(|sum| sum.max(0.0));
        let mut errors = layers[2].compute_sums(&second);
        errors.zip_mut_with(&targets, |output, &target| {
            *output = loss.compute_gradient(*output, target)
        });
        let learning_rate = schedule.learning_rate
            * (1.0 - step as f32 / step_count as f32)
            * ((step + 1) as f32 / WARM_UP_STEPS).min(1.0);
        variance_bias *= VARIANCE_DECAY;
        for (index, activations) in [&inputs, &first, &second].into_iter().enumerate().rev() {
            let layer = &mut layers[index];
            let earlier_errors = (index > 0).then(|| {
                let mut earlier = errors.dot(&layer.weights.slice(s![1.., ..]).t());
                earlier.zip_mut_with(activations, |error, &value| *error *= f32::from(value > 0.0));
                earlier
            });
            layer.update_weights(activations, &errors, learning_rate, 1.0 / (1.0 - variance_bias));
            errors = earlier_errors.unwrap_or(errors);
        }
    }
    network.layers = layers.map(|layer| layer.weights.iter().copied().map(round_weight).collect());
}

/// The point on the line from the weights of `start` to those of `trained` with the least loss on
/// `held_out`. Training on a few matches would otherwise undo what many have taught.
pub(super) fn select_blend(
    start: &Network,
    trained: &Network,
    held_out: &[Example],
    loss: Loss,
) -> Network {
    let blends = BLEND_FRACTIONS.map(|fraction| Network {
        layers: std::array::from_fn(|layer| {
            let pairs = start.layers[layer].iter().zip(&trained.layers[layer]);
            pairs.map(|(from, to)| round_weight(from + fraction * (to - from))).collect()
        }),
    });
    let losses = blends.map(|network| (loss.compute_total(&network, held_out), network));
    let best = losses.into_iter().min_by(|left, right| left.0.total_cmp(&right.0));
    best.expect("there is a fraction").1
}

fn round_weight(weight: f32) -> f32 {
    (weight * WEIGHT_RESOLUTION).round() / WEIGHT_RESOLUTION
}

/// Creates predictors with random weights, by He's initialisation.
pub fn create_untrained_predictors(seed: u64) -> Predictors {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut create_network = |input_count: usize, output_bias: f32| {
        let weight_counts = Network::count_weights(input_count);
        let layers = std::array::from_fn(|layer| {
            let width = LAYER_WIDTHS[layer];
            let is_output = layer == LAYER_WIDTHS.len() - 1;
            let (bias, scale) =
                if is_output { (output_bias, OUTPUT_WEIGHT_SCALE) } else { (0.0, 1.0) };
            let deviation = scale * (2.0 / (weight_counts[layer] / width) as f32).sqrt();
            let mut weights = vec![bias; width];
            weights.resize_with(weight_counts[layer], || {
                round_weight(deviation * rng.sample::<f32, _>(StandardNormal))
            });
            weights
        });
        Network { layers }
    };
    Predictors {
        transition: create_network(PLAYER_INPUT_COUNT, 0.0),
        success: create_network(ACTION_INPUT_COUNT, 0.0),
        action_value: create_network(ACTION_INPUT_COUNT, INITIAL_VALUE_LOGIT),
        state_value: create_network(ACTION_INPUT_COUNT, INITIAL_VALUE_LOGIT),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn network_learns_a_function_that_is_not_linear() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let inputs: Vec<[f32; PLAYER_INPUT_COUNT]> =
            (0..5000).map(|_| std::array::from_fn(|_| rng.random_range(-1.0..1.0))).collect();
        let get_expected = |inputs: &[f32]| (inputs[0] - inputs[1]).abs();
        let (training, held_out) = inputs.split_at(4500);
        let examples: Vec<_> = training
            .iter()
            .map(|inputs| Example::new(inputs, 3, &[get_expected(inputs)]))
            .collect();
        let mut network = create_untrained_predictors(1).transition;
        let schedule = Schedule { sample_count: 150_000, learning_rate: 0.01, seed: 1 };
        train_network(&mut network, &examples, Loss::Absolute, schedule);
        let errors =
            held_out.iter().map(|inputs| network.compute_outputs(inputs)[3] - get_expected(inputs));
        let mean_error = errors.map(f32::abs).sum::<f32>() / held_out.len() as f32;
        assert!(mean_error < 0.05, "{mean_error}");
    }
}

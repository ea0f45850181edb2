//! The mean of a sample of goal differences, and its confidence interval.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The probability that the interval misses the true mean on one given side.
const TAIL_PROBABILITY: f64 = 0.025;
/// The nominal tail probability for a sample whose size a sequential test determines. The test
/// stops on extreme means, which lowers the coverage of a nominal 95% interval to about 89%. In
/// simulation, a nominal 99% interval keeps it above 95%.
const SEQUENTIAL_TAIL_PROBABILITY: f64 = 0.005;

/// Running sums of goal differences.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub(super) count: u32,
    sum: f64,
    sum_of_squares: f64,
    /// Whether a sequential test determines the sample size.
    pub(super) is_sequential: bool,
}

impl Sample {
    /// Adds one observation.
    pub fn add_value(&mut self, value: f64) {
        self.count += 1;
        self.sum += value;
        self.sum_of_squares += value * value;
    }

    /// The mean, or 0 for an empty sample.
    pub fn compute_mean(&self) -> f64 {
        self.sum / f64::from(self.count.max(1))
    }

    /// The unbiased variance estimate, given at least two values.
    pub(super) fn compute_variance(&self) -> Option<f64> {
        let squared_deviations = self.sum_of_squares - self.sum * self.compute_mean();
        (self.count > 1).then(|| squared_deviations.max(0.0) / f64::from(self.count - 1))
    }

    /// The standard error of the mean, given at least two values.
    pub fn compute_standard_error(&self) -> Option<f64> {
        Some((self.compute_variance()? / f64::from(self.count)).sqrt())
    }

    /// A 95% confidence interval for the mean, given at least two values.
    ///
    /// Goal differences are integers, so a small sample often has too low a variance, or none. The
    /// half-width is therefore the Euclidean norm of two terms: Student's half-width, and the exact
    /// Poisson upper limit for a goal rate of which no goal was observed, `3.69 / count`. The second
    /// term vanishes faster: it adds 1% at 100 matches with a variance of 2.
    pub fn compute_interval(&self) -> Option<[f64; 2]> {
        let (standard_error, count) = (self.compute_standard_error()?, f64::from(self.count));
        let tail = if self.is_sequential { SEQUENTIAL_TAIL_PROBABILITY } else { TAIL_PROBABILITY };
        let quantile = StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(1.0 - tail);
        let unobserved_rate = -libm::log(TAIL_PROBABILITY) / count;
        let half_width = libm::hypot(quantile * standard_error, unobserved_rate);
        Some([self.compute_mean() - half_width, self.compute_mean() + half_width])
    }
}

//! Statistical tests of the server's randomness against the simulator's.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::stats_tests::NaNPolicy;
use statrs::stats_tests::ks_test::{KSTwoSampleAlternativeMethod as Method, ks_twosample};

/// A two-sample Kolmogorov-Smirnov test.
#[derive(Clone, Debug, Serialize)]
pub struct DistributionTest {
    /// The sample sizes from the log and from the simulator.
    pub samples: [usize; 2],
    /// The maximum difference between the two empirical distribution functions.
    pub gap: f64,
    /// The probability of at least this difference if the distributions are equal.
    pub p_value: f64,
}

impl DistributionTest {
    pub(super) fn from_samples(samples: &[Vec<f64>; 2]) -> Self {
        /// statrs's two-sided series does not converge for a statistic of zero.
        const MIN_STATISTIC: f64 = 1e-6;
        // An empty sample gives no evidence of a difference.
        let run_test = |method| {
            let [logged, simulated] = samples.clone();
            ks_twosample(logged, simulated, method, NaNPolicy::Emit).unwrap_or((0.0, 1.0))
        };
        let gap = run_test(Method::LessAsymptotic).0.max(run_test(Method::GreaterAsymptotic).0);
        let p_value =
            if gap < MIN_STATISTIC { 1.0 } else { run_test(Method::TwoSidedAsymptotic).1 };
        Self { samples: samples.each_ref().map(Vec::len), gap, p_value: p_value.clamp(0.0, 1.0) }
    }
}

/// A test of the logged number of successes against the simulator's probabilities.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FrequencyTest {
    /// The number of draws.
    pub attempts: u64,
    /// The number of logged successes.
    pub successes: u64,
    /// The sum of the simulator's probabilities.
    pub expected: f64,
    #[serde(skip)]
    variance: f64,
    /// Two-sided, by the normal approximation with a correction for continuity.
    pub p_value: f64,
}

impl FrequencyTest {
    pub(super) fn record_outcome(&mut self, probability: f64, succeeded: bool) {
        self.attempts += 1;
        self.successes += u64::from(succeeded);
        self.expected += probability;
        self.variance += probability * (1.0 - probability);
        let excess = ((self.successes as f64 - self.expected).abs() - 0.5).max(0.0);
        self.p_value = 2.0 * Normal::standard().sf(excess / self.variance.sqrt());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ks_test_rejects_only_a_scaled_distribution() {
        let even = |count: u32, width: f64| {
            (0..count).map(|step| width * f64::from(step) / f64::from(count)).collect()
        };
        assert!(DistributionTest::from_samples(&[even(2000, 1.0), even(3000, 1.0)]).p_value > 0.99);
        assert!(DistributionTest::from_samples(&[even(2000, 1.0), even(3000, 1.1)]).p_value < 1e-6);
        assert_eq!(DistributionTest::from_samples(&[even(10, 1.0), even(10, 1.0)]).p_value, 1.0);
    }

    #[test]
    fn frequency_test_matches_binomial_p_value() {
        let mut frequency = FrequencyTest::default();
        (0..100).for_each(|toss| frequency.record_outcome(0.5, toss < 60));
        assert!((frequency.p_value - 0.057).abs() < 1e-3);
    }
}

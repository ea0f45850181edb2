//! The sequential test that stops a series early.

use serde::{Deserialize, Serialize};

use super::sample::Sample;

/// The state of a [`SequentialTest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The hypothesis that the teams are equal is rejected.
    Better,
    /// The hypothesis that the first team is better by the margin is rejected.
    NotBetter,
    /// More matches are needed.
    Undecided,
}

/// Wald's sequential probability ratio test of "the teams are equal" against "the first is better
/// by `margin`", for normally distributed goal differences with the sample's variance.
#[derive(Clone, Copy, Debug)]
pub struct SequentialTest {
    /// The mean goal difference per match under the alternative hypothesis.
    pub margin: f64,
}

impl SequentialTest {
    /// The probability of each of the two wrong verdicts.
    const ERROR_RATE: f64 = 0.05;
    /// With fewer matches, the variance estimate is too noisy.
    pub const MIN_MATCH_COUNT: u32 = 20;
    /// In squared goals. A run of equal goal differences does not imply a variance of zero.
    const MIN_VARIANCE: f64 = 0.25;

    /// The verdict on the goal differences so far.
    pub(crate) fn compute_verdict(self, sample: &Sample) -> Verdict {
        let variance = sample.compute_variance().unwrap_or(0.0).max(Self::MIN_VARIANCE);
        let log_likelihood_ratio =
            f64::from(sample.count) * self.margin * (sample.compute_mean() - self.margin / 2.0)
                / variance;
        let bound = libm::log((1.0 - Self::ERROR_RATE) / Self::ERROR_RATE);
        match log_likelihood_ratio {
            _ if sample.count < Self::MIN_MATCH_COUNT => Verdict::Undecided,
            ratio if ratio >= bound => Verdict::Better,
            ratio if ratio <= -bound => Verdict::NotBetter,
            _ => Verdict::Undecided,
        }
    }
}

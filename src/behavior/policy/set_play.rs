//! A team's policy for free kicks near the opponents' goal, and the file that stores it.

use serde::{Deserialize, Serialize};

use super::features::{get_match_feature_names, get_paper_feature_names};
use super::softmax::SoftmaxPolicy;
use crate::files::{FormatHeader, ValueError, check_range, parse_checked_json};

const HEADER: FormatHeader = FormatHeader::new("routine", 1);
const BUILT_IN_POLICY: &str = include_str!("../../../models/free-kick.json");
/// The maximum magnitude of a weight or temperature. No scenario can train a weight that large, and
/// the product of two squared norms stays finite.
const MAX_MAGNITUDE: f64 = 1e50;

/// How the kicker and the receiver coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FreeKickMethod {
    /// The paper's first experiment: the kicker selects and announces a cell, and the receiver
    /// shoots immediately.
    Called,
    /// The paper's second experiment: kicker and receiver each select a cell, without `say`.
    Silent,
    /// The kicker selects one of the planner's passes and shots, and regular play continues.
    Match,
}

impl FreeKickMethod {
    /// The names of the method's features, in the order of the weights.
    pub fn get_feature_names(self) -> Vec<&'static str> {
        if self == Self::Match { get_match_feature_names() } else { get_paper_feature_names() }
    }
}

/// The contents of `free-kick.json`, which the command line calls a routine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetPlayPolicy {
    version: u32,
    /// The method, which determines the features.
    pub method: FreeKickMethod,
    #[serde(rename = "heuristics")]
    feature_names: Vec<String>,
    /// The kicker's policy.
    pub kicker: SoftmaxPolicy,
    /// The receiver's policy. Only [`FreeKickMethod::Silent`] has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receiver: Option<SoftmaxPolicy>,
}

impl Default for SetPlayPolicy {
    fn default() -> Self {
        Self::parse(BUILT_IN_POLICY).expect("the built-in policy is valid")
    }
}

impl SetPlayPolicy {
    /// Calls `make_policy` for the kicker, and then for the receiver if `method` has one.
    pub fn new(method: FreeKickMethod, mut make_policy: impl FnMut() -> SoftmaxPolicy) -> Self {
        Self {
            version: HEADER.version(),
            method,
            feature_names: method.get_feature_names().into_iter().map(str::to_owned).collect(),
            kicker: make_policy(),
            receiver: (method == FreeKickMethod::Silent).then(make_policy),
        }
    }

    /// The kicker's policy, then the receiver's if there is one.
    pub fn iter_policies(&self) -> impl Iterator<Item = &SoftmaxPolicy> {
        std::iter::once(&self.kicker).chain(&self.receiver)
    }

    /// The mutable form of [`Self::iter_policies`].
    pub fn iter_policies_mut(&mut self) -> impl Iterator<Item = &mut SoftmaxPolicy> {
        std::iter::once(&mut self.kicker).chain(&mut self.receiver)
    }

    /// The cosine similarity of the kicker's and the receiver's weights. `None` without a receiver's
    /// policy, or if either vector is zero.
    pub fn compute_cosine_similarity(&self) -> Option<f64> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (kicker, receiver) = (&self.kicker.weights, &self.receiver.as_ref()?.weights);
        let norm_product = (dot(kicker, kicker) * dot(receiver, receiver)).sqrt();
        (norm_product > 0.0).then(|| dot(kicker, receiver) / norm_product)
    }

    /// Parses and validates a policy file. A match policy may omit trailing features, whose weights
    /// are then 0.
    pub fn parse(text: &str) -> Result<Self, ValueError> {
        let mut policy: Self = parse_checked_json(HEADER, text)?;
        if policy.method == FreeKickMethod::Match {
            for name in get_match_feature_names().into_iter().skip(policy.feature_names.len()) {
                policy.feature_names.push(name.to_owned());
                policy.kicker.weights.push(0.0);
            }
        }
        policy.check_values()?;
        Ok(policy)
    }

    fn check_values(&self) -> Result<(), ValueError> {
        let invalid = |key, reason| Err(ValueError::Invalid { key, reason });
        let names = self.method.get_feature_names();
        if self.feature_names != names {
            return invalid("heuristics", format!("expected {}, in that order", names.join(", ")));
        }
        if self.receiver.is_some() != (self.method == FreeKickMethod::Silent) {
            return invalid("receiver", "required for method silent, and only for it".into());
        }
        for (key, policy) in ["kicker", "receiver"].into_iter().zip(self.iter_policies()) {
            if policy.weights.len() != names.len() {
                return invalid(key, "weights must have one value for each of heuristics".into());
            }
            check_range(format!("{key}.temperature"), policy.temperature, 0.0..=MAX_MAGNITUDE)?;
            for (index, &weight) in policy.weights.iter().enumerate() {
                let range = -MAX_MAGNITUDE..=MAX_MAGNITUDE;
                check_range(format!("{key}.weights[{index}]"), weight, range)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn match_policy_with_first_sixteen_features_keeps_its_weights() {
        let parse_with_weights = |weight_count: usize| {
            let kicker = SoftmaxPolicy { weights: vec![1.5; weight_count], temperature: 0.0 };
            let names = &get_match_feature_names()[..16];
            let json = serde_json::json!({
                "version": 1, "method": "match", "heuristics": names, "kicker": kicker
            });
            SetPlayPolicy::parse(&json.to_string())
        };
        let weights = parse_with_weights(16).unwrap().kicker.weights;
        assert_eq!(weights, [[1.5; 16].as_slice(), &[0.0; 10]].concat());
        assert!(parse_with_weights(15).unwrap_err().to_string().starts_with("kicker: weights"));
    }

    #[test]
    fn cosine_similarity_of_zero_weights_is_undefined() {
        let make_policy = || SoftmaxPolicy { weights: vec![0.0; 4], temperature: 1.0 };
        let policy = SetPlayPolicy::new(FreeKickMethod::Silent, make_policy);
        assert_eq!(policy.compute_cosine_similarity(), None);
    }
}

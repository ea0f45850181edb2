//! The accumulated results of replays.

use std::collections::BTreeMap;

use serde::Serialize;

use super::differences::iter_objects;
use super::fit::Fit;
use super::statistics::{DistributionTest, FrequencyTest};
use crate::protocol::{Frame, RefereeCall};
use crate::rules::PlayerId;
use crate::sim::BALL_INDEX;

/// The fractions of object steps, calls and message parts that must agree.
const OBJECT_TARGET: f64 = 0.999;
const CALL_TARGET: f64 = 0.99;
const MESSAGE_TARGET: f64 = 0.999;
/// Low, because a report makes more than a dozen tests.
const SIGNIFICANCE: f64 = 1e-4;
/// Unrelated logs disagree in every step, so only the first disagreements are stored.
const MAX_DISAGREEMENTS: usize = 1000;

/// The number of comparisons, and of those that agreed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AgreementCount {
    /// The comparisons that agreed.
    pub agreed: u64,
    /// All comparisons.
    pub checked: u64,
}

impl AgreementCount {
    pub(super) fn record_outcome(&mut self, agrees: bool) {
        self.agreed += u64::from(agrees);
        self.checked += 1;
    }

    /// The fraction that agreed, or 1 if nothing was checked.
    pub fn get_ratio(self) -> f64 {
        if self.checked == 0 { 1.0 } else { self.agreed as f64 / self.checked as f64 }
    }
}

/// One difference between a log and the simulator.
#[derive(Clone, Debug, Serialize)]
pub struct Disagreement {
    /// Which of the replayed matches, from 1.
    pub match_number: u64,
    /// The match time.
    pub time: u32,
    /// The cycles since the clock stopped at `time`.
    pub stoppage: u32,
    /// The object or call, with both values.
    #[serde(rename = "what")]
    pub description: String,
}

/// The results of any number of replayed matches.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The number of matches.
    pub matches: u64,
    /// The number of checked steps.
    pub steps: u64,
    /// Steps from an unlogged state (a kick-off), or in which a trainer moved something.
    pub unchecked_steps: u64,
    /// One for the ball and for each player in each step.
    pub object_steps: AgreementCount,
    /// Metres, over all object steps, with the noise that fits best.
    pub largest_position_error: f64,
    /// Each call that either referee made.
    pub calls: AgreementCount,
    /// `calls`, grouped by name without side and number.
    pub calls_by_kind: BTreeMap<String, AgreementCount>,
    /// The top-level groups of the messages in a transcript.
    pub message_parts: AgreementCount,
    /// The success frequency of each kind of random outcome.
    pub chances: BTreeMap<String, FrequencyTest>,
    /// The first 1,000 disagreements.
    pub disagreements: Vec<Disagreement>,
    /// From the log, and from the simulator.
    #[serde(skip)]
    samples: BTreeMap<&'static str, [Vec<f64>; 2]>,
}

impl Report {
    /// Tests each kind of noise in the logs against the simulator's.
    pub fn compare_noise(&self) -> BTreeMap<&'static str, DistributionTest> {
        self.samples
            .iter()
            .map(|(&name, samples)| (name, DistributionTest::from_samples(samples)))
            .collect()
    }

    /// Describes each check that fails its threshold.
    pub fn list_failed_checks(&self) -> Vec<String> {
        let mut found = Vec::new();
        if self.steps == 0 {
            found.push("the logs contain no step to check".to_owned());
        }
        for (name, count, target) in [
            ("object steps", self.object_steps, OBJECT_TARGET),
            ("calls", self.calls, CALL_TARGET),
            ("message parts", self.message_parts, MESSAGE_TARGET),
        ] {
            if count.get_ratio() < target {
                found.push(format!("fewer than {}% of {name} agree", 100.0 * target));
            }
        }
        let noise = self.compare_noise().into_iter().map(|(name, test)| (name, test.p_value));
        let chances = self.chances.iter().map(|(name, test)| (name.as_str(), test.p_value));
        let unlikely = chances
            .chain(noise.map(|(name, p)| (name as &str, p)))
            .filter(|&(_, p_value)| p_value < SIGNIFICANCE);
        found.extend(unlikely.map(|(name, _)| format!("the randomness differs in: {name}")));
        found
    }

    /// Whether so many comparisons disagree that an exhaustive search is pointless.
    pub(super) fn has_diverged(&self) -> bool {
        const MIN_MISMATCHES: u64 = 50;
        const MAX_AGREEMENT: f64 = 0.99;
        [self.object_steps, self.calls, self.message_parts].iter().any(|count| {
            count.checked - count.agreed > MIN_MISMATCHES && count.get_ratio() < MAX_AGREEMENT
        })
    }

    pub(super) fn add_sample(&mut self, name: &'static str, source: usize, value: f64) {
        self.samples.entry(name).or_default()[source].push(value);
    }

    pub(super) fn record_disagreement(
        &mut self,
        (time, stoppage): (u32, u32),
        description: String,
    ) {
        if self.disagreements.len() < MAX_DISAGREEMENTS {
            self.disagreements.push(Disagreement {
                match_number: self.matches,
                time,
                stoppage,
                description,
            });
        }
    }

    pub(super) fn add_step(&mut self, logged: &Frame, fit: &Fit) {
        self.steps += 1;
        for object in iter_objects(logged) {
            self.largest_position_error =
                self.largest_position_error.max(fit.closest[object].position_error);
            let difference = fit.unexplained.iter().find(|difference| difference.object == object);
            self.object_steps.record_outcome(difference.is_none());
            if let Some(difference) = difference {
                let name = if object == BALL_INDEX {
                    "ball".to_owned()
                } else {
                    format_player(PlayerId::from_index(object))
                };
                self.record_disagreement(
                    (logged.time, logged.stoppage),
                    format!("{name}: {}", difference.description),
                );
            }
        }
        for &(purpose, probability, succeeded) in &fit.best.script.uncertain_outcomes {
            let name = format!("{purpose:?}").to_lowercase();
            self.chances.entry(name).or_default().record_outcome(probability, succeeded);
        }
    }

    pub(super) fn add_calls(
        &mut self,
        frame: &Frame,
        logged: &[RefereeCall],
        ours: &[RefereeCall],
    ) {
        let mut unmatched: Vec<_> = ours.iter().collect();
        for call in logged {
            let found = unmatched.iter().position(|&ours| ours == call);
            self.add_call(
                frame,
                call,
                found.map(|index| unmatched.remove(index)).is_none().then_some("in the log"),
            );
        }
        for call in unmatched {
            self.add_call(frame, call, Some("here"));
        }
    }

    /// `only` names the source of the call if only one referee made it.
    fn add_call(&mut self, frame: &Frame, call: &RefereeCall, only: Option<&str>) {
        let name = call.to_string();
        let is_word =
            |part: &&str| part.len() > 1 && !part.starts_with(|c: char| c.is_ascii_digit());
        let call_kind = name.split('_').filter(is_word).collect::<Vec<_>>().join("_");
        self.calls.record_outcome(only.is_none());
        self.calls_by_kind.entry(call_kind).or_default().record_outcome(only.is_none());
        if let Some(source) = only {
            self.record_disagreement(
                (frame.time, frame.stoppage),
                format!("{name} is called only {source}"),
            );
        }
    }
}

pub(super) fn format_player(id: PlayerId) -> String {
    format!("player {} {}", id.side.to_letter(), id.uniform_number)
}

//! The trainable numbers of a routine.

use std::ops::RangeInclusive;

use crate::rules::UniformNumber;
use crate::tactics::{KickerPolicy, Routine};

/// The features that a kicker's policy learns, each with a weight that clearly changes its choice.
const KICKER_FEATURES: [(&str, f64); 7] = [
    (VALUE_FEATURE, 60.0),
    ("action_risk", 1.0),
    ("first_near", 1.5),
    ("first_opening", 1.0),
    ("first_space", 0.5),
    ("first_time", 0.5),
    ("first_is_shot", 0.5),
];
const VALUE_FEATURE: &str = "action_value";
/// The weight of that feature with which a policy selects about as the planner does.
const PLANNER_VALUE_WEIGHT: f64 = 200.0;
/// The temperature of a kicker's policy during training.
const TRAINING_TEMPERATURE: f64 = 1.0;
/// The perturbation of an attacker's position or run, and of a defender's position, in metres.
const ATTACKER_SCALE: f64 = 2.0;
const DEFENDER_SCALE: f64 = 1.5;
/// The perturbation of `roaming`, in metres.
const ROAMING_SCALE: f64 = 1.0;
/// The perturbations of `lead` and of `duration`, in cycles.
const LEAD_SCALE: f64 = 2.0;
const DURATION_SCALE: f64 = 4.0;
/// Trained numbers are rounded to this many steps per unit.
const RESOLUTION: f64 = 100.0;

/// One trainable number.
pub(super) struct Parameter<'a> {
    pub value: &'a mut f64,
    /// The size of a perturbation.
    pub scale: f64,
    range: RangeInclusive<f64>,
}

impl Parameter<'_> {
    pub fn set_value(self, value: f64) {
        let rounded = (value * RESOLUTION).round() / RESOLUTION;
        *self.value = rounded.clamp(*self.range.start(), *self.range.end());
    }
}

/// A kicker's policy without knowledge: every target is equally probable.
pub(super) fn create_untrained_kicker() -> KickerPolicy {
    KickerPolicy { temperature: TRAINING_TEMPERATURE, weights: Default::default() }
}

/// Adds the entries that `routine` needs so that `players` and its kicker can be trained.
pub(super) fn add_trainable_entries(
    routine: &mut Routine,
    players: &[UniformNumber],
    is_ours: bool,
) {
    for &number in players {
        routine.players.entry(number).or_default();
    }
    if is_ours {
        let kicker = routine.kicker.get_or_insert_with(|| KickerPolicy {
            weights: [(VALUE_FEATURE.to_owned(), PLANNER_VALUE_WEIGHT)].into(),
            ..create_untrained_kicker()
        });
        kicker.temperature = TRAINING_TEMPERATURE;
        for (name, _) in KICKER_FEATURES {
            kicker.weights.entry(name.to_owned()).or_default();
        }
    }
}

/// The trainable numbers of `routine`, in a fixed order.
pub(super) fn list_parameters(routine: &mut Routine, is_ours: bool) -> Vec<Parameter<'_>> {
    let mut parameters = Vec::new();
    let mut add_parameter =
        |value, scale, range| parameters.push(Parameter { value, scale, range });
    add_parameter(&mut routine.duration, DURATION_SCALE, Routine::CYCLE_RANGE);
    if is_ours {
        add_parameter(&mut routine.roaming, ROAMING_SCALE, Routine::ROAMING_RANGE);
    }
    for player in routine.players.values_mut() {
        let scale = if is_ours { ATTACKER_SCALE } else { DEFENDER_SCALE };
        add_parameter(&mut player.shift.x, scale, Routine::OFFSET_RANGE);
        add_parameter(&mut player.shift.y, scale, Routine::OFFSET_RANGE);
        if is_ours {
            add_parameter(&mut player.run.x, scale, Routine::OFFSET_RANGE);
            add_parameter(&mut player.run.y, scale, Routine::OFFSET_RANGE);
            add_parameter(&mut player.lead, LEAD_SCALE, Routine::CYCLE_RANGE);
        }
    }
    for (name, weight) in routine.kicker.iter_mut().flat_map(|kicker| &mut kicker.weights) {
        if let Some((_, scale)) = KICKER_FEATURES.iter().find(|(feature, _)| feature == name) {
            add_parameter(weight, *scale, Routine::WEIGHT_RANGE);
        }
    }
    parameters
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planner::FeatureRegistry;

    #[test]
    fn kicker_features_are_in_the_registry() {
        for (name, _) in KICKER_FEATURES {
            assert!(FeatureRegistry::default().find_feature(name).is_some(), "{name}");
        }
    }
}

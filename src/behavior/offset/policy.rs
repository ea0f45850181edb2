//! The weights of the positioning policy, and their file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::request::Duty;
use crate::files::{self, FileError, FormatHeader, ValueError, check_range, parse_checked_json};

const HEADER: FormatHeader = FormatHeader::with_format_key("kickchain-positioning", 1);
/// The greatest magnitude of a weight, in metres.
const MAX_WEIGHT: f64 = 20.0;
/// Trained weights are rounded to this many steps per metre.
const WEIGHT_RESOLUTION: f64 = 100.0;
pub(super) const DIRECTION_COUNT: usize = Direction::ChainAdvantage as usize + 1;

/// A direction in which a player may have reason to move from its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Direction {
    /// To the goal that is attacked.
    Goal,
    /// Perpendicular to that, mirrored with the ball's side of the pitch.
    Lateral,
    Ball,
    /// To the nearest opponent that does not have the ball.
    Opponent,
    /// In attack, away from the opponent nearest to the passing lane. In defence, into the nearest
    /// opponent's lane.
    Lane,
    /// The nearest opponent's velocity, or for the goalie and the blocker the ball holder's heading.
    Movement,
    /// To the player's own position.
    Position,
    Home,
    /// To the nearest point of the searched action's path.
    ChainPath,
    /// To the searched action's target.
    ChainTarget,
    /// The same, in proportion to the action's advantage over its alternative.
    ChainAdvantage,
}

impl Direction {
    /// The directions that have a weight for `duty`.
    fn list_for_duty(duty: Duty) -> &'static [Self] {
        use Direction::{
            Ball, ChainAdvantage, ChainPath, ChainTarget, Goal, Home, Lane, Lateral, Movement,
            Opponent, Position,
        };
        match duty {
            Duty::Support => &[Goal, Lateral, Ball, Opponent, Lane, Position, Home, ChainTarget],
            Duty::Run => &[Goal, Lateral, Ball, Opponent, Lane, Position],
            Duty::Block => {
                &[Goal, Ball, Movement, Position, ChainPath, ChainTarget, ChainAdvantage]
            }
            Duty::Press => &[Ball, ChainTarget],
            Duty::Mark => &[
                Goal,
                Ball,
                Opponent,
                Lane,
                Movement,
                Position,
                Home,
                ChainPath,
                ChainTarget,
                ChainAdvantage,
            ],
            Duty::Cover => {
                &[Goal, Lateral, Ball, Opponent, Position, ChainPath, ChainTarget, ChainAdvantage]
            }
            Duty::GuardGoal => &[Goal, Lateral, Movement, Position, ChainTarget, ChainAdvantage],
        }
    }
}

/// For each duty of a player without the ball, the metres by which its target moves in each
/// direction. The default is the one in `models/positioning.json`.
#[derive(Clone, Debug, PartialEq)]
pub struct PositioningPolicy {
    weights: [[f64; DIRECTION_COUNT]; Duty::ALL.len()],
}

type StoredWeights = BTreeMap<Duty, BTreeMap<Direction, f64>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
struct StoredPolicy {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    /// With text keys, so that an error has its path.
    weights: BTreeMap<String, BTreeMap<String, f64>>,
}

#[derive(Serialize)]
struct SavedPolicy {
    #[serde(flatten)]
    header: FormatHeader,
    weights: StoredWeights,
}

fn parse_name<T: DeserializeOwned>(name: &str) -> Result<T, ValueError> {
    serde_json::from_value(name.into())
        .map_err(|cause| ValueError::Invalid { key: "weights", reason: cause.to_string() })
}

impl Default for PositioningPolicy {
    fn default() -> Self {
        Self::parse_json(include_str!("../../../models/positioning.json"))
            .expect("the built-in positioning policy is valid")
    }
}

impl PositioningPolicy {
    /// The policy without any offset.
    pub const ZERO: Self = Self { weights: [[0.0; DIRECTION_COUNT]; Duty::ALL.len()] };

    /// Loads a policy file. An omitted weight is 0.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        files::parse_small_file(path, Self::parse_json)
    }

    /// Saves the policy as JSON, atomically.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let mut weights = StoredWeights::new();
        for ((duty, direction), weight) in Self::iter_parameters().zip(self.to_parameters()) {
            weights.entry(duty).or_default().insert(direction, weight);
        }
        files::write_json(path, &SavedPolicy { header: HEADER, weights })
            .map_err(FileError::with_path(path))
    }

    fn parse_json(text: &str) -> Result<Self, ValueError> {
        let StoredPolicy { weights, .. } = parse_checked_json(HEADER, text)?;
        let mut policy = Self::ZERO;
        for (duty_name, weights) in weights {
            let duty: Duty = parse_name(&duty_name)?;
            for (name, weight) in weights {
                let direction: Direction = parse_name(&name)?;
                if !Direction::list_for_duty(duty).contains(&direction) {
                    let reason = format!("{duty_name} has no direction {name}");
                    return Err(ValueError::Invalid { key: "weights", reason });
                }
                check_range(
                    format!("weights.{duty_name}.{name}"),
                    weight,
                    -MAX_WEIGHT..=MAX_WEIGHT,
                )?;
                policy.weights[duty as usize][direction as usize] = weight;
            }
        }
        Ok(policy)
    }

    pub(super) fn get_weights(&self, duty: Duty) -> &[f64; DIRECTION_COUNT] {
        &self.weights[duty as usize]
    }

    /// The duty and direction of each weight, in the order of [`Self::to_parameters`].
    pub(crate) fn iter_parameters() -> impl Iterator<Item = (Duty, Direction)> {
        Duty::ALL.into_iter().flat_map(|duty| {
            Direction::list_for_duty(duty).iter().map(move |&direction| (duty, direction))
        })
    }

    pub(crate) fn to_parameters(&self) -> Vec<f64> {
        Self::iter_parameters()
            .map(|(duty, direction)| self.weights[duty as usize][direction as usize])
            .collect()
    }

    /// The policy with `parameters`, rounded and limited to the valid range.
    pub(crate) fn from_parameters(parameters: &[f64]) -> Self {
        let mut policy = Self::ZERO;
        for ((duty, direction), weight) in Self::iter_parameters().zip(parameters) {
            policy.weights[duty as usize][direction as usize] =
                (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * WEIGHT_RESOLUTION).round()
                    / WEIGHT_RESOLUTION;
        }
        policy
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_weights(weights: &str) -> Result<PositioningPolicy, ValueError> {
        PositioningPolicy::parse_json(&format!(
            r#"{{"format": "kickchain-positioning", "version": 1, "weights": {weights}}}"#
        ))
    }

    #[test]
    fn omitted_weights_are_zero() {
        assert_eq!(parse_weights("{}").unwrap(), PositioningPolicy::ZERO);
        let policy = parse_weights(r#"{"cover": {"ball": 2.5}}"#).unwrap();
        assert_eq!(policy.get_weights(Duty::Cover)[Direction::Ball as usize], 2.5);
        assert_eq!(policy.to_parameters().iter().sum::<f64>(), 2.5);
    }

    #[test]
    fn errors_name_the_key() {
        for (weights, expected) in [
            (r#"{"cover": {"ball": 21}}"#, "weights.cover.ball: 21 is outside the range -20 to 20"),
            (r#"{"cover": {"bal": 1}}"#, "unknown variant `bal`"),
            (r#"{"press": {"home": 1}}"#, "press has no direction home"),
            (r#"{"cover": {"ball": "1"}}"#, "weights.cover.ball: invalid type"),
        ] {
            let error = parse_weights(weights).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}

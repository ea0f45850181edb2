//! The parameters of the behaviours and of the search.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::error::SettingsError;
use crate::files::FormatHeader;
use crate::rules::TEAM_SIZE;

const HEADER: FormatHeader = FormatHeader::new("settings", 1);
const BUILT_IN_SETTINGS: &str = include_str!("../../tactics/settings.json");
/// These two limits bound the time and memory of a search.
const MAX_SEARCH_NODES: usize = 1_000_000;
const MAX_SEARCH_DEPTH: u32 = 16;

/// A player's tactical role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The goalkeeper.
    Goalie,
    /// A member of the defensive line.
    Defender,
    /// A member of the midfield line.
    Midfielder,
    /// A member of the forward line.
    Forward,
}

/// The contents of `settings.json`. The field names are its keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    version: u32,
    /// `goalie` first, then `defender`, `midfielder` or `forward` for each other player.
    pub roles: [Role; TEAM_SIZE],
    /// Maximum number of actions in a chain.
    pub search_depth: u32,
    /// Node count at which the search stops expanding.
    pub search_nodes: usize,
    /// Goal-side distance that a defender keeps from a marked player far from our goal, in metres.
    pub cushion: f64,
    /// Maximum distance behind the defensive line for following a runner, in metres.
    pub line_give: f64,
    /// Maximum distance from the home position to a marked opponent, in metres.
    pub marking_range: f64,
    /// Offset from the marked opponent towards the ball, in metres.
    pub marking_gap: f64,
    /// Assumed speed of a dribbling opponent, in metres per cycle.
    pub dribbler_speed: f64,
    /// Maximum time to the ball for a second player to press, in cycles.
    pub pressing_cycles: f64,
    /// Maximum delay behind an opponent at which a player still intercepts, in cycles.
    pub chase_margin: f64,
    /// Minimum success probability for a tackle.
    pub tackle_chance: f64,
    /// Minimum success probability for a tackle when a goal or a shot is imminent.
    pub last_ditch_chance: f64,
    /// The goalie's distance from the goal line, in metres.
    pub goalie_depth: f64,
    /// Minimum lead over an opponent for the goalie to leave the penalty area, in cycles.
    pub sweeping_lead: f64,
    /// Distance that attackers keep behind the offside line, in metres.
    pub onside_margin: f64,
    /// Radius around the home position in which an attacker searches for space, in metres.
    pub roaming: f64,
    /// Positioning weight per metre of open passing lane.
    pub lane_worth: f64,
    /// Positioning weight per metre of distance from opponents.
    pub space_worth: f64,
    /// Positioning weight per metre of progress towards the opponent's goal.
    pub forward_worth: f64,
    /// Stamina below which a player slows down on a run that is not urgent.
    pub idle_reserve: f64,
    /// Stamina below which a player slows down on an urgent run.
    pub urgent_reserve: f64,
    /// Tolerated distance from the home position, per metre of distance from the ball.
    pub laxity: f64,
    /// Change per cycle of the blend between the defence and attack formations, from 0 to 1.
    pub transition: f64,
    /// Positioning cost per metre of running.
    pub moving_cost: f64,
    /// Time for which the taker of a restart waits for teammates, in cycles.
    pub restart_wait: f64,
    /// Maximum goal distance at which free kicks use the set-play policy, in metres.
    pub free_kick_range: f64,
    /// Horizon for predicting the position of the next ball touch, in cycles.
    pub foresight: f64,
}

impl Default for Settings {
    fn default() -> Self {
        serde_json::from_str(BUILT_IN_SETTINGS).expect("the built-in settings are valid")
    }
}

impl Settings {
    /// Parses a settings file. An omitted key keeps its default.
    pub fn from_json(text: &str) -> Result<Self, SettingsError> {
        Self::default().merge_keys(&serde_json::from_str(text)?)
    }

    /// These settings with the values of `keys`.
    pub(super) fn merge_keys(&self, keys: &Map<String, Value>) -> Result<Self, SettingsError> {
        let mut merged: Map<_, _> = serde_json::from_value(serde_json::to_value(self)?)?;
        let mut settings = self.clone();
        // Keys are merged one at a time, so that an error can name its key.
        for (key, value) in keys {
            if value.as_f64().is_some_and(|number| number < 0.0) {
                return Err(create_error(key, format!("{value} is negative")));
            }
            merged.insert(key.clone(), value.clone());
            settings = serde_json::from_value(Value::Object(merged.clone()))
                .map_err(|cause| create_error(key, cause))?;
        }
        settings.check_ranges().map(|()| settings)
    }

    fn check_ranges(&self) -> Result<(), SettingsError> {
        let mut roles = self.roles.iter().enumerate();
        HEADER.check_version(self.version)?;
        if self.search_nodes > MAX_SEARCH_NODES {
            Err(create_error("search_nodes", format!("must be at most {MAX_SEARCH_NODES}")))
        } else if !(1..=MAX_SEARCH_DEPTH).contains(&self.search_depth) {
            Err(create_error("search_depth", format!("must be 1 to {MAX_SEARCH_DEPTH}")))
        } else if roles.any(|(index, role)| (index == 0) != (*role == Role::Goalie)) {
            Err(create_error("roles", "the first entry, and no other, must be goalie"))
        } else {
            Ok(())
        }
    }
}

fn create_error(key: &str, cause: impl ToString) -> SettingsError {
    SettingsError::Value { key: key.to_owned(), cause: cause.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn omitted_keys_keep_their_defaults() {
        let settings = Settings::from_json(r#"{"cushion": 9}"#).unwrap();
        assert_eq!(settings, Settings { cushion: 9.0, ..Settings::default() });
    }

    #[test]
    fn error_names_the_invalid_key() {
        for text in [r#"{"cushon": 1}"#, r#"{"cushion": "far"}"#, r#"{"cushion": -1}"#] {
            assert!(
                Settings::from_json(text).unwrap_err().to_string().starts_with("cush"),
                "{text}"
            );
        }
    }
}

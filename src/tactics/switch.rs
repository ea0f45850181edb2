//! A change of formations and settings that applies at some scores, times and stamina levels.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::directory::Tactics;
use super::formation::Formation;
use super::formation_file::{format_formation, load_formation, parse_formation};
use super::settings::Settings;

/// The settings that the planner and the coach read only once.
const FIXED_SETTINGS: [&str; 2] = ["search_depth", "search_nodes"];

/// What one player knows of the quantities on which a [`Switch`] depends.
#[derive(Clone, Copy, Debug)]
pub struct MatchState {
    /// The team's goals minus the opponents'.
    pub lead: f64,
    /// Cycles to the end of normal time: 0 in extra time, and infinite in an unlimited match.
    pub cycles_left: f64,
    /// The player's own stamina.
    pub stamina: f64,
}

/// Inclusive bounds, each of which may be omitted.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with min, max or both")]
pub(super) struct Bounds {
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<f64>,
}

impl Bounds {
    pub fn contains(self, value: f64) -> bool {
        self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max)
    }

    /// Returns the cause if no value is within the bounds.
    pub fn check_order(self, key: &str) -> Result<(), String> {
        match (self.min, self.max) {
            (Some(min), Some(max)) if min > max => {
                Err(format!("{key}: min {min} exceeds max {max}"))
            }
            _ => Ok(()),
        }
    }

    fn is_unbounded(&self) -> bool {
        self.min.is_none() && self.max.is_none()
    }
}

/// Conditions, and the tactics that replace the team's while all of them hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a JSON object")]
pub struct Switch {
    #[serde(skip_serializing_if = "Bounds::is_unbounded")]
    lead: Bounds,
    #[serde(skip_serializing_if = "Bounds::is_unbounded")]
    cycles_left: Bounds,
    #[serde(skip_serializing_if = "Bounds::is_unbounded")]
    stamina: Bounds,
    #[serde(skip_serializing_if = "Map::is_empty")]
    settings: Map<String, Value>,
    /// A file name or a formation. After loading it is a formation, so that a saved plan is one file.
    #[serde(skip_serializing_if = "Option::is_none")]
    attack: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    defence: Option<Value>,
    /// The parsed `attack` and `defence`.
    #[serde(skip)]
    formations: [Option<Formation>; 2],
    /// The files from which they were read.
    #[serde(skip)]
    pub(super) file_names: Vec<String>,
}

impl Switch {
    /// Whether all conditions hold in `state`.
    pub fn applies_in(&self, state: MatchState) -> bool {
        self.lead.contains(state.lead)
            && self.cycles_left.contains(state.cycles_left)
            && self.stamina.contains(state.stamina)
    }

    /// `tactics` with this switch's settings and formations.
    pub fn apply_to(&self, tactics: &Tactics) -> Tactics {
        let mut tactics = tactics.clone();
        // Each key was checked on loading, so this fails only if a program made `tactics` invalid.
        if let Ok(settings) = tactics.settings.merge_keys(&self.settings) {
            tactics.settings = settings;
        }
        let [attack, defence] = self.formations.clone();
        tactics.attack = attack.unwrap_or(tactics.attack);
        tactics.defence = defence.unwrap_or(tactics.defence);
        tactics
    }

    /// Checks the values, and reads the formations from `directory`. An error starts with the key.
    pub(super) fn resolve_values(&mut self, directory: &Path) -> Result<(), String> {
        self.lead.check_order("lead")?;
        self.cycles_left.check_order("cycles_left")?;
        self.stamina.check_order("stamina")?;
        Settings::default()
            .merge_keys(&self.settings)
            .map_err(|cause| format!("settings.{cause}"))?;
        if let Some(key) = FIXED_SETTINGS.iter().find(|key| self.settings.contains_key(**key)) {
            return Err(format!("settings.{key}: this setting cannot change during a match"));
        }
        let values = [("attack", &mut self.attack), ("defence", &mut self.defence)];
        for ((key, value), formation) in values.into_iter().zip(&mut self.formations) {
            let Some(value) = value else { continue };
            self.file_names.extend(value.as_str().map(str::to_owned));
            let loaded =
                read_formation(value, directory).map_err(|cause| format!("{key}: {cause}"))?;
            *value = serde_json::from_str(&format_formation(&loaded))
                .expect("a formatted formation is valid JSON");
            *formation = Some(loaded);
        }
        Ok(())
    }
}

fn read_formation(value: &Value, directory: &Path) -> Result<Formation, String> {
    match value {
        Value::String(name) if Path::new(name).file_name() == Some(name.as_ref()) => {
            load_formation(&directory.join(name)).map_err(|cause| cause.to_string())
        }
        Value::Object(_) => parse_formation(&value.to_string()).map_err(|cause| cause.to_string()),
        _ => Err(format!("expected the name of a file in the team directory, found {value}")),
    }
}

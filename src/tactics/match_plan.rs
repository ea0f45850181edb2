//! A team's plan for a whole match: its player types, its substitutions and its switches of tactics.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::settings::Role;
use super::switch::{Bounds, MatchState, Switch};
use crate::files::{self, FileError, FormatHeader, ValueError, check_range, parse_checked_json};
use crate::rules::UniformNumber;

const HEADER: FormatHeader = FormatHeader::with_format_key("kickchain-match-plan", 1);
const BUILT_IN_PLAN: &str = include_str!("../../tactics/match-plan.json");
/// Each player tests the switches in every cycle.
const MAX_SWITCH_COUNT: usize = 100;
const MAX_TYPE_WEIGHT: f64 = 1000.0;

/// The contents of `match-plan.json`. The default makes no substitution and no switch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a JSON object")]
pub struct MatchPlan {
    #[serde(rename = "format", skip_serializing)]
    _format: IgnoredAny,
    #[serde(rename = "version", skip_serializing)]
    _version: IgnoredAny,
    /// The players that select their types first, by their number in the formations.
    pub type_order: Vec<UniformNumber>,
    /// How each role scores a type.
    pub type_weights: BTreeMap<Role, TypeWeights>,
    /// When a player asks to be replaced. `None` is never.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub substitution: Option<SubstitutionRule>,
    /// The first that applies is used.
    pub switches: Vec<Switch>,
}

/// The weights of a player type's score.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a JSON object")]
pub struct TypeWeights {
    /// Per metre that the type covers in a sprint of ten cycles.
    pub sprint: f64,
    /// Per metre of kickable margin.
    pub reach: f64,
    /// Per metre per cycle of the speed that its stamina sustains.
    pub endurance: f64,
}

impl Default for TypeWeights {
    fn default() -> Self {
        Self { sprint: 1.0, reach: 1.0, endurance: 8.0 }
    }
}

/// The conditions under which a field player asks the coach for a substitution.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a JSON object")]
pub struct SubstitutionRule {
    cycles_left: Bounds,
    capacity: Bounds,
}

impl SubstitutionRule {
    /// Whether substitutions are made with `cycles_left` to the end of normal time.
    pub fn covers_time(&self, cycles_left: f64) -> bool {
        self.cycles_left.contains(cycles_left)
    }

    /// Whether a player with the stamina capacity `capacity` is tired enough.
    pub fn covers_capacity(&self, capacity: f64) -> bool {
        self.capacity.contains(capacity)
    }
}

#[derive(Serialize)]
struct SavedPlan<'a> {
    #[serde(flatten)]
    header: FormatHeader,
    #[serde(flatten)]
    plan: &'a MatchPlan,
}

impl MatchPlan {
    /// The plan's name in a team directory.
    pub const FILE_NAME: &str = "match-plan.json";

    /// The plan of the default team.
    pub fn create_built_in() -> Self {
        Self::parse_json(BUILT_IN_PLAN, Path::new("")).expect("the built-in plan is valid")
    }

    /// Reads the plan of the team `directory`, and the formations that it names.
    pub fn load(directory: &Path) -> Result<Self, FileError> {
        let path = directory.join(Self::FILE_NAME);
        files::parse_small_file(&path, |text| Self::parse_json(text, directory))
    }

    /// Writes the plan to the team `directory`, with its formations in the same file.
    pub fn save(&self, directory: &Path) -> Result<(), FileError> {
        let path = directory.join(Self::FILE_NAME);
        let saved = SavedPlan { header: HEADER, plan: self };
        files::write_json(&path, &saved).map_err(FileError::with_path(&path))
    }

    /// The keys of the plan's file. Plans with equal keys play alike.
    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).expect("a plan is valid JSON")
    }

    /// Whether the plan is the default one.
    pub fn is_empty(&self) -> bool {
        self.to_json() == Self::default().to_json()
    }

    /// The index of the first switch that applies in `state`.
    pub fn find_switch(&self, state: MatchState) -> Option<usize> {
        self.switches.iter().position(|switch| switch.applies_in(state))
    }

    /// Whether a switch has read the file `name`.
    pub(crate) fn uses_file(&self, name: &str) -> bool {
        self.switches.iter().flat_map(|switch| &switch.file_names).any(|used| used == name)
    }

    fn parse_json(text: &str, directory: &Path) -> Result<Self, ValueError> {
        let mut plan: Self = parse_checked_json(HEADER, text)?;
        let invalid = |key, reason| ValueError::Invalid { key, reason };
        let order = &plan.type_order;
        if let Some(index) = (0..order.len()).find(|&index| order[..index].contains(&order[index]))
        {
            return Err(invalid("type_order", format!("number {} is repeated", order[index])));
        }
        for (role, TypeWeights { sprint, reach, endurance }) in &plan.type_weights {
            for (name, weight) in [("sprint", sprint), ("reach", reach), ("endurance", endurance)] {
                let key = format!("type_weights.{role:?}.{name}").to_lowercase();
                check_range(key, *weight, -MAX_TYPE_WEIGHT..=MAX_TYPE_WEIGHT)?;
            }
        }
        let rule = plan.substitution.unwrap_or_default();
        (rule.cycles_left.check_order("cycles_left").and(rule.capacity.check_order("capacity")))
            .map_err(|reason| invalid("substitution", reason))?;
        if plan.switches.len() > MAX_SWITCH_COUNT {
            return Err(invalid("switches", format!("expected at most {MAX_SWITCH_COUNT}")));
        }
        for (index, switch) in plan.switches.iter_mut().enumerate() {
            (switch.resolve_values(directory))
                .map_err(|reason| invalid("switches", format!("at index {index}, {reason}")))?;
        }
        Ok(plan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_keys(keys: &str) -> Result<MatchPlan, ValueError> {
        let text = format!(r#"{{"format": "kickchain-match-plan", "version": 1, {keys}}}"#);
        MatchPlan::parse_json(&text, Path::new("absent"))
    }

    #[test]
    fn first_switch_whose_conditions_all_hold_is_selected() {
        let plan = parse_keys(
            r#""switches": [{"lead": {"max": -1}, "cycles_left": {"max": 1000}},
                {"stamina": {"min": 0, "max": 3000}}]"#,
        );
        let find_switch = |lead, cycles_left, stamina| {
            plan.as_ref().unwrap().find_switch(MatchState { lead, cycles_left, stamina })
        };
        assert_eq!(find_switch(-1.0, 1000.0, 2000.0), Some(0));
        assert_eq!(find_switch(0.0, 1000.0, 2000.0), Some(1));
        assert_eq!(find_switch(-1.0, f64::INFINITY, 3001.0), None);
    }

    #[test]
    fn errors_name_the_key() {
        for (keys, expected) in [
            (r#""type_order": [9, 2, 9]"#, "type_order: number 9 is repeated"),
            (r#""type_weights": {"winger": {}}"#, "unknown variant `winger`"),
            (r#""type_weights": {"forward": {"reach": 1e9}}"#, "type_weights.forward.reach: 1"),
            (
                r#""substitution": {"capacity": {"min": 2, "max": 1}}"#,
                "capacity: min 2 exceeds max 1",
            ),
            (r#""switches": [{"lead": 1}]"#, "switches[0].lead: invalid type"),
            (r#""switches": [{}, {"settings": {"cushon": 1}}]"#, "index 1, settings.cushon"),
            (r#""switches": [{"settings": {"search_depth": 1}}]"#, "cannot change during a match"),
            (r#""switches": [{"attack": "../attack.json"}]"#, "a file in the team directory"),
            (r#""switches": [{"defence": "deep.json"}]"#, "defence: absent/deep.json"),
        ] {
            let error = parse_keys(keys).unwrap_err().to_string();
            assert!(error.contains(expected), "{keys}: {error}");
        }
    }
}

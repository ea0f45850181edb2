//! The scenario file, and the start of its episodes.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::episode::{EndConditions, Episode};
use super::error::{ScenarioError, check_range};
use super::start::StartState;
use super::warm_up::warm_up_match;
use crate::arena::embedded::{Match, normal_time};
use crate::files::{self, FileError, FormatError, FormatHeader};
use crate::rules::Side;
use crate::team::Playbook;

const HEADER: FormatHeader = FormatHeader::with_format_key("kickchain-scenario", 1);
/// More cycles than a match has, including its stoppages.
const MAX_CYCLE_LIMIT: f64 = 100_000.0;

/// Start states and end conditions, with valid values.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    description: String,
    end: EndConditions,
    starts: Vec<StartState>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
struct StoredScenario {
    #[serde(default, rename = "format")]
    _format: IgnoredAny,
    #[serde(default, rename = "version")]
    _version: IgnoredAny,
    #[serde(default)]
    description: String,
    #[serde(default)]
    end: EndConditions,
    starts: Vec<StartState>,
}

impl Scenario {
    /// Validates the values, and creates a scenario of them.
    pub fn new(
        description: String,
        end: EndConditions,
        starts: Vec<StartState>,
    ) -> Result<Self, ScenarioError> {
        check_range("end.cycles", end.cycle_limit.into(), 1.0..=MAX_CYCLE_LIMIT)?;
        if starts.is_empty() {
            return Err(ScenarioError::new_invalid("starts", "expected at least one start state"));
        }
        for (index, start) in starts.iter().enumerate() {
            let add_index =
                |error: ScenarioError| error.add_parent_key(&format!("starts[{index}]"));
            start.check_values().map_err(add_index)?;
        }
        Ok(Self { description, end, starts })
    }

    /// Parses and validates the text of a scenario file.
    pub fn parse_json(text: &str) -> Result<Self, ScenarioError> {
        let parsed =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        let StoredScenario { description, end, starts, .. } =
            match (HEADER.check_json(text), parsed) {
                // Of the two syntax errors, only the second has the key.
                (Ok(()) | Err(FormatError::Json(_)), Err(error)) => return Err(error.into()),
                (Err(error), _) => return Err(error.into()),
                (Ok(()), Ok(stored)) => stored,
            };
        Self::new(description, end, starts)
    }

    /// Loads a scenario file of up to 4 MiB.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        files::parse_small_file(path, Self::parse_json)
    }

    /// Saves the scenario atomically, with one start state on each line.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        files::write_atomically(path, |out| {
            writeln!(out, "{{\n  \"format\": \"{}\",", HEADER.name())?;
            writeln!(out, "  \"version\": {},", HEADER.version())?;
            writeln!(out, "  \"description\": {},", serde_json::to_string(&self.description)?)?;
            write!(out, "  \"end\": {},\n  \"starts\": [", serde_json::to_string(&self.end)?)?;
            for (index, start) in self.starts.iter().enumerate() {
                let separator = if index == 0 { "" } else { "," };
                write!(out, "{separator}\n    {}", serde_json::to_string(start)?)?;
            }
            writeln!(out, "\n  ]\n}}")
        })
        .map_err(FileError::with_path(path))
    }

    /// The file's free text.
    pub fn get_description(&self) -> &str {
        &self.description
    }

    /// The events that end an episode.
    pub fn get_end_conditions(&self) -> EndConditions {
        self.end
    }

    /// The start states; at least one.
    pub fn get_starts(&self) -> &[StartState] {
        &self.starts
    }

    /// The start state `start_index`, modulo their number.
    pub fn get_start(&self, start_index: u64) -> &StartState {
        &self.starts[(start_index % self.starts.len() as u64) as usize]
    }

    /// The side that has the ball in the episode with `seed` and `start_index`.
    pub fn find_attacker(&self, seed: u64, start_index: u64) -> Side {
        self.get_start(start_index).sample_attacker(seed)
    }

    /// Starts the episode with `seed` between the left and the right of `teams`. Consecutive seeds
    /// use the start states in rotation.
    pub fn start_episode(&self, teams: &[Arc<Playbook>; 2], seed: u64) -> Episode {
        self.start_custom_episode(teams, seed, seed, |_| {})
    }

    /// Starts an episode from the start state `start_index`, modulo their number. `prepare` gets
    /// the match before its warm-up, so that it can call [`Match::replace_player`].
    pub fn start_custom_episode(
        &self,
        teams: &[Arc<Playbook>; 2],
        seed: u64,
        start_index: u64,
        prepare: impl FnOnce(&mut Match),
    ) -> Episode {
        let start = self.get_start(start_index).sample_positions(teams, seed);
        let mut game = Match::new(teams.clone(), normal_time(), seed);
        prepare(&mut game);
        warm_up_match(&mut game, &start);
        Episode::new(game, self.end, start.attacker)
    }
}

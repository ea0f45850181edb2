//! The state file of an improvement run, and its learning curve.

use serde::{Deserialize, Serialize};

use super::options::ImprovementOptions;
use crate::arena::summary::Verdict;
use crate::files::{FormatError, FormatHeader};
use crate::learn::ValueFunction;
use crate::learn::plot::{Curve, Plot};

const HEADER: FormatHeader = FormatHeader::new("improve history", 1);

/// The result of one round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// The number of decisions in the data of this and all earlier rounds.
    #[serde(rename = "decisions")]
    pub decision_count: usize,
    /// The new model's mean gain over the incumbent, in goals per match.
    pub goal_difference: f64,
    /// The 95% confidence interval of `goal_difference`; `None` with too few matches.
    pub interval: Option<[f64; 2]>,
    /// The verdict of the sequential test; `None` in a stored round that had no such test.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The number of observations in that test.
    #[serde(default, rename = "test_games", skip_serializing_if = "Option::is_none")]
    pub test_game_count: Option<u32>,
    /// The opponents of the round; none for self-play.
    #[serde(default, rename = "against", skip_serializing_if = "Vec::is_empty")]
    pub opponents: Vec<String>,
    /// Whether the new model became the incumbent.
    #[serde(rename = "kept")]
    pub is_kept: bool,
    /// The round's duration.
    pub seconds: f64,
}

impl Round {
    /// `kept` or `dropped`, with a note if the test reached its limit without a verdict.
    pub fn describe_decision(&self) -> &'static str {
        match (self.is_kept, self.verdict) {
            (true, _) => "kept",
            (false, Some(Verdict::Undecided)) => "dropped (undecided at --test-games)",
            (false, _) => "dropped",
        }
    }
}

/// The options that determine a round's rows, other than the features, which their header names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct CollectionKey {
    games: u32,
    sampling: f64,
    seed: u32,
    /// 0 without a linear value function.
    value_function_checksum: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    opponents: Vec<String>,
}

impl CollectionKey {
    pub fn new(options: &ImprovementOptions) -> Self {
        Self {
            games: options.collection_game_count,
            sampling: options.sampling_rate,
            seed: options.seed,
            value_function_checksum: options
                .value_function
                .as_ref()
                .map_or(0, ValueFunction::compute_checksum),
            opponents: options.opponents.get_names().to_vec(),
        }
    }
}

/// The content of `rounds.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct History {
    version: u32,
    /// The TEAM argument of a new run, until that team's files are saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending_start_team: Option<String>,
    /// Whether `start/` is complete. Without it, only the start model is known.
    #[serde(default)]
    pub has_start_team: bool,
    /// The options with which the incomplete round collected its rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending_collection: Option<CollectionKey>,
    pub rounds: Vec<Round>,
}

impl History {
    pub fn new(start_team: &str) -> Self {
        Self {
            version: HEADER.version(),
            pending_start_team: Some(start_team.to_owned()),
            has_start_team: false,
            pending_collection: None,
            rounds: Vec::new(),
        }
    }

    pub fn parse(text: &str) -> Result<Self, FormatError> {
        HEADER.parse_json(text)
    }

    /// Plots the cumulative goal difference against the number of decisions.
    pub fn plot_learning_curve(&self) -> Plot {
        let (mut incumbent_points, mut candidate_points) = (vec![(0.0, 0.0)], Vec::new());
        let mut total_gain = 0.0;
        for round in &self.rounds {
            let decision_count = round.decision_count as f64;
            candidate_points.push((decision_count, total_gain + round.goal_difference));
            total_gain += if round.is_kept { round.goal_difference } else { 0.0 };
            incumbent_points.push((decision_count, total_gain));
        }
        Plot {
            title: "Cumulative gain (biased upwards by selection)".into(),
            x_label: "training decisions".into(),
            y_label: "goals per match".into(),
            curves: vec![
                Curve { name: "incumbent".into(), points: incumbent_points },
                Curve { name: "new model".into(), points: candidate_points },
            ],
        }
    }
}

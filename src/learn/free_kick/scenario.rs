//! The parameters of a free-kick experiment, and the file that stores them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::defence::Defence;
use crate::behavior::policy::FreeKickMethod;
use crate::files::{FormatHeader, ValueError, check_range, parse_checked_json};
use crate::geometry::Vector;
use crate::rules::{TEAM_SIZE, pitch};

const HEADER: FormatHeader = FormatHeader::new("scenario", 1);
// Within these ranges a trained weight stays below 1e30, so no sum overflows.
const EPISODE_COUNT_RANGE: RangeInclusive<f64> = 0.0..=1e7;
const BATCH_SIZE_RANGE: RangeInclusive<f64> = 1.0..=1e7;
const REWARD_RANGE: RangeInclusive<f64> = -1e6..=1e6;
const INITIAL_WEIGHT_RANGE: RangeInclusive<f64> = -1e6..=1e6;
const TEMPERATURE_RANGE: RangeInclusive<f64> = 1e-6..=1e6;
const LEARNING_RATE_RANGE: RangeInclusive<f64> = 0.0..=1e3;
/// The maximum number of episodes in one batch, which holds about 10 kB for each.
const MAX_EPISODES_PER_BATCH: f64 = 1e5;
/// Metres inside the pitch's boundary that the ball must be placed.
const BALL_INSET: f64 = 1.0;

/// The players of an episode.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayerSetup {
    /// A kicker and a receiver against a goalie and this many defenders, in random cells.
    Defenders(usize),
    /// Eleven against eleven, near their home positions.
    FullTeams,
}

/// The contents of `scenario.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    version: u32,
    /// The method of the policy.
    pub method: FreeKickMethod,
    /// The players.
    #[serde(rename = "lineup")]
    pub player_setup: PlayerSetup,
    /// How the opponents defend.
    pub defence: Defence,
    /// Opposite corners of the rectangle from which the ball's position is sampled.
    pub ball_area: [Vector; 2],
    /// The rewards for a failed pass, a pass without a goal, and a goal.
    pub rewards: [f64; 3],
    /// The number of training episodes.
    #[serde(rename = "episodes")]
    pub episode_count: u32,
    /// Episodes between two updates. With more than one, their mean reward is the baseline.
    #[serde(rename = "batch")]
    pub batch_size: u32,
    /// The softmax temperature during training.
    pub temperature: f64,
    /// The factor on each update.
    pub learning_rate: f64,
    /// Whether each batch's gradient is multiplied by the inverse of its Fisher matrix.
    #[serde(default)]
    pub natural_gradient: bool,
    /// The bounds of the uniform distribution of each initial weight.
    #[serde(rename = "first_weights")]
    pub initial_weight_range: [f64; 2],
}

impl Scenario {
    /// The paper's first experiment.
    pub fn first_experiment() -> Self {
        /// The ball's x, in metres: 24 m from the goal line.
        const BALL_X: f64 = pitch::HALF_LENGTH - 24.0;
        /// The ball's maximum |y|, in metres: half the width of the grid.
        const MAX_BALL_Y: f64 = 20.0;
        Self {
            version: HEADER.version(),
            method: FreeKickMethod::Called,
            player_setup: PlayerSetup::Defenders(4),
            defence: Defence::Best,
            ball_area: [Vector::new(BALL_X, -MAX_BALL_Y), Vector::new(BALL_X, MAX_BALL_Y)],
            rewards: [-1.5, 0.5, 5.0],
            episode_count: 500,
            batch_size: 1,
            temperature: 2.0,
            learning_rate: 0.05,
            natural_gradient: false,
            initial_weight_range: [1.0, 1.0],
        }
    }

    /// The paper's second experiment.
    pub fn second_experiment() -> Self {
        Self {
            method: FreeKickMethod::Silent,
            player_setup: PlayerSetup::Defenders(1),
            defence: Defence::Middling,
            rewards: [-0.5, 3.0, 10.0],
            episode_count: 1000,
            learning_rate: 0.022,
            initial_weight_range: [0.0, 2.0],
            ..Self::first_experiment()
        }
    }

    /// The scenario on which the built-in policy is trained.
    pub fn full_match() -> Self {
        Self {
            method: FreeKickMethod::Match,
            player_setup: PlayerSetup::FullTeams,
            ball_area: [Vector::new(22.0, -24.0), Vector::new(44.0, 24.0)],
            rewards: [0.0, 0.0, 1.0],
            defence: Defence::Varied,
            episode_count: 24_000,
            batch_size: 1000,
            temperature: 1.0,
            learning_rate: 2.0,
            natural_gradient: true,
            initial_weight_range: [0.0, 0.0],
            ..Self::first_experiment()
        }
    }

    /// Parses and validates a scenario file.
    pub fn parse_json(text: &str) -> Result<Self, ValueError> {
        let scenario: Self = parse_checked_json(HEADER, text)?;
        scenario.check_values()?;
        Ok(scenario)
    }

    /// Checks the range of every number, and that the method suits the players.
    pub fn check_values(&self) -> Result<(), ValueError> {
        match self.player_setup {
            PlayerSetup::Defenders(count) => {
                check_range("lineup.defenders", count as f64, 0.0..=(TEAM_SIZE - 1) as f64)?;
            }
            PlayerSetup::FullTeams if self.method == FreeKickMethod::Silent => {
                let reason = "method silent has one receiver, so it cannot use full_teams".into();
                return Err(ValueError::Invalid { key: "lineup", reason });
            }
            PlayerSetup::FullTeams => {}
        }
        let (max_x, max_y) = (pitch::HALF_LENGTH - BALL_INSET, pitch::HALF_WIDTH - BALL_INSET);
        for (index, corner) in self.ball_area.iter().enumerate() {
            check_range(format!("ball_area[{index}][0]"), corner.x, 0.0..=max_x)?;
            check_range(format!("ball_area[{index}][1]"), corner.y, -max_y..=max_y)?;
        }
        for (index, &reward) in self.rewards.iter().enumerate() {
            check_range(format!("rewards[{index}]"), reward, REWARD_RANGE)?;
        }
        for (index, &bound) in self.initial_weight_range.iter().enumerate() {
            check_range(format!("first_weights[{index}]"), bound, INITIAL_WEIGHT_RANGE)?;
        }
        check_range("episodes", self.episode_count.into(), EPISODE_COUNT_RANGE)?;
        check_range("batch", self.batch_size.into(), BATCH_SIZE_RANGE)?;
        if f64::from(self.episode_count) > MAX_EPISODES_PER_BATCH {
            check_range("batch", self.batch_size.into(), 1.0..=MAX_EPISODES_PER_BATCH)?;
        }
        check_range("temperature", self.temperature, TEMPERATURE_RANGE)?;
        check_range("learning_rate", self.learning_rate, LEARNING_RATE_RANGE)
    }
}

//! The options of an improvement run.

use crate::learn::{Opponents, ValueFunction};
use crate::planner::FeatureSet;
use crate::team::Extensions;

/// The options of one invocation of `improve`.
#[derive(Clone)]
pub struct ImprovementOptions {
    /// The TEAM that a new run starts from; `None` means `default`. A resumed run refuses a team
    /// other than its own start team.
    pub start_team: Option<String>,
    /// The opponents of the collection and test matches.
    pub opponents: Opponents,
    /// The features of the rows; `None` means those of the earlier rounds, or the full set.
    pub feature_set: Option<FeatureSet>,
    /// Scores the last state of each rollout, in place of the team's state-value network.
    pub value_function: Option<ValueFunction>,
    /// The number of matches to collect from in each round.
    pub collection_game_count: u32,
    /// The maximum number of observations in each round's sequential test.
    pub test_game_count: u32,
    /// The gain in goals per match under the alternative hypothesis of that test.
    pub test_margin: f64,
    /// The probability that a decision in midfield is sampled.
    pub sampling_rate: f64,
    /// The seed from which every match's seed derives.
    pub seed: u32,
    /// Applied to every team of the run.
    pub extensions: Extensions,
}

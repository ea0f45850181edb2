//! The interface through which the search scores chains.

use super::action::{Action, ActionKind};
use super::summary::ChainSummary;

/// The name of the term that holds a custom scorer's difference from the linear score.
pub const ADJUSTMENT_TERM_NAME: &str = "scorer_adjustment";

/// Assigns a score to a chain. The search expands and selects the highest-scoring chains.
///
/// [`Evaluator`](super::Evaluator) is the linear scorer. A custom one is installed with
/// [`Planner::with_scorer_factory`](super::Planner::with_scorer_factory):
///
/// ```
/// use kickchain::planner::{Evaluator, ChainSummary, Scorer};
///
/// /// Subtracts a quadratic risk penalty from the learned score.
/// struct RiskAverse(Evaluator);
///
/// impl Scorer for RiskAverse {
///     fn score_chain(&self, chain: &ChainSummary) -> f64 {
///         self.0.score_chain(chain) - 0.05 * (1.0 - chain.chance).powi(2)
///     }
/// }
/// ```
pub trait Scorer: Send + Sync {
    /// The score of `chain`; higher is better. It must depend on `chain` alone, so that a seed
    /// determines a match. The search ranks a NaN score last.
    fn score_chain(&self, chain: &ChainSummary) -> f64;

    /// The thresholds below which an action is not scored. With `None`, the planner uses those
    /// of its linear model.
    fn get_admission_thresholds(&self) -> Option<AdmissionThresholds> {
        None
    }

    /// The additive terms of the score of `chain`, for the viewer. Every chain must have the same
    /// terms in the same order. With `None`, the planner lists the terms of its linear model, and
    /// the remainder of the score as [`ADJUSTMENT_TERM_NAME`].
    fn explain_score(&self, _chain: &ChainSummary) -> Option<Vec<ScoreTerm>> {
        None
    }
}

/// One additive term of a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoreTerm {
    /// The name of the term; for a linear model, that of the feature.
    pub name: &'static str,
    /// The meaning and unit of `value`.
    pub description: &'static str,
    /// The input of the term.
    pub value: f64,
    /// The amount that the term adds to the score.
    pub contribution: f64,
}

/// The minimum [`Action::chance`] at which an action is scored, by kind of action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AdmissionThresholds {
    /// For passes and dribbles.
    pub min_chance: f64,
    /// For shots.
    pub min_shot_chance: f64,
    /// For holds and clearances.
    pub min_fallback_chance: f64,
}

impl AdmissionThresholds {
    /// For a scorer that accounts for the risk of failure.
    pub const RISK_AWARE: Self =
        Self { min_chance: 0.3, min_shot_chance: 0.1, min_fallback_chance: 0.0 };
    /// For a scorer that ignores risk, and must therefore be given only safe actions.
    pub const RISK_BLIND: Self =
        Self { min_chance: 0.8, min_shot_chance: 0.6, min_fallback_chance: 0.8 };

    /// Whether `action` reaches the threshold for its kind.
    pub fn admits_action(&self, action: &Action) -> bool {
        let threshold = match action.kind {
            ActionKind::Shot => self.min_shot_chance,
            ActionKind::Hold | ActionKind::Clear => self.min_fallback_chance,
            _ => self.min_chance,
        };
        action.chance >= threshold
    }
}

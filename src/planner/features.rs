//! The built-in features of a chain. This one table serves the search, the exported rows and the
//! viewer. Stored models and data files refer to its names and its order.

use super::action::{Action, ActionKind};
use super::proximity::{compute_advance, compute_attack_proximity};
use super::summary::ChainSummary;
use crate::geometry::{inverse_lerp, to_indicator};
use crate::rules::pitch;

/// The number of leading features that form the `paper` set.
pub(super) const PAPER_FEATURE_COUNT: usize = 6;
/// The number of leading features that do not depend on success probabilities.
pub(super) const RISK_BLIND_FEATURE_COUNT: usize = 10;
/// The number of leading features that do not depend on the learned models.
pub(super) const UNLEARNED_FEATURE_COUNT: usize = 82;
/// The observation age at which staleness saturates, in cycles.
const MAX_OBSERVATION_AGE: f64 = 10.0;
/// The distance from the opponents' goal within which `goal_bonus` is positive, in metres.
const BONUS_DISTANCE: f64 = 40.0;
/// The unit of the time features, in cycles.
const TIME_UNIT: f64 = 10.0;
/// The number of covering teammates that halves `first_uncovered`.
const HALF_RISK_COVER: f64 = 2.0;
/// The value of a percentage coordinate at the centre of the pitch.
const CENTRE_PERCENT: f64 = 50.0;

/// A named function of a chain: one column of a row.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// The identifier in models and data files.
    pub name: &'static str,
    /// The meaning and the unit, as the viewer shows them.
    pub about: &'static str,
    /// Computes the value, which must be finite.
    pub value: fn(&ChainSummary) -> f64,
}

/// The chance that the chain ends with the ball in our possession and in play.
fn compute_kept(chain: &ChainSummary) -> f64 {
    if chain.last.kind == ActionKind::Shot { 0.0 } else { chain.chance }
}

/// The same chance for the first action alone.
fn compute_first_kept(chain: &ChainSummary) -> f64 {
    to_indicator(chain.first.kind != ActionKind::Shot) * chain.first.chance
}

/// The calibrated counterpart of [`compute_first_kept`].
fn compute_first_calibrated(chain: &ChainSummary) -> f64 {
    to_indicator(chain.first.kind != ActionKind::Shot) * chain.first.get_calibrated_probability()
}

/// The increase of `measure` from the first action to the last, times the calibrated probability
/// that the ball is kept.
fn compute_later_gain(chain: &ChainSummary, measure: impl Fn(&Action) -> f64) -> f64 {
    let gain = measure(&chain.last) - measure(&chain.first);
    to_indicator(chain.last.kind != ActionKind::Shot) * chain.calibrated_probability * gain
}

fn compute_goal_now(chain: &ChainSummary) -> f64 {
    chain.first.chance - compute_first_kept(chain)
}

fn compute_goal_later(chain: &ChainSummary) -> f64 {
    to_indicator(chain.length > 1) * (chain.chance - compute_kept(chain))
}

/// The goal proximity of the ball before the chain: the value that a failure loses.
fn compute_origin_proximity(chain: &ChainSummary) -> f64 {
    compute_attack_proximity(chain.first.origin)
}

fn compute_staleness(chain: &ChainSummary) -> f64 {
    let age = chain.first.observation_age.min(MAX_OBSERVATION_AGE);
    to_indicator(chain.first.kind != ActionKind::Hold) * age / MAX_OBSERVATION_AGE
}

fn compute_action_value(chain: &ChainSummary) -> f64 {
    chain.first.get_prediction().compute_value()
}

fn compute_action_risk(chain: &ChainSummary) -> f64 {
    chain.first.prediction.map_or(0.0, |prediction| 1.0 - prediction.success_probability)
}

fn compute_lookahead_chance(chain: &ChainSummary) -> f64 {
    to_indicator(chain.has_lookahead) * chain.first.get_prediction().success_probability
}

/// Maps `coordinate` from ±`half_size` to the range from 0 to 100.
fn scale_to_percent(coordinate: f64, half_size: f64) -> f64 {
    CENTRE_PERCENT + CENTRE_PERCENT * coordinate / half_size
}

const fn feature(
    name: &'static str,
    about: &'static str,
    value: fn(&ChainSummary) -> f64,
) -> Feature {
    Feature { name, about, value }
}

/// Defines the table, and a function that evaluates all of it without indirect calls, so that the
/// compiler computes common subexpressions once.
macro_rules! features {
    ($($feature:expr,)*) => {
        /// The built-in features. The first six are the `paper` set.
        pub const FEATURES: &[Feature] = &[$($feature),*];

        pub(super) fn compute_built_in_features(chain: &ChainSummary) -> [f64; FEATURES.len()] {
            [$(($feature.value)(chain)),*]
        }
    };
}

features! {
    feature("ball_to_goal", "Metres from the chain's end to their goal",
        |c| c.last.target.distance(pitch::THEIR_GOAL)),
    feature("ball_to_player", "Metres from the chain's end to the ball holder",
        |c| c.last.target.distance(c.holder_position)),
    feature("ball_x", "The end's x, 0 to 100", |c| scale_to_percent(c.last.target.x, pitch::HALF_LENGTH)),
    feature("ball_y", "The end's y, 0 to 100", |c| scale_to_percent(c.last.target.y, pitch::HALF_WIDTH)),
    feature("player_x", "The ball holder's x, 0 to 100", |c| scale_to_percent(c.holder_position.x, pitch::HALF_LENGTH)),
    feature("player_y", "The ball holder's y, 0 to 100", |c| scale_to_percent(c.holder_position.y, pitch::HALF_WIDTH)),
    feature("goal_bonus", "Metres by which the end is within 40 m of their goal",
        |c| (BONUS_DISTANCE - c.last.target.distance(pitch::THEIR_GOAL)).max(0.0)),
    feature("ends_in_shot", "1 if the last action is a shot",
        |c| to_indicator(c.last.kind == ActionKind::Shot)),
    feature("length", "Actions in the chain", |c| c.length.into()),
    feature("persists", "1 if the first action continues the previous choice",
        |c| to_indicator(c.continues_intention)),

    feature("goal_now", "Chance of scoring with the first action", compute_goal_now),
    feature("goal_later", "Chance of scoring with a later action", compute_goal_later),
    feature("kept", "Chance that every action succeeds and the ball is still in play", compute_kept),
    feature("kept_advance", "`kept` times the end's advance, 0 to 1 along the pitch",
        |c| compute_kept(c) * compute_advance(c.last.target)),
    feature("kept_near", "`kept` times the end's goal proximity, on a scale of 22 m",
        |c| compute_kept(c) * c.last.compute_attack_proximity()),
    feature("kept_close", "`kept` times the end's goal proximity, on a scale of 9 m",
        |c| compute_kept(c) * c.last.compute_shot_proximity()),
    feature("kept_danger", "`kept` times the end's proximity to our goal",
        |c| compute_kept(c) * c.last.compute_own_goal_proximity()),
    feature("kept_wing", "`kept` times the end's proximity to a touchline, 0 to 1",
        |c| compute_kept(c) * inverse_lerp(c.last.target.y.abs(), pitch::PENALTY_AREA_HALF_WIDTH, pitch::HALF_WIDTH)),
    feature("kept_space", "`kept` times the last holder's freedom from opponents, 0 to 1",
        |c| compute_kept(c) * c.last.compute_freedom()),
    feature("kept_space_near", "`kept_space` times the end's goal proximity",
        |c| compute_kept(c) * c.last.compute_freedom() * c.last.compute_attack_proximity()),
    feature("kept_opening", "`kept` times the goal openness at the end, 0 to 1",
        |c| compute_kept(c) * c.last.goal_openness),
    feature("kept_bypassed", "`kept` times the fraction of opponents bypassed",
        |c| compute_kept(c) * c.last.compute_bypassed_fraction()),
    feature("kept_breakthrough", "`kept` times the end's breakthrough, 0 to 1",
        |c| compute_kept(c) * c.last.compute_breakthrough()),
    feature("loss_advance", "Chance of losing the ball, times the advance of the loss point",
        |c| c.loss_advance),
    feature("loss_danger", "Chance of losing the ball, times the loss point's proximity to our goal",
        |c| c.loss_danger),
    feature("loss_threat", "Chance of losing the ball, times the loss point's goal proximity",
        |c| c.loss_threat),
    feature("time", "Tens of cycles that the chain takes", |c| c.cycles / TIME_UNIT),
    feature("time_near", "`time` times the end's goal proximity",
        |c| c.cycles / TIME_UNIT * c.last.compute_attack_proximity()),

    feature("followed", "`kept` if the chain continues after its first action",
        |c| to_indicator(c.length > 1) * compute_kept(c)),
    feature("followed_near", "`followed` times the first target's goal proximity",
        |c| to_indicator(c.length > 1) * compute_kept(c) * c.first.compute_attack_proximity()),

    feature("first_kept", "Chance that the first action succeeds with the ball still in play",
        compute_first_kept),
    feature("first_advance", "`first_kept` times the advance of its target",
        |c| compute_first_kept(c) * compute_advance(c.first.target)),
    feature("first_near", "`first_kept` times its target's goal proximity",
        |c| compute_first_kept(c) * c.first.compute_attack_proximity()),
    feature("first_space", "`first_kept` times its receiver's freedom",
        |c| compute_first_kept(c) * c.first.compute_freedom()),
    feature("first_opening", "`first_kept` times the goal openness at its target",
        |c| compute_first_kept(c) * c.first.goal_openness),
    feature("first_breakthrough", "`first_kept` times its target's breakthrough",
        |c| compute_first_kept(c) * c.first.compute_breakthrough()),
    feature("first_close", "`first_kept` times its target's goal proximity, on a scale of 9 m",
        |c| compute_first_kept(c) * c.first.compute_shot_proximity()),
    feature("first_danger", "`first_kept` times its target's proximity to our goal",
        |c| compute_first_kept(c) * c.first.compute_own_goal_proximity()),
    feature("first_space_near", "`first_space` times its target's goal proximity",
        |c| compute_first_kept(c) * c.first.compute_freedom() * c.first.compute_attack_proximity()),
    feature("first_space_break", "`first_space` times its target's breakthrough",
        |c| compute_first_kept(c) * c.first.compute_freedom() * c.first.compute_breakthrough()),
    feature("first_bypassed", "`first_kept` times the fraction of opponents that it bypasses",
        |c| compute_first_kept(c) * c.first.compute_bypassed_fraction()),
    feature("first_wing", "`first_kept` times its target's distance from the centre axis, 0 to 1",
        |c| compute_first_kept(c) * c.first.target.y.abs() / pitch::HALF_WIDTH),
    feature("first_uncovered", "Chance that the first action fails, discounted by the teammates behind the loss point",
        |c| (1.0 - c.first.chance) / (1.0 + (c.first.cover_count / HALF_RISK_COVER).powi(2))),
    feature("first_dribble_risk", "For a dribble, the chance that it fails",
        |c| to_indicator(c.first.kind == ActionKind::Dribble) * (1.0 - c.first.chance)),
    feature("first_dribble_time", "For a dribble, the tens of cycles that it takes",
        |c| to_indicator(c.first.kind == ActionKind::Dribble) * c.first.cycles / TIME_UNIT),
    feature("first_time_near", "`first_time` times its target's goal proximity",
        |c| c.first.cycles / TIME_UNIT * c.first.compute_attack_proximity()),
    feature("first_staleness", "Time since the ball holder observed that direction: 0, to 1 at ten cycles",
        compute_staleness),
    feature("first_time", "Tens of cycles that the first action takes", |c| c.first.cycles / TIME_UNIT),
    feature("first_two_touches", "1 if the ball needs a first touch",
        |c| to_indicator(c.first.two_touches)),
    feature("first_is_pass", "1 for a pass of any kind", |c| to_indicator(c.first.kind.is_pass())),
    feature("first_is_through", "1 for a through pass",
        |c| to_indicator(c.first.kind == ActionKind::ThroughPass)),
    feature("first_is_hold", "1 for holding the ball", |c| to_indicator(c.first.kind == ActionKind::Hold)),
    feature("first_hold_near", "For holding the ball, its goal proximity",
        |c| to_indicator(c.first.kind == ActionKind::Hold) * c.first.compute_attack_proximity()),
    feature("first_pass_near", "For a pass, its origin's goal proximity",
        |c| to_indicator(c.first.kind.is_pass()) * compute_origin_proximity(c)),
    feature("first_is_shot", "1 for a shot", |c| to_indicator(c.first.kind == ActionKind::Shot)),
    feature("first_is_clear", "1 for a clearance", |c| to_indicator(c.first.kind == ActionKind::Clear)),

    feature("goal_now_near", "`goal_now` times the ball's goal proximity",
        |c| compute_goal_now(c) * compute_origin_proximity(c)),
    feature("goal_now_odds", "Calibrated probability of scoring with the first action",
        |c| c.first.get_calibrated_probability() - compute_first_calibrated(c)),
    feature("first_shot_near", "For a shot, the ball's goal proximity",
        |c| to_indicator(c.first.kind == ActionKind::Shot) * compute_origin_proximity(c)),
    feature("odds", "Calibrated probability that the first action succeeds with the ball still in play", compute_first_calibrated),
    feature("odds_advance", "`odds` times the advance of its target",
        |c| compute_first_calibrated(c) * compute_advance(c.first.target)),
    feature("odds_near", "`odds` times its target's goal proximity",
        |c| compute_first_calibrated(c) * c.first.compute_attack_proximity()),
    feature("odds_close", "`odds` times its target's goal proximity, on a scale of 9 m",
        |c| compute_first_calibrated(c) * c.first.compute_shot_proximity()),
    feature("odds_opening", "`odds` times the goal openness at its target",
        |c| compute_first_calibrated(c) * c.first.goal_openness),
    feature("odds_wide_open", "`odds_opening` times the goal openness again",
        |c| compute_first_calibrated(c) * c.first.goal_openness.powi(2)),
    feature("odds_space_near", "`odds_near` times its receiver's freedom",
        |c| compute_first_calibrated(c) * c.first.compute_attack_proximity() * c.first.compute_freedom()),
    feature("odds_wing_near", "`odds_near` times its target's distance from the centre axis, 0 to 1",
        |c| compute_first_calibrated(c) * c.first.compute_attack_proximity() * c.first.target.y.abs() / pitch::HALF_WIDTH),
    feature("odds_breakthrough", "`odds` times its target's breakthrough",
        |c| compute_first_calibrated(c) * c.first.compute_breakthrough()),
    feature("odds_break_near", "`odds_breakthrough` times its target's goal proximity",
        |c| compute_first_calibrated(c) * c.first.compute_attack_proximity() * c.first.compute_breakthrough()),
    feature("odds_deep", "`odds` times its target's depth in their penalty area, 0 to 1",
        |c| compute_first_calibrated(c) * inverse_lerp(c.first.target.x, pitch::PENALTY_AREA_X, pitch::HALF_LENGTH)),
    feature("odds_loss_danger", "Calibrated probability that the first action fails, times the loss point's proximity to our goal",
        |c| (1.0 - c.first.get_calibrated_probability()) * compute_attack_proximity(-c.first.loss_point)),
    feature("first_two_touches_near", "`first_two_touches` times the ball's goal proximity",
        |c| to_indicator(c.first.two_touches) * compute_origin_proximity(c)),
    feature("first_staleness_near", "`first_staleness` times its target's goal proximity",
        |c| compute_staleness(c) * c.first.compute_attack_proximity()),
    feature("first_hold_risk", "For holding the ball, the chance that it fails",
        |c| to_indicator(c.first.kind == ActionKind::Hold) * (1.0 - c.first.chance)),
    feature("persists_near", "`persists` times the ball's goal proximity",
        |c| to_indicator(c.continues_intention) * compute_origin_proximity(c)),
    feature("later_goal", "Calibrated probability of scoring with a later action",
        |c| to_indicator(c.length > 1 && c.last.kind == ActionKind::Shot) * c.calibrated_probability),
    feature("later_loss", "Calibrated probability of losing the ball after the first action, times its target's goal proximity",
        |c| (c.first.get_calibrated_probability() - c.calibrated_probability) * c.first.compute_attack_proximity()),
    feature("later_risk", "Calibrated probability of losing the ball after the first action",
        |c| c.first.get_calibrated_probability() - c.calibrated_probability),
    feature("later_advance", "Calibrated probability that the chain keeps the ball, times the advance that later actions add",
        |c| compute_later_gain(c, |action| compute_advance(action.target))),
    feature("later_near", "The same probability, times the goal proximity that they add",
        |c| compute_later_gain(c, Action::compute_attack_proximity)),
    feature("later_opening", "The same probability, times the goal openness that they add",
        |c| compute_later_gain(c, |action| action.goal_openness)),
    feature("later_breakthrough", "The same probability, times the breakthrough that they add",
        |c| compute_later_gain(c, Action::compute_breakthrough)),
    feature("action_value", "Predicted value of the first action, in goals", compute_action_value),
    feature("shot_value", "For a shot, the predicted probability that it scores",
        |c| to_indicator(c.first.kind == ActionKind::Shot) * c.first.get_prediction().success_probability),
    feature("failure_value", "Predicted probability that the first action fails, times the value of the turnover",
        |c| compute_action_risk(c) * c.first.get_prediction().failure_value),
    feature("action_risk", "Predicted probability that the first action fails", compute_action_risk),
    feature("persists_value", "`persists` times the magnitude of `action_value`",
        |c| to_indicator(c.continues_intention) * compute_action_value(c).abs()),
    feature("lookahead_gain", "Goals by which the search of later actions changes `action_value`",
        |c| to_indicator(c.has_lookahead) * (c.predicted_value - compute_action_value(c))),
    feature("lookahead_chance", "If later actions were searched, the predicted probability that the first succeeds", compute_lookahead_chance),
    feature("lookahead_base", "`lookahead_chance` times the predicted value after the first action",
        |c| compute_lookahead_chance(c) * c.first.get_prediction().success_value),
}

//! The features of a free-kick target. Policy files call them `heuristics`, as the paper does.

use crate::geometry::{Vector, inverse_lerp, to_indicator};
use crate::planner::{ActionKind, Chain, ChainSummary, DecisionState, FEATURES};
use crate::rules::pitch;
use crate::world::TeamTracks;

/// The features of Nakamura, Igarashi and Ishihara. Each is from 0 to 10, and higher is better.
const PAPER_FEATURE_NAMES: [&str; 4] =
    ["clear_lane", "near_goal", "far_from_opponent", "near_receiver"];
const PAPER_FEATURE_MAX: f64 = 10.0;
/// The feature that follows the planner's own ranking.
pub(crate) const PLANNER_RANK_FEATURE: &str = "planner_rank";

/// A target of the match policy: the first action of `chains[rank]`.
struct Candidate<'a> {
    decision_state: &'a DecisionState,
    /// By descending score.
    chains: &'a [&'a Chain],
    rank: usize,
}

/// The definition of a feature of the match policy.
enum Definition {
    /// The planner's feature with this name.
    Planner(&'static str),
    /// A function of the candidate.
    Custom(fn(&Candidate) -> f64),
}

/// The match policy's features after the paper's, by stored name. Each is about 0 to 1. Append new
/// ones, so that stored policies keep their meaning.
const MATCH_FEATURES: [(&str, Definition); 22] = {
    use Definition::{Custom, Planner};
    [
        (PLANNER_RANK_FEATURE, Custom(compute_rank_preference)),
        ("goal_now", Planner("goal_now")),
        ("goal_later", Planner("goal_later")),
        ("kept", Planner("first_kept")),
        ("kept_near", Planner("first_near")),
        ("kept_close", Planner("first_close")),
        ("kept_opening", Planner("first_opening")),
        ("kept_freedom", Planner("first_space")),
        ("kept_breakthrough", Planner("first_breakthrough")),
        ("time", Custom(compute_duration)),
        ("is_direct", Custom(compute_direct_pass_indicator)),
        // Stored policies have a weight for it, although no target is a clearance.
        ("is_clear", Planner("first_is_clear")),
        ("is_through", Planner("first_is_through")),
        ("planner_score", Custom(compute_relative_score)),
        ("odds", Planner("odds")),
        ("odds_near", Planner("odds_near")),
        ("odds_close", Planner("odds_close")),
        ("odds_breakthrough", Planner("odds_breakthrough")),
        ("odds_break_near", Planner("odds_break_near")),
        ("odds_space_near", Planner("odds_space_near")),
        ("odds_behind_line", Custom(compute_behind_line_probability)),
        ("goal_later_odds", Planner("later_goal")),
    ]
};

pub(super) fn get_paper_feature_names() -> Vec<&'static str> {
    PAPER_FEATURE_NAMES.into()
}

pub(super) fn get_match_feature_names() -> Vec<&'static str> {
    PAPER_FEATURE_NAMES.into_iter().chain(MATCH_FEATURES.iter().map(|(name, _)| *name)).collect()
}

/// Equations 11 to 14 of the paper, whose distances are Manhattan distances.
pub(crate) fn compute_paper_features(
    ball: Vector,
    target: Vector,
    receiver: Vector,
    opponents: &TeamTracks,
) -> [f64; 4] {
    /// Degrees in each of the eight lanes in front of the kicker.
    const LANE_ANGLE: f64 = 22.5;
    /// The value of `clear_lane` with an opponent in the lane.
    const BLOCKED_LANE_VALUE: f64 = 2.0;
    /// The minimum of `near_goal`, and its offset. With it the values span the paper's range.
    const NEAR_GOAL_MIN: f64 = 0.5;
    /// Metres per unit of `near_goal`.
    const GOAL_DISTANCE_SCALE: f64 = 3.5;
    /// Metres per unit of `far_from_opponent` and `near_receiver`.
    const PLAYER_DISTANCE_SCALE: f64 = 5.0;
    let get_distance = |point: Vector| (point.x - target.x).abs() + (point.y - target.y).abs();
    let get_lane = |point: Vector| ((point - ball).to_angle().to_degrees() / LANE_ANGLE).floor();
    let positions = opponents.iter_known().map(|(_, track)| track.get_position());
    let target_lane = get_lane(target);
    let is_blocked = positions.clone().any(|position| get_lane(position) == target_lane);
    let nearest_opponent =
        positions.min_by(|a, b| a.distance_squared(target).total_cmp(&b.distance_squared(target)));
    [
        if is_blocked { BLOCKED_LANE_VALUE } else { PAPER_FEATURE_MAX },
        (PAPER_FEATURE_MAX + NEAR_GOAL_MIN - get_distance(pitch::THEIR_GOAL) / GOAL_DISTANCE_SCALE)
            .clamp(NEAR_GOAL_MIN, PAPER_FEATURE_MAX),
        nearest_opponent.map_or(PAPER_FEATURE_MAX, |opponent| {
            (get_distance(opponent) / PLAYER_DISTANCE_SCALE).min(PAPER_FEATURE_MAX)
        }),
        (PAPER_FEATURE_MAX - get_distance(receiver) / PLAYER_DISTANCE_SCALE).max(0.0),
    ]
}

/// The match policy's features of `chains[rank]`. `chains` is sorted by descending score.
pub(crate) fn compute_match_features(
    decision_state: &DecisionState,
    chains: &[&Chain],
    rank: usize,
) -> Vec<f64> {
    let candidate = Candidate { decision_state, chains, rank };
    let (summary, action) = (&chains[rank].outlook, &chains[rank].outlook.first);
    let receiver = decision_state.our_team[action.receiver].get_position();
    let paper_values =
        compute_paper_features(action.origin, action.target, receiver, &decision_state.their_team)
            .map(|value| value / PAPER_FEATURE_MAX);
    let match_values = MATCH_FEATURES.iter().map(|(_, definition)| match definition {
        Definition::Planner(name) => compute_planner_feature(name, summary),
        Definition::Custom(compute) => compute(&candidate),
    });
    paper_values.into_iter().chain(match_values).collect()
}

fn compute_planner_feature(name: &str, summary: &ChainSummary) -> f64 {
    let feature = FEATURES.iter().find(|feature| feature.name == name);
    (feature.expect("the name is that of a built-in planner feature").value)(summary)
}

fn compute_rank_preference(candidate: &Candidate) -> f64 {
    /// The rank at which the preference is one half.
    const HALF_VALUE_RANK: f64 = 4.0;
    HALF_VALUE_RANK / (HALF_VALUE_RANK + candidate.rank as f64)
}

/// The first action's duration, in units of 20 cycles.
fn compute_duration(candidate: &Candidate) -> f64 {
    /// From the planner's unit of 10 cycles.
    const UNIT_RATIO: f64 = 0.5;
    UNIT_RATIO * compute_planner_feature("first_time", &candidate.chains[candidate.rank].outlook)
}

fn compute_direct_pass_indicator(candidate: &Candidate) -> f64 {
    to_indicator(candidate.chains[candidate.rank].outlook.first.kind == ActionKind::DirectPass)
}

/// The planner's score, whose unit depends on the model: 1 for the best, and 0.5 for the median.
fn compute_relative_score(&Candidate { chains, rank, .. }: &Candidate) -> f64 {
    let (median, best) = (chains[chains.len() / 2].score, chains[0].score);
    if best > median { inverse_lerp(chains[rank].score, 2.0 * median - best, best) } else { 1.0 }
}

/// The calibrated success probability, times how far the target is behind the defence line.
fn compute_behind_line_probability(candidate: &Candidate) -> f64 {
    /// Metres on either side of the line over which the factor rises from 0 to 1.
    const TRANSITION_DISTANCE: f64 = 4.0;
    let summary = &candidate.chains[candidate.rank].outlook;
    let depth =
        summary.first.target.x - candidate.decision_state.their_team.estimate_defense_line();
    compute_planner_feature("odds", summary)
        * inverse_lerp(depth, -TRANSITION_DISTANCE, TRANSITION_DISTANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_referenced_planner_feature_exists() {
        for (_, definition) in &MATCH_FEATURES {
            if let Definition::Planner(name) = definition {
                assert!(FEATURES.iter().any(|feature| feature.name == *name), "{name}");
            }
        }
    }
}

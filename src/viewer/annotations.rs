//! Chains and beliefs in the stadium's coordinate frame, as the page and the pictures draw them.

use serde::Serialize;

use super::replay::DecisionPoint;
use crate::geometry::Vector;
use crate::learn::labels::describe_action;
use crate::planner::{Action, ActionKind, Chain, TeamPositions};
use crate::rules::{PlayerId, Side, UniformNumber};

/// One action of a chain.
#[derive(Serialize)]
pub(super) struct ChainStep {
    /// The CSS class of its line: `pass`, `carry` or `strike`.
    pub stroke: &'static str,
    pub text: String,
    pub from: Vector,
    pub to: Vector,
    pub probability: f64,
}

pub(super) fn build_steps(chain: &Chain, side: Side) -> Vec<ChainStep> {
    let build_step = |action: &Action| ChainStep {
        stroke: match action.kind {
            ActionKind::Dribble | ActionKind::Hold => "carry",
            kind if kind.is_pass() => "pass",
            _ => "strike",
        },
        text: describe_action(action, side),
        from: side.orient_vector(action.origin),
        to: side.orient_vector(action.target),
        probability: action.chance,
    };
    chain.actions.iter().map(build_step).collect()
}

/// A player's position at the end of one action of a chain, as the search predicts it.
#[derive(Serialize)]
pub(super) struct PredictedPlayer {
    /// [`PlayerId::index`].
    player: usize,
    /// The index of the action in its chain.
    step: usize,
    position: Vector,
}

/// `predictions` has the ball holder's team, which plays on `own_side`, and then its opponents.
pub(super) fn list_predicted_players(
    predictions: &[[TeamPositions; 2]],
    own_side: Side,
) -> Vec<PredictedPlayer> {
    /// Positions are sent in multiples of the inverse of this, in metres.
    const RESOLUTION: f64 = 10.0;
    let mut players = Vec::new();
    for (step, teams) in predictions.iter().enumerate() {
        for (side, positions) in [own_side, own_side.get_opponent()].into_iter().zip(teams) {
            players.extend(UniformNumber::all().zip(positions).filter_map(
                |(uniform_number, position)| {
                    let scaled = own_side.orient_vector((*position)?) * RESOLUTION;
                    let position = Vector::new(scaled.x.round(), scaled.y.round()) / RESOLUTION;
                    Some(PredictedPlayer {
                        player: PlayerId { side, uniform_number }.index(),
                        step,
                        position,
                    })
                },
            ));
        }
    }
    players
}

/// The ball holder's estimate of a player's position.
#[derive(Serialize)]
pub(super) struct EstimatedPlayer {
    /// [`PlayerId::index`].
    pub player: usize,
    pub position: Vector,
    /// Cycles since the last observation.
    pub age: u32,
}

/// Empty if the decision's state is the true state.
pub(super) fn list_estimated_players(decision: &DecisionPoint) -> Vec<EstimatedPlayer> {
    let (own_side, state) = (decision.player.side, &decision.state);
    let teams = [(own_side, &state.our_team), (own_side.get_opponent(), &state.their_team)];
    let estimates = teams.into_iter().flat_map(|(side, tracks)| {
        tracks.iter_known().map(move |(uniform_number, track)| EstimatedPlayer {
            player: PlayerId { side, uniform_number }.index(),
            position: own_side.orient_vector(track.get_position()),
            age: track.age,
        })
    });
    estimates.filter(|_| decision.played.is_some()).collect()
}

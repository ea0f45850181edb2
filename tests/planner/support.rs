//! Decision states and planners for the tests.

use kickchain::geometry::Vector;
use kickchain::planner::{DecisionState, Evaluator, Planner, SearchLimits};
use kickchain::protocol::{Frame, PlayerState};
use kickchain::rank::Model;
use kickchain::rules::{PlayMode, PlayerId, TEAM_SIZE};

/// The left team's players from uniform number 2, which has the ball, against the right team's
/// from uniform number 1.
pub fn build_decision(
    mode: PlayMode,
    teammates: &[(f64, f64)],
    opponents: &[(f64, f64)],
) -> DecisionState {
    let mut frame = Frame { mode, ..Frame::default() };
    let (left, right) = frame.players.split_at_mut(TEAM_SIZE);
    let players = left[1..].iter_mut().zip(teammates).chain(right.iter_mut().zip(opponents));
    for (player, &(x, y)) in players {
        (player.state, player.motion.position) = (PlayerState::STAND, Vector::new(x, y));
    }
    frame.ball.position = left[1].motion.position + Vector::new(0.5, 0.0);
    DecisionState::from_frame(&frame, PlayerId::from_index(1))
}

pub fn build_model(weights: &[(&str, f64)]) -> Model {
    Model::from_named_weights(weights.iter().copied()).unwrap()
}

pub fn build_planner(weights: &[(&str, f64)], depth: u32) -> Planner {
    Planner::new(
        Evaluator::new(&build_model(weights)).unwrap(),
        SearchLimits { depth, nodes: 20_000 },
    )
}

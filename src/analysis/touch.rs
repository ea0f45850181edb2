//! Detection of ball touches and shots between consecutive frames.

use crate::protocol::{Frame, PlayerFrame, PlayerState};
use crate::rules::motion::Motion;
use crate::rules::{ServerParams, Side, goal, pitch};

/// Maximum distance of a shot from the goal centre, in metres.
const MAX_SHOT_DISTANCE: f64 = 30.0;
/// Maximum distance by which a shot passes outside a post, in metres.
const SHOT_MARGIN: f64 = 1.5;
/// Ball speed that separates a shot from a dribble towards the goal, in metres per cycle.
const MIN_SHOT_SPEED: f64 = 1.5;

/// Whether the player's kick or tackle reached the ball between two consecutive frames.
pub fn has_touched_ball(previous: &PlayerFrame, current: &PlayerFrame) -> bool {
    let has_tackled = current.counts.tackle > previous.counts.tackle
        && current.state.has_any(PlayerState::TACKLE)
        && !current.state.has_any(PlayerState::TACKLE_FAULT);
    current.counts.kick > previous.counts.kick || has_tackled
}

/// Whether the ball's displacement between two frames, after a touch by `side`, is a shot.
pub(crate) fn is_shot(side: Side, previous: &Frame, frame: &Frame, server: &ServerParams) -> bool {
    let position = side.orient_vector(previous.ball.position);
    let velocity = side.orient_vector(frame.ball.position) - position;
    goal::is_on_target(Motion { position, velocity }, SHOT_MARGIN, server)
        && velocity.length() > MIN_SHOT_SPEED
        && position.distance(pitch::THEIR_GOAL) < MAX_SHOT_DISTANCE
}

//! The differences between a replayed frame and the logged one.

use std::fmt::{self, Debug, Display};
use std::sync::Arc;

use crate::protocol::{Frame, PlayerFrame, PlayerState};
use crate::rules::motion::Motion;
use crate::sim::{BALL_INDEX, PLAYER_COUNT};

/// Metres, and metres per cycle. The log itself is exact to 0.0001.
pub(super) const TOLERANCE: f64 = 0.001;
/// The log rounds angles to 0.001°, but its rounded speeds limit the accuracy of a turn to this.
const DEGREE_TOLERANCE: f64 = 0.1;
/// The maximum relative difference between two values rounded to six significant digits.
const STAMINA_TOLERANCE: f64 = 2e-5;

/// Formatted on demand, because most differences are in trial steps that are never reported.
type Description = Arc<dyn Display + Send + Sync>;

#[derive(Clone)]
pub(super) struct Difference {
    pub object: usize,
    pub description: Description,
}

pub(super) fn get_motion(frame: &Frame, object: usize) -> Motion {
    frame.players.get(object).map_or(frame.ball, |player| player.motion)
}

/// The ball, and the players who are on the pitch.
pub(super) fn iter_objects(frame: &Frame) -> impl Iterator<Item = usize> {
    frame.iter_active_players().map(|(id, _)| id.index()).chain([BALL_INDEX])
}

/// At most one difference for each object.
pub(super) fn find_differences(logged: &Frame, ours: &Frame) -> Vec<Difference> {
    let difference = |object| {
        let description = compare_motion(get_motion(logged, object), get_motion(ours, object))
            .or_else(|| {
                (object < PLAYER_COUNT)
                    .then(|| compare_player(&logged.players[object], &ours.players[object]))?
            })?;
        Some(Difference { object, description })
    };
    iter_objects(logged).filter_map(difference).collect()
}

fn describe_mismatch<T>(name: &'static str, logged: T, ours: T) -> Description
where
    T: Debug + Send + Sync + 'static,
{
    Arc::new(fmt::from_fn(move |out| {
        write!(out, "{name} is {logged:.4?} in the log and {ours:.4?} here")
    }))
}

fn compare_motion(logged: Motion, ours: Motion) -> Option<Description> {
    [("position", logged.position, ours.position), ("velocity", logged.velocity, ours.velocity)]
        .into_iter()
        .find(|&(_, logged, ours)| !(0.0..=TOLERANCE).contains(&logged.distance(ours)))
        .map(|(name, logged, ours)| describe_mismatch(name, (logged.x, logged.y), (ours.x, ours.y)))
}

fn compare_player(logged: &PlayerFrame, ours: &PlayerFrame) -> Option<Description> {
    for (name, logged, ours) in [
        ("body", logged.body, ours.body),
        ("neck", logged.neck, ours.neck),
        ("focus direction", logged.focus.direction, ours.focus.direction),
    ] {
        if (logged - ours).abs() > DEGREE_TOLERANCE {
            return Some(describe_mismatch(name, logged.to_degrees(), ours.to_degrees()));
        }
    }
    for (name, logged, ours) in [
        ("stamina", logged.stamina.level, ours.stamina.level),
        ("effort", logged.stamina.effort, ours.stamina.effort),
        ("recovery", logged.stamina.recovery, ours.stamina.recovery),
        ("capacity", logged.stamina.capacity, ours.stamina.capacity),
        ("focus distance", logged.focus.distance, ours.focus.distance),
    ] {
        if (logged - ours).abs() > TOLERANCE + STAMINA_TOLERANCE * logged.abs() {
            return Some(describe_mismatch(name, logged, ours));
        }
    }
    // A catch puts the goalie exactly against the ball, so rounding decides whether they collide.
    let collision_bits = PlayerState::BALL_COLLIDE.0 | PlayerState::BALL_TO_PLAYER.0;
    let ignored_bits = if logged.state.has_any(PlayerState::CATCH) { collision_bits } else { 0 };
    if (logged.state.0 ^ ours.state.0) & !ignored_bits != 0 {
        let text =
            format!("state is {:#x} in the log and {:#x} here", logged.state.0, ours.state.0);
        Some(Arc::new(text))
    } else if logged.counts != ours.counts {
        Some(describe_mismatch("the command count", logged.counts, ours.counts))
    } else if logged.type_id != ours.type_id {
        Some(describe_mismatch("player type", logged.type_id, ours.type_id))
    } else if logged.attention != ours.attention {
        Some(describe_mismatch("attention", logged.attention, ours.attention))
    } else {
        let [logged, ours] = [logged, ours].map(|player| player.pointing_at.is_some());
        (logged != ours).then(|| describe_mismatch("pointing", logged, ours))
    }
}

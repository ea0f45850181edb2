//! Plays one episode of a set play, and observes its kick.

use crate::arena::scenario::Episode;
use crate::learn::TerminalValue;
use crate::rules::motion::Motion;
use crate::rules::{PlayerId, goal};
use crate::sim::Stadium;

/// The ball speed above which the set play has been taken, in metres per cycle.
const MIN_KICK_SPEED: f64 = 0.1;

/// The result of one episode, for the side that takes the set play.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SetPlayResult {
    /// Whether a teammate touched the ball next, or the kick scored.
    pub is_pass_completed: bool,
    pub is_goal: bool,
    /// Whether the kick was on target, and no teammate touched it.
    pub is_direct_shot: bool,
    /// The goal difference, or without a goal the value of the last state. A goal kick or a kick-off
    /// seldom leads to a goal within one episode.
    pub reward: f64,
}

struct Kick {
    taker: Option<PlayerId>,
    is_on_target: bool,
}

/// Plays `episode` to its end, and calls `on_cycle` with its start and after each cycle.
pub(super) fn play_set_play(
    mut episode: Episode,
    terminal_value: &TerminalValue,
    mut on_cycle: impl FnMut(&Stadium),
) -> SetPlayResult {
    let attacker = episode.get_attacker();
    let (mut kick, mut receiver) = (None::<Kick>, None);
    on_cycle(&episode.game.stadium);
    while episode.get_outcome().is_none() {
        episode.step_cycle();
        let stadium = &episode.game.stadium;
        on_cycle(stadium);
        match &kick {
            None => {
                let Motion { position, velocity } = stadium.frame().ball;
                let [position, velocity] =
                    [position, velocity].map(|it| attacker.orient_vector(it));
                kick = (velocity.length() > MIN_KICK_SPEED).then(|| Kick {
                    taker: stadium.get_last_toucher(),
                    is_on_target: goal::is_on_target(
                        Motion { position, velocity },
                        0.0,
                        &stadium.rules().server,
                    ),
                });
            }
            Some(kick) => {
                receiver =
                    receiver.or(stadium.get_last_toucher().filter(|&id| Some(id) != kick.taker));
            }
        }
    }
    let stadium = &episode.game.stadium;
    let [goals, conceded] =
        [attacker, attacker.get_opponent()].map(|side| stadium.score()[side.index()]);
    let is_received = receiver.is_some_and(|id: PlayerId| id.side == attacker);
    let value = terminal_value.evaluate_frame(&stadium.frame(), stadium.rules(), attacker);
    SetPlayResult {
        is_pass_completed: is_received || (goals > 0 && receiver.is_none()),
        is_goal: goals > 0,
        is_direct_shot: !is_received && kick.is_some_and(|kick| kick.is_on_target),
        reward: f64::from(goals) - f64::from(conceded)
            + value.filter(|_| goals + conceded == 0).unwrap_or(0.0),
    }
}

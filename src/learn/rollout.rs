//! Labels an action by simulating the play that follows it.

use super::terminal_value::TerminalValue;
use crate::arena::embedded::Match;
use crate::planner::Action;
use crate::rules::{PlayMode, PlayerId};

/// A time at which a rollout's state is evaluated: at the first touch from then on.
struct Horizon {
    cycle_count: u32,
    /// The weight of this evaluation in the label.
    weight: f64,
}

/// An early horizon has less variance, and a late one less bias from the value function.
const HORIZONS: [Horizon; 2] =
    [Horizon { cycle_count: 6, weight: 0.5 }, Horizon { cycle_count: 11, weight: 0.5 }];
/// Cycles past the last horizon after which the remaining horizons count as 0.
const TIMEOUT_CYCLES: u32 = 60;

/// The return to its team, in goals, of `player` starting `action` in the next cycle of `game`.
/// Rollouts with the same `seed` share their random streams.
pub fn roll_out(
    game: &Match,
    player: PlayerId,
    action: Action,
    seed: u64,
    terminal_value: &TerminalValue,
) -> f64 {
    let mut game = game.clone();
    game.stadium.reseed(seed);
    for (id, agent) in game.players_mut() {
        agent.keep_decisions(false);
        if id == player {
            agent.force_action(action);
        }
    }
    let (mut total, mut evaluated_count) = (0.0, 0);
    for cycle in 1..HORIZONS[HORIZONS.len() - 1].cycle_count + TIMEOUT_CYCLES {
        game.step_cycle();
        let mode = game.stadium.mode();
        // Once play has stopped, later events are not credited to the action.
        let is_stopped = mode != PlayMode::PlayOn;
        if cycle < HORIZONS[evaluated_count].cycle_count && !is_stopped {
            continue;
        }
        let value = match mode {
            PlayMode::Goal(side) => side.get_sign() * player.side.get_sign(),
            PlayMode::BeforeKickOff | PlayMode::TimeOver => 0.0,
            _ => match terminal_value.evaluate_frame(
                &game.stadium.frame(),
                game.stadium.rules(),
                player.side,
            ) {
                Some(value) => value,
                None => continue,
            },
        };
        let reached_count = if is_stopped {
            HORIZONS.len()
        } else {
            HORIZONS.partition_point(|horizon| horizon.cycle_count <= cycle)
        };
        let weight: f64 =
            HORIZONS[evaluated_count..reached_count].iter().map(|horizon| horizon.weight).sum();
        total += value * terminal_value.compute_discount(cycle) * weight;
        evaluated_count = reached_count;
        if evaluated_count == HORIZONS.len() {
            break;
        }
    }
    total
}

//! The goalie after a catch.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::output::get_forward_scan_centre;
use super::phase;
use super::set_play::kicker::force_routine_kick;
use crate::geometry::{Angle, Vector};
use crate::protocol::Command;
use crate::rules::pitch;
use crate::skills::run;

/// Cycles after the catch at which the goalie moves to the centre position.
const CENTRE_MOVE_CYCLE: u32 = 3;
/// Cycles after the catch at which it moves to the position with the most space.
const FINAL_MOVE_CYCLE: u32 = 22;
/// Cycles after the catch from which it kicks.
const KICK_CYCLE: u32 = 30;
/// The x of the positions, in metres: 2 m inside the front of the penalty area.
const POSITION_X: f64 = -pitch::PENALTY_AREA_X - 2.0;
/// The y of the side positions, in metres.
const SIDE_POSITION_Y: f64 = 14.0;
const CENTRE_POSITION: Vector = Vector::new(POSITION_X, 0.0);
const POSITIONS: [Vector; 3] = [
    CENTRE_POSITION,
    Vector::new(POSITION_X, -SIDE_POSITION_Y),
    Vector::new(POSITION_X, SIDE_POSITION_Y),
];

/// Moves with the ball to the side with the most space, scans, and passes.
#[derive(Clone)]
pub(super) struct GoalieDistribution;

impl Behavior for GoalieDistribution {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        let holds_ball = world.is_goalie() && world.referee.caught_by == Some(world.side);
        if !holds_ball || !phase::is_set_play(world) {
            return None;
        }
        let get_space = |position: &Vector| {
            world
                .their_team
                .compute_nearest_distance(*position + Vector::new(pitch::SET_PLAY_DISTANCE, 0.0))
        };
        let max_moves = world.get_server_params().goalie_max_moves;
        let is_due = context.state.set_play.as_ref().is_none_or(|plan| plan.cycles_to_kick <= 0.0);
        let command = match world.referee.mode_age {
            CENTRE_MOVE_CYCLE if max_moves > 1 => Command::Move(CENTRE_POSITION),
            FINAL_MOVE_CYCLE if max_moves != 0 => {
                let best =
                    POSITIONS.into_iter().max_by(|a, b| get_space(a).total_cmp(&get_space(b)));
                Command::Move(best.unwrap_or(CENTRE_POSITION))
            }
            KICK_CYCLE.. if is_due && world.can_kick() => {
                force_routine_kick(context);
                context.state.has_taken_set_play = true;
                return context.play_ball();
            }
            _ => run::turn_to_direction(world, Angle::ZERO),
        };
        Some(BehaviorOutput::scan_around(command, get_forward_scan_centre(world)))
    }
}

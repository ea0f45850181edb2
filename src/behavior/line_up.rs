//! Positioning before a kick-off.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::phase;
use crate::geometry::Vector;
use crate::protocol::Command;
use crate::rules::{PlayMode, pitch};
use crate::skills::run;
use crate::tactics::{Restart, RestartKind};

/// Metres that a player stays behind the halfway line.
const HALFWAY_LINE_MARGIN: f64 = 1.0;
/// Metres from the home position within which a player has arrived.
const ARRIVAL_TOLERANCE: f64 = 1.0;
/// Cycles after which a player stops moving to a home position in the centre circle, from which
/// the referee may remove it.
const CENTRE_CIRCLE_TIMEOUT: u32 = 5;

/// Moves to the home position of the kick-off formation.
#[derive(Clone)]
pub(super) struct LineUp;

impl Behavior for LineUp {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        if !phase::is_before_kick_off(world) {
            return None;
        }
        // After a goal, the next kick-off's side is known.
        let restart_formation = match world.referee.mode {
            PlayMode::Goal(scorer) => {
                let restart = Restart { kind: RestartKind::KickOff, is_ours: scorer != world.side };
                context.set_plays[restart].formation.as_ref()
            }
            _ => None,
        };
        let formation = restart_formation.unwrap_or(&context.tactics.kick_off);
        let positions = context.get_formation_positions(formation, Vector::ZERO);
        let mut target = positions[world.uniform_number.index()];
        target.x = target.x.min(-HALFWAY_LINE_MARGIN);
        let has_arrived = world.me.get_position().distance(target) < ARRIVAL_TOLERANCE
            || (target.length() < pitch::SET_PLAY_DISTANCE
                && world.referee.mode_age > CENTRE_CIRCLE_TIMEOUT
                && world.me.body_sense.counts.moves > 0);
        let command = if has_arrived {
            run::turn_to_point(world, Vector::ZERO)
        } else {
            Command::Move(target)
        };
        Some(BehaviorOutput::scan_around(command, Vector::ZERO))
    }
}

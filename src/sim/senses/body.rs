//! `sense_body`.

use super::rounding::{
    round_to_step, round_to_wire_precision, truncate_direction, truncate_to_degree,
};
use crate::protocol::{Arm, BodySense, Collisions, Focus, PlayerState};
use crate::rules::PlayerId;
use crate::sim::Stadium;
use crate::sim::player::Player;

/// The speed is a multiple of 1 over this.
const SPEED_STEPS: f64 = 100.0;
/// The distance and the direction of the arm's target are multiples of 1 over this.
const ARM_STEPS: f64 = 10.0;

impl Stadium {
    /// Returns the player's `sense_body`.
    #[inline(always)]
    pub fn sense_body(&self, id: PlayerId) -> BodySense {
        let player = self.get_player(id);
        let velocity = player.motion.velocity;
        BodySense {
            time: self.time,
            view: player.view,
            stamina: round_to_wire_precision(player.stamina.level),
            effort: round_to_wire_precision(player.stamina.effort),
            capacity: round_to_wire_precision(player.stamina.capacity),
            speed: round_to_step(velocity.length(), SPEED_STEPS),
            speed_direction: truncate_direction(velocity, player.get_head_angle()),
            neck: truncate_to_degree(player.neck),
            counts: player.counts,
            arm: self.sense_arm(player),
            attention: player.attention,
            tackle_cycles: player.tackle_cycles,
            foul_cycles: player.foul_cycles,
            collisions: Collisions {
                ball: player.last_cycle_events.has_any(PlayerState::BALL_COLLIDE),
                player: player.last_cycle_events.has_any(PlayerState::PLAYER_COLLIDE),
                post: player.last_cycle_events.has_any(PlayerState::POST_COLLIDE),
            },
            card: player.card,
            focus: Focus {
                distance: round_to_wire_precision(player.focus.distance),
                direction: round_to_wire_precision(player.focus.direction.to_degrees()).into(),
            },
        }
    }

    fn sense_arm(&self, player: &Player) -> Arm {
        let server = &self.rules.server;
        let (Some(target), Some((_, age))) = (player.get_point_target(server), player.arm) else {
            return Arm::default();
        };
        let offset = target - player.get_position();
        let degrees = (offset.to_angle() - player.get_head_angle()).to_degrees();
        Arm {
            movable_in: (server.point_to_ban - age).max(0) as u32,
            expires_in: (server.point_to_duration - age) as u32,
            distance: round_to_wire_precision(round_to_step(offset.length(), ARM_STEPS)),
            direction: truncate_to_degree(round_to_step(degrees, ARM_STEPS).into()),
        }
    }
}

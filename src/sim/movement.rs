//! One step of motion: dashes, noise and the goal posts.

use super::{BALL_INDEX, Stadium};
use crate::geometry::Vector;
use crate::protocol::PlayerState;
use crate::rules::motion::{self, Motion};
use crate::rules::{ServerParams, pitch};

/// The factor of the distance at which rcssserver puts an object that still overlaps a post through
/// rounding.
const POST_CLEARANCE_FACTOR: f64 = 1.01;

impl Stadium {
    /// Converts this cycle's dashes to accelerations, rotations and stamina costs.
    pub(super) fn apply_dashes(&mut self) {
        let server = &self.rules.server;
        for player in self.players.iter_mut().filter(|player| player.is_present) {
            if player.is_dashing() {
                let effect = motion::compute_dash_effect(
                    player.legs.map(Option::unwrap_or_default),
                    player.stamina.level,
                    player.stamina.effort,
                    server,
                    self.rules.get_player_type(player.type_id),
                );
                player.acceleration = effect.acceleration.rotate_by(player.body);
                // As on the server, the right leg alone does not turn the body.
                if effect.rotation != 0.0 && player.legs[0].is_some() {
                    player.next_body = player.body
                        + self.rng.sample_turn(
                            player.id.index(),
                            effect.rotation,
                            server.player_rand,
                        );
                }
                player.stamina.subtract_cost(effect.stamina_cost);
                player.counts.dash += 1;
            }
            player.reset_command_state();
        }
    }

    /// Before a kick-off players can only turn.
    pub(super) fn apply_turns_only(&mut self) {
        for player in &mut self.players {
            (player.body, player.neck) = (player.next_body, player.next_neck);
            (player.motion.velocity, player.acceleration) = (Vector::ZERO, Vector::ZERO);
        }
    }

    pub(super) fn move_objects(&mut self) {
        if self.mode.stops_clock() {
            self.ball_catcher = None;
        }
        let server = &self.rules.server;
        let mut add_noise = |object, motion: Motion, rate| Motion {
            velocity: self.rng.add_movement_noise(object, motion.velocity, rate),
            ..motion
        };
        let acceleration = std::mem::take(&mut self.ball_acceleration);
        let ball = self.ball.apply_acceleration(
            acceleration,
            server.ball_accel_max,
            server.ball_speed_max,
        );
        let ball = add_noise(BALL_INDEX, ball, server.ball_rand);
        self.ball = move_with_post_collision(ball, server.ball_size, server.ball_decay, server).0;
        for player in self.players.iter_mut().filter(|player| player.is_present) {
            let player_type = self.rules.get_player_type(player.type_id);
            let acceleration = std::mem::take(&mut player.acceleration);
            let motion = player.motion.apply_acceleration(
                acceleration,
                server.player_accel_max,
                player_type.player_speed_max,
            );
            let motion = add_noise(player.id.index(), motion, server.player_rand);
            let (motion, hit_post) =
                move_with_post_collision(motion, player.size, player_type.player_decay, server);
            player.motion = motion;
            if hit_post {
                player.set_event(PlayerState::POST_COLLIDE);
            }
            (player.body, player.neck) = (player.next_body, player.next_neck);
        }
        self.resolve_collisions();
        if let Some(ball_catcher) = self.ball_catcher.map(|id| self.get_player(id)) {
            let offset = Vector::from_polar(
                ball_catcher.size + self.rules.server.ball_size,
                ball_catcher.body,
            );
            self.ball.position = ball_catcher.get_position() + offset;
        }
    }
}

/// `vector` with its component along the unit vector `normal` reversed.
pub(super) fn reflect_vector(vector: Vector, normal: Vector) -> Vector {
    vector - normal * (2.0 * vector.dot(normal))
}

/// An object's state one cycle later, and whether it collided with a post.
fn move_with_post_collision(
    mut motion: Motion,
    radius: f64,
    decay: f64,
    server: &ServerParams,
) -> (Motion, bool) {
    let reach = radius + pitch::POST_RADIUS;
    let post_x = pitch::HALF_LENGTH - pitch::POST_RADIUS;
    if motion.position.x.abs() + motion.velocity.x.abs() + reach < post_x {
        return (motion.apply_inertia(decay), false);
    }
    // The posts are too far apart for one step to pass near two of them.
    let post_y = server.goal_width / 2.0 + pitch::POST_RADIUS;
    let post = Vector::new(post_x.copysign(motion.position.x), post_y.copysign(motion.position.y));
    let overlaps = motion.position.distance(post) < reach;
    if overlaps {
        let normal = (motion.position - post).to_unit_vector();
        motion.velocity = reflect_vector(motion.velocity, normal);
        motion.position = post + normal * reach;
        if motion.position.distance(post) < reach {
            motion.position = post + normal * (reach * POST_CLEARANCE_FACTOR);
        }
    }
    let Some(fraction) = find_contact_fraction(motion, post, reach) else {
        return (motion.apply_inertia(decay), overlaps);
    };
    let contact = motion.position + motion.velocity * fraction;
    let velocity = reflect_vector(motion.velocity, (contact - post).to_unit_vector());
    (Motion { position: contact + velocity * (1.0 - fraction), velocity: velocity * decay }, true)
}

/// The fraction of the step after which `motion` is within `reach` of `centre`, if it ever is.
fn find_contact_fraction(motion: Motion, centre: Vector, reach: f64) -> Option<f64> {
    let (offset, speed) = (centre - motion.position, motion.velocity.length());
    let along_path = offset.to_local_frame(motion.velocity.to_unit_vector());
    let half_chord_squared = reach * reach - along_path.y * along_path.y;
    if speed == 0.0 || along_path.x <= 0.0 || half_chord_squared <= 0.0 {
        return None;
    }
    Some(((along_path.x - half_chord_squared.sqrt()) / speed).max(0.0))
        .filter(|&fraction| fraction <= 1.0)
}

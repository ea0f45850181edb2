//! Separates overlapping objects. Only their positions at the end of a step are tested.

use super::NoisePurpose;
use super::{BALL_INDEX, PLAYER_COUNT, Stadium, get_pair_index};
use crate::geometry::Vector;
use crate::protocol::PlayerState;
use crate::rules::PlayMode;
use crate::rules::motion::{COLLISION_VELOCITY_FACTOR, Motion};

/// Separating two objects can create another overlap, so it takes several passes.
const MAX_COLLISION_PASSES: usize = 10;
/// The gap between separated objects, in metres, so that rounding does not make them overlap again.
const CLEARANCE: f64 = 1e-10;

/// By object: the sum and the count of its target positions in one pass.
struct CollisionTargets([(Vector, u32); PLAYER_COUNT + 1]);

impl CollisionTargets {
    fn add_target(&mut self, object: usize, position: Vector) {
        self.0[object].0 += position;
        self.0[object].1 += 1;
    }
}

impl Stadium {
    pub(super) fn resolve_collisions(&mut self) {
        if std::mem::replace(&mut self.is_resolving_collisions, true) {
            return;
        }
        let mut collided = [false; PLAYER_COUNT + 1];
        for _ in 0..MAX_COLLISION_PASSES {
            let mut targets = CollisionTargets([(Vector::ZERO, 0); PLAYER_COUNT + 1]);
            self.separate_ball_from_players(&mut targets);
            self.separate_players(&mut targets);
            if targets.0.iter().all(|&(_, count)| count == 0) {
                break;
            }
            for (object, (sum, count)) in targets.0.into_iter().enumerate() {
                if count > 0 {
                    self.get_motion_mut(object).position = sum / f64::from(count);
                    collided[object] = true;
                }
            }
        }
        for object in (0..=BALL_INDEX).filter(|&object| collided[object]) {
            self.get_motion_mut(object).velocity *= COLLISION_VELOCITY_FACTOR;
        }
        self.is_resolving_collisions = false;
    }

    pub(super) fn get_motion_mut(&mut self, object: usize) -> &mut Motion {
        self.players.get_mut(object).map_or(&mut self.ball, |player| &mut player.motion)
    }

    fn separate_ball_from_players(&mut self, targets: &mut CollisionTargets) {
        for index in 0..PLAYER_COUNT {
            let player = &mut self.players[index];
            let (id, gap) = (player.id, player.size + self.rules.server.ball_size);
            let overlaps = player.get_position().distance_squared(self.ball.position) < gap * gap;
            if !overlaps || !player.is_present || self.ball_catcher == Some(id) {
                continue;
            }
            player.set_event(PlayerState::BALL_COLLIDE);
            player.set_event(PlayerState::BALL_TO_PLAYER);
            // This touch may make the referee stop play and move the ball.
            self.handle_touch(id);
            let (ball, player) = (self.ball.position, self.get_player(id).get_position());
            let [ball_target, player_target] =
                self.resolve_overlap(get_pair_index(index, index), [ball, player], gap);
            // Outside `play_on` only the player moves.
            let shift =
                if self.mode == PlayMode::PlayOn { Vector::ZERO } else { ball - ball_target };
            targets.add_target(BALL_INDEX, ball_target + shift);
            targets.add_target(index, player_target + shift);
        }
    }

    fn separate_players(&mut self, targets: &mut CollisionTargets) {
        let discs = self.players.each_ref().map(|player| (player.get_position(), player.size));
        for (first, &(first_position, size)) in discs.iter().enumerate() {
            for (second, &(second_position, other_size)) in discs.iter().enumerate().skip(first + 1)
            {
                let gap = size + other_size;
                if first_position.distance_squared(second_position) < gap * gap
                    && self.players[first].is_present
                    && self.players[second].is_present
                {
                    let positions = self.resolve_overlap(
                        get_pair_index(first, second),
                        [first_position, second_position],
                        gap,
                    );
                    for (index, position) in [first, second].into_iter().zip(positions) {
                        self.players[index].set_event(PlayerState::PLAYER_COLLIDE);
                        targets.add_target(index, position);
                    }
                }
            }
        }
    }

    /// Moves two centres symmetrically until their distance is `gap`. `key` selects the random
    /// direction that is used if they coincide.
    fn resolve_overlap(&self, key: usize, [first, second]: [Vector; 2], gap: f64) -> [Vector; 2] {
        let axis = if first.distance(second) < CLEARANCE {
            self.rng.get_stream(NoisePurpose::Overlap, key).sample_direction()
        } else {
            (second - first).to_unit_vector()
        };
        let (middle, half) = (first.lerp(second, 0.5), axis * (gap / 2.0 + CLEARANCE));
        [middle - half, middle + half]
    }
}

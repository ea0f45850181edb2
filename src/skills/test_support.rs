//! Fixtures for the unit tests of the skills.

use crate::geometry::Vector;
use crate::protocol::Command;
use crate::rules::motion::Motion;
use crate::world::WorldModel;

/// A rested player of the default type at the origin, facing +x, with a resting ball at (`x`, `y`).
pub fn build_world(x: f64, y: f64) -> WorldModel {
    let mut world = WorldModel::default();
    let server = world.get_server_params().clone();
    let body_sense = &mut world.me.body_sense;
    (body_sense.stamina, body_sense.capacity) = (server.stamina_max, server.stamina_capacity);
    body_sense.effort = 1.0;
    world.ball.motion = Motion::at_rest(Vector::new(x, y));
    world.ball.age = 0;
    world
}

/// Advances the player and the ball by one cycle, without noise or stamina consumption.
pub fn execute_command(world: &mut WorldModel, command: &Command) {
    world.ball.motion = world.predict_ball(command);
    world.me.kinematics =
        world.me.predict_kinematics(world.me.kinematics, command, world.get_server_params());
}

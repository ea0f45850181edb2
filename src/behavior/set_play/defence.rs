//! Field players at the opponents' set plays.

use crate::behavior::context::BehaviorContext;
use crate::behavior::interface::Behavior;
use crate::behavior::output::BehaviorOutput;
use crate::behavior::{marking, phase};
use crate::geometry::Vector;
use crate::rules::{PlayMode, pitch};
use crate::world::WorldModel;

/// Metres behind the goal line at which a player in a wall stands.
const WALL_DEPTH: f64 = 0.6;

/// Marks or holds the home position, at the distance that the referee requires.
#[derive(Clone)]
pub(in crate::behavior) struct SetPlayDefence;

impl Behavior for SetPlayDefence {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        (phase::is_set_play(world) && !phase::is_our_set_play(world)).then(|| {
            let make_legal = |target| get_legal_target(world, target);
            marking::mark_or_hold_position(context, world.ball.get_position(), &[], make_legal)
        })
    }
}

/// A position near `target` from which the referee does not move the player.
fn get_legal_target(world: &WorldModel, mut target: Vector) -> Vector {
    /// Metres beyond the referee's limits.
    const SAFETY_MARGIN: f64 = 0.7;
    /// The radius, in metres, of the circle around the ball that players avoid.
    const RADIUS: f64 = pitch::SET_PLAY_DISTANCE + SAFETY_MARGIN;
    /// Metres towards our goal by which a target in the circle is shifted before it is projected
    /// onto the circle.
    const GOAL_SIDE_SHIFT: f64 = RADIUS / 3.0;
    /// Metres outside the circle within which a player follows its edge.
    const DETOUR_RANGE: f64 = 2.0;
    /// Metres along the circle's tangent to the next waypoint.
    const DETOUR_STEP: f64 = 3.0;
    let (ball, position) = (world.ball.get_position(), world.me.get_position());
    let is_in_wall = target.x <= -pitch::HALF_LENGTH && phase::allows_wall(world);
    let wall_x = -pitch::HALF_LENGTH - WALL_DEPTH;
    if is_in_wall {
        target.x = wall_x;
        if position.x <= -pitch::HALF_LENGTH {
            return target;
        }
    }
    match world.referee.mode {
        PlayMode::KickOff(_) => target.x = target.x.min(-SAFETY_MARGIN),
        PlayMode::GoalKick(_) => target.x = target.x.min(pitch::PENALTY_AREA_X - SAFETY_MARGIN),
        _ => {}
    }
    if target.distance(ball) < RADIUS && !is_in_wall {
        let outward = (target - ball + (pitch::OUR_GOAL - ball).to_unit_vector() * GOAL_SIDE_SHIFT)
            .to_unit_vector();
        target = ball + outward * RADIUS;
    }
    // The referee would stop a straight run through the circle at its edge.
    if ball.project_onto_segment(position, target).distance(ball) < pitch::SET_PLAY_DISTANCE
        && position.distance(ball) < RADIUS + DETOUR_RANGE
    {
        let outward = (position - ball).to_unit_vector();
        target = ball
            + outward * RADIUS
            + outward.to_perpendicular() * DETOUR_STEP.copysign(outward.cross(target - ball));
    }
    pitch::clamp_point(target, if is_in_wall { -WALL_DEPTH } else { 0.0 })
}

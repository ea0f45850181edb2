//! The output of a behaviour: a body command, where to look, and a pass to announce.

use crate::geometry::{Angle, Vector};
use crate::planner::Action;
use crate::protocol::Command;
use crate::rules::{UniformNumber, pitch};
use crate::skills::look::{self, Attention, ViewPlan};
use crate::world::WorldModel;

/// A pass that the player announces to its teammates by `say`.
#[derive(Clone, Copy, Debug)]
pub struct PassAnnouncement {
    /// The intended receiver.
    pub receiver: UniformNumber,
    /// The intended point of reception.
    pub target: Vector,
    /// True if this cycle's command kicks the pass, and false if it only prepares it.
    pub is_kicked: bool,
    /// The teammate to which the receiver is expected to pass next.
    pub next_receiver: Option<UniformNumber>,
}

impl PassAnnouncement {
    /// The announcement of the pass `action`.
    pub fn from_action(action: &Action, is_kicked: bool) -> Self {
        Self { receiver: action.receiver, target: action.target, is_kicked, next_receiver: None }
    }
}

/// What a player does in one cycle.
#[derive(Clone, Debug)]
pub struct BehaviorOutput {
    /// The body command: dash, turn, kick, tackle, catch or move.
    pub command: Command,
    /// The priorities from which the neck angle, the view width and the focus are selected.
    pub attention: Attention,
    /// A point to turn the neck to, in place of the angle that `attention` selects.
    pub look_target: Option<Vector>,
    /// The pass that `command` kicks or prepares.
    pub pass: Option<PassAnnouncement>,
}

impl BehaviorOutput {
    /// Observes the ball more often the nearer it is, and scans the players in between.
    pub fn new(world: &WorldModel, command: Command) -> Self {
        /// Metres from the ball within which it is observed in all cycles but one per period.
        const NEAR_BALL_DISTANCE: f64 = 11.0;
        /// That period, in cycles.
        const NEAR_BALL_SCAN_PERIOD: u32 = 3;
        /// Metres of further distance for each further cycle without an observation of the ball.
        const DISTANCE_PER_CYCLE: f64 = 12.0;
        /// Cycles without an observation of the ball, at any distance.
        const MAX_OBSERVATION_AGE: u32 = 4;
        /// The attention centre's fraction of the way from the player to the ball.
        const CENTRE_BALL_WEIGHT: f64 = 0.25;
        let excess_distance = world.get_ball_distance() - NEAR_BALL_DISTANCE;
        let max_age = if excess_distance < 0.0 {
            u32::from(world.cycle.is_multiple_of(NEAR_BALL_SCAN_PERIOD))
        } else {
            1 + ((excess_distance / DISTANCE_PER_CYCLE) as u32).min(MAX_OBSERVATION_AGE - 1)
        };
        let centre = world.me.get_position().lerp(world.ball.get_position(), CENTRE_BALL_WEIGHT);
        Self::scan_around(command, centre).with_max_ball_observation_age(max_age)
    }

    /// Keeps the ball in view in every cycle.
    pub fn watch_ball(world: &WorldModel, command: Command) -> Self {
        Self::new(world, command).with_max_ball_observation_age(0)
    }

    /// Scans the players near `centre`, with no obligation to observe the ball.
    pub fn scan_around(command: Command, centre: Vector) -> Self {
        let attention = Attention { max_ball_observation_age: u32::MAX, centre };
        Self { command, attention, look_target: None, pass: None }
    }

    /// Neither moves nor turns the body.
    pub fn stand_still(world: &WorldModel) -> Self {
        Self::new(world, Command::Turn { moment: 0.0 })
    }

    /// Requires an observation of the ball once the last one is `cycles` old.
    #[must_use]
    pub fn with_max_ball_observation_age(mut self, cycles: u32) -> Self {
        self.attention.max_ball_observation_age = cycles;
        self
    }

    /// Turns the neck to `target`, as far as the server's neck limits allow.
    #[must_use]
    pub fn look_at(mut self, target: Vector) -> Self {
        self.look_target = Some(target);
        self
    }

    /// Selects the neck, view and focus commands.
    #[inline]
    pub(crate) fn select_gaze(&self, world: &WorldModel) -> ViewPlan {
        let mut gaze = look::plan_view(world, &self.command, self.attention);
        if let Some(target) = self.look_target {
            let (me, server) = (&world.me, world.get_server_params());
            let next = gaze.kinematics;
            let bearing = (target - next.motion.position).to_angle() - next.body;
            let neck_degrees = bearing.to_degrees().max(server.minneckang).min(server.maxneckang);
            gaze.neck = Angle::from(neck_degrees);
            gaze.neck_moment = Some(neck_degrees - me.neck.to_degrees());
            gaze.focus_change = None;
        }
        gaze
    }
}

/// The attention centre of a player who has the ball, or is about to.
pub(super) fn get_forward_scan_centre(world: &WorldModel) -> Vector {
    /// Metres from the player towards the opponents' goal.
    const SCAN_DISTANCE: f64 = 9.0;
    world.me.get_position()
        + (pitch::THEIR_GOAL - world.me.get_position()).clamp_length(SCAN_DISTANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A corrupt `see` message can report any distance.
    #[test]
    fn ball_observation_age_saturates_for_huge_distance() {
        let get_max_age = |ball_x: f64| {
            let mut world = WorldModel::default();
            world.ball.motion.position.x = ball_x;
            BehaviorOutput::stand_still(&world).attention.max_ball_observation_age
        };
        assert_eq!(get_max_age(1e12), get_max_age(100.0));
    }

    #[test]
    fn look_target_sets_neck_angle_within_server_limits() {
        let world = WorldModel::default();
        let get_neck_degrees = |x: f64, y: f64| {
            let output = BehaviorOutput::stand_still(&world).look_at(Vector::new(x, y));
            output.select_gaze(&world).neck.to_degrees().round()
        };
        assert_eq!(get_neck_degrees(10.0, 10.0), 45.0);
        assert_eq!(get_neck_degrees(-10.0, -1.0), -90.0);
    }
}

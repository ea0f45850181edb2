//! Moves players to legal positions.

use super::areas::{self, Area};
use crate::geometry::Vector;
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, Side, pitch};
use crate::sim::NoisePurpose;
use crate::sim::Stadium;
use crate::sim::player::Player;

/// Collisions can push a moved player back towards the ball, so clearing takes several passes.
const MAX_CLEARING_PASSES: usize = 10;
/// Metres beyond the required distance, so that a moved player is not moved again.
const CLEARANCE_EPSILON: f64 = 1e-5;
/// The maximum |x| and |y| of a player.
const PLAYER_BOUNDS: Vector =
    Vector::new(pitch::HALF_LENGTH + pitch::MARGIN, pitch::HALF_WIDTH + pitch::MARGIN);

impl Stadium {
    /// Moves each active player to `get_position(player)`. Velocities are unchanged.
    pub(super) fn reposition_players(&mut self, mut get_position: impl FnMut(&Player) -> Vector) {
        for player in self.players.iter_mut().filter(|player| player.is_present) {
            player.motion.position = get_position(player);
        }
    }

    /// Like [`Self::reposition_players`], for one side.
    pub(super) fn reposition_team(
        &mut self,
        side: Side,
        mut get_position: impl FnMut(&Player) -> Vector,
    ) {
        self.reposition_players(|player| {
            if player.id.side == side { get_position(player) } else { player.get_position() }
        });
    }

    pub(super) fn clamp_players_to_bounds(&mut self) {
        let bounds = Area::PITCH.expand_by(pitch::MARGIN);
        self.reposition_players(|player| {
            let point = player.get_position();
            if bounds.contains(point) { point } else { bounds.project_to_edge(point) }
        });
    }

    /// For a kick-off by `taker`, moves all players into their own half, and opponents out of the
    /// centre circle.
    pub(super) fn enforce_kick_off_positions(&mut self, taker: Side) {
        let is_kick_off =
            matches!(self.mode, PlayMode::KickOff(_)) && self.rules.server.forbid_kick_off_offside;
        let stream = self.rng.get_stream(NoisePurpose::Placement, 0);
        self.reposition_players(|player| {
            let side = player.id.side;
            let mut own = side.orient_vector(player.get_position());
            if own.x > 0.0 && is_kick_off {
                own.x = -player.size;
            } else if own.x > 0.0 {
                let mut stream = stream.split_for_subject(player.id.index());
                own.x = stream.sample_between(-pitch::HALF_LENGTH, 0.0);
                own.y = stream.sample_between(-pitch::HALF_WIDTH, pitch::HALF_WIDTH);
            }
            let (point, radius) = (side.orient_vector(own), pitch::SET_PLAY_DISTANCE + player.size);
            if side != taker && point.length() <= radius {
                areas::project_to_circle(point, Vector::ZERO, radius)
            } else {
                point
            }
        });
    }

    /// For a goal kick by `taker`, moves opponents out of the penalty area.
    pub(super) fn clear_penalty_area(&mut self, taker: Side) {
        self.reposition_team(taker.get_opponent(), |player| {
            let area = areas::get_penalty_area(taker).expand_by(player.size);
            if !area.contains(player.get_position()) {
                return player.get_position();
            }
            let mut point = area.project_to_edge(player.get_position());
            // A player who would end behind the goal line goes to the front of the area.
            if point.x.abs() >= pitch::HALF_LENGTH {
                point.x = area.get_front_corner(point).x;
            }
            point
        });
    }

    /// Moves one side, or with `None` both, away from the ball, and stops those who were moved.
    pub(super) fn clear_from_ball(&mut self, side: Option<Side>) {
        let goal_area_depth = pitch::HALF_LENGTH - pitch::GOAL_AREA_X;
        let is_illegal_defense = matches!(self.mode, PlayMode::IllegalDefense(_));
        let distance = if self.is_offense_indirect() || is_illegal_defense {
            goal_area_depth
        } else {
            pitch::SET_PLAY_DISTANCE
        };
        let allows_goal_line = matches!(
            self.mode,
            PlayMode::BackPass(_)
                | PlayMode::FoulCharge(_)
                | PlayMode::FoulPush(_)
                | PlayMode::IndirectFreeKick(_)
        );
        for _ in 0..MAX_CLEARING_PASSES {
            let (ball, mut moved) = (self.ball.position, false);
            for player in self.players.iter_mut().filter(|player| player.is_present) {
                let (point, radius) = (player.get_position(), distance + player.size);
                let exempt = side.is_some_and(|side| side != player.id.side)
                    || (allows_goal_line && point.x.abs() >= pitch::HALF_LENGTH);
                if !exempt && point.distance(ball) <= radius {
                    let circle = ClearanceCircle { ball, distance, radius, allows_goal_line };
                    player.motion = Motion::at_rest(circle.find_exit_point(point));
                    moved = true;
                }
            }
            if !moved {
                break;
            }
            self.resolve_collisions();
        }
    }
}

/// The circle around the ball that a player must leave.
struct ClearanceCircle {
    ball: Vector,
    /// From the ball to the player's surface, and to its centre.
    distance: f64,
    radius: f64,
    /// Whether a player on the goal line may be nearer.
    allows_goal_line: bool,
}

impl ClearanceCircle {
    /// The point radially away from the ball, adjusted for the corner, the goal line and
    /// [`PLAYER_BOUNDS`].
    fn find_exit_point(&self, start: Vector) -> Vector {
        let ball = self.ball;
        let opposite = |point: Vector| ball * 2.0 - point;
        let beyond =
            |point: Vector, limit: Vector| [point.x.abs() > limit.x, point.y.abs() > limit.y];
        let mut point = areas::project_to_circle(start, ball, self.radius + CLEARANCE_EPSILON);
        let cornered = beyond(ball, PLAYER_BOUNDS - Vector::new(self.distance, self.distance));
        if cornered == [true; 2] && beyond(point, pitch::CORNER) == [true; 2] {
            point = opposite(point);
        }
        if self.allows_goal_line && point.x.abs() > pitch::HALF_LENGTH && point.x != ball.x {
            let line = pitch::HALF_LENGTH.copysign(point.x);
            point = Vector::new(line, ball.lerp(point, (line - ball.x) / (point.x - ball.x)).y);
        }
        let swapped = |point: Vector| Vector::new(point.y, point.x);
        point = self.slide_along_bound(point, ball, PLAYER_BOUNDS.x);
        point = swapped(self.slide_along_bound(swapped(point), swapped(ball), PLAYER_BOUNDS.y));
        if beyond(point, PLAYER_BOUNDS) == [false; 2] { point } else { opposite(point) }
    }

    /// If the |x| of `point` exceeds `bound`, the nearer intersection of the circle with that
    /// bound.
    fn slide_along_bound(&self, point: Vector, ball: Vector, bound: f64) -> Vector {
        if point.x.abs() <= bound {
            return point;
        }
        let across = bound - ball.x.abs();
        let along =
            (self.radius * self.radius - across * across).max(0.0).sqrt() + CLEARANCE_EPSILON;
        Vector::new(bound.copysign(point.x), ball.y + along.copysign(point.y - ball.y))
    }
}

//! Compliance with the server's illegal-defence rule.
//!
//! The referee gives a free kick against a team that keeps `illegal_defense_number` players, the
//! goalie included, in the zone in front of its goal for `illegal_defense_duration` consecutive
//! cycles. The team therefore permits one player fewer to position itself in the zone. The others
//! enter it only to intercept or play the ball.

use super::context::BehaviorContext;
use crate::geometry::Vector;
use crate::rules::{ServerParams, TEAM_SIZE, UniformNumber, illegal_defense, pitch};

/// Metres outside the zone within which an excluded player counts as inside, to allow for
/// localisation error and inertia.
const DETECTION_MARGIN: f64 = 0.7;
/// Metres outside the zone at which an excluded player stands.
const STANDING_MARGIN: f64 = 1.5;
/// The rule applies with the ball in our half. The quota starts at this x of the ball, in metres.
const MAX_BALL_X: f64 = 10.0;
/// The ball position whose defence formation ranks the players. It is fixed, so that all players
/// compute the same ranking.
const RANKING_BALL: Vector = Vector::new(-pitch::PENALTY_AREA_X, 0.0);

/// Which players may position themselves in the zone.
pub(super) struct ZoneQuota<'a> {
    server: &'a ServerParams,
    is_permitted: [bool; TEAM_SIZE],
}

impl<'a> ZoneQuota<'a> {
    /// `None` if the rule is disabled, or the ball is far from our half. The goalie is always
    /// permitted; then come the players whose home positions are nearest to our goal.
    pub fn from_context(context: &BehaviorContext<'a>) -> Option<Self> {
        let (world, server) = (context.world, context.world.get_server_params());
        let defender_limit = illegal_defense::get_defender_limit(server)?;
        if world.ball.get_position().x > MAX_BALL_X {
            return None;
        }
        let home_positions =
            context.get_formation_positions(&context.tactics.defence, RANKING_BALL);
        let get_goal_distance =
            |player: &UniformNumber| home_positions[player.index()].distance(pitch::OUR_GOAL);
        let mut ranking: Vec<_> =
            UniformNumber::all().filter(|player| !world.our_team[*player].sent_off).collect();
        ranking.sort_by(|a, b| get_goal_distance(a).total_cmp(&get_goal_distance(b)));
        ranking.sort_by_key(|player| *player != world.our_team.goalie);
        ranking.truncate(defender_limit);
        let is_permitted = std::array::from_fn(|index| {
            let player = UniformNumber::from_index(index);
            player == world.our_team.goalie || ranking.contains(&player)
        });
        Some(Self { server, is_permitted })
    }

    /// Whether `player` is excluded from the zone and `position` is in it.
    pub fn forbids_position(&self, player: UniformNumber, position: Vector) -> bool {
        !self.is_permitted[player.index()] && illegal_defense::is_in_zone(position, self.server)
    }

    /// Whether `player` is excluded from the zone and must leave `position` at once.
    pub fn requires_exit(&self, player: UniformNumber, position: Vector) -> bool {
        !self.is_permitted[player.index()] && self.is_near_zone(position, DETECTION_MARGIN)
    }

    /// `target`, moved to the front of the zone if `player` may not stand there.
    pub fn restrict_target(&self, player: UniformNumber, target: Vector) -> Vector {
        if self.is_permitted[player.index()] || !self.is_near_zone(target, STANDING_MARGIN) {
            return target;
        }
        Vector::new(self.get_front_corner(STANDING_MARGIN).x, target.y)
    }

    /// A point just outside the edge that is nearest to `position`, a step towards `target`.
    pub fn get_exit_point(&self, position: Vector, target: Vector) -> Vector {
        /// Metres along the edge, at most.
        const MAX_STEP: f64 = 3.0;
        let corner = self.get_front_corner(STANDING_MARGIN);
        let next = position + (target - position).clamp_length(MAX_STEP);
        if corner.x - position.x <= corner.y - position.y.abs() {
            Vector::new(corner.x, next.y)
        } else {
            Vector::new(next.x, corner.y.copysign(position.y))
        }
    }

    fn is_near_zone(&self, position: Vector, margin: f64) -> bool {
        let corner = self.get_front_corner(margin);
        position.x < corner.x && position.y.abs() < corner.y
    }

    /// The corner at +x and +y of the zone, enlarged by `margin` metres.
    fn get_front_corner(&self, margin: f64) -> Vector {
        Vector::new(
            illegal_defense::get_zone_front_x(self.server) + margin,
            self.server.illegal_defense_width / 2.0 + margin,
        )
    }
}

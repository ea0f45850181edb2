//! Limits how often a defending player searches the opponents' next action.

use crate::geometry::Vector;
use crate::planner::{NextAction, Planner, find_threat};
use crate::rules::pitch;
use crate::world::WorldModel;

/// The ball's distance from our goal within which threats are searched, in metres.
const MAX_GOAL_DISTANCE: f64 = 48.0;
/// A player's distance from the ball within which it searches them, in metres.
const MAX_PLAYER_DISTANCE: f64 = 22.0;
/// Cycles for which a threat is kept, unless the next touch moves.
const SEARCH_PERIOD: u32 = 3;
/// The move of the next touch that invalidates a threat, in metres.
const MAX_TOUCH_SHIFT: f64 = 4.0;

/// One player's last search.
#[derive(Clone, Debug, Default)]
pub(crate) struct ThreatCache(Option<ThreatSearch>);

#[derive(Clone, Copy, Debug)]
struct ThreatSearch {
    cycle: u32,
    ball: Vector,
    threat: Option<NextAction>,
}

impl ThreatCache {
    /// The opponents' best action from their next touch at `ball` that this player could prevent.
    pub fn get_threat(
        &mut self,
        world: &WorldModel,
        planner: &Planner,
        ball: Vector,
    ) -> Option<NextAction> {
        if ball.distance(pitch::OUR_GOAL) > MAX_GOAL_DISTANCE
            || ball.distance(world.me.get_position()) > MAX_PLAYER_DISTANCE
            || !world.intercept_table.opponent.cycles.is_finite()
            || !planner.has_lookahead()
        {
            return None;
        }
        self.0.take_if(|search| {
            world.cycle - search.cycle >= SEARCH_PERIOD
                || search.ball.distance(ball) > MAX_TOUCH_SHIFT
        });
        let search = self.0.get_or_insert_with(|| ThreatSearch {
            cycle: world.cycle,
            ball,
            threat: find_threat(&planner.predictors, world),
        });
        search.threat
    }
}

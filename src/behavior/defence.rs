//! Defence in open play: one player blocks the dribbler, a second presses, and the others mark.
//!
//! Each player computes the whole assignment from its own world model, and executes its part.

use super::context::BehaviorContext;
use super::illegal_defense::ZoneQuota;
use super::interface::Behavior;
use super::offset::adjustment::adjust_target;
use super::offset::request::{Duty, OffsetRequest};
use super::output::BehaviorOutput;
use super::{marking, positioning};
use crate::geometry::simd::dispatch_simd;
use crate::geometry::{Vector, inverse_lerp};
use crate::rules::motion::Motion;
use crate::rules::{UniformNumber, pitch};
use crate::tactics::Role;
use crate::world::InterceptEstimate;
use crate::world::path_search::LinearPath;
use crate::world::reach::ReachModelBatch;

/// The blocker's urgency far from our goal.
const BLOCK_BASE_URGENCY: f64 = 0.6;
/// The urgency added near our goal.
const BLOCK_EXTRA_URGENCY: f64 = 0.4;
/// The x of the blocking point, in metres, at which the extra urgency starts.
const BLOCK_URGENCY_START_X: f64 = 20.0;
/// The x at which the extra urgency is complete.
const BLOCK_URGENCY_FULL_X: f64 = -10.0;
/// The presser's urgency.
const PRESS_URGENCY: f64 = 0.7;
/// Metres from the ball holder within which the presser has arrived.
const PRESS_RADIUS: f32 = 0.5;
/// Metres towards our goal that the presser aims ahead of the ball holder, per cycle of its run.
const PRESS_LEAD_PER_CYCLE: f64 = 0.3;

/// Blocks, presses or marks. It never falls through.
#[derive(Clone)]
pub(super) struct Defence;

impl Behavior for Defence {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let (world, settings) = (context.world, context.get_settings());
        let mut holder = world.intercept_table.opponent;
        if holder.cycles > settings.foresight {
            holder.point = world.ball.get_position();
        }
        let mut candidates = get_blocker_candidates(context, holder.point);
        let (blocker, block_point) = select_blocker(context, holder, &candidates);
        if blocker == world.uniform_number && context.may_touch_ball() {
            let danger = inverse_lerp(block_point.x, BLOCK_URGENCY_START_X, BLOCK_URGENCY_FULL_X);
            let power =
                context.select_dash_power(BLOCK_BASE_URGENCY + BLOCK_EXTRA_URGENCY * danger);
            let target =
                adjust_target(context, OffsetRequest::new(Duty::Block, block_point, holder.point));
            return Some(close_down(context, target, power));
        }
        candidates.remove_model(blocker);
        let (presser, cycles) = candidates.find_fastest(holder.point, PRESS_RADIUS);
        let is_pressing = cycles < holder.cycles.max(0.0) + settings.pressing_cycles;
        if is_pressing && presser == world.uniform_number && context.may_touch_ball() {
            let lead_distance = (PRESS_LEAD_PER_CYCLE * cycles).max(0.0);
            let target =
                holder.point + (pitch::OUR_GOAL - holder.point).to_unit_vector() * lead_distance;
            let target =
                adjust_target(context, OffsetRequest::new(Duty::Press, target, holder.point));
            return Some(close_down(context, target, context.select_dash_power(PRESS_URGENCY)));
        }
        let unavailable = [Some(blocker), is_pressing.then_some(presser)];
        Some(marking::mark_or_hold_position(context, holder.point, &unavailable, |target| target))
    }
}

/// The reach models of the field players who may block or press a ball holder at `holder_position`.
fn get_blocker_candidates(context: &BehaviorContext, holder_position: Vector) -> ReachModelBatch {
    /// Metres from the dribbler's path within which a player blocks it.
    const BLOCK_RADIUS: f64 = 0.5;
    /// Cycles of delay for each cycle since a teammate was observed.
    const DELAY_PER_UNSEEN_CYCLE: f64 = 0.15;
    /// Cycles of delay for a defender, since its leaving opens the defence line.
    const DEFENDER_DELAY: f64 = 1.0;
    /// Further cycles of delay for a defender when the ball holder is far from our goal.
    const DEFENDER_UPFIELD_DELAY: f64 = 4.0;
    /// The ball holder's x, in metres, at which that delay starts.
    const UPFIELD_START_X: f64 = -25.0;
    /// The x at which that delay is complete.
    const UPFIELD_FULL_X: f64 = 5.0;
    let world = context.world;
    let mut candidates = ReachModelBatch::from_team(
        &world.our_team,
        &world.rules,
        |uniform_number, track, model| {
            model.reach = BLOCK_RADIUS;
            model.delay += DELAY_PER_UNSEEN_CYCLE * f64::from(track.age);
            if context.get_teammate_role(uniform_number) == Role::Defender {
                model.delay += DEFENDER_DELAY
                    + DEFENDER_UPFIELD_DELAY
                        * inverse_lerp(holder_position.x, UPFIELD_START_X, UPFIELD_FULL_X);
            }
        },
    );
    candidates.remove_model(world.our_team.goalie);
    if let Some(quota) = ZoneQuota::from_context(context) {
        UniformNumber::all()
            .filter(|uniform_number| quota.forbids_position(*uniform_number, holder_position))
            .for_each(|uniform_number| candidates.remove_model(uniform_number));
    }
    candidates
}

/// The first player who can reach the path of a dribble at our goal, and the point that it reaches.
fn select_blocker(
    context: &BehaviorContext,
    holder: InterceptEstimate,
    candidates: &ReachModelBatch,
) -> (UniformNumber, Vector) {
    /// Cycles of the dribble that are searched.
    const MAX_DRIBBLE_CYCLES: u32 = 40;
    /// Metres from our goal line at which the dribble ends.
    const DRIBBLE_END_DEPTH: f64 = 2.0;
    /// Metres from that end within which the search stops.
    const DRIBBLE_END_RADIUS: f64 = 3.0;
    /// The fraction of its y that a dribbler keeps, since it follows the wing before it cuts in.
    const WING_Y_RATIO: f64 = 0.6;
    /// The x, in metres, at which it starts to cut in.
    const CUT_IN_START_X: f64 = -20.0;
    /// The x from which it heads for the centre of the goal.
    const CUT_IN_FULL_X: f64 = -42.0;
    let start = holder.point;
    let end = Vector::new(
        -pitch::HALF_LENGTH + DRIBBLE_END_DEPTH,
        start.y * WING_Y_RATIO * inverse_lerp(start.x, CUT_IN_FULL_X, CUT_IN_START_X),
    );
    let velocity = (end - start).to_unit_vector() * context.get_settings().dribbler_speed;
    let (dribble, length) =
        (Motion { position: start, velocity }, start.distance(end) - DRIBBLE_END_RADIUS);
    dispatch_simd!(|simd| {
        let mut path = LinearPath::new(simd, dribble, 1.0, |_| length, MAX_DRIBBLE_CYCLES);
        path.delay_start(holder.cycles.max(0.0));
        let (index, arrival) = path.find_first_arrival(simd, candidates);
        (UniformNumber::from_index(index), path.get_point(arrival.step))
    })
}

/// Runs to `target` with dash `power`, and there faces the ball in order to tackle.
pub(super) fn close_down(context: &BehaviorContext, target: Vector, power: f64) -> BehaviorOutput {
    /// Metres from `target` within which the player has arrived.
    const ARRIVAL_TOLERANCE: f64 = 0.35;
    let world = context.world;
    let next_ball = world.ball.get_position() + world.ball.motion.velocity;
    let command = positioning::move_to(context, target, power, ARRIVAL_TOLERANCE, next_ball);
    BehaviorOutput::watch_ball(world, command)
}

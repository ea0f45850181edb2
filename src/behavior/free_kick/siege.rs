//! The siege formation at a free kick of the match policy: players advance to the opponents'
//! defence line.

use crate::behavior::context::BehaviorContext;
use crate::behavior::interface::Behavior;
use crate::behavior::output::BehaviorOutput;
use crate::behavior::phase;
use crate::behavior::policy::FreeKickMethod;
use crate::behavior::positioning::{self, PositioningWeights};
use crate::behavior::support::PassOrigin;
use crate::geometry::Vector;
use crate::rules::{PlayMode, pitch};
use crate::tactics::HomePositions;

/// Cycles after the kick for which the formation is kept, unless the ball is lost first.
const DURATION_AFTER_KICK: u32 = 35;
/// The x of the offside line, in metres, that the formation assumes. Home positions move back by
/// as much as the actual line is higher.
const REFERENCE_OFFSIDE_LINE: f64 = 47.0;
/// Metres of additional onside margin, since the defence may step up during the kick.
const EXTRA_ONSIDE_MARGIN: f64 = 0.5;
/// Metres from its target within which a player has arrived.
const POSITION_TOLERANCE: f64 = 0.8;
/// The urgency of the run, from 0 to 1.
const URGENCY: f64 = 0.9;
/// The weight of the goal's direction against the ball's in the body direction, for a quick shot.
const GOAL_FACING_WEIGHT: f64 = 2.85;
/// Tuned on free kicks against varied defences. Players stand closer together than in open play,
/// so that they outnumber the markers near the goal.
const WEIGHTS: PositioningWeights = PositioningWeights {
    search_radius: 3.9,
    lane_weight: 3.25,
    space_weight: 1.0,
    advance_weight: 0.8,
    home_distance_cost: 1.2,
    movement_cost: 0.55,
    min_teammate_distance: 4.4,
    evasion_step: Some(1.4),
};

/// Moves to a receiving position of the siege formation. Falls through for a player whose home
/// position is in our half.
#[derive(Clone, Debug, Default)]
pub(in crate::behavior) struct Siege {
    remaining_cycles: u32,
}

impl Behavior for Siege {
    fn observe(&mut self, context: &mut BehaviorContext) {
        let world = context.world;
        let is_ball_lost = world.intercept_table.opponent.cycles < 0.0
            && world.intercept_table.get_our_earliest().cycles > 0.0;
        self.remaining_cycles = if is_siege_due(context) {
            DURATION_AFTER_KICK
        } else if world.referee.mode == PlayMode::PlayOn && !is_ball_lost {
            self.remaining_cycles.saturating_sub(1)
        } else {
            0
        };
    }

    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        if self.remaining_cycles == 0 {
            return None;
        }
        let (origin, index) =
            (PassOrigin::from_world(context.world)?, context.world.uniform_number.index());
        if context.get_formation_positions(&context.tactics.siege, origin.ball)[index].x <= 0.0 {
            return None;
        }
        let home = get_siege_positions(context, origin.ball, origin.offside_line)[index];
        Some(move_to_receive(context, &origin, home, None))
    }
}

/// Whether our free kick is due within the range of the match policy.
pub(in crate::behavior) fn is_siege_due(context: &BehaviorContext) -> bool {
    phase::is_policy_free_kick(context.world, context.get_settings())
        && context.free_kick_policy.method == FreeKickMethod::Match
}

/// The home positions of the siege formation, by uniform number.
pub(in crate::behavior) fn get_siege_positions(
    context: &BehaviorContext,
    ball: Vector,
    offside_line: f64,
) -> HomePositions {
    let retreat = (REFERENCE_OFFSIDE_LINE - (offside_line - EXTRA_ONSIDE_MARGIN)).max(0.0);
    let positions = context.get_formation_positions(&context.tactics.siege, ball);
    positions.map(|home| Vector::new(home.x - retreat, home.y))
}

/// Moves to an open position near `home` at a set play, and there faces the goal. `search_radius`
/// replaces that of the siege.
pub(in crate::behavior) fn move_to_receive(
    context: &BehaviorContext,
    origin: &PassOrigin,
    home: Vector,
    search_radius: Option<f64>,
) -> BehaviorOutput {
    let (world, position) = (context.world, context.world.me.get_position());
    let (ball, offside_line) = (origin.ball, origin.offside_line - EXTRA_ONSIDE_MARGIN);
    let search_radius = search_radius.unwrap_or(WEIGHTS.search_radius);
    let evasion_step = WEIGHTS.evasion_step.map(|step| step.min(search_radius));
    let weights = PositioningWeights { search_radius, evasion_step, ..WEIGHTS };
    let target =
        positioning::select_receiving_position(context, &weights, ball, home, offside_line);
    let tolerance =
        positioning::get_offside_tolerance(context, offside_line).unwrap_or(POSITION_TOLERANCE);
    let face_target = position
        + (ball - position).to_unit_vector()
        + (pitch::THEIR_GOAL - position).to_unit_vector() * GOAL_FACING_WEIGHT;
    let power = context.select_dash_power(URGENCY);
    BehaviorOutput::new(world, positioning::move_to(context, target, power, tolerance, face_target))
}

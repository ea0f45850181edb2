//! Holds and clearances: the root actions that remain when no other is admitted.

use super::generator::Generator;
use super::touch::compute_max_speeds;
use crate::geometry::{Vector, inverse_lerp};
use crate::planner::interception::approximate_logistic;
use crate::planner::{Action, ActionKind, Context, InterceptionEstimate, State};
use crate::rules::motion::Motion;
use crate::rules::pitch;
use crate::skills::kick::Placement;
use crate::world::InterceptEstimate;
use crate::world::directions::DIRECTIONS;

/// The probability of losing a held ball that an opponent can reach.
const HOLD_LOSS_RATE: f64 = 0.7;
/// The fraction by which a hold's chance falls with an opponent at the ball, because the next
/// decision is then under more pressure.
const MAX_PRESSURE_PENALTY: f64 = 0.12;
/// An opponent's time to the ball below which it exerts pressure, in cycles.
const PRESSURE_CYCLES: f64 = 4.0;
/// The risk that one free cycle is worth in the choice of a placement.
const FREE_CYCLE_WEIGHT: f64 = 0.01;
/// The risk that a slower ball or one further forward is worth, per metre.
const CONTROL_WEIGHT: f64 = 0.004;

/// The maximum chance of a clearance.
const MAX_RECOVERY_CHANCE: f64 = 0.5;
/// The logistic scale of our lead in reaching a cleared ball, in cycles.
const RECOVERY_LOGISTIC_SCALE: f32 = 2.0;
/// The x of a unit direction below which a clearance counts as backwards.
const MIN_FORWARD_X: f64 = -0.3;
/// The minimum speed of a clearance, in metres per cycle.
const MIN_CLEARANCE_SPEED: f64 = 1.0;
/// The minimum distance of a clearance's target, in metres, so that it defines a direction.
const MIN_CLEARANCE_DISTANCE: f64 = 1.0;
/// The maximum duration assigned to a clearance, in cycles.
const MAX_CLEARANCE_CYCLES: f64 = 20.0;

/// Shields the ball for one cycle at the safest point of the kickable area.
pub(super) struct HoldGenerator;

impl Generator for HoldGenerator {
    fn generate(&self, context: &Context, state: &State, actions: &mut Vec<Action>) {
        if !state.is_root() || state.restrictions.must_release || state.restrictions.no_waiting {
            return;
        }
        let compute_free_cycles = |point: Vector| state.opponents.compute_min_cycles(point) - 1.0;
        // At equal risk, prefer a ball that is far from opponents, slow and forward.
        let compute_cost = |placement: &Placement| {
            let forward_offset = (placement.point - context.kicker.kinematics.motion.position).x;
            placement.risk
                - FREE_CYCLE_WEIGHT * compute_free_cycles(placement.point).min(PRESSURE_CYCLES)
                + CONTROL_WEIGHT * (placement.velocity.length() - forward_offset)
        };
        let best_placement = context
            .kicker
            .iter_placements(&context.decision.their_team)
            .map(|placement| (placement, compute_cost(&placement)))
            .min_by(|(_, left), (_, right)| left.total_cmp(right));
        let Some((Placement { velocity, point, risk }, _)) = best_placement else { return };
        let free_cycles = compute_free_cycles(point).max(0.0);
        let chance = (1.0 - HOLD_LOSS_RATE * risk)
            * (1.0 - MAX_PRESSURE_PENALTY * inverse_lerp(free_cycles, PRESSURE_CYCLES, 0.0));
        let trajectory = state.flight(context, velocity, 1, false);
        let (kind, estimate) =
            (ActionKind::Hold, InterceptionEstimate::from_chance(chance, point, free_cycles));
        actions.push(state.action(context, kind, state.holder, point, &trajectory, estimate));
    }
}

/// Kicks the ball at maximum speed, without a receiver.
pub(super) struct ClearanceGenerator;

impl Generator for ClearanceGenerator {
    fn generate(&self, context: &Context, state: &State, actions: &mut Vec<Action>) {
        let is_goalie = state.holder == context.decision.our_team.goalie;
        let is_pressed = || state.opponents.compute_min_cycles(state.ball) < PRESSURE_CYCLES;
        if !state.is_root() || !(is_goalie || state.restrictions.must_release || is_pressed()) {
            return;
        }
        let mut teammates = state.teammates.clone();
        teammates.remove_model(state.holder);
        let decay = context.rules.server.ball_decay;
        let half_step = (DIRECTIONS[0] + DIRECTIONS[1]).to_unit_vector();
        let directions = DIRECTIONS
            .into_iter()
            .flat_map(|direction| [direction, direction.to_global_frame(half_step)]);
        for direction in directions {
            let velocity = direction * compute_max_speeds(context, state, direction).one_touch;
            let ball = Motion { position: state.ball, velocity }.apply_inertia(decay);
            // From a set play in the opponents' corner, only backward kicks stay on the pitch.
            let is_backward = direction.x < MIN_FORWARD_X && state.ball.x < pitch::PENALTY_AREA_X;
            if is_backward
                || velocity.length() < MIN_CLEARANCE_SPEED
                || !pitch::contains(ball.position, 0.0)
            {
                continue;
            }
            let teammate = InterceptEstimate::from_reach_models(ball, decay, &teammates);
            let opponent = InterceptEstimate::from_reach_models(ball, decay, &state.opponents);
            let earliest = if teammate.cycles < opponent.cycles { teammate } else { opponent };
            let logit = (opponent.cycles - teammate.cycles) as f32 / RECOVERY_LOGISTIC_SCALE;
            let chance = if pitch::contains(earliest.point, 0.0) {
                MAX_RECOVERY_CHANCE * f64::from(approximate_logistic(logit))
            } else {
                0.0
            };
            let end_point = pitch::clamp_point(opponent.point, 0.0)
                .lerp(earliest.point, if chance > 0.0 { 1.0 } else { 0.0 });
            let steps = earliest.cycles.clamp(1.0, MAX_CLEARANCE_CYCLES) as u32;
            let trajectory = state.flight(context, velocity, steps, false);
            let distance = end_point.distance(state.ball).max(MIN_CLEARANCE_DISTANCE);
            let target = state.ball + direction * distance;
            let (kind, estimate) =
                (ActionKind::Clear, InterceptionEstimate::from_chance(chance, end_point, 0.0));
            actions.push(state.action(context, kind, state.holder, target, &trajectory, estimate));
        }
    }
}

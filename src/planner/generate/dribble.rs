//! Dribbles: a kick ahead, and a run to the ball.

use super::batch::CandidateBatch;
use super::generator::Generator;
use crate::geometry::Vector;
use crate::geometry::simd::iter_set_bits;
use crate::planner::{Action, ActionKind, BallTrajectory, Context, MAX_BALL_STEPS, State};
use crate::rules::pitch;
use crate::world::directions::DIRECTIONS;

/// The distances that the player runs between touches at the root, in metres, ascending.
const ROOT_LENGTHS: [f64; 4] = [2.2, 4.2, 7.5, 13.0];
/// The same in a predicted state.
const PREDICTED_LENGTHS: [f64; 2] = [4.2, 7.5];
/// The number of lengths, from the shortest, that are tried backwards.
const BACKWARD_LENGTH_COUNT: usize = 2;
/// The x of a unit direction below which it counts as backwards.
const MIN_FORWARD_X: f64 = -0.1;
/// The ball's distance ahead of the player at the next touch, in metres.
const BALL_FORWARD_OFFSET: f64 = 0.65;
/// The ball's distance to the side of the player at the next touch, in metres.
const BALL_LATERAL_OFFSET: f64 = 0.4;
/// Added to the running time before it is rounded down, in cycles.
const RUN_CYCLES_ROUNDING: f64 = 0.6;
/// The minimum distance of a target from the pitch's edge, in metres.
const PITCH_MARGIN: f64 = 1.0;

pub(super) struct DribbleGenerator;

impl Generator for DribbleGenerator {
    fn generate(&self, context: &Context, state: &State, actions: &mut Vec<Action>) {
        let Some(mut holder) = state.teammates.get(state.holder) else { return };
        let (decision, kicker) = (context.decision, &context.kicker);
        let is_goalie =
            state.holder == decision.our_team.goalie && decision.our_team.iter_known().count() > 1;
        if state.restrictions.must_release || is_goalie {
            return;
        }
        holder.reach = BALL_FORWARD_OFFSET;
        if state.holder == decision.ball_holder {
            holder.speed *= decision.sustainable_speed_ratio;
        }
        let is_root = state.is_root();
        let lengths = if is_root { &ROOT_LENGTHS[..] } else { &PREDICTED_LENGTHS[..] };
        let mut directions = [holder.heading; DIRECTIONS.len() + 1];
        directions[..DIRECTIONS.len()].copy_from_slice(&DIRECTIONS);
        // One bit for each direction that is still tried.
        let (mut direction_mask, mut backward_mask) = (0_u64, 0);
        for (index, direction) in directions.iter().enumerate() {
            let is_backward = direction.x < MIN_FORWARD_X;
            let is_tried = is_root || (!is_backward && index < DIRECTIONS.len());
            direction_mask |= u64::from(is_tried) << index;
            backward_mask |= u64::from(is_backward) << index;
        }
        let mut batch = CandidateBatch::new();
        for (length_index, &length) in lengths.iter().enumerate() {
            if length_index == BACKWARD_LENGTH_COUNT {
                direction_mask &= !backward_mask;
            }
            // If a dribble fails, so does a longer one in the same direction.
            let (mut success_mask, mut skipped_mask) = (0, 0);
            let mut accept = |trajectory: &BallTrajectory,
                              (index, target): (usize, Vector),
                              estimate| {
                let (kind, receiver) = (ActionKind::Dribble, state.holder);
                actions.push(state.action(context, kind, receiver, target, trajectory, estimate));
                success_mask |= 1 << index;
            };
            for index in iter_set_bits(direction_mask) {
                let direction = directions[index];
                // The ball stays on its current side of the player, to avoid a collision.
                let lateral_offset = direction.to_perpendicular()
                    * BALL_LATERAL_OFFSET.copysign(direction.cross(state.ball - holder.position));
                let run_target = holder.position + direction * length;
                let target = run_target + lateral_offset;
                let steps = 1 + (holder.cycles_to(run_target) + RUN_CYCLES_ROUNDING) as u32;
                let velocity =
                    (target - state.ball) / context.rolled[(steps as usize).min(MAX_BALL_STEPS)];
                if is_root
                    && (velocity.distance(kicker.ball.velocity) > context.max_kick_acceleration
                        || kicker.would_collide(velocity))
                {
                    skipped_mask |= 1 << index;
                } else if pitch::contains(target, PITCH_MARGIN) {
                    let trajectory = state.build_dribble_trajectory(context, velocity, steps);
                    batch.add_candidate(
                        (trajectory, (index, target)),
                        &state.opponents,
                        &mut accept,
                    );
                }
            }
            batch.flush_candidates(&state.opponents, &mut accept);
            direction_mask = success_mask | skipped_mask;
        }
    }
}

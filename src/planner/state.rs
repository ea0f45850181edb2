//! The predicted state of the match after a sequence of actions.

use super::action::{Action, ActionKind};
use super::context::Context;
use super::decision_state::Restrictions;
use super::interception::{BallTrajectory, InterceptionEstimate, OpponentResponseModel};
use crate::geometry::{Vector, inverse_lerp};
use crate::rules::motion::Motion;
use crate::rules::{UniformNumber, offside, pitch};
use crate::world::PlayerTrack;
use crate::world::reach::{ReachModel, ReachModelBatch};

/// The maximum observation age of a teammate that can receive a pass, in cycles.
const MAX_RECEIVER_AGE: u32 = 10;
/// The position assumed for an opposing goalie that has not been observed.
pub(super) const UNOBSERVED_GOALIE_POSITION: Vector = Vector::new(50.0, 0.0);
/// The observation age assumed for that goalie, in cycles.
const UNOBSERVED_GOALIE_AGE: u32 = 10;

/// The fraction of the ball's displacement by which a formation shifts, in x and in y.
const FORMATION_SHIFT_RATIO: Vector = Vector::new(0.55, 0.25);
/// The fraction of top speed at which players other than the presser reposition.
const REPOSITION_SPEED_RATIO: f64 = 0.6;
/// The cycles before players react to a pass. Those near a dribbler are already moving.
const PASS_REACTION_CYCLES: f64 = 1.2;
/// The minimum distance of an opponent from the ball after a successful action, in metres.
const MIN_OPPONENT_DISTANCE: f64 = 1.7;
/// The distance of the presser's target from the ball, towards the goal, in metres.
const BLOCK_DISTANCE: f64 = 1.5;
/// The distance of the goalie's target from the centre of its goal, in metres.
const GOALIE_DISTANCE: f64 = 3.0;
/// The distance from their goal line at which defenders stop retreating, in metres.
const DEFENDER_GOAL_LINE_MARGIN: f64 = 5.0;
/// The minimum distance of a teammate's target from the pitch's edge, in metres.
const TEAMMATE_PITCH_MARGIN: f64 = 3.0;
/// The minimum distance of a teammate's target from the offside line, in metres.
const TEAMMATE_OFFSIDE_MARGIN: f64 = 1.0;

/// The opponents' head start against any kick, in cycles. They observe a kick only after the
/// ball's first step, but may already be moving.
const BASE_HEAD_START: f64 = 0.3;
/// Added for a first touch, which gives them a cycle without revealing the direction.
const FIRST_TOUCH_HEAD_START: f64 = 0.5;
/// Added in a predicted state: they are already running, and the search selects for optimistic
/// prediction errors.
const PREDICTED_STATE_HEAD_START: f64 = 0.3;
/// Added for a dribble: opponents near a dribbler are already running towards it.
const DRIBBLE_HEAD_START: f64 = 0.3;
/// The reach that a tackle adds against the slow ball of a dribble, in metres.
const DRIBBLE_TACKLE_REACH: f64 = 0.25;
/// The growth of the uncertainty scale per cycle of prediction.
const UNCERTAINTY_PER_CYCLE: f64 = 0.03;

/// The distance from the goal at which goal openness falls to 0, in metres.
const MAX_OPENNESS_DISTANCE: f64 = 24.0;
/// The distance from the goal within which goal openness can be 1, in metres.
const FULL_OPENNESS_DISTANCE: f64 = 8.0;
/// The absolute y of the two shooting lanes' ends on the goal line, in metres.
const LANE_TARGET_Y: f64 = 6.0;
/// The distance from a shooting lane within which an opponent blocks it, in metres.
const BLOCKED_LANE_DISTANCE: f64 = 1.0;
/// The distance from a shooting lane from which an opponent has no effect, in metres.
const OPEN_LANE_DISTANCE: f64 = 4.0;

/// The ball and the players at a node of the search.
#[derive(Clone, Debug)]
pub struct State {
    /// The number of actions since the root.
    pub depth: u32,
    /// The teammate that has the ball.
    pub holder: UniformNumber,
    /// The ball's position.
    pub ball: Vector,
    /// The cycles since the root.
    pub elapsed_cycles: f64,
    /// The ball holder and its possible receivers.
    pub teammates: ReachModelBatch,
    /// The known opponents.
    pub opponents: ReachModelBatch,
    /// The opposing goalie.
    pub their_goalie: UniformNumber,
    /// The constraints on the next action. Only the root has any.
    pub restrictions: Restrictions,
}

impl State {
    /// The root state of a search.
    pub fn create_root(context: &Context) -> Self {
        let Context { decision, rules, .. } = context;
        let mut teammates = ReachModelBatch::from_team(&decision.our_team, rules, |_, _, _| {});
        for (number, track) in decision.our_team.iter_known() {
            // The goalie may not catch a back pass, which can therefore become an own goal.
            if number != decision.ball_holder
                && (track.age > MAX_RECEIVER_AGE || number == decision.our_team.goalie)
            {
                teammates.remove_model(number);
            }
        }
        let mut opponents = decision.their_team.clone();
        let their_goalie = opponents.goalie;
        if !opponents[their_goalie].is_known() && !opponents[their_goalie].sent_off {
            let track = PlayerTrack::from_exact_state(
                Motion::at_rest(UNOBSERVED_GOALIE_POSITION),
                Vector::ZERO,
                None,
            );
            opponents[their_goalie] = PlayerTrack { age: UNOBSERVED_GOALIE_AGE, ..track };
        }
        Self {
            depth: 0,
            holder: decision.ball_holder,
            ball: decision.ball.position,
            elapsed_cycles: 0.0,
            teammates,
            opponents: ReachModelBatch::from_opponents(&opponents, rules),
            their_goalie,
            restrictions: decision.restrictions,
        }
    }

    /// Whether this is the observed state and not a predicted one.
    pub fn is_root(&self) -> bool {
        self.depth == 0
    }

    /// The x beyond which a receiver is offside.
    pub fn estimate_offside_line(&self) -> f64 {
        let field_players =
            self.opponents.iter_models().filter(|(number, _)| *number != self.their_goalie);
        offside::estimate_line(self.ball.x, field_players.map(|(_, model)| model.position.x))
    }

    /// The state after `action` has succeeded, with the players not yet moved.
    pub(super) fn advance_ball(&self, action: &Action) -> Self {
        Self {
            depth: self.depth + 1,
            holder: action.receiver,
            ball: action.target,
            elapsed_cycles: self.elapsed_cycles + action.cycles,
            restrictions: Restrictions::default(),
            ..self.clone()
        }
    }

    /// The state after `action` has succeeded, with the players moved by fixed rules. The features
    /// of later actions that precede `action_value` are defined on it.
    pub fn predict_successor(&self, action: &Action) -> Self {
        let reaction_cycles = if action.kind.is_pass() { PASS_REACTION_CYCLES } else { 0.0 };
        let run_cycles = (action.cycles - reaction_cycles).max(0.0);
        let mut next = self.advance_ball(action);
        self.predict_opponents(action, run_cycles, &mut next.opponents);
        let max_x = next.estimate_offside_line() - TEAMMATE_OFFSIDE_MARGIN;
        self.predict_teammates(action, run_cycles, max_x, &mut next.teammates);
        next
    }

    fn compute_formation_shift(&self, action: &Action) -> Vector {
        let displacement = action.target - self.ball;
        Vector::new(
            displacement.x * FORMATION_SHIFT_RATIO.x,
            displacement.y * FORMATION_SHIFT_RATIO.y,
        )
    }

    /// The goalie covers the goal, the fastest opponent blocks, and the others shift.
    fn predict_opponents(&self, action: &Action, run_cycles: f64, predicted: &mut ReachModelBatch) {
        let (ball, shift) = (action.target, self.compute_formation_shift(action));
        let goal_direction = (pitch::THEIR_GOAL - ball).to_unit_vector();
        let block_point = ball + goal_direction * BLOCK_DISTANCE;
        let (presser, _) = self.opponents.find_fastest(block_point, 0.0);
        for (number, model) in self.opponents.iter_models() {
            let start = model.position;
            let (target, speed_ratio) = if number == self.their_goalie {
                (pitch::THEIR_GOAL - goal_direction * GOALIE_DISTANCE, REPOSITION_SPEED_RATIO)
            } else if number == presser {
                (block_point, 1.0)
            } else {
                // A defender that the ball has passed retreats to the ball's x.
                let x = (start.x + shift.x).max(ball.x.min(start.x + (ball.x - self.ball.x)));
                let x = x.min(pitch::HALF_LENGTH - DEFENDER_GOAL_LINE_MARGIN);
                (Vector::new(x, start.y + shift.y), REPOSITION_SPEED_RATIO)
            };
            let mut position =
                start + (target - start).clamp_length(model.speed * speed_ratio * run_cycles);
            if position.distance_squared(ball) < MIN_OPPONENT_DISTANCE * MIN_OPPONENT_DISTANCE {
                position = ball + (start - ball).to_unit_vector() * MIN_OPPONENT_DISTANCE;
            }
            let (heading, delay) =
                ((ball - position).to_unit_vector(), (model.delay - action.cycles).max(0.0));
            predicted.set_model(number, &ReachModel { position, heading, delay, ..model });
        }
    }

    /// The receiver is at the ball, and the others shift, up to `max_x`.
    fn predict_teammates(
        &self,
        action: &Action,
        run_cycles: f64,
        max_x: f64,
        predicted: &mut ReachModelBatch,
    ) {
        let (ball, shift) = (action.target, self.compute_formation_shift(action));
        for (number, model) in self.teammates.iter_models() {
            let start = model.position;
            let model = if number == action.receiver {
                let is_direct = action.kind == ActionKind::DirectPass;
                let heading = if is_direct { pitch::THEIR_GOAL - ball } else { ball - start }
                    .to_unit_vector();
                ReachModel { position: ball, heading, delay: 0.0, ..model }
            } else {
                let mut target = pitch::clamp_point(start + shift, TEAMMATE_PITCH_MARGIN);
                target.x = target.x.min(max_x);
                let max_distance = model.speed * REPOSITION_SPEED_RATIO * run_cycles;
                let position = start + (target - start).clamp_length(max_distance);
                let delay = (model.delay - action.cycles).max(0.0);
                ReachModel { position, heading: Vector::ZERO, delay, ..model }
            };
            predicted.set_model(number, &model);
        }
    }

    /// The trajectory of a pass that is kicked to `velocity` and received after `steps`.
    pub fn flight(
        &self,
        context: &Context,
        velocity: Vector,
        steps: u32,
        two_touches: bool,
    ) -> BallTrajectory {
        BallTrajectory {
            origin: self.ball,
            velocity,
            decay: context.rules.server.ball_decay,
            steps,
            head_start: BASE_HEAD_START
                + if two_touches { FIRST_TOUCH_HEAD_START } else { 0.0 }
                + if self.is_root() { 0.0 } else { PREDICTED_STATE_HEAD_START },
            tackle_reach: 0.0,
            uncertainty_scale: 1.0 + UNCERTAINTY_PER_CYCLE * self.elapsed_cycles,
            response: OpponentResponseModel::PASS,
        }
    }

    /// The trajectory of a dribble that is kicked to `velocity` and touched again after `steps`.
    pub fn build_dribble_trajectory(
        &self,
        context: &Context,
        velocity: Vector,
        steps: u32,
    ) -> BallTrajectory {
        let pass = self.flight(context, velocity, steps, false);
        BallTrajectory {
            head_start: pass.head_start + DRIBBLE_HEAD_START,
            tackle_reach: DRIBBLE_TACKLE_REACH,
            response: OpponentResponseModel::DRIBBLE,
            ..pass
        }
    }

    /// Builds the one-touch action that sends the ball along `trajectory` to `receiver` at
    /// `target`, with the outcome in `estimate`.
    pub fn action(
        &self,
        context: &Context,
        kind: ActionKind,
        receiver: UniformNumber,
        target: Vector,
        trajectory: &BallTrajectory,
        estimate: InterceptionEstimate,
    ) -> Action {
        let goal_distance = target.distance(pitch::THEIR_GOAL);
        let (observation_age, cover_count) = if self.is_root() {
            let offset = target - context.kicker.kinematics.motion.position;
            let loss_distance = estimate.loss_point.distance(pitch::OUR_GOAL);
            (
                context.decision.direction_ages.get_age(offset),
                self.teammates.count_within_radius(pitch::OUR_GOAL, loss_distance as f32),
            )
        } else {
            (0.0, 0.0)
        };
        let is_shot = kind == ActionKind::Shot;
        Action {
            kind,
            actor: self.holder,
            receiver,
            origin: self.ball,
            target,
            speed: trajectory.velocity.length(),
            two_touches: false,
            cycles: trajectory.steps.into(),
            chance: estimate.chance,
            calibrated_probability: estimate.calibrated_probability,
            loss_point: estimate.loss_point,
            free_cycles: estimate.free_cycles,
            observation_age,
            goal_openness: if is_shot {
                0.0
            } else {
                self.compute_goal_openness(target, goal_distance)
            },
            defender_count: self
                .opponents
                .count_within_radius(pitch::THEIR_GOAL, goal_distance as f32),
            cover_count,
            prediction: None,
        }
    }

    /// The quality of the better shooting lane from `point`, against this state's opponents.
    fn compute_goal_openness(&self, point: Vector, goal_distance: f64) -> f64 {
        if goal_distance > MAX_OPENNESS_DISTANCE {
            return 0.0;
        }
        let [left_distance, right_distance] = [-LANE_TARGET_Y, LANE_TARGET_Y].map(|y| {
            self.opponents.compute_segment_distance(point, Vector::new(pitch::HALF_LENGTH, y))
        });
        inverse_lerp(goal_distance, MAX_OPENNESS_DISTANCE, FULL_OPENNESS_DISTANCE)
            * inverse_lerp(
                left_distance.max(right_distance),
                BLOCKED_LANE_DISTANCE,
                OPEN_LANE_DISTANCE,
            )
    }
}

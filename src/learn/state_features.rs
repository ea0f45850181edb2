//! The features of the true state in which the value function is linear.

use ndarray::Array1;

use crate::geometry::{Vector, to_indicator};
use crate::planner::{
    self, Action, ActionKind, Context, DecisionState, InterceptionEstimate, State, compute_advance,
};
use crate::protocol::Frame;
use crate::rules::{PlayMode, PlayerId, Rules, Side, TEAM_SIZE, pitch};
use crate::world::reach::ReachModelBatch;

pub(super) const FEATURE_COUNT: usize = 35;
/// The keys of the stored weights, in the order of [`FeatureVector`].
pub(super) const FEATURE_NAMES: [&str; FEATURE_COUNT] = [
    "ball",
    "advance",
    "near",
    "close",
    "danger",
    "wing",
    "freedom",
    "freedom_near",
    "opening",
    "opening_freedom",
    "bypassed",
    "breakthrough",
    "breakthrough_near",
    "attackers_near",
    "exposed",
    "shot",
    "shot_squared",
    "shot_near",
    "shot_close",
    "shot_opening",
    "shot_breakthrough",
    "team_advance",
    "opponents_retreat",
    "numbers",
    "numbers_near",
    "best_advance",
    "best_near",
    "best_close",
    "best_opening",
    "best_breakthrough",
    "safest_pass",
    "safest_pass_near",
    "uncovered",
    "restart",
    "restart_near",
];
pub(super) type FeatureVector = [f64; FEATURE_COUNT];

/// The features of a state in which one team has the ball.
#[derive(Clone, Copy, Debug)]
pub struct StateFeatures {
    /// The team in possession.
    pub(super) side: Side,
    pub(super) features: FeatureVector,
}

impl StateFeatures {
    /// Computes the features of `frame`. Returns `None` if the ball is kickable for neither team or
    /// for both, or if play is stopped without a restart.
    pub fn from_frame(frame: &Frame, rules: &Rules) -> Option<Self> {
        /// Teammates within this distance of the opponent's goal are attackers, in metres.
        const ATTACK_RADIUS: f32 = 20.0;
        /// The radius around the ball for the numerical advantage, in metres.
        const ADVANTAGE_RADIUS: f32 = 12.0;
        let restart_side = frame.mode.get_awarded_side();
        let holder = find_possessor(frame, rules)?;
        let decision_state = DecisionState::from_frame(frame, holder);
        let context = Context::new(&decision_state, rules);
        let state = State::create_root(&context);
        let free_space = state.opponents.find_fastest(state.ball, 0.0).1.max(0.0);
        let interception = InterceptionEstimate::from_chance(1.0, state.ball, free_space);
        let hold = state.action(
            &context,
            ActionKind::Hold,
            holder.uniform_number,
            state.ball,
            &state.flight(&context, Vector::ZERO, 0, false),
            interception,
        );
        let (near, restart) =
            (hold.compute_attack_proximity(), to_indicator(restart_side.is_some()));
        let in_play = 1.0 - restart;
        let freedom = in_play * hold.compute_freedom();
        let mut actions = Vec::new();
        if restart_side.is_none() {
            for generator in planner::create_standard_generators() {
                generator.generate(&context, &state, &mut actions);
            }
        }
        let get_max_expectation = |get_value: &dyn Fn(&Action) -> f64| {
            actions.iter().map(|action| action.chance * get_value(action)).fold(0.0, f64::max)
        };
        let shot = get_max_expectation(&|action| to_indicator(action.kind == ActionKind::Shot));
        // Follow-up actions are weighted by the probability that the best shot fails.
        let get_best_follow_up = |get_value: fn(&Action) -> f64| {
            (1.0 - shot)
                * get_max_expectation(&|action| {
                    to_indicator(action.kind.allows_successor()) * get_value(action)
                })
        };
        let safest_pass = get_best_follow_up(|action| to_indicator(action.kind.is_pass()));
        let mean_advance = |models: &ReachModelBatch| {
            models.iter_models().map(|(_, model)| compute_advance(model.position)).sum::<f64>()
                / TEAM_SIZE as f64
        };
        let count_advantage = |radius| {
            state.teammates.count_within_radius(state.ball, radius)
                - state.opponents.count_within_radius(state.ball, radius)
        };
        let features = [
            1.0,
            compute_advance(hold.target),
            near,
            in_play * hold.compute_shot_proximity(),
            hold.compute_own_goal_proximity(),
            hold.target.y.abs() / pitch::HALF_WIDTH,
            freedom,
            freedom * near,
            in_play * hold.goal_openness,
            freedom * hold.goal_openness,
            in_play * hold.compute_bypassed_fraction(),
            in_play * hold.compute_breakthrough(),
            in_play * hold.compute_breakthrough() * near,
            in_play * near * state.teammates.count_within_radius(pitch::THEIR_GOAL, ATTACK_RADIUS),
            (1.0 - freedom) * hold.compute_own_goal_proximity(),
            shot,
            shot * shot,
            shot * near,
            shot * hold.compute_shot_proximity(),
            shot * hold.goal_openness,
            shot * hold.compute_breakthrough(),
            mean_advance(&state.teammates),
            mean_advance(&state.opponents),
            in_play * count_advantage(ADVANTAGE_RADIUS),
            in_play * near * count_advantage(ADVANTAGE_RADIUS),
            get_best_follow_up(|action| compute_advance(action.target)),
            get_best_follow_up(Action::compute_attack_proximity),
            get_best_follow_up(Action::compute_shot_proximity),
            get_best_follow_up(|action| action.goal_openness),
            get_best_follow_up(|action| {
                action.compute_breakthrough() * action.compute_attack_proximity()
            }),
            safest_pass,
            safest_pass * near,
            (1.0 - safest_pass) / (1.0 + hold.cover_count),
            restart,
            restart * near,
        ];
        Some(Self { side: holder.side, features })
    }

    /// Returns the features, signed so that their weighted sum is the value for the left team.
    pub(super) fn to_signed_array(self) -> Array1<f64> {
        Array1::from(self.features.to_vec()) * self.side.get_sign()
    }
}

/// Returns the players for whom the ball is kickable in `play_on`.
pub fn find_ball_holders(frame: &Frame, rules: &Rules) -> impl Iterator<Item = PlayerId> {
    frame
        .iter_active_players()
        .filter(move |(_, player)| {
            let kickable_radius =
                rules.get_player_type(player.type_id).compute_kickable_area(&rules.server);
            frame.mode == PlayMode::PlayOn
                && player.motion.position.distance_squared(frame.ball.position)
                    < kickable_radius * kickable_radius
        })
        .map(|(id, _)| id)
}

/// The player of `side` that is nearest to the ball.
fn find_nearest_player(frame: &Frame, side: Side) -> Option<PlayerId> {
    let get_distance =
        |id: &PlayerId| frame.players[id.index()].motion.position.distance(frame.ball.position);
    let team = frame.iter_active_players().map(|(id, _)| id).filter(|id| id.side == side);
    team.min_by(|left, right| get_distance(left).total_cmp(&get_distance(right)))
}

/// The player that has the ball or takes the restart; `None` unless exactly one team has the ball.
pub(super) fn find_possessor(frame: &Frame, rules: &Rules) -> Option<PlayerId> {
    if let Some(side) = frame.mode.get_awarded_side() {
        return find_nearest_player(frame, side);
    }
    let mut candidates = find_ball_holders(frame, rules);
    candidates.next().filter(|first| candidates.all(|other| other.side == first.side))
}

//! Samples the target of a free kick from a policy.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::behavior::context::BehaviorContext;
use crate::behavior::policy::{
    PolicyChoice, SoftmaxPolicy, compute_match_features, compute_paper_features, get_goal_cells,
    get_pitch_cells,
};
use crate::geometry::Vector;
use crate::planner::{Action, ActionKind, Chain, Restrictions, select_diverse_chains};
use crate::rules::{UniformNumber, pitch};
use crate::world::WorldModel;
use crate::world::reach::ReachModel;

/// The maximum number of candidate targets of the match policy.
const MAX_MATCH_TARGET_COUNT: usize = 40;

pub(in crate::behavior) fn sample_choice(
    world: &WorldModel,
    policy: &SoftmaxPolicy,
    targets: Vec<Vector>,
    feature_rows: Vec<Vec<f64>>,
) -> PolicyChoice {
    // Sensor noise is a player's only source of randomness.
    let position = world.me.get_position();
    let seed = position.x.to_bits() ^ position.y.to_bits().rotate_left(u64::BITS / 2);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let selected_index = policy.sample_index(&feature_rows, &mut rng);
    PolicyChoice { targets, feature_rows, selected_index }
}

/// A diverse subset of the passes and shots among `chains`; `None` if it is empty.
pub(in crate::behavior) fn list_targets(chains: &mut Vec<Chain>) -> Option<Vec<&Chain>> {
    // A clearance has no receiver, and mostly leaves the pitch. The planner plays one if it must.
    chains.retain(|chain| chain.outlook.first.kind != ActionKind::Clear);
    Some(select_diverse_chains(chains, MAX_MATCH_TARGET_COUNT)).filter(|chains| !chains.is_empty())
}

/// The match method's kick: one of a diverse subset of the planner's passes and shots.
pub(super) fn select_planned_action(context: &BehaviorContext) -> Option<(Action, PolicyChoice)> {
    let (world, decision_state) = (context.world, context.get_decision_state());
    let mut chains =
        context.planner.search_chains(&decision_state, &world.rules).get_ranked_chains();
    let chains = list_targets(&mut chains)?;
    let feature_rows = (0..chains.len())
        .map(|rank| compute_match_features(&decision_state, &chains, rank))
        .collect();
    let targets = chains.iter().map(|chain| chain.outlook.first.target).collect();
    let choice = sample_choice(world, &context.free_kick_policy.kicker, targets, feature_rows);
    Some((chains[choice.selected_index].outlook.first, choice))
}

/// Samples a cell of the grid, for a receiver at `receiver`.
pub(super) fn select_cell(
    world: &WorldModel,
    policy: &SoftmaxPolicy,
    receiver: Vector,
) -> PolicyChoice {
    let mut targets: Vec<_> = get_pitch_cells().collect();
    if !Restrictions::from_play_mode(world.referee.mode).no_shot {
        targets.extend(get_goal_cells(world.get_server_params().goal_width));
    }
    let ball = world.ball.get_position();
    let feature_rows = targets
        .iter()
        .map(|&cell| compute_paper_features(ball, cell, receiver, &world.their_team).to_vec())
        .collect();
    sample_choice(world, policy, targets, feature_rows)
}

/// The kick of the called and silent methods: to a cell, at the highest speed at which the teammate
/// nearest to the opponents' goal arrives in time.
pub(super) fn select_kick_to_cell(context: &BehaviorContext) -> Option<(Action, PolicyChoice)> {
    /// The ball's minimum speed at the cell, in metres per cycle.
    const MIN_ARRIVAL_SPEED: f64 = 0.3;
    /// Its maximum speed there.
    const MAX_ARRIVAL_SPEED: f64 = 1.5;
    let (world, server) = (context.world, context.world.get_server_params());
    let get_goal_distance = |position: Vector| position.distance(pitch::THEIR_GOAL);
    let (receiver, track) = world
        .our_team
        .iter_known()
        .filter(|(player, _)| *player != world.uniform_number && *player != world.our_team.goalie)
        .min_by(|(_, a), (_, b)| {
            get_goal_distance(a.get_position()).total_cmp(&get_goal_distance(b.get_position()))
        })?;
    let choice = select_cell(world, &context.free_kick_policy.kicker, track.get_position());
    let cell = choice.get_target();
    let action = if choice.is_shot() {
        make_unplanned_action(
            world,
            ActionKind::Shot,
            world.uniform_number,
            cell,
            server.ball_speed_max,
        )
    } else {
        // The speed that the ball loses over a distance does not depend on its initial speed.
        let speed_loss = cell.distance(world.ball.get_position()) * (1.0 - server.ball_decay);
        let run_cycles = ReachModel::from_track(track, &world.rules).cycles_to(cell).max(1.0);
        let speed_ratio = libm::pow(server.ball_decay, run_cycles);
        let arrival_speed = (speed_loss * speed_ratio / (1.0 - speed_ratio))
            .clamp(MIN_ARRIVAL_SPEED, MAX_ARRIVAL_SPEED);
        let speed = speed_loss + arrival_speed;
        make_unplanned_action(world, ActionKind::LeadingPass, receiver, cell, speed)
    };
    Some((action, choice))
}

/// An action that the planner did not generate, so its predictions are all zero.
pub(super) fn make_unplanned_action(
    world: &WorldModel,
    kind: ActionKind,
    receiver: UniformNumber,
    target: Vector,
    speed: f64,
) -> Action {
    let origin = world.ball.get_position();
    Action {
        prediction: None,
        kind,
        actor: world.uniform_number,
        receiver,
        origin,
        target,
        speed,
        two_touches: false,
        cycles: 0.0,
        chance: 0.0,
        calibrated_probability: None,
        loss_point: origin,
        free_cycles: 0.0,
        observation_age: 0.0,
        goal_openness: 0.0,
        defender_count: 0.0,
        cover_count: 0.0,
    }
}

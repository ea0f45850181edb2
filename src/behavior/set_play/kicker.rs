//! Selects the kick of a routine that has a policy.

use crate::behavior::context::BehaviorContext;
use crate::behavior::free_kick::{list_targets, sample_choice};
use crate::behavior::policy::SoftmaxPolicy;
use crate::planner::{Action, Feature};

/// Forces the kick that the routine's policy selects, and returns whether there is one.
pub(in crate::behavior) fn force_routine_kick(context: &mut BehaviorContext) -> bool {
    let action = select_routine_kick(context);
    let forced_action = &mut context.state.executor.forced_action;
    *forced_action = action.or(*forced_action);
    action.is_some()
}

/// The pass or shot that the routine's policy selects. `None` without a policy or a candidate.
fn select_routine_kick(context: &BehaviorContext) -> Option<Action> {
    let kicker = context.state.set_play.as_ref()?.routine.kicker.as_ref()?;
    let (world, registry) = (context.world, context.planner.get_registry());
    let (features, weights): (Vec<&Feature>, _) = (kicker.weights.iter())
        .filter_map(|(name, &weight)| Some((registry.find_feature(name)?, weight)))
        .unzip();
    let (mut chains, _) = context.planner.list_chains(&context.get_decision_state(), &world.rules);
    let chains = list_targets(&mut chains)?;
    let feature_rows = (chains.iter())
        .map(|chain| features.iter().map(|feature| (feature.value)(&chain.outlook)).collect())
        .collect();
    let policy = SoftmaxPolicy { weights, temperature: kicker.temperature };
    let targets = chains.iter().map(|chain| chain.outlook.first.target).collect();
    Some(chains[sample_choice(world, &policy, targets, feature_rows).selected_index].outlook.first)
}

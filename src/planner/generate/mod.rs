//! Generators propose the actions that are available in a state.

mod batch;
mod dribble;
mod fallback;
mod generator;
mod pass;
mod pass_timing;
mod shot;
mod touch;

use std::sync::Arc;

use crate::planner::{Action, Context, State};

pub use generator::Generator;
pub use shot::ShotCalibration;

/// The generators of shots, passes, dribbles, holds and clearances.
pub fn create_standard_generators() -> Vec<Arc<dyn Generator>> {
    vec![
        Arc::new(shot::ShotGenerator),
        Arc::new(pass::PassGenerator),
        Arc::new(dribble::DribbleGenerator),
        Arc::new(fallback::HoldGenerator),
        Arc::new(fallback::ClearanceGenerator),
    ]
}

/// The highest chance of a shot in `state`, or 0 without one.
pub(super) fn find_best_shot_chance(context: &Context, state: &State) -> f64 {
    let mut shots = Vec::new();
    generate_shots(context, state, &mut shots);
    shots.iter().map(|shot| shot.chance).fold(0.0, f64::max)
}

/// Appends the standard shots in `state` to `actions`.
pub(super) fn generate_shots(context: &Context, state: &State, actions: &mut Vec<Action>) {
    shot::ShotGenerator.generate(context, state, actions);
}

/// The safest of `passes` and the one that most threatens the goal. A player without the ball
/// predicts only these, to save time.
pub(super) fn select_leading_passes(passes: &[Action]) -> impl Iterator<Item = &Action> {
    let find_best = |measure: fn(&Action) -> f64| {
        passes.iter().max_by(|left, right| measure(left).total_cmp(&measure(right)))
    };
    let safest = find_best(|pass| pass.chance);
    let nearest = find_best(|pass| pass.chance * pass.compute_attack_proximity());
    safest.into_iter().chain(nearest.filter(|_| nearest != safest))
}

/// Appends the standard passes in `state` to `actions`.
pub(super) fn generate_passes(context: &Context, state: &State, actions: &mut Vec<Action>) {
    pass::PassGenerator.generate(context, state, actions);
}

//! Propagates the predicted values of a search tree from its leaves to its root actions.

use super::plan::Plan;
use super::scorer::Scorer;

/// The temperature of the soft maximum, as a fraction of the best value's magnitude. The hard
/// maximum of many noisy predictions would select their errors.
const RELATIVE_TEMPERATURE: f64 = 0.1;
/// Added to that temperature, in goals.
const MIN_TEMPERATURE: f64 = 5e-4;
/// The probability that a receiver without a good action loses the ball. It is below 1, because a
/// predicted state has fewer candidates than the real one will.
const DEAD_END_LOSS_PROBABILITY: f64 = 0.5;

/// Replaces the value of every expanded node by the soft maximum of its children's, which may be
/// lower, and scores the best chain of each root action again.
///
/// A root action that was not expanded, because it duplicates one that was, gains or loses as much.
pub(super) fn back_up_values(plan: &mut Plan, scorer: &dyn Scorer) {
    // The node that ends the best chain through each node holds that node's value and score.
    let mut leaves: Vec<usize> = (0..plan.nodes.len()).collect();
    let mut root_gains = Vec::new();
    // A child is expanded after its parent.
    for expansion_index in (0..plan.expansions.len()).rev() {
        let expansion = &plan.expansions[expansion_index];
        let (node_index, summary) = (expansion.node_index, expansion.summary);
        let children = &leaves[expansion.children.clone()];
        let prediction = summary.last.get_prediction();
        let dead_end_value = summary.predicted_value
            - DEAD_END_LOSS_PROBABILITY
                * summary.predicted_probability
                * (prediction.success_value - prediction.failure_value).max(0.0);
        let child_values = children.iter().map(|&leaf| plan.nodes[leaf].value);
        let value = compute_soft_maximum(child_values.chain([dead_end_value]));
        let best_leaf = children.iter().copied().max_by_key(|&leaf| plan.get_priority(leaf));
        leaves[node_index] = best_leaf.unwrap_or(node_index);
        plan.replace_value(leaves[node_index], value, scorer);
        if summary.length == 1 {
            let gain = (value - summary.predicted_value) / summary.predicted_probability;
            root_gains.push((summary.first, gain));
        }
    }
    for root_index in 0..plan.best_node_by_root.len() {
        plan.best_node_by_root[root_index] = leaves[root_index];
        let root = plan.nodes[root_index];
        if leaves[root_index] == root_index
            && !root.is_backed_up
            && let Some((_, gain)) =
                root_gains.iter().find(|(expanded, _)| expanded.is_duplicate_of(&root.action))
        {
            let value = root.value + gain * root.action.get_prediction().success_probability;
            plan.replace_value(root_index, value, scorer);
        }
    }
}

/// The mean of `values` with Boltzmann weights.
fn compute_soft_maximum(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let max_value = values.clone().fold(f64::MIN, f64::max);
    let temperature = MIN_TEMPERATURE + RELATIVE_TEMPERATURE * max_value.abs();
    let (weight_sum, value_sum) = values.fold((0.0, 0.0), |(weight_sum, value_sum), value| {
        let weight = f64::from(libm::expf(((value - max_value) / temperature) as f32));
        (weight_sum + weight, value_sum + weight * value)
    });
    value_sum / weight_sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn soft_maximum_averages_close_values_and_ignores_distant_ones() {
        let value = compute_soft_maximum([0.100, 0.099, -0.5].into_iter());
        assert!(0.0995 < value && value < 0.0996, "{value}");
    }
}

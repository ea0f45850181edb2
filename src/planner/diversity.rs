//! Selects dissimilar chains from a plan, in which most are near-duplicates.

use super::action::{Action, ActionKind};
use super::plan::Chain;

/// The selection round by receiver leaves the count divided by this for later rounds. Otherwise
/// up to nine receivers would displace a second dribble direction.
const RESERVE_DIVISOR: usize = 4;

/// Whether two root actions are duplicates in one round of the selection.
type DuplicateTest = fn(&Action, &Action) -> bool;

/// Selects up to `count` of `chains`, which must be sorted by descending score, and keeps their
/// order.
///
/// It selects the best chain of each category of root action, then of each receiver, then of each
/// direction, and only then near-duplicates. The best chain is therefore always the first.
pub fn select_diverse_chains(chains: &[Chain], count: usize) -> Vec<&Chain> {
    let rounds: [(DuplicateTest, usize); 5] = [
        (|left, right| left.kind.is_same_category(right.kind), count),
        (
            |left, right| left.kind.is_same_category(right.kind) && left.receiver == right.receiver,
            count - count / RESERVE_DIVISOR,
        ),
        (
            |left, right| {
                left.is_similar_to(right) || [left.kind, right.kind] == [ActionKind::Hold; 2]
            },
            count,
        ),
        (|left, right| left.kind == right.kind && left.is_similar_to(right), count),
        (|_, _| false, count),
    ];
    let mut selected: Vec<usize> = Vec::new();
    for (is_duplicate, max_count) in rounds {
        for (index, chain) in chains.iter().enumerate() {
            let covers_chain = |&other: &usize| {
                other == index || is_duplicate(&chain.outlook.first, &chains[other].outlook.first)
            };
            if selected.len() < max_count && !selected.iter().any(covers_chain) {
                selected.push(index);
            }
        }
    }
    selected.sort_unstable();
    selected.into_iter().map(|index| &chains[index]).collect()
}

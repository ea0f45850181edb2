//! Selects the heterogeneous player type of each player.

use super::playbook::Playbook;
use crate::rules::{PlayerType, Rules, TEAM_SIZE, UniformNumber};
use crate::tactics::{Role, TypeWeights, get_formation_index};

/// The player type with which every player joins.
pub(super) const DEFAULT_TYPE_ID: usize = 0;

/// Each player's type at the kick-off, in the order in which the server accepts them.
pub(super) fn assign_types(
    playbook: &Playbook,
    rules: &Rules,
    goalie: UniformNumber,
) -> Vec<(UniformNumber, usize)> {
    let roles = &playbook.tactics.settings.roles;
    let mut players: Vec<_> = UniformNumber::all().collect();
    players.sort_by_key(|player| {
        let index = get_formation_index(*player, goalie);
        let mut order = playbook.match_plan.type_order.iter();
        let declared_rank = order.position(|number| number.index() == index).unwrap_or(TEAM_SIZE);
        let rank = roles[..index].iter().filter(|other| **other == roles[index]).count();
        // Forwards and defenders alternate, since a sprint between the two decides most goals.
        let role_rank = match roles[index] {
            Role::Forward => 2 * rank,
            Role::Defender => 2 * rank + 1,
            Role::Midfielder => TEAM_SIZE + rank,
            Role::Goalie => TEAM_SIZE - 1,
        };
        (declared_rank, role_rank)
    });
    let mut used_types = Vec::new();
    for player in &players {
        let role = roles[get_formation_index(*player, goalie)];
        used_types.extend(select_type(playbook, rules, role, &used_types));
    }
    let mut assignment: Vec<_> = players.into_iter().zip(used_types).collect();
    // The default type is available only after all other players have changed theirs.
    assignment.sort_by_key(|(_, type_id)| *type_id == DEFAULT_TYPE_ID);
    assignment
}

/// The best type for `role` that the server still allows after `used_types`.
pub(super) fn select_type(
    playbook: &Playbook,
    rules: &Rules,
    role: Role,
    used_types: &[usize],
) -> Option<usize> {
    let weights = playbook.match_plan.type_weights.get(&role).copied().unwrap_or_default();
    let max_use_count = rules.player.pt_max.max(1) as usize;
    let get_cost = |type_id: &usize| -score_type(&rules.types[*type_id], rules, weights);
    (0..rules.types.len())
        .filter(|type_id| used_types.iter().filter(|used| *used == type_id).count() < max_use_count)
        .min_by(|left, right| get_cost(left).total_cmp(&get_cost(right)))
}

pub(super) fn score_type(player_type: &PlayerType, rules: &Rules, weights: TypeWeights) -> f64 {
    /// The duration of a typical sprint, in cycles.
    const SPRINT_CYCLES: f64 = 10.0;
    let speed = player_type.compute_max_speed(&rules.server);
    let acceleration_cycles = player_type.player_decay / (1.0 - player_type.player_decay);
    let sustained_speed = speed * player_type.stamina_inc_max / rules.server.max_dash_power;
    weights.sprint * speed * (SPRINT_CYCLES - acceleration_cycles)
        + weights.reach * player_type.kickable_margin
        + weights.endurance * sustained_speed
}

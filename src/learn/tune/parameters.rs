//! The tunable parameters and their step sizes.

use crate::geometry::Vector;
use crate::tactics::{Formation, Role, Settings, Tactics};

/// A tunable setting. Steps are multiplicative, so the value cannot become negative.
struct TunableSetting {
    /// The key in `settings.json` and `tuning.json`.
    name: &'static str,
    /// One step multiplies the value by `1 + relative_step`.
    relative_step: f64,
    get_field: fn(&mut Settings) -> &mut f64,
}

const fn define_setting(
    name: &'static str,
    relative_step: f64,
    get_field: fn(&mut Settings) -> &mut f64,
) -> TunableSetting {
    TunableSetting { name, relative_step, get_field }
}

const SETTINGS: [TunableSetting; 19] = [
    define_setting("cushion", 0.4, |settings| &mut settings.cushion),
    define_setting("line_give", 0.35, |settings| &mut settings.line_give),
    define_setting("marking_range", 0.25, |settings| &mut settings.marking_range),
    define_setting("marking_gap", 0.3, |settings| &mut settings.marking_gap),
    define_setting("dribbler_speed", 0.25, |settings| &mut settings.dribbler_speed),
    define_setting("pressing_cycles", 0.4, |settings| &mut settings.pressing_cycles),
    define_setting("chase_margin", 0.4, |settings| &mut settings.chase_margin),
    define_setting("tackle_chance", 0.12, |settings| &mut settings.tackle_chance),
    define_setting("goalie_depth", 0.3, |settings| &mut settings.goalie_depth),
    define_setting("onside_margin", 0.4, |settings| &mut settings.onside_margin),
    define_setting("roaming", 0.3, |settings| &mut settings.roaming),
    define_setting("lane_worth", 0.4, |settings| &mut settings.lane_worth),
    define_setting("space_worth", 0.4, |settings| &mut settings.space_worth),
    define_setting("forward_worth", 0.5, |settings| &mut settings.forward_worth),
    define_setting("moving_cost", 0.4, |settings| &mut settings.moving_cost),
    define_setting("idle_reserve", 0.06, |settings| &mut settings.idle_reserve),
    define_setting("urgent_reserve", 0.15, |settings| &mut settings.urgent_reserve),
    define_setting("laxity", 0.25, |settings| &mut settings.laxity),
    define_setting("transition", 0.4, |settings| &mut settings.transition),
];

const FORMATION_NAMES: [&str; 2] = ["attack", "defence"];
const LINE_ROLES: [Role; 3] = [Role::Defender, Role::Midfielder, Role::Forward];
const LINE_NAMES: [&str; LINE_ROLES.len()] = ["defenders", "midfielders", "forwards"];
const LINE_DIMENSIONS: [&str; 2] = ["height", "width"];
/// One step moves a line this many metres towards the opponent's goal.
const LINE_HEIGHT_STEP: f64 = 2.5;
/// One step multiplies a line's y coordinates by `1 + LINE_WIDTH_STEP`.
const LINE_WIDTH_STEP: f64 = 0.15;
const PARAMETERS_PER_FORMATION: usize = LINE_DIMENSIONS.len() * LINE_ROLES.len();

pub const PARAMETER_COUNT: usize =
    SETTINGS.len() + FORMATION_NAMES.len() * PARAMETERS_PER_FORMATION;

/// An offset for each parameter, in steps.
pub type Offsets = [f64; PARAMETER_COUNT];

/// Lists the parameters' stored names, in the order of [`Offsets`].
pub fn list_parameter_names() -> impl Iterator<Item = String> {
    let list_line_parameters = |formation| {
        LINE_NAMES.into_iter().flat_map(move |line| {
            LINE_DIMENSIONS.map(|dimension| format!("{formation} {line}' {dimension}"))
        })
    };
    let settings = SETTINGS.into_iter().map(|setting| setting.name.to_owned());
    settings.chain(FORMATION_NAMES.into_iter().flat_map(list_line_parameters))
}

/// Returns `tactics` with each parameter moved by its offset.
pub fn apply_offsets(tactics: &Tactics, offsets: &Offsets) -> Tactics {
    let compute_factor = |relative_step: f64, offset: f64| libm::pow(1.0 + relative_step, offset);
    let (setting_offsets, formation_offsets) = offsets.split_at(SETTINGS.len());
    let mut settings = tactics.settings.clone();
    for (setting, &offset) in SETTINGS.iter().zip(setting_offsets) {
        *(setting.get_field)(&mut settings) *= compute_factor(setting.relative_step, offset);
    }
    let move_lines = |formation: &Formation, offsets: &[f64]| {
        let (line_offsets, _) = offsets.as_chunks();
        formation.map_positions(|player_index, position| {
            let role = settings.roles[player_index];
            let line_index = LINE_ROLES.iter().position(|line_role| *line_role == role);
            line_index.map_or(position, |line_index| {
                let [height, width] = line_offsets[line_index];
                let x = position.x + LINE_HEIGHT_STEP * height;
                Vector::new(x, position.y * compute_factor(LINE_WIDTH_STEP, width))
            })
        })
    };
    let (attack_offsets, defence_offsets) = formation_offsets.split_at(PARAMETERS_PER_FORMATION);
    Tactics {
        attack: move_lines(&tactics.attack, attack_offsets),
        defence: move_lines(&tactics.defence, defence_offsets),
        settings,
        ..tactics.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offset_changes_only_the_named_parameter() {
        let index = list_parameter_names().position(|name| name == "defence forwards' height");
        let mut offsets = [0.0; PARAMETER_COUNT];
        offsets[index.unwrap()] = 1.0;
        let before = Tactics::default();
        let after = apply_offsets(&before, &offsets);
        let [old, new] =
            [&before, &after].map(|tactics| tactics.defence.get_home_positions(Vector::ZERO));
        assert!((new[10].x - old[10].x - LINE_HEIGHT_STEP).abs() < 1e-9);
        assert_eq!((new[1], &after.settings), (old[1], &before.settings));
        assert_eq!(after.attack.get_samples(), before.attack.get_samples());
    }
}

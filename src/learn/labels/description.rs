//! Short text descriptions of actions, for row comments, the page and picture legends.

use crate::planner::{Action, ActionKind};
use crate::rules::{PlayerId, Side};

/// Clockwise from +x, because y points down in a drawing.
const ARROWS: [char; 8] = ['→', '↘', '↓', '↙', '←', '↖', '↑', '↗'];
const DEGREES_PER_ARROW: f64 = 360.0 / ARROWS.len() as f64;

/// For example `pass to 7, dribble ↗ 5 m, shot`.
pub(crate) fn describe_chain(actions: &[Action], side: Side) -> String {
    actions.iter().map(|action| describe_action(action, side)).collect::<Vec<_>>().join(", ")
}

/// Directions are in the stadium's coordinate frame.
pub(crate) fn describe_action(action: &Action, side: Side) -> String {
    let (receiver, displacement) =
        (action.receiver, side.orient_vector(action.target - action.origin));
    let sector = (displacement.to_angle().to_degrees() / DEGREES_PER_ARROW).round();
    let arrow = ARROWS[sector.rem_euclid(ARROWS.len() as f64) as usize];
    match action.kind {
        ActionKind::DirectPass => format!("pass to {receiver}"),
        ActionKind::LeadingPass => format!("lead to {receiver}"),
        ActionKind::ThroughPass => format!("through to {receiver}"),
        ActionKind::Cross => format!("cross to {receiver}"),
        ActionKind::Dribble => format!("dribble {arrow} {:.0} m", displacement.length()),
        ActionKind::Shot => "shot".to_owned(),
        ActionKind::Clear => format!("clear {arrow}"),
        ActionKind::Hold => "hold".to_owned(),
    }
}

/// For example `left 7`.
pub(crate) fn describe_player(player: PlayerId) -> String {
    format!("{} {}", player.side.get_name(), player.uniform_number)
}

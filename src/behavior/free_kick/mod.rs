//! Our free kicks near the opponents' goal, whose target a learned policy selects.

mod one_touch_shot;
mod participant;
mod selection;
mod siege;

pub(super) use participant::FreeKick;
pub(super) use participant::SIEGE_WAIT_CYCLES;
pub(super) use selection::{list_targets, sample_choice};
pub(super) use siege::Siege;
pub(super) use siege::{get_siege_positions, is_siege_due, move_to_receive};

//! The behaviours at restarts, which follow the team's set-play formations and routines.

pub(super) mod attack;
mod cover;
pub(super) mod defence;
pub(super) mod kicker;
pub(super) mod plan;
pub(super) mod taker;
pub(super) mod tracking;

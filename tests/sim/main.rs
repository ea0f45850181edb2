//! The simulator's behaviour, through its public interface.

mod coaching;
#[path = "../common/mod.rs"]
mod common;
mod illegal_defense;
mod offenses;
mod options;
mod parameters;
mod physics;
mod recordings;
mod scenario;
mod senses;
mod set_plays;
mod simultaneous_kicks;
mod time;
mod whole_match;

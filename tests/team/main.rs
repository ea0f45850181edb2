//! The team's behaviour: real agents in scenarios and matches, and the commands that run them.

mod behaviors;
mod chain_runs;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod free_kicks;
mod goalie_numbers;
mod illegal_defense;
mod losses;
mod match_plan;
mod matches;
mod scenarios;
mod set_plays;
mod stepping;

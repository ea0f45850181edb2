//! Matches, series, their results files and their statistics.

#[path = "../common/mod.rs"]
mod common;
mod intervals;
mod outputs;
mod participants;
mod scenarios;
mod series;

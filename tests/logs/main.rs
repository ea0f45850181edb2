//! Logs, their analysis, team directories, and the client's diagnostics.

mod analysis;
mod client;
#[path = "../common/mod.rs"]
mod common;
mod formats;
mod imitation;
mod support;
mod team_directories;

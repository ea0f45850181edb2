//! Kickchain: a RoboCup Soccer Simulation 2D team that plans chains of passes, dribbles and shots,
//! and the tools to teach it.
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | none | `rank`, the linear ranker and its files, and `files` |
//! | `soccer` | The simulator, the team, the network code and the learners |
//! | `viewer` | The viewer's server and pictures |
//! | `cli` (default) | The command line |
//!
//! To build a team on this one, pass a `team::Extensions` to `cli::run_with_extensions`.

#![warn(missing_docs)]

#[cfg(feature = "soccer")]
pub mod analysis;
#[cfg(feature = "soccer")]
pub mod arena;
#[cfg(feature = "soccer")]
pub mod behavior;
#[cfg(feature = "cli")]
pub mod cli;
pub mod files;
#[cfg(feature = "soccer")]
pub mod geometry;
#[cfg(feature = "soccer")]
pub mod learn;
#[cfg(feature = "soccer")]
pub mod net;
#[cfg(feature = "soccer")]
pub mod planner;
#[cfg(feature = "soccer")]
pub mod protocol;
pub mod rank;
#[cfg(feature = "soccer")]
pub mod rules;
#[cfg(feature = "soccer")]
pub mod sim;
#[cfg(feature = "soccer")]
pub mod skills;
#[cfg(feature = "soccer")]
pub mod tactics;
#[cfg(feature = "soccer")]
pub mod team;
#[cfg(feature = "soccer")]
pub mod verify;
#[cfg(feature = "viewer")]
pub mod viewer;
#[cfg(feature = "soccer")]
pub mod world;

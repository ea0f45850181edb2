//! Collecting rows and training a team on them.

#[path = "../common/mod.rs"]
mod common;
mod fitting;
mod opponents;
mod positioning;
mod workflow;

//! The body skills of one player. Each skill converts a target into the current cycle's command.
//!
//! Positions are in the world model's coordinate frame. Distances are in metres and speeds in
//! metres per cycle.

pub mod intercept;
pub mod kick;
pub mod look;
pub mod run;
pub mod tackle;
#[cfg(test)]
mod test_support;

//! A simulator that follows rcssserver 19: a seeded value with no I/O, independent of any team.
//!
//! In each cycle, collect all percepts, then submit the commands, then call [`Stadium::step`].
//! Kicks, tackles and catches take effect on receipt, so a percept collected after a command could
//! reveal that command.
//!
//! ```
//! use std::sync::Arc;
//! use kickchain::protocol::Command;
//! use kickchain::rules::Side;
//! use kickchain::sim::{Stadium, draw_rules};
//!
//! let rules = draw_rules(Default::default(), Default::default(), 7);
//! let mut stadium = Stadium::new(Arc::new(rules), 7);
//! let goalie = stadium.join(Side::Left, true).unwrap();
//! stadium.kick_off();
//! let mut percepts = Vec::new();
//! stadium.percepts(goalie, &mut percepts);
//! stadium.command(goalie, &Command::Turn { moment: 30.0 });
//! stadium.step();
//! assert_eq!(stadium.time(), 1);
//! ```

mod coach;
mod collisions;
mod commands;
pub(crate) mod keyed_rng;
mod limits;
mod movement;
mod noise;
mod objects;
mod player;
mod player_types;
mod referee;
mod restore;
mod roster;
mod senses;
mod stadium;
mod step;
mod team_state;
mod touches;
mod trainer;

pub use noise::{NoiseOverride, NoisePurpose};
pub(crate) use objects::{BALL_INDEX, PLAYER_COUNT, get_pair_index};
pub use player_types::draw_rules;
pub use stadium::{Ruling, Stadium};

//! One player's world model. It is built from the player's own percepts alone, in the coordinate
//! frame in which its team attacks towards +x.
//!
//! Distances are in metres, times in cycles and speeds in metres per cycle, unless stated.

mod ball;
pub(crate) mod binary_angle;
pub mod directions;
mod intercept_table;
pub(crate) mod lanes;
mod localization;
mod model;
mod observer;
mod packet_loss;
pub(crate) mod path_search;
mod percepts;
pub mod reach;
pub(crate) mod reach_lanes;
mod referee;
mod self_state;
mod team_tracks;
mod track;

pub use ball::BallState;
pub use directions::DirectionObservationAges;
pub use intercept_table::{InterceptEstimate, InterceptTable, MAX_INTERCEPT_CYCLES};
pub use model::{AnnouncedPass, WorldModel};
pub use referee::RefereeState;
pub use self_state::{KinematicState, SelfState};
pub use team_tracks::TeamTracks;
pub use track::PlayerTrack;

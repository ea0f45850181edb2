//! Typed percepts and commands, their wire format, and the rcg and rcl logs.

mod body_sense;
mod call;
mod command;
mod frame;
pub mod log;
mod participant;
mod percept;
pub(crate) mod print;
mod speech;
pub(crate) mod syntax;
mod team;
mod visual;
pub mod wire;

pub use body_sense::{Arm, BodySense, Collisions, CommandCounts, Focus};
pub use call::{Card, RefereeCall};
pub use command::Command;
pub use frame::{Frame, PlayerFrame, PlayerState};
pub use participant::Participant;
pub use percept::{AudioMessage, Percept};
pub use speech::Speech;
pub(crate) use speech::is_valid_speech;
pub use team::Team;
pub use visual::{
    GlobalObservation, GlobalPlayer, PlayerDetail, PolarMeasurement, PolarRate, Pose, SeenBall,
    SeenLandmark, SeenLine, SeenPlayer, UnnamedLandmark, ViewQuality, VisualObservation,
};
pub use wire::Wire;

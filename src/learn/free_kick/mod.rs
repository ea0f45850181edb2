//! Learns free kicks by policy gradient, after Nakamura, Igarashi and Ishihara.

mod defence;
mod episode;
mod experiment;
mod gradient;
mod job;
mod output;
mod placement;
mod plots;
mod scenario;

pub use defence::Defence;
pub use episode::Episode;
pub use experiment::{EpisodeRecord, Experiment, SuccessRates};
pub use job::{Job, JobKind, JobReport};
pub use output::{OutputDirectory, OutputError};
pub use scenario::{PlayerSetup, Scenario};

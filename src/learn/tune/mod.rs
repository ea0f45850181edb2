//! Tunes settings and formations by simultaneous perturbation stochastic approximation (SPSA).
//!
//! One match carries little information, so every match perturbs every parameter. A pair of matches
//! offsets each parameter by one step of random sign, first as sampled and then negated. The
//! difference between the two results is a sample of every parameter's effect.

mod parameters;
mod run;
mod state;
mod storage;

pub use run::{TuningOptions, TuningRun};

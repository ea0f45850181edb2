//! Resumable runs, and the protection of files from every command.

#[path = "../common/mod.rs"]
mod common;
mod improvement;
mod interruption;
mod outputs;
mod slurm;
mod support;
mod tuning;
mod value_function;

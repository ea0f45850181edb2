//! Tests of the ranker, through the library and the command line.

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod data_files;
mod headers;
mod metrics;
mod model_files;
mod row_weights;
mod support;
mod training;

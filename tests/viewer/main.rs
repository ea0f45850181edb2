//! End-to-end tests of the viewer, its label files, pictures and records.

mod browser;
mod chromium;
#[path = "../common/mod.rs"]
mod common;
mod custom_features;
mod label_files;
mod labelling;
mod pictures;
mod records;
mod retraining;
mod support;

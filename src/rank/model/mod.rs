//! The linear model and its file formats.

mod json;
mod liblinear;
mod linear;
mod load;
mod ranklib;
mod svmlight;

pub use linear::{Feature, Model, Training};
pub use svmlight::SVMLIGHT_VERSION;

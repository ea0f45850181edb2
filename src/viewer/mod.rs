//! Watching a match, inspecting and labelling its decisions in a browser, and SVG pictures of it.
//!
//! [`ReplayOptions`] loads or plays a [`Replay`]. A [`Session`] adds the models and the labels, and
//! [`serve_page`] exposes it to the page in `page/`.

mod annotations;
mod error;
mod inspection;
mod models;
mod options;
mod origin;
mod overview;
mod picture;
mod record;
mod recorder;
mod replay;
mod replay_builder;
mod server;
mod session;
mod snapshot;
mod survey;
mod svg;

pub use error::ViewerError;
pub use options::ReplayOptions;
pub use picture::{PictureOptions, save_picture};
pub use recorder::{Recorder, RecordingAgent};
pub use replay::{DecisionPoint, Replay};
pub use server::serve_page;
pub use session::{Session, SessionOptions};

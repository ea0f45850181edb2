//! Reading and writing SVMlight data files.

mod chunk;
mod decimal;
mod file;
pub(super) mod header;
pub(super) mod line;
mod names;
mod read;
mod sidecar;
pub(super) mod write;

pub use read::{Purpose, read};
pub use write::{save_data, write_header, write_row};

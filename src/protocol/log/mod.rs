//! Match logs: an rcg holds the true state of every cycle, and an rcl every command and referee call.

mod json_reader;
mod json_writer;
mod rcg_reader;
mod rcg_text;
mod rcg_writer;
mod rcl;
mod record;
mod source;

pub use json_writer::format_show_json;
pub use rcg_reader::RcgReader;
pub use rcg_writer::{RcgVersion, RcgWriter, write_monitor_show};
pub use rcl::{RclEntry, RclEvent, RclReader, RclWriter, Sender};
pub use source::LogError;

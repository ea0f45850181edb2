//! File access that all commands share: decoding, atomic writes, the overwrite check, locks and
//! format headers.

mod error;
mod expand;
mod header;
mod kind;
mod lock;
mod overwrite;
mod path;
mod read;
#[cfg(feature = "soccer")]
mod validation;
mod write;

pub use error::FileError;
pub use expand::expand_directories;
pub use header::{FormatError, FormatHeader};
pub use kind::{EXPORT_COMMENT, FileKind};
pub use lock::FileLock;
pub use overwrite::{
    NO_INPUTS, check_distinct_outputs, check_empty_directory, check_output, check_output_directory,
};
pub use path::{is_same_file, is_standard_output, is_standard_stream};
pub use read::{open_text, parse_small_file, read_small_file};
#[cfg(feature = "soccer")]
pub use validation::ValueError;
#[cfg(feature = "soccer")]
pub(crate) use validation::{check_range, parse_checked_json};
pub use write::{write_atomically, write_each, write_json};

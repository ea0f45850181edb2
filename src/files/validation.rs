//! Parsing and range checks for JSON files. Every error names its key.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;

use super::header::{FormatError, FormatHeader};

/// An invalid JSON file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ValueError {
    /// The version is not supported, or text follows the JSON object.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The JSON is malformed, or a key is missing, unknown or of the wrong type.
    #[error(transparent)]
    Json(#[from] serde_path_to_error::Error<serde_json::Error>),
    /// A number is outside its range.
    #[error("{key}: {} is outside the range {} to {}", format_number(*value),
        format_number(*range.start()), format_number(*range.end()))]
    OutOfRange {
        /// The number's path in the file.
        key: String,
        /// The number.
        value: f64,
        /// The accepted values.
        range: RangeInclusive<f64>,
    },
    /// A value is inconsistent with the rest of the file.
    #[error("{key}: {reason}")]
    Invalid {
        /// The value's path in the file.
        key: &'static str,
        /// What is expected of the value.
        reason: String,
    },
}

/// Uses an exponent for very large and very small magnitudes.
fn format_number(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

/// Checks that `value` is in `range`, which NaN never is.
pub(crate) fn check_range(
    key: impl Into<String>,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<(), ValueError> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(ValueError::OutOfRange { key: key.into(), value, range })
    }
}

/// Deserialises `text`, which must have the version of `header`.
pub(crate) fn parse_checked_json<T: DeserializeOwned>(
    header: FormatHeader,
    text: &str,
) -> Result<T, ValueError> {
    let parsed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
    match (header.check_json(text), parsed) {
        // Of the two syntax errors, only the second has the key.
        (Ok(()) | Err(FormatError::Json(_)), Err(error)) => Err(error.into()),
        (Err(error), _) => Err(error.into()),
        (Ok(()), Ok(value)) => Ok(value),
    }
}

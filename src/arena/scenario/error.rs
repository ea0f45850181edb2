//! The errors of a scenario file.

use std::ops::RangeInclusive;

use crate::files::FormatError;

/// Why a scenario is invalid.
#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    /// The text is of another format or version.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The text is not JSON of the expected structure. The message has the key and the line.
    #[error(transparent)]
    Syntax(#[from] serde_path_to_error::Error<serde_json::Error>),
    /// A value is out of range, or contradicts another.
    #[error("{key}: {reason}")]
    Invalid {
        /// The path of the value, such as `starts[0].left.9.position`.
        key: String,
        /// The violated constraint.
        reason: String,
    },
}

impl ScenarioError {
    pub(super) fn new_invalid(key: &str, reason: impl Into<String>) -> Self {
        Self::Invalid { key: key.into(), reason: reason.into() }
    }

    /// Prefixes the key of an invalid value with that of the object that contains it.
    pub(super) fn add_parent_key(self, parent: &str) -> Self {
        match self {
            Self::Invalid { key, reason } => {
                Self::Invalid { key: format!("{parent}.{key}"), reason }
            }
            other => other,
        }
    }
}

/// Checks that `value`, which is stored under `key`, is in `range`.
pub(super) fn check_range(
    key: &str,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<(), ScenarioError> {
    if range.contains(&value) {
        return Ok(());
    }
    let reason = format!("{value} is not between {} and {}", range.start(), range.end());
    Err(ScenarioError::new_invalid(key, reason))
}

//! The format and version check of every stored JSON format.

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

/// The `version` key, and optionally the `format` key, that identify a stored JSON format.
///
/// It serialises as those keys, so `#[serde(flatten)]` adds them to a stored struct.
///
/// ```
/// use kickchain::files::FormatHeader;
///
/// const HEADER: FormatHeader = FormatHeader::new("settings", 1);
/// let error = HEADER.check_json(r#"{"version": 2}"#).unwrap_err();
/// assert_eq!(error.to_string(), "settings version 2: this Kickchain reads version 1");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormatHeader {
    name: &'static str,
    version: u32,
    has_format_key: bool,
}

/// A stored file of another format or version, or invalid JSON.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The `format` key is absent or names another format.
    #[error("not a {expected} file: its `format` is {found}")]
    WrongFormat {
        /// The name of the expected format.
        expected: &'static str,
        /// The key's value as JSON, or `missing`.
        found: String,
    },
    /// The `version` key is absent or has another value.
    #[error("{name} version {found}: this Kickchain reads version {expected}")]
    WrongVersion {
        /// The name of the format.
        name: &'static str,
        /// The version that this build reads.
        expected: u32,
        /// The key's value as JSON, or `missing`.
        found: String,
    },
    /// The text is not JSON of the expected structure.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct StoredHeader {
    format: Option<Value>,
    version: Option<Value>,
}

impl FormatHeader {
    /// A format that stores only `version`. `name` appears in error messages.
    pub const fn new(name: &'static str, version: u32) -> Self {
        Self { name, version, has_format_key: false }
    }

    /// A format that stores `version`, and `name` under the key `format`.
    pub const fn with_format_key(name: &'static str, version: u32) -> Self {
        Self { name, version, has_format_key: true }
    }

    /// The name of the format.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The version that this build reads and writes.
    pub const fn version(&self) -> u32 {
        self.version
    }

    /// Checks a version that the caller has already deserialised.
    pub fn check_version(&self, version: impl Into<u64>) -> Result<(), FormatError> {
        self.check_version_key(Some(&Value::from(version.into())))
    }

    /// Checks the header keys of a parsed JSON object.
    pub fn check_value(&self, object: &Value) -> Result<(), FormatError> {
        self.check_keys(object.get("format"), object.get("version"))
    }

    /// Checks the header keys of the JSON object in `text`, and ignores its other keys.
    pub fn check_json(&self, text: &str) -> Result<(), FormatError> {
        let StoredHeader { format, version } = serde_json::from_str(text)?;
        self.check_keys(format.as_ref(), version.as_ref())
    }

    /// Checks the header and then deserialises `text`, so that a file of a later version is
    /// reported by its version and not by a key that has changed.
    pub fn parse_json<T: DeserializeOwned>(&self, text: &str) -> Result<T, FormatError> {
        self.check_json(text)?;
        Ok(serde_json::from_str(text)?)
    }

    fn check_keys(
        &self,
        format: Option<&Value>,
        version: Option<&Value>,
    ) -> Result<(), FormatError> {
        if self.has_format_key && format.and_then(Value::as_str) != Some(self.name) {
            let found = describe_value(format);
            return Err(FormatError::WrongFormat { expected: self.name, found });
        }
        self.check_version_key(version)
    }

    fn check_version_key(&self, version: Option<&Value>) -> Result<(), FormatError> {
        if version.is_some_and(|version| *version == self.version) {
            return Ok(());
        }
        let found = describe_value(version);
        Err(FormatError::WrongVersion { name: self.name, expected: self.version, found })
    }
}

fn describe_value(value: Option<&Value>) -> String {
    const MAX_CHARACTERS: usize = 60;
    value.map_or("missing".into(), |value| value.to_string().chars().take(MAX_CHARACTERS).collect())
}

impl Serialize for FormatHeader {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if self.has_format_key {
            map.serialize_entry("format", self.name)?;
        }
        map.serialize_entry("version", &self.version)?;
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: FormatHeader = FormatHeader::with_format_key("kickchain-test", 1);

    #[test]
    fn serialised_header_passes_its_own_check() {
        let text = serde_json::to_string(&HEADER).unwrap();
        assert_eq!(text, r#"{"format":"kickchain-test","version":1}"#);
        HEADER.check_json(&text).unwrap();
    }

    #[test]
    fn header_errors_take_precedence_over_structure_errors() {
        for (text, expected) in [
            (r#"{"format": "kickchain-test", "version": 2}"#, "version 2: this Kickchain reads"),
            (r#"{"format": "kickchain-test"}"#, "version missing"),
            (r#"{"format": "other", "version": 1}"#, "not a kickchain-test file"),
        ] {
            let message = HEADER.parse_json::<Vec<u8>>(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}

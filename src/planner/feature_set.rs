//! The named selections of features that form the columns of an SVMlight row.

use std::fmt;
use std::str::FromStr;

/// A named, ordered selection of the features in a [`FeatureRegistry`](super::FeatureRegistry).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureSet {
    /// The six features of Akiyama, Tsuji and Aramaki (2015).
    Paper,
    /// All built-in features, followed by the custom ones.
    Full,
}

/// A string that is not the name of a [`FeatureSet`].
#[derive(Debug, thiserror::Error)]
#[error("unknown feature set {0:?}: expected \"paper\" or \"full\"")]
pub struct ParseFeatureSetError(String);

impl FeatureSet {
    /// Every feature set.
    pub const ALL: [Self; 2] = [Self::Paper, Self::Full];

    /// The name of the set on the command line and in files.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Paper => "paper",
            Self::Full => "full",
        }
    }
}

impl fmt::Display for FeatureSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl FromStr for FeatureSet {
    type Err = ParseFeatureSetError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let set = Self::ALL.into_iter().find(|set| set.as_str() == name);
        set.ok_or_else(|| ParseFeatureSetError(name.to_owned()))
    }
}

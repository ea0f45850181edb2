//! The values of the `--features` option.

use clap::builder::PossibleValue;

use crate::planner::FeatureSet;

impl clap::ValueEnum for FeatureSet {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.as_str()).help(match self {
            Self::Paper => "The six features of Akiyama, Tsuji and Aramaki (2015)",
            Self::Full => "Those, the features of risk, space and time, and any custom ones",
        }))
    }
}

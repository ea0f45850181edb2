//! Declares parameter structs whose fields are accessible by their protocol names and have ranges.
//!
//! The ranges are far wider than any value in use. They exclude values without a physical meaning,
//! such as a negative size, and values that overflow or make a computation diverge.

/// A parameter value that the simulator and the agents cannot use.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ParameterError {
    /// A value is outside its range, or is not a number.
    #[error("{name} must be between {min} and {max}, not {value}")]
    OutOfRange {
        /// The parameter's protocol name.
        name: &'static str,
        /// The rejected value.
        value: f64,
        /// The inclusive lower bound.
        min: f64,
        /// The inclusive upper bound.
        max: f64,
    },
    /// The minimum of a pair of parameters is greater than its maximum.
    #[error("{min_name} must not exceed {max_name}")]
    InvertedBounds {
        /// The name of the minimum.
        min_name: &'static str,
        /// The name of the maximum.
        max_name: &'static str,
    },
}

/// Conversion from a protocol value: a number, with 0 and 1 for a Boolean.
pub(super) trait FromNumber {
    fn from_number(number: f64) -> Self;
}

impl FromNumber for f64 {
    fn from_number(number: f64) -> Self {
        number
    }
}

impl FromNumber for i32 {
    fn from_number(number: f64) -> Self {
        number as Self
    }
}

impl FromNumber for bool {
    fn from_number(number: f64) -> Self {
        number != 0.0
    }
}

/// Each field is `name: type = default => range`; Booleans have no range. `ordered` lists the pairs
/// of a minimum and its maximum.
macro_rules! declare_parameters {
    (
        $(#[$attribute:meta])*
        $name:ident { $($field:ident: $type:ty = $default:expr $(=> $range:expr)?,)* }
        ordered { $($min:ident <= $max:ident,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $(
                #[doc = concat!(
                    "rcssserver's `", stringify!($field), "`. Default: ", stringify!($default), "."
                )]
                pub $field: $type,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// The name and inclusive range of each numeric parameter.
            pub const RANGES: &[(&str, std::ops::RangeInclusive<f64>)] = &[$($(
                (stringify!($field), *$range.start() as f64..=*$range.end() as f64),
            )?)*];

            /// Sets the parameter `name` without a range check. Returns false for an unknown name.
            pub fn set(&mut self, name: &str, value: f64) -> bool {
                match name {
                    $(stringify!($field) => {
                        self.$field = $crate::rules::parameter_table::FromNumber::from_number(value);
                    })*
                    _ => return false,
                }
                true
            }

            /// The name and value of each parameter.
            pub fn entries(&self) -> Vec<(&'static str, f64)> {
                vec![$((stringify!($field), f64::from(self.$field)),)*]
            }

            /// Checks each value against [`Self::RANGES`], and each minimum against its maximum.
            pub fn validate(&self) -> Result<(), $crate::rules::parameter_table::ParameterError> {
                use $crate::rules::parameter_table::ParameterError;
                $($(if !$range.contains(&self.$field) {
                    return Err(ParameterError::OutOfRange {
                        name: stringify!($field),
                        value: self.$field.into(),
                        min: *$range.start() as f64,
                        max: *$range.end() as f64,
                    });
                })?)*
                $(if self.$min > self.$max {
                    let (min_name, max_name) = (stringify!($min), stringify!($max));
                    return Err(ParameterError::InvertedBounds { min_name, max_name });
                })*
                Ok(())
            }
        }
    };
}
pub(super) use declare_parameters;

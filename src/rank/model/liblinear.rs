//! The model files of LIBLINEAR and its rankSVM extension: `KEY VALUE` lines, a line `w`, and then
//! one weight per line.

use std::path::Path;

use super::linear::Model;
use crate::rank::feature_map::FeatureMap;
use crate::rank::svmlight::line::{iter_nonblank_lines, parse_number, quote_token};
use crate::rank::{Error, Result};

const MULTI_CLASS: &str = "a multi-class model has one score per class, and defines no ranking";

pub(super) fn has_signature(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(b"solver_type")
}

#[derive(Default)]
struct Settings {
    feature_count: Option<u32>,
    /// The value of the constant feature that follows the others, if the model has one.
    bias_feature: Option<f64>,
    /// The threshold of a one-class model.
    rho: f64,
    /// A classifier's decision value is positive for the class that it lists first, which may be
    /// the one with the lower label.
    is_negated: bool,
}

pub(super) fn parse_model(path: &Path, text: &[u8]) -> Result<Model> {
    let mut lines = iter_nonblank_lines(text);
    let settings = parse_settings(path, &mut lines)?;
    let feature_count = (settings.feature_count)
        .ok_or_else(|| Error::in_file(path, "the model has no `nr_feature` line"))?;
    let sign = if settings.is_negated { -1.0 } else { 1.0 };
    let mut values = Vec::new();
    for (line_number, token) in lines {
        let weight = parse_number(token).map_err(|cause| {
            Error::in_line(path, line_number, format!("the weight {} {cause}", quote_token(token)))
        })?;
        values.push(sign * weight);
    }
    let expected_count = feature_count as usize + usize::from(settings.bias_feature.is_some());
    if values.len() != expected_count {
        let cause = format!(
            "the header declares {expected_count} weights but {} follow; is the file cut off?",
            values.len()
        );
        return Err(Error::in_file(path, cause));
    }
    let bias = settings.bias_feature.map_or(0.0, |value| value * values[feature_count as usize]);
    let weights: FeatureMap<f64> = (1..=feature_count).zip(values).collect();
    Model::from_raw_weights(weights, bias - settings.rho)
        .map_err(|cause| Error::in_file(path, cause))
}

/// Consumes `lines` up to and including the line `w`.
fn parse_settings<'a>(
    path: &Path,
    lines: impl Iterator<Item = (usize, &'a [u8])>,
) -> Result<Settings> {
    let mut settings = Settings::default();
    for (line_number, text) in lines {
        let create_error = |cause: String| Error::in_line(path, line_number, cause);
        let parse_value = |token: &[u8]| {
            parse_number(token)
                .map_err(|cause| create_error(format!("{} {cause}", quote_token(token))))
        };
        // No valid line has more than three tokens; the fourth makes a longer line mismatch.
        let tokens = text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        match *tokens.take(4).collect::<Vec<_>>() {
            [b"w"] => return Ok(settings),
            [b"solver_type", b"MCSVM_CS"] => return Err(create_error(MULTI_CLASS.to_owned())),
            [b"solver_type", _] | [b"nr_class", b"2"] => {}
            [b"nr_class", _] => return Err(create_error(MULTI_CLASS.to_owned())),
            [b"label", first, second] => {
                settings.is_negated = parse_value(first)? < parse_value(second)?;
            }
            [b"nr_feature", count] => {
                let count = str::from_utf8(count).ok().and_then(|count| count.parse().ok());
                let cause = "`nr_feature` must be a non-negative 32-bit integer";
                settings.feature_count = Some(count.ok_or_else(|| create_error(cause.to_owned()))?);
            }
            [b"bias", value] => {
                settings.bias_feature = Some(parse_value(value)?).filter(|&value| value >= 0.0);
            }
            [b"rho", value] => settings.rho = parse_value(value)?,
            _ => {
                let cause = format!("{} is not a LIBLINEAR setting", quote_token(text));
                return Err(create_error(cause));
            }
        }
    }
    Err(Error::in_file(path, "the model is cut off before its `w` line"))
}

//! The model files of SVMlight and SVMrank, which share one format.

use std::io::Write;
use std::path::Path;

use super::linear::Model;
use crate::rank::feature_map::FeatureMap;
use crate::rank::svmlight::write::{Number, check_svmlight_indices, format_names, write_line};
use crate::rank::svmlight::{header, line};
use crate::rank::{Error, Result};

/// The version that SVMrank 1.00 requires in a model's first line, as does its bundled SVMlight.
pub const SVMLIGHT_VERSION: &str = "V6.20";

const SIGNATURE: &str = "SVM-light Version";
/// The header has one setting per line, in a fixed order; these are their indices.
const KERNEL_LINE: usize = 1;
const VECTOR_COUNT_LINE: usize = 9;
const THRESHOLD_LINE: usize = 10;
const KERNEL_NAMES: [&str; 5] = ["linear", "polynomial", "RBF", "sigmoid", "user-defined"];

pub(super) fn has_signature(text: &[u8]) -> bool {
    iter_content_lines(text).next().is_some_and(|(_, line)| line.starts_with(SIGNATURE.as_bytes()))
}

/// The lines that are neither blank nor only a comment, with their line numbers.
fn iter_content_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    // The `-u` kernel parameter may be empty, which leaves only its comment.
    line::iter_nonblank_lines(text)
        .filter(|(_, line)| !line.starts_with(b"#") || line.ends_with(b"-u"))
}

/// Sums the support vectors into one weight per feature.
pub(super) fn parse_model(path: &Path, text: &[u8]) -> Result<Model> {
    let mut lines = iter_content_lines(text);
    let settings: Vec<_> = lines.by_ref().take(THRESHOLD_LINE + 1).collect();
    let mut last_line = settings.last().map_or(1, |&(line_number, _)| line_number);
    let parse_setting = |index: usize, name: &str| {
        let &(line_number, text) = settings.get(index).ok_or_else(|| {
            Error::in_line(path, last_line, format!("the model is cut off before its {name}"))
        })?;
        line::parse_number_line(text)
            .unwrap_or(Err(line::NumberError::Malformed))
            .map_err(|cause| Error::in_line(path, line_number, format!("the {name} {cause}")))
    };
    let kernel = parse_setting(KERNEL_LINE, "kernel type")?;
    if kernel != 0.0 {
        let name =
            KERNEL_NAMES.get(kernel as usize).filter(|_| kernel >= 1.0).unwrap_or(&"unknown");
        let cause =
            format!("kernel type {kernel} ({name}) is not supported, only the linear kernel, 0");
        return Err(Error::in_line(path, settings[KERNEL_LINE].0, cause));
    }
    let expected_count = parse_setting(VECTOR_COUNT_LINE, "number of support vectors")? - 1.0;
    let threshold = parse_setting(THRESHOLD_LINE, "threshold")?;

    let mut weights = FeatureMap::<f64>::default();
    let (mut indices, mut values) = (Vec::new(), Vec::new());
    let (mut vector_count, mut names, mut ends_with_comment) = (0, None, true);
    for (line_number, text) in lines {
        values.clear();
        let vector = line::parse_line(text, &mut indices, &mut values)
            .map_err(|cause| Error::in_line(path, line_number, cause))?;
        let Some(alpha) = vector.label else { continue };
        for (&index, value) in indices.iter().zip(&values) {
            *weights.get_mut(index) += alpha * value;
        }
        names = names.or_else(|| {
            header::parse_feature_names(header::strip_key(vector.comment?, header::FEATURES_KEY)?)
        });
        vector_count += 1;
        (last_line, ends_with_comment) = (line_number, vector.comment.is_some());
    }
    if f64::from(vector_count) != expected_count {
        let cause = format!(
            "the header declares {expected_count} support vectors but {vector_count} follow; \
             is the file cut off?"
        );
        return Err(Error::in_line(path, last_line, cause));
    }
    // Both tools end every vector with `#` and a line break.
    if !ends_with_comment && !text.ends_with(b"\n") {
        let cause = "the support vector is cut off: no `#` or line break ends it";
        return Err(Error::in_line(path, last_line, cause));
    }
    let model = Model::from_raw_weights(weights, 0.0 - threshold)
        .map_err(|cause| Error::in_file(path, cause))?;
    // A vector's comment may be copied from a training row, and need not name these features.
    let named_model =
        names.filter(|_| vector_count == 1).and_then(|names| model.clone().with_names(&names).ok());
    Ok(named_model.unwrap_or(model))
}

impl Model {
    /// Saves the model for SVMlight and SVMrank, as one support vector with the scaling folded in.
    /// Each tool requires its own `version`. `shift` is added to each feature index.
    pub fn save_svmlight(&self, path: &Path, version: &str, shift: u32) -> Result<()> {
        if version.is_empty() || !version.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Invalid(format!(
                "a version is one word, such as {SVMLIGHT_VERSION}"
            )));
        }
        check_svmlight_indices(self.index_range(), shift)
            .map_err(|cause| Error::Invalid(cause.to_string()))?;
        let highest = self.index_range().map_or(1, |(_, highest)| highest + shift);
        let names: Vec<_> = self.named_weights().filter_map(|(name, _)| name).collect();
        // The names are written in the vector's comment, provided that they are features 1, 2, ...
        let names_all_indices = names.len() == highest as usize;
        let comment = if names_all_indices { format_names(&names) } else { "weights".to_owned() };
        let threshold = Number(-self.bias);
        let write = |out: &mut dyn Write| {
            writeln!(
                out,
                "{SIGNATURE} {version}\n\
                 0 # kernel type\n\
                 3 # kernel parameter -d\n\
                 1 # kernel parameter -g\n\
                 1 # kernel parameter -s\n\
                 1 # kernel parameter -r\n\
                 empty# kernel parameter -u\n\
                 {highest} # highest feature index\n\
                 1 # number of training documents\n\
                 2 # number of support vectors plus 1\n\
                 {threshold} # threshold b, each following line is a SV (starting with alpha*y)"
            )?;
            let weights = self
                .get_features()
                .iter()
                .map(|feature| (feature.index + shift, feature.raw_weight()));
            write_line(out, 1.0, None, weights, comment.as_bytes())
        };
        crate::files::write_atomically(path, write).map_err(|cause| Error::from_io(path, cause))
    }
}

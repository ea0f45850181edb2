//! Detects the format of a model file and loads it.

use std::io::Read;
use std::path::Path;

use super::linear::Model;
use super::{liblinear, ranklib, svmlight};
use crate::rank::{Error, Result};

/// Enough for about ten million features, or as many support vector values.
const MAX_MODEL_BYTES: u64 = 1 << 30;
/// The length of the prefix from which the format is detected.
const PREFIX_BYTES: u64 = 4096;

impl Model {
    /// Loads Kickchain's JSON, or a linear model of SVMlight, SVMrank, LIBLINEAR or RankLib.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_if_model(path)?.ok_or_else(|| {
            let cause = "not a model: expected Kickchain's JSON, or a linear model of SVMlight, \
                         SVMrank, LIBLINEAR or RankLib";
            Error::in_line(path, 1, cause)
        })
    }

    /// Like [`Model::load`], but returns `None` if the file starts like none of the model formats.
    pub fn load_if_model(path: &Path) -> Result<Option<Self>> {
        let convert_error = |cause| Error::from_io(path, cause);
        let mut source = crate::files::open_text(path).map_err(convert_error)?;
        let mut text = Vec::new();
        source.by_ref().take(PREFIX_BYTES).read_to_end(&mut text).map_err(convert_error)?;
        let parse_model = if text.trim_ascii_start().starts_with(b"{") {
            parse_json
        } else if svmlight::has_signature(&text) {
            svmlight::parse_model
        } else if liblinear::has_signature(&text) {
            liblinear::parse_model
        } else if ranklib::has_signature(&text) {
            ranklib::parse_model
        } else {
            return Ok(None);
        };
        source.take(MAX_MODEL_BYTES).read_to_end(&mut text).map_err(convert_error)?;
        if text.len() as u64 > MAX_MODEL_BYTES {
            let cause = format!("the model exceeds the limit of {} GiB", MAX_MODEL_BYTES >> 30);
            return Err(Error::in_file(path, cause));
        }
        parse_model(path, &text).map(Some)
    }
}

fn parse_json(path: &Path, text: &[u8]) -> Result<Model> {
    Model::from_json(&String::from_utf8_lossy(text)).map_err(|cause| Error::in_file(path, cause))
}

//! Kickchain's JSON model format.

use std::io::{self, Write};
use std::path::Path;

use serde::Deserialize;

use super::linear::{Feature, Model, Training};
use crate::files::FormatHeader;
use crate::rank::{Error, Result};

const HEADER: FormatHeader = FormatHeader::with_format_key("kickchain-ranker", 1);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredModel {
    #[serde(rename = "format")]
    _format: String,
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default)]
    labels: Vec<String>,
    training: Option<Training>,
    #[serde(default)]
    bias: f64,
    features: Vec<StoredFeature>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredFeature {
    index: Option<u32>,
    name: Option<String>,
    weight: f64,
    scale: Option<f64>,
}

impl Model {
    /// Parses Kickchain's JSON format.
    pub fn from_json(text: &str) -> Result<Self> {
        let stored: StoredModel = (HEADER.parse_json(text))
            .map_err(|cause| Error::Invalid(format!("not a valid model: {cause}")))?;
        let features = (1..).zip(stored.features).map(|(position, feature)| Feature {
            index: feature.index.unwrap_or(position),
            name: feature.name,
            weight: feature.weight,
            scale: feature.scale.unwrap_or(1.0),
        });
        let mut model = Self::new(features.collect())?;
        (model.bias, model.label_sources, model.training) =
            (stored.bias, stored.labels, stored.training);
        Ok(model)
    }

    /// Saves the model as JSON, atomically.
    pub fn save(&self, path: &Path) -> Result<()> {
        crate::files::write_atomically(path, |out| self.write_json(out))
            .map_err(|cause| Error::from_io(path, cause))
    }

    /// Writes the model as JSON, one feature per line so that it is easy to edit and to diff.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (format, version) = (HEADER.name(), HEADER.version());
        writeln!(out, "{{\n  \"format\": \"{format}\",\n  \"version\": {version},")?;
        writeln!(out, "  \"labels\": {},", serde_json::to_string(&self.label_sources)?)?;
        if let Some(training) = &self.training {
            writeln!(out, "  \"training\": {},", serde_json::to_string(training)?)?;
        }
        write!(out, "  \"bias\": {},\n  \"features\": [", serde_json::to_string(&self.bias)?)?;
        crate::files::write_each(out, self.get_features(), |text, position, feature| {
            text.extend(if position == 0 { "\n    " } else { ",\n    " }.bytes());
            Ok(serde_json::to_writer(text, feature)?)
        })?;
        writeln!(out, "\n  ]\n}}")
    }
}

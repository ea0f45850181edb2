//! The linear model files of RankLib: `## ALGORITHM`, further `##` lines, and then one line of
//! `INDEX:WEIGHT` pairs.

use std::path::Path;

use super::linear::Model;
use crate::rank::feature_map::FeatureMap;
use crate::rank::svmlight::line::{iter_nonblank_lines, parse_feature, parse_line};
use crate::rank::{Error, Result};

const LINEAR_ALGORITHMS: [&str; 3] = ["Coordinate Ascent", "AdaRank", "Linear Regression"];
const NONLINEAR_ALGORITHMS: [&str; 7] =
    ["MART", "LambdaMART", "Random Forests", "RankBoost", "RankNet", "LambdaRank", "ListNet"];

fn find_algorithm(text: &[u8]) -> Option<&'static str> {
    let name = iter_nonblank_lines(text).next()?.1.strip_prefix(b"##")?.trim_ascii();
    let mut algorithms = LINEAR_ALGORITHMS.into_iter().chain(NONLINEAR_ALGORITHMS);
    algorithms.find(|algorithm| name.eq_ignore_ascii_case(algorithm.as_bytes()))
}

fn iter_content_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    iter_nonblank_lines(text).filter(|(_, line)| !line.starts_with(b"#"))
}

/// Data can start with the same comment, but its first row has a qid.
pub(super) fn has_signature(text: &[u8]) -> bool {
    let has_qid = |(_, line): (usize, &[u8])| {
        parse_line(line, &mut Vec::new(), &mut Vec::new()).is_ok_and(|line| line.qid.is_some())
    };
    find_algorithm(text).is_some() && !iter_content_lines(text).next().is_some_and(has_qid)
}

pub(super) fn parse_model(path: &Path, text: &[u8]) -> Result<Model> {
    if let Some(algorithm) = find_algorithm(text).filter(|name| !LINEAR_ALGORITHMS.contains(name)) {
        let supported = LINEAR_ALGORITHMS.join(", ");
        let cause = format!("RankLib's {algorithm} is not supported, only {supported}");
        return Err(Error::in_line(path, 1, cause));
    }
    let mut lines = iter_content_lines(text);
    let (line_number, pairs) = (lines.next())
        .ok_or_else(|| Error::in_file(path, "the model is cut off before its weights"))?;
    if let Some((line_number, _)) = lines.next() {
        return Err(Error::in_line(path, line_number, "expected all weights on one line"));
    }
    let (mut weights, mut bias) = (FeatureMap::<f64>::default(), 0.0);
    for token in pairs.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()) {
        match parse_feature(token).map_err(|cause| Error::in_line(path, line_number, cause))? {
            // RankLib numbers features from 1, and loads index 0 as the constant term.
            Some((0, weight)) => bias += weight,
            // AdaRank lists a feature once for each round that selected it.
            Some((index, weight)) => *weights.get_mut(index) += weight,
            None => return Err(Error::in_line(path, line_number, "a weight is NULL")),
        }
    }
    Model::from_raw_weights(weights, bias).map_err(|cause| Error::in_file(path, cause))
}

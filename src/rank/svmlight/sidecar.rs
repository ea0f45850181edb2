//! LightGBM's sidecar files: `DATA.query` has the size of each query, and `DATA.weight` the weight
//! of each row, one number per line.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::line;
use crate::files;
use crate::rank::{Error, Result};

const QUERY_EXTENSION: &str = "query";
const WEIGHT_EXTENSION: &str = "weight";
/// A sidecar file may have this many bytes per data row, plus [`MAX_EXTRA_BYTES`].
const MAX_BYTES_PER_ROW: u64 = 128;
const MAX_EXTRA_BYTES: u64 = 1 << 20;

/// The existing sidecar file of `data_path`. `DATA.gz` also uses those of `DATA`.
fn find_sidecar(data_path: &Path, extension: &str) -> Option<PathBuf> {
    if files::is_standard_stream(data_path) {
        return None;
    }
    let is_compressed = data_path.extension().is_some_and(|extension| extension == "gz");
    std::iter::once(data_path.with_added_extension(extension))
        .chain(is_compressed.then(|| data_path.with_extension(extension)))
        .find(|candidate| candidate.exists())
}

/// Reads one number per line. `expected` describes the values that `is_valid` accepts.
fn read_numbers(
    path: &Path,
    row_count: usize,
    expected: &str,
    mut is_valid: impl FnMut(f64) -> bool,
) -> Result<Vec<f64>> {
    let max_bytes = MAX_BYTES_PER_ROW * row_count as u64 + MAX_EXTRA_BYTES;
    let mut text = Vec::new();
    files::open_text(path)
        .and_then(|source| source.take(max_bytes + 1).read_to_end(&mut text))
        .map_err(|cause| Error::from_io(path, cause))?;
    if text.len() as u64 > max_bytes {
        let cause = format!("the file exceeds the limit of {max_bytes} bytes for {row_count} rows");
        return Err(Error::in_file(path, cause));
    }
    let parse_line = |(line_number, text): (usize, &[u8])| {
        let number = line::parse_number_line(text)?.ok().filter(|&number| is_valid(number));
        Some(number.ok_or_else(|| {
            let cause = format!("expected {expected}, not {}", line::quote_token(text));
            Error::in_line(path, line_number, cause)
        }))
    };
    line::iter_nonblank_lines(&text).filter_map(parse_line).collect()
}

/// The query sizes of a data file with `row_count` rows, if it has a `.query` file.
pub fn read_query_sizes(data_path: &Path, row_count: usize) -> Result<Option<Vec<usize>>> {
    let Some(path) = find_sidecar(data_path, QUERY_EXTENSION) else { return Ok(None) };
    let expected = format!("one query size, with a total of at most the data's {row_count} rows");
    let mut total = 0.0;
    // numpy writes integers as floats.
    let sizes = read_numbers(&path, row_count, &expected, |size| {
        total += size;
        size >= 0.0 && size.fract() == 0.0 && total <= row_count as f64
    })?;
    if total < row_count as f64 {
        let cause = format!("the sizes add up to {total}, but the data has {row_count} rows");
        return Err(Error::in_file(&path, cause));
    }
    Ok(Some(sizes.into_iter().map(|size| size as usize).collect()))
}

/// The row weights of a data file with `row_count` rows, if it has a `.weight` file.
pub fn read_row_weights(data_path: &Path, row_count: usize) -> Result<Option<Vec<f64>>> {
    let Some(path) = find_sidecar(data_path, WEIGHT_EXTENSION) else { return Ok(None) };
    let weights =
        read_numbers(&path, row_count, "one non-negative weight", |weight| weight >= 0.0)?;
    if weights.len() != row_count {
        let cause = format!(
            "{} weights, but the data has {row_count} rows; expected one weight per row",
            weights.len()
        );
        return Err(Error::in_file(&path, cause));
    }
    tracing::info!("using the row weights in {}", path.display());
    Ok(Some(weights))
}

/// The file for the row weights of data that is saved to `data_path`, if it has weights. Fails if
/// weights would be lost, or if the data would be read back with the weights of other data.
pub fn select_weight_output(data_path: &Path, has_weights: bool) -> Result<Option<PathBuf>> {
    let is_stream = files::is_standard_output(data_path)
        || data_path.metadata().is_ok_and(|metadata| !metadata.is_file());
    if !has_weights {
        let cause = "these weights would apply to the output, whose rows have none; delete this \
                     file or choose another output";
        let stale_path = find_sidecar(data_path, WEIGHT_EXTENSION);
        return stale_path.map_or(Ok(None), |path| Err(Error::in_file(&path, cause)));
    }
    if is_stream {
        return Err(Error::Invalid(format!(
            "the data has row weights, which need a `.{WEIGHT_EXTENSION}` file beside the output; \
             write to a regular file instead of {}",
            data_path.display()
        )));
    }
    let path = data_path.with_added_extension(WEIGHT_EXTENSION);
    // Only the weights of an earlier output may be replaced.
    if path.exists() && !data_path.exists() {
        let cause = "the output's row weights would overwrite this file; choose another output";
        return Err(Error::in_file(&path, cause));
    }
    Ok(Some(path))
}

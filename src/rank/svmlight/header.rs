//! The `# features:` and `# labels:` header lines.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;

pub const FEATURES_KEY: &str = "features";
pub const LABELS_KEY: &str = "labels";
/// The label source that is equivalent to having no `# labels:` line.
pub const UNKNOWN_SOURCE: &str = "unknown";
/// The limit on the total size of a file's distinct header lines: over a million feature names.
const MAX_HEADER_BYTES: usize = 16 << 20;

/// The text of a header line after its key.
pub type HeaderText = Arc<[u8]>;

#[derive(Debug, thiserror::Error)]
#[error("the distinct header lines exceed the limit of {} MiB", MAX_HEADER_BYTES >> 20)]
pub struct HeaderLimitError;

/// Stores each distinct header text of a file once, so that repetitions cost no memory.
#[derive(Default)]
pub struct HeaderInterner(Mutex<InternedTexts>);

#[derive(Default)]
struct InternedTexts {
    texts: FxHashSet<HeaderText>,
    total_bytes: usize,
}

impl HeaderInterner {
    pub fn intern_text(&self, text: &[u8]) -> Result<HeaderText, HeaderLimitError> {
        let mut interned = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(existing) = interned.texts.get(text) {
            return Ok(existing.clone());
        }
        interned.total_bytes += text.len();
        if interned.total_bytes > MAX_HEADER_BYTES {
            return Err(HeaderLimitError);
        }
        let text = HeaderText::from(text);
        interned.texts.insert(text.clone());
        Ok(text)
    }
}

/// The text after `KEY:` in a comment that starts with it, unless that text is empty.
pub fn strip_key<'a>(comment: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let start = comment.iter().position(|&byte| byte != b'#' && byte.is_ascii_graphic())?;
    let (prefix, remainder) = comment[start..].split_at_checked(key.len())?;
    if !prefix.eq_ignore_ascii_case(key.as_bytes()) {
        return None;
    }
    Some(remainder.trim_ascii().strip_prefix(b":")?.trim_ascii()).filter(|text| !text.is_empty())
}

/// Parses a list of distinct names, separated by spaces, commas or semicolons. Names may be quoted
/// or numbered (`1=a 2=b`), and the list may be in brackets. Returns `None` for prose.
pub fn parse_feature_names(text: &[u8]) -> Option<Vec<String>> {
    const SEPARATORS: [char; 2] = [',', ';'];
    let text = String::from_utf8_lossy(text);
    let text = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(&text);
    let items: Vec<_> = if text.contains(SEPARATORS) {
        text.trim_end_matches(SEPARATORS).split(SEPARATORS).collect()
    } else {
        text.split_whitespace().collect()
    };
    let items: Vec<_> = items.iter().map(|item| item.trim().trim_matches(['"', '\''])).collect();
    let names = sort_numbered_names(&items).unwrap_or(items);
    let is_name = |name: &&str| {
        !name.is_empty()
            && !name.contains(|character: char| character.is_whitespace() || character == '=')
    };
    let is_distinct = names.iter().collect::<FxHashSet<_>>().len() == names.len();
    (!names.is_empty() && is_distinct && names.iter().all(is_name))
        .then(|| names.into_iter().map(Into::into).collect())
}

/// The names in index order, if `items` are `INDEX=NAME` for the indices 1, 2, ...
fn sort_numbered_names<'a>(items: &[&'a str]) -> Option<Vec<&'a str>> {
    let mut names = vec![None; items.len()];
    for item in items {
        let (index, name) = item.split_once('=')?;
        *names.get_mut(index.trim().parse::<usize>().ok()?.checked_sub(1)?)? = Some(name.trim());
    }
    names.into_iter().collect()
}

/// Parses a comma-separated list of label sources into a sorted set.
pub fn parse_label_sources(text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(text);
    let sources = text.split(',').map(str::trim);
    let sources: std::collections::BTreeSet<_> =
        sources.filter(|source| !["", UNKNOWN_SOURCE].contains(source)).collect();
    sources.into_iter().map(Into::into).collect()
}

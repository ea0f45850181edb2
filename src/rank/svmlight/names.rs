//! Reconciles the feature names of all sections of a data set.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::file::DataFile;
use super::header::{HeaderText, parse_feature_names};
use crate::rank::error::describe_path;
use crate::rank::{Error, Result};

/// Feature names, with their origin for messages.
struct NameList {
    names: Vec<String>,
    origin: String,
}

/// How the feature indices of a section map to those of the data set.
struct ColumnLayout {
    name_count: usize,
    origin: String,
    /// The data set's index for features 1, 2, ..., if the section lists them in another order.
    new_indices: Option<Rc<[u32]>>,
}

/// Rows whose features are in another order than those of the data set.
pub struct Permutation {
    /// Row indices in the file.
    pub rows: Range<usize>,
    /// The data set's index for features 1, 2, ... of these rows.
    pub new_indices: Rc<[u32]>,
}

#[derive(Default)]
pub struct NameResolver {
    merged: Option<NameList>,
    /// The layout of sections without names, if the caller specifies one.
    default_layout: Option<Rc<ColumnLayout>>,
    /// `None` for a header text that is not a list of names.
    layouts: FxHashMap<HeaderText, Option<Rc<ColumnLayout>>>,
    /// The first file that has a section without names.
    unnamed_file: Option<String>,
}

impl NameResolver {
    pub fn with_names(names: Option<&[&str]>) -> Self {
        let Some(names) = names else { return Self::default() };
        let origin = "the chosen feature set".to_owned();
        let layout =
            ColumnLayout { name_count: names.len(), origin: origin.clone(), new_indices: None };
        let names = names.iter().map(|&name| name.to_owned()).collect();
        Self {
            merged: Some(NameList { names, origin }),
            default_layout: Some(layout.into()),
            ..Self::default()
        }
    }

    /// Checks the names and feature indices of a file, and returns the rows to reorder.
    pub fn add_file(&mut self, file: &DataFile) -> Result<Vec<Permutation>> {
        let mut permutations = Vec::new();
        let mut rows = file.iter_rows().enumerate();
        for section in &file.sections {
            let layout = match &section.features {
                Some((line_number, text)) => self.resolve_header(file, *line_number, text)?,
                None => None,
            };
            let section_rows = rows.by_ref().take(section.rows.len());
            let Some(layout) = layout.or_else(|| self.default_layout.clone()) else {
                self.unnamed_file.get_or_insert_with(|| describe_path(file.path));
                section_rows.for_each(drop);
                continue;
            };
            let ColumnLayout { name_count, origin, new_indices } = &*layout;
            for (row_index, row) in section_rows {
                let mut extremes = row.indices.first().into_iter().chain(row.indices.last());
                if let Some(index) =
                    extremes.find(|&&index| !(1..=*name_count).contains(&(index as usize)))
                {
                    let cause =
                        format!("feature {index} has no name: {origin} names 1 to {name_count}");
                    return Err(file.create_row_error(row_index, cause));
                }
            }
            if let Some(new_indices) = new_indices.clone() {
                permutations.push(Permutation { rows: section.rows.clone(), new_indices });
            }
        }
        Ok(permutations)
    }

    /// The names of the data set. Fails if only some sections have names, because the others could
    /// list their features in any order.
    pub fn into_names(self) -> Result<Option<Vec<String>>> {
        match (self.merged, self.unnamed_file) {
            (Some(NameList { origin, .. }), Some(file)) => Err(Error::File {
                file,
                cause: format!(
                    "rows without feature names cannot be matched to {origin} since their columns \
                     may differ; add a `# features:` line above them, or name the columns with \
                     --features"
                ),
            }),
            (merged, _) => Ok(merged.map(|merged| merged.names)),
        }
    }

    fn resolve_header(
        &mut self,
        file: &DataFile,
        line_number: usize,
        text: &HeaderText,
    ) -> Result<Option<Rc<ColumnLayout>>> {
        if let Some(layout) = self.layouts.get(text) {
            return Ok(layout.clone());
        }
        let location = format!("{}, line {line_number}", describe_path(file.path));
        let Some(names) = parse_feature_names(text) else {
            tracing::warn!(
                "{location}: the `# features:` line is not a list of distinct one-word names, \
                 so the features are unnamed"
            );
            self.layouts.insert(text.clone(), None);
            return Ok(None);
        };
        let (name_count, origin) =
            (names.len(), format!("the `# features:` header in {location},"));
        let merged = (self.merged)
            .get_or_insert_with(|| NameList { names: names.clone(), origin: origin.clone() });
        let new_indices = if merged.names == names || is_extension(&merged.names, &names) {
            None
        } else if is_extension(&names, &merged.names) {
            merged.names = names;
            None
        } else {
            Some(find_permutation(&merged.names, &names).ok_or_else(|| {
                Error::in_line(file.path, line_number, describe_mismatch(merged, &names))
            })?)
        };
        let layout = Rc::new(ColumnLayout { name_count, origin, new_indices });
        self.layouts.insert(text.clone(), Some(layout.clone()));
        Ok(Some(layout))
    }
}

/// Whether `newer` is `older` with names appended. A list of twice the length or more is a
/// different feature set.
fn is_extension(newer: &[String], older: &[String]) -> bool {
    newer.starts_with(older) && (older.len() + 1..2 * older.len()).contains(&newer.len())
}

/// The index in `expected`, from 1, of each of `names`, if both contain the same names.
fn find_permutation(expected: &[String], names: &[String]) -> Option<Rc<[u32]>> {
    if expected.len() != names.len() {
        return None;
    }
    let indices: FxHashMap<_, u32> = expected.iter().zip(1..).collect();
    names.iter().map(|name| indices.get(name).copied()).collect()
}

fn describe_mismatch(expected: &NameList, names: &[String]) -> String {
    let position = expected.names.iter().zip(names).take_while(|(one, other)| one == other).count();
    let [actual_name, expected_name] = [names, &expected.names]
        .map(|names| names.get(position).map_or("missing".into(), |name| format!("`{name}`")));
    format!(
        "different features: feature {} is {actual_name} here, but in {} it is {expected_name}",
        position + 1,
        expected.origin
    )
}

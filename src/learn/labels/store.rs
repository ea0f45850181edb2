//! A label file that several processes change concurrently.
//!
//! Every change is a compare-and-swap on the labels of one decision: it locks the file, reads it
//! again, checks that the decision still has the expected labels, and saves all the labels.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashSet;

use super::error::LabelError;
use super::format::LabelFile;
use super::label::Label;
use crate::files::{self, FileError, FileKind, FileLock};
use crate::planner::{Feature, FeatureRegistry, FeatureSet};

/// Each change rewrites the file, which has about 50 MB at this limit.
const MAX_LABELS: usize = 2_000;

/// The labels of one decision before and after a change. A decision has several labels only in
/// concatenated files.
#[derive(Clone, Debug)]
pub struct LabelChange {
    before: Vec<Label>,
    after: Vec<Label>,
}

impl LabelChange {
    /// The change that reverts this one.
    pub(crate) fn to_inverse(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone() }
    }

    /// The cycle of the decision.
    pub(crate) fn get_cycle(&self) -> u32 {
        self.get_any_label().cycle
    }

    fn get_any_label(&self) -> &Label {
        self.before.iter().chain(&self.after).next().expect("a change adds or removes a label")
    }
}

/// The metadata that changes when a file is rewritten.
#[derive(PartialEq)]
struct FileVersion {
    inode: u64,
    size: u64,
    modified: Option<SystemTime>,
}

/// The labels at one path. A change takes effect only if it is saved.
pub struct LabelStore {
    path: PathBuf,
    features: Vec<Feature>,
    file: LabelFile,
    /// The version that `file` was read from or saved as.
    version: Option<FileVersion>,
}

impl LabelStore {
    /// Reads `path` if it exists; otherwise the first change creates it. Rows hold all the
    /// features of `registry`.
    pub fn open(path: &Path, registry: &FeatureRegistry) -> Result<Self, LabelError> {
        let features = registry.iter_features(FeatureSet::Full).copied().collect();
        let mut store =
            Self { path: path.to_owned(), features, file: LabelFile::default(), version: None };
        store.refresh_labels()?;
        Ok(store)
    }

    /// The path of the file.
    pub fn get_path(&self) -> &Path {
        &self.path
    }

    /// The labels as of the last change or refresh.
    pub fn get_labels(&self) -> &[Label] {
        &self.file.labels
    }

    /// Reads the file again if another process has changed it. If it was deleted, the labels stay in
    /// memory and the next change saves them.
    pub fn refresh_labels(&mut self) -> Result<(), LabelError> {
        let version = self.read_version()?;
        if version.is_some() && version != self.version {
            (self.file, self.version) = (LabelFile::load(&self.path)?, version);
        }
        Ok(())
    }

    /// Saves `label` under a new qid. If its decision has a label already, `replaced_revision` must
    /// be that label's revision.
    pub fn save_label(
        &mut self,
        label: Label,
        replaced_revision: Option<&str>,
    ) -> Result<LabelChange, LabelError> {
        // JSON writes infinity as null, which would make the whole file unreadable.
        serde_json::to_string(&label)
            .and_then(|json| serde_json::from_str::<Label>(&json))
            .map_err(LabelError::Serialization)?;
        self.refresh_labels()?;
        let before = self.find_labels_of_decision(&label);
        let mut after = before.clone();
        if after.pop().is_some_and(|saved| Some(&*saved.compute_revision()) != replaced_revision) {
            return Err(create_conflict_error(label.cycle, &before));
        }
        after.push(Label { qid: 0, nonce: Some(rand::random()), ..label });
        let change = LabelChange { before, after };
        self.apply_change(&change)?;
        Ok(change)
    }

    /// Removes the label that has `revision`.
    pub fn remove_label(&mut self, revision: &str) -> Result<LabelChange, LabelError> {
        self.refresh_labels()?;
        let has_revision = |label: &Label| label.compute_revision() == revision;
        let label = self.file.labels.iter().find(|label| has_revision(label));
        let before = self.find_labels_of_decision(label.ok_or(LabelError::UnknownRevision)?);
        let after = before.iter().filter(|label| !has_revision(label)).cloned().collect();
        let change = LabelChange { before, after };
        self.apply_change(&change)?;
        Ok(change)
    }

    /// Applies `change`, unless the saved labels of its decision differ from those that it expects.
    pub(crate) fn apply_change(&mut self, change: &LabelChange) -> Result<(), LabelError> {
        let _lock = FileLock::acquire(&self.path)?;
        // Two saves within one tick of the file system's clock can have equal metadata.
        self.version = None;
        self.refresh_labels()?;
        let decision = change.get_any_label();
        let saved = self.find_labels_of_decision(decision);
        if collect_revisions(&saved) != collect_revisions(&change.before) {
            return Err(create_conflict_error(decision.cycle, &saved));
        }
        let limit_error = |limit, unit| LabelError::Limit { path: self.path.clone(), limit, unit };
        let mut file = self.file.clone();
        let mut max_qid =
            file.labels.iter().chain(&change.after).map(|label| label.qid).max().unwrap_or(0);
        file.labels.retain(|label| !label.has_same_decision(decision));
        for mut label in change.after.iter().cloned() {
            if label.qid == 0 || file.labels.iter().any(|other| other.qid == label.qid) {
                max_qid = max_qid.checked_add(1).ok_or_else(|| limit_error(u64::MAX, "qids"))?;
                label.qid = max_qid;
            }
            file.labels.push(label);
        }
        if file.labels.len() > MAX_LABELS.max(self.file.labels.len()) {
            return Err(limit_error(MAX_LABELS as u64, "labels"));
        }
        file.labels.sort_by_key(|label| label.qid);
        file.save(&self.path, &self.features)?;
        (self.file, self.version) = (file, self.read_version().unwrap_or_default());
        Ok(())
    }

    fn find_labels_of_decision(&self, decision: &Label) -> Vec<Label> {
        self.file.labels.iter().filter(|label| label.has_same_decision(decision)).cloned().collect()
    }

    /// `None` if the file does not exist.
    fn read_version(&self) -> Result<Option<FileVersion>, LabelError> {
        match fs::metadata(&self.path) {
            Ok(metadata) => Ok(Some(FileVersion {
                inode: metadata.ino(),
                size: metadata.len(),
                modified: metadata.modified().ok(),
            })),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(FileError::with_path(&self.path)(cause).into()),
        }
    }
}

fn collect_revisions(labels: &[Label]) -> FxHashSet<String> {
    labels.iter().map(Label::compute_revision).collect()
}

fn create_conflict_error(cycle: u32, saved: &[Label]) -> LabelError {
    let current = saved.last().map_or("none".into(), |label| label.describe_picks().join(" > "));
    LabelError::Conflict { cycle, current }
}

/// Saves the labels of `input` at `output`, with rows of `feature_set`, and returns their number.
///
/// `output` may be `input`, even while a viewer uses it. Any other label file is replaced only if
/// `input` holds all of its labels.
pub fn recompute_rows(
    input: &Path,
    output: &Path,
    registry: &FeatureRegistry,
    feature_set: FeatureSet,
) -> Result<usize, LabelError> {
    let is_stream = files::is_standard_output(output) || (output.exists() && !output.is_file());
    let _lock = if is_stream { None } else { Some(FileLock::acquire(output)?) };
    let file = LabelFile::load(input)?;
    files::check_output(output, FileKind::ViewerLabels, files::NO_INPUTS)?;
    if !is_stream && output.is_file() {
        let existing = collect_revisions(&LabelFile::load(output)?.labels);
        let count = existing.difference(&collect_revisions(&file.labels)).count();
        if count > 0 {
            let (input, output) = (input.to_owned(), output.to_owned());
            return Err(LabelError::OutputHasOtherLabels { output, input, count });
        }
    }
    let features: Vec<_> = registry.iter_features(feature_set).copied().collect();
    file.save(output, &features)?;
    Ok(file.labels.len())
}

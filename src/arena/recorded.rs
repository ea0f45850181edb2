//! A series with a results file and a log directory, as `kickchain arena` runs it.

use std::path::Path;
use std::sync::OnceLock;

use super::checksum::compute_checksum;
use super::log_directory::LogDirectory;
use super::results::{Fixture, Outcome, Outcomes, ResultsError, ResultsFile, SeriesIdentity};
use super::runner::MatchRunner;
use super::series::{MatchError, Series, SeriesProgress, Stop};
use crate::files::{self, FileKind};

/// A series and its outputs.
pub struct RecordedSeries<'a> {
    /// The matches to play.
    pub series: Series,
    /// The teams, the server and the rules.
    pub runner: &'a MatchRunner,
    /// The file to which each result is appended. Matches that it already has are not played.
    pub results_path: Option<&'a Path>,
    /// The directory for the logs.
    pub log_directory: Option<&'a Path>,
}

impl RecordedSeries<'_> {
    /// Checks the outputs, plays the missing matches, and calls `on_match` after each.
    ///
    /// A write failure ends the series with an error. The affected match is not recorded, so the
    /// next run plays it again.
    pub fn play_missing(
        &self,
        stop: &Stop,
        mut on_match: impl FnMut(Fixture, &Outcome, &SeriesProgress),
    ) -> Result<SeriesProgress, ResultsError> {
        self.check_outputs()?;
        let (mut results, stored) = match self.results_path {
            Some(path) => {
                let (file, stored) = ResultsFile::open_or_create(path, self.create_identity())?;
                (Some(file), stored)
            }
            None => (None, Outcomes::new()),
        };
        let logs = self.log_directory.map(LogDirectory::open_or_create).transpose()?;
        let storage_error = OnceLock::new();
        let play_fixture = |fixture| match self.runner.play_fixture(fixture, logs.as_ref(), stop) {
            Err(MatchError::Storage(error)) => {
                storage_error.get_or_init(|| error);
                stop.request_stop();
                Err(MatchError::Stopped)
            }
            result => result,
        };
        let is_sequential = self.series.test.is_some();
        let progress = self.series.play_matches(
            stored,
            stop,
            play_fixture,
            |fixture, outcome, progress| {
                on_match(fixture, outcome, progress);
                (results.as_mut())
                    .map_or(Ok(()), |file| file.append_outcome(fixture, outcome, is_sequential))
            },
        )?;
        storage_error.into_inner().map_or(Ok(progress), |error| Err(error.into()))
    }

    fn check_outputs(&self) -> Result<(), files::FileError> {
        files::check_distinct_outputs(self.results_path.into_iter().chain(self.log_directory))?;
        if let Some(path) = self.results_path {
            files::check_output(path, FileKind::SeriesResults, &self.runner.team_arguments)?;
        }
        (self.log_directory)
            .map_or(Ok(()), |path| files::check_output_directory(path, &[], files::NO_INPUTS))
    }

    fn create_identity(&self) -> SeriesIdentity {
        let runner = self.runner;
        SeriesIdentity {
            teams: runner.team_arguments.clone(),
            checksums: runner
                .playbooks
                .each_ref()
                .map(|team| team.as_deref().map(compute_checksum)),
            seed: self.series.seed,
            server: runner.backend.get_name(),
            options: runner.rule_overrides.clone(),
        }
    }
}

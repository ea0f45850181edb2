//! The files that record a match: the rcg log, the rcl log and the results file.

mod results;
mod spool;

use std::io;
use std::path::PathBuf;

use self::results::ResultsFile;
use self::spool::{LogDestination, Spool};
use super::{Operation, ServeError};
use crate::files::FileKind;
use crate::protocol::Frame;
use crate::protocol::log::{RcgVersion, RcgWriter, RclWriter};
use crate::rules::{Rules, Side};
use crate::sim::{Ruling, Stadium};

/// A log in progress.
struct Log<W> {
    writer: W,
    destination: LogDestination,
    /// The first write error.
    error: Option<io::Error>,
}

pub struct Records {
    game_log: Option<Log<RcgWriter<Spool>>>,
    text_log: Option<Log<RclWriter<Spool>>>,
    results: Option<ResultsFile>,
}

impl Records {
    pub fn open_files(operation: &Operation, rules: &Rules) -> Result<Self, ServeError> {
        let start_time = jiff::ZonedDateTime::now();
        let date = jiff::fmt::strtime::format(&operation.log_date_format, &start_time)
            .map_err(ServeError::DateFormat)?;
        let date_if = |is_dated| if is_dated { date.clone() } else { String::new() };
        let game = LogDestination {
            kind: FileKind::GameLog,
            directory: operation.game_log_dir.clone(),
            fixed_name: operation.game_log_fixed.then(|| operation.game_log_fixed_name.clone()),
            date_prefix: date_if(operation.game_log_dated),
            extension: "rcg",
            is_compressed: operation.game_log_compression > 0,
        };
        let text = LogDestination {
            kind: FileKind::TextLog,
            directory: operation.text_log_dir.clone(),
            fixed_name: operation.text_log_fixed.then(|| operation.text_log_fixed_name.clone()),
            date_prefix: date_if(operation.text_log_dated),
            extension: "rcl",
            is_compressed: operation.text_log_compression > 0,
        };
        let create_rcg_writer = |spool| {
            let version = RcgVersion::from_number(operation.game_log_version)
                .ok_or_else(|| io::Error::other("game_log_version must be 4, 5 or 6"))?;
            RcgWriter::with_version(spool, rules, ["", ""], version)
        };
        let start_game_log = || Log::start_spooling(game, create_rcg_writer);
        let start_text_log = || Log::start_spooling(text, |spool| Ok(RclWriter(spool)));
        let open_results =
            || ResultsFile::open(&operation.csv_saver.filename, start_time.datetime());
        Ok(Self {
            game_log: operation.game_logging.then(start_game_log).transpose()?,
            text_log: operation.text_logging.then(start_text_log).transpose()?,
            results: operation.csv_saver.save.then(open_results).transpose()?,
        })
    }

    pub fn set_team_name(&mut self, side: Side, name: &str) {
        if let Some(log) = &mut self.game_log {
            log.writer.set_name(side, name);
        }
    }

    /// Stores the name that a coach gave in its `init`, for the results file.
    pub fn set_coach_name(&mut self, side: Side, name: &str) {
        if let Some(results) = &mut self.results {
            results.set_coach_name(side, name);
        }
    }

    pub fn write_frame(&mut self, frame: &Frame) {
        if let Some(log) = &mut self.game_log {
            log.write_with(|writer| writer.write_frame(frame));
        }
    }

    pub fn write_client_message(&mut self, stadium: &Stadium, label: &str, text: &str) {
        if let Some(log) = &mut self.text_log {
            let clock = (stadium.time(), stadium.stoppage());
            log.write_with(|writer| writer.write_datagram(clock, label, text));
        }
    }

    pub fn write_ruling(&mut self, ruling: &Ruling) {
        if let Some(log) = &mut self.text_log {
            log.write_with(|writer| {
                writer.write_call((ruling.time, ruling.stoppage), &ruling.call)
            });
        }
    }

    /// Fails if a write to either log has failed.
    pub fn check_writes(&mut self) -> Result<(), ServeError> {
        self.game_log.as_mut().map_or(Ok(()), Log::check_writes)?;
        self.text_log.as_mut().map_or(Ok(()), Log::check_writes)
    }

    /// Saves the logs under names such as `20270102153000-Blue_2-vs-Red_1.rcg`, appends the result
    /// row, and returns the paths. There are no logs if no team joined. A failure to save one file
    /// does not prevent saving the others.
    pub fn save_files(
        self,
        names: &[String; 2],
        last_frame: &Frame,
    ) -> Result<Vec<PathBuf>, ServeError> {
        let [left, right] = [0, 1].map(|side| match (&names[side], last_frame.score[side]) {
            (name, _) if name.is_empty() => "null".to_owned(),
            (name, goals) if last_frame.has_penalties() => {
                format!("{name}_{goals}_{}", last_frame.penalties_scored[side])
            }
            (name, goals) => format!("{name}_{goals}"),
        });
        let (result, has_team) = (format!("{left}-vs-{right}"), !names[0].is_empty());
        let outcomes = [
            self.game_log
                .filter(|_| has_team)
                .map(|log| log.save_as(&result, RcgWriter::into_inner)),
            self.text_log.filter(|_| has_team).map(|log| log.save_as(&result, |writer| writer.0)),
            self.results.map(|results| Ok(results.append_row(names, last_frame)?)),
        ];
        outcomes.into_iter().flatten().collect()
    }
}

impl<W> Log<W> {
    fn start_spooling(
        destination: LogDestination,
        create_writer: impl FnOnce(Spool) -> io::Result<W>,
    ) -> Result<Self, ServeError> {
        match destination.create_spool().and_then(create_writer) {
            Ok(writer) => Ok(Self { writer, destination, error: None }),
            Err(cause) => Err(wrap_error(&destination, cause)),
        }
    }

    fn write_with(&mut self, write: impl FnOnce(&mut W) -> io::Result<()>) {
        self.error = self.error.take().or(write(&mut self.writer).err());
    }

    fn check_writes(&mut self) -> Result<(), ServeError> {
        self.error.take().map_or(Ok(()), |cause| Err(wrap_error(&self.destination, cause)))
    }

    fn save_as(mut self, result: &str, into_spool: fn(W) -> Spool) -> Result<PathBuf, ServeError> {
        self.check_writes()?;
        let saved = self.destination.save_spool(into_spool(self.writer), result);
        saved.map_err(|cause| wrap_error(&self.destination, cause))
    }
}

fn wrap_error(destination: &LogDestination, cause: io::Error) -> ServeError {
    ServeError::Log { directory: destination.directory.clone(), cause }
}

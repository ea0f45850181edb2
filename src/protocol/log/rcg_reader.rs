//! Streaming reader for rcg logs.

use std::path::Path;

use super::record::{Record, Teams};
use super::source::{LogError, LogSource};
use super::{json_reader, rcg_text};
use crate::protocol::Frame;
use crate::protocol::syntax::decode_text;
use crate::rules::{ParameterError, PlayMode, Rules};

/// Iterates over the frames of an rcg: text versions 4 to 6 or JSON, plain or gzipped.
///
/// A truncated log is read up to its last complete frame. Iteration ends after an error. Memory use
/// does not depend on the length of the log.
pub struct RcgReader {
    source: LogSource,
    is_json: bool,
    rules: Rules,
    teams: Teams,
    mode: PlayMode,
    /// The time and stoppage of the last frame.
    clock: Option<(u32, u32)>,
    first_frame: Option<Frame>,
    is_finished: bool,
}

impl RcgReader {
    /// Opens `path` and reads up to the first frame, so that the rules and team names are known.
    pub fn open(path: &Path) -> Result<Self, LogError> {
        let mut source = LogSource::open_file(path)?;
        // rcssserver 17 writes `ULG6` above a JSON array, 18 writes `JSON`, and 19 writes no header.
        if source.peek_byte(b"")? != Some(b'[') {
            if !source.read_line()? {
                return Err(LogError::Empty { path: path.to_owned() });
            }
            match source.get_chunk().trim_ascii() {
                b"ULG4" | b"ULG5" | b"ULG6" | b"JSON" => {}
                [b'U', b'L', b'G', ..] => {
                    return Err(
                        source.create_error("only rcg versions 4 to 6 and JSON can be read")
                    );
                }
                _ => return Err(source.create_error("not an rcg log: expected ULG, JSON or [")),
            }
        }
        let mut reader = Self {
            is_json: source.peek_byte(b"")? == Some(b'['),
            source,
            rules: Rules::default(),
            teams: Teams::default(),
            mode: PlayMode::default(),
            clock: None,
            first_frame: None,
            is_finished: false,
        };
        reader.first_frame = reader.next().transpose()?;
        Ok(reader)
    }

    /// The parameters and player types read so far, all within their valid ranges.
    pub fn get_rules(&self) -> &Rules {
        &self.rules
    }

    /// The left and right team names as of the last frame read. Empty if a team has not joined.
    pub fn get_team_names(&self) -> &[String; 2] {
        &self.teams.names
    }

    /// Whether the file ended inside a record. Valid after the last frame.
    pub fn is_truncated(&self) -> bool {
        self.source.is_truncated
    }

    fn read_text_record(&mut self) -> Result<Option<Record>, LogError> {
        if !self.source.read_line()? {
            return Ok(None);
        }
        let record = rcg_text::parse_line(&decode_text(self.source.get_chunk()));
        record.map(Some).or_else(|cause| self.source.reject_line(cause))
    }

    fn read_json_record(&mut self) -> Result<Option<Record>, LogError> {
        let source = &mut self.source;
        match source.peek_byte(b"[,")? {
            Some(b']') => return Ok(None),
            Some(b'{') | None => {}
            Some(_) => return Err(source.create_error("expected a JSON object")),
        }
        if !source.read_object()? {
            return Ok(None);
        }
        json_reader::parse_record(source.get_chunk()).map(Some).map_err(|error| {
            // serde counts lines from the start of the object.
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
            source.create_error_with_offset(error.line().saturating_sub(1), cause)
        })
    }

    fn read_frame(&mut self) -> Result<Option<Frame>, LogError> {
        while let Some(record) =
            if self.is_json { self.read_json_record() } else { self.read_text_record() }?
        {
            validate_parameters(&record).map_err(|cause| self.source.create_error(cause))?;
            match record {
                Record::ServerParams(parameters) => self.rules.server = *parameters,
                Record::PlayerParams(parameters) => self.rules.player = *parameters,
                Record::PlayerType(player_type) => {
                    if !self.rules.add_type(*player_type) {
                        let cause =
                            format!("a player type's id must be below {}", Rules::TYPE_LIMIT);
                        return Err(self.source.create_error(cause));
                    }
                }
                Record::Mode(mode) => self.mode = mode,
                Record::Teams(teams) => self.teams = teams,
                Record::Other => {}
                Record::Show(show) => return Ok(Some(self.complete_frame(*show))),
            }
        }
        Ok(None)
    }

    /// Adds the stoppage, the play mode and the score to a `show` record.
    fn complete_frame(&mut self, show: Frame) -> Frame {
        let stoppage = match self.clock {
            Some((time, stoppage)) if time == show.time => stoppage.saturating_add(1),
            _ => 0,
        };
        self.clock = Some((show.time, stoppage));
        let Teams { score, penalties_scored, penalties_missed, .. } = self.teams;
        Frame { stoppage, mode: self.mode, score, penalties_scored, penalties_missed, ..show }
    }
}

fn validate_parameters(record: &Record) -> Result<(), ParameterError> {
    match record {
        Record::ServerParams(parameters) => parameters.validate(),
        Record::PlayerParams(parameters) => parameters.validate(),
        Record::PlayerType(player_type) => player_type.validate(),
        _ => Ok(()),
    }
}

impl Iterator for RcgReader {
    type Item = Result<Frame, LogError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.first_frame.is_some() || self.is_finished {
            return self.first_frame.take().map(Ok);
        }
        let frame = self.read_frame();
        self.is_finished = !matches!(frame, Ok(Some(_)));
        frame.transpose()
    }
}

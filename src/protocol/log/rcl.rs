//! The rcl: a line for each datagram that the server received, and for each call of the referee.

use std::io::{self, Write};
use std::path::Path;

use super::source::{LogError, LogSource};
use crate::protocol::RefereeCall;
use crate::protocol::syntax::decode_text;
use crate::rules::UniformNumber;

/// One line of an rcl.
#[derive(Clone, Debug, PartialEq)]
pub struct RclEntry {
    /// The cycle.
    pub time: u32,
    /// Cycles for which the clock had been stopped at `time`.
    pub stoppage: u32,
    /// The content of the line.
    pub event: RclEvent,
}

/// The content of an rcl line.
#[derive(Clone, Debug, PartialEq)]
pub enum RclEvent {
    /// A datagram, verbatim. [`crate::protocol::Wire::read_commands`] parses its commands.
    Received {
        /// The client that sent the datagram.
        sender: Sender,
        /// The text of the datagram.
        text: String,
    },
    /// A referee call.
    Referee(RefereeCall),
}

/// The sender of a logged datagram.
#[derive(Clone, Debug, PartialEq)]
pub enum Sender {
    /// A player.
    Player {
        /// The team name.
        team: String,
        /// The uniform number.
        uniform_number: UniformNumber,
    },
    /// An online coach.
    Coach {
        /// The team name.
        team: String,
    },
    /// The trainer.
    Trainer,
}

impl Sender {
    /// The name in the log: `Blue_7`, `Blue_Coach`, or `Coach` for the trainer.
    pub fn to_label(&self) -> String {
        match self {
            Self::Player { team, uniform_number } => {
                format!("{team}_{}", uniform_number.to_number())
            }
            Self::Coach { team } => format!("{team}_Coach"),
            Self::Trainer => "Coach".to_owned(),
        }
    }

    fn from_label(label: &str) -> Option<Self> {
        Some(match label.rsplit_once('_') {
            None => (label == "Coach").then_some(Self::Trainer)?,
            Some((team, "Coach")) => Self::Coach { team: team.to_owned() },
            Some((team, number)) => Self::Player {
                team: team.to_owned(),
                uniform_number: UniformNumber::new(number.parse().ok()?)?,
            },
        })
    }
}

/// Writes an rcl to the wrapped destination.
pub struct RclWriter<W>(pub W);

impl<W: Write> RclWriter<W> {
    /// Logs a datagram under its sender's `label`. `clock` is the time and the stoppage.
    pub fn write_datagram(&mut self, clock: (u32, u32), label: &str, text: &str) -> io::Result<()> {
        write!(self.0, "{},{}\tRecv {label}:", clock.0, clock.1)?;
        // Line breaks become spaces, so that a client cannot inject a log line.
        for line in text.split(['\n', '\r']) {
            self.0.write_all(b" ")?;
            self.0.write_all(line.as_bytes())?;
        }
        self.0.write_all(b"\n")
    }

    /// Logs a referee call. `clock` is the time and the stoppage.
    pub fn write_call(&mut self, clock: (u32, u32), call: &RefereeCall) -> io::Result<()> {
        writeln!(self.0, "{},{}\t(referee {call})", clock.0, clock.1)
    }
}

/// Iterates over the entries of an rcl, plain or gzipped. Other lines, such as timings, are skipped.
pub struct RclReader {
    source: LogSource,
    is_finished: bool,
}

impl RclReader {
    /// Opens the rcl at `path`.
    pub fn open(path: &Path) -> Result<Self, LogError> {
        Ok(Self { source: LogSource::open_file(path)?, is_finished: false })
    }

    fn read_entry(&mut self) -> Result<Option<RclEntry>, LogError> {
        while self.source.read_line()? {
            match parse_entry(decode_text(self.source.get_chunk()).trim_ascii_end()) {
                Ok(None) => {}
                Ok(entry) => return Ok(entry),
                Err(cause) => return self.source.reject_line(cause),
            }
        }
        Ok(None)
    }
}

fn parse_entry(line: &str) -> Result<Option<RclEntry>, &'static str> {
    let (clock, rest) = line.split_once(['\t', ' ']).unwrap_or((line, ""));
    // Servers before version 14 logged no stoppage.
    let (time, stoppage) = clock.split_once(',').unwrap_or((clock, "0"));
    let (Ok(time), Ok(stoppage)) = (time.parse(), stoppage.parse()) else {
        return Err("the line does not start with TIME,STOPPAGE");
    };
    let rest = rest.trim_ascii_start();
    let event = if let Some(rest) = rest.strip_prefix("Recv ") {
        let (label, text) = rest.split_once(':').ok_or("no colon after the sender")?;
        let sender =
            Sender::from_label(label).ok_or("the sender is not a player, coach or trainer")?;
        RclEvent::Received { sender, text: text.trim_ascii_start().to_owned() }
    } else if let Some(rest) = rest.strip_prefix("(referee ") {
        RclEvent::Referee(RefereeCall::from_name(
            rest.strip_suffix(')').ok_or("unterminated referee call")?,
        ))
    } else {
        return Ok(None);
    };
    Ok(Some(RclEntry { time, stoppage, event }))
}

impl Iterator for RclReader {
    type Item = Result<RclEntry, LogError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.is_finished { Ok(None) } else { self.read_entry() };
        self.is_finished = !matches!(next, Ok(Some(_)));
        next.transpose()
    }
}

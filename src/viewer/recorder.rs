//! Writes the record of a team that plays on a server.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::error::ViewerError;
use super::record::{FORMAT, RecordHeader, RecordLine};
use crate::files::{self, FileError, FileKind, FileLock};
use crate::planner::SearchLimits;
use crate::protocol::{Command, Participant, Percept};
use crate::rank::Model;
use crate::rules::PlayerId;
use crate::team::Agent;

/// Saves decisions on its own thread, so that no cycle waits for the disk.
pub struct Recorder {
    sender: Sender<RecordLine>,
    writer: JoinHandle<Result<usize, ViewerError>>,
}

impl Recorder {
    /// `model` and `limits` are those that the team plays with.
    ///
    /// Fails immediately if `path` cannot be written, holds another kind of data, or is being
    /// recorded to by another process.
    pub fn start(path: &Path, model: &Model, limits: SearchLimits) -> Result<Self, ViewerError> {
        files::check_output(path, FileKind::DecisionRecord, files::NO_INPUTS)?;
        let is_stream = files::is_standard_output(path) || (path.exists() && !path.is_file());
        let lock = if is_stream { None } else { Some(FileLock::try_acquire(path)?) };
        let header = create_header(model, limits).map_err(FileError::with_path(path))?;
        let (sender, receiver) = mpsc::channel();
        let (open_sender, open_receiver) = mpsc::channel();
        let path = path.to_owned();
        let writer = thread::spawn(move || {
            let _lock = lock;
            let mut line_count = None;
            let result = files::write_atomically(&path, |out| {
                let _ = open_sender.send(());
                // The error keeps a team that never played from replacing an earlier record.
                match *line_count.insert(write_lines(out, &header, receiver)?) {
                    0 => Err(io::ErrorKind::UnexpectedEof.into()),
                    _ => Ok(()),
                }
            });
            if line_count != Some(0) {
                result.map_err(FileError::with_path(&path))?;
            }
            Ok(line_count.unwrap_or(0))
        });
        let recorder = Self { sender, writer };
        match open_receiver.recv() {
            Ok(()) => Ok(recorder),
            Err(_) => {
                Err(recorder.finish_record().expect_err("the writer ends early only if it fails"))
            }
        }
    }

    /// Wraps `agent`, so that its decisions are recorded.
    pub fn attach_agent(&self, mut agent: Agent) -> RecordingAgent {
        if let Agent::Player(player) = &mut agent {
            player.keep_decisions(true);
        }
        RecordingAgent { agent, cycle: 0, sender: self.sender.clone() }
    }

    /// Waits until every [`RecordingAgent`] is dropped, commits the file, and returns the number of
    /// decisions. If there is none, no file is written.
    pub fn finish_record(self) -> Result<usize, ViewerError> {
        drop(self.sender);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn create_header(model: &Model, limits: SearchLimits) -> io::Result<RecordHeader> {
    let mut json = Vec::new();
    model.write_json(&mut json)?;
    Ok(RecordHeader { format: Some(FORMAT), model: serde_json::from_slice(&json)?, limits })
}

/// Returns the number of decisions.
fn write_lines(
    out: &mut dyn Write,
    header: &RecordHeader,
    lines: Receiver<RecordLine>,
) -> io::Result<usize> {
    writeln!(out, "{}", serde_json::to_string(header)?)?;
    lines.into_iter().try_fold(0, |count, line| {
        writeln!(out, "{}", serde_json::to_string(&line)?).map(|()| count + 1)
    })
}

/// An agent that sends its decisions to a [`Recorder`].
pub struct RecordingAgent {
    agent: Agent,
    cycle: u32,
    sender: Sender<RecordLine>,
}

impl Participant for RecordingAgent {
    fn handle_percept(&mut self, percept: &Percept) {
        if let Percept::Body(body) = percept {
            self.cycle = body.time;
        }
        self.agent.handle_percept(percept);
    }

    fn expects_visual_observation(&self) -> bool {
        self.agent.expects_visual_observation()
    }

    fn select_commands(&mut self) -> Vec<Command> {
        let commands = self.agent.select_commands();
        if let Agent::Player(agent) = &mut self.agent
            && let Some(decision) = agent.take_decision()
            && let Some(best) = decision.chains.first()
            // In a shoot-out a belief may be mirrored, and would not match the log.
            && agent.get_world().referee.mode.get_penalty_taker().is_none()
        {
            let player = PlayerId {
                side: agent.get_world().side,
                uniform_number: agent.get_world().uniform_number,
            };
            let (played, state) = (best.outlook.first, decision.decision_state);
            // The match continues if the writer has failed; `finish_record` reports the error.
            let _ = self.sender.send(RecordLine { cycle: self.cycle, player, played, state });
        }
        commands
    }
}

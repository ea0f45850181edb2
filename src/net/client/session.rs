//! One participant's event loop: datagrams to percepts, and commands to datagrams.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tracing::warn;

use super::cycle::{CycleTracker, PendingAction};
use super::error::ClientError;
use super::handshake::{Connection, validate_parameters};
use super::options::Role;
use super::progress::ProgressReporter;
use crate::protocol::print::MessageWriter;
use crate::protocol::wire::{MAX_DATAGRAM_BYTES, decode_datagram};
use crate::protocol::{AudioMessage, Command, Participant, Percept};

/// Idle time after which a probe datagram is sent, to which a closed port replies with an error.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);
/// Unanswered probes after which the server is considered to have exited.
const PROBE_LIMIT: u32 = 20;
/// A panic skips one cycle. After this many, the participant disconnects.
const PANIC_LIMIT: u32 = 10;
/// Maximum number of distinct server errors and warnings that are reported.
const MAX_REPORTED_ERRORS: usize = 20;

pub(super) struct Session<P> {
    connection: Connection,
    guard: PanicGuard<P>,
    cycle: CycleTracker,
    reported_errors: HashSet<String>,
    /// Whether the coach has sent `(eye on)` and received no `see_global` yet.
    expects_see_global: bool,
    outgoing: String,
    reporter: Rc<RefCell<ProgressReporter>>,
}

/// Isolates a participant's panics from the other sessions.
struct PanicGuard<P> {
    participant: P,
    panic_count: u32,
}

impl<P> PanicGuard<P> {
    fn call_participant<T: Default>(&mut self, function: impl FnOnce(&mut P) -> T) -> T {
        catch_unwind(AssertUnwindSafe(|| function(&mut self.participant))).unwrap_or_else(|_| {
            self.panic_count += 1;
            T::default()
        })
    }
}

impl<P: Participant> Session<P> {
    pub fn new(
        connection: Connection,
        participant: P,
        reporter: Rc<RefCell<ProgressReporter>>,
    ) -> Self {
        Self {
            connection,
            guard: PanicGuard { participant, panic_count: 0 },
            cycle: CycleTracker::new(Instant::now()),
            reported_errors: HashSet::new(),
            expects_see_global: false,
            outgoing: String::new(),
            reporter,
        }
    }

    pub async fn play_match(mut self) -> Result<(), ClientError> {
        match self.run_event_loop().await {
            Ok(()) if self.guard.panic_count >= PANIC_LIMIT => {
                Err(ClientError::Panicked(self.connection.role))
            }
            // The server has exited, or has sent this player off.
            Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => Ok(()),
            result => Ok(result?),
        }
    }

    async fn run_event_loop(&mut self) -> io::Result<()> {
        for percept in std::mem::take(&mut self.connection.backlog) {
            self.handle_percept(percept, Instant::now());
        }
        // A coach receives no cycles until it has sent `(eye on)`.
        if self.connection.role == Role::Coach {
            let commands = self.guard.call_participant(P::select_commands);
            self.send_commands(&commands).await?;
        }
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        let mut probe_count = 0;
        while probe_count < PROBE_LIMIT && self.guard.panic_count < PANIC_LIMIT {
            let now = Instant::now();
            // The socket is drained first, so that the participant never acts on a past cycle.
            match self.connection.socket.try_recv(&mut buffer) {
                Ok(length) => {
                    probe_count = 0;
                    self.handle_datagram(&buffer[..length], now);
                    continue;
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
            let action_deadline = self.cycle.get_deadline(|| {
                self.guard.call_participant(|agent| agent.expects_visual_observation())
            });
            if action_deadline.is_some_and(|action_deadline| action_deadline <= now) {
                self.send_pending_action().await?;
                continue;
            }
            let deadline = action_deadline.unwrap_or(now + PROBE_INTERVAL);
            match timeout_at(deadline, self.connection.socket.recv(&mut buffer)).await {
                Ok(length) => {
                    probe_count = 0;
                    self.handle_datagram(&buffer[..length?], Instant::now());
                }
                Err(_) if action_deadline.is_some() => {}
                Err(_) => {
                    probe_count += 1;
                    // The probe also retransmits the command, in case it was lost.
                    let probe =
                        if self.expects_see_global { Command::Eye(true) } else { Command::Done };
                    self.send_commands(&[probe]).await?;
                }
            }
        }
        Ok(())
    }

    fn handle_datagram(&mut self, datagram: &[u8], now: Instant) {
        if let Some(percept) = self.connection.wire.read_percept(&decode_datagram(datagram)) {
            self.handle_percept(percept, now);
        }
    }

    fn handle_percept(&mut self, percept: Percept, now: Instant) {
        if let Err(error) = validate_parameters(&percept) {
            warn!("ignoring a parameter message from the server: {error}");
            return;
        }
        let Some(percept) = self.cycle.accept_percept(percept, now) else { return };
        match percept {
            Percept::GlobalVisual(_) => self.expects_see_global = false,
            Percept::Hear { time, message: AudioMessage::Referee(call) } => {
                self.reporter.borrow_mut().report_call(*time, call, self.connection.wire.side);
            }
            Percept::Error(text) | Percept::Warning(text)
                if self.reported_errors.len() < MAX_REPORTED_ERRORS
                    && !self.reported_errors.contains(text) =>
            {
                warn!("the server told {}: {}", self.connection.role, text.escape_debug());
                self.reported_errors.insert(text.clone());
            }
            _ => {}
        }
        self.guard.call_participant(|agent| agent.handle_percept(percept));
    }

    async fn send_pending_action(&mut self) -> io::Result<()> {
        let mut commands = match self.cycle.take_pending_action() {
            Some(PendingAction::Act) => self.guard.call_participant(P::select_commands),
            _ => Vec::new(),
        };
        if self.cycle.is_synchronous {
            commands.push(Command::Done);
        }
        self.send_commands(&commands).await
    }

    async fn send_commands(&mut self, commands: &[Command]) -> io::Result<()> {
        self.expects_see_global |= commands.contains(&Command::Eye(true));
        // The server reads only the first command of a coach's datagram.
        let per_datagram = if self.connection.role == Role::Coach { 1 } else { usize::MAX };
        for batch in commands.chunks(per_datagram) {
            self.outgoing.clear();
            batch.iter().fold(&mut self.outgoing, MessageWriter::append_display);
            if !self.outgoing.is_empty() {
                self.connection.socket.send(self.outgoing.append_text("\0").as_bytes()).await?;
            }
        }
        Ok(())
    }
}

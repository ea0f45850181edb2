//! The simulation loop, in real time and in synchronous mode.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::auto_mode::{AutoModeTimer, TeamStarter};
use super::client::ClientRole;
use super::state::Server;
use super::transport::{Peer, Port};
use super::{ServeError, Settings};
use crate::net::listen_for_shutdown;
use crate::protocol::Frame;
use crate::protocol::wire::{MAX_DATAGRAM_BYTES, decode_datagram};
use crate::rules::{PlayMode, Side};

/// Synchronous mode: the minimum duration of a cycle while the server waits for teams to connect or
/// for a manual kick-off. rcssserver has the same value.
const IDLE_CYCLE_DURATION: Duration = Duration::from_millis(50);
/// Synchronous mode: the vision ticks before this offset precede `(think)`. It includes a tick at
/// rcssserver's `synch_offset` of 60 ms.
const THINK_OFFSET: Duration = Duration::from_millis(61);
/// Synchronous mode: how long the server sleeps between polls for `(done)`, and after the last one.
///
/// A server that blocks on its sockets is woken by `(done)`, and can preempt the thread that sent
/// it. If the next `(think)` arrives before that thread runs again, a client with separate decision
/// and sender threads, such as WrightEagle, signals a condition variable that has no waiter and
/// never sends its commands. rcssserver polls too. The sleep blocks the thread, because tokio's
/// timers have a resolution of 1 ms.
const DONE_POLL_INTERVAL: Duration = Duration::from_micros(200);
/// Synchronous mode: after this many consecutive timeouts, the server stops waiting for a client
/// until its next `(done)`. rcssserver exits at the same count.
const MAX_CONSECUTIVE_TIMEOUTS: u32 = 21;
/// The datagrams read from one socket between checks of the clock, so that a flood cannot stop it.
const RECEIVE_BATCH_SIZE: usize = 256;

/// The state of the match when the server stopped.
#[derive(Clone, Debug)]
pub struct ServeOutcome {
    /// The left and the right team's names; empty for a team that never connected.
    pub team_names: [String; 2],
    /// The last frame.
    pub frame: Frame,
    /// The files that were saved.
    pub log_paths: Vec<PathBuf>,
}

/// Serves one match on `host`, until `auto_mode` ends it or SIGINT, SIGTERM or SIGHUP arrives.
/// Then terminates the teams that it started and saves the logs. Progress is logged with `tracing`.
pub fn serve_match(
    host: IpAddr,
    settings: Settings,
    seed: u64,
) -> Result<ServeOutcome, ServeError> {
    settings.validate()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let shutdown_signal = listen_for_shutdown()?;
        let mut server = Server::new(host, settings, seed).await?;
        tokio::select! {
            () = shutdown_signal => {}
            result = server.run_cycles() => result?,
        }
        let frame = server.capture_frame();
        let log_paths = server.records.save_files(&server.team_names, &frame)?;
        Ok(ServeOutcome { team_names: server.team_names, frame, log_paths })
    })
}

impl Server {
    async fn run_cycles(&mut self) -> Result<(), ServeError> {
        let mut team_starter = TeamStarter::default();
        let mut auto_mode_timer = AutoModeTimer::default();
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        let mut cycle_start = Instant::now();
        loop {
            let has_left_team = !self.team_names[Side::Left.index()].is_empty();
            team_starter.start_due_teams(&self.settings.operation, has_left_team)?;
            let min_duration = self.get_min_cycle_duration();
            let cycle_end = cycle_start + min_duration;
            self.queue_sensor_messages();
            if self.settings.server.synch_mode {
                self.run_synchronous_cycle(cycle_end, &mut buffer).await;
            } else {
                self.run_real_time_cycle(cycle_start, cycle_end, &mut buffer).await;
            }
            // A delay shorter than a cycle is caught up; after a longer one the schedule restarts.
            let now = Instant::now();
            cycle_start = if now < cycle_end + min_duration { cycle_end } else { now };

            self.stadium.step();
            self.vision_timer.advance_cycle(self.get_step_duration());
            let frame = self.capture_frame();
            self.records.write_frame(&frame);
            self.queue_monitor_frames(&frame);
            let is_over = auto_mode_timer.count_cycle(&self.settings.operation, &mut self.stadium);
            self.publish_referee_calls();
            self.records.check_writes()?;
            if is_over {
                self.queue_sensor_messages();
                self.queue_think_messages();
                self.transport.flush_queue().await;
                return Ok(());
            }
        }
    }

    async fn run_real_time_cycle(&mut self, start: Instant, end: Instant, buffer: &mut [u8]) {
        let slow_down_factor = self.settings.server.slow_down_factor.unsigned_abs();
        while let Some(offset) = self.vision_timer.take_tick_before(self.get_step_duration()) {
            self.receive_until(start + offset * slow_down_factor, buffer).await;
            self.queue_async_observations();
        }
        self.receive_until(end, buffer).await;
    }

    async fn run_synchronous_cycle(&mut self, earliest_end: Instant, buffer: &mut [u8]) {
        let step_duration = self.get_step_duration();
        while self.vision_timer.take_tick_before(THINK_OFFSET.min(step_duration)).is_some() {
            self.queue_async_observations();
        }
        self.queue_think_messages();
        self.receive_until(earliest_end, buffer).await;
        while self.vision_timer.take_tick_before(step_duration).is_some() {
            self.queue_async_observations();
        }
    }

    /// Queues `(think)` in synchronous mode, for each player and each coach whose eye is on.
    fn queue_think_messages(&mut self) {
        if !self.settings.server.synch_mode {
            return;
        }
        // After the match, clients exit without `(bye)` and there is no cycle to lose.
        let is_over = self.stadium.mode() == PlayMode::TimeOver;
        let max_timeouts = if is_over { 1 } else { MAX_CONSECUTIVE_TIMEOUTS };
        for client in &mut self.clients {
            let takes_part = match client.role {
                ClientRole::Player(_) => true,
                ClientRole::Coach(side) => self.stadium.is_coach_watching(side),
                ClientRole::Trainer => client.is_eye_on,
            };
            if takes_part {
                self.transport.queue_text(client.peer, "(think)");
                client.is_pending = client.timeout_count < max_timeouts;
            }
        }
    }

    /// Returns the simulated duration of a cycle.
    fn get_step_duration(&self) -> Duration {
        Duration::from_millis(self.settings.server.simulator_step.unsigned_abs().into())
    }

    /// Returns the minimum wall-clock duration of the current cycle.
    fn get_min_cycle_duration(&self) -> Duration {
        if !self.settings.server.synch_mode {
            return self.get_step_duration() * self.settings.server.slow_down_factor.unsigned_abs();
        }
        let is_idle = match self.stadium.mode() {
            PlayMode::BeforeKickOff if self.stadium.time() == 0 => true,
            PlayMode::BeforeKickOff | PlayMode::TimeOver => !self.settings.operation.auto_mode,
            _ => false,
        };
        if is_idle { IDLE_CYCLE_DURATION } else { Duration::ZERO }
    }

    fn has_pending_client(&self) -> bool {
        self.clients.iter().any(|client| client.is_pending)
    }

    /// Sends the queued datagrams and handles incoming ones, until `earliest_end` has passed and no
    /// client is pending. A client that is pending after `synch_timeout` misses the cycle.
    async fn receive_until(&mut self, earliest_end: Instant, buffer: &mut [u8]) {
        self.transport.flush_queue().await;
        let synch_timeout = Duration::from_millis(self.settings.operation.synch_timeout.into());
        let latest_end = earliest_end.max(Instant::now() + synch_timeout);
        loop {
            // Lets the runtime poll the sockets and the signals, even if nothing below awaits them.
            tokio::task::yield_now().await;
            let was_pending = self.has_pending_client();
            self.receive_datagrams(buffer);
            self.transport.flush_queue().await;
            let is_pending = self.has_pending_client();
            let has_expired = Instant::now() >= if is_pending { latest_end } else { earliest_end };
            if was_pending {
                std::thread::sleep(DONE_POLL_INTERVAL);
            }
            if has_expired {
                break;
            }
            if !is_pending {
                let _ = timeout_at(earliest_end, self.transport.wait_until_readable()).await;
            }
        }
        for client in self.clients.iter_mut().filter(|client| client.is_pending) {
            tracing::info!("{} missed a cycle at time {}", client.label, self.stadium.time());
            client.is_pending = false;
            client.timeout_count += 1;
        }
    }

    fn receive_datagrams(&mut self, buffer: &mut [u8]) {
        for port in Port::ALL {
            for _ in 0..RECEIVE_BATCH_SIZE {
                let Some((peer, length)) = self.transport.try_receive(port, buffer) else { break };
                self.dispatch_datagram(peer, decode_datagram(&buffer[..length]).trim_ascii());
                self.publish_referee_calls();
            }
        }
        self.queue_pending_messages();
    }

    fn dispatch_datagram(&mut self, peer: Peer, text: &str) {
        let is_handshake = text.starts_with("(init ") || text.starts_with("(reconnect ");
        let Some(index) = self.clients.iter().position(|client| client.peer == peer) else {
            let is_monitor = self.monitors.iter().any(|monitor| monitor.peer == peer);
            if peer.port == Port::Players && text.starts_with("(dispinit") {
                self.connect_monitor(peer, text);
            } else if is_monitor {
                self.handle_monitor_datagram(peer, text);
            } else {
                self.handle_handshake(peer, text);
            }
            return;
        };
        // An `init` that is retransmitted after a slow reply must not take a second uniform number.
        if is_handshake {
            return self.transport.queue_text(peer, "(error only_init_allowed_on_init_port)");
        }
        let client = &self.clients[index];
        self.records.write_client_message(&self.stadium, &client.label, text);
        match client.role {
            ClientRole::Player(id) => self.handle_player_datagram(index, id, text),
            ClientRole::Coach(side) => self.handle_coach_datagram(index, side, text),
            ClientRole::Trainer => self.handle_trainer_datagram(index, text),
        }
    }

    /// Logs the referee's calls and sends them to the trainer. The stadium queues them for players
    /// and coaches.
    fn publish_referee_calls(&mut self) {
        for ruling in self.stadium.drain_rulings() {
            self.records.write_ruling(&ruling);
            for client in &self.clients {
                if client.role == ClientRole::Trainer && client.hears_all_players {
                    let text = format!("(hear referee {} {})", ruling.time, ruling.call);
                    self.transport.queue_text(client.peer, &text);
                }
            }
        }
    }
}

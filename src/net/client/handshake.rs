//! The connection handshake: `init`, the reply from a dedicated port, and the parameter messages.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use tokio::net::UdpSocket;
use tokio::time::{Instant, timeout_at};
use tracing::info;

use super::error::ClientError;
use super::options::Role;
use crate::protocol::wire::{MAX_DATAGRAM_BYTES, PROTOCOL_VERSION, decode_datagram};
use crate::protocol::{Percept, Wire};
use crate::rules::{ParameterError, PlayMode, Side};

/// Timeout for the replies to one `init` or `reconnect` message.
const REPLY_TIMEOUT: Duration = Duration::from_millis(400);
const MAX_ATTEMPTS: usize = 8;
/// A player can reconnect only while play is stopped, so this error is retried indefinitely.
const BALL_IN_PLAY: &str = "cannot_reconnect_while_playon";
/// One cycle, so that no stoppage is missed.
const RETRY_INTERVAL: Duration = Duration::from_millis(100);
/// Exceeds the number of replies to any `init`.
const MAX_PERCEPT_COUNT: usize = 2000;

/// An established connection to the server. Dropping it sends `(bye)`.
pub(super) struct Connection {
    pub socket: UdpSocket,
    pub wire: Wire,
    pub role: Role,
    /// The percepts received during the handshake, starting with [`Percept::Joined`].
    pub backlog: Vec<Percept>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        // The server may have exited already.
        let _ = self.socket.try_send(b"(bye)\0");
    }
}

pub(super) struct Handshake {
    server: SocketAddr,
    role: Role,
    wire: Wire,
    joined: Option<Percept>,
    /// Each parameter message once, and any other percepts.
    percepts: Vec<Percept>,
    /// The dedicated port that the server opened for this client.
    peer: Option<SocketAddr>,
}

impl Handshake {
    pub fn new(server: SocketAddr, team_name: &str, role: Role) -> Self {
        let wire = Wire::new(Side::Left, team_name, "");
        Self { server, role, wire, joined: None, percepts: Vec::new(), peer: None }
    }

    /// Connects. With `may_reconnect`, a refused player tries `reconnect`.
    pub async fn join_server(mut self, may_reconnect: bool) -> Result<Connection, ClientError> {
        let mut socket = self.bind_socket().await?;
        let mut is_reconnecting = false;
        let mut refusal = None;
        for attempt in 1..=MAX_ATTEMPTS {
            if let Some(reason) = self.send_init(&socket, is_reconnecting).await? {
                refusal.get_or_insert(reason);
                // A coach is refused until one of its players has joined.
                if self.role == Role::Coach {
                    tokio::time::sleep(REPLY_TIMEOUT).await;
                } else if may_reconnect && !is_reconnecting {
                    is_reconnecting = true;
                } else {
                    break;
                }
            }
            let Some(peer) = self.peer.take() else {
                if attempt == 1 && refusal.is_none() {
                    let timeout = (REPLY_TIMEOUT * MAX_ATTEMPTS as u32).as_secs_f64();
                    info!("waiting up to {timeout} s for a server at {}", self.server);
                }
                continue;
            };
            let may_retry = match self.joined {
                // rcssserver closes a coach's socket permanently, so incomplete replies are accepted.
                _ if self.role == Role::Coach => false,
                Some(Percept::Joined { mode, .. }) => mode == PlayMode::BeforeKickOff,
                _ => true,
            };
            if self.is_complete() || !may_retry || attempt == MAX_ATTEMPTS {
                let Some(joined) = self.joined.take() else { break };
                socket.connect(peer).await?;
                self.percepts.insert(0, joined);
                let connection =
                    Connection { socket, wire: self.wire, role: self.role, backlog: self.percepts };
                let validation = connection.backlog.iter().try_for_each(validate_parameters);
                return validation.map(|()| connection).map_err(ClientError::Parameter);
            }
            // Replies were lost, and the server resends them only after a reconnection.
            socket.send_to(b"(bye)\0", peer).await?;
            socket = self.bind_socket().await?;
            is_reconnecting = true;
        }
        Err(match refusal {
            Some(reason) => ClientError::Refused { role: self.role, reason },
            None => ClientError::NoServer(self.server),
        })
    }

    /// Sends `init` or `reconnect`, and receives the replies. Returns the server's error, if any.
    async fn send_init(
        &mut self,
        socket: &UdpSocket,
        is_reconnecting: bool,
    ) -> std::io::Result<Option<String>> {
        let mut is_waiting = false;
        loop {
            // The server detects a repeated `init` by its address, and assigns no second number.
            socket.send_to(self.format_init(is_reconnecting).as_bytes(), self.server).await?;
            match self.receive_replies(socket).await {
                Some(reason) if reason == BALL_IN_PLAY => {
                    if !std::mem::replace(&mut is_waiting, true) {
                        info!("waiting for a stoppage of play, to reconnect {}", self.role);
                    }
                    tokio::time::sleep(RETRY_INTERVAL).await;
                }
                refusal => return Ok(refusal),
            }
        }
    }

    async fn bind_socket(&self) -> std::io::Result<UdpSocket> {
        let local: IpAddr = match self.server.ip() {
            IpAddr::V4(server) if server.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(server) if server.is_loopback() => server.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        UdpSocket::bind((local, 0)).await
    }

    fn format_init(&self, is_reconnecting: bool) -> String {
        let name = &self.wire.team_name;
        match self.role {
            Role::Player(number) if is_reconnecting => format!("(reconnect {name} {number})\0"),
            role if role.is_goalie() => {
                format!("(init {name} (version {PROTOCOL_VERSION}) (goalie))\0")
            }
            _ => format!("(init {name} (version {PROTOCOL_VERSION}))\0"),
        }
    }

    /// Receives replies until they are complete or time out. Returns the server's error, if any.
    async fn receive_replies(&mut self, socket: &UdpSocket) -> Option<String> {
        let deadline = Instant::now() + REPLY_TIMEOUT;
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        while !(self.peer.is_some() && self.is_complete()) {
            let (length, from) =
                timeout_at(deadline, socket.recv_from(&mut buffer)).await.ok()?.ok()?;
            match self.wire.read_percept(&decode_datagram(&buffer[..length])) {
                None => continue,
                Some(Percept::Error(reason)) if reason.starts_with("only_init") => continue,
                Some(Percept::Error(reason)) => return Some(reason),
                Some(Percept::Joined { side, uniform_number: mut number, mode }) => {
                    if let Role::Player(requested) = self.role {
                        self.role = Role::Player(*number.get_or_insert(requested));
                    }
                    self.wire.side = side;
                    self.joined = Some(Percept::Joined { side, uniform_number: number, mode });
                }
                // These belong to cycles that end before the session starts.
                Some(Percept::Body(_) | Percept::Visual(_) | Percept::Think) => {}
                Some(percept) => {
                    if self.percepts.len() < MAX_PERCEPT_COUNT && !self.percepts.contains(&percept)
                    {
                        self.percepts.push(percept);
                    }
                }
            }
            self.peer = Some(from);
        }
        None
    }

    fn is_complete(&self) -> bool {
        let (mut server, mut expected_types, mut types) = (false, None, 0);
        for percept in &self.percepts {
            match percept {
                Percept::ServerParams(_) => server = true,
                Percept::PlayerParams(values) => expected_types = Some(values.player_types),
                Percept::PlayerType(_) => types += 1,
                _ => {}
            }
        }
        self.joined.is_some() && server && expected_types.is_some_and(|count| types >= count)
    }
}

/// Range-checks `percept` if it is a parameter message.
pub(super) fn validate_parameters(percept: &Percept) -> Result<(), ParameterError> {
    match percept {
        Percept::ServerParams(parameters) => parameters.validate(),
        Percept::PlayerParams(parameters) => parameters.validate(),
        Percept::PlayerType(player_type) => player_type.validate(),
        _ => Ok(()),
    }
}

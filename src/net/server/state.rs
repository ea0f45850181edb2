//! The server's state. The sibling modules add the methods that handle each kind of client.

use std::net::IpAddr;
use std::sync::Arc;

use super::async_vision::VisionTimer;
use super::client::{Client, Monitor, PlayerSession};
use super::records::Records;
use super::transport::{Port, UdpTransport};
use super::{ServeError, Settings};
use crate::protocol::{Frame, Percept, Wire};
use crate::rules::{PlayerId, Side, TEAM_SIZE};
use crate::sim::{Stadium, draw_rules};

pub(super) struct Server {
    pub settings: Settings,
    pub stadium: Stadium,
    pub transport: UdpTransport,
    /// Indexed by side; empty until the team's first player connects.
    pub team_names: [String; 2],
    /// The players, then the coaches and the trainer.
    pub clients: Vec<Client>,
    /// Indexed by player; `None` until the player's first connection.
    pub sessions: [Option<PlayerSession>; 2 * TEAM_SIZE],
    pub monitors: Vec<Monitor>,
    pub records: Records,
    pub vision_timer: VisionTimer,
    /// Reused, to avoid an allocation for each client in each cycle.
    pub percept_buffer: Vec<Percept>,
}

impl Server {
    /// Binds the sockets and opens the logs.
    pub async fn new(host: IpAddr, mut settings: Settings, seed: u64) -> Result<Self, ServeError> {
        let transport = UdpTransport::bind_sockets(host, &settings.operation).await?;
        let operation = &mut settings.operation;
        operation.port = transport.get_port_number(Port::Players)?;
        operation.coach_port = transport.get_port_number(Port::Trainer)?;
        operation.olcoach_port = transport.get_port_number(Port::Coaches)?;
        let rules = draw_rules(settings.server.clone(), settings.player.clone(), seed);
        let records = Records::open_files(operation, &rules)?;
        let mut stadium = Stadium::new(Arc::new(rules), seed);
        stadium.set_referee(operation.coach_w_referee || !operation.coach);
        tracing::info!(
            "listening on {host} with seed {seed}: players and monitors at port {}, trainer at {}, \
             coaches at {}",
            operation.port,
            operation.coach_port,
            operation.olcoach_port
        );
        Ok(Self {
            settings,
            stadium,
            transport,
            team_names: Default::default(),
            clients: Vec::new(),
            sessions: Default::default(),
            monitors: Vec::new(),
            records,
            vision_timer: VisionTimer::default(),
            percept_buffer: Vec::new(),
        })
    }

    pub fn find_side(&self, team_name: &str) -> Option<Side> {
        let is_named = |side: &Side| self.team_names[side.index()] == team_name;
        Side::BOTH.into_iter().find(is_named).filter(|_| !team_name.is_empty())
    }

    /// Whether `coach` or `coach_w_referee` is set.
    pub fn allows_trainer(&self) -> bool {
        self.settings.operation.coach || self.settings.operation.coach_w_referee
    }

    /// Returns `fixed_teamname_l` and `fixed_teamname_r`, which are empty unless set.
    pub fn get_fixed_team_names(&self) -> [&str; 2] {
        [&self.settings.operation.fixed_teamname_l, &self.settings.operation.fixed_teamname_r]
    }

    /// Creates the codec for a client of `side`, or with `None` for a trainer or a monitor.
    /// A team's clients know their opponents by the fixed team name, if one is set.
    pub fn create_codec(&self, side: Option<Side>, protocol_version: u32) -> Wire {
        let own_side = side.unwrap_or(Side::Left);
        let opponent_index = own_side.get_opponent().index();
        let opponent_name = match self.get_fixed_team_names()[opponent_index] {
            name if name.is_empty() || side.is_none() => &self.team_names[opponent_index],
            name => name,
        };
        let codec = Wire::new(own_side, &self.team_names[own_side.index()], opponent_name);
        Wire { protocol_version, ..codec }
    }

    /// Returns the stadium's frame, with the view angles of asynchronous vision.
    pub fn capture_frame(&self) -> Frame {
        let mut frame = self.stadium.frame();
        for (player, session) in frame.players.iter_mut().zip(&self.sessions) {
            if let Some(vision) = session.and_then(|session| session.async_vision) {
                player.view_degrees = vision.get_view_degrees(&self.settings.server);
            }
        }
        frame
    }

    /// Whether the player has ever connected.
    pub fn has_session(&self, id: PlayerId) -> bool {
        self.sessions[id.index()].is_some()
    }
}

//! `init` and `reconnect`: assigns a role to each new client and sends it the parameters.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::many_m_n;

use super::async_vision::AsyncVision;
use super::client::{Client, ClientRole, PlayerSession};
use super::request::{ProtocolError, parse_arguments};
use super::state::Server;
use super::transport::{Peer, Port};
use crate::protocol::log::Sender;
use crate::protocol::print::MessageWriter;
use crate::protocol::syntax::{
    match_group, match_keyword, match_named_group, parse_close, parse_number, parse_open,
    parse_uniform_number, parse_word,
};
use crate::protocol::wire::{
    MIN_PROTOCOL_VERSION, PROTOCOL_VERSION, ProtocolFeature, is_team_name,
};
use crate::protocol::{Command, Percept, Wire};
use crate::rules::{PlayerId, Side};

/// `(init [TEAM] [COACH_NAME] (version N) [(goalie)])`.
struct InitRequest<'a> {
    team_name: &'a str,
    coach_name: Option<&'a str>,
    protocol_version: u32,
    is_goalie: bool,
}

/// An accepted client's role and protocol version.
type Admission = (ClientRole, u32);

fn parse_init(text: &str) -> Result<InitRequest<'_>, ProtocolError> {
    let (rest, _) = (parse_open, match_keyword("init"))
        .parse(text)
        .map_err(|_| ProtocolError::UNKNOWN_COMMAND)?;
    // `Some` is the version, and `None` the goalie flag.
    let option = alt((
        match_named_group("version", parse_number).map(Some),
        match_group(match_keyword("goalie")).map(|_| None),
    ));
    let (team_name, coach_name, options, ()) = parse_arguments(
        rest,
        (opt(parse_word), opt(parse_word), many_m_n(0, 2, option), parse_close),
    )?;
    let protocol_version = options.iter().flatten().next().map_or(0, |&version| version as u32);
    if !(MIN_PROTOCOL_VERSION..=PROTOCOL_VERSION).contains(&protocol_version) {
        return Err(ProtocolError::ILLEGAL_CLIENT_VERSION);
    }
    let (team_name, is_goalie) = (team_name.unwrap_or(""), options.contains(&None));
    Ok(InitRequest { team_name, coach_name, protocol_version, is_goalie })
}

impl Server {
    /// Handles a datagram from an address that is not connected.
    pub(super) fn handle_handshake(&mut self, peer: Peer, text: &str) {
        let admission = match peer.port {
            Port::Players if text.starts_with("(reconnect") => self.readmit_player(text),
            Port::Players => self.admit_player(text),
            Port::Coaches => self.admit_coach(text),
            Port::Trainer => self.admit_trainer(text),
        };
        match admission {
            Ok((role, protocol_version)) => self.connect_client(peer, role, protocol_version, text),
            Err(error) => self.transport.queue_text(peer, &error.to_string()),
        }
    }

    fn admit_player(&mut self, text: &str) -> Result<Admission, ProtocolError> {
        let InitRequest { team_name, protocol_version, is_goalie, .. } = parse_init(text)?;
        if !is_team_name(team_name) {
            return Err(ProtocolError::Error("illegal_teamname_or_too_long_teamname"));
        }
        if self.get_fixed_team_names().contains(&team_name) {
            return Err(ProtocolError::Error("conflict_with_fixed_teamname"));
        }
        let known_side = self.find_side(team_name);
        let free_side = Side::BOTH.into_iter().find(|it| self.team_names[it.index()].is_empty());
        let side = known_side.or(free_side).ok_or(ProtocolError::Error("no_more_team"))?;
        let id = self.stadium.join(side, is_goalie);
        let id =
            id.ok_or(ProtocolError::Error("no_more_player_or_goalie_or_illegal_client_version"))?;
        if known_side.is_none() {
            self.register_team(side, team_name);
        }
        let codec = self.create_codec(Some(side), protocol_version);
        let is_asynchronous = !codec.has_feature(ProtocolFeature::SynchronousVision);
        self.sessions[id.index()] = Some(PlayerSession {
            protocol_version,
            async_vision: is_asynchronous.then(AsyncVision::default),
            coach_language_versions: None,
        });
        Ok((ClientRole::Player(id), protocol_version))
    }

    fn register_team(&mut self, side: Side, team_name: &str) {
        tracing::info!("{team_name} has joined on the {}", side.get_name());
        self.team_names[side.index()] = team_name.to_owned();
        self.records.set_team_name(side, team_name);
        for index in 0..self.clients.len() {
            let Client { role, codec, .. } = &self.clients[index];
            let updated_codec = self.create_codec(get_role_side(*role), codec.protocol_version);
            self.clients[index].codec = Wire { view_quality: codec.view_quality, ..updated_codec };
        }
    }

    fn readmit_player(&mut self, text: &str) -> Result<Admission, ProtocolError> {
        let (team_name, uniform_number) = parse_arguments(
            text,
            match_named_group("reconnect", (parse_word, parse_uniform_number)),
        )?;
        let side = self.find_side(team_name);
        let side = side.ok_or(ProtocolError::Error("no_such_team_or_player"))?;
        let id = PlayerId { side, uniform_number };
        self.stadium.rejoin(id).map_err(ProtocolError::Error)?;
        let session = self.sessions[id.index()];
        Ok((ClientRole::Player(id), session.map_or(PROTOCOL_VERSION, |it| it.protocol_version)))
    }

    fn admit_coach(&mut self, text: &str) -> Result<Admission, ProtocolError> {
        let InitRequest { team_name, coach_name, protocol_version, .. } = parse_init(text)?;
        let side = self.find_side(team_name);
        let side = side.ok_or(ProtocolError::Error("no_such_team_or_already_have_coach"))?;
        // A crashed client cannot be detected, so a new coach replaces the previous one.
        self.stadium.coach_command(side, &Command::Bye);
        self.stadium.join_coach(side);
        self.records.set_coach_name(side, coach_name.unwrap_or(""));
        Ok((ClientRole::Coach(side), protocol_version))
    }

    fn admit_trainer(&self, text: &str) -> Result<Admission, ProtocolError> {
        if !self.allows_trainer() {
            return Err(ProtocolError::Error("connected_offline_coach_without_coach_mode"));
        }
        Ok((ClientRole::Trainer, parse_init(text)?.protocol_version))
    }

    /// Gives `role` to `peer`, replacing any client that had it, and replies to `request_text`.
    fn connect_client(
        &mut self,
        peer: Peer,
        role: ClientRole,
        protocol_version: u32,
        request_text: &str,
    ) {
        let get_team_name = |side: Side| self.team_names[side.index()].clone();
        let sender = match role {
            ClientRole::Player(id) => {
                Sender::Player { team: get_team_name(id.side), uniform_number: id.uniform_number }
            }
            ClientRole::Coach(side) => Sender::Coach { team: get_team_name(side) },
            ClientRole::Trainer => Sender::Trainer,
        };
        let codec = self.create_codec(get_role_side(role), protocol_version);
        let client = Client::new(peer, role, codec, sender.to_label());
        self.records.write_client_message(&self.stadium, &client.label, request_text);
        self.queue_handshake_reply(&client, request_text.starts_with("(reconnect"));
        self.clients.retain(|client| client.role != role);
        self.clients.push(client);
        if let ClientRole::Coach(_) = role {
            for id in PlayerId::all() {
                if self.stadium.is_present(id) {
                    self.queue_coach_language_versions(self.clients.len() - 1, id);
                }
            }
        }
        // As on rcssserver, players get their messages before coaches.
        self.clients.sort_by_key(|client| client.get_player_id().is_none());
    }

    fn queue_handshake_reply(&mut self, client: &Client, is_reconnect: bool) {
        let Client { peer, role, codec, .. } = client;
        let mut percepts = Vec::new();
        match *role {
            ClientRole::Player(id) => self.stadium.mail(id, &mut percepts),
            ClientRole::Coach(side) => self.stadium.coach_mail(side, &mut percepts),
            ClientRole::Trainer => percepts = self.stadium.build_handshake(codec.side, None),
        }
        for percept in &percepts {
            let text = match percept {
                Percept::Joined { .. } if *role == ClientRole::Trainer => "(init ok)".to_owned(),
                Percept::Joined { side, mode, .. } if is_reconnect => {
                    format!("(reconnect {} {mode})", side.to_letter())
                }
                Percept::ServerParams(_) => self.format_server_parameters(codec),
                Percept::TypeChange { .. } if *role == ClientRole::Trainer => continue,
                // The unrequested `(ok synch_see)`.
                Percept::Ok(_) if !codec.has_feature(ProtocolFeature::SynchronousVision) => {
                    continue;
                }
                _ => codec.format_percept(percept),
            };
            self.transport.queue_text(*peer, &text);
        }
    }

    /// Formats `server_param` with every numeric and Boolean option, not only the rules of play.
    pub(super) fn format_server_parameters(&self, codec: &Wire) -> String {
        let options = self.settings.get_announced_parameters();
        let entries = options.iter().map(|(name, value)| {
            (name.as_str(), value.as_f64().unwrap_or(f64::from(*value == true)))
        });
        let mut text = String::new();
        codec.write_server_parameters(entries.collect(), &mut text).append_text(")");
        text
    }
}

fn get_role_side(role: ClientRole) -> Option<Side> {
    match role {
        ClientRole::Player(id) => Some(id.side),
        ClientRole::Coach(side) => Some(side),
        ClientRole::Trainer => None,
    }
}

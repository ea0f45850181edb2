//! Monitors receive every frame, and send the commands of a human referee or of the trainer.

use std::ops::RangeInclusive;

use nom::Parser;
use nom::combinator::map_opt;
use serde_json::json;

use super::client::Monitor;
use super::request::{ProtocolError, execute_command, parse_arguments, split_command};
use super::state::Server;
use super::transport::Peer;
use crate::protocol::log::{format_show_json, write_monitor_show};
use crate::protocol::syntax::{
    ParseResult, match_keyword, match_named_group, parse_angle, parse_number, parse_uniform_number,
    parse_vector, parse_word,
};
use crate::protocol::wire::PROTOCOL_VERSION;
use crate::protocol::{Card, Frame, Percept, PlayerState};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Side};

const JSON_PROTOCOL_VERSION: i32 = -1;
const TEXT_PROTOCOL_VERSIONS: RangeInclusive<i32> = 3..=5;
/// A crashed monitor cannot be detected, so a connection beyond this count evicts the oldest.
const MAX_MONITOR_COUNT: usize = 32;
/// The scale of the coordinates in `disp` commands.
const UNITS_PER_METRE: f64 = 16.0;
/// The board number in a `msg` that replies to a command.
const MESSAGE_BOARD: u32 = 1;

/// Parses 1 as left, -1 as right, and any other number as neither side.
fn parse_numeric_side(input: &str) -> ParseResult<'_, Option<Side>> {
    parse_number
        .map(|sign| Side::BOTH.into_iter().find(|side| side.get_sign() == sign))
        .parse(input)
}

fn parse_player(input: &str) -> ParseResult<'_, PlayerId> {
    let to_player_id =
        |(side, number): (Option<Side>, _)| Some(PlayerId { side: side?, uniform_number: number });
    map_opt((parse_numeric_side, parse_uniform_number), to_player_id).parse(input)
}

fn parse_scaled_position(input: &str) -> ParseResult<'_, Motion> {
    parse_vector.map(|units| Motion::at_rest(units / UNITS_PER_METRE)).parse(input)
}

impl Server {
    /// Handles `(dispinit version N)`.
    pub(super) fn connect_monitor(&mut self, peer: Peer, text: &str) {
        let request = parse_arguments(
            text,
            match_named_group("dispinit", (match_keyword("version"), parse_number)),
        );
        let protocol_version = request.map_or(0, |(_, version)| version as i32);
        let rules = self.stadium.rules();
        let mut messages = Vec::new();
        if protocol_version == JSON_PROTOCOL_VERSION {
            messages.push(
                json!({"server_param": self.settings.get_announced_parameters()}).to_string(),
            );
            messages.push(json!({"player_param": rules.player}).to_string());
            messages.extend(rules.types.iter().map(|it| json!({"player_type": it}).to_string()));
        } else if TEXT_PROTOCOL_VERSIONS.contains(&protocol_version) {
            let codec = self.create_codec(None, PROTOCOL_VERSION);
            messages.push(self.format_server_parameters(&codec));
            messages
                .push(codec.format_percept(&Percept::PlayerParams(rules.player.clone().into())));
            let types = rules.types.iter().map(|it| Percept::PlayerType(it.clone().into()));
            messages.extend(types.map(|percept| codec.format_percept(&percept)));
        } else {
            let error = ProtocolError::ILLEGAL_CLIENT_VERSION;
            return self.transport.queue_text(peer, &error.to_string());
        }
        messages.iter().for_each(|message| self.transport.queue_text(peer, message));
        self.monitors.retain(|monitor| monitor.peer != peer);
        if self.monitors.len() == MAX_MONITOR_COUNT {
            self.monitors.remove(0);
        }
        self.monitors.push(Monitor { peer, protocol_version });
    }

    pub(super) fn handle_monitor_datagram(&mut self, peer: Peer, text: &str) {
        let reply = match split_command(text) {
            Ok((name, arguments)) if name.starts_with("disp") => {
                let Err(error) = self.execute_referee_command(peer, name, arguments) else {
                    return;
                };
                error.to_string()
            }
            Ok(("compression", _)) => ProtocolError::COMPRESSION_UNSUPPORTED.to_string(),
            _ => execute_command(text, |name, arguments| {
                if !self.allows_trainer() {
                    return Err(ProtocolError::ILLEGAL_COMMAND_FORM);
                }
                self.execute_control_command(name, arguments).map_err(|error| match error {
                    ProtocolError::UNKNOWN_COMMAND => ProtocolError::ILLEGAL_COMMAND_FORM,
                    _ => error,
                })
            }),
        };
        self.queue_board_message(peer, &reply);
    }

    /// Executes a `disp` command. Only a failure has a reply.
    fn execute_referee_command(
        &mut self,
        peer: Peer,
        name: &str,
        arguments: &str,
    ) -> Result<(), ProtocolError> {
        let stadium = &mut self.stadium;
        match name {
            "dispbye" => self.monitors.retain(|monitor| monitor.peer != peer),
            "dispstart" => stadium.kick_off(),
            "dispfoul" => {
                let (ball, kicking_side) =
                    parse_arguments(arguments, (parse_scaled_position, parse_numeric_side))?;
                stadium.place_ball(ball);
                stadium.set_mode(kicking_side.map_or(PlayMode::DropBall, PlayMode::FreeKick));
            }
            "dispplayer" => {
                let (id, motion, body) =
                    parse_arguments(arguments, (parse_player, parse_scaled_position, parse_angle))?;
                stadium.place_player(id, motion, body);
            }
            "dispdiscard" => stadium.leave(parse_arguments(arguments, parse_player)?),
            "dispcard" => match parse_arguments(arguments, (parse_player, parse_word))? {
                (id, "yellow") => {
                    let state = stadium.frame().players[id.index()].state;
                    stadium.show_card(id, Card::Yellow);
                    if state.has_any(PlayerState::YELLOW_CARD) {
                        stadium.show_card(id, Card::Red);
                    }
                }
                (id, "red") => stadium.show_card(id, Card::Red),
                _ => return Err(ProtocolError::ILLEGAL_COMMAND_FORM),
            },
            _ => return Err(ProtocolError::ILLEGAL_COMMAND_FORM),
        }
        Ok(())
    }

    /// Queues `text` inside a `msg`, the only form of reply that a monitor parses.
    fn queue_board_message(&mut self, peer: Peer, text: &str) {
        let Some(monitor) = self.monitors.iter().find(|monitor| monitor.peer == peer) else {
            return;
        };
        let time = self.stadium.time();
        let message = if monitor.protocol_version == JSON_PROTOCOL_VERSION {
            json!({"msg": {"time": time, "board": MESSAGE_BOARD, "message": text}}).to_string()
        } else {
            format!("(msg {time} {MESSAGE_BOARD} \"{text}\")")
        };
        self.transport.queue_text(peer, &message);
    }

    pub(super) fn queue_monitor_frames(&mut self, frame: &Frame) {
        for &Monitor { peer, protocol_version } in &self.monitors {
            self.transport.queue_with(peer, |out| match protocol_version {
                JSON_PROTOCOL_VERSION => out.push_str(&format_show_json(frame, &self.team_names)),
                _ => write_monitor_show(frame, &self.team_names, protocol_version, out),
            });
        }
    }
}

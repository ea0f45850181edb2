//! Handles the trainer's commands. A datagram holds one command.

use nom::Parser;
use nom::combinator::opt;

use super::client::ClientRole;
use super::request::{
    CommandResult, ProtocolError, execute_command, parse_arguments, split_command,
};
use super::state::Server;
use crate::geometry::Vector;
use crate::protocol::syntax::{
    match_group, match_keyword, parse_integer, parse_number, parse_switch, parse_uniform_number,
    parse_vector, parse_word,
};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId};

impl Server {
    pub(super) fn handle_trainer_datagram(&mut self, index: usize, text: &str) {
        match split_command(text) {
            Ok(("done", _)) => self.clients[index].mark_done(),
            Ok(("bye", _)) => drop(self.clients.remove(index)),
            _ => {
                let reply = execute_command(text, |name, arguments| {
                    self.execute_trainer_command(index, name, arguments)
                });
                self.transport.queue_text(self.clients[index].peer, &reply);
            }
        }
    }

    fn execute_trainer_command(
        &mut self,
        index: usize,
        name: &str,
        arguments: &str,
    ) -> CommandResult {
        match name {
            "eye" | "ear" => {
                let is_on = parse_arguments(arguments, parse_switch)?;
                let client = &mut self.clients[index];
                if name == "eye" {
                    client.is_eye_on = is_on;
                } else {
                    client.hears_all_players = is_on;
                }
                Ok(if is_on { " on" } else { " off" }.to_owned())
            }
            "say" => {
                let speech = arguments.trim().strip_suffix(')');
                self.broadcast_trainer_speech(speech.ok_or(ProtocolError::ILLEGAL_COMMAND_FORM)?);
                Ok(String::new())
            }
            "look" | "team_names" | "compression" => {
                self.execute_query(&self.clients[index].codec, name)
            }
            _ => self.execute_control_command(name, arguments),
        }
    }

    /// Executes one of the trainer's commands that a monitor may also send.
    pub(super) fn execute_control_command(&mut self, name: &str, arguments: &str) -> CommandResult {
        match name {
            "start" => self.stadium.kick_off(),
            "recover" => self.stadium.recover(),
            "move" => self.move_object(arguments)?,
            "change_mode" => {
                let mode = PlayMode::from_name(parse_arguments(arguments, parse_word)?);
                self.stadium.set_mode(mode.ok_or(ProtocolError::Error("illegal_mode"))?);
            }
            "change_player_type" => {
                let (team_name, uniform_number, type_id) =
                    parse_arguments(arguments, (parse_word, parse_integer, parse_integer))?;
                let side =
                    self.find_side(team_name).ok_or(ProtocolError::Warning("no_team_found"))?;
                let (id, type_id) = self.check_substitution(side, uniform_number, type_id)?;
                self.stadium.change_type(id, type_id);
                return Ok(format!(" {team_name} {uniform_number} {type_id}"));
            }
            "check_ball" => return Ok(self.check_ball()),
            _ => return Err(ProtocolError::UNKNOWN_COMMAND),
        }
        Ok(String::new())
    }

    /// As on rcssserver, players hear the trainer as `coach`, and coaches as `referee`.
    fn broadcast_trainer_speech(&mut self, speech: &str) {
        let max_length = self.settings.server.say_coach_msg_size.unsigned_abs() as usize;
        let speech: String = speech.chars().filter(|&it| it != '"').take(max_length).collect();
        let time = self.stadium.time();
        for client in &self.clients {
            let text = match client.role {
                ClientRole::Player(_) => format!("(hear {time} coach \"{speech}\")"),
                ClientRole::Coach(_) => format!("(hear {time} referee {speech})"),
                ClientRole::Trainer => continue,
            };
            self.transport.queue_text(client.peer, &text);
        }
    }

    /// `arguments` is `(ball)` or `(player TEAM NUMBER)`, and then `X Y [DIRECTION [VX VY]]`.
    fn move_object(&mut self, arguments: &str) -> Result<(), ProtocolError> {
        const ILLEGAL_OBJECT_FORM: ProtocolError = ProtocolError::Error("illegal_object_form");
        let ball = match_group(match_keyword("ball")).map(|_| None);
        let player = match_group((
            match_keyword("player"),
            parse_word,
            parse_uniform_number,
            opt(parse_word),
        ))
        .map(|(_, team_name, uniform_number, _)| Some((team_name, uniform_number)));
        let (object, position, direction, velocity) = parse_arguments(
            arguments,
            (ball.or(player), parse_vector, opt(parse_number), opt(parse_vector)),
        )
        .map_err(|_| ILLEGAL_OBJECT_FORM)?;
        let Some((team_name, uniform_number)) = object else {
            let velocity = velocity.unwrap_or(Vector::ZERO);
            self.stadium.place_ball(Motion { position, velocity });
            return Ok(());
        };
        let side = self.find_side(team_name).ok_or(ILLEGAL_OBJECT_FORM)?;
        let id = PlayerId { side, uniform_number };
        let current = self.stadium.frame().players[id.index()];
        let motion = Motion { position, velocity: velocity.unwrap_or(current.motion.velocity) };
        self.stadium.place_player(id, motion, direction.map_or(current.body, Into::into));
        Ok(())
    }
}

//! Handles coaches' commands, and the queries that the trainer shares. A datagram holds one command.

use super::request::{CommandResult, ProtocolError, execute_command, parse_arguments};
use super::state::Server;
use crate::protocol::print::MessageWriter;
use crate::protocol::syntax::{parse_integer, parse_open};
use crate::protocol::{Command, Wire};
use crate::rules::{PlayerId, Side, UniformNumber, pitch};

impl Server {
    pub(super) fn handle_coach_datagram(&mut self, index: usize, side: Side, text: &str) {
        let client = &mut self.clients[index];
        let command = client.codec.read_commands(text).next();
        match command {
            Some(Command::Done) => client.mark_done(),
            Some(Command::Say(_)) | None => {
                let client = &self.clients[index];
                let reply = execute_command(text, |name, arguments| {
                    self.execute_coach_command(&client.codec, name, arguments)
                });
                self.transport.queue_text(client.peer, &reply);
            }
            Some(command) => {
                self.stadium.coach_command(side, &command);
                if command == Command::Bye {
                    self.clients.remove(index);
                }
            }
        }
    }

    /// Executes a command that is not a valid [`Command`] of a coach.
    fn execute_coach_command(&self, codec: &Wire, name: &str, arguments: &str) -> CommandResult {
        match name {
            // A coach resends each logo tile until it is acknowledged. The tiles are discarded.
            "team_graphic" => {
                let ((), x, y) = parse_arguments(
                    arguments,
                    (parse_open, parse_integer::<u32>, parse_integer::<u32>),
                )?;
                Ok(format!(" {x} {y}"))
            }
            "change_player_type" => {
                let (uniform_number, type_id) =
                    parse_arguments(arguments, (parse_integer, parse_integer))?;
                self.check_substitution(codec.side, uniform_number, type_id)?;
                Err(ProtocolError::ILLEGAL_COMMAND_FORM)
            }
            "say" => Err(ProtocolError::Error("could_not_parse_say")),
            "eye" => Err(ProtocolError::ILLEGAL_COMMAND_FORM),
            _ => self.execute_query(codec, name),
        }
    }

    /// Returns the player and the type that `change_player_type` names, if both exist.
    pub(super) fn check_substitution(
        &self,
        side: Side,
        uniform_number: i32,
        type_id: i32,
    ) -> Result<(PlayerId, usize), ProtocolError> {
        let type_id = usize::try_from(type_id)
            .ok()
            .filter(|&type_id| type_id < self.stadium.rules().types.len())
            .ok_or(ProtocolError::Error("out_of_range_player_type"))?;
        let id = u8::try_from(uniform_number)
            .ok()
            .and_then(UniformNumber::new)
            .map(|uniform_number| PlayerId { side, uniform_number })
            .filter(|&id| self.has_session(id))
            .ok_or(ProtocolError::Warning("no_such_player"))?;
        Ok((id, type_id))
    }

    /// Executes a command that changes nothing.
    pub(super) fn execute_query(&self, codec: &Wire, name: &str) -> CommandResult {
        let mut details = String::new();
        match name {
            "look" => {
                codec.write_look_reply(&self.stadium.observe_global_state(codec.side), &mut details)
            }
            "team_names" => {
                for side in Side::BOTH {
                    if !self.team_names[side.index()].is_empty() {
                        let team_name = codec.get_team_name(codec.get_team_on_side(side));
                        details.append_display(format_args!(
                            " (team {} {team_name})",
                            side.to_letter()
                        ));
                    }
                }
            }
            "check_ball" => return Ok(self.check_ball()),
            "compression" => return Err(ProtocolError::COMPRESSION_UNSUPPORTED),
            _ => return Err(ProtocolError::UNKNOWN_COMMAND),
        }
        Ok(details)
    }

    /// Returns what follows `(ok check_ball`: the time and the ball's region.
    pub(super) fn check_ball(&self) -> String {
        let (ball, server) = (self.stadium.ball().position, &self.settings.server);
        let region = if pitch::contains(ball, -server.ball_size) {
            "in_field"
        } else if ball.y.abs() > server.goal_width / 2.0 {
            "out_of_field"
        } else if ball.x < 0.0 {
            "goal_l"
        } else {
            "goal_r"
        };
        format!(" {} {region}", self.stadium.time())
    }
}

//! Handles players' commands.

use super::client::ClientRole;
use super::request::ProtocolError;
use super::state::Server;
use crate::protocol::print::MessageWriter;
use crate::protocol::wire::{ProtocolFeature, Request};
use crate::protocol::{Command, Percept, Speech, ViewQuality};
use crate::rules::{PlayerId, ViewWidth};

impl Server {
    pub(super) fn handle_player_datagram(&mut self, index: usize, id: PlayerId, text: &str) {
        let requests: Vec<_> = self.clients[index].codec.read_requests(text).collect();
        for request in requests {
            if let Some(reply) = self.handle_player_request(index, id, request) {
                self.transport.queue_text(self.clients[index].peer, &reply);
            }
        }
    }

    /// Returns the reply, unless the request has none or the stadium queues it.
    fn handle_player_request(
        &mut self,
        index: usize,
        id: PlayerId,
        request: Request,
    ) -> Option<String> {
        match request {
            Request::Command(command) => self.execute_player_command(index, id, &command),
            Request::LowQualityView(width) => self.change_view(index, id, width, ViewQuality::Low),
            Request::PowerTackle { power, foul } => self.stadium.tackle_with_power(id, power, foul),
            Request::Ignored => {}
            Request::Score => {
                let [our_score, their_score] = [id.side, id.side.get_opponent()]
                    .map(|side| self.stadium.score()[side.index()]);
                return Some(format!("(score {} {our_score} {their_score})", self.stadium.time()));
            }
            Request::SenseBody => {
                let percept = Percept::Body(self.stadium.sense_body(id));
                return Some(self.clients[index].codec.format_percept(&percept));
            }
            Request::Compression => {
                return Some(ProtocolError::COMPRESSION_UNSUPPORTED.to_string());
            }
            Request::Malformed => return Some(ProtocolError::ILLEGAL_COMMAND_FORM.to_string()),
        }
        None
    }

    fn execute_player_command(&mut self, index: usize, id: PlayerId, command: &Command) {
        let Some(session) = &mut self.sessions[id.index()] else { return };
        match *command {
            Command::Done => return self.clients[index].mark_done(),
            Command::ChangeView(width) => {
                return self.change_view(index, id, width, ViewQuality::High);
            }
            Command::SynchSee => {
                session.async_vision = None;
                self.clients[index].codec.view_quality = ViewQuality::High;
            }
            Command::CoachLanguage { min_version, max_version } => {
                session.coach_language_versions = Some((min_version, max_version));
                let role = ClientRole::Coach(id.side);
                if let Some(coach_index) = self.clients.iter().position(|it| it.role == role) {
                    self.queue_coach_language_versions(coach_index, id);
                }
            }
            Command::Say(speech) if speech.len() as i32 <= self.settings.server.say_msg_size => {
                self.queue_immediate_speech(id, speech);
            }
            _ => {}
        }
        self.stadium.command(id, command);
    }

    /// Under synchronous vision, a request for low quality changes nothing, not even the width.
    fn change_view(&mut self, index: usize, id: PlayerId, width: ViewWidth, quality: ViewQuality) {
        match self.sessions[id.index()].as_mut().and_then(|it| it.async_vision.as_mut()) {
            Some(vision) => vision.width = width,
            None if quality == ViewQuality::Low => return,
            None => {}
        }
        self.clients[index].codec.view_quality = quality;
        self.stadium.command(id, &Command::ChangeView(width));
    }

    /// Tells the coach at `coach_index` which coach language versions a player has declared.
    pub(super) fn queue_coach_language_versions(&mut self, coach_index: usize, id: PlayerId) {
        let coach = &self.clients[coach_index];
        let codec = &coach.codec;
        let versions = self.sessions[id.index()].and_then(|it| it.coach_language_versions);
        if let Some((min_version, max_version)) = versions
            && codec.has_feature(ProtocolFeature::CoachLanguageVersions)
        {
            let (team, is_goalie) = (codec.get_team_on_side(id.side), self.stadium.is_goalie(id));
            self.transport.queue_with(coach.peer, |out| {
                codec.write_player_name(
                    team,
                    Some(id.uniform_number),
                    is_goalie,
                    out.append_text("(clang (ver "),
                );
                out.append_integer(min_version).append_integer(max_version).append_text("))");
            });
        }
    }

    /// Sends a `say` to those who hear it in the same cycle: coaches, the trainer, and players of
    /// protocol 7. librcsc's coach ignores a message that arrives after its decision.
    fn queue_immediate_speech(&mut self, speaker: PlayerId, speech: Speech) {
        let (time, is_goalie) = (self.stadium.time(), self.stadium.is_goalie(speaker));
        for client in &mut self.clients {
            let codec = &client.codec;
            if client.hears_all_players {
                let team = codec.get_team_on_side(speaker.side);
                self.transport.queue_with(client.peer, |out| {
                    out.append_text("(hear").append_integer(time).append_text(" ");
                    codec.write_player_name(team, Some(speaker.uniform_number), is_goalie, out);
                    out.append_text(" \"").append_text(&speech).append_text("\")");
                });
            } else if let ClientRole::Player(listener) = client.role
                && !codec.has_feature(ProtocolFeature::QueuedAudio)
                && let Some(message) = self.stadium.hear_immediately(listener, speaker, speech)
            {
                // A player hears one message from each team in a cycle, besides its own.
                let has_heard = &mut client.has_heard_side[speaker.side.index()];
                if listener == speaker || !std::mem::replace(has_heard, true) {
                    let percept = Percept::Hear { time, message };
                    self.transport
                        .queue_with(client.peer, |out| codec.write_percept(&percept, out));
                }
            }
        }
    }
}

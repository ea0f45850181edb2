//! Queues the sensor messages and the stadium's replies for each client.

use super::client::ClientRole;
use super::fullstate::write_fullstate;
use super::state::Server;
use crate::protocol::wire::ProtocolFeature;
use crate::protocol::{AudioMessage, Percept};
use crate::rules::Side;

impl Server {
    /// Queues the replies and referee calls that are sent without waiting for the next cycle, and
    /// disconnects the players who have sent `(bye)` or received a red card.
    pub(super) fn queue_pending_messages(&mut self) {
        for client in &self.clients {
            match client.role {
                ClientRole::Player(id) => self.stadium.mail(id, &mut self.percept_buffer),
                ClientRole::Coach(side) => self.stadium.coach_mail(side, &mut self.percept_buffer),
                ClientRole::Trainer => {}
            }
            for percept in self.percept_buffer.drain(..) {
                self.transport
                    .queue_with(client.peer, |out| client.codec.write_percept(&percept, out));
            }
        }
        self.clients
            .retain(|client| client.get_player_id().is_none_or(|id| self.stadium.is_present(id)));
    }

    /// Queues the messages that start a cycle.
    pub(super) fn queue_sensor_messages(&mut self) {
        self.queue_pending_messages();
        let operation = &self.settings.operation;
        let has_fullstate = [operation.fullstate_l, operation.fullstate_r];
        let frame = has_fullstate.contains(&true).then(|| self.stadium.frame());
        let percepts = &mut self.percept_buffer;
        for client in &mut self.clients {
            client.has_heard_side = [false; 2];
            let codec = &client.codec;
            match client.role {
                ClientRole::Player(id) => {
                    self.stadium.percepts(id, percepts);
                    let session = self.sessions[id.index()];
                    let has_async_vision = session.is_some_and(|it| it.async_vision.is_some());
                    percepts.retain(|percept| match percept {
                        Percept::Visual(_) => !has_async_vision,
                        Percept::Hear {
                            message:
                                AudioMessage::Teammate { .. }
                                | AudioMessage::Opponent { .. }
                                | AudioMessage::Own(_),
                            ..
                        } => codec.has_feature(ProtocolFeature::QueuedAudio),
                        _ => true,
                    });
                }
                ClientRole::Coach(side) => self.stadium.coach_percepts(side, percepts),
                ClientRole::Trainer if client.is_eye_on => {
                    percepts
                        .push(Percept::GlobalVisual(self.stadium.observe_global_state(Side::Left)));
                }
                ClientRole::Trainer => {}
            }
            for percept in percepts.drain(..) {
                self.transport.queue_with(client.peer, |out| codec.write_percept(&percept, out));
                if let (Percept::Body(body), Some(frame)) = (&percept, &frame)
                    && has_fullstate[codec.side.index()]
                {
                    self.transport
                        .queue_with(client.peer, |out| write_fullstate(frame, body, codec, out));
                }
            }
        }
    }

    /// Handles one tick of the vision timer: queues `see` for each player whose period has elapsed.
    pub(super) fn queue_async_observations(&mut self) {
        for client in &self.clients {
            if let Some(id) = client.get_player_id()
                && let Some(session) = &mut self.sessions[id.index()]
                && let Some(vision) = &mut session.async_vision
                && vision.count_tick(client.codec.view_quality)
            {
                let view_degrees = vision.get_view_degrees(&self.settings.server);
                let percept =
                    Percept::Visual(self.stadium.observe_with_view_angle(id, view_degrees));
                self.transport
                    .queue_with(client.peer, |out| client.codec.write_percept(&percept, out));
            }
        }
    }
}

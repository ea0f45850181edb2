//! The online coach: its global observation, substitutions and messages.

use super::Stadium;
use crate::protocol::{AudioMessage, Command, Percept};
use crate::rules::{PlayMode, PlayerId, Side};

/// The delay of a message during `play_on`.
const MESSAGE_DELAY_CYCLES: u32 = 50;

impl Stadium {
    /// Adds a coach and queues its handshake. Returns false if the side already has one.
    pub fn join_coach(&mut self, side: Side) -> bool {
        if self.coaches[side.index()].is_present {
            return false;
        }
        let mail = self.build_handshake(side, None);
        let coach = &mut self.coaches[side.index()];
        (coach.is_present, coach.is_eye_on, coach.pending_percepts) = (true, false, mail);
        true
    }

    /// Whether the side has a coach whose eye is on.
    pub fn is_coach_watching(&self, side: Side) -> bool {
        self.coaches[side.index()].is_eye_on
    }

    /// Appends the replies and referee calls that are queued for the coach.
    pub fn coach_mail(&mut self, side: Side, percepts: &mut Vec<Percept>) {
        percepts.append(&mut self.coaches[side.index()].pending_percepts);
    }

    /// Appends the coach's queued messages and then, if its eye is on, this cycle's `see_global`.
    pub fn coach_percepts(&mut self, side: Side, percepts: &mut Vec<Percept>) {
        self.coach_mail(side, percepts);
        if self.is_coach_watching(side) {
            percepts.push(Percept::GlobalVisual(self.observe_global_state(side)));
        }
    }

    /// Executes a coach's command and queues the reply.
    pub fn coach_command(&mut self, side: Side, command: &Command) {
        let coach = &mut self.coaches[side.index()];
        let reply = match *command {
            Command::Done => return,
            Command::Bye => {
                (coach.is_present, coach.is_eye_on) = (false, false);
                return;
            }
            Command::Eye(on) => {
                coach.is_eye_on = on && coach.is_present;
                Percept::Ok(if on { "eye on" } else { "eye off" }.into())
            }
            Command::ChangePlayerType { uniform_number, type_id } => {
                self.substitute_player(PlayerId { side, uniform_number }, type_id)
            }
            Command::Freeform(ref text) => match self.queue_message(side, text) {
                Ok(()) => Percept::Ok("say".into()),
                Err(cause) => Percept::Error(cause.into()),
            },
            _ => Percept::Error("unknown_command".into()),
        };
        self.coaches[side.index()].queue_percept(reply);
    }

    fn queue_message(&mut self, side: Side, text: &str) -> Result<(), &'static str> {
        let server = &self.rules.server;
        let play_on_cycles = (self.time - self.referee.play_on_since.min(self.time)) as i32;
        let window_is_open = play_on_cycles > server.freeform_wait_period
            && play_on_cycles % server.freeform_wait_period.max(1) < server.freeform_send_period;
        // The allowance is renewed after each multiple of the normal time.
        let allowance_count = 1 + self.time.checked_div(self.get_normal_time()).unwrap_or(0) as i32;
        let allowance = server.say_coach_cnt_max.saturating_mul(allowance_count);
        let coach = &mut self.coaches[side.index()];
        if text.len() as i64 > i64::from(server.say_coach_msg_size) {
            Err("could_not_parse_say")
        } else if self.mode == PlayMode::PlayOn && !window_is_open {
            Err("cannot_say_freeform_while_playon")
        } else if (0..=coach.message_count).contains(&allowance) {
            Err("said_too_many_freeform_messages")
        } else {
            coach.message_count += 1;
            coach.queue.push_back((self.time, text.into()));
            Ok(())
        }
    }

    /// Delivers each coach's oldest message, if it is due.
    pub(super) fn deliver_coach_messages(&mut self) {
        for side in Side::BOTH {
            let (time, playing) = (self.time, self.mode == PlayMode::PlayOn);
            let queue = &mut self.coaches[side.index()].queue;
            if queue
                .front()
                .is_some_and(|&(said, _)| !playing || time >= said + MESSAGE_DELAY_CYCLES)
                && let Some((_, text)) = queue.pop_front()
            {
                for player in &mut self.players {
                    if player.is_present && player.id.side == side && player.supports_freeform {
                        let message = AudioMessage::Coach { side, text: text.clone() };
                        player.pending_percepts.push(Percept::Hear { time, message });
                    }
                }
            }
        }
    }
}

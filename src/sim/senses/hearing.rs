//! The aural sensor. A listener hears one message from each team, one cycle after it was said.

use std::hint::select_unpredictable;

use rand::Rng;

use super::percept_list::push_in_place;
use super::rounding::{round_to_degree, truncate_direction};
use super::speech_queue::Utterance;
use crate::geometry::{Angle, Vector};
use crate::protocol::{AudioMessage, Percept, Speech, is_valid_speech};
use crate::rules::PlayerId;
use crate::sim::Stadium;
use crate::sim::keyed_rng::NoisePurpose;
use crate::sim::player::Player;

impl Stadium {
    /// Executes `say`.
    pub(in crate::sim) fn execute_say(&mut self, speaker: PlayerId, speech: Speech) {
        if !is_valid_speech(&speech) {
            self.get_player_mut(speaker)
                .pending_percepts
                .push(Percept::Error("illegal_command_form".into()));
        } else if speech.len() as i32 <= self.rules.server.say_msg_size {
            let (position, side_index) =
                (self.get_player(speaker).get_position(), speaker.side.index());
            let listener_mask = self.players.iter().rev().fold(0, |mask, listener| {
                let is_heard =
                    listener.listens_to[side_index] & self.is_in_audio_range(listener, position);
                mask << 1 | u32::from(is_heard)
            }) & !(1 << speaker.index());
            self.voices.pending.push(Utterance { speaker, speech, listener_mask });
            self.get_player_mut(speaker).counts.say += 1;
        }
    }

    /// Returns what a player of protocol 7 hears when `speech` is said; `None` if it is out of
    /// range. That protocol has no queue and no `ear`, and rounds the direction.
    pub(crate) fn hear_immediately(
        &self,
        listener: PlayerId,
        speaker: PlayerId,
        speech: Speech,
    ) -> Option<AudioMessage> {
        if listener == speaker {
            return Some(AudioMessage::Own(speech));
        }
        let listener = self.get_player(listener);
        let round_bearing = |offset: Vector, body| round_to_degree(offset.to_angle() - body);
        self.is_in_audio_range(listener, self.get_player(speaker).get_position())
            .then(|| self.create_audio_message(listener, speaker, speech, round_bearing))
    }

    pub(super) fn hear_players(&self, listener: &Player, percepts: &mut Vec<Percept>) {
        let (time, listener_index) = (self.time, listener.id.index());
        let mut stream = self.rng.get_stream(NoisePurpose::Hearing, listener_index);
        // Per side, the highest priority. From its highest bit, a priority consists of whether the
        // listener attends to the speaker, 31 random bits, and the utterance's number from 1.
        let mut priorities = [0; 2];
        let attention_index = listener.attention.map_or(usize::MAX, PlayerId::index);
        for (number, utterance) in (1_u32..).zip(&self.voices.audible) {
            let speaker_index = utterance.speaker.index();
            if speaker_index == listener_index {
                let message = AudioMessage::Own(utterance.speech);
                push_in_place(percepts, || Percept::Hear { time, message });
            }
            let rank = u32::from(speaker_index == attention_index) << 31 | stream.next_u32() >> 1;
            let priority = u64::from(rank) << u32::BITS | u64::from(number);
            let is_audible = utterance.listener_mask >> listener_index & 1 != 0;
            let best = &mut priorities[utterance.speaker.side.index()];
            *best = select_unpredictable(is_audible, priority, 0).max(*best);
        }
        let [left, right] = priorities;
        for priority in [left.max(right), left.min(right)] {
            let Some(index) = (priority as u32).checked_sub(1) else { break };
            let Utterance { speaker, speech, .. } = self.voices.audible[index as usize];
            push_in_place(percepts, || {
                let message =
                    self.create_audio_message(listener, speaker, speech, truncate_direction);
                Percept::Hear { time, message }
            });
        }
    }

    fn is_in_audio_range(&self, listener: &Player, source: Vector) -> bool {
        let range = self.rules.server.audio_cut_dist;
        listener.get_position().distance_squared(source) <= range * range
    }

    #[inline(always)]
    fn create_audio_message(
        &self,
        listener: &Player,
        speaker: PlayerId,
        speech: Speech,
        quantize_direction: impl Fn(Vector, Angle) -> Angle,
    ) -> AudioMessage {
        let offset = self.get_player(speaker).get_position() - listener.get_position();
        let direction = quantize_direction(offset, listener.body);
        if speaker.side == listener.id.side {
            AudioMessage::Teammate { direction, uniform_number: speaker.uniform_number, speech }
        } else {
            AudioMessage::Opponent { direction, speech }
        }
    }
}

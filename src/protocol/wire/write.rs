//! Formats the server's messages.

use super::codec::Wire;
use super::names::{CARD_COLOURS, VIEW_QUALITIES, VIEW_WIDTHS};
use super::versions::ProtocolFeature;
use crate::protocol::print::MessageWriter;
use crate::protocol::{AudioMessage, BodySense, Collisions, Percept};
use crate::rules::{Side, ViewWidth};

impl Wire {
    /// Returns the message for `percept`.
    pub fn format_percept(&self, percept: &Percept) -> String {
        let mut text = String::new();
        self.write_percept(percept, &mut text);
        text
    }

    /// Appends the message for `percept` to `out`.
    pub fn write_percept(&self, percept: &Percept, out: &mut String) {
        match percept {
            Percept::Joined { side, uniform_number: Some(uniform_number), mode } => out
                .append_display(format_args!("(init {} {uniform_number} {mode}", side.to_letter())),
            Percept::Joined { side, .. } => {
                out.append_display(format_args!("(init {} ok", side.to_letter()))
            }
            Percept::ServerParams(values) => self.write_server_parameters(values.entries(), out),
            Percept::PlayerParams(values) => self.write_player_parameters(values.entries(), out),
            Percept::PlayerType(values) => self.write_player_type(values.entries(), out),
            Percept::TypeChange { uniform_number, type_id: Some(type_id) } => {
                out.append_display(format_args!("(change_player_type {uniform_number} {type_id}"))
            }
            Percept::TypeChange { uniform_number, .. } => {
                out.append_text("(change_player_type ").append_display(uniform_number)
            }
            Percept::Body(body) => self.write_body_sense(body, out),
            Percept::Visual(observation) => self.write_visual_observation(observation, out),
            Percept::GlobalVisual(observation) => self.write_global_observation(observation, out),
            Percept::Hear { time, message } => {
                self.write_audio_message(message, out.append_text("(hear").append_integer(*time))
            }
            Percept::Think => out.append_text("(think"),
            Percept::Ok(text) => out.append_text("(ok ").append_text(text),
            Percept::Warning(text) => out.append_text("(warning ").append_text(text),
            Percept::Error(text) => out.append_text("(error ").append_text(text),
        }
        .append_text(")");
    }

    /// Appends the view quality and `width`, each after a space.
    pub(crate) fn write_view_mode<'a>(
        &self,
        width: ViewWidth,
        out: &'a mut String,
    ) -> &'a mut String {
        out.append_text(" ").append_text(VIEW_QUALITIES.get_name(self.view_quality));
        out.append_text(" ").append_text(VIEW_WIDTHS.get_name(width))
    }

    fn write_body_sense<'a>(&self, body: &BodySense, out: &'a mut String) -> &'a mut String {
        let counts = &body.counts;
        self.write_view_mode(
            body.view,
            out.append_text("(sense_body").append_integer(body.time).append_text(" (view_mode"),
        );
        out.append_text(") (stamina").append_real(body.stamina).append_real(body.effort);
        if self.has_feature(ProtocolFeature::StaminaCapacity) {
            out.append_real(body.capacity);
        }
        out.append_text(") (speed")
            .append_real(body.speed)
            .append_real(body.speed_direction.to_degrees());
        out.append_text(") (head_angle").append_real(body.neck.to_degrees());
        out.append_text(") (kick")
            .append_integer(counts.kick)
            .append_text(") (dash")
            .append_integer(counts.dash);
        out.append_text(") (turn")
            .append_integer(counts.turn)
            .append_text(") (say")
            .append_integer(counts.say);
        out.append_text(") (turn_neck")
            .append_integer(counts.turn_neck)
            .append_text(") (catch")
            .append_integer(counts.catch);
        out.append_text(") (move")
            .append_integer(counts.moves)
            .append_text(") (change_view")
            .append_integer(counts.change_view);
        if self.has_feature(ProtocolFeature::FocusPoint) {
            out.append_text(") (change_focus").append_integer(counts.change_focus);
        }
        out.append_text(")");
        if self.has_feature(ProtocolFeature::ArmAndTackle) {
            out.append_text(" ").append_arm(body).append_text(" (focus (target ");
            match body.attention {
                Some(player) => out.append_player(player),
                None => out.append_text("none"),
            };
            out.append_text(") (count").append_integer(counts.attention_to);
            out.append_text(")) (tackle (expires").append_integer(body.tackle_cycles);
            out.append_text(") (count").append_integer(counts.tackle).append_text("))");
        }
        if self.has_feature(ProtocolFeature::Collisions) {
            write_collisions(body.collisions, out);
        }
        if self.has_feature(ProtocolFeature::FoulsAndCards) {
            out.append_text(" (foul (charged")
                .append_integer(body.foul_cycles)
                .append_text(") (card ");
            out.append_text(body.card.map_or("none", |card| CARD_COLOURS.get_name(card)))
                .append_text("))");
        }
        if self.has_feature(ProtocolFeature::FocusPoint) {
            out.append_text(" (focus_point").append_real(body.focus.distance);
            out.append_real(body.focus.direction.to_degrees()).append_text(")");
        }
        out
    }

    fn write_audio_message<'a>(
        &self,
        message: &AudioMessage,
        out: &'a mut String,
    ) -> &'a mut String {
        let speech = match message {
            AudioMessage::Referee(call) => {
                return out.append_text(" referee ").append_display(call);
            }
            AudioMessage::Coach { side, text } => {
                out.append_text(" online_coach_").append_text(if *side == Side::Left {
                    "left"
                } else {
                    "right"
                });
                return out.append_text(" (freeform \"").append_text(text).append_text("\")");
            }
            AudioMessage::Teammate { direction, speech, .. }
            | AudioMessage::Opponent { direction, speech }
                if !self.has_feature(ProtocolFeature::QueuedAudio) =>
            {
                out.append_real(direction.to_degrees());
                speech
            }
            AudioMessage::Teammate { direction, uniform_number, speech } => {
                out.append_real(direction.to_degrees())
                    .append_text(" our")
                    .append_integer(uniform_number.to_number().into());
                speech
            }
            AudioMessage::Opponent { direction, speech } => {
                out.append_real(direction.to_degrees()).append_text(" opp");
                speech
            }
            AudioMessage::Own(speech) => {
                out.append_text(" self");
                speech
            }
        };
        out.append_text(" \"").append_text(speech).append_text("\"")
    }
}

fn write_collisions(Collisions { ball, player, post }: Collisions, out: &mut String) {
    out.append_text(" (collision");
    let none = !(ball || player || post);
    for (is_set, text) in
        [(ball, " (ball)"), (player, " (player)"), (post, " (post)"), (none, " none")]
    {
        if is_set {
            out.append_text(text);
        }
    }
    out.append_text(")");
}

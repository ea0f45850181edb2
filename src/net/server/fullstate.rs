//! `fullstate`: the true state, sent to players for debugging.

use crate::protocol::print::MessageWriter;
use crate::protocol::wire::ProtocolFeature;
use crate::protocol::{BodySense, CommandCounts, Frame, PlayerFrame, PlayerState, Wire};
use crate::rules::PlayerId;

/// Appends the `fullstate` message for the player whose `sense_body` is `body`.
pub(super) fn write_fullstate(frame: &Frame, body: &BodySense, codec: &Wire, out: &mut String) {
    out.append_text("(fullstate")
        .append_integer(frame.time)
        .append_text(" (pmode ")
        .append_display(frame.mode);
    codec.write_view_mode(body.view, out.append_text(") (vmode")).append_text(")");
    if codec.has_feature(ProtocolFeature::DetailedFullstate) {
        write_detailed_state(frame, body, codec, out);
    } else {
        write_basic_state(frame, out);
    }
    out.append_text(")");
}

/// Protocol 7: the score is left and then right, and players are named like `l_1`.
fn write_basic_state(frame: &Frame, out: &mut String) {
    let [left_score, right_score] = frame.score;
    out.append_text(" (score").append_integer(left_score).append_integer(right_score);
    out.append_text(") (ball").append_motion(frame.ball).append_text(")");
    for (id, player) in frame.iter_active_players() {
        out.append_display(format_args!(" ({}_{}", id.side.to_letter(), id.uniform_number))
            .append_motion(player.motion);
        out.append_real(player.body.to_degrees()).append_real(player.neck.to_degrees());
        let stamina = player.stamina;
        out.append_real(stamina.level.trunc())
            .append_real(stamina.effort)
            .append_real(stamina.recovery)
            .append_text(")");
    }
}

fn write_detailed_state(frame: &Frame, body: &BodySense, codec: &Wire, out: &mut String) {
    let CommandCounts { kick, dash, turn, catch, moves, turn_neck, change_view, say, .. } =
        body.counts;
    out.append_text(" (count");
    for count in [kick, dash, turn, catch, moves, turn_neck, change_view, say] {
        out.append_integer(count);
    }
    if codec.has_feature(ProtocolFeature::FocusPoint) {
        out.append_integer(body.counts.change_focus);
    }
    out.append_text(") ").append_arm(body).append_text(" (score");
    out.append_integer(frame.score[codec.side.index()])
        .append_integer(frame.score[codec.side.get_opponent().index()]);
    out.append_text(") ((b)").append_motion(frame.ball).append_text(")");
    for (id, player) in frame.iter_active_players() {
        write_player(id, player, codec, out);
    }
}

fn write_player(id: PlayerId, player: &PlayerFrame, codec: &Wire, out: &mut String) {
    let is_goalie = player.state.has_any(PlayerState::GOALIE);
    out.append_text(" ((p ").append_player(id).append_text(if is_goalie { " g" } else { "" });
    if !is_goalie || codec.has_feature(ProtocolFeature::GoalieType) {
        out.append_integer(player.type_id as u32);
    }
    out.append_text(")")
        .append_motion(player.motion)
        .append_real(player.body.to_degrees())
        .append_real(player.neck.to_degrees());
    if let Some(target) = player.pointing_at {
        let offset = target - player.motion.position;
        out.append_real(offset.length())
            .append_real((offset.to_angle() - player.body - player.neck).into());
    }
    if codec.has_feature(ProtocolFeature::FocusPoint) {
        out.append_text(" (focus_point").append_real(player.focus.distance);
        out.append_real(player.focus.direction.to_degrees()).append_text(")");
    }
    let stamina = player.stamina;
    out.append_text(" (stamina")
        .append_real(stamina.level)
        .append_real(stamina.effort)
        .append_real(stamina.recovery);
    if codec.has_feature(ProtocolFeature::StaminaCapacity) {
        out.append_real(stamina.capacity);
    }
    let find_flag = |flags: &[(PlayerState, ProtocolFeature, &'static str)]| {
        let mut set_flags = flags.iter().filter(|&&(state, feature, _)| {
            player.state.has_any(state) && codec.has_feature(feature)
        });
        set_flags.next().map_or("", |&(_, _, text)| text)
    };
    out.append_text(")").append_text(find_flag(&[
        (PlayerState::TACKLE, ProtocolFeature::KickFlag, " t"),
        (PlayerState::KICK, ProtocolFeature::KickFlag, " k"),
        (PlayerState::FOUL_CHARGED, ProtocolFeature::FoulsAndCards, " f"),
    ]));
    out.append_text(find_flag(&[(PlayerState::YELLOW_CARD, ProtocolFeature::FoulsAndCards, " y")]));
    out.append_text(")");
}

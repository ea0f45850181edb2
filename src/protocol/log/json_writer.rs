//! Serialization of frames for the JSON monitor protocol.

use serde_json::json;

use crate::protocol::print::MessageWriter;
use crate::protocol::{Frame, PlayerFrame};
use crate::rules::PlayerId;
use crate::rules::motion::Motion;

/// Formats `frame` as a JSON `show` message, with its keys in rcssserver's order.
pub fn format_show_json(frame: &Frame, names: &[String; 2]) -> String {
    let mut out = String::new();
    out.append_text(r#"{"show":{"time":"#)
        .append_integer(frame.time)
        .append_text(r#","stime":"#)
        .append_integer(frame.stoppage);
    out.append_text(r#","mode":""#).append_display(frame.mode).append_text(r#"","team":{"#);
    for (side, key) in [r#""l":"#, r#","r":"#].into_iter().enumerate() {
        let name = Some(&names[side]).filter(|name| !name.is_empty());
        out.append_text(key).append_text(r#"{"name":"#).append_display(json!(name));
        let counts = [
            ("score", frame.score[side]),
            ("pen_score", frame.penalties_scored[side]),
            ("pen_miss", frame.penalties_missed[side]),
        ];
        write_members(counts.map(|(key, count)| (key, count.into())), &mut out).append_text("}");
    }
    write_motion(frame.ball, out.append_text(r#"},"ball":{"#)).append_text(r#"},"players":["#);
    for (id, player) in PlayerId::all().zip(&frame.players) {
        write_player(id, player, out.append_text(if id.index() == 0 { "" } else { "," }));
    }
    out + "]}}"
}

/// Appends each member, preceded by a comma.
fn write_members(
    members: impl IntoIterator<Item = (&'static str, f64)>,
    out: &mut String,
) -> &mut String {
    members.into_iter().fold(out, |out, (key, value)| {
        out.append_text(",\"").append_text(key).append_text("\":").append_real(value)
    })
}

fn write_motion(Motion { position, velocity }: Motion, out: &mut String) -> &mut String {
    out.append_text(r#""x":"#).append_real(position.x);
    write_members([("y", position.y), ("vx", velocity.x), ("vy", velocity.y)], out)
}

fn write_player(id: PlayerId, player: &PlayerFrame, out: &mut String) {
    out.append_text(r#"{"side":""#)
        .append_display(id.side.to_letter())
        .append_text(r#"","unum":"#)
        .append_display(id.uniform_number);
    out.append_text(r#","type":"#)
        .append_display(player.type_id)
        .append_text(r#","state":"#)
        .append_integer(player.state.0);
    write_motion(player.motion, out.append_text(","));
    write_members([("body", player.body.to_degrees()), ("neck", player.neck.to_degrees())], out);
    write_members(
        player.pointing_at.into_iter().flat_map(|target| [("px", target.x), ("py", target.y)]),
        out,
    );
    let members = [
        ("vw", player.view_degrees),
        ("fdist", player.focus.distance),
        ("fdir", player.focus.direction.to_degrees()),
        ("stamina", player.stamina.level),
        ("effort", player.stamina.effort),
        ("recovery", player.stamina.recovery),
        ("capacity", player.stamina.capacity),
    ];
    write_members(members, out.append_text(r#","vq":"h""#)).append_text("}");
}

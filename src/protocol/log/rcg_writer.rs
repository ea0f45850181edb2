//! Serialization of text rcg logs, and of the same records for monitors.

use std::io::{self, Write};

use super::record::{NO_TEAM, get_logged_counters};
use crate::protocol::print::MessageWriter;
use crate::protocol::{Frame, PlayerFrame};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Rules, Side};

/// The first monitor protocol with stamina capacity.
const CAPACITY_PROTOCOL: i32 = 4;
/// The first monitor protocol with the focus point.
const FOCUS_PROTOCOL: i32 = 5;
/// Quantization steps per metre.
const LENGTH_RESOLUTION: f64 = 1e4;
/// Quantization steps per degree.
const ANGLE_RESOLUTION: f64 = 1e3;
/// Play mode ids of the monitor protocol. The right side's id is the left side's plus one.
const MODE_IDS: [(&str, u32); 29] = [
    ("before_kick_off", 1),
    ("time_over", 2),
    ("play_on", 3),
    ("kick_off", 4),
    ("kick_in", 6),
    ("free_kick", 8),
    ("corner_kick", 10),
    ("goal_kick", 12),
    ("goal", 14),
    ("drop_ball", 16),
    ("offside", 17),
    ("penalty_kick", 19),
    ("first_half_over", 21),
    ("pause", 22),
    ("human_judge", 23),
    ("foul_charge", 24),
    ("foul_push", 26),
    ("foul_multiple_attack", 28),
    ("foul_ballout", 30),
    ("back_pass", 32),
    ("free_kick_fault", 34),
    ("catch_fault", 36),
    ("indirect_free_kick", 38),
    ("penalty_setup", 40),
    ("penalty_ready", 42),
    ("penalty_taken", 44),
    ("penalty_miss", 46),
    ("penalty_score", 48),
    ("illegal_defense", 50),
];

/// A version of the text rcg format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RcgVersion {
    /// Without stamina capacity and focus point.
    V4 = 4,
    /// Adds stamina capacity.
    V5 = 5,
    /// Adds the focus point and the `change_focus` counter.
    #[default]
    V6 = 6,
}

impl RcgVersion {
    /// The version that `server::game_log_version=number` selects, if it is a text version.
    pub fn from_number(number: i32) -> Option<Self> {
        [Self::V4, Self::V5, Self::V6].into_iter().find(|version| *version as i32 == number)
    }

    /// rcssserver serializes log version N with monitor protocol N - 1.
    fn get_monitor_protocol(self) -> i32 {
        self as i32 - 1
    }
}

/// Writes a match as rcssserver does: with no frames before a kick-off, and one after the end.
///
/// Inside [`crate::files::write_atomically`], the write is atomic and `.gz` is compressed.
pub struct RcgWriter<W> {
    out: W,
    version: RcgVersion,
    names: [String; 2],
    /// The last `playmode` record written.
    mode: Option<PlayMode>,
    /// The body of the last `team` record written.
    teams: String,
    buffer: String,
}

impl<W: Write> RcgWriter<W> {
    /// Starts a version 6 log between the teams `names`: left, then right.
    pub fn new(out: W, rules: &Rules, names: [&str; 2]) -> io::Result<Self> {
        Self::with_version(out, rules, names, RcgVersion::default())
    }

    /// Starts a log of `version` between the teams `names`: left, then right.
    pub fn with_version(
        mut out: W,
        rules: &Rules,
        names: [&str; 2],
        version: RcgVersion,
    ) -> io::Result<Self> {
        let mut buffer = format!("ULG{}\n", version as i32);
        buffer
            .append_text("(server_param ")
            .append_parameters(&rules.server.entries())
            .append_text(")\n");
        buffer
            .append_text("(player_param ")
            .append_parameters(&rules.player.entries())
            .append_text(")\n");
        for player_type in &rules.types {
            buffer
                .append_text("(player_type ")
                .append_parameters(&player_type.entries())
                .append_text(")\n");
        }
        out.write_all(buffer.as_bytes())?;
        let names = names.map(str::to_owned);
        Ok(Self { out, version, names, mode: None, teams: String::new(), buffer })
    }

    /// Sets the name of a team that joins after the log has started.
    pub fn set_name(&mut self, side: Side, name: &str) {
        name.clone_into(&mut self.names[side.index()]);
    }

    /// Appends `frame`, preceded by `playmode` and `team` records if they changed.
    pub fn write_frame(&mut self, frame: &Frame) -> io::Result<()> {
        if frame.mode == PlayMode::BeforeKickOff || self.mode == Some(PlayMode::TimeOver) {
            return Ok(());
        }
        let mut teams = String::new();
        write_teams(frame, &self.names, &mut teams);
        let text = &mut self.buffer;
        text.clear();
        if self.mode.replace(frame.mode) != Some(frame.mode) {
            text.append_text("(playmode")
                .append_integer(frame.time)
                .append_text(" ")
                .append_display(frame.mode)
                .append_text(")\n");
        }
        if teams != self.teams {
            text.append_text("(team")
                .append_integer(frame.time)
                .append_text(&teams)
                .append_text(")\n");
            self.teams = teams;
        }
        write_objects(
            frame,
            self.version.get_monitor_protocol(),
            text.append_text("(show").append_integer(frame.time),
        );
        self.out.write_all(text.append_text(")\n").as_bytes())
    }

    /// Returns the destination without flushing it.
    pub fn into_inner(self) -> W {
        self.out
    }
}

/// Appends a frame in monitor `protocol` 3, 4 or 5.
pub fn write_monitor_show(frame: &Frame, names: &[String; 2], protocol: i32, out: &mut String) {
    out.append_text("(show")
        .append_integer(frame.time)
        .append_text(" (pm")
        .append_integer(get_mode_id(frame.mode));
    write_teams(frame, names, out.append_text(") (tm"));
    write_objects(frame, protocol, out.append_text(")"));
    out.append_text(")");
}

/// The monitor protocol's id of `mode`, or 0 if it has none.
fn get_mode_id(mode: PlayMode) -> u32 {
    let (name, side) = mode.split_name();
    let entry = MODE_IDS.iter().find(|(candidate, _)| *candidate == name);
    entry.map_or(0, |(_, id)| id + u32::from(side == Some(Side::Right)))
}

fn write_teams(frame: &Frame, names: &[String; 2], out: &mut String) {
    for name in names {
        out.append_text(" ").append_text(if name.is_empty() { NO_TEAM } else { "" });
        // A name must be a single token, even if it comes from a file name.
        let is_delimiter = |character: char| character <= ' ' || "()\"".contains(character);
        out.extend(
            name.chars().map(|character| if is_delimiter(character) { '_' } else { character }),
        );
    }
    out.append_integer(frame.score[0]).append_integer(frame.score[1]);
    if frame.has_penalties() {
        for (&scored, missed) in frame.penalties_scored.iter().zip(frame.penalties_missed) {
            out.append_integer(scored).append_integer(missed);
        }
    }
}

/// Rounds to the nearest `1 / steps`. Integer conversion is much faster than `f64::round`.
fn round_to_resolution(value: f64, steps: f64) -> f64 {
    (value * steps + 0.5_f64.copysign(value)) as i64 as f64 / steps
}

fn round_length(metres: f64) -> f64 {
    round_to_resolution(metres, LENGTH_RESOLUTION)
}

fn round_angle(degrees: f64) -> f64 {
    round_to_resolution(degrees, ANGLE_RESOLUTION)
}

fn write_motion(Motion { position, velocity }: Motion, out: &mut String) -> &mut String {
    [position.x, position.y, velocity.x, velocity.y]
        .map(round_length)
        .into_iter()
        .fold(out, MessageWriter::append_real)
}

fn write_objects(frame: &Frame, protocol: i32, out: &mut String) {
    write_motion(frame.ball, out.append_text(" ((b)")).append_text(")");
    for (id, player) in PlayerId::all().zip(&frame.players) {
        write_player(player, protocol, out.append_text(" ((").append_player(id).append_text(")"));
    }
}

fn write_player(player: &PlayerFrame, protocol: i32, out: &mut String) {
    out.append_integer(player.type_id as u32);
    match player.state.0 {
        0 => out.append_text(" 0"),
        bits => out.append_display(format_args!(" {bits:#x}")),
    };
    write_motion(player.motion, out);
    out.append_real(round_angle(player.body.to_degrees()))
        .append_real(round_angle(player.neck.to_degrees()));
    if let Some(target) = player.pointing_at {
        out.append_real(round_length(target.x)).append_real(round_length(target.y));
    }
    out.append_text(" (v h").append_real(round_angle(player.view_degrees));
    if protocol >= FOCUS_PROTOCOL {
        out.append_text(") (fp").append_real(round_length(player.focus.distance));
        out.append_real(round_angle(player.focus.direction.to_degrees()));
    }
    let stamina = player.stamina;
    out.append_text(") (s")
        .append_real(stamina.level)
        .append_real(stamina.effort)
        .append_real(stamina.recovery);
    if protocol >= CAPACITY_PROTOCOL {
        out.append_real(stamina.capacity);
    }
    if let Some(target) = player.attention {
        out.append_text(") (f ").append_player(target);
    }
    out.append_text(") (c");
    let mut counts = player.counts;
    let counts = get_logged_counters(&mut counts);
    for count in &counts[..counts.len() - usize::from(protocol < FOCUS_PROTOCOL)] {
        out.append_integer(**count);
    }
    out.append_text("))");
}

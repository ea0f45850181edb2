//! Parser for the records of a JSON rcg.
//!
//! rcssserver 19 wraps each record in an object with one key: `{"show": {...}}`. Versions 17 and 18
//! tag it: `{"type": "show", ...}`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::Value;

use super::record::{Record, Teams, get_logged_counters};
use crate::geometry::Vector;
use crate::protocol::{Focus, Frame, PlayerFrame, PlayerState};
use crate::rules::motion::Motion;
use crate::rules::{
    PlayMode, PlayerId, PlayerParams, PlayerType, ServerParams, Side, Stamina, UniformNumber,
};

type ParameterTable = BTreeMap<String, Value>;

/// A record of version 19 has one of the first six keys. Unknown keys are skipped.
#[derive(Default, Deserialize)]
struct WrappedRecord {
    server_param: Option<ParameterTable>,
    player_param: Option<ParameterTable>,
    player_type: Option<ParameterTable>,
    playmode: Option<Mode>,
    team: Option<TeamPair>,
    show: Option<Show>,
    /// Present in versions 17 and 18.
    r#type: Option<String>,
}

#[derive(Deserialize)]
struct TaggedParameters {
    /// A player type's id.
    id: Option<Value>,
    params: ParameterTable,
}

#[derive(Deserialize)]
struct TaggedTeams {
    /// Left, then right.
    teams: (Team, Team),
}

#[derive(Deserialize)]
struct Mode {
    mode: String,
}

#[derive(Deserialize)]
struct TeamPair {
    #[serde(rename = "l")]
    left: Team,
    #[serde(rename = "r")]
    right: Team,
}

#[derive(Deserialize)]
struct Team {
    name: Option<String>,
    score: u32,
    #[serde(default)]
    pen_score: u32,
    #[serde(default)]
    pen_miss: u32,
}

#[derive(Deserialize)]
struct Show {
    time: u32,
    ball: Ball,
    players: Vec<Player>,
}

#[derive(Deserialize)]
struct Ball {
    x: f64,
    y: f64,
    vx: f64,
    vy: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Player {
    side: char,
    unum: u8,
    /// -1 for a player who has not joined.
    r#type: isize,
    state: u32,
    x: f64,
    y: f64,
    vx: f64,
    vy: f64,
    body: f64,
    neck: f64,
    px: Option<f64>,
    py: Option<f64>,
    vw: f64,
    fdist: f64,
    fdir: f64,
    stamina: f64,
    effort: f64,
    recovery: f64,
    capacity: f64,
    fside: char,
    fnum: u8,
    /// Versions 17 and 18 nest the counters.
    count: Option<Counters>,
    #[serde(flatten)]
    counters: Counters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counters {
    kick: u32,
    dash: u32,
    turn: u32,
    catch: u32,
    r#move: u32,
    turn_neck: u32,
    change_view: u32,
    say: u32,
    tackle: u32,
    pointto: u32,
    attentionto: u32,
    change_focus: u32,
}

fn to_player_id(side: char, number: u8) -> Option<PlayerId> {
    Some(PlayerId { side: Side::from_letter(side)?, uniform_number: UniformNumber::new(number)? })
}

impl Player {
    fn to_frame(&self) -> PlayerFrame {
        let Self { x, y, vx, vy, effort, recovery, capacity, .. } = *self;
        let mut frame = PlayerFrame {
            type_id: self.r#type.max(0).unsigned_abs(),
            state: PlayerState(self.state),
            motion: Ball { x, y, vx, vy }.to_motion(),
            body: self.body.into(),
            neck: self.neck.into(),
            pointing_at: self.px.zip(self.py).map(|(x, y)| Vector::new(x, y)),
            view_degrees: self.vw,
            focus: Focus { distance: self.fdist, direction: self.fdir.into() },
            stamina: Stamina { level: self.stamina, effort, recovery, capacity },
            attention: to_player_id(self.fside, self.fnum),
            ..PlayerFrame::default()
        };
        let counters = self.count.as_ref().unwrap_or(&self.counters);
        let values = [
            counters.kick,
            counters.dash,
            counters.turn,
            counters.catch,
            counters.r#move,
            counters.turn_neck,
            counters.change_view,
            counters.say,
            counters.tackle,
            counters.pointto,
            counters.attentionto,
            counters.change_focus,
        ];
        for (counter, value) in get_logged_counters(&mut frame.counts).into_iter().zip(values) {
            *counter = value;
        }
        frame
    }
}

impl Ball {
    fn to_motion(&self) -> Motion {
        Motion { position: Vector::new(self.x, self.y), velocity: Vector::new(self.vx, self.vy) }
    }
}

/// Applies the numeric and boolean entries of `table` to the default parameters.
fn apply_parameters<T: Default>(
    table: ParameterTable,
    set: fn(&mut T, &str, f64) -> bool,
) -> Box<T> {
    let mut parameters = Box::<T>::default();
    for (name, value) in table {
        if let Some(number) = value.as_f64().or(value.as_bool().map(f64::from)) {
            set(&mut parameters, &name, number);
        }
    }
    parameters
}

/// Converts a record of versions 17 and 18, whose `type` is `tag`, to the layout of version 19.
fn parse_tagged_record(tag: &str, object: &[u8]) -> serde_json::Result<WrappedRecord> {
    let parse_table = || {
        serde_json::from_slice(object).map(|TaggedParameters { id, mut params }| {
            params.extend(id.map(|id| ("id".to_owned(), id)));
            Some(params)
        })
    };
    let mut record = WrappedRecord::default();
    match tag {
        "server_param" => record.server_param = parse_table()?,
        "player_param" => record.player_param = parse_table()?,
        "player_type" => record.player_type = parse_table()?,
        "playmode" => record.playmode = serde_json::from_slice(object)?,
        "show" => record.show = serde_json::from_slice(object)?,
        "team" => {
            let TaggedTeams { teams: (left, right) } = serde_json::from_slice(object)?;
            record.team = Some(TeamPair { left, right });
        }
        _ => {}
    }
    Ok(record)
}

/// Parses one element of the log's top-level array.
pub(super) fn parse_record(object: &[u8]) -> serde_json::Result<Record> {
    let record = match serde_json::from_slice(object)? {
        WrappedRecord { r#type: Some(tag), .. } => parse_tagged_record(&tag, object)?,
        record => record,
    };
    Ok(match record {
        WrappedRecord { show: Some(Show { time, ball, players }), .. } => {
            let mut frame = Frame { time, ball: ball.to_motion(), ..Frame::default() };
            for player in players {
                let id = to_player_id(player.side, player.unum).ok_or_else(|| {
                    serde_json::Error::custom("a player needs a side, and a unum from 1 to 11")
                })?;
                frame.players[id.index()] = player.to_frame();
            }
            Record::Show(Box::new(frame))
        }
        WrappedRecord { playmode: Some(Mode { mode }), .. } => {
            PlayMode::from_name(&mode).map_or(Record::Other, Record::Mode)
        }
        WrappedRecord { team: Some(TeamPair { left, right }), .. } => Record::Teams(Teams {
            score: [left.score, right.score],
            penalties_scored: [left.pen_score, right.pen_score],
            penalties_missed: [left.pen_miss, right.pen_miss],
            names: [left.name, right.name].map(Option::unwrap_or_default),
        }),
        WrappedRecord { server_param: Some(table), .. } => {
            Record::ServerParams(apply_parameters(table, ServerParams::set))
        }
        WrappedRecord { player_param: Some(table), .. } => {
            Record::PlayerParams(apply_parameters(table, PlayerParams::set))
        }
        WrappedRecord { player_type: Some(table), .. } => {
            Record::PlayerType(apply_parameters(table, PlayerType::set))
        }
        _ => Record::Other,
    })
}

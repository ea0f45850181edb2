//! A match as the page loads it: an overview, then frames in chunks.

use serde::Serialize;

use super::replay::Replay;
use super::snapshot::{FrameSnapshot, PlayerSnapshot};
use crate::geometry::Vector;
use crate::rules::{PlayMode, Side};

/// About 450 kB of JSON.
const FRAMES_PER_CHUNK: usize = 1_000;
const CENTIMETRES_PER_METRE: f64 = 100.0;

#[derive(Serialize)]
pub(super) struct Overview {
    /// The session's identifier, which every later request must repeat.
    session: String,
    source: String,
    names: [String; 2],
    warnings: Vec<String>,
    frame_count: usize,
    frames_per_chunk: usize,
    events: Vec<Event>,
    /// The frame index and player index of each decision.
    decisions: Vec<[usize; 2]>,
}

/// A goal, or the start of a restart.
#[derive(Serialize)]
struct Event {
    frame: usize,
    kind: &'static str,
    side: Side,
}

impl Overview {
    pub fn new(session: &str, replay: &Replay) -> Self {
        let detect_event = |(frame, pair): (usize, &[FrameSnapshot])| {
            let mode = Some(pair[1].mode).filter(|mode| *mode != pair[0].mode)?;
            let (kind, side) = mode.split_name();
            let is_goal = matches!(mode, PlayMode::Goal(_) | PlayMode::PenaltyScore(_));
            Some(Event {
                frame,
                kind,
                side: side.filter(|_| is_goal).or(mode.get_set_play_taker())?,
            })
        };
        let decisions = replay.decisions.iter();
        Self {
            session: session.to_owned(),
            source: replay.source.clone(),
            names: replay.names.clone(),
            warnings: replay.warnings.clone(),
            frame_count: replay.frames.len(),
            frames_per_chunk: FRAMES_PER_CHUNK,
            events: (1..).zip(replay.frames.windows(2)).filter_map(detect_event).collect(),
            decisions: decisions.map(|point| [point.frame_index, point.player.index()]).collect(),
        }
    }
}

/// A frame with positions in whole centimetres, which shortens the JSON.
#[derive(Serialize)]
pub(super) struct EncodedFrame {
    cycle: u32,
    mode: PlayMode,
    score: [u32; 2],
    ball: [i32; 2],
    /// For each player on the pitch: x, y, the body direction in degrees, and 1 for a goalie.
    players: Vec<Option<[i32; 4]>>,
}

/// `None` if `chunk_index` is out of range.
pub(super) fn encode_chunk(replay: &Replay, chunk_index: usize) -> Option<Vec<EncodedFrame>> {
    Some(
        replay.frames.chunks(FRAMES_PER_CHUNK).nth(chunk_index)?.iter().map(encode_frame).collect(),
    )
}

fn encode_frame(frame: &FrameSnapshot) -> EncodedFrame {
    let to_centimetres =
        |Vector { x, y }| [x, y].map(|metres| (metres * CENTIMETRES_PER_METRE).round() as i32);
    let encode_player = |player: PlayerSnapshot| {
        let [x, y] = to_centimetres(player.get_position());
        [x, y, player.body_degrees.into(), player.is_goalie.into()]
    };
    EncodedFrame {
        cycle: frame.cycle,
        mode: frame.mode,
        score: frame.score,
        ball: to_centimetres(frame.ball),
        players: frame.players.iter().map(|player| player.map(encode_player)).collect(),
    }
}

//! Start states from the frames of rcg logs.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::episode::EndConditions;
use super::error::ScenarioError;
use super::format::Scenario;
use super::placement::{Anchor, Placement, TeamPlacement};
use super::start::{StartState, is_start_mode};
use crate::geometry::{Angle, Vector};
use crate::protocol::log::{LogError, RcgReader};
use crate::protocol::{Frame, PlayerState};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Rules, ServerParams, Side, UniformNumber, pitch};

/// The x, in a team's own frame, at which its last third begins.
pub const LAST_THIRD_X: f64 = pitch::HALF_LENGTH / 3.0;
/// Metres behind the line to which the ball must return before the next entry counts.
const ENTRY_HYSTERESIS: f64 = 5.0;
/// Positions and velocities are rounded to centimetres.
const CENTIMETRES_PER_METRE: f64 = 100.0;

/// The frames of a log that become start states.
#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    /// These cycles. For a cycle with a stopped clock, the set play that follows it.
    Cycles(Vec<u32>),
    /// The first cycle of each attack in which a team has the ball beyond this x, in its own frame.
    Entries(f64),
}

/// Why no scenario was extracted.
#[derive(Debug, thiserror::Error)]
pub enum ExtractError {
    /// A log is unreadable.
    #[error(transparent)]
    Log(#[from] LogError),
    /// A log has no play at or after a selected cycle.
    #[error("{}: the log has no play at or after cycle {cycle}", path.display())]
    NoSuchCycle {
        /// The log.
        path: PathBuf,
        /// The selected cycle.
        cycle: u32,
    },
    /// The selected team plays in none of the logs.
    #[error("no log has a team named {expected:?}; the teams are {found:?}")]
    NoSuchTeam {
        /// The selected name.
        expected: String,
        /// The names in the logs.
        found: Vec<String>,
    },
    /// No frame matches the selection.
    #[error("no cycle of the logs matches the selection")]
    NoStarts,
    /// The end conditions, or a state in a log with other rules, are out of range.
    #[error(transparent)]
    Invalid(#[from] ScenarioError),
}

/// The parameters with which start states are taken from logs.
#[derive(Clone, Debug)]
pub struct Extraction {
    /// The frames to take.
    pub selection: Selection,
    /// The name of the team that becomes the left side. `None` means the team with the ball.
    pub team_name: Option<String>,
    /// The maximum number of start states. A larger number is subsampled evenly.
    pub max_start_count: usize,
    /// The end conditions of the scenario.
    pub end: EndConditions,
    /// The description of the scenario.
    pub description: String,
}

impl Extraction {
    /// The largest `max_start_count` for which the scenario is below the size limit of its file.
    pub const MAX_START_COUNT: usize = 2500;

    /// Reads `logs` on all threads, and returns their selected frames as one scenario.
    pub fn extract_scenario(&self, logs: &[PathBuf]) -> Result<Scenario, ExtractError> {
        let results: Vec<_> = logs.par_iter().map(|path| self.read_log(path)).collect();
        let (mut starts, mut names) = (Vec::new(), Vec::new());
        for result in results {
            let (log_starts, log_names) = result?;
            starts.extend(log_starts);
            names.extend(log_names);
        }
        if let Some(expected) = self.team_name.clone().filter(|name| !names.contains(name)) {
            names.sort();
            names.dedup();
            return Err(ExtractError::NoSuchTeam { expected, found: names });
        }
        let count = starts.len().min(self.max_start_count);
        if count == 0 {
            return Err(ExtractError::NoStarts);
        } else if count < starts.len() {
            tracing::info!("keeping {count} of {} start states", starts.len());
        }
        let starts = (0..count).map(|index| starts[index * starts.len() / count].clone()).collect();
        Ok(Scenario::new(self.description.clone(), self.end, starts)?)
    }

    /// Returns the start states of one log, and the names of its teams.
    fn read_log(&self, path: &Path) -> Result<(Vec<StartState>, [String; 2]), ExtractError> {
        let mut reader = RcgReader::open(path)?;
        let log_name = path.file_name().unwrap_or_default().to_string_lossy();
        let (mut starts, mut entries) = (Vec::new(), EntryDetector::default());
        let mut pending_cycles = match &self.selection {
            Selection::Cycles(cycles) => cycles.clone(),
            Selection::Entries(_) => Vec::new(),
        };
        while let Some(frame) = reader.next().transpose()? {
            let is_selected = |side: &Side| {
                let name = &reader.get_team_names()[side.index()];
                self.team_name.as_ref().is_none_or(|expected| expected == name)
            };
            let left_side = match self.selection {
                Selection::Entries(line_x) => {
                    entries.detect_entry(&frame, reader.get_rules(), line_x).filter(is_selected)
                }
                Selection::Cycles(_) if is_start_mode(frame.mode) => {
                    let pending_count = pending_cycles.len();
                    pending_cycles.retain(|&cycle| cycle > frame.time);
                    let nearest = find_nearest_player(&frame).map(|id| id.side);
                    let sides = frame.mode.get_set_play_taker().or(nearest).into_iter();
                    let side = sides.chain(Side::BOTH).find(is_selected);
                    side.filter(|_| pending_cycles.len() < pending_count)
                }
                Selection::Cycles(_) => None,
            };
            starts.extend(left_side.map(|side| {
                convert_frame(&frame, side, format!("{log_name} cycle {}", frame.time))
            }));
        }
        if reader.is_truncated() {
            tracing::warn!("{}: the log is truncated", path.display());
        }
        match pending_cycles.first() {
            Some(&cycle) => Err(ExtractError::NoSuchCycle { path: path.to_owned(), cycle }),
            None => Ok((starts, reader.get_team_names().clone())),
        }
    }
}

/// Finds the first cycle of each attack in which the attackers have the ball beyond a line.
#[derive(Default)]
struct EntryDetector {
    /// By side: whether the ball has been behind the line since the last entry or set play.
    is_armed: [bool; 2],
}

impl EntryDetector {
    /// The side that enters in `frame`, which must follow the previous one.
    fn detect_entry(&mut self, frame: &Frame, rules: &Rules, line_x: f64) -> Option<Side> {
        let get_ball_x = |side: Side| side.orient_vector(frame.ball.position).x;
        for (side, is_armed) in Side::BOTH.into_iter().zip(&mut self.is_armed) {
            *is_armed = frame.mode == PlayMode::PlayOn
                && (*is_armed || get_ball_x(side) < line_x - ENTRY_HYSTERESIS);
        }
        let id = find_nearest_player(frame)?;
        let player = &frame.players[id.index()];
        let reach = rules.get_player_type(player.type_id).compute_kickable_area(&rules.server);
        let is_entry = get_ball_x(id.side) >= line_x
            && player.motion.position.distance(frame.ball.position) < reach
            && std::mem::take(&mut self.is_armed[id.side.index()]);
        is_entry.then_some(id.side)
    }
}

fn find_nearest_player(frame: &Frame) -> Option<PlayerId> {
    let distances = (frame.iter_active_players())
        .map(|(id, player)| (id, player.motion.position.distance_squared(frame.ball.position)));
    distances.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(id, _)| id)
}

/// Converts `frame`, rotated so that the team on `left_side` is on the left.
fn convert_frame(frame: &Frame, left_side: Side, description: String) -> StartState {
    // Adding 0 turns -0 into 0.
    let round_length =
        |value: f64| (value * CENTIMETRES_PER_METRE).round() / CENTIMETRES_PER_METRE + 0.0;
    let convert_vector = |vector: Vector| {
        let Vector { x, y } = left_side.orient_vector(vector);
        Vector::new(round_length(x), round_length(y))
    };
    let convert_motion = |motion: Motion, margin: f64| Placement {
        velocity: convert_vector(motion.velocity),
        ..Anchor::Position(convert_vector(pitch::clamp_point(motion.position, -margin))).into()
    };
    let rotation = left_side.orient_vector(Vector::new(1.0, 0.0)).to_angle();
    let max_stamina = ServerParams::default().stamina_max;
    let convert_team = |side: Side| {
        let players = || frame.iter_active_players().filter(move |(id, _)| id.side == side);
        let goalie = players().find(|(_, player)| player.state.has_any(PlayerState::GOALIE));
        let goalie = goalie.map_or(UniformNumber::FIRST, |(id, _)| id.uniform_number);
        let placements = players().map(|(id, player)| {
            // A scenario's goalie has number 1.
            let number = match id.uniform_number {
                number if number == goalie => UniformNumber::FIRST,
                UniformNumber::FIRST => goalie,
                number => number,
            };
            let body: Angle = player.body + rotation;
            let placement = Placement {
                body: Some(body.to_degrees().round() + 0.0),
                stamina: Some(player.stamina.level.round().clamp(0.0, max_stamina)),
                ..convert_motion(player.motion, pitch::MARGIN)
            };
            (number, placement)
        });
        TeamPlacement(placements.collect())
    };
    StartState {
        is_caught: false,
        description,
        mode: orient_mode(frame.mode, left_side),
        attacker: None,
        spread: None,
        ball: convert_motion(frame.ball, 0.0),
        left: convert_team(left_side),
        right: convert_team(left_side.get_opponent()),
    }
}

/// `mode` after the team on `left_side` has become the left team.
fn orient_mode(mode: PlayMode, left_side: Side) -> PlayMode {
    match (mode.split_name(), left_side) {
        ((stem, Some(side)), Side::Right) => {
            PlayMode::from_name(&format!("{stem}_{}", side.get_opponent().to_letter()))
                .expect("every mode with a side exists for both sides")
        }
        _ => mode,
    }
}

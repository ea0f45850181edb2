//! Builds a replay from a log or an embedded match, and keeps only the selected cycles in memory.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::error::ViewerError;
use super::record::Record;
use super::replay::{DecisionPoint, Replay};
use super::snapshot::FrameSnapshot;
use crate::arena::embedded::{Match, normal_time};
use crate::geometry::Vector;
use crate::planner::{Action, DecisionState};
use crate::protocol::log::RcgReader;
use crate::protocol::{Frame, PlayerState};
use crate::rules::{PlayMode, PlayerId, Rules};
use crate::team::Playbook;

/// About 290 matches, in 0.6 GB.
const MAX_FRAMES: usize = 2_000_000;
/// About as many as those matches have, in 1.2 GB.
const MAX_DECISIONS: usize = 500_000;

/// A frame that has been read.
#[derive(Clone, Copy)]
struct FrameReference {
    cycle: u32,
    /// `None` outside the selected cycles.
    index: Option<usize>,
}

struct ReplayBuilder {
    source: String,
    cycles: RangeInclusive<u32>,
    frames: Vec<FrameSnapshot>,
    decisions: Vec<DecisionPoint>,
    cycle_bounds: Option<[u32; 2]>,
    adjacent_decision_cycles: [Option<u32>; 2],
}

impl ReplayBuilder {
    fn new(source: String, cycles: RangeInclusive<u32>) -> Self {
        Self {
            source,
            cycles,
            frames: Vec::new(),
            decisions: Vec::new(),
            cycle_bounds: None,
            adjacent_decision_cycles: [None; 2],
        }
    }

    fn add_frame(&mut self, frame: &Frame) -> Result<FrameReference, ViewerError> {
        let cycle = frame.time;
        self.cycle_bounds.get_or_insert([cycle; 2])[1] = cycle;
        if !self.cycles.contains(&cycle) {
            return Ok(FrameReference { cycle, index: None });
        }
        self.check_limit(self.frames.len(), MAX_FRAMES, "frames", cycle)?;
        self.frames.push(FrameSnapshot::from_frame(frame));
        Ok(FrameReference { cycle, index: Some(self.frames.len() - 1) })
    }

    fn add_decision(
        &mut self,
        FrameReference { cycle, index }: FrameReference,
        player: PlayerId,
        played: Option<Action>,
        state: DecisionState,
    ) -> Result<(), ViewerError> {
        let Some(frame_index) = index else {
            self.note_unselected_decision(cycle);
            return Ok(());
        };
        self.check_limit(self.decisions.len(), MAX_DECISIONS, "decisions", cycle)?;
        self.decisions.push(DecisionPoint { frame_index, cycle, player, state, played });
        Ok(())
    }

    fn note_unselected_decision(&mut self, cycle: u32) {
        let [before, after] = &mut self.adjacent_decision_cycles;
        if cycle < *self.cycles.start() {
            *before = Some(cycle).max(*before);
        } else {
            *after = Some(after.map_or(cycle, |other| other.min(cycle)));
        }
    }

    fn check_limit(
        &self,
        count: usize,
        limit: usize,
        unit: &'static str,
        cycle: u32,
    ) -> Result<(), ViewerError> {
        if count < limit {
            return Ok(());
        }
        Err(ViewerError::Limit { name: self.source.clone(), limit, unit, cycle })
    }

    /// Whether the selection was read up to its last cycle, and the next decision is known.
    fn is_complete(&self) -> bool {
        self.adjacent_decision_cycles[1].is_some()
            && self.frames.last().is_some_and(|frame| frame.cycle == *self.cycles.end())
    }

    fn build_replay(
        mut self,
        names: [String; 2],
        rules: Arc<Rules>,
    ) -> Result<Replay, ViewerError> {
        let Some(cycle_bounds @ [first, last]) = self.cycle_bounds else {
            return Err(ViewerError::EmptyLog(self.source));
        };
        if self.frames.is_empty() {
            let (name, cycle) = (self.source, *self.cycles.start());
            return Err(ViewerError::MissingCycle { name, cycle, first, last });
        }
        // A stable sort would allocate a second copy of the decisions.
        self.decisions.sort_unstable_by_key(|point| (point.frame_index, point.player.index()));
        Ok(Replay {
            source: self.source,
            names,
            rules,
            decisions: self.decisions,
            warnings: Vec::new(),
            frames: self.frames,
            cycle_bounds,
            adjacent_decision_cycles: self.adjacent_decision_cycles,
        })
    }
}

/// Reads `cycles` of an rcg log. A player's decisions come from the last of `records` that has any,
/// and otherwise from the true state wherever the player could kick.
pub(super) fn load_log(
    path: &Path,
    records: Vec<Record>,
    cycles: RangeInclusive<u32>,
) -> Result<Replay, ViewerError> {
    let mut builder = ReplayBuilder::new(path.display().to_string(), cycles);
    let mut reader = RcgReader::open(path)?;
    let mut record_of_player = FxHashMap::default();
    // The last frame of each cycle that has a recorded decision, with the true ball position.
    let mut recorded_frames: FxHashMap<u32, Option<(FrameReference, Vector)>> = Default::default();
    for (record_index, record) in records.iter().enumerate() {
        for entry in &record.entries {
            record_of_player.insert(entry.player.index(), record_index);
            recorded_frames.insert(entry.cycle, None);
        }
    }
    let mut next_frame = reader.next().transpose()?;
    // A record is validated against the whole log.
    while let Some(frame) = next_frame.filter(|_| !records.is_empty() || !builder.is_complete()) {
        next_frame = reader.next().transpose()?;
        let reference = builder.add_frame(&frame)?;
        if let Some(slot) = recorded_frames.get_mut(&frame.time) {
            *slot = Some((reference, frame.ball.position));
        }
        for player in find_ball_holders(&frame, next_frame.as_ref(), reader.get_rules()) {
            if !record_of_player.contains_key(&player.index()) {
                builder.add_decision(
                    reference,
                    player,
                    None,
                    DecisionState::from_frame(&frame, player),
                )?;
            }
        }
    }
    for (record_index, record) in records.into_iter().enumerate() {
        if !record.matches_log(|cycle| Some(recorded_frames[&cycle]?.1)) {
            return Err(ViewerError::RecordMismatch { record: record.path, log: builder.source });
        }
        for entry in record.entries {
            if let Some((reference, _)) = recorded_frames[&entry.cycle]
                && record_of_player[&entry.player.index()] == record_index
            {
                match entry.choice.map(|choice| *choice) {
                    Some((action, state)) => {
                        builder.add_decision(reference, entry.player, Some(action), state)?;
                    }
                    None => builder.note_unselected_decision(entry.cycle),
                }
            }
        }
    }
    let mut replay =
        builder.build_replay(reader.get_team_names().clone(), reader.get_rules().clone().into())?;
    if reader.is_truncated() {
        let (source, [_, last_cycle]) = (&replay.source, replay.cycle_bounds);
        replay.warnings.push(format!("{source}: the log is cut off after cycle {last_cycle}"));
    }
    Ok(replay)
}

/// The players who have a decision in `frame`.
fn find_ball_holders(
    frame: &Frame,
    next_frame: Option<&Frame>,
    rules: &Rules,
) -> impl Iterator<Item = PlayerId> {
    frame.iter_active_players().filter_map(move |(id, player)| {
        let kick_reach = rules.get_player_type(player.type_id).compute_kickable_area(&rules.server);
        // The taker of a restart can kick for many cycles, but decides only once.
        let takes_restart = frame.mode.get_set_play_taker() == Some(id.side)
            && next_frame
                .is_some_and(|next| next.players[id.index()].state.has_any(PlayerState::KICK));
        let can_kick = player.motion.position.distance(frame.ball.position) <= kick_reach;
        (can_kick && (frame.mode == PlayMode::PlayOn || takes_restart)).then_some(id)
    })
}

/// Plays an embedded match up to the end of `cycles`, and keeps every player's decisions in them.
pub(super) fn play_match(
    names: [String; 2],
    playbooks: [Arc<Playbook>; 2],
    seed: u64,
    cycles: RangeInclusive<u32>,
) -> Result<Replay, ViewerError> {
    let source = format!("{} against {} with seed {seed}", names[0], names[1]);
    let mut builder = ReplayBuilder::new(source, cycles);
    let mut game = Match::new(playbooks, normal_time(), seed);
    game.players_mut().for_each(|(_, player)| player.keep_decisions(true));
    let mut previous_frame = None;
    // `Err(None)` ends the match early without a failure.
    let result: Result<(), Option<ViewerError>> = game.play_out(|game| {
        for (id, player) in game.players_mut() {
            // The decision was made in the frame before the one that this step produced.
            if let Some(decision) = player.take_decision()
                && let Some(frame) = previous_frame
                && let Some(best) = decision.chains.first()
            {
                builder.add_decision(
                    frame,
                    id,
                    Some(best.outlook.first),
                    decision.decision_state,
                )?;
            }
        }
        if game.stadium.time() > *builder.cycles.end() && previous_frame.is_some() {
            return Err(None);
        }
        previous_frame = Some(builder.add_frame(&game.stadium.frame())?);
        Ok(())
    });
    match result {
        Err(Some(error)) => Err(error),
        _ => builder.build_replay(names, game.stadium.rules().clone()),
    }
}

//! Incremental computation of statistics and events from a stream of frames.

use super::event::{Event, GoalOrigin};
use super::team_statistics::TeamStatistics;
use super::touch::{has_touched_ball, is_shot};
use crate::geometry::Vector;
use crate::protocol::{Frame, PlayerFrame, PlayerState};
use crate::rules::{PlayMode, PlayerId, ServerParams, Side, pitch};

/// Cycles within which a goal is attributed to the preceding restart or turnover.
const ATTRIBUTION_CYCLES: u32 = 50;
/// Threshold for the forward gain of a through pass and the length of a dribble, in metres.
const LONG_ACTION_DISTANCE: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
struct Touch {
    player: PlayerId,
    position: Vector,
    is_shot: bool,
}

#[derive(Clone, Copy, Debug)]
struct Pass {
    origin: Vector,
    reception: Vector,
}

/// An uninterrupted sequence of touches by one team.
#[derive(Clone, Copy, Debug)]
struct TouchSequence {
    start_time: u32,
    is_from_restart: bool,
    last_pass: Option<Pass>,
    last_touch: Touch,
}

impl TouchSequence {
    fn get_side(&self) -> Side {
        self.last_touch.player.side
    }

    fn classify_goal(&self, time: u32) -> GoalOrigin {
        let is_recent = time.saturating_sub(self.start_time) < ATTRIBUTION_CYCLES;
        match self.last_pass {
            _ if is_recent && self.is_from_restart => GoalOrigin::SetPlay,
            _ if is_recent => GoalOrigin::Turnover,
            Some(Pass { origin, .. })
                if origin.x > pitch::PENALTY_AREA_X
                    && origin.y.abs() > pitch::GOAL_AREA_HALF_WIDTH =>
            {
                GoalOrigin::Cross
            }
            Some(pass) if pass.reception.x - pass.origin.x > LONG_ACTION_DISTANCE => {
                GoalOrigin::ThroughPass
            }
            Some(pass)
                if pass.reception.distance(self.last_touch.position) < LONG_ACTION_DISTANCE =>
            {
                GoalOrigin::Combination
            }
            _ => GoalOrigin::Dribble,
        }
    }
}

/// Accumulates the statistics and events of one match, frame by frame.
#[derive(Clone, Debug, Default)]
pub struct MatchStatistics {
    /// Left, then right.
    pub teams: [TeamStatistics; 2],
    /// Goals and possession losses, in chronological order.
    pub events: Vec<Event>,
    sequence: Option<TouchSequence>,
    /// The sequence to which a deflected shot belongs.
    previous_sequence: Option<TouchSequence>,
    previous_frame: Option<Box<Frame>>,
}

impl MatchStatistics {
    /// Processes the next frame.
    pub fn add_frame(&mut self, frame: &Frame, server: &ServerParams) {
        let Some(mut previous) = self.previous_frame.take() else {
            self.previous_frame = Some(Box::new(frame.clone()));
            return;
        };
        let mut touching_players = frame
            .iter_active_players()
            .filter(|(id, current)| has_touched_ball(&previous.players[id.index()], current));
        // Neither simultaneous touches by both teams nor a penalised tackle change possession.
        if let Some((player, _)) = touching_players.next()
            && touching_players.all(|(other, _)| other.side == player.side)
            && frame.mode.get_penalty_taker().is_none()
            && get_fouling_side(frame.mode) != Some(player.side)
        {
            self.record_touch(player, &previous, frame, server);
        }
        for (id, current) in frame.iter_active_players() {
            let has_card = |player: &PlayerFrame| player.state.has_any(PlayerState::YELLOW_CARD);
            self.teams[id.side.index()].yellow_cards +=
                u32::from(has_card(current) && !has_card(&previous.players[id.index()]));
        }
        if frame.mode != previous.mode {
            self.record_mode_change(&previous, frame);
        } else if let (PlayMode::PlayOn, Some(sequence)) = (frame.mode, self.sequence) {
            self.teams[sequence.get_side().index()].possession += 1;
        }
        for (team, goals) in self.teams.iter_mut().zip(frame.score) {
            team.goals = goals;
        }
        previous.as_mut().clone_from(frame);
        self.previous_frame = Some(previous);
    }

    /// The left team's fraction of possession, from 0 to 1.
    pub fn get_left_possession(&self) -> f64 {
        let [left, right] = self.teams.each_ref().map(|team| f64::from(team.possession));
        if left + right > 0.0 { left / (left + right) } else { 0.5 }
    }

    fn record_touch(
        &mut self,
        player: PlayerId,
        previous: &Frame,
        frame: &Frame,
        server: &ServerParams,
    ) {
        let side = player.side;
        let position = side.orient_vector(previous.ball.position);
        let touch = Touch { player, position, is_shot: is_shot(side, previous, frame, server) };
        match &mut self.sequence {
            Some(sequence) if sequence.get_side() == side => {
                let team = &mut self.teams[side.index()];
                if sequence.last_touch.player != player {
                    team.passes += 1;
                    sequence.last_pass =
                        Some(Pass { origin: sequence.last_touch.position, reception: position });
                }
                // A shot that the same team touches again is reclassified as a pass or a dribble.
                team.shots -= u32::from(sequence.last_touch.is_shot);
                sequence.last_touch = touch;
            }
            _ => {
                self.record_loss(frame.time, previous.ball.position);
                self.previous_sequence = self.sequence.replace(TouchSequence {
                    start_time: frame.time,
                    is_from_restart: previous.mode != PlayMode::PlayOn,
                    last_pass: None,
                    last_touch: touch,
                });
            }
        }
        self.teams[side.index()].shots += u32::from(touch.is_shot);
    }

    fn record_loss(&mut self, time: u32, ball: Vector) {
        let last_touch = self.sequence.map(|sequence| sequence.last_touch);
        if let Some(Touch { player, position: from, is_shot: false }) = last_touch {
            let position = player.side.orient_vector(ball);
            let third = ((position.x / pitch::HALF_LENGTH + 1.0) * 1.5).clamp(0.0, 2.0) as usize;
            self.teams[player.side.index()].losses[third] += 1;
            self.events.push(Event::Loss { time, player, from, position });
        }
    }

    fn record_mode_change(&mut self, previous: &Frame, frame: &Frame) {
        let teams = &mut self.teams;
        let has_caught = |side: Side| {
            frame.iter_active_players().any(|(id, current)| {
                id.side == side && current.counts.catch != previous.players[id.index()].counts.catch
            })
        };
        if let Some(side) = get_fouling_side(frame.mode) {
            teams[side.index()].fouls += 1;
        }
        match frame.mode {
            PlayMode::KickIn(side) => teams[side.index()].kick_ins += 1,
            PlayMode::CornerKick(side) => teams[side.index()].corners += 1,
            PlayMode::GoalKick(side) => teams[side.index()].goal_kicks += 1,
            PlayMode::Offside(side) => teams[side.index()].offsides += 1,
            PlayMode::FreeKick(side) if has_caught(side) => teams[side.index()].catches += 1,
            PlayMode::Goal(side) => self.record_goal(side, frame.time),
            PlayMode::PlayOn => {
                if let Some(side) = previous.mode.get_set_play_taker()
                    && frame.ball.velocity == Vector::ZERO
                {
                    teams[side.index()].untaken_restarts += 1;
                }
                return;
            }
            _ => {}
        }
        let awarded_side = frame.mode.get_awarded_side();
        if self
            .sequence
            .is_some_and(|sequence| Some(sequence.get_side().get_opponent()) == awarded_side)
        {
            self.record_loss(frame.time, previous.ball.position);
        }
        (self.sequence, self.previous_sequence) = (None, None);
    }

    fn record_goal(&mut self, side: Side, time: u32) {
        let deflected = self.previous_sequence.filter(|sequence| sequence.last_touch.is_shot);
        let mut candidates = self.sequence.into_iter().chain(deflected);
        let sequence = candidates.find(|sequence| sequence.get_side() == side);
        let origin = sequence.map_or(GoalOrigin::OwnGoal, |sequence| sequence.classify_goal(time));
        let from = sequence.map_or(pitch::THEIR_GOAL, |sequence| sequence.last_touch.position);
        self.events.push(Event::Goal { time, side, from, origin });
    }
}

fn get_fouling_side(mode: PlayMode) -> Option<Side> {
    match mode {
        PlayMode::FoulCharge(side)
        | PlayMode::FoulPush(side)
        | PlayMode::FoulMultipleAttack(side)
        | PlayMode::FoulBallOut(side) => Some(side),
        _ => None,
    }
}

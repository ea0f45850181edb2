//! One episode of a scenario, and the conditions that end it.

use serde::{Deserialize, Serialize};

use crate::arena::embedded::Match;
use crate::protocol::RefereeCall;
use crate::rules::{PlayMode, Side};

/// Cycles for which the defenders must be the last to have touched the ball. A deflected shot or a
/// ball that is won back at once is therefore not a loss of possession.
const POSSESSION_LOSS_CYCLES: u32 = 10;

/// The events that end an episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EndConditions {
    /// The maximum number of cycles, including those with a stopped clock.
    #[serde(rename = "cycles")]
    pub cycle_limit: u32,
    /// Whether [`Outcome::Goal`] ends the episode.
    pub goal: bool,
    /// Whether [`Outcome::PossessionLost`] does.
    pub possession_lost: bool,
    /// Whether [`Outcome::BallOut`] does.
    pub ball_out: bool,
    /// Whether [`Outcome::Stoppage`] does.
    pub stoppage: bool,
}

impl Default for EndConditions {
    fn default() -> Self {
        Self { cycle_limit: 150, goal: true, possession_lost: true, ball_out: true, stoppage: true }
    }
}

impl EndConditions {
    fn is_enabled(&self, outcome: Outcome) -> bool {
        match outcome {
            Outcome::Goal => self.goal,
            Outcome::PossessionLost => self.possession_lost,
            Outcome::BallOut => self.ball_out,
            Outcome::Stoppage => self.stoppage,
            Outcome::CycleLimit => true,
        }
    }
}

/// How an episode ended. Of several events in one cycle, the first in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Either team scored. The stadium has the score.
    Goal,
    /// The defenders' goalie caught the ball, or no attacker has touched it for ten cycles after a
    /// defender did.
    PossessionLost,
    /// The referee awarded a kick-in, a corner kick or a goal kick.
    BallOut,
    /// The referee called an offense, a catch, a drop ball or half time.
    Stoppage,
    /// The cycle limit or the end of the match was reached.
    CycleLimit,
}

/// A started match with its end conditions. A clone continues independently.
#[derive(Clone)]
pub struct Episode {
    /// The match.
    pub game: Match,
    end: EndConditions,
    attacker: Side,
    cycle_count: u32,
    /// Consecutive cycles in which a defender was the last player to have touched the ball.
    defender_touch_cycles: u32,
    outcome: Option<Outcome>,
}

impl Episode {
    pub(super) fn new(mut game: Match, end: EndConditions, attacker: Side) -> Self {
        game.stadium.drain_rulings().for_each(drop);
        Self { game, end, attacker, cycle_count: 0, defender_touch_cycles: 0, outcome: None }
    }

    /// The side that had the ball at the start.
    pub fn get_attacker(&self) -> Side {
        self.attacker
    }

    /// The number of cycles played.
    pub fn get_cycle_count(&self) -> u32 {
        self.cycle_count
    }

    /// How the episode ended; `None` while it is running.
    pub fn get_outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Plays one cycle, unless the episode has ended, and returns [`Self::get_outcome`].
    pub fn step_cycle(&mut self) -> Option<Outcome> {
        self.step_with(Match::step_cycle)
    }

    /// As [`Self::step_cycle`], but `step` plays the cycle, for example with
    /// [`Match::step_filtered`] to replace some players' commands. It must not drain the rulings.
    pub fn step_with(&mut self, step: impl FnOnce(&mut Match)) -> Option<Outcome> {
        if self.outcome.is_none() {
            step(&mut self.game);
            self.cycle_count += 1;
            self.outcome = self.detect_outcome();
        }
        self.outcome
    }

    fn detect_outcome(&mut self) -> Option<Outcome> {
        let (stadium, defender) = (&mut self.game.stadium, self.attacker.get_opponent());
        let is_defender_last = stadium.get_last_toucher().is_some_and(|id| id.side == defender);
        self.defender_touch_cycles =
            if is_defender_last { self.defender_touch_cycles + 1 } else { 0 };
        let mut events = Vec::new();
        let (mode, mut is_caught) = (stadium.mode(), false);
        for ruling in stadium.drain_rulings() {
            is_caught |= ruling.call == RefereeCall::GoalieCatch(defender);
            events.extend(classify_call(&ruling.call));
        }
        // A catch that is a back pass or a catch fault returns the ball to the attackers.
        if (is_caught && mode == PlayMode::FreeKick(defender))
            || self.defender_touch_cycles >= POSSESSION_LOSS_CYCLES
        {
            events.push(Outcome::PossessionLost);
        }
        if self.cycle_count >= self.end.cycle_limit || mode == PlayMode::TimeOver {
            events.push(Outcome::CycleLimit);
        }
        events.into_iter().filter(|&outcome| self.end.is_enabled(outcome)).min()
    }
}

fn classify_call(call: &RefereeCall) -> Option<Outcome> {
    use PlayMode::{BeforeKickOff, CornerKick, DropBall, GoalKick, KickIn};
    match call {
        RefereeCall::Goal { .. } => Some(Outcome::Goal),
        RefereeCall::Mode(KickIn(_) | CornerKick(_) | GoalKick(_)) => Some(Outcome::BallOut),
        RefereeCall::GoalieCatch(_) | RefereeCall::Mode(DropBall | BeforeKickOff) => {
            Some(Outcome::Stoppage)
        }
        RefereeCall::Mode(mode) => mode.get_offender().map(|_| Outcome::Stoppage),
        _ => None,
    }
}

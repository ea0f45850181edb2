//! One team's counters for one match.

use serde::{Deserialize, Serialize};

/// One team's counters. Restarts are those awarded to it, and offences those that it committed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TeamStatistics {
    /// Goals scored, excluding a penalty shoot-out.
    pub goals: u32,
    /// Cycles of `play_on` in which the team had touched the ball last.
    pub possession: u32,
    /// Touches followed by a teammate's touch.
    pub passes: u32,
    /// Shots on or near the target.
    pub shots: u32,
    /// Touches followed by an opponent's touch or restart, in the defensive, middle and attacking
    /// third.
    pub losses: [u32; 3],
    /// Kick-ins awarded.
    pub kick_ins: u32,
    /// Corner kicks awarded.
    pub corners: u32,
    /// Goal kicks awarded.
    pub goal_kicks: u32,
    /// Successful catches by the goalie.
    pub catches: u32,
    /// Offsides committed.
    pub offsides: u32,
    /// Fouls committed.
    pub fouls: u32,
    /// Yellow cards received.
    pub yellow_cards: u32,
    /// Restarts that timed out, so that the referee dropped the ball.
    pub untaken_restarts: u32,
}

/// Reads one counter of a team.
pub type Counter = fn(&TeamStatistics) -> u32;

/// The counters that reports average per match, with their JSON keys.
pub const COUNTERS: [(&str, Counter); 12] = [
    ("goals", |team| team.goals),
    ("shots", |team| team.shots),
    ("passes", |team| team.passes),
    ("balls_lost", |team| team.losses.iter().sum()),
    ("kick_ins", |team| team.kick_ins),
    ("corners", |team| team.corners),
    ("goal_kicks", |team| team.goal_kicks),
    ("catches", |team| team.catches),
    ("offsides", |team| team.offsides),
    ("fouls", |team| team.fouls),
    ("yellow_cards", |team| team.yellow_cards),
    ("untaken_restarts", |team| team.untaken_restarts),
];

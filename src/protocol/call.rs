//! The referee's announcements and their wire format.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::rules::{PlayMode, PlayerId, Side, UniformNumber};

/// An announcement by the referee.
#[derive(Clone, Debug, PartialEq)]
pub enum RefereeCall {
    /// A change of play mode.
    Mode(PlayMode),
    /// A goal. It also starts [`PlayMode::Goal`], which is not announced separately.
    Goal {
        /// The scoring side.
        side: Side,
        /// That side's new score.
        total: u32,
    },
    /// A catch by this side's goalie.
    GoalieCatch(Side),
    /// A yellow or red card.
    Card {
        /// The card's colour.
        card: Card,
        /// The player who receives it.
        player: PlayerId,
    },
    /// The end of a half.
    HalfTime,
    /// The start of extra time.
    TimeExtended,
    /// The end of the match.
    TimeUp,
    /// The shoot-out uses the goal that this side defended.
    PenaltyOnField(Side),
    /// A foul by this side in the shoot-out.
    PenaltyFoul(Side),
    /// The winner of the shoot-out; `None` for a draw.
    PenaltyWinner(Option<Side>),
    /// Any other announcement, verbatim.
    Other(String),
}

/// A disciplinary card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Card {
    /// A caution.
    Yellow,
    /// A dismissal.
    Red,
}

impl RefereeCall {
    /// Parses an announcement such as `goal_l_2`.
    pub fn from_name(name: &str) -> Self {
        PlayMode::from_name(name)
            .map(Self::Mode)
            .or_else(|| Self::parse_event(name))
            .unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    fn parse_event(name: &str) -> Option<Self> {
        let (stem, number) = match name.rsplit_once('_').map(|(stem, last)| (stem, last.parse())) {
            Some((stem, Ok(number))) => (stem, Some(number)),
            _ => (name, None),
        };
        let (stem, side) = Side::split_suffix(stem);
        let create_card_call = |card| {
            let uniform_number = UniformNumber::new(u8::try_from(number?).ok()?)?;
            Some(Self::Card { card, player: PlayerId { side: side?, uniform_number } })
        };
        match stem {
            "goal" => Some(Self::Goal { side: side?, total: number? }),
            "goalie_catch_ball" => side.map(Self::GoalieCatch),
            "yellow_card" => create_card_call(Card::Yellow),
            "red_card" => create_card_call(Card::Red),
            "half_time" => Some(Self::HalfTime),
            "time_extended" => Some(Self::TimeExtended),
            "time_up" => Some(Self::TimeUp),
            "penalty_onfield" => side.map(Self::PenaltyOnField),
            "penalty_foul" => side.map(Self::PenaltyFoul),
            "penalty_winner" | "penalty_draw" => Some(Self::PenaltyWinner(side)),
            _ => None,
        }
    }
}

impl fmt::Display for RefereeCall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mode(mode) => mode.fmt(out),
            Self::Goal { side, total } => write!(out, "goal_{}_{total}", side.to_letter()),
            Self::GoalieCatch(side) => write!(out, "goalie_catch_ball_{}", side.to_letter()),
            Self::Card { card, player } => {
                let colour = if *card == Card::Red { "red" } else { "yellow" };
                write!(out, "{colour}_card_{}_{}", player.side.to_letter(), player.uniform_number)
            }
            Self::HalfTime => out.write_str("half_time"),
            Self::TimeExtended => out.write_str("time_extended"),
            Self::TimeUp => out.write_str("time_up"),
            Self::PenaltyOnField(side) => write!(out, "penalty_onfield_{}", side.to_letter()),
            Self::PenaltyFoul(side) => write!(out, "penalty_foul_{}", side.to_letter()),
            Self::PenaltyWinner(Some(side)) => write!(out, "penalty_winner_{}", side.to_letter()),
            Self::PenaltyWinner(None) => out.write_str("penalty_draw"),
            Self::Other(text) => out.write_str(text),
        }
    }
}

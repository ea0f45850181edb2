//! Sides and uniform numbers.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::geometry::Vector;

/// The number of players in a team.
pub const TEAM_SIZE: usize = 11;

/// The left team defends the goal at negative x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The first team to join.
    Left,
    /// The second team to join.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The opposing side.
    pub fn get_opponent(self) -> Self {
        Self::BOTH[1 - self.index()]
    }

    /// 0 for left and 1 for right.
    pub fn index(self) -> usize {
        self as usize
    }

    /// The sign of x at the goal that this side attacks.
    pub fn get_sign(self) -> f64 {
        [1.0, -1.0][self.index()]
    }

    /// Converts, either way, between the stadium's frame and the team's own, where it attacks +x.
    pub fn orient_vector(self, vector: Vector) -> Vector {
        vector * self.get_sign()
    }

    /// `left` or `right`.
    pub fn get_name(self) -> &'static str {
        ["left", "right"][self.index()]
    }

    /// `l` or `r`, as in the protocol.
    pub fn to_letter(self) -> char {
        ['l', 'r'][self.index()]
    }

    /// Parses `l` or `r`.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::BOTH.into_iter().find(|side| side.to_letter() == letter)
    }

    /// Splits a referee call into its stem and the side of its `_l` or `_r` suffix.
    pub(crate) fn split_suffix(word: &str) -> (&str, Option<Self>) {
        match word.rsplit_once('_') {
            Some((stem, "l")) => (stem, Some(Self::Left)),
            Some((stem, "r")) => (stem, Some(Self::Right)),
            _ => (word, None),
        }
    }
}

/// A uniform number, 1 to 11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct UniformNumber(u8);

impl UniformNumber {
    /// Number 1. The goalie may have any number.
    pub const FIRST: Self = Self(1);

    /// `None` unless `number` is between 1 and 11.
    pub fn new(number: u8) -> Option<Self> {
        (1..=TEAM_SIZE as u8).contains(&number).then_some(Self(number))
    }

    /// The number `index + 1`.
    ///
    /// # Panics
    /// If `index` is 11 or more.
    #[inline]
    pub fn from_index(index: usize) -> Self {
        assert!(index < TEAM_SIZE);
        Self(index as u8 + 1)
    }

    /// The numbers 1 to 11.
    #[inline]
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..TEAM_SIZE).map(Self::from_index)
    }

    /// 1 to 11.
    pub fn to_number(self) -> u8 {
        self.0
    }

    /// 0 to 10.
    pub fn index(self) -> usize {
        usize::from(self.0 - 1)
    }
}

/// A number that is not between 1 and 11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("uniform number {0} is not between 1 and 11")]
pub struct InvalidUniformNumber(u8);

impl TryFrom<u8> for UniformNumber {
    type Error = InvalidUniformNumber;
    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::new(number).ok_or(InvalidUniformNumber(number))
    }
}

impl From<UniformNumber> for u8 {
    fn from(uniform_number: UniformNumber) -> Self {
        uniform_number.0
    }
}

impl fmt::Display for UniformNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// One of the 22 players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlayerId {
    /// The player's team.
    pub side: Side,
    /// The player's uniform number.
    #[serde(rename = "shirt")]
    pub uniform_number: UniformNumber,
}

impl PlayerId {
    /// Left 1 to 11, then right 1 to 11.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..2 * TEAM_SIZE).map(Self::from_index)
    }

    /// # Panics
    /// If `index` is 22 or more.
    pub fn from_index(index: usize) -> Self {
        Self {
            side: Side::BOTH[index / TEAM_SIZE],
            uniform_number: UniformNumber::from_index(index % TEAM_SIZE),
        }
    }

    /// 0 to 21, in the order of [`Self::all`].
    pub fn index(self) -> usize {
        self.side.index() * TEAM_SIZE + self.uniform_number.index()
    }
}

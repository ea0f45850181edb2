//! The start of the ball, of one player and of one team, and their short and long JSON forms.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::geometry::Vector;
use crate::rules::UniformNumber;

/// The JSON value that stands for [`Anchor::Formation`].
const FORMATION: &str = "formation";
/// The key of a team's players that have no key of their own.
const OTHERS: &str = "others";

/// The half-widths, in metres, of the uniform distribution of a position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number of metres, or [x, y]")]
pub enum Spread {
    /// The same half-width in x and in y.
    Square(f64),
    /// The half-widths in x and in y.
    Rectangle(Vector),
}

impl Spread {
    /// The half-widths in x and in y.
    pub fn to_vector(self) -> Vector {
        match self {
            Self::Square(half_width) => Vector::new(half_width, half_width),
            Self::Rectangle(half_widths) => half_widths,
        }
    }
}

/// The centre of the distribution of a position, in the stadium's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// A fixed point.
    Position(Vector),
    /// An offset from the ball's sampled position.
    FromBall(Vector),
    /// The player's home position, in its own team's formation, for the ball's sampled position.
    Formation,
}

/// The start of the ball or of one player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The centre of the position's distribution.
    pub anchor: Anchor,
    /// `None` means the start state's spread for a player, and no spread for the ball.
    pub spread: Option<Spread>,
    /// Metres per cycle.
    pub velocity: Vector,
    /// A player's body direction in degrees. `None` faces the ball.
    pub body: Option<f64>,
    /// A player's stamina. `None` is full stamina.
    pub stamina: Option<f64>,
}

impl From<Anchor> for Placement {
    fn from(anchor: Anchor) -> Self {
        Self { anchor, spread: None, velocity: Vector::ZERO, body: None, stamina: None }
    }
}

/// The object form of a [`Placement`]. Without a position or an offset, it is in formation.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PlacementObject {
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<Vector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from_ball: Option<Vector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spread: Option<Spread>,
    #[serde(default)]
    velocity: Vector,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stamina: Option<f64>,
}

impl Serialize for Placement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { anchor, spread, velocity, body, stamina } = *self;
        let (position, from_ball) = match anchor {
            Anchor::Position(position) => (Some(position), None),
            Anchor::FromBall(offset) => (None, Some(offset)),
            Anchor::Formation => (None, None),
        };
        // An array has no spread, and no stamina without a body direction.
        match position.filter(|_| spread.is_none() && (body.is_some() || stamina.is_none())) {
            Some(position) => {
                let motion = [position.x, position.y, velocity.x, velocity.y];
                serializer.collect_seq(motion.into_iter().chain(body).chain(stamina))
            }
            None => PlacementObject { position, from_ball, spread, velocity, body, stamina }
                .serialize(serializer),
        }
    }
}

struct PlacementVisitor;

impl<'de> Visitor<'de> for PlacementVisitor {
    type Value = Placement;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            "[x, y], [x, y, vx, vy] with an optional body and stamina, an object, or \"formation\"",
        )
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Placement, E> {
        (text == FORMATION)
            .then(|| Anchor::Formation.into())
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, sequence: A) -> Result<Placement, A::Error> {
        let numbers = Vec::<f64>::deserialize(SeqAccessDeserializer::new(sequence))?;
        let place_at = |x, y| Placement::from(Anchor::Position(Vector::new(x, y)));
        match numbers[..] {
            [x, y] => Ok(place_at(x, y)),
            [x, y, velocity_x, velocity_y, ref rest @ ..] if rest.len() <= 2 => Ok(Placement {
                velocity: Vector::new(velocity_x, velocity_y),
                body: rest.first().copied(),
                stamina: rest.get(1).copied(),
                ..place_at(x, y)
            }),
            _ => Err(Error::invalid_length(numbers.len(), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Placement, A::Error> {
        let PlacementObject { position, from_ball, spread, velocity, body, stamina } =
            Deserialize::deserialize(MapAccessDeserializer::new(map))?;
        let anchor = match (position, from_ball) {
            (Some(position), None) => Anchor::Position(position),
            (None, Some(offset)) => Anchor::FromBall(offset),
            (None, None) => Anchor::Formation,
            _ => return Err(Error::custom("`position` and `from_ball` exclude each other")),
        };
        Ok(Placement { anchor, spread, velocity, body, stamina })
    }
}

impl<'de> Deserialize<'de> for Placement {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PlacementVisitor)
    }
}

/// The players of one side, by uniform number. Number 1 is the goalie. The others are absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TeamPlacement(pub BTreeMap<UniformNumber, Placement>);

impl TeamPlacement {
    fn fill_missing_players(mut self, placement: Placement) -> Self {
        for number in UniformNumber::all() {
            self.0.entry(number).or_insert(placement);
        }
        self
    }
}

impl Serialize for TeamPlacement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for (number, placement) in &self.0 {
            map.serialize_entry(&number.to_string(), placement)?;
        }
        map.end()
    }
}

struct TeamVisitor;

impl<'de> Visitor<'de> for TeamVisitor {
    type Value = TeamPlacement;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .write_str("an object with the keys \"1\" to \"11\" and \"others\", or \"formation\"")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<TeamPlacement, E> {
        (text == FORMATION)
            .then(|| TeamPlacement::default().fill_missing_players(Anchor::Formation.into()))
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<TeamPlacement, A::Error> {
        let (mut team, mut others) = (TeamPlacement::default(), None);
        while let Some(key) = map.next_key::<String>()? {
            let previous = match key.parse().ok().and_then(UniformNumber::new) {
                Some(number) => team.0.insert(number, map.next_value()?),
                None if key == OTHERS => others.replace(map.next_value()?),
                None => return Err(Error::invalid_value(Unexpected::Str(&key), &self)),
            };
            if previous.is_some() {
                return Err(Error::custom(format!("duplicate key `{key}`")));
            }
        }
        Ok(others.into_iter().fold(team, TeamPlacement::fill_missing_players))
    }
}

impl<'de> Deserialize<'de> for TeamPlacement {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TeamVisitor)
    }
}

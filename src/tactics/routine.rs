//! A set-play routine: what the players do at one kind of restart, and its file.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::files::{self, FileError, FormatHeader, ValueError, check_range, parse_checked_json};
use crate::geometry::Vector;
use crate::rules::{UniformNumber, pitch};

const HEADER: FormatHeader = FormatHeader::with_format_key("kickchain-set-play", 1);

/// Timing, positions and runs for one kind of restart. Coordinates are in the team's own frame,
/// for a ball at +y; on the other wing they are mirrored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a JSON object")]
pub struct Routine {
    #[serde(rename = "format", skip_serializing)]
    _format: IgnoredAny,
    #[serde(rename = "version", skip_serializing)]
    _version: IgnoredAny,
    /// The least and the greatest x of the ball at which the routine applies, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ball_x: Option<[f64; 2]>,
    /// The player that kicks. `None` selects the one whose position is nearest to the ball.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taker: Option<UniformNumber>,
    /// Cycles from the referee's call to the earliest kick.
    pub wait: f64,
    /// Cycles after the kick for which the positions are kept.
    pub duration: f64,
    /// Metres from its position within which an attacker searches for an open lane.
    pub roaming: f64,
    /// The number by which the defenders that stay back outnumber the opponents that wait for a
    /// counter-attack. With `None` every defender plays its part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cover: Option<u8>,
    /// The players that have a part, by their number in the formations.
    pub players: BTreeMap<UniformNumber, PlayerRoutine>,
    /// The policy that selects the kick. `None` leaves it to the planner, or to the free-kick policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kicker: Option<KickerPolicy>,
}

/// One player's part in a routine. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a JSON object")]
pub struct PlayerRoutine {
    /// The position, in place of the formation's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Vector>,
    /// The position as an offset from the ball, in place of the formation's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_ball: Option<Vector>,
    /// Added to the position. Training changes this, and never `position` or `from_ball`.
    #[serde(skip_serializing_if = "is_zero")]
    pub shift: Vector,
    /// An attacker's run from the shifted position.
    #[serde(skip_serializing_if = "is_zero")]
    pub run: Vector,
    /// Cycles before the kick at which the run starts.
    #[serde(skip_serializing_if = "is_default_lead")]
    pub lead: f64,
    /// Whether a defender holds its position, and marks nobody.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub zonal: bool,
}

/// A softmax policy over the planner's passes and shots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
pub struct KickerPolicy {
    /// Higher is more random. At 0 the target with the highest score is selected.
    #[serde(default)]
    pub temperature: f64,
    /// The weight of each of the planner's features, by name.
    pub weights: BTreeMap<String, f64>,
}

fn is_zero(vector: &Vector) -> bool {
    *vector == Vector::ZERO
}

fn is_default_lead(lead: &f64) -> bool {
    *lead == PlayerRoutine::default().lead
}

impl Default for Routine {
    fn default() -> Self {
        Self {
            _format: IgnoredAny,
            _version: IgnoredAny,
            ball_x: None,
            taker: None,
            wait: 45.0,
            duration: 10.0,
            roaming: 2.0,
            cover: None,
            players: BTreeMap::new(),
            kicker: None,
        }
    }
}

impl Default for PlayerRoutine {
    fn default() -> Self {
        Self {
            position: None,
            from_ball: None,
            shift: Vector::ZERO,
            run: Vector::ZERO,
            lead: 5.0,
            zonal: false,
        }
    }
}

#[derive(Serialize)]
struct SavedRoutine<'a> {
    #[serde(flatten)]
    header: FormatHeader,
    #[serde(flatten)]
    routine: &'a Routine,
}

impl Routine {
    /// The range of every duration, in cycles. rcssserver drops the ball after 100.
    pub const CYCLE_RANGE: RangeInclusive<f64> = 0.0..=80.0;
    /// The range of `roaming`, in metres.
    pub const ROAMING_RANGE: RangeInclusive<f64> = 0.0..=15.0;
    /// The range of each component of a shift, a run or an offset from the ball, in metres.
    pub const OFFSET_RANGE: RangeInclusive<f64> = -40.0..=40.0;
    /// The range of a kicker's weight.
    pub const WEIGHT_RANGE: RangeInclusive<f64> = -1e6..=1e6;

    /// Parses a routine for the team's own restart if `is_ours`, and otherwise for the opponents'.
    pub fn parse_json(text: &str, is_ours: bool) -> Result<Self, ValueError> {
        let routine: Self = parse_checked_json(HEADER, text)?;
        routine.check_ranges()?;
        routine.check_side(is_ours)?;
        Ok(routine)
    }

    /// The routine as the JSON object of its file.
    pub fn to_json(&self) -> impl Serialize {
        SavedRoutine { header: HEADER, routine: self }
    }

    /// Saves the routine, atomically.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        files::write_json(path, &self.to_json()).map_err(FileError::with_path(path))
    }

    /// Whether the routine applies to a restart at `ball`.
    pub fn covers_ball(&self, ball: Vector) -> bool {
        self.ball_x.is_none_or(|[min, max]| (min..=max).contains(&pitch::clamp_point(ball, 0.0).x))
    }

    fn check_ranges(&self) -> Result<(), ValueError> {
        let (max_x, max_y) =
            (pitch::HALF_LENGTH + pitch::MARGIN, pitch::HALF_WIDTH + pitch::MARGIN);
        if let Some([min, max]) = self.ball_x {
            check_range("ball_x[0]", min, -max_x..=max_x)?;
            check_range("ball_x[1]", max, min..=max_x)?;
        }
        check_range("wait", self.wait, Self::CYCLE_RANGE)?;
        check_range("duration", self.duration, Self::CYCLE_RANGE)?;
        check_range("roaming", self.roaming, Self::ROAMING_RANGE)?;
        for (number, player) in &self.players {
            let check_value =
                |key, value, range| check_range(format!("players.{number}.{key}"), value, range);
            let position = player.position.unwrap_or_default();
            check_value("position[0]", position.x, -max_x..=max_x)?;
            check_value("position[1]", position.y, -max_y..=max_y)?;
            let from_ball = player.from_ball.unwrap_or_default();
            check_value("from_ball[0]", from_ball.x, Self::OFFSET_RANGE)?;
            check_value("from_ball[1]", from_ball.y, Self::OFFSET_RANGE)?;
            check_value("shift[0]", player.shift.x, Self::OFFSET_RANGE)?;
            check_value("shift[1]", player.shift.y, Self::OFFSET_RANGE)?;
            check_value("run[0]", player.run.x, Self::OFFSET_RANGE)?;
            check_value("run[1]", player.run.y, Self::OFFSET_RANGE)?;
            check_value("lead", player.lead, Self::CYCLE_RANGE)?;
        }
        let Some(kicker) = &self.kicker else { return Ok(()) };
        check_range("kicker.temperature", kicker.temperature, 0.0..=*Self::WEIGHT_RANGE.end())?;
        kicker.weights.iter().try_for_each(|(name, &weight)| {
            check_range(format!("kicker.weights.{name}"), weight, Self::WEIGHT_RANGE)
        })
    }

    /// Refuses the keys that would have no effect.
    fn check_side(&self, is_ours: bool) -> Result<(), ValueError> {
        let invalid = |key, reason: &str| Err(ValueError::Invalid { key, reason: reason.into() });
        let mut players = self.players.values();
        if self.players.contains_key(&UniformNumber::FIRST)
            || self.taker == Some(UniformNumber::FIRST)
        {
            invalid("players", "number 1 is the goalie, which has no part in a routine")
        } else if players.clone().any(|player| player.position.and(player.from_ball).is_some()) {
            invalid("players", "a player has either position or from_ball")
        } else if is_ours && players.any(|player| player.zonal) {
            invalid("players", "zonal applies only to the opponents' restart")
        } else if !is_ours && self.players.values().any(|player| !is_zero(&player.run)) {
            invalid("players", "run applies only to the team's own restart")
        } else if !is_ours
            && (self.taker.is_some() || self.kicker.is_some() || self.cover.is_some())
        {
            invalid("taker, kicker, cover", "these apply only to the team's own restart")
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_keys(keys: &str, is_ours: bool) -> Result<Routine, ValueError> {
        let text = format!(r#"{{"format": "kickchain-set-play", "version": 1, {keys}}}"#);
        Routine::parse_json(&text, is_ours)
    }

    #[test]
    fn routine_round_trips() {
        let keys = r#""taker": 10, "ball_x": [20, 52.5], "kicker": {"weights": {"odds": 2}},
            "players": {"9": {"position": [44, -3], "run": [4, 1.5], "lead": 7}, "6": {}}"#;
        let routine = parse_keys(keys, true).unwrap();
        let text = serde_json::to_string(&routine.to_json()).unwrap();
        assert_eq!(Routine::parse_json(&text, true).unwrap(), routine);
        assert!(routine.covers_ball(Vector::new(52.6, 0.0)) && !routine.covers_ball(Vector::ZERO));
    }

    #[test]
    fn errors_name_the_key() {
        for (keys, is_ours, expected) in [
            (r#""wait": 200"#, true, "wait: 200 is outside the range 0 to 80"),
            (r#""ball_x": [30, 20]"#, true, "ball_x[1]: 20 is outside the range 30 to"),
            (r#""players": {"12": {}}"#, true, "players"),
            (r#""players": {"1": {}}"#, true, "number 1 is the goalie"),
            (r#""players": {"9": {"runs": [1, 1]}}"#, true, "players.9.runs: unknown field"),
            (r#""players": {"9": {"position": [0, 70]}}"#, true, "players.9.position[1]: 70"),
            (r#""players": {"9": {"zonal": true}}"#, true, "zonal applies only"),
            (r#""players": {"9": {"run": [1, 1]}}"#, false, "run applies only"),
            (r#""players": {"9": {"from_ball": [0, 50]}}"#, true, "players.9.from_ball[1]: 50"),
            (r#""players": {"9": {"position": [1, 1], "from_ball": [1, 1]}}"#, true, "either"),
            (r#""taker": 9"#, false, "taker"),
        ] {
            let error = parse_keys(keys, is_ours).unwrap_err().to_string();
            assert!(error.contains(expected), "{keys}: {error}");
        }
    }
}

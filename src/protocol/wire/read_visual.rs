//! Parses `see` and `see_global`.

use std::sync::LazyLock;

use nom::Parser;
use nom::combinator::opt;
use rustc_hash::FxHashMap;

use super::codec::Wire;
use super::names::{CARD_FLAGS, LINES, POSE_FLAGS};
use crate::geometry::Angle;
use crate::protocol::syntax::{
    ParseResult, for_each_group, match_keyword, parse_angle, parse_integer, parse_motion,
    parse_numbers, parse_open, parse_quoted, parse_uniform_number, parse_word, take_rest_of_group,
};
use crate::protocol::{
    GlobalObservation, GlobalPlayer, PlayerDetail, PolarMeasurement, PolarRate, SeenBall,
    SeenLandmark, SeenLine, SeenPlayer, Team, UnnamedLandmark, VisualObservation,
};
use crate::rules::{Landmark, TEAM_SIZE, UniformNumber};

static LANDMARKS: LazyLock<FxHashMap<&str, Landmark>> =
    LazyLock::new(|| Landmark::all().map(|landmark| (landmark.get_name(), landmark)).collect());

/// The values of one object: distance, direction, their changes, body, head and arm.
const MAX_VALUE_COUNT: usize = 7;

impl Wire {
    pub(super) fn parse_visual_observation<'a>(
        &self,
        input: &'a str,
    ) -> ParseResult<'a, VisualObservation> {
        let (input, time) = parse_integer(input)?;
        let mut observation = VisualObservation {
            time,
            landmarks: Vec::with_capacity(LANDMARKS.len() / 2),
            players: Vec::with_capacity(TEAM_SIZE),
            ..VisualObservation::default()
        };
        let (rest, ()) = for_each_object(input, |name, input| {
            self.parse_visible_object(name, input, &mut observation)
        })?;
        Ok((rest, observation))
    }

    fn parse_visible_object<'a>(
        &self,
        name: &str,
        input: &'a str,
        observation: &mut VisualObservation,
    ) -> ParseResult<'a, ()> {
        let (rest, values) = parse_numbers::<MAX_VALUE_COUNT>(input)?;
        // A low-quality object has only a direction, which a `PolarMeasurement` cannot represent.
        let [distance, direction, ref extra_values @ ..] = values[..] else {
            return Ok((rest, ()));
        };
        let measurement = PolarMeasurement { distance, direction: direction.into() };
        let change = extra_values
            .first_chunk()
            .map(|&[distance, direction]| PolarRate { distance, direction });
        match name.as_bytes().first() {
            Some(b'f' | b'g') => {
                observation.landmarks.extend(LANDMARKS.get(name).map(|&landmark| SeenLandmark {
                    landmark,
                    measurement,
                    change,
                }))
            }
            Some(&letter @ (b'F' | b'G')) => {
                let (is_goal, index) = (letter == b'G', observation.landmarks.len());
                observation.unnamed_landmarks.push(UnnamedLandmark {
                    is_goal,
                    measurement,
                    landmark_index: index,
                });
            }
            Some(&letter @ (b'b' | b'B')) => {
                observation.ball = Some(SeenBall { measurement, change, in_view: letter == b'b' });
            }
            Some(b'l') => observation
                .lines
                .extend(LINES.find_value(name).map(|line| SeenLine { line, measurement })),
            Some(b'p' | b'P') => {
                let (team, uniform_number, goalie) = self.parse_player_name(name);
                let detail = match (uniform_number, change, extra_values) {
                    (Some(uniform_number), Some(change), &[_, _, body, head, ..]) => {
                        let (body, head) = (body.into(), head.into());
                        Some(PlayerDetail { uniform_number, goalie, change, body, head })
                    }
                    _ => None,
                };
                // All other values come in pairs, so an odd count ends with the arm's direction.
                let pointing = extra_values
                    .last()
                    .filter(|_| extra_values.len() % 2 == 1)
                    .copied()
                    .map(Angle::from);
                let pose = parse_word(rest).ok().and_then(|(_, flag)| POSE_FLAGS.find_value(flag));
                let pose = pose.unwrap_or_default();
                observation.players.push(SeenPlayer { team, measurement, detail, pointing, pose });
            }
            _ => {}
        }
        Ok((rest, ()))
    }

    /// Returns the team, the uniform number and the goalie flag in a name such as `p "Blue" 1 goalie`.
    fn parse_player_name(&self, name: &str) -> (Option<Team>, Option<UniformNumber>, bool) {
        match (parse_word, parse_quoted, opt(parse_uniform_number), opt(match_keyword("goalie")))
            .parse(name)
        {
            Ok((_, (_, team, uniform_number, goalie))) => {
                (Some(self.get_team_by_name(team)), uniform_number, goalie.is_some())
            }
            Err(_) => (None, None, false),
        }
    }

    pub(super) fn parse_global_observation<'a>(
        &self,
        input: &'a str,
    ) -> ParseResult<'a, GlobalObservation> {
        let (input, time) = parse_integer(input)?;
        let players = Vec::with_capacity(2 * TEAM_SIZE);
        let mut observation = GlobalObservation { time, players, ..GlobalObservation::default() };
        let (rest, ()) = for_each_object(input, |name, mut input| {
            if name == "b" {
                (input, observation.ball) = parse_motion(input)?;
            } else if let (Some(team), Some(uniform_number), goalie) = self.parse_player_name(name)
            {
                let (rest, (motion, body, neck, pointing, first_flag, last_flag)) = (
                    parse_motion,
                    parse_angle,
                    parse_angle,
                    opt(parse_angle),
                    opt(parse_word),
                    opt(parse_word),
                )
                    .parse(input)?;
                observation.players.push(GlobalPlayer {
                    team,
                    uniform_number,
                    goalie,
                    motion,
                    body,
                    neck,
                    pointing,
                    pose: first_flag
                        .and_then(|flag| POSE_FLAGS.find_value(flag))
                        .unwrap_or_default(),
                    card: last_flag.or(first_flag).and_then(|flag| CARD_FLAGS.find_value(flag)),
                });
                input = rest;
            }
            Ok((input, ()))
        })?;
        Ok((rest, observation))
    }
}

/// Calls `read` with the name and the values of each `((name) values)`.
fn for_each_object<'a>(
    input: &'a str,
    mut read: impl FnMut(&'a str, &'a str) -> ParseResult<'a, ()>,
) -> ParseResult<'a, ()> {
    for_each_group(input, |content| match parse_open(content) {
        Ok((name, ())) => take_rest_of_group(name).and_then(|(values, name)| read(name, values)),
        Err(_) => Ok((content, ())),
    })
}

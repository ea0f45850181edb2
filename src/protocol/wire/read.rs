//! Parses the server's messages, in the formats of protocols 14 to 19.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{map_opt, opt};
use nom::sequence::preceded;

use super::codec::Wire;
use super::names::{CARD_COLOURS, VIEW_WIDTHS};
use crate::geometry::Angle;
use crate::protocol::syntax::{
    ParseResult, for_each_group, match_group, match_keyword, match_named_group, parse_angle,
    parse_close, parse_integer, parse_into, parse_number, parse_open, parse_parameters,
    parse_player_id, parse_quoted, parse_side, parse_uniform_number, parse_word, reject_input,
    take_rest_of_group,
};
use crate::protocol::{Arm, AudioMessage, BodySense, Focus, Percept, RefereeCall, Speech, Team};
use crate::rules::{PlayMode, PlayerParams, PlayerType, ServerParams, Side};

impl Wire {
    /// Parses one message; `None` if it is unknown or malformed. Unknown groups content a known
    /// message are skipped.
    pub fn read_percept(&self, text: &str) -> Option<Percept> {
        let (input, ((), name)) = (parse_open, parse_word).parse(text).ok()?;
        let get_text = || Some(input.trim_ascii().strip_suffix(')')?.to_owned());
        let (rest, percept) = match name {
            "ok" => return get_text().map(Percept::Ok),
            "warning" => return get_text().map(Percept::Warning),
            "error" => return get_text().map(Percept::Error),
            _ => self.parse_message(name, input).ok()?,
        };
        parse_close(rest).is_ok().then_some(percept)
    }

    fn parse_message<'a>(&self, name: &str, input: &'a str) -> ParseResult<'a, Percept> {
        match name {
            "see" => {
                (|input| self.parse_visual_observation(input)).map(Percept::Visual).parse(input)
            }
            "sense_body" => parse_body_sense.map(Percept::Body).parse(input),
            "think" => Ok((input, Percept::Think)),
            "hear" => (parse_integer, |input| self.parse_audio_message(input))
                .map(|(time, message)| Percept::Hear { time, message })
                .parse(input),
            "see_global" => (|input| self.parse_global_observation(input))
                .map(Percept::GlobalVisual)
                .parse(input),
            "init" | "reconnect" => (parse_side, opt(parse_uniform_number), parse_word)
                .map(|(side, uniform_number, mode)| {
                    let mode = PlayMode::from_name(mode).unwrap_or_default();
                    Percept::Joined { side, uniform_number, mode }
                })
                .parse(input),
            "change_player_type" => (parse_uniform_number, opt(parse_integer))
                .map(|(number, type_id)| Percept::TypeChange { uniform_number: number, type_id })
                .parse(input),
            "server_param" => parse_parameters(input, ServerParams::set, Percept::ServerParams),
            "player_param" => parse_parameters(input, PlayerParams::set, Percept::PlayerParams),
            "player_type" => parse_parameters(input, PlayerType::set, Percept::PlayerType),
            _ => reject_input(input),
        }
    }

    fn parse_audio_message<'a>(&self, input: &'a str) -> ParseResult<'a, AudioMessage> {
        let coach = |name, side| {
            preceded(match_keyword(name), match_named_group("freeform", parse_quoted))
                .map(move |text| AudioMessage::Coach { side, text: text.to_owned() })
        };
        // A coach receives the speaker's name instead of its direction.
        let speaker = match_named_group("p", (parse_quoted, parse_uniform_number, opt(parse_word)));
        let named_speaker = (speaker, parse_speech).map(|((team, uniform_number, _), speech)| {
            let direction = Angle::ZERO;
            match self.get_team_by_name(team) {
                Team::Ours => AudioMessage::Teammate { direction, uniform_number, speech },
                Team::Theirs => AudioMessage::Opponent { direction, speech },
            }
        });
        alt((
            (parse_angle, match_keyword("our"), parse_uniform_number, parse_speech).map(
                |(direction, _, number, speech)| AudioMessage::Teammate {
                    direction,
                    uniform_number: number,
                    speech,
                },
            ),
            (parse_angle, match_keyword("opp"), parse_speech)
                .map(|(direction, _, speech)| AudioMessage::Opponent { direction, speech }),
            preceded(match_keyword("self"), parse_speech).map(AudioMessage::Own),
            preceded(match_keyword("referee"), parse_word)
                .map(|call| AudioMessage::Referee(RefereeCall::from_name(call))),
            coach("online_coach_left", Side::Left),
            coach("online_coach_right", Side::Right),
            named_speaker,
        ))
        .parse(input)
    }
}

fn parse_speech(input: &str) -> ParseResult<'_, Speech> {
    map_opt(parse_quoted, |text| Speech::from(text).ok()).parse(input)
}

fn parse_body_sense(input: &str) -> ParseResult<'_, BodySense> {
    let (input, time) = parse_integer(input)?;
    let mut body = BodySense { time, ..BodySense::default() };
    let (rest, ()) = for_each_group(input, |content| parse_body_group(content, &mut body))?;
    Ok((rest, body))
}

fn parse_body_group<'a>(input: &'a str, body: &mut BodySense) -> ParseResult<'a, ()> {
    let Ok((mut input, name)) = parse_word(input) else { return Ok((input, ())) };
    let count = |name| match_named_group(name, parse_integer::<u32>);
    let counts = &mut body.counts;
    match name {
        "view_mode" => {
            let width = map_opt(parse_word, |name| VIEW_WIDTHS.find_value(name));
            (input, (_, body.view)) = (parse_word, width).parse(input)?;
        }
        "stamina" => {
            (input, (body.stamina, body.effort, body.capacity)) =
                (parse_number, parse_number, parse_number).parse(input)?;
        }
        "speed" => {
            (input, (body.speed, body.speed_direction)) =
                (parse_number, parse_angle).parse(input)?
        }
        "head_angle" => (input, body.neck) = parse_angle(input)?,
        "kick" => (input, counts.kick) = parse_integer(input)?,
        "dash" => (input, counts.dash) = parse_integer(input)?,
        "turn" => (input, counts.turn) = parse_integer(input)?,
        "say" => (input, counts.say) = parse_integer(input)?,
        "turn_neck" => (input, counts.turn_neck) = parse_integer(input)?,
        "catch" => (input, counts.catch) = parse_integer(input)?,
        "move" => (input, counts.moves) = parse_integer(input)?,
        "change_view" => (input, counts.change_view) = parse_integer(input)?,
        "change_focus" => (input, counts.change_focus) = parse_integer(input)?,
        "arm" => {
            let arm = (
                count("movable"),
                count("expires"),
                match_named_group("target", (parse_number, parse_angle)),
            )
                .map(|(movable_in, expires_in, (distance, direction))| Arm {
                    movable_in,
                    expires_in,
                    distance,
                    direction,
                });
            (input, (body.arm, counts.point_to)) = (arm, count("count")).parse(input)?;
        }
        "focus" => {
            let target = alt((parse_player_id.map(Some), match_keyword("none").map(|_| None)));
            (input, (body.attention, counts.attention_to)) =
                (match_named_group("target", target), count("count")).parse(input)?;
        }
        "tackle" => {
            (input, (body.tackle_cycles, counts.tackle)) =
                (count("expires"), count("count")).parse(input)?;
        }
        "collision" => {
            while let Ok((rest, object)) = preceded(parse_open, take_rest_of_group).parse(input) {
                body.collisions.ball |= object == "ball";
                body.collisions.player |= object == "player";
                body.collisions.post |= object == "post";
                input = rest;
            }
        }
        "foul" => {
            let card = match_group((match_keyword("card"), parse_word))
                .map(|(_, name)| CARD_COLOURS.find_value(name));
            (input, (body.foul_cycles, body.card)) = (count("charged"), card).parse(input)?;
        }
        "focus_point" => return parse_into(input, &mut body.focus, parse_focus),
        _ => {}
    }
    Ok((input, ()))
}

/// Parses the distance and the direction of a focus point.
pub(in crate::protocol) fn parse_focus(input: &str) -> ParseResult<'_, Focus> {
    (parse_number, parse_angle)
        .map(|(distance, direction)| Focus { distance, direction })
        .parse(input)
}

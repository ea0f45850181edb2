//! Parser for the lines of a text rcg, versions 4 to 6.

use nom::Parser;
use nom::combinator::{map_opt, opt};

use super::record::{NO_TEAM, Record, Teams, get_logged_counters};
use crate::protocol::syntax::{
    ParseResult, for_each_group, match_group, match_keyword, parse_angle, parse_close,
    parse_integer, parse_into, parse_motion, parse_number, parse_open, parse_parameters,
    parse_player_id, parse_vector, parse_word,
};
use crate::protocol::wire::read::parse_focus;
use crate::protocol::{Frame, PlayerFrame, PlayerState};
use crate::rules::{PlayMode, PlayerParams, PlayerType, ServerParams, Stamina};

/// Maximum number of characters of a malformed line that an error quotes.
const EXCERPT_LENGTH: usize = 30;

#[derive(Debug, thiserror::Error)]
#[error("malformed or unfinished record at column {column}: {excerpt:?}")]
pub(super) struct SyntaxError {
    column: usize,
    excerpt: String,
}

pub(super) fn parse_line(line: &str) -> Result<Record, SyntaxError> {
    parse_record(line).map(|(_, record)| record).map_err(|error| {
        let rest = match error {
            nom::Err::Error(error) | nom::Err::Failure(error) => error.input,
            nom::Err::Incomplete(_) => "",
        };
        let excerpt = rest.trim().chars().take(EXCERPT_LENGTH).collect();
        SyntaxError { column: line.len() - rest.len() + 1, excerpt }
    })
}

fn parse_record(input: &str) -> ParseResult<'_, Record> {
    let (input, ((), name)) = (parse_open, parse_word).parse(input)?;
    let (rest, record) = match name {
        "show" => parse_show(input)?,
        "playmode" => (parse_integer::<u32>, parse_word)
            .map(|(_, name)| PlayMode::from_name(name).map_or(Record::Other, Record::Mode))
            .parse(input)?,
        "team" => parse_teams(input)?,
        "server_param" => parse_parameters(input, ServerParams::set, Record::ServerParams)?,
        "player_param" => parse_parameters(input, PlayerParams::set, Record::PlayerParams)?,
        "player_type" => parse_parameters(input, PlayerType::set, Record::PlayerType)?,
        _ => return Ok(("", Record::Other)),
    };
    Ok((parse_close(rest)?.0, record))
}

fn parse_teams(input: &str) -> ParseResult<'_, Record> {
    let name = || parse_word.map(|name| if name == NO_TEAM { "" } else { name }.to_owned());
    let pair = || (parse_integer::<u32>, parse_integer::<u32>);
    let (rest, (_, left, right, score, penalties)) =
        (parse_integer::<u32>, name(), name(), pair(), opt((pair(), pair()))).parse(input)?;
    let (left_kicks, right_kicks) = penalties.unwrap_or_default();
    let teams = Teams {
        names: [left, right],
        score: score.into(),
        penalties_scored: [left_kicks.0, right_kicks.0],
        penalties_missed: [left_kicks.1, right_kicks.1],
    };
    Ok((rest, Record::Teams(teams)))
}

fn parse_show(input: &str) -> ParseResult<'_, Record> {
    let (input, time) = parse_integer(input)?;
    let mut frame = Box::new(Frame { time, ..Frame::default() });
    let (rest, ()) = for_each_group(input, |inside| {
        if parse_open(inside).is_err() {
            Ok((inside, ()))
        } else if let Ok((values, _)) = match_group(match_keyword("b")).parse(inside) {
            parse_into(values, &mut frame.ball, parse_motion)
        } else {
            let (values, id) = match_group(parse_player_id).parse(inside)?;
            parse_player(values, &mut frame.players[id.index()])
        }
    })?;
    Ok((rest, Record::Show(frame)))
}

fn parse_player<'a>(input: &'a str, player: &mut PlayerFrame) -> ParseResult<'a, ()> {
    let state = map_opt(parse_word, |digits| {
        u32::from_str_radix(digits.trim_start_matches("0x"), 16).ok().map(PlayerState)
    });
    // Logs of version 4 give -1 for the type of a player who has not joined.
    let type_id = parse_integer::<isize>.map(|id| id.max(0).unsigned_abs());
    let rest;
    (rest, (player.type_id, player.state, player.motion, player.body, player.neck)) =
        (type_id, state, parse_motion, parse_angle, parse_angle).parse(input)?;
    let (rest, ()) = parse_into(rest, &mut player.pointing_at, opt(parse_vector))?;
    for_each_group(rest, |inside| match parse_word(inside)? {
        (values, "v") => parse_into(parse_word(values)?.0, &mut player.view_degrees, parse_number),
        (values, "fp") => parse_into(values, &mut player.focus, parse_focus),
        (values, "f") => parse_into(values, &mut player.attention, opt(parse_player_id)),
        (values, "s") => {
            let (rest, (level, effort, recovery, capacity)) =
                (parse_number, parse_number, parse_number, opt(parse_number)).parse(values)?;
            // Version 4 has no capacity; -1 means unlimited.
            player.stamina =
                Stamina { level, effort, recovery, capacity: capacity.unwrap_or(-1.0) };
            Ok((rest, ()))
        }
        (mut values, "c") => {
            for count in get_logged_counters(&mut player.counts) {
                let value;
                (values, value) = opt(parse_integer).parse(values)?;
                *count = value.unwrap_or(0);
            }
            Ok((values, ()))
        }
        (values, _) => Ok((values, ())),
    })
}

//! Parses the commands of players and coaches.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::take_while1;
use nom::combinator::{map_opt, opt};

use super::codec::Wire;
use super::names::{VIEW_QUALITIES, VIEW_WIDTHS};
use super::versions::ProtocolFeature;
use crate::protocol::speech::is_speech_character;
use crate::protocol::syntax::{
    ParseResult, match_group, match_keyword, match_named_group, parse_close, parse_integer,
    parse_number, parse_open, parse_quoted, parse_switch, parse_uniform_number, parse_vector,
    parse_word, reject_input,
};
use crate::protocol::{Command, Speech, Team, ViewQuality, is_valid_speech};
use crate::rules::motion::Leg;
use crate::rules::{Side, UniformNumber, ViewWidth};

/// One top-level group of a client's datagram.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// A command of the latest protocol version.
    Command(Command),
    /// `(change_view WIDTH low)`. The server ignores it under synchronous vision.
    LowQualityView(ViewWidth),
    /// `tackle` before protocol 12: the ball is accelerated along the body direction.
    PowerTackle {
        /// From `-max_back_tackle_power` to `max_tackle_power`.
        power: f64,
        /// Whether the tackle is an intentional foul.
        foul: bool,
    },
    /// `(score)`.
    Score,
    /// `(sense_body)`.
    SenseBody,
    /// `(compression LEVEL)`.
    Compression,
    /// A well-formed command without effect, such as `(attentionto our 12)`.
    Ignored,
    /// A syntax error. The rest of the datagram is discarded.
    Malformed,
}

impl Wire {
    /// Parses the requests in a datagram, in order.
    pub fn read_requests(&self, mut text: &str) -> impl Iterator<Item = Request> {
        std::iter::from_fn(move || {
            if text.trim_ascii_start().is_empty() {
                return None;
            }
            let (rest, request) = self.parse_request(text).unwrap_or(("", Request::Malformed));
            text = rest;
            Some(request)
        })
    }

    /// Parses the commands in a datagram, up to its first syntax error.
    pub fn read_commands(&self, text: &str) -> impl Iterator<Item = Command> {
        self.read_requests(text).filter_map(|request| match request {
            Request::Command(command) => Some(command),
            _ => None,
        })
    }

    fn parse_request<'a>(&self, input: &'a str) -> ParseResult<'a, Request> {
        let (input, ((), name)) = (parse_open, parse_word).parse(input)?;
        let to_request = |command: Option<_>| command.map_or(Request::Ignored, Request::Command);
        let (input, request) = match name {
            "score" => (input, Request::Score),
            "sense_body" => (input, Request::SenseBody),
            "compression" => (parse_integer::<i32>(input)?.0, Request::Compression),
            "change_view" => parse_change_view(input)?,
            "tackle" => self.parse_tackle(input)?,
            "say" => parse_say.map(to_request).parse(input)?,
            "attentionto" => (|input| self.parse_attention(input)).map(to_request).parse(input)?,
            "ear" => match_group(|input| self.parse_ear(input)).map(to_request).parse(input)?,
            _ => (|input| parse_command(name, input)).map(Request::Command).parse(input)?,
        };
        Ok((parse_close(input)?.0, request))
    }

    /// Resolves a command's team argument: `our`, `opp`, a side or a team name.
    fn resolve_team(&self, name: &str) -> Option<Team> {
        match name {
            "our" => Some(Team::Ours),
            "opp" => Some(Team::Theirs),
            "l" | "left" => Some(self.get_team_on_side(Side::Left)),
            "r" | "right" => Some(self.get_team_on_side(Side::Right)),
            _ => [Team::Ours, Team::Theirs].into_iter().find(|&it| self.get_team_name(it) == name),
        }
    }

    fn parse_tackle<'a>(&self, input: &'a str) -> ParseResult<'a, Request> {
        let (rest, (argument, foul)) = (parse_number, opt(parse_switch)).parse(input)?;
        let foul = foul == Some(true);
        let request = if self.has_feature(ProtocolFeature::TackleDirection) {
            Request::Command(Command::Tackle { direction: argument, foul })
        } else {
            Request::PowerTackle { power: argument, foul }
        };
        Ok((rest, request))
    }

    fn parse_attention<'a>(&self, input: &'a str) -> ParseResult<'a, Option<Command>> {
        let target = (parse_word, parse_integer::<i32>).map(|(team, number)| {
            let uniform_number = UniformNumber::new(u8::try_from(number).ok()?)?;
            Some(Command::AttentionTo(Some((self.resolve_team(team)?, uniform_number))))
        });
        alt((match_keyword("off").map(|_| Some(Command::AttentionTo(None))), target)).parse(input)
    }

    fn parse_ear<'a>(&self, input: &'a str) -> ParseResult<'a, Option<Command>> {
        let (input, (on, first, second)) =
            (parse_switch, opt(parse_word), opt(parse_word)).parse(input)?;
        let command = match (first, second) {
            // Partial messages, which have a sender and no content, are not implemented.
            (Some("partial" | "p"), None) | (_, Some("partial" | "p")) => None,
            (None | Some("complete" | "c"), None) => Some(Command::Ear { on, team: None }),
            (team, _) => team
                .and_then(|name| self.resolve_team(name))
                .map(|team| Command::Ear { on, team: Some(team) }),
        };
        Ok((input, command))
    }
}

fn parse_change_view(input: &str) -> ParseResult<'_, Request> {
    let width = map_opt(parse_word, |name| VIEW_WIDTHS.find_value(name));
    let quality = opt(map_opt(parse_word, |name| VIEW_QUALITIES.find_value(name)));
    (width, quality)
        .map(|(width, quality)| match quality.unwrap_or_default() {
            ViewQuality::High => Request::Command(Command::ChangeView(width)),
            ViewQuality::Low => Request::LowQualityView(width),
        })
        .parse(input)
}

fn parse_command<'a>(name: &str, input: &'a str) -> ParseResult<'a, Command> {
    let mut pair = (parse_number, parse_number);
    match name {
        "dash" => parse_dash(input),
        "turn" => parse_number.map(|moment| Command::Turn { moment }).parse(input),
        "turn_neck" => parse_number.map(|moment| Command::TurnNeck { moment }).parse(input),
        "kick" => pair.map(|(power, direction)| Command::Kick { power, direction }).parse(input),
        "catch" => parse_number.map(|direction| Command::Catch { direction }).parse(input),
        "move" => parse_vector.map(Command::Move).parse(input),
        "change_focus" => {
            let (rest, (distance, direction)) = pair.parse(input)?;
            Ok((rest, Command::ChangeFocus { distance, direction }))
        }
        "pointto" => alt((match_keyword("off").map(|_| None), pair.map(Some)))
            .map(Command::PointTo)
            .parse(input),
        "clang" => match_named_group("ver", (parse_integer, parse_integer))
            .map(|(min, max)| Command::CoachLanguage { min_version: min, max_version: max })
            .parse(input),
        "eye" => parse_switch.map(Command::Eye).parse(input),
        "change_player_type" => (parse_uniform_number, parse_integer)
            .map(|(number, type_id)| Command::ChangePlayerType { uniform_number: number, type_id })
            .parse(input),
        "synch_see" => Ok((input, Command::SynchSee)),
        "gaussian_see" => Ok((input, Command::GaussianSee)),
        "done" => Ok((input, Command::Done)),
        "bye" => Ok((input, Command::Bye)),
        _ => reject_input(input),
    }
}

fn parse_dash(input: &str) -> ParseResult<'_, Command> {
    if let Ok((rest, (power, direction))) = (parse_number, opt(parse_number)).parse(input) {
        return Ok((rest, Command::Dash(Leg { power, direction: direction.unwrap_or(0.0) })));
    }
    let leg = |letter, name| {
        match_group((alt((match_keyword(letter), match_keyword(name))), parse_number, parse_number))
            .map(|(_, power, direction)| Leg { power, direction })
    };
    let (left, right) = (|| leg("l", "left"), || leg("r", "right"));
    alt((
        (left(), opt(right())).map(|(left, right)| Command::DashLegs { left: Some(left), right }),
        (right(), opt(left())).map(|(right, left)| Command::DashLegs { left, right: Some(right) }),
    ))
    .parse(input)
}

fn parse_say(input: &str) -> ParseResult<'_, Option<Command>> {
    if let Ok((rest, text)) = match_named_group("freeform", parse_quoted).parse(input) {
        return Ok((rest, Some(Command::Freeform(text.to_owned()))));
    }
    let (rest, text) = parse_quoted(input).or_else(|_| {
        // Parentheses are valid speech characters, so unquoted text extends to the last one.
        let input = input.trim_ascii_start();
        let length = take_while1(is_speech_character)(input)?.1.rfind(')').unwrap_or(0);
        Ok((&input[length..], &input[..length]))
    })?;
    if !is_valid_speech(text) {
        return reject_input(input);
    }
    Ok((rest, Speech::from(text).ok().map(Command::Say)))
}

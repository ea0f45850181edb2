//! nom parsers for the tokens of messages and text logs. Each skips leading whitespace.
//!
//! No parser is recursive, so deeply nested parentheses cannot overflow the stack.

use std::borrow::Cow;
use std::str::FromStr;

use arrayvec::ArrayVec;
use nom::combinator::{map_opt, verify};
use nom::error::{Error, ErrorKind};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::geometry::{Angle, Vector};
use crate::rules::motion::Motion;
use crate::rules::{PlayerId, Side, UniformNumber};

/// The remaining input and a parsed `T`, or a parse error.
pub type ParseResult<'a, T> = IResult<&'a str, T>;

/// A parser of text that returns a `T`.
pub trait TextParser<'a, T>: Parser<&'a str, Output = T, Error = Error<&'a str>> {}
impl<'a, T, P: Parser<&'a str, Output = T, Error = Error<&'a str>>> TextParser<'a, T> for P {}

/// Returns a recoverable parse error at `input`.
pub fn reject_input<T>(input: &str) -> ParseResult<'_, T> {
    Err(nom::Err::Error(Error::new(input, ErrorKind::Verify)))
}

fn parse_symbol(input: &str, expected: char) -> ParseResult<'_, ()> {
    input
        .trim_ascii_start()
        .strip_prefix(expected)
        .map_or(reject_input(input), |rest| Ok((rest, ())))
}

/// Parses `(`.
pub fn parse_open(input: &str) -> ParseResult<'_, ()> {
    parse_symbol(input, '(')
}

/// Parses `)`.
pub fn parse_close(input: &str) -> ParseResult<'_, ()> {
    parse_symbol(input, ')')
}

fn is_delimiter(byte: u8) -> bool {
    byte <= b' ' || matches!(byte, b'(' | b')' | b'"')
}

/// Decodes UTF-8 like [`String::from_utf8_lossy`], several times faster if it is valid.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Parses a non-empty token, up to the next whitespace, parenthesis or quote.
pub fn parse_word(input: &str) -> ParseResult<'_, &str> {
    let input = input.trim_ascii_start();
    // Scans bytes instead of characters, because this is the innermost loop of every parser.
    match input.bytes().position(is_delimiter).unwrap_or(input.len()) {
        0 => reject_input(input),
        length => Ok((&input[length..], &input[..length])),
    }
}

/// Matches the token `expected`.
pub fn match_keyword<'a>(expected: &'static str) -> impl TextParser<'a, &'a str> {
    verify(parse_word, move |found: &str| found == expected)
}

/// Parses a finite real.
pub fn parse_number(input: &str) -> ParseResult<'_, f64> {
    // The number's parser finds the end of the token, which saves a scan.
    let text = input.trim_ascii_start();
    match fast_float2::parse_partial::<f64, _>(text) {
        Ok((value, length))
            if value.is_finite()
                && text.as_bytes().get(length).copied().is_none_or(is_delimiter) =>
        {
            Ok((&text[length..], value))
        }
        _ => parse_word(input).and(reject_input(input)),
    }
}

/// Parses a token with `T::from_str`.
pub fn parse_integer<T: FromStr>(input: &str) -> ParseResult<'_, T> {
    map_opt(parse_word, |digits| digits.parse().ok()).parse(input)
}

/// Parses up to `N` consecutive reals.
pub fn parse_numbers<const N: usize>(mut input: &str) -> ParseResult<'_, ArrayVec<f64, N>> {
    let mut values = ArrayVec::new();
    while !values.is_full()
        && let Ok((rest, value)) = parse_number(input)
    {
        values.push(value);
        input = rest;
    }
    Ok((input, values))
}

/// Parses the text between two double quotes. The protocol has no escape sequences.
pub fn parse_quoted(input: &str) -> ParseResult<'_, &str> {
    let (content, ()) = parse_symbol(input, '"')?;
    match content.bytes().position(|byte| byte == b'"') {
        Some(length) => Ok((&content[length + 1..], &content[..length])),
        None => reject_input(input),
    }
}

/// Matches `(content)`.
pub fn match_group<'a, T>(content: impl TextParser<'a, T>) -> impl TextParser<'a, T> {
    delimited(parse_open, content, parse_close)
}

/// Matches `(name content)`.
pub fn match_named_group<'a, T>(
    name: &'static str,
    content: impl TextParser<'a, T>,
) -> impl TextParser<'a, T> {
    match_group(preceded(match_keyword(name), content))
}

/// Returns the remainder of the enclosing group, and consumes its closing parenthesis.
pub fn take_rest_of_group(input: &str) -> ParseResult<'_, &str> {
    let (mut depth, mut in_quotes) = (0_usize, false);
    for (index, byte) in input.bytes().enumerate() {
        match byte {
            b'"' => in_quotes = !in_quotes,
            b'(' if !in_quotes => depth += 1,
            b')' if !in_quotes && depth == 0 => return Ok((&input[index + 1..], &input[..index])),
            b')' if !in_quotes => depth -= 1,
            _ => {}
        }
    }
    reject_input(input)
}

/// Calls `read` on the content of each consecutive group, and skips what it does not consume.
pub fn for_each_group<'a>(
    mut input: &'a str,
    mut read: impl FnMut(&'a str) -> ParseResult<'a, ()>,
) -> ParseResult<'a, ()> {
    while let Ok((content, ())) = parse_open(input) {
        input = take_rest_of_group(read(content)?.0)?.0;
    }
    Ok((input, ()))
}

/// Runs `parser` and assigns its result to `destination`.
pub fn parse_into<'a, T>(
    input: &'a str,
    destination: &mut T,
    mut parser: impl TextParser<'a, T>,
) -> ParseResult<'a, ()> {
    let (rest, value) = parser.parse(input)?;
    *destination = value;
    Ok((rest, ()))
}

/// Parses `(name value)` pairs into `T::default()`. Non-numeric values are skipped.
pub fn parse_parameters<T: Default, Wrapped>(
    input: &str,
    set: fn(&mut T, &str, f64) -> bool,
    wrap: fn(Box<T>) -> Wrapped,
) -> ParseResult<'_, Wrapped> {
    let mut values = Box::<T>::default();
    let (rest, ()) = for_each_group(input, |content| {
        if let Ok((_, (name, value))) = (parse_word, parse_number).parse(content) {
            set(&mut values, name, value);
        }
        Ok((content, ()))
    })?;
    Ok((rest, wrap(values)))
}

/// Parses an angle in degrees.
pub fn parse_angle(input: &str) -> ParseResult<'_, Angle> {
    parse_number.map(Angle::from_degrees).parse(input)
}

/// Parses `x y`.
pub fn parse_vector(input: &str) -> ParseResult<'_, Vector> {
    (parse_number, parse_number).map(|(x, y)| Vector::new(x, y)).parse(input)
}

/// Parses a position and then a velocity.
pub fn parse_motion(input: &str) -> ParseResult<'_, Motion> {
    (parse_vector, parse_vector)
        .map(|(position, velocity)| Motion { position, velocity })
        .parse(input)
}

/// Parses `l` or `r`.
pub fn parse_side(input: &str) -> ParseResult<'_, Side> {
    map_opt(parse_integer, Side::from_letter).parse(input)
}

/// Parses a uniform number, from 1 to 11.
pub fn parse_uniform_number(input: &str) -> ParseResult<'_, UniformNumber> {
    map_opt(parse_integer, UniformNumber::new).parse(input)
}

/// Parses a side and a uniform number, such as `l 7`.
pub fn parse_player_id(input: &str) -> ParseResult<'_, PlayerId> {
    (parse_side, parse_uniform_number)
        .map(|(side, number)| PlayerId { side, uniform_number: number })
        .parse(input)
}

/// Parses `on`, `off`, `true` or `false`.
pub fn parse_switch(input: &str) -> ParseResult<'_, bool> {
    match parse_word(input)? {
        (rest, "on" | "true") => Ok((rest, true)),
        (rest, "off" | "false") => Ok((rest, false)),
        _ => reject_input(input),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_number_accepts_exactly_the_finite_tokens_of_std() {
        let tokens = "0 -0 +1.5 .5 5. 1e-7 1E+3 1e 1e999 inf nan - . 1x 1.2.3 0x1 1é 47.7728";
        for token in tokens.split(' ') {
            let expected = token.parse::<f64>().ok().filter(|value| value.is_finite());
            for remainder in ["", " 2", ")", "(", "\""] {
                let input = format!(" {token}{remainder}");
                let actual = parse_number(&input).ok().map(|(rest, value)| (rest, value.to_bits()));
                assert_eq!(actual, expected.map(|value| (remainder, value.to_bits())), "{input}");
            }
        }
    }
}

//! The grammar of one SVMlight line: `LABEL qid:Q INDEX:VALUE ... # comment`.

use std::borrow::Cow;
use std::iter;

use nom::bytes::complete::{tag_no_case, take_till, take_till1, take_while};
use nom::character::complete::{char, i128, u32};
use nom::combinator::{all_consuming, opt, rest};
use nom::sequence::{preceded, separated_pair};
use nom::{IResult, Parser};

use super::decimal::parse_short_decimal;
use crate::rank::judgements::Qid;

/// Any index with at most this many digits fits in 32 bits.
const SAFE_INDEX_DIGITS: usize = 9;
/// The maximum length of a token quoted in a message.
const MAX_QUOTED_BYTES: usize = 40;
/// LETOR's spelling of a missing value.
const NULL_VALUE: &[u8] = b"NULL";

type Parsed<'a, T> = IResult<&'a [u8], T, ()>;

/// Why a token is not a finite number.
#[derive(Debug, thiserror::Error)]
pub enum NumberError {
    #[error("is NaN; numbers must be finite")]
    Nan,
    #[error("is infinite; numbers must be finite")]
    Infinite,
    #[error("is not a number; write decimals with a point and separate fields with spaces")]
    Comma,
    #[error("is not a number")]
    Malformed,
}

/// Why a line is invalid. Each `String` is the offending token, quoted.
#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error("the label {0} {1}")]
    Label(String, NumberError),
    #[error("the value {0} of feature {1} {2}")]
    Value(String, u32, NumberError),
    #[error("the row has two qids; is a line break missing?")]
    RepeatedQid,
    #[error("{0} is not a qid, which is an integer")]
    InvalidQid(String),
    #[error("the second column, `{0}`, is a query id without its prefix; write `qid:{0}`")]
    BareQid(Qid),
    #[error("{0} is not INDEX:VALUE")]
    NotFeature(String),
    #[error("{0} is not INDEX:VALUE; is the row cut off?")]
    Truncated(String),
    #[error("{0} has no value; the row is cut off")]
    MissingValue(String),
    #[error("{0} is refused: `cost:` is not supported; put row weights in a `.weight` file")]
    Cost(String),
    #[error("{0} is refused: `sid:` (shared slack) is not supported")]
    SlackId(String),
    #[error("{0} needs a feature index from 0 to {max}", max = u32::MAX)]
    InvalidIndex(String),
    #[error("feature {0} is repeated (a duplicate index)")]
    RepeatedIndex(u32),
}

/// A parsed line, without its features.
pub struct Line<'a> {
    /// `None` for a line that is blank or only a comment.
    pub label: Option<f64>,
    pub qid: Option<Qid>,
    /// Whether a feature was omitted because its value is `NULL`.
    pub has_null: bool,
    /// The text after `#`.
    pub comment: Option<&'a [u8]>,
}

/// Splits at LF, CRLF or a lone CR.
pub fn split_lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, remainder) =
            text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        text = remainder.strip_prefix(b"\r\n").or(remainder.get(1..)).unwrap_or_default();
        Some(line)
    })
}

/// The non-blank lines, trimmed, with their line numbers.
pub fn iter_nonblank_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    (1..).zip(split_lines(text).map(<[u8]>::trim_ascii)).filter(|(_, line)| !line.is_empty())
}

/// Parses a line. `indices` is overwritten with its feature indices, ascending, and their values
/// are appended to `values`.
pub fn parse_line<'a>(
    text: &'a [u8],
    indices: &mut Vec<u32>,
    values: &mut Vec<f64>,
) -> Result<Line<'a>, LineError> {
    let (body, comment) = split_comment(text);
    indices.clear();
    let mut line = Line { label: None, qid: None, has_null: false, comment };
    let mut body = if let Some((label, length)) = parse_short_decimal(&body) {
        line.label = Some(label);
        &body[length..]
    } else {
        let Ok((remainder, label)) = parse_token(&body) else { return Ok(line) };
        let create_error = |cause| LineError::Label(quote_token(label), cause);
        line.label = Some(parse_number(label).map_err(create_error)?);
        remainder
    };
    if let Some((remainder, qid)) = parse_plain_qid(body) {
        (body, line.qid) = (remainder, Some(qid.into()));
    }
    let first_value = values.len();
    loop {
        while let Some((remainder, index, value)) = parse_plain_feature(body) {
            indices.push(index);
            values.push(value);
            body = remainder;
        }
        let Ok((remainder, token)) = parse_token(body) else { break };
        body = remainder;
        if let Ok((_, qid)) = parse_qid(token) {
            if line.qid.replace(qid).is_some() {
                return Err(LineError::RepeatedQid);
            }
        } else if !token.contains(&b':') {
            let is_second_column = line.qid.is_none() && indices.is_empty() && !line.has_null;
            return Err(diagnose_bare_token(token, is_second_column, remainder));
        } else if let Some((index, value)) = parse_feature(token)? {
            indices.push(index);
            values.push(value);
        } else {
            line.has_null = true;
        }
    }
    sort_features(indices, &mut values[first_value..])?;
    Ok(line)
}

/// The error for a token without a colon. Only the last token of a row can be truncated.
fn diagnose_bare_token(token: &[u8], is_second_column: bool, remainder: &[u8]) -> LineError {
    let integer: Parsed<_> = all_consuming(i128).parse(token);
    match (integer, parse_token(remainder)) {
        (_, Err(_)) => LineError::Truncated(quote_token(token)),
        (Ok((_, qid)), Ok((_, next)))
            if is_second_column && next.contains(&b':') && parse_qid(next).is_err() =>
        {
            LineError::BareQid(qid)
        }
        _ => LineError::NotFeature(quote_token(token)),
    }
}

/// Parses a line that consists of one number. `None` if it is blank or only a comment.
pub fn parse_number_line(text: &[u8]) -> Option<Result<f64, NumberError>> {
    let (body, _) = split_comment(text);
    Some(body.trim_ascii()).filter(|token| !token.is_empty()).map(parse_number)
}

/// The text before and after `#`. In the first part, Unicode spaces and minus signs (from pasted
/// text) and byte-order marks (from concatenated files) are replaced by their ASCII equivalents.
fn split_comment(text: &[u8]) -> (Cow<'_, [u8]>, Option<&[u8]>) {
    let (body, comment) = text.split_at(memchr::memchr(b'#', text).unwrap_or(text.len()));
    if body.is_ascii() {
        return (body.into(), comment.get(1..));
    }
    let is_space = |character: char| character.is_whitespace() || character == '\u{feff}';
    let normalized = String::from_utf8_lossy(body).replace(is_space, " ").replace('\u{2212}', "-");
    (normalized.into_bytes().into(), comment.get(1..))
}

/// The remainder and value of 1 to [`SAFE_INDEX_DIGITS`] digits, if more text follows.
#[inline(always)]
fn parse_plain_integer(text: &[u8]) -> Option<(&[u8], u32)> {
    let (mut value, mut digits) = (0, 0);
    while digits < SAFE_INDEX_DIGITS && text.get(digits)?.is_ascii_digit() {
        value = value * 10 + u32::from(text[digits] - b'0');
        digits += 1;
    }
    (digits > 0).then(|| (&text[digits..], value))
}

/// The fast path for ` qid:N`. Any input that it rejects goes through the full grammar.
#[inline]
fn parse_plain_qid(text: &[u8]) -> Option<(&[u8], u32)> {
    parse_plain_integer(text.strip_prefix(b" qid:")?).filter(|(rest, _)| rest.starts_with(b" "))
}

/// The fast path for ` INDEX:VALUE`. Any input that it rejects goes through the full grammar.
#[inline]
fn parse_plain_feature(text: &[u8]) -> Option<(&[u8], u32, f64)> {
    let [b' ' | b'\t', text @ ..] = text else { return None };
    let ([b':', text @ ..], index) = parse_plain_integer(text)? else { return None };
    if let Some((value, length)) = parse_short_decimal(text) {
        return Some((&text[length..], index, value));
    }
    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    let remainder = &text[length..];
    let ends_token = remainder.first().is_none_or(u8::is_ascii_whitespace);
    (ends_token && value.is_finite()).then_some((remainder, index, value))
}

fn parse_token(text: &[u8]) -> Parsed<'_, &[u8]> {
    let is_space = |byte: u8| byte.is_ascii_whitespace();
    preceded(take_while(is_space), take_till1(is_space)).parse(text)
}

fn parse_qid(token: &[u8]) -> Parsed<'_, Qid> {
    all_consuming(preceded(tag_no_case(&b"qid:"[..]), i128)).parse(token)
}

/// Parses `INDEX:VALUE`. `None` if the value is `NULL`.
pub fn parse_feature(token: &[u8]) -> Result<Option<(u32, f64)>, LineError> {
    let pair: Parsed<_> =
        separated_pair(take_till(|byte| byte == b':'), char(':'), rest).parse(token);
    let Ok((_, (key, value))) = pair else { return Err(LineError::NotFeature(quote_token(token))) };
    if value.is_empty() {
        return Err(LineError::MissingValue(quote_token(token)));
    }
    let index: Parsed<_> = all_consuming(preceded(opt(char('+')), u32)).parse(key);
    let Ok((_, index)) = index else {
        let token = quote_token(token);
        return Err(match key.to_ascii_lowercase().as_slice() {
            b"qid" => LineError::InvalidQid(token),
            b"cost" => LineError::Cost(token),
            b"sid" => LineError::SlackId(token),
            _ => LineError::InvalidIndex(token),
        });
    };
    if value.eq_ignore_ascii_case(NULL_VALUE) {
        return Ok(None);
    }
    let value =
        parse_number(value).map_err(|cause| LineError::Value(quote_token(value), index, cause))?;
    Ok(Some((index, value)))
}

/// Parses a finite number.
pub fn parse_number(token: &[u8]) -> Result<f64, NumberError> {
    match fast_float2::parse::<f64, _>(token) {
        Ok(value) if value.is_finite() => Ok(value),
        Ok(value) if value.is_nan() => Err(NumberError::Nan),
        Ok(_) => Err(NumberError::Infinite),
        Err(_) if token.contains(&b',') => Err(NumberError::Comma),
        Err(_) => Err(NumberError::Malformed),
    }
}

fn sort_features(indices: &mut [u32], values: &mut [f64]) -> Result<(), LineError> {
    if indices.is_sorted_by(|first, second| first < second) {
        return Ok(());
    }
    let mut features: Vec<_> = indices.iter().copied().zip(values.iter().copied()).collect();
    features.sort_unstable_by_key(|&(index, _)| index);
    for (position, feature) in features.into_iter().enumerate() {
        (indices[position], values[position]) = feature;
    }
    match indices.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(LineError::RepeatedIndex(pair[0])),
        None => Ok(()),
    }
}

/// The start of `token` in backticks, with control characters escaped.
pub fn quote_token(token: &[u8]) -> String {
    let prefix = String::from_utf8_lossy(&token[..token.len().min(MAX_QUOTED_BYTES)]);
    let ellipsis = if token.len() > MAX_QUOTED_BYTES { "..." } else { "" };
    format!("`{}{ellipsis}`", prefix.escape_debug())
}

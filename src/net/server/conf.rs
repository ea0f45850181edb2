//! The syntax of rcssserver's options, on the command line and in configuration files.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_till1, take_until, take_while1};
use nom::character::complete::{char, multispace1, satisfy, space0};
use nom::combinator::opt;
use nom::multi::{many_m_n, many0, many0_count};
use nom::sequence::{delimited, preceded};

use crate::files;
use crate::protocol::syntax::ParseResult;

/// The server's own `server.conf`, with its comments, has about 15,000 bytes.
const MAX_FILE_BYTES: u64 = 1 << 20;
const NAMESPACES: [&str; 3] = ["server", "player", "CSVSaver"];

/// A configuration file that cannot be read or parsed.
#[derive(Debug, thiserror::Error)]
pub enum ConfError {
    /// The file cannot be read.
    #[error("{}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    /// The file is over the size limit.
    #[error("{}: a conf file may have at most {MAX_FILE_BYTES} bytes", .0.display())]
    TooLarge(PathBuf),
    /// The line with this number is not an assignment.
    #[error("{}:{}: expected a setting such as server::port = 6000", .0.display(), .1)]
    Syntax(PathBuf, usize),
}

/// One `name = value` of a file.
pub struct Assignment {
    pub line_number: usize,
    pub name: String,
    pub value: String,
}

/// The name and the unquoted value of an argument such as `server::port=6000`.
pub fn split_argument(argument: &str) -> Option<(&str, &str)> {
    let (name, value) = argument.split_once('=')?;
    let value = value.trim();
    let unquoted =
        ['\'', '"'].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some((name.trim().trim_start_matches('-'), unquoted.unwrap_or(value)))
}

/// `argument` without leading dashes, if it starts with the name of an rcssserver option.
fn strip_option_dashes(argument: &OsString) -> Option<&str> {
    let text = argument.to_str()?.trim_start_matches('-');
    let name = text.split('=').next()?.trim_end();
    let has_namespace = name.split_once("::").is_some_and(|(it, _)| NAMESPACES.contains(&it));
    (has_namespace || name == "include").then_some(text)
}

/// Rewrites each rcssserver option in `arguments` as one `name=value` without leading dashes.
pub fn normalize_arguments(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments = arguments.into_iter().peekable();
    let mut normalized = Vec::new();
    while let Some(argument) = arguments.next() {
        let Some(mut option) = strip_option_dashes(&argument).map(OsString::from) else {
            normalized.push(argument);
            continue;
        };
        let starts_with = |text: &OsString, prefix| text.as_encoded_bytes().starts_with(prefix);
        if !option.as_encoded_bytes().contains(&b'=') {
            let Some(rest) = arguments.next_if(|next| starts_with(next, &b"="[..])) else {
                normalized.push(argument);
                continue;
            };
            option.push(rest);
        }
        // `name=` before another option or a flag assigns the empty string.
        let is_value =
            |next: &OsString| strip_option_dashes(next).is_none() && !starts_with(next, b"--");
        let text = option.as_encoded_bytes();
        if text.iter().position(|&byte| byte == b'=') == Some(text.len() - 1) {
            option.extend(arguments.next_if(is_value));
        }
        normalized.push(option);
    }
    normalized
}

pub fn read_assignments(path: &Path) -> Result<Vec<Assignment>, ConfError> {
    let mut bytes = Vec::new();
    files::open_text(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| ConfError::Read(path.to_owned(), cause))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ConfError::TooLarge(path.to_owned()));
    }
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let (mut input, mut line_number, mut assignments) = (&*text, 1, Vec::new());
    loop {
        let start = skip_comments_and_whitespace(input).map_or(input, |(rest, _)| rest);
        line_number += input[..input.len() - start.len()].matches('\n').count();
        if start.is_empty() {
            return Ok(assignments);
        }
        let (rest, (name, value)) =
            parse_assignment(start).map_err(|_| ConfError::Syntax(path.to_owned(), line_number))?;
        let newline_count = value.matches('\n').count();
        assignments.push(Assignment { line_number, name: name.to_owned(), value });
        line_number += newline_count;
        input = rest;
    }
}

fn skip_comments_and_whitespace(input: &str) -> ParseResult<'_, usize> {
    let line_comment = preceded(alt((tag("#"), tag("//"))), take_till(|it| it == '\n'));
    let block_comment = delimited(tag("/*"), take_until("*/"), tag("*/"));
    many0_count(alt((multispace1, line_comment, block_comment))).parse(input)
}

/// A backslash escapes the enclosing quote character, and nothing else.
fn parse_quoted_value(input: &str) -> ParseResult<'_, String> {
    let quoted_by = |quote| {
        let character = preceded(char('\\'), char(quote)).or(satisfy(move |it| it != quote));
        delimited(char(quote), many0(character).map(String::from_iter), char(quote))
    };
    alt((quoted_by('\''), quoted_by('"'))).parse(input)
}

fn parse_assignment(input: &str) -> ParseResult<'_, (&str, String)> {
    let name = take_while1(|it: char| it.is_ascii_alphanumeric() || "_:".contains(it));
    let bare_value = take_till1(|it: char| it.is_whitespace() || "#'\"".contains(it));
    let value = alt((parse_quoted_value, bare_value.map(str::to_owned)));
    // `include` is often written without the equals sign.
    let separator = (space0, opt(char('=')), space0);
    (preceded(many_m_n(0, 2, char('-')), name), preceded(separator, value)).parse(input)
}

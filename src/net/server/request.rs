//! Parses the single-command datagrams of coaches, trainers and monitors, and formats the replies.

use nom::Parser;

use crate::protocol::syntax::{TextParser, parse_open, parse_word};

/// A rejected command. It displays as the reply to the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum ProtocolError {
    #[error("(error {0})")]
    Error(&'static str),
    #[error("(warning {0})")]
    Warning(&'static str),
}

impl ProtocolError {
    pub const ILLEGAL_COMMAND_FORM: Self = Self::Error("illegal_command_form");
    pub const UNKNOWN_COMMAND: Self = Self::Error("unknown_command");
    pub const ILLEGAL_CLIENT_VERSION: Self = Self::Error("illegal_client_version");
    pub const COMPRESSION_UNSUPPORTED: Self = Self::Warning("compression_unsupported");
}

/// What follows the command's name in its `(ok ...)` reply, or why the command was rejected.
pub(super) type CommandResult = Result<String, ProtocolError>;

/// Runs `parser` on the start of `text`.
pub(super) fn parse_arguments<'a, T>(
    text: &'a str,
    mut parser: impl TextParser<'a, T>,
) -> Result<T, ProtocolError> {
    parser.parse(text).map(|(_, values)| values).map_err(|_| ProtocolError::ILLEGAL_COMMAND_FORM)
}

/// Returns a command's name and the text after it.
pub(super) fn split_command(text: &str) -> Result<(&str, &str), ProtocolError> {
    let parsed = (parse_open, parse_word).parse(text);
    parsed.map(|(rest, ((), name))| (name, rest)).map_err(|_| ProtocolError::ILLEGAL_COMMAND_FORM)
}

/// Calls `execute` with the name and the arguments of the command in `text`, and returns the reply.
pub(super) fn execute_command(
    text: &str,
    execute: impl FnOnce(&str, &str) -> CommandResult,
) -> String {
    split_command(text)
        .and_then(|(name, arguments)| Ok(format!("(ok {name}{})", execute(name, arguments)?)))
        .unwrap_or_else(|error| error.to_string())
}

//! The teams of a match and the server that runs it.

use std::path::PathBuf;

/// The prefix of a TEAM argument that is an external team's start command.
const COMMAND_PREFIX: &str = "cmd:";

/// A parsed TEAM argument.
#[derive(Clone, Debug)]
pub enum TeamSpec {
    /// A shell command that starts a whole team.
    Command(String),
    /// A built-in model name, a model file or a team directory.
    Kickchain(String),
}

impl From<&str> for TeamSpec {
    fn from(argument: &str) -> Self {
        match argument.strip_prefix(COMMAND_PREFIX) {
            Some(command) => Self::Command(command.to_owned()),
            None => Self::Kickchain(argument.to_owned()),
        }
    }
}

/// The simulator that runs a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ServerBackend {
    /// The simulator in this process.
    Embedded,
    /// `kickchain serve`, over UDP on loopback.
    Serve,
    /// rcssserver, over UDP.
    Rcssserver {
        /// A path, or a name to look up in `PATH`.
        program: PathBuf,
        /// Whether it runs in a network namespace. Otherwise it listens on every interface.
        is_isolated: bool,
    },
}

impl ServerBackend {
    /// Parses `embedded`, `serve` or an rcssserver program. `is_isolated` applies to the last.
    pub fn from_name(name: &str, is_isolated: bool) -> Self {
        [Self::Embedded, Self::Serve]
            .into_iter()
            .find(|backend| backend.get_name() == name)
            .unwrap_or_else(|| Self::Rcssserver { program: name.into(), is_isolated })
    }

    /// The name that [`Self::from_name`] parses and that results files store.
    pub(crate) fn get_name(&self) -> String {
        match self {
            Self::Embedded => "embedded".to_owned(),
            Self::Serve => "serve".to_owned(),
            Self::Rcssserver { program, .. } => program.display().to_string(),
        }
    }
}

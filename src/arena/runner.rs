//! Plays fixtures between two TEAM arguments, on the embedded simulator or on a server.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

pub use super::backend::{ServerBackend, TeamSpec};
use super::embedded::normal_time;
pub use super::external::IsolationError;
use super::external::{ExternalRunner, check_isolation};
pub use super::log_directory::LogDirectory;
use super::results::Fixture;
use super::series::{MatchResult, Stop, play_embedded};
use crate::files::FileError;
use crate::net::server::{Settings, SettingsError};
use crate::rules::ServerParams;
use crate::team::Extensions;
use crate::team::Playbook;

/// Why matches cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum RunnerError {
    /// A rule override is invalid.
    #[error(transparent)]
    Rules(#[from] SettingsError),
    /// The rules enable penalty shoot-outs.
    #[error("a series counts draws, so server::penalty_shoot_outs must be false")]
    ShootOuts,
    /// A team cannot be loaded.
    #[error(transparent)]
    Team(Box<dyn std::error::Error + Send + Sync>),
    /// An external team was given with [`ServerBackend::Embedded`].
    #[error("a `cmd:` team needs a server; use --server serve")]
    ExternalTeam,
    /// rcssserver cannot be isolated.
    #[error(transparent)]
    Isolation(#[from] IsolationError),
    /// A program was not found.
    #[error(transparent)]
    Program(#[from] FileError),
}

/// How matches are played, whichever teams play them.
#[derive(Clone)]
pub struct RunnerOptions {
    backend: Option<ServerBackend>,
    rules: ServerParams,
    rule_overrides: Vec<String>,
    timeout: Duration,
    extensions: Extensions,
}

impl RunnerOptions {
    /// `backend` defaults to `serve` if a team is a command, and otherwise to the embedded
    /// simulator. `rule_overrides` are options such as `server::half_time=100`. A match on a server
    /// is invalid if it exceeds `timeout`.
    pub fn new(
        backend: Option<ServerBackend>,
        rule_overrides: &[String],
        timeout: Duration,
    ) -> Result<Self, RunnerError> {
        let rules = Settings::parse_match_options(normal_time(), rule_overrides)?;
        if rules.penalty_shoot_outs {
            return Err(RunnerError::ShootOuts);
        }
        if let Some(ServerBackend::Rcssserver { is_isolated: true, .. }) = backend {
            check_isolation()?;
        }
        // An included file can change, so a series is identified by the values that it sets.
        let has_include = rule_overrides.iter().any(|option| option.contains("include"));
        let rule_overrides =
            if has_include { format_rule_changes(&rules) } else { rule_overrides.to_vec() };
        Ok(Self { backend, rules, rule_overrides, timeout, extensions: Extensions::default() })
    }

    /// Loads Kickchain teams with `extensions`. On a server, such a team is a child process of the
    /// current executable, which must therefore run the command line with the same extensions.
    #[must_use]
    pub fn with_extensions(self, extensions: Extensions) -> Self {
        Self { extensions, ..self }
    }

    /// The extensions with which teams are loaded.
    pub fn get_extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// Loads the first and the second team. Each is a built-in model name, a model file, a team
    /// directory, or `cmd:` and a shell command.
    pub fn create_runner(&self, teams: [&str; 2]) -> Result<MatchRunner, RunnerError> {
        let specs = teams.map(TeamSpec::from);
        let [first, second] = specs.each_ref().map(|spec| match spec {
            TeamSpec::Command(_) => Ok(None),
            TeamSpec::Kickchain(team) => match self.extensions.load_playbook(team) {
                Ok(playbook) => Ok(Some(playbook)),
                Err(error) => Err(RunnerError::Team(error.into())),
            },
        });
        let playbooks = [first?, second?];
        let backend = match (self.backend.clone(), playbooks.iter().any(Option::is_none)) {
            (Some(ServerBackend::Embedded), true) => return Err(RunnerError::ExternalTeam),
            (Some(backend), _) => backend,
            (None, true) => ServerBackend::Serve,
            (None, false) => ServerBackend::Embedded,
        };
        let external = ExternalRunner {
            teams: specs,
            backend: resolve_program(&backend)?,
            kickchain: env::current_exe().map_err(FileError::with_path("kickchain".as_ref()))?,
            rule_options: format_rule_changes(&self.rules),
            timeout: self.timeout,
        };
        Ok(MatchRunner {
            playbooks,
            team_arguments: teams.map(str::to_owned),
            backend,
            rules: self.rules.clone(),
            rule_overrides: self.rule_overrides.clone(),
            external,
        })
    }
}

/// Makes the path of rcssserver absolute, because it runs in another working directory.
fn resolve_program(backend: &ServerBackend) -> Result<ServerBackend, FileError> {
    let mut backend = backend.clone();
    if let ServerBackend::Rcssserver { program, .. } = &mut backend
        && program.components().count() > 1
    {
        *program = program.canonicalize().map_err(FileError::with_path(program))?;
    }
    Ok(backend)
}

/// A `server::name=value` option for each parameter that differs from [`normal_time`].
fn format_rule_changes(rules: &ServerParams) -> Vec<String> {
    let [changed, defaults] = [rules, &normal_time()]
        .map(|rules| serde_json::to_value(rules).expect("parameters are valid JSON"));
    let parameters = changed.as_object().into_iter().flatten();
    let changes = parameters.filter(|(name, value)| defaults[name.as_str()] != **value);
    // rcssserver rejects `5.0` for an integer parameter, and `f64` prints it as `5`.
    let format_option = |(name, value): (&String, &serde_json::Value)| match value.as_f64() {
        Some(number) => format!("server::{name}={number}"),
        None => format!("server::{name}={value}"),
    };
    changes.map(format_option).collect()
}

/// Plays fixtures between two teams.
pub struct MatchRunner {
    /// The first and the second team, as embedded matches use them; `None` for an external team.
    pub playbooks: [Option<Arc<Playbook>>; 2],
    pub(super) team_arguments: [String; 2],
    pub(super) backend: ServerBackend,
    pub(super) rule_overrides: Vec<String>,
    rules: ServerParams,
    external: ExternalRunner,
}

impl MatchRunner {
    /// Whether matches run in this process, with [`Self::playbooks`]. On a server, each team loads
    /// its TEAM argument itself.
    pub fn is_embedded(&self) -> bool {
        self.backend == ServerBackend::Embedded
    }

    /// Plays one fixture, and keeps its logs in `logs`.
    pub fn play_fixture(
        &self,
        fixture: Fixture,
        logs: Option<&LogDirectory>,
        stop: &Stop,
    ) -> MatchResult {
        match self.playbooks.clone() {
            [Some(first), Some(second)] if self.is_embedded() => {
                let log = logs.map(LogDirectory::create_temporary_path).transpose()?;
                let statistics =
                    play_embedded(&[first, second], &self.rules, fixture, log.as_deref(), stop)?;
                if let Some((logs, log)) = logs.zip(log) {
                    logs.commit_log(log, fixture.game)?;
                }
                Ok(statistics)
            }
            _ => {
                let directory: Option<PathBuf> =
                    logs.map(|logs| logs.create_match_directory(fixture.game)).transpose()?;
                let result = self.external.play_fixture(fixture, directory.as_deref(), stop);
                // An interrupted match is played again, so its partial logs are removed.
                if let Some(directory) =
                    directory.filter(|_| result.is_err() && stop.is_requested())
                {
                    let _ = fs::remove_dir_all(directory);
                }
                result
            }
        }
    }
}

//! Applies rcssserver's options. Each is implemented, ignored because it cannot change play, or
//! rejected by name.

mod error;
mod operation;
mod values;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

pub use self::error::SettingsError;
pub use self::operation::Operation;
pub use self::values::Table;
use self::values::{OptionText, to_table};
use super::conf;
use crate::protocol::wire::is_team_name;
use crate::rules::{ParameterError, PlayerParams, ServerParams};

const MAX_INCLUDE_DEPTH: usize = 4;
const MAX_INCLUDED_FILES: usize = 64;
/// The files that rcssserver reads from its configuration directory at startup, in order.
const DEFAULT_FILE_NAMES: [&str; 3] = ["server.conf", "player.conf", "CSVSaver.conf"];

/// The defaults of the `server::` options that have no field here.
#[derive(Deserialize)]
struct FixedParameters {
    /// These cannot change play, or only together with an unimplemented option.
    ignored: Table,
    /// These change play, so only the default is accepted.
    unimplemented: Table,
}

static FIXED_PARAMETERS: LazyLock<FixedParameters> = LazyLock::new(|| {
    serde_json::from_str(include_str!("fixed_parameters.json"))
        .expect("the built-in table is valid")
});

/// All options of a server.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The `server::` options that determine play.
    pub server: ServerParams,
    /// The `player::` options.
    pub player: PlayerParams,
    /// The options of the server process.
    pub operation: Operation,
}

/// rcssserver's defaults.
impl Default for Settings {
    fn default() -> Self {
        Self {
            server: ServerParams { synch_mode: false, ..ServerParams::default() },
            player: PlayerParams::default(),
            operation: Operation::default(),
        }
    }
}

impl Settings {
    /// Rewrites each rcssserver option in a command line as one `name=value` argument, so that an
    /// argument parser takes it as positional. rcssserver also accepts `-name=value`,
    /// `--name=value` and `name = value`. Other arguments are unchanged.
    pub fn normalize_arguments(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
        conf::normalize_arguments(arguments)
    }

    /// Loads the settings as rcssserver does: the files in `$RCSS_CONF_DIR` or `~/.rcssserver`,
    /// then `arguments`.
    pub fn load_with_arguments(arguments: &[String]) -> Result<Self, SettingsError> {
        let directory = match env::var("RCSS_CONF_DIR") {
            Ok(text) => {
                Some(OptionText { option: "RCSS_CONF_DIR", text: &text }.expand_tilde()?.into())
            }
            Err(env::VarError::NotUnicode(directory)) => Some(PathBuf::from(directory)),
            Err(env::VarError::NotPresent) => env::home_dir().map(|home| home.join(".rcssserver")),
        };
        let mut settings = Self::default();
        let paths = directory.iter().flat_map(|it| DEFAULT_FILE_NAMES.map(|name| it.join(name)));
        for path in paths.filter(|path| path.exists()) {
            tracing::info!("reading {}", path.display());
            settings.apply_file(&path)?;
        }
        join_arguments(arguments).try_for_each(|argument| settings.apply_argument(&argument))?;
        settings.validate()?;
        Ok(settings)
    }

    /// Applies `arguments` to `defaults`, for a match that is not played on `serve`. An argument is
    /// a rule of play or `include=FILE`. A file's ports, logs and other process options are ignored.
    pub fn parse_match_options(
        defaults: ServerParams,
        arguments: &[String],
    ) -> Result<ServerParams, SettingsError> {
        let rule_names = to_table(&defaults);
        let mut settings = Self { server: defaults, ..Self::default() };
        for argument in join_arguments(arguments) {
            let name = conf::split_argument(&argument).map_or("", |(name, _)| name);
            let is_rule =
                name.strip_prefix("server::").is_some_and(|it| rule_names.contains_key(it));
            if !is_rule && name != "include" {
                return Err(SettingsError::NotMatchOption(format!("{argument:?}")));
            }
            settings.apply_argument(&argument)?;
        }
        settings.validate()?;
        if let Some(option) = settings.find_serve_only_change() {
            return Err(SettingsError::NotMatchOption(option));
        }
        let server = settings.server;
        if server.convert_to_cycles(server.half_time) <= 0 || server.nr_normal_halfs == 0 {
            return Err(SettingsError::EmptyHalf);
        }
        Ok(server)
    }

    /// The first non-default option that changes play but is not a field of [`ServerParams`].
    fn find_serve_only_change(&self) -> Option<String> {
        let Operation { coach, fullstate_l, fullstate_r, .. } = self.operation;
        let switches =
            [("coach", coach), ("fullstate_l", fullstate_l), ("fullstate_r", fullstate_r)];
        let enabled = switches.iter().filter(|(_, is_on)| *is_on);
        let pairs = self.player.entries().into_iter().zip(PlayerParams::default().entries());
        let changed = pairs.filter(|(actual, default)| actual != default);
        (enabled.map(|(name, _)| format!("server::{name}")))
            .chain(changed.map(|((name, _), _)| format!("player::{name}")))
            .next()
    }

    /// Checks all ranges, and the constraints between options. Call it after the last option.
    pub(crate) fn validate(&self) -> Result<(), SettingsError> {
        self.server.validate().map_err(|cause| SettingsError::Parameter("server", cause))?;
        self.player.validate().map_err(|cause| SettingsError::Parameter("player", cause))?;
        let Operation { fixed_teamname_l: left, fixed_teamname_r: right, .. } = &self.operation;
        if !left.is_empty() && left == right {
            let value = OptionText { option: "server::fixed_teamname_r", text: right };
            return Err(value.reject_value("different from server::fixed_teamname_l"));
        }
        Ok(())
    }

    /// Applies `server::name=value`, `player::name=value`, `CSVSaver::name=value` or `include=FILE`.
    pub(crate) fn apply_argument(&mut self, argument: &str) -> Result<(), SettingsError> {
        let (option, text) = conf::split_argument(argument)
            .ok_or_else(|| SettingsError::MalformedArgument(argument.to_owned()))?;
        let value = OptionText { option, text };
        match option {
            "include" => self.apply_file(Path::new(&value.expand_tilde()?)),
            _ => self.set_option(value),
        }
    }

    /// Applies a configuration file.
    pub fn apply_file(&mut self, path: &Path) -> Result<(), SettingsError> {
        self.apply_nested_file(path, 0, &mut 0)
    }

    fn apply_nested_file(
        &mut self,
        path: &Path,
        depth: usize,
        file_count: &mut usize,
    ) -> Result<(), SettingsError> {
        *file_count += 1;
        for conf::Assignment { line_number, name, value } in conf::read_assignments(path)? {
            let value = OptionText { option: &name, text: &value };
            let result = if name != "include" {
                self.set_option(value)
            } else if depth < MAX_INCLUDE_DEPTH && *file_count < MAX_INCLUDED_FILES {
                value.expand_tilde().and_then(|included| {
                    let included = path.with_file_name("").join(included);
                    self.apply_nested_file(&included, depth + 1, file_count)
                })
            } else {
                let (max_files, max_depth) = (MAX_INCLUDED_FILES, MAX_INCLUDE_DEPTH);
                Err(SettingsError::IncludeLimit { max_files, max_depth })
            };
            result
                .map_err(|cause| SettingsError::InFile(path.into(), line_number, cause.into()))?;
        }
        Ok(())
    }

    fn set_option(&mut self, value: OptionText) -> Result<(), SettingsError> {
        let (namespace, name) = value.option.split_once("::").unwrap_or_default();
        let is_known = match (namespace, name) {
            (_, "version") => true,
            ("server", _) => self.set_server_option(name, value)?,
            ("player", _) => value.set_field(&mut self.player, name)?,
            ("CSVSaver", _) => {
                let text = &value.expand_tilde()?;
                OptionText { text, ..value }.set_field(&mut self.operation.csv_saver, name)?
            }
            _ => false,
        };
        if !is_known {
            return Err(SettingsError::UnknownOption(value.option.to_owned()));
        }
        // A range error is reported here, with its line. A later option may fix any other error.
        match self.validate() {
            Err(error @ SettingsError::Parameter(_, ParameterError::OutOfRange { .. })) => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    /// Returns false if rcssserver has no option `name`.
    fn set_server_option(&mut self, name: &str, value: OptionText) -> Result<bool, SettingsError> {
        if let Some(default) = FIXED_PARAMETERS.ignored.get(name) {
            if value.parse_like(default)? != *default {
                tracing::debug!("ignoring {}, which cannot change play", value.option);
            }
            return Ok(true);
        }
        if let Some(default) = FIXED_PARAMETERS.unimplemented.get(name) {
            if value.parse_like(default)? != *default {
                let option = value.option.to_owned();
                return Err(SettingsError::Unimplemented { option, default: default.clone() });
            }
            return Ok(true);
        }
        let text = &match (name, value.text) {
            ("game_log_dir" | "text_log_dir", _) => value.expand_tilde()?,
            ("game_log_version", text) if !matches!(text.parse(), Ok(4..=6)) => {
                return Err(value.reject_value("4, 5 or 6"));
            }
            ("synch_timeout", text) if text.parse() == Ok(0.0) => {
                return Err(value.reject_value("at least 1 millisecond"));
            }
            ("fixed_teamname_l" | "fixed_teamname_r", text)
                if !text.is_empty() && !is_team_name(text) =>
            {
                return Err(value.reject_value("up to 15 letters, digits, +, - or _"));
            }
            (_, text) => text.to_owned(),
        };
        let value = OptionText { text, ..value };
        Ok(value.set_field(&mut self.server, name)?
            || value.set_field(&mut self.operation, name)?)
    }

    /// The numeric and Boolean values of `server_param`. Paths and commands are not disclosed.
    pub(super) fn get_announced_parameters(&self) -> Table {
        let FixedParameters { ignored, unimplemented } = &*FIXED_PARAMETERS;
        let (server, operation) = (to_table(&self.server), to_table(&self.operation));
        let tables = [server, operation, ignored.clone(), unimplemented.clone()];
        // Clients know only rcssserver's parameters, which do not include `synch_timeout`.
        let is_announced = |(name, value): &(String, Value)| {
            (value.is_number() || value.is_boolean()) && name != "synch_timeout"
        };
        tables.into_iter().flatten().filter(is_announced).collect()
    }
}

/// Joins each `name = value` that the shell split into several arguments.
fn join_arguments(arguments: &[String]) -> impl Iterator<Item = String> {
    let normalized = conf::normalize_arguments(arguments.iter().map(OsString::from));
    normalized.into_iter().map(|argument| argument.to_string_lossy().into_owned())
}

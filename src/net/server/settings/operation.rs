//! The options that configure the server process rather than the rules of play.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::net::{COACH_PORT, PLAYER_PORT};

/// The `server::` options that configure the server process, under rcssserver's names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    /// The UDP port for players and monitors.
    pub port: u16,
    /// The UDP port for the trainer.
    pub coach_port: u16,
    /// The UDP port for online coaches.
    pub olcoach_port: u16,
    /// Accepts a trainer and disables the referee.
    pub coach: bool,
    /// Accepts a trainer and keeps the referee.
    pub coach_w_referee: bool,
    /// Sends `fullstate` to the left team.
    pub fullstate_l: bool,
    /// Sends `fullstate` to the right team.
    pub fullstate_r: bool,
    /// If not empty, the name under which the right team perceives the left team.
    pub fixed_teamname_l: String,
    /// If not empty, the name under which the left team perceives the right team.
    pub fixed_teamname_r: String,
    /// Milliseconds to wait for `(done)` in synchronous mode. A constant in rcssserver.
    pub synch_timeout: u32,
    /// Kicks off automatically, and exits after the match.
    pub auto_mode: bool,
    /// Cycles that `auto_mode` waits for 22 players.
    pub connect_wait: u32,
    /// Cycles that `auto_mode` waits before a kick-off.
    pub kick_off_wait: u32,
    /// Cycles that `auto_mode` waits before it exits.
    pub game_over_wait: u32,
    /// The shell command that starts the left team.
    pub team_l_start: String,
    /// The shell command that starts the right team.
    pub team_r_start: String,
    /// The `strftime` format of the date prefix of log names.
    pub log_date_format: String,
    /// Writes the rcg log.
    pub game_logging: bool,
    /// The rcg format version: 4, 5 or 6.
    pub game_log_version: i32,
    /// The directory of the rcg log.
    pub game_log_dir: PathBuf,
    /// Uses `game_log_fixed_name` instead of the teams and the score.
    pub game_log_fixed: bool,
    /// The rcg file name without its extension.
    pub game_log_fixed_name: String,
    /// Prefixes a generated rcg file name with the date.
    pub game_log_dated: bool,
    /// Compresses the rcg log with gzip if positive.
    pub game_log_compression: u8,
    /// Writes the rcl log.
    pub text_logging: bool,
    /// The directory of the rcl log.
    pub text_log_dir: PathBuf,
    /// Uses `text_log_fixed_name` instead of the teams and the score.
    pub text_log_fixed: bool,
    /// The rcl file name without its extension.
    pub text_log_fixed_name: String,
    /// Prefixes a generated rcl file name with the date.
    pub text_log_dated: bool,
    /// Compresses the rcl log with gzip if positive.
    pub text_log_compression: u8,
    /// The `CSVSaver::` options.
    pub csv_saver: CsvSaver,
}

/// The `CSVSaver::` options.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CsvSaver {
    /// Appends the result of the match to `filename`.
    pub save: bool,
    /// The path of the results file.
    pub filename: PathBuf,
}

/// rcssserver's defaults.
impl Default for Operation {
    fn default() -> Self {
        Self {
            port: PLAYER_PORT,
            coach_port: PLAYER_PORT + 1,
            olcoach_port: COACH_PORT,
            coach: false,
            coach_w_referee: false,
            fullstate_l: false,
            fullstate_r: false,
            fixed_teamname_l: String::new(),
            fixed_teamname_r: String::new(),
            synch_timeout: 1250,
            auto_mode: false,
            connect_wait: 300,
            kick_off_wait: 100,
            game_over_wait: 100,
            team_l_start: String::new(),
            team_r_start: String::new(),
            log_date_format: "%Y%m%d%H%M%S-".to_owned(),
            game_logging: true,
            game_log_version: 6,
            game_log_dir: "./".into(),
            game_log_fixed: false,
            game_log_fixed_name: "rcssserver".to_owned(),
            game_log_dated: true,
            game_log_compression: 0,
            text_logging: true,
            text_log_dir: "./".into(),
            text_log_fixed: false,
            text_log_fixed_name: "rcssserver".to_owned(),
            text_log_dated: true,
            text_log_compression: 0,
            csv_saver: CsvSaver { save: false, filename: "rcssserver.csv".into() },
        }
    }
}

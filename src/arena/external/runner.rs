//! Starts a server and two teams, and waits for the end of their match.
//!
//! `serve` and rcssserver take the same options, start the teams themselves, and write an rcg log
//! from which the result is read.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, UdpSocket};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rand::RngExt;

use super::isolation::create_isolated_command;
use super::validation::validate_log;
use crate::arena::backend::{ServerBackend, TeamSpec};
use crate::arena::results::Fixture;
use crate::arena::series::{MatchError, MatchResult, SERIES_TEAM_NAMES, Stop};
use crate::files::FileError;
use crate::net::PLAYER_PORT;
use crate::net::process::ProcessGroup;
use crate::rules::Side;

/// Below the ephemeral port range, so that no client is assigned a port that was just selected.
const PORTS: std::ops::Range<u16> = 20_000..32_000;
const PORT_ATTEMPTS: usize = 100;

/// Before the first kick-off a cycle lasts 50 ms, so the teams have 30 s to join.
const SERVER_OPTIONS: [&str; 14] = [
    "server::auto_mode=true",
    "server::synch_mode=true",
    "server::nr_extra_halfs=0",
    "server::penalty_shoot_outs=false",
    "server::connect_wait=600",
    "server::kick_off_wait=30",
    "server::game_over_wait=5",
    "server::game_log_fixed=true",
    "server::game_log_fixed_name=match",
    "server::text_log_fixed=true",
    "server::text_log_fixed_name=match",
    // rcssserver cannot read an argument that contains a space.
    "server::team_l_start='sh<left.sh'",
    "server::team_r_start='sh<right.sh'",
    "server::game_log_version=6",
];

/// Plays fixtures between teams that run as separate processes.
#[derive(Clone, Debug)]
pub struct ExternalRunner {
    /// The first team, then the second.
    pub teams: [TeamSpec; 2],
    pub backend: ServerBackend,
    /// The `kickchain` executable.
    pub kickchain: PathBuf,
    /// Additional `server::name=value` options.
    pub rule_options: Vec<String>,
    pub timeout: Duration,
}

/// The first of three consecutive free ports. Start scripts expect the trainer and coach ports
/// directly above the player port.
fn find_free_ports() -> io::Result<u16> {
    let is_free = |port| UdpSocket::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    std::iter::repeat_with(|| rand::rng().random_range(PORTS))
        .take(PORT_ATTEMPTS)
        .find(|&first| (first..=first + 2).all(is_free))
        .ok_or_else(|| io::Error::other("no free port"))
}

/// Quotes `words` so that a shell splits the result into exactly those words.
fn quote_words(words: &[OsString]) -> io::Result<Vec<u8>> {
    shlex::bytes::try_join(words.iter().map(|word| word.as_bytes())).map_err(io::Error::other)
}

impl ExternalRunner {
    /// Plays a fixture. `log_directory` is an empty directory in which the logs and the output of
    /// each process are kept.
    pub fn play_fixture(
        &self,
        fixture: Fixture,
        log_directory: Option<&Path>,
        stop: &Stop,
    ) -> MatchResult {
        let temporary = tempfile::tempdir().map_err(FileError::with_path(&std::env::temp_dir()))?;
        let directory = log_directory.unwrap_or(temporary.path());
        let convert_error = |cause: io::Error| match cause.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                FileError::with_path(directory)(cause).into()
            }
            _ => MatchError::Invalid(format!("cannot start the server: {cause}")),
        };
        let mut server = self
            .start_server(fixture, directory, log_directory.is_some())
            .map_err(convert_error)?;
        let deadline = Instant::now() + self.timeout;
        let find_failed_side = || {
            let mut sides = Side::BOTH.map(Side::get_name).into_iter();
            sides.find(|side| directory.join(format!("{side}.failed")).exists())
        };
        let should_abort =
            || stop.is_requested() || Instant::now() > deadline || find_failed_side().is_some();
        let status = server.wait_until(should_abort).map_err(convert_error)?;
        let failed_side = find_failed_side();
        drop(server);
        validate_log(&directory.join("match.rcg")).map_err(|defect| {
            let cause = match (failed_side, status) {
                _ if stop.is_requested() => return MatchError::Stopped,
                (Some(side), _) => {
                    format!(
                        "the {side} team's command failed: {}",
                        read_error_line(directory, side)
                    )
                }
                (None, None) => format!("the match took over {} s", self.timeout.as_secs()),
                (None, Some(status)) if status.success() => defect.to_string(),
                (None, Some(status)) => {
                    format!(
                        "the server ended with {status}: {}",
                        read_error_line(directory, "server")
                    )
                }
            };
            // A full disk is not a fault of the match, which must stay unrecorded.
            match check_free_space(directory) {
                Ok(()) => MatchError::Invalid(cause),
                Err(error) => error.into(),
            }
        })
    }

    fn start_server(
        &self,
        fixture: Fixture,
        directory: &Path,
        keeps_logs: bool,
    ) -> io::Result<ProcessGroup> {
        let (mut command, port) = match &self.backend {
            ServerBackend::Rcssserver { program, is_isolated: true } => {
                (create_isolated_command(program), PLAYER_PORT)
            }
            ServerBackend::Rcssserver { program, .. } => {
                (Command::new(program), find_free_ports()?)
            }
            ServerBackend::Serve | ServerBackend::Embedded => {
                let mut command = Command::new(&self.kickchain);
                command.args(["serve", "--seed", &fixture.seed.to_string()]);
                (command, find_free_ports()?)
            }
        };
        let teams = fixture.order_by_side([0, 1]);
        for (side, team) in Side::BOTH.map(Side::get_name).into_iter().zip(teams) {
            fs::write(
                directory.join(format!("{side}.sh")),
                self.create_start_script(side, team, port)?,
            )?;
        }
        command.args(SERVER_OPTIONS).args([
            format!("server::port={port}"),
            format!("server::coach_port={}", port + 1),
            format!("server::olcoach_port={}", port + 2),
            format!("server::text_logging={keeps_logs}"),
            // Otherwise rcssserver gives the same player types to all matches that start in one second.
            format!("player::random_seed={}", fixture.seed % i32::MAX as u64),
        ]);
        let output = File::create(directory.join("server.out"))?;
        // The user's configuration files must not change the rules of a series.
        command.args(&self.rule_options).current_dir(directory).env("RCSS_CONF_DIR", ".");
        ProcessGroup::spawn_command(command.stdout(output.try_clone()?).stderr(output))
    }

    /// A script that runs a team in the current directory, and creates `SIDE.failed` if it fails.
    fn create_start_script(&self, side: &str, team: usize, port: u16) -> io::Result<Vec<u8>> {
        let (name, coach_port) = (SERIES_TEAM_NAMES[team], port + 2);
        let words: Vec<OsString> = match &self.teams[team] {
            TeamSpec::Command(command) => vec!["sh".into(), "-c".into(), command.into()],
            TeamSpec::Kickchain(model) => vec![
                self.kickchain.clone().into(),
                "team".into(),
                format!("--port={port}").into(),
                format!("--name={name}").into(),
                format!("--model={model}").into(),
            ],
        };
        Ok([
            format!(
                "export HOST=localhost PORT={port} COACH_PORT={coach_port} TEAM_NAME={name}\n(cd "
            )
            .into_bytes(),
            quote_words(&[std::env::current_dir()?.into()])?,
            b" && exec ".to_vec(),
            quote_words(&words)?,
            format!(") </dev/null >{side}.out 2>&1 || : >{side}.failed\n").into_bytes(),
        ]
        .concat())
    }
}

/// The first error that a process printed, or else its last line.
fn read_error_line(directory: &Path, program: &str) -> String {
    const MAX_CHARACTERS: usize = 200;
    let bytes = fs::read(directory.join(format!("{program}.out"))).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let line = text.lines().find(|line| line.contains("error:"));
    let line = line.or(text.trim_end().lines().next_back()).unwrap_or("no output");
    line.chars().filter(|character| !character.is_control()).take(MAX_CHARACTERS).collect()
}

/// Fails if the file system of `directory` has no room for the logs of one match.
fn check_free_space(directory: &Path) -> Result<(), FileError> {
    /// About the size of one uncompressed rcg and rcl.
    const MIN_FREE_BYTES: u128 = 32 << 20;
    let is_full = nix::sys::statvfs::statvfs(directory).is_ok_and(|usage| {
        u128::from(usage.blocks_available()) * u128::from(usage.fragment_size()) < MIN_FREE_BYTES
    });
    if is_full {
        Err(FileError::with_path(directory)(ErrorKind::StorageFull.into()))
    } else {
        Ok(())
    }
}

//! rcssserver's options and configuration files, and the files that `serve` writes.

use std::ffi::OsString;
use std::fs;
use std::net::UdpSocket;
use std::path::Path;
use std::process::{Child, Output, Stdio};

use kickchain::net::server::Settings;
use kickchain::protocol::log::RcgReader;
use kickchain::rules::ServerParams;
use proptest::prelude::*;

use crate::common::{build_command, read_stderr, seeded_config};

/// A server that needs no client to finish a match of 20 cycles.
const UNATTENDED_CONF: &str = "
    server::port = 0
    server::coach_port = 0
    server::olcoach_port = 0
    server::synch_mode = true
    server::auto_mode = true
    server::connect_wait = 1
    server::kick_off_wait = 1
    server::game_over_wait = 1
    server::half_time = 1
    server::game_log_dated = false
    server::text_log_dated = false
";

fn create_conf_directory(extra_conf: &str) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("server.conf"), [UNATTENDED_CONF, extra_conf].concat())
        .unwrap();
    directory
}

fn run_serve(directory: &Path, arguments: &str) -> Output {
    build_command(directory, &["serve"]).args(arguments.split(' ')).output().unwrap()
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Runs `serve` with `$HOME` set to `directory`, joins one player of team A, and starts the match
/// from a monitor. Returns when the server has exited.
fn serve_match_with_player(directory: &Path) {
    use std::io::BufRead;
    let mut command = build_command(directory, &["serve", "server::connect_wait=1200"]);
    command.arg("server::synch_timeout=1").env("HOME", directory);
    let mut server =
        KillOnDrop(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut lines =
        std::io::BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.find(|line| line.contains("listening")).expect("the server starts");
    let port: u16 = line.split([' ', ',']).find_map(|word| word.parse().ok()).unwrap();
    let [player, monitor] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    player.send_to(b"(init A (version 19))\0", ("127.0.0.1", port)).unwrap();
    for message in ["(dispinit version 4)\0", "(dispstart)\0"] {
        monitor.send_to(message.as_bytes(), ("127.0.0.1", port)).unwrap();
    }
    let messages: Vec<_> = lines.collect();
    assert!(server.0.wait().unwrap().success(), "{messages:?}");
}

fn split_arguments(text: &str) -> Vec<String> {
    text.split(' ').map(str::to_owned).collect()
}

#[test]
fn league_configuration_writes_version_5_under_the_home_directory_and_a_csv_row() {
    let directory = create_conf_directory(
        "server::version = '16.0.0'
         server::game_log_version = 5
         server::verbose = true
         server::fixed_teamname_l = 'LEFT'
         server::fixed_teamname_r = 'RIGHT'
         server::game_log_dir = '~/logs'
         server::text_log_dir = \"~/text logs/\"",
    );
    let path = directory.path();
    fs::write(path.join("CSVSaver.conf"), "CSVSaver::save = ON\nCSVSaver::filename = '~/all.csv'")
        .unwrap();
    for _ in 0..2 {
        serve_match_with_player(path);
    }
    let game_log = path.join("logs/A_0-vs-null.rcg");
    assert!(fs::read_to_string(&game_log).unwrap().starts_with("ULG5\n"));
    assert_eq!(RcgReader::open(&game_log).unwrap().last().unwrap().unwrap().time, 20);
    assert!(path.join("text logs/A_0-vs-null.rcl").exists());
    let results = fs::read_to_string(path.join("all.csv")).unwrap();
    let lines: Vec<_> = results.lines().collect();
    assert!(lines.len() == 3 && lines[0].starts_with("time, left team, right team,"), "{results}");
    assert!(lines[2].ends_with(r#", "A", NULL, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL"#));
}

#[test]
fn serve_accepts_dashes_and_spaced_assignments_before_its_own_flags() {
    let directory = create_conf_directory("");
    let arguments =
        "-server::half_time=2 --server::nr_normal_halfs = 3 server::stamina_capacity = -1 --seed 7";
    let output = run_serve(directory.path(), arguments);
    assert!(read_stderr(&output).contains("with seed 7"), "{}", read_stderr(&output));
    assert_eq!(String::from_utf8_lossy(&output.stdout), "nobody 0 - 0 nobody at time 60\n");
}

#[test]
fn normalization_changes_only_server_options() {
    for (arguments, expected) in [
        ("--include = a.conf -o x --player::pt_max =2", "include=a.conf -o x player::pt_max=2"),
        (
            "server::a= 1 server::b= server::c= --seed 1",
            "server::a=1 server::b= server::c= --seed 1",
        ),
        ("include --include - a = b cmd:a::b", "include --include - a = b cmd:a::b"),
    ] {
        let normalized = Settings::normalize_arguments(arguments.split(' ').map(OsString::from));
        assert_eq!(normalized, expected.split(' ').collect::<Vec<_>>());
    }
}

#[test]
fn outputs_never_replace_another_kind_of_file() {
    let directory = create_conf_directory("");
    let path = directory.path();
    let names = ["notes.rcg", "notes.rcl", "A_0-vs-null.rcg"];
    names.iter().for_each(|name| fs::write(path.join(name), "my notes\n").unwrap());
    for arguments in [
        "server::game_log_fixed=on server::game_log_fixed_name=notes",
        "server::text_log_fixed=on server::text_log_fixed_name=notes",
        "CSVSaver::save=on CSVSaver::filename=notes.rcg",
    ] {
        let output = run_serve(path, arguments);
        let message = read_stderr(&output);
        assert!(!output.status.success() && !message.contains("listening"), "{message}");
        assert!(message.contains("notes.rc"), "{message}");
    }
    serve_match_with_player(path);
    assert!(RcgReader::open(&path.join("A_0-vs-null-1.rcg")).is_ok());
    for name in names {
        assert_eq!(fs::read_to_string(path.join(name)).unwrap(), "my notes\n");
    }
}

#[test]
fn invalid_options_are_rejected_by_name() {
    let directory = create_conf_directory("");
    fs::write(directory.path().join("bad.conf"), "# note\r\rserver::keepaway = true\r").unwrap();
    fs::write(directory.path().join("range.conf"), "\nserver::ball_decay = 1").unwrap();
    fs::write(directory.path().join("loop.conf"), "include loop.conf").unwrap();
    for (arguments, expected) in [
        ("server::goal_width=-1", "server::goal_width must be between 0.1 and 68, not -1"),
        ("server::simulator_step=0", "server::simulator_step must be between 1 and"),
        ("player::player_types=0", "player::player_types must be between 1 and"),
        ("player::extra_stamina_delta_min=60", "delta_min must not exceed extra_stamina_delta_max"),
        ("server::wind_force=3", "server::wind_force is not implemented"),
        ("server::ball_dekay=1", "server::ball_dekay is not an option"),
        ("server::csv_saver=1", "server::csv_saver is not an option"),
        ("server::half_time=1.5", "server::half_time must be a whole number"),
        ("server::coach_port=70000", "server::coach_port must be a whole number"),
        ("server::ball_decay=NaN", "server::ball_decay must be a number"),
        ("server::verbose=maybe", "server::verbose must be true or false"),
        ("server::game_log_version=3", "server::game_log_version must be 4, 5 or 6"),
        ("server::synch_timeout=0", "server::synch_timeout must be at least 1"),
        ("server::game_log_dir=~ann/logs", "server::game_log_dir must be a path without ~USER"),
        ("server::fixed_teamname_l=a.b", "server::fixed_teamname_l must be up to 15"),
        ("server::fixed_teamname_l=A server::fixed_teamname_r=A", "must be different"),
        ("include=bad.conf", "bad.conf:3: server::keepaway is not implemented"),
        ("include=range.conf", "range.conf:2: server::ball_decay must be between"),
        ("include=loop.conf", "loop.conf:1: includes are limited"),
    ] {
        let output = run_serve(directory.path(), arguments);
        let message = read_stderr(&output);
        assert!(output.status.code() == Some(1) && message.contains(expected), "{message}");
    }
}

#[test]
fn quoted_values_may_contain_escaped_quotes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, r#"--server::team_l_start = 'start \'A B\' "c\d"'"#).unwrap();
    let mut settings = Settings::default();
    settings.apply_file(file.path()).unwrap();
    assert_eq!(settings.operation.team_l_start, r#"start 'A B' "c\d""#);
}

#[test]
fn match_options_accept_only_rules_of_play() {
    let directory = create_conf_directory("server::illegal_defense_number = 5");
    let conf_path = directory.path().join("server.conf");
    let parse = |text: &str| {
        let arguments = [vec![format!("include={}", conf_path.display())], split_arguments(text)];
        Settings::parse_match_options(ServerParams::default(), &arguments.concat())
    };
    let expected = ServerParams { half_time: 7, illegal_defense_number: 5, ..Default::default() };
    assert_eq!(parse("-server::half_time = 7").unwrap(), expected);
    for (text, message) in [
        ("server::port=1", "is not a rule of play"),
        ("server::half_time=-1", "at least one cycle"),
        ("server::goal_width=-1", "goal_width must be between"),
    ] {
        assert!(parse(text).unwrap_err().to_string().contains(message), "{text}");
    }
    fs::write(&conf_path, "player::subs_max = 5").unwrap();
    assert!(parse("server::half_time=7").unwrap_err().to_string().starts_with("player::subs_max"));
}

proptest! {
    #![proptest_config(seeded_config())]

    #[test]
    fn conf_file_is_applied_or_the_error_names_its_line(tail in "([ \n#/*='\"é]|server::port|7){0,8}") {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, format!("server::ball_decay = 0.5\n{tail}")).unwrap();
        let mut settings = Settings::default();
        if let Err(error) = settings.apply_file(file.path()) {
            let text = error.to_string();
            let line: usize = text.split(':').nth(1).unwrap().parse().unwrap();
            prop_assert!((2..=2 + tail.matches('\n').count()).contains(&line), "{}", text);
        } else {
            prop_assert_eq!(settings.server.ball_decay, 0.5);
        }
    }
}

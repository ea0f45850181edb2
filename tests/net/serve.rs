use std::fs;
use std::io::BufRead;
use std::process::Command;

use kickchain::protocol::log::{RcgReader, RclEvent, RclReader};
use kickchain::rules::PlayMode;
use nix::sys::signal::Signal;

use crate::support::{TestSocket, spawn_server, start_server};

#[test]
fn players_coach_trainer_and_monitor_are_served_in_real_time() {
    let directory = tempfile::tempdir().unwrap();
    let options =
        ["server::coach_w_referee=on", "server::fullstate_r=1", "server::game_log_dated=0"];
    let mut server = start_server(directory.path(), &options);
    let (port, trainer_port, coach_port) =
        (server.player_port, server.trainer_port, server.coach_port);
    let [mut goalie, mut old_player, mut rejected, mut monitor] = [port; 4].map(TestSocket::new);

    assert_eq!(
        goalie.send_request("(init A (version 19) (goalie))", "("),
        "(init l 1 before_kick_off)"
    );
    assert!(goalie.receive_text().contains("(synch_mode 0)"));
    assert!(goalie.wait_for("(sense_body").contains("focus_point"));
    goalie.send_request("(init A (version 19))", "(error only_init");
    goalie.send_request("(clang (ver 7 8))(nonsense)", "(error illegal_command_form)");
    old_player.send_request("(init B (version 15))", "(init r 1");
    assert!(!old_player.wait_for("(server_param").contains("noise_rate"));
    assert!(!old_player.wait_for("(player_type").contains("far_length"));
    assert!(!old_player.wait_for("(sense_body").contains("focus_point"));
    assert!(
        old_player
            .receive_text()
            .contains("((p l 1 g 0) -3 -37 0 0 0 0 (stamina 8000 1 1 130600))")
    );
    rejected.send_request("(init C (version 18))", "(error no_more_team)");
    rejected.send_request("(init A (version 6))", "(error illegal_client_version)");
    rejected.send_request(&"(".repeat(9000), "(error unknown_command)");

    TestSocket::new(coach_port).send_request("(init A (version 18))", "(init l ok)");
    let mut coach = TestSocket::new(coach_port);
    coach.send_request("(init A (version 18))", "(init l ok)");
    coach.send_request("(change_player_type 1 3)", "(ok change_player_type 1 3)");
    coach.send_request("(team_names)", "(ok team_names (team l A) (team r B))");
    coach.send_request("(say (freeform \"go\"))", "(ok say)");
    goalie.wait_for("(hear 0 online_coach_left (freeform \"go\"))");
    old_player.send_text("(say hi)");
    coach.wait_for("(hear 0 (p \"B\" 1) \"hi\")");

    let mut trainer = TestSocket::new(trainer_port);
    trainer.send_request("(init (version 19))", "(init ok)");
    trainer.send_request("(ear on)", "(ok ear on)");
    monitor.send_request(
        "(dispinit version 4)",
        "(show 0 (pm 1) (tm A B 0 0) ((b) 0 0 0 0) ((l 1) 3 0x9",
    );
    monitor.send_text("(dispstart)");
    trainer.wait_for("(hear referee 0 kick_off_l)");
    trainer.send_request("(change_mode play_on)", "(ok change_mode)");
    trainer.send_request("(move (player B 1) 10 -5 90)", "(ok move)");
    assert!(trainer.send_request("(look)", "(ok look").contains("((p \"B\" 1) 10 -5 0 0 90 0)"));
    trainer.send_request("(move (ball) 51 0 0 2 0)", "(ok move)");
    assert!(
        std::iter::repeat_with(|| trainer.wait_for("(hear")).any(|it| it.ends_with("goal_l_1)"))
    );
    goalie.send_text("(bye)");
    TestSocket::new(port).send_request("(reconnect A 1)", "(reconnect l");

    assert!(server.process.stop_with(Signal::SIGTERM));
    let reader = RcgReader::open(&directory.path().join("A_1-vs-B_0.rcg")).unwrap();
    assert_eq!(reader.last().unwrap().unwrap().score, [1, 0]);
}

#[test]
fn unresponsive_client_does_not_stop_a_synchronous_match() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(
        directory.path().join("short.conf"),
        "\u{feff}/* Two\r\nlines */ server::version = '19.0.0'\r\n# note\r\nserver::half_time = 10\r\n\
         server::nr_extra_halfs=0 // none\r\nserver::penalty_shoot_outs = false\r\n\
         server::auto_mode = true\r\nserver::connect_wait = 2000000\r\nserver::wind_force = 0\r\n\
         server::text_log_fixed = true\r\nserver::text_log_fixed_name = 'a b'\r\n\
         server::game_log_fixed = true\r\nserver::game_log_compression = 1\r\n",
    )
    .unwrap();
    let mut server = start_server(
        directory.path(),
        &["include=short.conf", "server::synch_mode=true", "server::synch_timeout=100"],
    );
    let [mut unresponsive, mut responsive, mut monitor] =
        [server.player_port; 3].map(TestSocket::new);
    unresponsive.send_request("(init Dead (version 19))", "(init l");
    let mut lines = server.stderr.take().unwrap().lines().map(Result::unwrap);
    assert!(lines.by_ref().filter(|line| line.contains("missed a cycle")).nth(20).is_some());
    responsive.send_request("(init Live (version 19))", "(init r");
    assert!(
        monitor.send_request("(dispinit version -1)", "{\"show\"").contains("\"name\":\"Live\"")
    );
    monitor.send_text("(dispstart)");
    monitor.send_text("(dispbye)");
    loop {
        match &*responsive.receive_text() {
            "(think)" => responsive.send_text("(turn 10)(done)"),
            "(hear 200 referee time_over)" => break responsive.send_text("(bye)"),
            _ => {}
        }
    }
    assert!(server.process.0.wait().unwrap().success());
    let last = RcgReader::open(&directory.path().join("rcssserver.rcg.gz")).unwrap().last();
    assert_eq!(last.unwrap().unwrap().mode, PlayMode::TimeOver);
    let turns = RclReader::open(&directory.path().join("a b.rcl")).unwrap().map(Result::unwrap).filter(
        |entry| matches!(&entry.event, RclEvent::Received { text, .. } if text == "(turn 10)(done)"),
    );
    assert!(turns.count() >= 100);
}

#[test]
fn client_is_awaited_again_after_a_timeout() {
    let directory = tempfile::tempdir().unwrap();
    let options = ["server::synch_mode=true", "server::synch_timeout=1"];
    let mut server = start_server(directory.path(), &options);
    let _silent = TestSocket::connect_client(server.player_port, "A (version 19)");
    let lines = server.stderr.take().unwrap().lines().map(Result::unwrap);
    let timeouts: Vec<_> = lines.filter(|line| line.contains("missed")).take(3).collect();
    assert_eq!(timeouts, ["A_1 missed a cycle at time 0"; 3]);
}

/// A client that shares a thread with its teammates depends on this order, as on rcssserver.
#[test]
fn think_follows_the_sensor_messages_of_all_players() {
    let directory = tempfile::tempdir().unwrap();
    let options = ["server::synch_mode=true", "server::synch_timeout=60000"];
    let server = start_server(directory.path(), &options);
    let mut first = TestSocket::connect_client(server.player_port, "A (version 19)");
    first.wait_for("(think)");
    let mut second = TestSocket::connect_client(server.player_port, "A (version 19)");
    second.wait_for("(ok synch_see)");
    first.run_cycle("");
    second.socket.set_nonblocking(true).unwrap();
    assert!(second.receive_text().starts_with("(sense_body"));
}

#[test]
fn closed_stderr_does_not_stop_the_server() {
    let directory = tempfile::tempdir().unwrap();
    let mut server = start_server(directory.path(), &["server::game_log_dated=false"]);
    server.stderr = None;
    TestSocket::connect_client(server.player_port, "A (version 19)").wait_for("(sense_body");
    assert!(server.process.stop_with(Signal::SIGTERM));
    assert!(directory.path().join("A_0-vs-null.rcg").exists());
}

#[test]
fn sighup_saves_the_logs_and_terminates_the_teams() {
    let directory = tempfile::tempdir().unwrap();
    let options = [
        "server::game_log_dated=false",
        "server::text_log_dated=false",
        "server::team_l_start=echo started >&2; exec sleep 600",
    ];
    let mut server = start_server(directory.path(), &options);
    let mut lines = server.stderr.take().unwrap().lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "started"));
    TestSocket::connect_client(server.player_port, "A (version 19)").wait_for("(sense_body");
    assert!(server.process.stop_with(Signal::SIGHUP));
    // The team inherited stderr, so the pipe reaches its end only after the team has exited.
    assert_eq!(lines.filter(|line| line.starts_with("saved")).count(), 2);
    for name in ["A_0-vs-null.rcg", "A_0-vs-null.rcl"] {
        assert!(directory.path().join(name).exists(), "{name}");
    }
}

#[test]
fn sighup_is_ignored_under_nohup() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_kickchain"));
    command.current_dir(directory.path()).env("RCSS_CONF_DIR", directory.path());
    let mut server = spawn_server(command, &[]);
    server.process.send_signal(Signal::SIGHUP);
    let mut player = TestSocket::connect_client(server.player_port, "A (version 19)");
    for _ in 0..2 {
        player.wait_for("(sense_body");
    }
    assert!(server.process.stop_with(Signal::SIGTERM));
}

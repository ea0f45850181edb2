//! The commands of coaches, the trainer and monitors.

use tempfile::TempDir;

use crate::support::{TestServer, TestSocket, start_server};

/// Starts a synchronous server with one player of team A. That player never sends `(done)`, so the
/// simulation does not advance.
fn start_paused_server(options: &[&str]) -> (TempDir, TestServer, TestSocket) {
    let directory = tempfile::tempdir().unwrap();
    let pause = ["server::synch_mode=true", "server::synch_timeout=60000"];
    let server = start_server(directory.path(), &[&pause, options].concat());
    let mut player = TestSocket::connect_client(server.player_port, "A (version 19) (goalie)");
    player.wait_for("(think)");
    (directory, server, player)
}

fn connect_monitor(server: &TestServer, protocol_version: i32) -> TestSocket {
    let mut monitor = TestSocket::new(server.player_port);
    monitor.send_request(&format!("(dispinit version {protocol_version})"), "");
    monitor
}

#[test]
fn monitor_sends_trainer_commands_in_coach_mode() {
    let (_directory, server, mut player) = start_paused_server(&["server::coach=true"]);
    let mut monitor = connect_monitor(&server, 4);
    for (command, expected_reply) in [
        ("(start)", "(ok start)"),
        ("(change_mode play_on)", "(ok change_mode)"),
        ("(change_mode tea_break)", "(error illegal_mode)"),
        ("(move (ball) 60 0)", "(ok move)"),
        ("(check_ball)", "(ok check_ball 0 goal_r)"),
        ("(recover)", "(ok recover)"),
        ("(change_player_type A 1 4)", "(ok change_player_type A 1 4)"),
        ("(change_player_type A 2 4)", "(warning no_such_player)"),
        ("(look)", "(error illegal_command_form)"),
        ("(dispcard 1 1 green)", "(error illegal_command_form)"),
    ] {
        assert_eq!(
            monitor.send_request(command, "(msg"),
            format!("(msg 0 1 \"{expected_reply}\")")
        );
    }
    player.wait_for("(hear 0 referee play_on)");
    player.wait_for("(change_player_type 1 4)");
    assert_eq!(
        connect_monitor(&server, -1).send_request("(recover)", "{\"msg\""),
        r#"{"msg":{"board":1,"message":"(ok recover)","time":0}}"#
    );
}

#[test]
fn monitor_sends_only_referee_commands_without_coach_mode() {
    let (_directory, server, mut player) = start_paused_server(&[]);
    let mut monitor = connect_monitor(&server, 4);
    assert_eq!(
        monitor.send_request("(start)", "(msg"),
        "(msg 0 1 \"(error illegal_command_form)\")"
    );
    monitor.send_text("(dispplayer 1 1 -160 80 90)");
    monitor.send_text("(dispfoul 480 0 -1)");
    player.wait_for("(hear 0 referee free_kick_r)");
    let mut coach = TestSocket::connect_client(server.coach_port, "A (version 19)");
    let text = coach.send_request("(look)", "(ok look");
    assert!(text.ends_with("((b) 30 0 0 0) ((p \"A\" 1 goalie) -10 5 0 0 90 0))"), "{text}");
    for _ in 0..2 {
        monitor.send_text("(dispcard 1 1 yellow)");
        coach.wait_for("(hear 0 referee yellow_card_l_1)");
    }
    assert_eq!(coach.receive_text(), "(hear 0 referee red_card_l_1)");
}

#[test]
fn coach_is_told_the_coach_language_versions() {
    let (_directory, server, mut goalie) = start_paused_server(&[]);
    goalie.send_request("(clang (ver 7 8))", "(ok clang");
    let mut coach = TestSocket::connect_client(server.coach_port, "A (version 8)");
    assert_eq!(coach.wait_for("(clang"), "(clang (ver (p \"A\" 1 goalie) 7 8))");
    TestSocket::connect_client(server.player_port, "A (version 19)").send_text("(clang (ver 8 8))");
    assert_eq!(coach.receive_text(), "(clang (ver (p \"A\" 2) 8 8))");
}

#[test]
fn substitution_of_a_missing_player_gets_a_warning() {
    let (_directory, server, _player) = start_paused_server(&["server::coach=true"]);
    let mut coach = TestSocket::connect_client(server.coach_port, "A (version 19)");
    let mut trainer = TestSocket::connect_client(server.trainer_port, "(version 19)");
    for (client, team_name) in [(&mut coach, ""), (&mut trainer, "A ")] {
        client.send_request("(team_names)", "(ok team_names");
        for (arguments, expected_reply) in [
            ("2 1", "(warning no_such_player)"),
            ("12 1", "(warning no_such_player)"),
            ("0 1", "(warning no_such_player)"),
            ("1 18", "(error out_of_range_player_type)"),
            ("1 -1", "(error out_of_range_player_type)"),
        ] {
            let command = format!("(change_player_type {team_name}{arguments})");
            assert_eq!(client.send_request(&command, ""), expected_reply, "{command}");
        }
    }
}

#[test]
fn change_mode_accepts_the_modes_that_the_referee_never_calls() {
    let (_directory, server, mut player) = start_paused_server(&["server::coach=true"]);
    let mut trainer = TestSocket::connect_client(server.trainer_port, "(version 7)");
    trainer.send_request("(team_names)", "(ok team_names");
    let modes = "penalty_kick_l first_half_over pause human_judge foul_push_r \
                 foul_multiple_attack_l foul_ballout_r";
    for mode in modes.split(' ') {
        assert_eq!(trainer.send_request(&format!("(change_mode {mode})"), ""), "(ok change_mode)");
        assert_eq!(player.receive_text(), format!("(hear 0 referee {mode})"));
    }
}

#[test]
fn opponents_see_the_fixed_team_name() {
    let options = ["server::fixed_teamname_l=L", "server::fixed_teamname_r=R", "server::coach=on"];
    let (_directory, server, player) = start_paused_server(&options);
    let reply = TestSocket::new(server.player_port).send_request("(init R (version 19))", "");
    assert_eq!(reply, "(error conflict_with_fixed_teamname)");
    let _opponent = TestSocket::connect_client(server.player_port, "B (version 19)");
    let mut coach = TestSocket::connect_client(server.coach_port, "B (version 19)");
    assert_eq!(coach.send_request("(team_names)", "(ok"), "(ok team_names (team l L) (team r B))");
    assert!(coach.send_request("(look)", "(ok").contains("(p \"L\" 1 goalie)"));
    player.send_text("(say hi)");
    assert_eq!(coach.receive_text(), "(hear 0 (p \"L\" 1 goalie) \"hi\")");
    let mut trainer = TestSocket::connect_client(server.trainer_port, "(version 19)");
    assert_eq!(
        trainer.send_request("(team_names)", "(ok"),
        "(ok team_names (team l A) (team r B))"
    );
}

//! Protocols 7 to 17. The expected messages are those that rcssserver 19 sends.

use kickchain::protocol::wire::Request;
use kickchain::protocol::{Command, Percept, ViewQuality, Wire};
use kickchain::rules::Side;
use tempfile::TempDir;

use crate::support::{TestServer, TestSocket, start_server};

/// Starts a synchronous server that waits for `(done)` for as long as a test can take.
fn start_synchronous_server() -> (TempDir, TestServer) {
    let directory = tempfile::tempdir().unwrap();
    let options = [
        "server::synch_mode=true",
        "server::synch_timeout=60000",
        "server::fullstate_l=true",
        "server::coach_w_referee=true",
    ];
    let server = start_server(directory.path(), &options);
    (directory, server)
}

fn create_codec(protocol_version: u32) -> Wire {
    Wire { protocol_version, ..Wire::new(Side::Left, "A", "B") }
}

/// Parses `text` as protocol 19, and formats it with `codec`.
fn convert_message(text: &str, codec: &Wire) -> String {
    codec.format_percept(&create_codec(19).read_percept(text).unwrap())
}

fn count_observations(player: &mut TestSocket, commands: &str, cycle_count: usize) -> usize {
    // The first cycle applies the commands, and is not counted.
    player.run_cycle(commands);
    let messages = (0..cycle_count).flat_map(|_| player.run_cycle(""));
    messages.filter(|text| text.starts_with("(see ")).count()
}

#[test]
fn protocol_7_gets_positional_parameters() {
    let (_directory, server) = start_synchronous_server();
    let mut player = TestSocket::connect_client(server.player_port, "A (version 7)");
    assert_eq!(
        player.receive_text(),
        "(server_param 14.02 5 0.3 0.4 0.1 60 1.05 1 8000 45 1 0.3 0.5 0.002 1 0.3 0.6 0.005 0.6 \
         0.01 0.1 0 1 1 1 1 0.085 0.94 0.05 0.2 3 2.7 0.006 0.027 0.7 2 1.7 100 -100 180 -180 180 \
         -180 90 -90 90 3 0 0 0 0 1.085 1.2 1 1 2 1 2.5 0 0 128 128 300 1 1 1 1 50 1 3000 100 150 \
         10 100 300 10 1 1 1 5 1 1 1 9.15 50 0.1 0.01 -1 -1 -1 -1 -1 -1 -1 0 1 0 100 0 0 1 0 100)"
    );
    assert_eq!(
        player.receive_text(),
        "(player_param 18 3 1 0 0 0 -0.1 0.1 25 0 0 -100 -0.1 0.1 1 0 50 -0.004 -0.004)"
    );
    assert_eq!(player.receive_text(), "(player_type 0 1.05 45 0.4 5 0.006 0.3 0.7 0.1 50 1 0.6)");
    assert_eq!(
        player.wait_for("(fullstate"),
        "(fullstate 0 (pmode before_kick_off) (vmode high normal) (score 0 0) (ball 0 0 0 0) \
         (l_1 -3 -37 0 0 0 0 8000 1 1))"
    );
}

#[test]
fn each_protocol_gets_only_its_own_parameters() {
    let (_directory, server) = start_synchronous_server();
    for (version, expected_counts) in [
        (8, [131, 23, 12]),
        (12, [163, 24, 12]),
        (13, [172, 24, 12]),
        (14, [177, 29, 15]),
        (15, [178, 29, 15]),
    ] {
        let arguments = format!("A (version {version})");
        let mut player = TestSocket::connect_client(server.player_port, &arguments);
        let mut coach = TestSocket::connect_client(server.coach_port, &arguments);
        let mut trainer = TestSocket::connect_client(server.trainer_port, &arguments[2..]);
        for client in [&mut player, &mut coach, &mut trainer] {
            let counts = [(); 3].map(|()| client.receive_text().matches('(').count() - 1);
            assert_eq!(counts, expected_counts, "protocol {version}");
        }
    }
}

#[test]
fn fullstate_has_the_fields_of_each_protocol() {
    for (version, expected_player) in [
        (8, "((p l 1 g) -3 -37 0 0 0 0 (stamina 8000 1 1)))"),
        (13, "((p l 1 g) -3 -37 0 0 0 0 (stamina 8000 1 1 130600)))"),
        (14, "((p l 1 g 0) -3 -37 0 0 0 0 (stamina 8000 1 1 130600)))"),
    ] {
        let (_directory, server) = start_synchronous_server();
        let arguments = format!("A (version {version}) (goalie)");
        let text =
            TestSocket::connect_client(server.player_port, &arguments).wait_for("(fullstate");
        assert!(text.ends_with(&format!("(score 0 0) ((b) 0 0 0 0) {expected_player}")), "{text}");
    }
}

#[test]
fn sense_body_has_the_fields_of_each_protocol() {
    let counts = "(speed 0 0) (head_angle 0) (kick 0) (dash 0) (turn 0) (say 0) (turn_neck 0) \
                  (catch 0) (move 0) (change_view 0)";
    let arm = " (arm (movable 0) (expires 0) (target 0 0) (count 0)) (focus (target none) \
               (count 0)) (tackle (expires 0) (count 0))";
    for (version, capacity, suffix) in [
        (7, "", String::new()),
        (11, "", arm.to_owned()),
        (12, "", format!("{arm} (collision none)")),
        (13, " 9", format!("{arm} (collision none)")),
        (14, " 9", format!("{arm} (collision none) (foul (charged 0) (card none))")),
    ] {
        assert_eq!(
            convert_message("(sense_body 3 (stamina 8000 1 9))", &create_codec(version)),
            format!(
                "(sense_body 3 (view_mode high normal) (stamina 8000 1{capacity}) {counts}{suffix})"
            )
        );
    }
}

#[test]
fn player_flags_depend_on_the_protocol() {
    let see = |first, second| format!("(see 1 ((p \"A\") 40 3{first}) ((p \"B\") 9 1{second}))");
    let see_global = |first, second| {
        format!(
            "(see_global 1 ((g r) 52.5 0) ((g l) -52.5 0) ((b) 0 0 0 0) \
             ((p \"A\" 1) 1 2 0 0 0 0{first}) ((p \"B\" 1) 3 4 0 0 0 0{second}))"
        )
    };
    for (version, kicker, tackler, cautioned_tackler) in [
        (7, "", "", ""),
        (8, " 20", " t", " t"),
        (13, " 20 k", " t", " t"),
        (14, " 20 k", " t", " t y"),
    ] {
        let codec = create_codec(version);
        assert_eq!(convert_message(&see(" 20 k", " t"), &codec), see(kicker, tackler));
        assert_eq!(
            convert_message(&see_global(" 20 k", " t y"), &codec),
            see_global(kicker, cautioned_tackler)
        );
    }
}

#[test]
fn low_quality_has_only_directions() {
    let codec = Wire { view_quality: ViewQuality::Low, ..create_codec(9) };
    let text = "(see 5 ((f c) 10 4 0 0) ((b) 1 -7 0 0) ((p \"B\" 1 goalie) 11 -1 0 0 180 180 t) \
                ((l r) 53.5 90))";
    assert_eq!(
        convert_message(text, &codec),
        "(see 5 ((f c) 4) ((b) -7) ((p \"B\" 1 goalie) -1) ((l r) 90))"
    );
}

#[test]
fn asynchronous_vision_period_follows_width_and_quality_until_synch_see() {
    let (_directory, server) = start_synchronous_server();
    let mut player = TestSocket::connect_client(server.player_port, "A (version 15)");
    let mut handshake = std::iter::repeat_with(|| player.receive_text());
    assert_eq!(handshake.find(|it| it.starts_with("(ok") || it == "(think)").unwrap(), "(think)");
    // Three cycles are 300 ms.
    for (commands, expected_count) in [
        ("(move -10 0)", 2),
        ("(change_view narrow high)", 4),
        ("(change_view narrow low)", 8),
        ("(change_view wide low)", 2),
        ("(change_view wide)", 1),
        ("(change_view narrow low)(synch_see)", 3),
        ("(change_view wide low)", 3),
        ("(change_view wide high)", 1),
    ] {
        assert_eq!(count_observations(&mut player, commands, 3), expected_count, "{commands}");
    }
}

#[test]
fn asynchronous_vision_has_its_own_view_angles_in_real_time() {
    let directory = tempfile::tempdir().unwrap();
    let server = start_server(directory.path(), &[]);
    let mut player = TestSocket::connect_client(server.player_port, "A (version 9.3)");
    player.send_request("(move -10 0)(score)", "(score");
    // From (-10, 0), these flags are at -44 and -50 degrees: the normal view is 90 degrees wide.
    let text = player.wait_for("(see");
    assert!(text.contains("((f t r 30) 55.7 -44)") && !text.contains("(f t r 20)"), "{text}");
    player.send_request("(change_view narrow low)(score)", "(score");
    assert_eq!(
        player.wait_for("(see"),
        "(see 0 ((f c) 0) ((f g r b) 6) ((g r) 0) ((f g r t) -6) ((f p r c) 0) ((f r 0) 0) \
         ((f r t 10) -8) ((f r t 20) -17) ((f r b 10) 8) ((f r b 20) 17) ((b) 0) ((l r) 90))"
    );
    assert!(player.wait_for("(sense_body").contains("(view_mode low narrow)"));
}

#[test]
fn protocol_7_hears_one_message_per_team_at_once() {
    let (_directory, server) = start_synchronous_server();
    let mut listener = TestSocket::connect_client(server.player_port, "A (version 7)");
    listener.wait_for("(think)");
    let mut speaker = TestSocket::connect_client(server.player_port, "A (version 8)");
    speaker.send_request("(say \"one\")(say \"two\")(score)", "(score");
    let messages = listener.run_cycle("(say \"own\")");
    let heard: Vec<_> = messages.iter().filter(|text| text.starts_with("(hear")).collect();
    assert_eq!(heard, ["(hear 0 180 \"one\")", "(hear 0 self \"own\")"]);
    assert_eq!(messages[0], *heard[0]);
    assert_eq!(speaker.wait_for("(hear 0 0"), "(hear 0 0 our 1 \"own\")");
}

#[test]
fn tackle_argument_is_a_power_before_protocol_12() {
    let parse = |version| create_codec(version).read_requests("(tackle 90)").collect::<Vec<_>>();
    assert_eq!(parse(11), [Request::PowerTackle { power: 90.0, foul: false }]);
    assert_eq!(parse(12), [Request::Command(Command::Tackle { direction: 90.0, foul: false })]);

    let (_directory, server) = start_synchronous_server();
    let mut player = TestSocket::connect_client(server.player_port, "A (version 11)");
    player.wait_for("(think)");
    let mut trainer = TestSocket::connect_client(server.trainer_port, "(version 11)");
    for command in ["(change_mode play_on)", "(move (player A 1) -0.4 0 0)"] {
        trainer.send_request(command, "(ok");
    }
    player.run_cycle("(tackle 90)");
    let text = trainer.send_request("(look)", "(ok look").replace("ok look", "see_global");
    let Some(Percept::GlobalVisual(state)) = create_codec(19).read_percept(&text) else {
        panic!("{text}")
    };
    let velocity = state.ball.velocity;
    assert!(velocity.x > 1.8 && velocity.y.abs() < 0.5, "{text}");
}

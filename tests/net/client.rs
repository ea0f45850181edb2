use std::sync::mpsc;
use std::thread;

use kickchain::net::client::{self, ClientError, Options, Role};
use kickchain::protocol::{BodySense, Command, Participant, Percept, Wire};
use kickchain::rules::{PlayerParams, ServerParams, Side, UniformNumber};
use nix::sys::signal::Signal;

use crate::common::{build_command, read_stderr};
use crate::support::{ChildGuard, TestSocket};

/// Turns by the time of its last `sense_body`, or panics.
struct StubAgent {
    time: u32,
    panics: bool,
    joined: mpsc::Sender<Percept>,
}

impl Participant for StubAgent {
    fn handle_percept(&mut self, percept: &Percept) {
        match percept {
            Percept::Body(body) => self.time = body.time,
            Percept::Joined { .. } => self.joined.send(percept.clone()).unwrap(),
            _ => {}
        }
    }

    fn expects_visual_observation(&self) -> bool {
        false
    }

    fn select_commands(&mut self) -> Vec<Command> {
        assert!(!self.panics, "intentional panic");
        vec![Command::Turn { moment: self.time.into() }]
    }
}

fn send_percept(connection: &TestSocket, percept: Percept) {
    connection.send_text(&Wire::new(Side::Right, "", "").format_percept(&percept));
}

/// Replies to `init` or `reconnect` from a new port, as rcssserver does.
fn accept_client(
    listener: &mut TestSocket,
    expected_request: &str,
    reply: Option<&str>,
) -> TestSocket {
    listener.wait_for(expected_request);
    let connection = TestSocket::new(listener.peer.port());
    reply.into_iter().for_each(|reply| connection.send_text(reply));
    send_percept(&connection, Percept::ServerParams(ServerParams::default().into()));
    send_percept(
        &connection,
        Percept::PlayerParams(PlayerParams { player_types: 1, ..Default::default() }.into()),
    );
    send_percept(&connection, Percept::PlayerType(Box::default()));
    connection
}

fn send_cycle(connection: &TestSocket, time: u32) {
    send_percept(connection, Percept::Body(BodySense { time, ..Default::default() }));
    send_percept(connection, Percept::Think);
}

#[test]
fn player_survives_lost_replies_malformed_messages_and_teammate_panics() {
    let mut listener = TestSocket::new(0);
    let options =
        Options { host: "127.0.0.1".into(), port: listener.get_local_port(), ..Options::default() };
    let (joined, join_receiver) = mpsc::channel();
    let team = thread::spawn(move || {
        let create_member = |number, panics| {
            (
                Role::Player(UniformNumber::new(number).unwrap()),
                StubAgent { time: 0, panics, joined: joined.clone() },
            )
        };
        client::run_team(&options, vec![create_member(2, false), create_member(1, true)])
    });
    let mut goalie = accept_client(
        &mut listener,
        "(init Kickchain (version 19) (goalie))",
        Some("(init r 1 before_kick_off)"),
    );
    accept_client(&mut listener, "(init Kickchain (version 19))", None).wait_for("(bye)");
    let mut defender = accept_client(
        &mut listener,
        "(reconnect Kickchain 2)",
        Some("(reconnect r before_kick_off)"),
    );
    let uniform_numbers = join_receiver.iter().take(2).map(|percept| match percept {
        Percept::Joined { side: Side::Right, uniform_number: Some(uniform_number), .. } => {
            uniform_number.to_number()
        }
        other => panic!("{other:?}"),
    });
    assert_eq!(uniform_numbers.collect::<Vec<_>>(), [1, 2]);
    for time in 1..=20 {
        if time <= 10 {
            send_cycle(&goalie, time);
            goalie.wait_for("(done)");
        }
        defender.socket.send_to(b"(see 1 ((\xff", defender.peer).unwrap();
        send_percept(&defender, Percept::Body(BodySense { time: time - 1, ..Default::default() }));
        send_cycle(&defender, time);
        assert!(defender.wait_for(&format!("(turn {time}.0)")).ends_with("(done)"));
    }
    goalie.wait_for("(bye)");
    // The client's last datagram must not reach this port after another test has reused it.
    defender.socket.connect(listener.socket.local_addr().unwrap()).unwrap();
    assert!(matches!(
        team.join().unwrap(),
        Err(ClientError::Panicked(Role::Player(UniformNumber::FIRST)))
    ));
}

#[test]
fn team_sends_bye_on_sigterm() {
    let directory = tempfile::tempdir().unwrap();
    let mut listener = TestSocket::new(0);
    let arguments = ["team", "--player", "1", "--port", &listener.get_local_port().to_string()];
    let mut team = ChildGuard(build_command(directory.path(), &arguments).spawn().unwrap());
    let mut goalie = accept_client(&mut listener, "(init", Some("(init l 1 before_kick_off)"));
    send_cycle(&goalie, 0);
    goalie.receive_text();
    assert!(team.stop_with(Signal::SIGTERM));
    goalie.wait_for("(bye)");
}

#[test]
fn restarted_player_reconnects_at_next_stoppage() {
    let directory = tempfile::tempdir().unwrap();
    let mut listener = TestSocket::new(0);
    let arguments = ["team", "--player", "7", "--port", &listener.get_local_port().to_string()];
    let _player = ChildGuard(build_command(directory.path(), &arguments).spawn().unwrap());
    listener.wait_for("(init");
    listener.send_text("(error cannot_init_while_playon)");
    for _ in 0..12 {
        listener.wait_for("(reconnect Kickchain 7)");
        listener.send_text("(error cannot_reconnect_while_playon)");
    }
    let mut defender =
        accept_client(&mut listener, "(reconnect Kickchain 7)", Some("(reconnect l kick_in_r)"));
    send_cycle(&defender, 900);
    let commands = defender.receive_text();
    assert!(commands.contains("(gaussian_see)") && commands.ends_with("(done)"), "{commands}");
}

#[test]
fn coach_stays_connected_without_parameter_messages() {
    let directory = tempfile::tempdir().unwrap();
    let mut listener = TestSocket::new(0);
    let arguments =
        ["team", "--player", "12", "--coach-port", &listener.get_local_port().to_string()];
    let _coach = ChildGuard(build_command(directory.path(), &arguments).spawn().unwrap());
    listener.wait_for("(init Kickchain (version 19))");
    let mut connection = TestSocket::new(listener.peer.port());
    connection.send_text("(init l ok)");
    assert_eq!(connection.receive_text(), "(eye on)");
}

#[test]
fn unresponsive_port_is_reported() {
    let directory = tempfile::tempdir().unwrap();
    let silent = TestSocket::new(0);
    let arguments = ["team", "--port", &silent.get_local_port().to_string()];
    let output = build_command(directory.path(), &arguments).output().unwrap();
    assert!(!output.status.success());
    assert!(
        read_stderr(&output).contains("no server answers at 127.0.0.1"),
        "{}",
        read_stderr(&output)
    );
}

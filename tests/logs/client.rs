//! The diagnostics of `kickchain team`, against a mock server.

use std::net::{SocketAddr, UdpSocket};
use std::process::{Child, Stdio};
use std::time::Duration;

use kickchain::protocol::{BodySense, Percept, Wire};
use kickchain::rules::Side;

use crate::common::{build_command, read_stderr};

struct MockServer {
    socket: UdpSocket,
    client: Child,
}

impl MockServer {
    /// Starts `kickchain team --player PLAYER` against a new socket.
    fn start_client(player: &str) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let port = socket.local_addr().unwrap().port().to_string();
        let arguments = ["team", "--host", "127.0.0.1", "--port", &port, "--player", player];
        let mut command = build_command(&std::env::temp_dir(), &arguments);
        Self { socket, client: command.stderr(Stdio::piped()).spawn().unwrap() }
    }

    /// Receives until a datagram contains `expected`. Returns its sender and text.
    fn wait_for_message(&self, expected: &str) -> (SocketAddr, String) {
        let mut buffer = [0; 8192];
        loop {
            let (length, sender) = self.socket.recv_from(&mut buffer).unwrap();
            let text = String::from_utf8_lossy(&buffer[..length]);
            if text.contains(expected) {
                return (sender, text.into_owned());
            }
        }
    }

    fn accept_client(&self, init: &str, server_parameters: &str) {
        self.socket.connect(self.wait_for_message("(init").0).unwrap();
        let parameters = format!("(server_param (synch_mode 1){server_parameters})");
        self.send_messages(&[init, &parameters, "(player_param (player_types 1))"]);
        self.send_messages(&["(player_type (id 0))"]);
    }

    fn send_messages(&self, messages: &[&str]) {
        for message in messages {
            self.socket.send(message.as_bytes()).unwrap();
        }
    }

    /// Makes the socket reject the client, as a closed port does, while keeping the port reserved.
    fn collect_stderr(self) -> String {
        self.socket.connect(self.socket.local_addr().unwrap()).unwrap();
        read_stderr(&self.client.wait_with_output().unwrap())
    }
}

#[test]
fn team_reports_its_progress() {
    let server = MockServer::start_client("2");
    server.wait_for_message("(init");
    server.accept_client("(init r 3 before_kick_off)", "");
    server.send_messages(&[
        "(hear 0 referee kick_off_l)",
        "(hear 7 referee goal_r_1)",
        "(hear 9 referee time_over)",
        "(think)",
    ]);
    server.wait_for_message("(done)");
    let stderr = server.collect_stderr();
    let expected_lines = [
        "for a server at 127.0.0.1",
        "player 2 joined out of order, and is player 3",
        "as Kickchain, right side: player 3",
        "cycle 0: kick-off for the opponent",
        "cycle 7: goal for us, 1-0",
        "cycle 9: time over, 1-0",
        "disconnected",
    ];
    assert!(expected_lines.iter().all(|line| stderr.contains(line)), "{stderr}");
}

#[test]
fn out_of_range_server_parameter_is_an_error() {
    let server = MockServer::start_client("1");
    server.accept_client("(init l 1 before_kick_off)", "(goal_width -1)");
    server.wait_for_message("(bye)");
    let stderr = server.collect_stderr();
    assert!(stderr.contains("invalid parameter from the server: goal_width"), "{stderr}");
}

/// The `move` command before kick-off of `--player PLAYER`, if it is assigned `uniform_number`.
fn get_initial_move(player: &str, uniform_number: u8) -> String {
    let server = MockServer::start_client(player);
    server.accept_client(&format!("(init l {uniform_number} before_kick_off)"), "");
    let body = Wire::new(Side::Left, "", "").format_percept(&Percept::Body(BodySense::default()));
    server.send_messages(&[&body, "(think)"]);
    let (_, commands) = server.wait_for_message("(move");
    server.collect_stderr();
    commands.split_once(')').unwrap().0.to_owned()
}

#[test]
fn goalie_with_number_2_swaps_home_positions_with_number_1() {
    assert_eq!(get_initial_move("1", 2), get_initial_move("1", 1));
    assert_eq!(get_initial_move("2", 1), get_initial_move("2", 2));
}

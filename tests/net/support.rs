//! Starts the program, and exchanges datagrams with it over loopback.

use std::io::{BufRead, BufReader, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

use kickchain::protocol::wire::{MAX_DATAGRAM_BYTES, decode_datagram};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::common::build_command;

/// Ends a failing test. A passing test never reaches it.
const RECEIVE_TIMEOUT: Duration = Duration::from_secs(60);
/// How many messages `wait_for` skips before it fails.
const MAX_SKIPPED_MESSAGES: usize = 2000;

/// A child process that is killed when its test ends.
pub struct ChildGuard(pub Child);

impl ChildGuard {
    pub fn send_signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id().cast_signed()), signal).unwrap();
    }

    /// Sends `signal`, and returns whether the process then exits with success.
    pub fn stop_with(&mut self, signal: Signal) -> bool {
        self.send_signal(signal);
        self.0.wait().unwrap().success()
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A running `kickchain serve`.
pub struct TestServer {
    pub process: ChildGuard,
    pub player_port: u16,
    pub trainer_port: u16,
    pub coach_port: u16,
    /// Dropping this closes the server's stderr.
    pub stderr: Option<BufReader<ChildStderr>>,
}

/// Starts `serve` in `directory`, on ephemeral ports.
pub fn start_server(directory: &Path, options: &[&str]) -> TestServer {
    spawn_server(build_command(directory, &[]), options)
}

/// Appends the arguments of `serve` to `command`, and runs it.
pub fn spawn_server(mut command: Command, options: &[&str]) -> TestServer {
    let ports = ["server::port=0", "server::coach_port=0", "server::olcoach_port=0"];
    command.args(["serve", "--seed", "1"]).args(ports).args(options);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut process = ChildGuard(command.spawn().unwrap());
    let mut stderr = BufReader::new(process.0.stderr.take().unwrap());
    let mut line = String::new();
    stderr.read_line(&mut line).unwrap();
    assert!(line.starts_with("listening on 127.0.0.1"), "{line}");
    let ports: Vec<u16> = line.split([' ', ',', '\n']).filter_map(|it| it.parse().ok()).collect();
    let [player_port, trainer_port, coach_port] = ports[..] else { panic!("{line}") };
    TestServer { process, player_port, trainer_port, coach_port, stderr: Some(stderr) }
}

/// A loopback socket that replies to the sender of the last datagram.
pub struct TestSocket {
    pub socket: UdpSocket,
    pub peer: SocketAddr,
}

impl TestSocket {
    pub fn new(peer_port: u16) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(RECEIVE_TIMEOUT)).unwrap();
        Self { socket, peer: ([127, 0, 0, 1], peer_port).into() }
    }

    /// Sends `(init ARGUMENTS)` from a new socket, and waits until it is accepted.
    pub fn connect_client(port: u16, arguments: &str) -> Self {
        let mut client = Self::new(port);
        let reply = client.send_request(&format!("(init {arguments})"), "(");
        assert!(reply.starts_with("(init"), "{reply}");
        client
    }

    pub fn get_local_port(&self) -> u16 {
        self.socket.local_addr().unwrap().port()
    }

    pub fn send_text(&self, text: &str) {
        self.socket.send_to(format!("{text}\0").as_bytes(), self.peer).unwrap();
    }

    pub fn receive_text(&mut self) -> String {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        let (length, peer) = match self.socket.recv_from(&mut buffer) {
            // A read with a timeout is not restarted after a signal, such as another test's SIGCHLD.
            Err(error) if error.kind() == ErrorKind::Interrupted => return self.receive_text(),
            result => result.unwrap(),
        };
        assert_eq!(buffer[length - 1], 0, "every datagram ends in NUL");
        self.peer = peer;
        decode_datagram(&buffer[..length]).into_owned()
    }

    /// Returns the next message that starts with `prefix`.
    pub fn wait_for(&mut self, prefix: &str) -> String {
        let mut messages =
            std::iter::repeat_with(|| self.receive_text()).take(MAX_SKIPPED_MESSAGES);
        messages.find(|text| text.starts_with(prefix)).unwrap_or_else(|| panic!("no {prefix}"))
    }

    /// Sends `text`, and returns the next message that starts with `reply_prefix`.
    pub fn send_request(&mut self, text: &str, reply_prefix: &str) -> String {
        self.send_text(text);
        self.wait_for(reply_prefix)
    }

    /// Sends `commands` and `(done)`, and returns the messages before the next `(think)`.
    pub fn run_cycle(&mut self, commands: &str) -> Vec<String> {
        self.send_text(&format!("{commands}(done)"));
        std::iter::repeat_with(|| self.receive_text()).take_while(|it| it != "(think)").collect()
    }
}

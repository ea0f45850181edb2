//! Starts viewer processes, and sends them the page's HTTP requests.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::files;
use kickchain::learn::labels::{Label, read_labels};
use kickchain::protocol::log::RcgWriter;
use kickchain::team::loader;
use serde_json::{Value, json};

use crate::common::{build_command, read_stderr};

/// Enough for dozens of decisions.
pub const CYCLE_COUNT: u32 = 300;
pub const LABEL_FILE: &str = "viewer-labels.txt";
pub const MARKUP: &str = "<b>&</b>";

/// Sends SIGKILL to the child when it is dropped.
pub struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Spawns `command`, and waits for a line of its stdout that `parse_line` accepts.
pub fn spawn_server(
    command: &mut Command,
    parse_line: impl Fn(&str) -> Option<String>,
) -> (ChildGuard, String) {
    let mut child = ChildGuard(command.stdout(Stdio::piped()).spawn().expect("cannot spawn"));
    let mut lines = BufReader::new(child.0.stdout.as_mut().unwrap()).lines();
    let value = lines.find_map(|line| parse_line(&line.unwrap())).expect("no address on stdout");
    (child, value)
}

pub fn assert_fails(directory: &Path, arguments: &str, expected: &str) {
    let output = build_command(directory, &split_arguments(arguments)).output().unwrap();
    let message = read_stderr(&output);
    assert!(
        output.status.code() == Some(1) && message.contains(expected),
        "{arguments}: {message}"
    );
}

fn split_arguments(arguments: &str) -> Vec<&str> {
    arguments.split(' ').collect()
}

pub fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/viewer/fixtures").join(name)
}

/// The uncompressed text of a fixture.
pub fn read_fixture(name: &str) -> String {
    files::read_small_file(&get_fixture_path(name)).unwrap()
}

pub fn read_label_text(directory: &Path) -> String {
    fs::read_to_string(directory.join(LABEL_FILE)).unwrap()
}

pub fn load_labels(directory: &Path) -> Vec<Label> {
    read_labels(&directory.join(LABEL_FILE)).unwrap()
}

/// Writes the log of an embedded match of [`CYCLE_COUNT`] cycles. The left team is named [`MARKUP`].
pub fn write_match_log(path: &Path, seed: u64) {
    let playbook = loader::load_playbook("default").unwrap();
    let mut game = Match::new([playbook.clone(), playbook], normal_time(), seed);
    files::write_atomically(path, |out| {
        let mut log = RcgWriter::new(out, game.stadium.rules(), [MARKUP, "Plain"])?;
        while game.stadium.time() < CYCLE_COUNT {
            game.step_cycle();
            if game.stadium.time() > 0 {
                log.write_frame(&game.stadium.frame())?;
            }
        }
        Ok(())
    })
    .unwrap();
}

/// Writes a log of 50,500 cycles without players. The ball's x is -30 up to cycle 50,000, then 20.
pub fn write_long_log(path: &Path) {
    let mut text = "ULG5\n(playmode 1 play_on)\n(team 1 Amber Cobalt 0 0)\n".to_owned();
    for cycle in 1..=50_500 {
        let x = if cycle <= 50_000 { -30 } else { 20 };
        text += &format!("(show {cycle} ((b) {x} 0 0 0))\n");
    }
    fs::write(path, text).unwrap();
}

/// Sends a GET, or with `body` a POST of JSON. Returns the status code and the response body.
pub fn send_request(url: &str, headers: &[(&str, &str)], body: Option<&Value>) -> (u16, String) {
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
    let mut request = ureq::http::Request::builder().uri(url);
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    let response = match body {
        None => agent.new_agent().run(request.body(()).unwrap()),
        Some(body) => {
            let request = request.method("POST").header("content-type", "application/json");
            agent.new_agent().run(request.body(body.to_string()).unwrap())
        }
    };
    let mut response = response.unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

/// The JSON response to a request that must succeed.
pub fn request_json(url: &str, body: Option<&Value>) -> Value {
    let (status, text) = send_request(url, &[], body);
    assert_eq!(status, 200, "{url}: {text}");
    serde_json::from_str(&text).unwrap()
}

/// A `kickchain view` process.
pub struct Viewer {
    /// Ends in a slash.
    pub url: String,
    _process: ChildGuard,
}

impl Viewer {
    /// Shows an embedded match of [`CYCLE_COUNT`] cycles.
    pub fn start_embedded(directory: &Path) -> Self {
        Self::start_with(directory, &format!("--port 0 --cycles {CYCLE_COUNT}"))
    }

    pub fn start_with(directory: &Path, arguments: &str) -> Self {
        let arguments = format!("view {arguments}");
        Self::spawn_command(&mut build_command(directory, &split_arguments(&arguments)))
    }

    /// Like [`Self::start_embedded`], but a write beyond `max_bytes` of any file fails, as it does
    /// on a full disk.
    pub fn start_with_file_size_limit(directory: &Path, max_bytes: usize) -> Self {
        const ULIMIT_BLOCK_BYTES: usize = 512;
        let blocks = max_bytes / ULIMIT_BLOCK_BYTES;
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" view --port 0 --cycles {CYCLE_COUNT}"
        );
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_kickchain")]).current_dir(directory);
        Self::spawn_command(&mut command)
    }

    fn spawn_command(command: &mut Command) -> Self {
        let (process, url) = spawn_server(command.stderr(Stdio::null()), |line| Some(line.into()));
        Self { url, _process: process }
    }

    /// Stops the process, and starts another with `arguments` on the same port.
    pub fn restart_with(self, directory: &Path, arguments: &str) -> Self {
        let port = self.url.trim_end_matches('/').rsplit(':').next().unwrap().to_owned();
        drop(self);
        Self::start_with(directory, &format!("--port {port} {arguments}"))
    }

    pub fn open_tab(&self, id: &str) -> Tab {
        Tab::open(&self.url, id)
    }
}

/// The HTTP client of one browser tab.
pub struct Tab {
    base_url: String,
    query: String,
}

impl Tab {
    pub fn open(base_url: &str, id: &str) -> Self {
        let session = request_json(&format!("{base_url}api/match"), None)["session"].take();
        let query = format!("session={}&tab={id}", session.as_str().unwrap());
        Self { base_url: base_url.to_owned(), query }
    }

    pub fn build_url(&self, path: &str) -> String {
        format!("{}api/{path}?{}", self.base_url, self.query)
    }

    pub fn get_json(&self, path: &str) -> Value {
        request_json(&self.build_url(path), None)
    }

    pub fn post_json(&self, path: &str, body: &Value) -> Value {
        request_json(&self.build_url(path), Some(body))
    }

    pub fn post_empty(&self, path: &str) -> Value {
        self.post_json(path, &json!({}))
    }

    pub fn assert_post_fails(&self, path: &str, body: &Value, expected: (u16, &str)) {
        let (status, text) = send_request(&self.build_url(path), &[], Some(body));
        assert!(status == expected.0 && text.contains(expected.1), "{body}: {status} {text}");
    }

    /// Loads the decision whose uncertainty has `rank`, from 0, and builds a request that labels it.
    pub fn build_label(&self, rank: usize, order: &[usize]) -> Value {
        let decision = self.get_json("survey")["uncertain_decisions"][rank].take();
        let inspection = self.get_json(&format!("decision/{decision}"));
        json!({
            "decision": decision,
            "generation": inspection["generation"],
            "order": order,
            "replaces": inspection["saved_label"]["revision"],
        })
    }

    /// Returns the request.
    pub fn save_label(&self, rank: usize, order: &[usize]) -> Value {
        let request = self.build_label(rank, order);
        self.post_json("label", &request);
        request
    }

    /// The candidates of the decision that `request` labels.
    pub fn get_candidates(&self, request: &Value) -> Vec<Value> {
        let inspection = self.get_json(&format!("decision/{}", request["decision"]));
        inspection["candidates"].as_array().unwrap().clone()
    }

    pub fn list_qids(&self) -> Vec<u64> {
        let labels = self.get_json("status")["labels"].take();
        labels.as_array().unwrap().iter().map(|label| label["qid"].as_u64().unwrap()).collect()
    }
}

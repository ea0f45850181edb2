//! Headless Chromium, controlled through ChromeDriver.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{ChildGuard, request_json, spawn_server};

const TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Chromium {
    session_url: String,
    _driver: ChildGuard,
    _profile: TempDir,
}

impl Chromium {
    pub fn open_page(url: &str) -> Self {
        let (driver, port) = spawn_server(Command::new("chromedriver").arg("--port=0"), |line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        let profile = tempfile::tempdir().unwrap();
        let profile_flag = format!("--user-data-dir={}", profile.path().display());
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--window-size=1366,850",
            &profile_flag,
        ];
        // Chromium's sandbox refuses to start as root.
        if profile.path().metadata().unwrap().uid() == 0 {
            flags.push("--no-sandbox");
        }
        let request =
            json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}});
        let sessions_url = format!("http://127.0.0.1:{port}/session");
        let id = request_json(&sessions_url, Some(&request))["value"]["sessionId"].take();
        let session_url = format!("{sessions_url}/{}", id.as_str().unwrap());
        let browser = Self { session_url, _driver: driver, _profile: profile };
        browser.send_command("url", &json!({"url": url}));
        // The key list is filled when the page has connected its handlers.
        browser.wait_until("$('#keys dt')");
        browser
    }

    fn send_command(&self, command: &str, body: &Value) -> Value {
        request_json(&format!("{}/{command}", self.session_url), Some(body))["value"].take()
    }

    /// The value of a JavaScript expression, in which `$` selects one element and `$$` all.
    pub fn evaluate_script(&self, expression: &str) -> Value {
        let script = format!(
            "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
            return {expression};"
        );
        self.send_command("execute/sync", &json!({"script": script, "args": []}))
    }

    pub fn wait_until(&self, condition: &str) {
        let deadline = Instant::now() + TIMEOUT;
        while self.evaluate_script(&format!("Boolean({condition})")) != true {
            let get_page_text = || self.evaluate_script("document.body.innerText");
            assert!(Instant::now() < deadline, "timeout: {condition}\n{}", get_page_text());
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Waits until the page shows a message with `expected` and has no pending change.
    pub fn wait_for_message(&self, expected: &str) {
        self.wait_until(&format!(
            "$('#message').textContent.includes({expected:?}) && $('#label-bar').ariaBusy === 'false'"
        ));
    }

    /// Clicks the centre of the element.
    pub fn click_element(&self, selector: &str) {
        let element = self.evaluate_script(&format!("$({selector:?})"));
        let actions = json!([
            {"type": "pointerMove", "origin": element, "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        let source = json!({"type": "pointer", "id": "mouse", "actions": actions});
        self.send_command("actions", &json!({"actions": [source]}));
    }

    /// Presses all of `keys` together, and releases them.
    pub fn press_keys(&self, keys: &str) {
        let create_actions =
            |kind| keys.chars().map(move |key| json!({"type": kind, "value": key}));
        let actions: Vec<_> =
            create_actions("keyDown").chain(create_actions("keyUp").rev()).collect();
        let source = json!({"type": "key", "id": "keys", "actions": actions});
        self.send_command("actions", &json!({"actions": [source]}));
    }

    /// Sends the event that a held key repeats.
    pub fn repeat_key(&self, key: &str) {
        let parameters = json!({"type": "keyDown", "key": key, "autoRepeat": true});
        let command = json!({"cmd": "Input.dispatchKeyEvent", "params": parameters});
        self.send_command("goog/cdp/execute", &command);
    }
}

impl Drop for Chromium {
    /// Killing only the driver would leave the browser running.
    fn drop(&mut self) {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let _ = agent.delete(&self.session_url).call();
    }
}

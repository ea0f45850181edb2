//! Child processes that are terminated on drop, together with their descendants.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// The time that the group leader has to exit between SIGTERM and SIGKILL.
const TERMINATION_TIMEOUT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A child that leads a new process group. Dropping it terminates that group only.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    /// Starts `command` with no standard input.
    pub fn spawn_command(command: &mut Command) -> io::Result<Self> {
        command.stdin(Stdio::null()).process_group(0).spawn().map(Self)
    }

    /// Waits until the child exits or `should_abort` returns true.
    pub fn wait_until(
        &mut self,
        should_abort: impl Fn() -> bool,
    ) -> io::Result<Option<ExitStatus>> {
        loop {
            let status = self.0.try_wait()?;
            if status.is_some() || should_abort() {
                return Ok(status);
            }
            sleep(POLL_INTERVAL);
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let group = Pid::from_raw(self.0.id().cast_signed());
        let deadline = Instant::now() + TERMINATION_TIMEOUT;
        // Each of these fails only if no process is left.
        let _ = killpg(group, Signal::SIGTERM);
        let _ = self.wait_until(|| Instant::now() > deadline);
        let _ = killpg(group, Signal::SIGKILL);
        let _ = self.0.wait();
    }
}

//! Runs rcssserver in a network namespace, because it listens on every interface.

use std::path::Path;
use std::process::Command;

/// No network namespace can be created. The message includes the cause.
#[derive(Debug, thiserror::Error)]
#[error(
    "rcssserver listens on every interface, and no network namespace could be created for it ({0}). \
     That requires Linux with user namespaces, `unshare` and `ip`. Use --server serve, or pass \
     --no-isolation on a trusted network"
)]
pub struct IsolationError(String);

/// Runs `program` in a network namespace that has only loopback, and in a PID namespace so that no
/// process outlives it. The user namespace makes root privileges unnecessary.
pub fn create_isolated_command(program: &Path) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--user", "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]);
    command.args(["sh", "-c", r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@""#]);
    command.arg("sh").arg(program);
    command
}

/// Checks that [`create_isolated_command`] works on this machine.
pub fn check_isolation() -> Result<(), IsolationError> {
    match create_isolated_command(Path::new("true")).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            Err(IsolationError(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
        }
        Err(cause) => Err(IsolationError(format!("unshare: {cause}"))),
    }
}

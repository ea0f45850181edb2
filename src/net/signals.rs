//! The signals that request a clean shutdown.

use std::{fs, io};

use tokio::signal::unix::{SignalKind, signal};

/// Installs handlers for SIGINT, SIGTERM and SIGHUP, and returns a future that completes at the
/// first of them. Under `nohup`, SIGHUP stays ignored.
pub(crate) fn listen_for_shutdown() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let is_hangup_ignored = is_signal_ignored(SignalKind::hangup());
    let mut hangup = (!is_hangup_ignored).then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
        }
    })
}

/// Reads the signal's disposition from `/proc`, because `sigaction` needs unsafe code. Returns
/// false on a system without `/proc`.
fn is_signal_ignored(kind: SignalKind) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|digits| u64::from_str_radix(digits.trim(), 16).ok());
    mask.is_some_and(|mask| mask & (1 << (kind.as_raw_value() - 1)) != 0)
}

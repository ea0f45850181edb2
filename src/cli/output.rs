//! Results on standard output, and the progress of long jobs on standard error.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::rank::{Observer, Progress};

/// A job shorter than this shows no spinner.
const SPINNER_DELAY: Duration = Duration::from_secs(1);
const SPINNER_INTERVAL: Duration = Duration::from_millis(100);
/// The minimum time between two progress lines when standard error is not a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(3);

/// Writes to standard output. A closed pipe, such as one to `head`, is not an error.
pub fn print_result(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    Ok(crate::files::write_atomically(Path::new("-"), write)?)
}

/// The progress of a job with a known number of steps. Threads can share it.
///
/// On a terminal it is a bar, erased on drop. Otherwise it logs a line such as
/// `collecting: 12 of 40 matches, 2 minutes left` for the first step, the last step, and at most
/// every three seconds between them.
pub struct ProgressCounter {
    bar: ProgressBar,
    unit: &'static str,
    last_log_time: Mutex<Option<Instant>>,
}

impl ProgressCounter {
    /// Starts a count from 0 to `total`. `unit` is a plural noun, such as `matches`.
    pub fn new(label: impl Into<String>, total: u64, unit: &'static str) -> Self {
        let template = format!("{{prefix}}: {{wide_bar}} {{pos}} of {{len}} {unit}, {{eta}} left");
        let bar = ProgressBar::new(total)
            .with_style(ProgressStyle::with_template(&template).expect("the template is valid"))
            .with_prefix(label.into())
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { bar, unit, last_log_time: Mutex::new(None) }
    }

    /// Counts one completed step.
    pub fn increment(&self) {
        let mut last_log_time = self.last_log_time.lock().unwrap_or_else(PoisonError::into_inner);
        self.bar.inc(1);
        let (count, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let is_due = last_log_time.is_none_or(|time| time.elapsed() >= LOG_INTERVAL);
        if !self.bar.is_hidden() || !(is_due || count == total) {
            return;
        }
        let line = format!("{}: {count} of {total} {}", self.bar.prefix(), self.unit);
        // One step is too few for an estimate of the remaining time.
        if last_log_time.replace(Instant::now()).is_none() || count >= total {
            tracing::info!("{line}");
        } else {
            tracing::info!("{line}, {} left", HumanDuration(self.bar.eta()));
        }
    }
}

/// Runs `job` and shows the progress that it reports: as a spinner on a terminal, and otherwise as
/// a line every three seconds.
pub fn with_progress<T>(job: impl FnOnce(Observer) -> T) -> T {
    let latest = &Mutex::new(Progress::Reading { bytes: 0 });
    let lock_latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        // Dropping the sender stops the display thread.
        let (_sender, receiver) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut spinner = None;
            let mut timeout = SPINNER_DELAY;
            while receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
                let message = describe_progress(*lock_latest());
                if spinner.is_hidden() {
                    tracing::info!("{message}");
                    timeout = LOG_INTERVAL;
                } else {
                    spinner.set_message(message);
                    spinner.tick();
                    timeout = SPINNER_INTERVAL;
                }
            }
        });
        job(&|progress| *lock_latest() = progress)
    })
}

fn describe_progress(progress: Progress) -> String {
    match progress {
        Progress::Reading { bytes } => format!("read {}", HumanBytes(bytes as u64)),
        Progress::Solving { step } => format!("solving: step {step}"),
        Progress::Validating { done, total } => format!("cross-validating: {done} of {total} fits"),
    }
}

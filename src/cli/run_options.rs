//! Argument parsing and progress display that `improve` and `tune` share.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::output::ProgressCounter;
use crate::learn::run::{ProgressObserver, RunProgress};

const SECONDS_PER_MINUTE: f64 = 60.0;

/// Parses `--minutes`. `inf` means no limit.
pub fn parse_minutes(text: &str) -> Result<Duration, &'static str> {
    let minutes = text.parse::<f64>().ok().filter(|minutes| *minutes >= 0.0);
    let minutes = minutes.ok_or("expected a number of minutes, 0 or more")?;
    Ok(Duration::try_from_secs_f64(minutes * SECONDS_PER_MINUTE).unwrap_or(Duration::MAX))
}

/// Runs `job`, and shows a progress counter for each stage that it reports.
pub fn with_stage_progress<T>(job: impl FnOnce(ProgressObserver) -> T) -> T {
    let counter = Mutex::new(None);
    job(&|event| {
        let mut counter = counter.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            RunProgress::StageStarted { label, match_count } => {
                // The previous bar must be erased before the next is drawn.
                drop(counter.take());
                *counter = Some(ProgressCounter::new(label, match_count.into(), "matches"));
            }
            RunProgress::MatchFinished => counter.iter().for_each(ProgressCounter::increment),
        }
    })
}

//! Progress events of a run.

/// An event in a round of `improve` or `tune`.
#[derive(Clone, Copy, Debug)]
pub enum RunProgress<'a> {
    /// A stage that plays matches has started.
    StageStarted {
        /// The stage's name, such as `round 2: testing`.
        label: &'a str,
        /// The number of matches in the stage.
        match_count: u32,
    },
    /// One match of the current stage has ended.
    MatchFinished,
}

/// Receives progress events, from any thread.
pub type ProgressObserver<'a> = &'a (dyn Fn(RunProgress) + Sync);

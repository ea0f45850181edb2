//! The thread pool that `--jobs` configures.

use std::num::NonZeroUsize;

/// Runs `work` with parallel iterators limited to `jobs` threads, or on all cores for `None`.
pub fn with_threads<T: Send>(
    jobs: Option<NonZeroUsize>,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> anyhow::Result<T> {
    let Some(jobs) = jobs else { return work() };
    let thread_count = jobs.min(std::thread::available_parallelism().unwrap_or(jobs));
    rayon::ThreadPoolBuilder::new().num_threads(thread_count.get()).build()?.install(work)
}

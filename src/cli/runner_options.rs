//! The arguments that select the server for the matches of `arena` and `tune`.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::arena::runner::{MatchRunner, RunnerOptions, ServerBackend};
use crate::arena::series::Stop;
use crate::net::listen_for_shutdown;
use crate::team::Extensions;

#[derive(clap::Args)]
#[group(id = "runner")]
pub struct Options {
    /// Play over UDP, on `serve` or on this rcssserver program [default: serve if a team is a
    /// command, and otherwise embedded]
    #[arg(long, value_name = "serve|PROGRAM")]
    server: Option<String>,
    /// Run rcssserver without a network namespace, where other machines can reach it
    #[arg(long, requires = "server")]
    no_isolation: bool,
    /// Count a match over UDP as invalid if it takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    time_limit: u32,
}

impl Options {
    /// `rule_overrides` are rules of play, such as `server::half_time=100`.
    pub fn to_runner_options(
        &self,
        rule_overrides: &[String],
        extensions: &Extensions,
    ) -> anyhow::Result<RunnerOptions> {
        let backend =
            self.server.as_deref().map(|name| ServerBackend::from_name(name, !self.no_isolation));
        let timeout = Duration::from_secs(self.time_limit.into());
        Ok(RunnerOptions::new(backend, rule_overrides, timeout)?
            .with_extensions(extensions.clone()))
    }

    pub fn create_runner(
        &self,
        teams: [&str; 2],
        rule_overrides: &[String],
        extensions: &Extensions,
    ) -> anyhow::Result<MatchRunner> {
        Ok(self.to_runner_options(rule_overrides, extensions)?.create_runner(teams)?)
    }
}

/// A flag that SIGINT, SIGTERM and SIGHUP set. Servers run in their own process groups, so they do
/// not receive the terminal's signals and must be stopped through it.
pub fn stop_on_interruption() -> anyhow::Result<Arc<Stop>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let interruption = {
        let _context = runtime.enter();
        listen_for_shutdown()?
    };
    let stop = Arc::new(Stop::default());
    let shared = stop.clone();
    thread::spawn(move || {
        runtime.block_on(interruption);
        shared.request_stop();
    });
    Ok(stop)
}

//! `kickchain view`: watch, inspect and label in a browser.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::Context;

use super::output::print_result;
use super::replay::ReplayArguments;
use crate::team::Extensions;
use crate::viewer::{Session, SessionOptions, serve_page};

/// Browsers block rcssserver's port 6000 and others near it.
const DEFAULT_PORT: u16 = 8600;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    replay: ReplayArguments,
    /// Skip the cycles before this one
    #[arg(long, value_name = "N")]
    from: Option<u32>,
    /// End the match after this cycle
    #[arg(long, value_name = "N")]
    cycles: Option<u32>,
    /// A second model, to see where the two disagree
    #[arg(long, value_name = "MODEL")]
    compare: Option<String>,
    /// The SVMlight file that labels are saved in, and read from if it exists
    #[arg(long, value_name = "FILE", default_value = "viewer-labels.txt")]
    labels: PathBuf,
    /// Where a model retrained in the page is saved [default: viewer-model.json, or
    /// viewer-model-2.json and so on if that exists]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// The loopback port; 0 selects any free port [default: 8600, or any if that is in use]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let listener = bind_listener(options.port)?;
    let session = Session::open(&SessionOptions {
        replay: options.replay.into_options(extensions),
        cycles: options.from.unwrap_or(0)..=options.cycles.unwrap_or(u32::MAX),
        comparison_team: options.compare,
        label_path: options.labels.clone(),
        model_path: options.output,
    })?;
    tracing::info!(
        "{} frames, {} decisions; {} labels in {}; Ctrl-C stops the viewer",
        session.get_replay().count_frames(),
        session.get_replay().decisions.len(),
        session.count_labels(),
        options.labels.display()
    );
    print_result(|out| writeln!(out, "http://{}/", listener.local_addr()?))?;
    Ok(serve_page(listener, session)?)
}

fn bind_listener(requested_port: Option<u16>) -> anyhow::Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let port = requested_port.unwrap_or(DEFAULT_PORT);
    match bind(port) {
        Err(error) if requested_port.is_none() && error.kind() == io::ErrorKind::AddrInUse => {
            Ok(bind(0)?)
        }
        result => result.with_context(|| format!("cannot listen on port {port}")),
    }
}

//! `kickchain serve`.

use std::net::{IpAddr, Ipv4Addr};

use super::output::print_result;
use crate::net::server::{self, Settings};

#[derive(clap::Args)]
pub struct Options {
    /// Seed for the noise and the player types [default: a random one]
    #[arg(long)]
    seed: Option<u64>,
    /// Address to listen on. 0.0.0.0 accepts clients from any host that can reach this machine
    #[arg(long, default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// rcssserver's options: server::name=value, player::name=value, CSVSaver::name=value or
    /// include=FILE. They apply after the conf files in $RCSS_CONF_DIR or ~/.rcssserver
    #[arg(value_name = "OPTION")]
    options: Vec<String>,
}

pub fn run(options: Options) -> anyhow::Result<()> {
    let settings = Settings::load_with_arguments(&options.options)?;
    let seed = options.seed.unwrap_or_else(|| rand::random::<u32>().into());
    let ending = server::serve_match(options.listen, settings, seed)?;
    for path in &ending.log_paths {
        tracing::info!("saved {}", path.display());
    }
    let [left, right] =
        ending.team_names.each_ref().map(|it| if it.is_empty() { "nobody" } else { it });
    let (frame, [left_goals, right_goals]) = (&ending.frame, ending.frame.score);
    print_result(|out| {
        write!(out, "{left} {left_goals} - {right_goals} {right} at time {}", frame.time)?;
        match frame.penalties_scored {
            [0, 0] => writeln!(out),
            [left, right] => writeln!(out, ", {left} - {right} on penalties"),
        }
    })
}

//! `kickchain team`: the team, or one member of it, on an rcssserver.

use std::path::PathBuf;
use std::sync::Arc;

use tracing::warn;

use crate::files::{self, FileKind};
use crate::net::client::{self, Role};
use crate::net::{COACH_PORT, PLAYER_PORT};
use crate::rules::UniformNumber;
use crate::team::Agent;
use crate::team::Extensions;
use crate::viewer::Recorder;

/// The value of `--player` that selects the coach.
const COACH_NUMBER: u8 = 12;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_name = "H", default_value = "localhost")]
    host: String,
    #[arg(long, value_name = "P", default_value_t = PLAYER_PORT)]
    port: u16,
    /// [default: two above --port, as 6002 is]
    #[arg(long, value_name = "P")]
    coach_port: Option<u16>,
    /// Up to 15 letters, digits, +, - and _
    #[arg(long, value_name = "N", default_value = "Kickchain")]
    name: String,
    /// default, crafted, baseline, a model file or a team directory
    #[arg(long, default_value = "default")]
    model: String,
    /// Run just one member: 1 is the goalie, 2 to 11 field players and 12 the coach
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..=i64::from(COACH_NUMBER)))]
    player: Option<u8>,
    /// Record each decision with the ball, for `view LOG --record FILE`; gzipped if named .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let (playbook, model) = extensions.load_team(&options.model)?;
    let playbook = Arc::new(playbook);
    let members = options.player.map_or(1..=COACH_NUMBER, |only| only..=only).map(|number| {
        let role = UniformNumber::new(number).map_or(Role::Coach, Role::Player);
        let mut agent = match role {
            Role::Player(_) => Agent::new_player(playbook.clone()),
            Role::Coach => Agent::new_coach(playbook.clone()),
        };
        agent.declare_goalie(role.is_goalie());
        (role, agent)
    });
    let coach_port =
        options.coach_port.unwrap_or(options.port.saturating_add(COACH_PORT - PLAYER_PORT));
    let connection = client::Options {
        host: options.host,
        port: options.port,
        coach_port,
        team_name: options.name,
    };
    let Some(path) = &options.record else {
        return Ok(client::run_team(&connection, members.collect())?);
    };
    files::check_output(path, FileKind::DecisionRecord, [&options.model])?;
    let recorder = Recorder::start(path, &model, playbook.planner.limits)?;
    let members = members.map(|(role, agent)| (role, recorder.attach_agent(agent)));
    let play_result = client::run_team(&connection, members.collect());
    let save_result = recorder.finish_record();
    play_result?;
    if save_result? == 0 {
        warn!("{}: not written, because no decision was made", path.display());
    }
    Ok(())
}

//! Measures the error of the players' world models against the true state in a server's log.
//!
//! `belief_errors DIRECTORY` plays on localhost:6000, and saves each player's estimates.
//! `belief_errors DIRECTORY MATCH.rcg` then prints the errors.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kickchain::geometry::Vector;
use kickchain::net::client::{self, Role};
use kickchain::protocol::log::RcgReader;
use kickchain::protocol::{Command, Participant, Percept};
use kickchain::rules::motion::Motion;
use kickchain::rules::{PlayMode, PlayerId, UniformNumber};
use kickchain::team::Agent;
use statrs::statistics::{Data, OrderStatistics};

/// The maximum distance of the ball at which its errors are counted, in metres.
const MAX_BALL_DISTANCE: f64 = 10.0;

/// The player, the cycle, and its estimates of its own position and of the ball.
type Estimate = (PlayerId, u32, Vector, Motion);

/// An agent whose estimates are saved to `output_path` at the end of the match.
struct RecordingAgent {
    agent: Agent,
    estimates: Vec<Estimate>,
    output_path: PathBuf,
}

impl Participant for RecordingAgent {
    fn handle_percept(&mut self, percept: &Percept) {
        self.agent.handle_percept(percept);
    }

    fn expects_visual_observation(&self) -> bool {
        self.agent.expects_visual_observation()
    }

    fn select_commands(&mut self) -> Vec<Command> {
        if let Agent::Player(player) = &self.agent {
            let world = player.get_world();
            let id = PlayerId { side: world.side, uniform_number: world.uniform_number };
            if world.referee.mode == PlayMode::PlayOn {
                self.estimates.push((
                    id,
                    world.me.body_sense.time,
                    world.me.get_position(),
                    world.ball.motion,
                ));
            } else if world.referee.mode == PlayMode::TimeOver && !self.estimates.is_empty() {
                kickchain::files::write_json(
                    &self.output_path,
                    &std::mem::take(&mut self.estimates),
                )
                .expect("cannot save the estimates");
            }
        }
        self.agent.select_commands()
    }
}

fn record_match(directory: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(directory)?;
    let team = kickchain::team::loader::load_playbook("default")?;
    let players =
        UniformNumber::all().map(|number| (Role::Player(number), Agent::new_player(team.clone())));
    let members = players.chain([(Role::Coach, Agent::new_coach(team.clone()))]);
    let add_recorder = |(role, agent)| {
        (
            role,
            RecordingAgent {
                agent,
                estimates: Vec::new(),
                output_path: directory.join(format!("{role}.json")),
            },
        )
    };
    Ok(client::run_team(&client::Options::default(), members.map(add_recorder).collect())?)
}

fn print_errors(directory: &Path, log: &Path) -> anyhow::Result<()> {
    let mut frames = HashMap::new();
    for frame in RcgReader::open(log)? {
        let frame = frame?;
        frames.entry(frame.time).or_insert(frame);
    }
    let mut errors = [const { Vec::new() }; 3];
    for entry in fs::read_dir(directory)? {
        for (id, time, position, ball) in
            serde_json::from_slice::<Vec<Estimate>>(&fs::read(entry?.path())?)?
        {
            let Some(frame) = frames.get(&time) else { continue };
            let true_position = frame.players[id.index()].motion.position;
            errors[0].push(id.side.orient_vector(position).distance(true_position));
            if true_position.distance(frame.ball.position) < MAX_BALL_DISTANCE {
                errors[1].push(id.side.orient_vector(ball.position).distance(frame.ball.position));
                errors[2].push(id.side.orient_vector(ball.velocity).distance(frame.ball.velocity));
            }
        }
    }
    for (name, errors) in ["own position", "ball position", "ball velocity"].into_iter().zip(errors)
    {
        anyhow::ensure!(!errors.is_empty(), "no estimates to compare");
        let mut errors = Data::new(errors);
        writeln!(
            io::stdout(),
            "{name}: median {:.4}, 95th percentile {:.3}, of {}",
            errors.median(),
            errors.percentile(95),
            errors.len()
        )?;
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    match &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] {
        [directory] => record_match(directory),
        [directory, log] => print_errors(directory, log),
        _ => anyhow::bail!("usage: belief_errors DIRECTORY [MATCH.rcg]"),
    }
}

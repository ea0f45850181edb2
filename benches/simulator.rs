//! The simulator's own time for a match in which 22 players look, speak and act in every cycle,
//! and the time to clone a match with its participants.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use kickchain::arena::embedded::{Match, normal_time};
use kickchain::geometry::Vector;
use kickchain::protocol::{Command, Frame, Speech};
use kickchain::rules::motion::Leg;
use kickchain::rules::{PlayerId, UniformNumber, ViewWidth, pitch};
use kickchain::sim::{Stadium, draw_rules};
use kickchain::team::loader;

const CYCLES: u32 = 6000;
/// The minimum that criterion accepts; one sample is at least one whole match.
const SAMPLE_COUNT: usize = 10;

/// Two players of each side chase the ball and shoot. The others hold a grid that follows the ball.
fn select_commands(id: PlayerId, frame: &Frame) -> [Command; 3] {
    let (player, ball, index) =
        (&frame.players[id.index()], frame.ball.position, id.uniform_number.index());
    let bearing =
        |point: Vector| ((point - player.motion.position).to_angle() - player.body).to_degrees();
    let home_position =
        Vector::new((index / 3) as f64 * 18.0 - 35.0, (index % 3) as f64 * 20.0 - 20.0);
    let target = if index > 8 { ball } else { id.side.orient_vector(home_position) + ball * 0.3 };
    let body = if ball.distance(player.motion.position) < 1.0 {
        Command::Kick { power: 100.0, direction: bearing(id.side.orient_vector(pitch::THEIR_GOAL)) }
    } else if bearing(target).abs() > 20.0 {
        Command::Turn { moment: bearing(target) }
    } else {
        Command::Dash(Leg { power: 60.0, direction: 0.0 })
    };
    let neck = Command::TurnNeck { moment: bearing(ball) - player.neck.to_degrees() };
    [body, neck, Command::Say(Speech::from("0123456789").unwrap_or_default())]
}

/// The time spent on percepts, and on commands and steps.
fn time_match(seed: u64, vision_command: &Command) -> [Duration; 2] {
    let rules = draw_rules(Default::default(), Default::default(), seed);
    let mut stadium = Stadium::new(Arc::new(rules), seed);
    for id in PlayerId::all() {
        stadium.join(id.side, id.uniform_number == UniformNumber::FIRST);
        stadium.command(id, &Command::ChangeView(ViewWidth::Narrow));
        stadium.command(id, &Command::ChangeFocus { distance: 10.0, direction: 0.0 });
        stadium.command(id, vision_command);
    }
    let (mut durations, mut percepts) = ([Duration::ZERO; 2], Vec::new());
    for _ in 0..CYCLES {
        stadium.kick_off();
        let frame = stadium.frame();
        let commands_by_player: Vec<_> =
            PlayerId::all().map(|id| (id, select_commands(id, &frame))).collect();
        let start = Instant::now();
        for id in PlayerId::all() {
            stadium.percepts(id, &mut percepts);
            stadium.recycle_percepts(black_box(&mut percepts));
        }
        let sensed = Instant::now();
        for (id, commands) in &commands_by_player {
            commands.iter().for_each(|command| stadium.command(*id, command));
        }
        stadium.step();
        durations[0] += sensed - start;
        durations[1] += sensed.elapsed();
    }
    durations
}

fn benchmark_match(criterion: &mut Criterion) {
    for (name, vision) in [("gaussian", Command::GaussianSee), ("quantised", Command::SynchSee)] {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(SAMPLE_COUNT).sampling_mode(SamplingMode::Flat);
        for (index, phase) in ["percepts", "commands_and_steps"].into_iter().enumerate() {
            group.bench_function(phase, |bencher| {
                bencher.iter_custom(|count| {
                    (0..count).map(|seed| time_match(seed, &vision)[index]).sum()
                });
            });
        }
        group.finish();
    }
}

/// Clones and drops a match at half time, as each rollout does.
fn benchmark_clone(criterion: &mut Criterion) {
    let team = loader::load_playbook("default").expect("the default team is built in");
    let mut game = Match::new([team.clone(), team], normal_time(), 1);
    (0..CYCLES / 2).for_each(|_| game.step_cycle());
    criterion.bench_function("clone_match", |bencher| bencher.iter(|| game.clone()));
}

criterion_group!(benches, benchmark_match, benchmark_clone);
criterion_main!(benches);

//! Whole matches between players who all chase the ball.

use kickchain::geometry::Vector;
use kickchain::protocol::{Command, Percept, RefereeCall};
use kickchain::rules::motion::Leg;
use kickchain::rules::{PlayMode, PlayerId, ViewWidth, pitch};
use kickchain::sim::Stadium;

use crate::scenario::Scenario;

/// All players have a narrow view, and those with odd uniform numbers have Gaussian vision.
pub fn create_full_stadium(seed: u64) -> Scenario {
    let mut scenario = Scenario::with_full_teams(Default::default(), Default::default(), seed);
    for id in PlayerId::all() {
        scenario.command(id, &Command::ChangeView(ViewWidth::Narrow));
        if id.uniform_number.to_number() % 2 == 1 {
            scenario.command(id, &Command::GaussianSee);
        }
    }
    scenario
}

/// Simulates one cycle and returns all players' percepts.
pub fn step_chasing_ball(stadium: &mut Stadium) -> Vec<Percept> {
    stadium.kick_off();
    let mut percepts = Vec::new();
    PlayerId::all().for_each(|id| stadium.percepts(id, &mut percepts));
    let frame = stadium.frame();
    for (id, player) in frame.iter_active_players() {
        let bearing = |point: Vector| {
            ((point - player.motion.position).to_angle() - player.body).to_degrees()
        };
        let ball = frame.ball.position;
        let command = if ball.distance(player.motion.position) < 1.0 {
            Command::Kick {
                power: 100.0,
                direction: bearing(id.side.orient_vector(pitch::THEIR_GOAL)),
            }
        } else if bearing(ball).abs() > 15.0 {
            Command::Turn { moment: bearing(ball) }
        } else {
            Command::Dash(Leg {
                power: 6.0 * f64::from(id.uniform_number.to_number()),
                direction: 0.0,
            })
        };
        stadium.command(id, &command);
    }
    stadium.step();
    percepts
}

#[test]
fn a_match_is_played_to_its_end() {
    let mut stadium = create_full_stadium(1);
    for _ in 0..20_000 {
        if stadium.mode() != PlayMode::TimeOver {
            step_chasing_ball(&mut stadium);
        }
    }
    assert_eq!(stadium.mode(), PlayMode::TimeOver);
    let rulings: Vec<_> = stadium.drain_rulings().collect();
    assert!(
        rulings.iter().any(|ruling| ruling.call == RefereeCall::HalfTime && ruling.time == 3000)
    );
    let goals =
        rulings.iter().filter(|ruling| matches!(ruling.call, RefereeCall::Goal { .. })).count();
    assert!(goals > 0);
    assert_eq!(stadium.score().iter().sum::<u32>() as usize, goals);
}

#[test]
fn clone_is_deterministic_until_reseeded() {
    let mut stadium = create_full_stadium(2);
    for _ in 0..100 {
        step_chasing_ball(&mut stadium);
    }
    let (mut clone, mut reseeded) = (stadium.clone(), stadium.clone());
    reseeded.reseed(3);
    for _ in 0..200 {
        assert_eq!(step_chasing_ball(&mut stadium), step_chasing_ball(&mut clone));
        step_chasing_ball(&mut reseeded);
    }
    assert_eq!(stadium.frame(), clone.frame());
    assert_ne!(stadium.frame(), reseeded.frame());
}

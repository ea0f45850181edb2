//! Short scenarios with real agents.

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::arena::scenario::Scenario;
use kickchain::geometry::{Angle, Vector};
use kickchain::learn::{TerminalValue, roll_out};
use kickchain::planner::{Action, ActionKind};
use kickchain::protocol::RefereeCall;
use kickchain::rules::motion::Motion;
use kickchain::rules::{PlayMode, PlayerId, Side};

use crate::common::load_default_team;
use crate::stepping::{start_set_play, step_cycles, step_until, step_until_play_on};

/// Cycles for which players are held in position, to localise before the scenario starts.
const WARM_UP_CYCLES: u32 = 12;
/// Seeds with which a scenario is repeated.
const TRIAL_COUNT: u64 = 20;

/// A match with players at these positions, each side's goalie first, facing the ball.
fn create_scenario(left: &[(f64, f64)], right: &[(f64, f64)], ball: Motion, seed: u64) -> Match {
    let mut game = Match::create_empty(normal_time(), seed);
    let mut placements = Vec::new();
    for (side, team) in [(Side::Left, left), (Side::Right, right)] {
        placements.extend(team.iter().map(|&(x, y)| {
            (game.add_player(side, load_default_team()).unwrap(), Vector::new(x, y))
        }));
    }
    game.stadium.set_mode(PlayMode::PlayOn);
    game.stadium.set_referee(false);
    for cycle in 0..=WARM_UP_CYCLES {
        if cycle > 0 {
            game.step_cycle();
        }
        game.stadium.place_ball(Motion::at_rest(ball.position));
        for &(id, position) in &placements {
            let body = (ball.position - position).to_angle();
            game.stadium.place_player(id, Motion::at_rest(position), body);
        }
    }
    game.stadium.place_ball(ball);
    game.stadium.set_referee(true);
    game
}

fn count_successes(run_trial: impl Fn(u64) -> bool) -> usize {
    (0..TRIAL_COUNT).filter(|&seed| run_trial(seed)).count()
}

#[test]
fn player_intercepts_passing_ball() {
    let interception_count = count_successes(|seed| {
        let ball = Motion {
            position: Vector::new(-15.0, 0.0),
            velocity: Vector::from_polar(2.0, Angle::from(seed as f64 - 10.0)),
        };
        let mut game = create_scenario(&[(-50.0, 0.0), (3.0, 6.0)], &[], ball, seed);
        step_until(&mut game, 20, |game| game.stadium.get_last_toucher().is_some())
    });
    assert_eq!(interception_count, 20);
}

#[test]
fn two_attackers_usually_score_against_single_goalie() {
    let goal_count = count_successes(|seed| {
        let ball = Motion::at_rest(Vector::new(32.0, seed as f64 - 10.0));
        let mut game =
            create_scenario(&[(-50.0, 0.0), (29.0, -5.0), (29.0, 7.0)], &[(49.0, 0.0)], ball, seed);
        step_until(&mut game, 90, |game| game.stadium.score()[0] == 1)
    });
    assert!(goal_count > 10, "{goal_count} of 20");
}

#[test]
fn rollout_values_shot_on_open_goal_above_wide_shot() {
    let scenario = Scenario::parse_json(
        r#"{"format": "kickchain-scenario", "version": 1, "starts": [
            {"ball": [44, 0], "left": {"1": [-50, 0], "2": [43.4, 0]}, "right": {"1": [50, 25]}}
        ]}"#,
    );
    let game = scenario.unwrap().start_episode(&[load_default_team(), load_default_team()], 1).game;
    let striker = PlayerId::from_index(1);
    let mut preview = game.clone();
    preview.players_mut().for_each(|(_, player)| player.keep_decisions(true));
    preview.step_cycle();
    let decision = preview.players_mut().find_map(|(_, player)| player.take_decision()).unwrap();
    let shot = decision
        .chains
        .iter()
        .map(|chain| chain.outlook.first)
        .find(|action| action.kind == ActionKind::Shot)
        .unwrap();
    let wide_shot = Action { target: Vector::new(52.5, -15.0), two_touches: false, ..shot };
    let terminal_value = TerminalValue::Network(Default::default());
    let get_value = |action| roll_out(&game, striker, action, 1, &terminal_value);
    assert!(
        get_value(shot) > 0.9 && get_value(wide_shot) < 0.3,
        "{} {}",
        get_value(shot),
        get_value(wide_shot)
    );
}

#[test]
fn goalie_saves_long_shots() {
    let save_count = count_successes(|seed| {
        let (position, target) =
            (Vector::new(-27.0, 3.0), Vector::new(-52.5, 0.6 * (seed as f64 - 9.5)));
        let mut game = create_scenario(
            &[(-49.5, 0.4)],
            &[],
            Motion { position, velocity: (target - position).to_unit_vector() * 2.6 },
            seed,
        );
        !step_until(&mut game, 30, |game| game.stadium.score()[1] == 1)
    });
    assert!(save_count >= 19, "{save_count} of 20");
}

#[test]
fn team_of_ten_takes_every_kind_of_set_play() {
    for (make_mode, x, y) in [
        (PlayMode::KickIn as fn(Side) -> PlayMode, 10.0, 34.0),
        (PlayMode::CornerKick, 51.5, -33.0),
        (PlayMode::GoalKick, -47.0, 9.16),
        (PlayMode::FreeKick, 25.0, 5.0),
        (PlayMode::IndirectFreeKick, 47.0, 3.0),
    ] {
        for side in Side::BOTH {
            let mut game = Match::new([load_default_team(), load_default_team()], normal_time(), 9);
            let sent_off = PlayerId::all()
                .find(|id| id.side == side && id.uniform_number.to_number() == 9)
                .unwrap();
            game.stadium.show_card(sent_off, kickchain::protocol::Card::Red);
            assert!(step_until(&mut game, 400, |game| {
                game.stadium.time() > 20 && game.stadium.mode() == PlayMode::PlayOn
            }));
            start_set_play(&mut game, make_mode(side), side.orient_vector(Vector::new(x, y)));
            assert!(step_until(&mut game, 130, |game| game.stadium.mode() != make_mode(side)));
            assert_eq!(
                game.stadium.get_last_toucher().map(|id| id.side),
                Some(side),
                "{}",
                make_mode(side)
            );
            step_cycles(&mut game, 15);
            let faults = [PlayMode::DropBall, PlayMode::FreeKickFault(side)].map(RefereeCall::Mode);
            assert!(
                game.stadium.drain_rulings().all(|ruling| !faults.contains(&ruling.call)),
                "{}",
                make_mode(side)
            );
        }
    }
}

#[test]
fn siege_formation_advances_eight_players() {
    let mut game = Match::new([load_default_team(), load_default_team()], normal_time(), 3);
    step_until_play_on(&mut game);
    game.stadium.place_ball(Motion::at_rest(Vector::new(30.0, 8.0)));
    game.stadium.set_mode(PlayMode::FreeKick(Side::Left));
    step_until_play_on(&mut game);
    let frame = game.stadium.frame();
    let attackers = frame.iter_active_players().filter(|(id, _)| id.side == Side::Left);
    assert_eq!(attackers.filter(|(_, player)| player.motion.position.x > 15.0).count(), 8);
}

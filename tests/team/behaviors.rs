//! Custom behaviours, run by real agents.

use std::sync::Arc;

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::behavior::{Behavior, BehaviorContext, BehaviorOutput, BehaviorSet, Scope};
use kickchain::geometry::Vector;
use kickchain::protocol::{Command, RefereeCall};
use kickchain::rules::{PlayMode, PlayerId, Side};
use kickchain::skills::kick::Kicker;
use kickchain::skills::run;
use kickchain::tactics::Role;
use kickchain::team::{Agent, Playbook};

use crate::common::load_default_team;
use crate::stepping::{start_set_play, step_cycles, step_until_play_on};

/// Above the moment of any built-in turn, in degrees, so that it identifies a custom output.
const MARKER_MOMENT: f64 = 1e6;

/// Turns by `MARKER_MOMENT` plus the number of its earlier turns.
#[derive(Clone, Default)]
struct CountingTurn {
    turn_count: u32,
}

impl Behavior for CountingTurn {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let moment = MARKER_MOMENT + f64::from(self.turn_count);
        self.turn_count += 1;
        Some(BehaviorOutput::new(context.world, Command::Turn { moment }))
    }
}

/// A stateless behaviour, defined by a function.
#[derive(Clone)]
struct Stateless(fn(&mut BehaviorContext) -> Option<BehaviorOutput>);

impl Behavior for Stateless {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        self.0(context)
    }
}

fn make_team(scope: Scope, behavior: impl Behavior) -> Arc<Playbook> {
    let mut playbook = Arc::unwrap_or_clone(load_default_team());
    playbook.behaviors.add(scope, behavior);
    Arc::new(playbook)
}

fn make_match(left_team: Arc<Playbook>) -> Match {
    Match::new([left_team, load_default_team()], normal_time(), 1)
}

/// Steps once. Returns the side, uniform number and count of each player that ran `CountingTurn`.
fn step_and_list_turns(game: &mut Match) -> Vec<(Side, u8, f64)> {
    let mut turns = Vec::new();
    game.step_observed(|id, _, commands| {
        if let Command::Turn { moment: moment @ MARKER_MOMENT.. } = commands[0] {
            turns.push((id.side, id.uniform_number.to_number(), moment - MARKER_MOMENT));
        }
    });
    turns
}

#[test]
fn agents_and_matches_are_clone_and_send() {
    let mut game = make_match(make_team(Scope::Role(Role::Goalie), CountingTurn::default()));
    let agent = Agent::new_player(load_default_team());
    let values = (game.clone(), agent.clone());
    let turns = std::thread::spawn(move || step_and_list_turns(&mut { values }.0)).join().unwrap();
    assert_eq!(turns, step_and_list_turns(&mut game));
}

#[test]
fn scope_selects_players() {
    let forwards_in_list = vec![Scope::Role(Role::Forward), Scope::UniformNumbers(vec![2, 10])];
    for (scope, expected) in [
        (Scope::Role(Role::Goalie), vec![1]),
        (Scope::Role(Role::Midfielder), vec![6, 7, 8]),
        (Scope::UniformNumbers(vec![2, 10]), vec![2, 10]),
        (Scope::AllOf(forwards_in_list), vec![10]),
        (Scope::PlayMode(PlayMode::BeforeKickOff), (1..=11).collect()),
        (Scope::PlayMode(PlayMode::PlayOn), vec![]),
    ] {
        let mut game = make_match(make_team(scope, CountingTurn::default()));
        let expected: Vec<_> =
            expected.into_iter().map(|number| (Side::Left, number, 0.0)).collect();
        assert_eq!(step_and_list_turns(&mut game), expected);
    }
}

#[test]
fn play_mode_scope_is_relative_to_own_side() {
    for (scope, expected_side) in [
        (Scope::OurPlayMode(PlayMode::KickIn), Side::Right),
        (Scope::TheirPlayMode(PlayMode::KickIn), Side::Left),
    ] {
        let team = make_team(scope, CountingTurn::default());
        let mut game = Match::new([team.clone(), team], normal_time(), 1);
        step_until_play_on(&mut game);
        start_set_play(&mut game, PlayMode::KickIn(Side::Right), Vector::new(0.0, 34.0));
        step_cycles(&mut game, 2);
        let turns = step_and_list_turns(&mut game);
        assert!(turns.len() == 11 && turns.iter().all(|(side, ..)| *side == expected_side));
    }
}

#[test]
fn players_and_match_clones_share_no_state() {
    let mut game =
        make_match(make_team(Scope::UniformNumbers(vec![2, 3]), CountingTurn::default()));
    step_cycles(&mut game, 5);
    let mut clone = game.clone();
    step_cycles(&mut game, 4);
    assert_eq!(step_and_list_turns(&mut clone), [(Side::Left, 2, 5.0), (Side::Left, 3, 5.0)]);
    assert_eq!(step_and_list_turns(&mut game), [(Side::Left, 2, 9.0), (Side::Left, 3, 9.0)]);
}

#[test]
fn first_behavior_with_output_acts() {
    let mut extension = BehaviorSet::default();
    extension
        .add(Scope::Role(Role::Goalie), CountingTurn { turn_count: 10 })
        .add(Scope::UniformNumbers(vec![1, 2]), CountingTurn { turn_count: 20 });
    let mut playbook = Arc::unwrap_or_clone(make_team(Scope::All, Stateless(|_| None)));
    playbook.behaviors.extend(&extension);
    let turns = step_and_list_turns(&mut make_match(Arc::new(playbook)));
    assert_eq!(turns, [(Side::Left, 1, 10.0), (Side::Left, 2, 20.0)]);
}

#[test]
fn falling_through_leaves_play_unchanged() {
    let [custom, built_in] =
        [make_team(Scope::All, Stateless(|_| None)), load_default_team()].map(|team| {
            let mut game = make_match(team);
            step_cycles(&mut game, 400);
            game.stadium.frame()
        });
    assert_eq!(custom, built_in);
}

#[test]
fn custom_goalie_runs_to_its_target_and_looks_at_its_look_target() {
    const TARGET: Vector = Vector::new(-40.0, 10.0);
    const LOOK_TARGET: Vector = Vector::new(-20.0, 30.0);
    let goalie = Stateless(|context| {
        let world = context.world;
        let command = run::run_and_face(world, TARGET, 100.0, 0.5, Vector::new(0.0, TARGET.y));
        (world.referee.mode == PlayMode::PlayOn)
            .then(|| BehaviorOutput::new(world, command).look_at(LOOK_TARGET))
    });
    let mut game = make_match(make_team(Scope::Role(Role::Goalie), goalie));
    step_until_play_on(&mut game);
    step_cycles(&mut game, 35);
    let goalie = &game.stadium.frame().players[PlayerId::from_index(0).index()];
    assert!(goalie.motion.position.distance(TARGET) < 1.0, "{goalie:?}");
    assert!((goalie.neck.to_degrees() - 45.0).abs() < 8.0, "{goalie:?}");
}

#[test]
fn adjust_output_changes_only_the_neck_of_built_in_play() {
    #[derive(Clone)]
    struct LookAtCornerFlag;
    impl Behavior for LookAtCornerFlag {
        fn act(&mut self, _: &mut BehaviorContext) -> Option<BehaviorOutput> {
            None
        }
        fn adjust_output(&mut self, _: &BehaviorContext, output: &mut BehaviorOutput) {
            output.look_target = Some(Vector::new(-52.5, 34.0));
        }
    }
    let teams = [make_team(Scope::Role(Role::Goalie), LookAtCornerFlag), load_default_team()];
    let [custom, built_in] = teams.map(|team| {
        let mut game = make_match(team);
        step_cycles(&mut game, 8);
        game.stadium.frame().players[0]
    });
    assert!(custom.motion.position.distance(built_in.motion.position) < 1.0);
    assert_eq!(custom.neck.to_degrees().round(), 90.0);
}

#[test]
fn taker_of_custom_set_play_does_not_touch_ball_twice() {
    // The kick is so weak that the ball stays kickable for the taker.
    let weak_kick = Stateless(|context| {
        let world = context.world;
        let command = Kicker::from_world(world).build_kick(Vector::new(0.0, -0.15));
        world.can_kick().then(|| BehaviorOutput::watch_ball(world, command))
    });
    let mut game = make_match(make_team(Scope::OurPlayMode(PlayMode::KickIn), weak_kick));
    step_until_play_on(&mut game);
    start_set_play(&mut game, PlayMode::KickIn(Side::Left), Vector::new(-10.0, 34.0));
    step_until_play_on(&mut game);
    let taker = game.stadium.get_last_toucher().unwrap();
    let get_kick_count = |game: &Match| game.stadium.frame().players[taker.index()].counts.kick;
    let kick_count = get_kick_count(&game);
    assert!(game.stadium.ball().velocity.length() < 0.3);
    step_cycles(&mut game, 4);
    assert_eq!(get_kick_count(&game), kick_count);
    let fault = RefereeCall::Mode(PlayMode::FreeKickFault(Side::Left));
    assert!(game.stadium.drain_rulings().all(|ruling| ruling.call != fault));
}

#[test]
fn custom_behavior_can_play_ball_with_planner() {
    let holder = Stateless(|context| context.is_open_play().then(|| context.play_ball())?);
    let mut game = make_match(make_team(Scope::All, holder));
    game.players_mut().for_each(|(id, player)| player.keep_decisions(id.side == Side::Left));
    let mut decision_count = 0;
    for _ in 0..200 {
        game.step_cycle();
        decision_count +=
            game.players_mut().filter_map(|(_, player)| player.take_decision()).count();
    }
    assert!(decision_count > 5, "{decision_count}");
}

//! Scenario files: their format, their episodes, and the `scenario` commands.

use std::fs;
use std::path::Path;

use kickchain::arena::embedded::{Match, TEAM_NAMES};
use kickchain::arena::scenario::{Episode, Outcome, Scenario};
use kickchain::geometry::Vector;
use kickchain::protocol::Frame;
use kickchain::rules::{PlayMode, PlayerId, Side};
use kickchain::team::loader::load_playbook;

use crate::common::{create_short_match, run_json, run_kickchain};

const SHIPPED_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios");

fn format_file(end: &str, start: &str) -> String {
    format!(
        r#"{{"format": "kickchain-scenario", "version": 1, "end": {{{end}}}, "starts": [{{{start}}}]}}"#
    )
}

fn load_shipped(name: &str) -> Scenario {
    Scenario::load(&Path::new(SHIPPED_DIRECTORY).join(name)).unwrap()
}

fn start_episode(scenario: &Scenario, seed: u64) -> Episode {
    let team = load_playbook("baseline").unwrap();
    scenario.start_episode(&[team.clone(), team], seed)
}

fn play_episode(end: &str, start: &str) -> Episode {
    let mut episode = start_episode(&Scenario::parse_json(&format_file(end, start)).unwrap(), 1);
    while episode.step_cycle().is_none() {}
    episode
}

#[test]
fn episode_starts_in_the_given_state() {
    let start = r#""ball": [10, 5, 1, 0], "left": {"7": [20, -3, 0.2, 0.1, 45, 3000]},
        "right": {"1": {"from_ball": [30, 0]}}"#;
    let episode = start_episode(&Scenario::parse_json(&format_file("", start)).unwrap(), 1);
    let frame = episode.game.stadium.frame();
    assert_eq!((frame.mode, episode.get_attacker()), (PlayMode::PlayOn, Side::Left));
    assert_eq!((frame.ball.position, frame.ball.velocity.x), (Vector::new(10.0, 5.0), 1.0));
    let players: Vec<_> = frame.iter_active_players().collect();
    let [(id, player), (goalie_id, goalie)] = players[..] else { panic!("{players:?}") };
    assert_eq!((id.index(), player.motion.position), (6, Vector::new(20.0, -3.0)));
    assert_eq!(player.motion.velocity, Vector::new(0.2, 0.1));
    assert_eq!((player.body.to_degrees(), player.stamina.level), (45.0, 3000.0));
    assert!(episode.game.stadium.is_goalie(goalie_id));
    assert_eq!((goalie.motion.position, goalie.body.abs()), (Vector::new(40.0, 5.0), 180.0));
}

#[test]
fn positions_cover_their_spread() {
    let start = r#""ball": {"position": [10, 0], "spread": [4, 0]}, "left": {"2": [0, 0]}"#;
    let scenario = Scenario::parse_json(&format_file("", start)).unwrap();
    let balls = (0..30).map(|seed| start_episode(&scenario, seed).game.stadium.ball().position);
    let mut xs: Vec<_> = balls.inspect(|ball| assert_eq!(ball.y, 0.0)).map(|ball| ball.x).collect();
    xs.sort_by(f64::total_cmp);
    assert!((6.0..7.0).contains(&xs[0]) && (13.0..14.0).contains(&xs[29]), "{xs:?}");
}

#[test]
fn each_end_condition_ends_the_episode() {
    for (end, start, expected) in [
        ("", r#""ball": [50, 0, 2, 0], "left": {"9": [0, 0]}"#, Outcome::Goal),
        ("", r#""ball": [50, 20, 2, 0], "left": {"9": [0, 0]}"#, Outcome::BallOut),
        ("", r#""ball": [0, 33, 0, 2], "left": {"9": [0, 0]}"#, Outcome::Stoppage),
        (
            "",
            r#""attacker": "left", "ball": [0, 0], "right": {"9": [0.6, 0]}"#,
            Outcome::PossessionLost,
        ),
        (
            r#""possession_lost": false"#,
            r#""ball": [44, 0, 1, 0], "left": {"9": [0, 0]}, "right": {"1": [50, 0]}"#,
            Outcome::Stoppage,
        ),
        (r#""cycles": 3"#, r#""ball": [0, 0], "left": {"9": [-20, 0]}"#, Outcome::CycleLimit),
    ] {
        assert_eq!(play_episode(end, start).get_outcome(), Some(expected), "{start}");
    }
}

#[test]
fn disabled_condition_continues_to_the_cycle_limit() {
    let start = r#""ball": [50, 0, 2, 0], "left": {"9": [0, 0]}"#;
    let mut episode = play_episode(r#""goal": false, "cycles": 20"#, start);
    assert_eq!(episode.step_cycle(), Some(Outcome::CycleLimit));
    assert_eq!((episode.get_cycle_count(), episode.game.stadium.score()), (20, [1, 0]));
}

/// Plays one cycle, and returns the errors of the beliefs of a player who has the ball about the
/// other players within 20 m.
fn measure_belief_errors(game: &mut Match) -> Vec<f64> {
    let frame = game.stadium.frame();
    game.step_cycle();
    let get_position = |id: PlayerId| frame.players[id.index()].motion.position;
    let get_distance = |id| get_position(id).distance(frame.ball.position);
    let holder = game.iter_players().find(|(id, _)| get_distance(*id) < 1.0);
    let Some((holder, player)) = holder.filter(|_| frame.mode == PlayMode::PlayOn) else {
        return Vec::new();
    };
    let compute_error = |id: PlayerId| {
        let world = player.get_world();
        let team = if id.side == holder.side { &world.our_team } else { &world.their_team };
        team.compute_nearest_distance(holder.side.orient_vector(get_position(id)))
    };
    PlayerId::all()
        .filter(|&id| id != holder && get_distance(id) < 20.0)
        .map(compute_error)
        .collect()
}

#[test]
fn warmed_up_belief_errors_are_close_to_those_in_a_match() {
    let (scenario, mut game) = (load_shipped("last-third.json"), create_short_match());
    let in_match = (0..600).flat_map(|_| measure_belief_errors(&mut game)).collect();
    let at_start =
        (0..60).flat_map(|seed| measure_belief_errors(&mut start_episode(&scenario, seed).game));
    let [in_match, at_start] = [in_match, at_start.collect()].map(|mut errors: Vec<f64>| {
        errors.sort_by(f64::total_cmp);
        [50, 90].map(|percent| errors[errors.len() * percent / 100])
    });
    println!("median and 90th percentile: {in_match:?} in a match, {at_start:?} at the start");
    assert!(at_start.iter().zip(in_match).all(|(error, reference)| *error < 2.5 * reference));
}

#[test]
fn shipped_scenarios_round_trip_and_their_attackers_play_the_ball() {
    let directory = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(SHIPPED_DIRECTORY).unwrap() {
        let (path, copy) = (entry.unwrap().path(), directory.path().join("copy.json"));
        let scenario = Scenario::load(&path).unwrap();
        scenario.save(&copy).unwrap();
        assert_eq!(Scenario::load(&copy).unwrap(), scenario);
        let mut episode = start_episode(&scenario, 0);
        assert_eq!(episode.game.stadium.mode(), scenario.get_starts()[0].mode);
        while episode.game.stadium.get_last_toucher().is_none() && episode.step_cycle().is_none() {}
        let side = episode.game.stadium.get_last_toucher().map(|id| id.side);
        assert_eq!(side, Some(Side::Left), "{}", path.display());
    }
}

#[test]
fn invalid_values_are_reported_with_their_key() {
    for (start, expected) in [
        (r#""ball": [0, 0]"#, "starts[0].left: play_on requires at least one player"),
        (r#""ball": [60, 0], "left": "formation""#, "starts[0].ball.position.x: 60 is not between"),
        (r#""ball": "formation", "left": "formation""#, "starts[0].ball: expected a position"),
        (r#""ball": [0, 0, 1]"#, "starts[0].ball: invalid length 3"),
        (r#""ball": [0, 0], "left": {"12": [0, 0]}"#, r#"invalid value: string "12""#),
        (r#""ball": [0, 0], "left": {"2": [0, 0], "2": [1, 1]}"#, "duplicate key `2`"),
        (r#""ball": [0, 0], "left": {"2": {"postion": [0, 0]}}"#, "unknown field `postion`"),
        (r#""ball": [0, 0], "left": {"2": {"spread": -1}}"#, "starts[0].left.2.spread.x: -1"),
        (r#""ball": [0, 0], "mode": "goal_l""#, "starts[0].mode: goal_l is not play_on"),
        (r#""ball": [0, 0], "mode": "kick_in_r", "left": "formation""#, "starts[0].right"),
    ] {
        let message = Scenario::parse_json(&format_file("", start)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let later = r#"{"format": "kickchain-scenario", "version": 2, "other": 1}"#;
    assert!(Scenario::parse_json(later).unwrap_err().to_string().contains("version 2"));
}

#[test]
fn comparison_is_paired_and_independent_of_the_thread_count() {
    let root = Path::new(SHIPPED_DIRECTORY);
    let command = "scenario play three-versus-two.json --team baseline --team baseline \
        --team crafted --against baseline --against crafted --episodes 24 --json";
    let report = run_json(root, &format!("{command} --jobs 1"));
    assert_eq!(report, run_json(root, &format!("{command} --jobs 2")));
    let metrics = &report["scenarios"][0]["metrics"];
    let get_mean =
        |name: &str, key: &str, index: usize| metrics[name][key][index]["mean"].as_f64().unwrap();
    assert_eq!(get_mean("cycles", "differences", 0), 0.0);
    let expected = get_mean("cycles", "teams", 0) - get_mean("cycles", "teams", 2);
    assert!(expected != 0.0 && (get_mean("cycles", "differences", 1) - expected).abs() < 1e-9);
    let outcomes = ["goal", "possession_lost", "ball_out", "stoppage", "cycle_limit"];
    let total_rate: f64 = outcomes.iter().map(|name| get_mean(name, "teams", 2)).sum();
    assert!((total_rate - 1.0).abs() < 1e-9);
}

#[test]
fn side_selects_the_goals_and_logs_are_never_replaced() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    let start = r#""ball": [50, 0, 2, 0], "left": {"9": [0, 0]}"#;
    fs::write(root.join("goal.json"), format_file("", start)).unwrap();
    let command = "scenario play goal.json --side right --episodes 2 --logs logs --json";
    assert_eq!(run_json(root, command)["mean"]["goals_against"]["teams"][0]["mean"], 1.0);
    assert_eq!(run_json(root, "analyse logs --json")["matches"].as_array().unwrap().len(), 2);
    assert!(run_kickchain(root, command).unwrap_err().contains("not empty"));
}

fn record_match(path: &Path) -> Vec<Frame> {
    let mut frames = Vec::new();
    let record_frame = |_: &Match, frame: &Frame| {
        frames.push(frame.clone());
        Ok(())
    };
    create_short_match().play_recorded(Some((path, TEAM_NAMES)), record_frame).unwrap();
    frames
}

#[test]
fn extraction_reproduces_cycles_and_finds_entries() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    let frames = record_match(&root.join("match.rcg"));
    let extract = |options: &str| {
        run_kickchain(root, &format!("scenario extract match.rcg -o out.json {options}"))
            .map(|_| Scenario::load(&root.join("out.json")).unwrap())
    };
    let logged = frames[100..].iter().find(|frame| frame.mode == PlayMode::PlayOn).unwrap();
    let scenario = extract(&format!("--cycle {} --team Kickchain_R", logged.time)).unwrap();
    let started = start_episode(&scenario, 1).game.stadium.frame();
    assert!(started.ball.velocity.distance(-logged.ball.velocity) < 0.01);
    for (id, player) in started.iter_active_players() {
        let expected = logged.players[PlayerId { side: id.side.get_opponent(), ..id }.index()];
        assert!(player.motion.position.distance(-expected.motion.position) < 0.01);
        assert!((player.body - expected.body).abs() > 179.0);
    }

    let entries = extract("--entry-x 5").unwrap();
    for seed in 0..entries.get_starts().len() as u64 {
        let episode = start_episode(&entries, seed);
        assert!(episode.game.stadium.ball().position.x >= 5.0);
        assert_eq!(episode.get_attacker(), Side::Left);
    }

    for (options, expected) in [
        ("--cycle 9000", "no play at or after cycle 9000"),
        ("--team Other", r#"the teams are ["Kickchain_L", "Kickchain_R"]"#),
        ("--entry-x 60", "no cycle of the logs matches"),
    ] {
        assert!(extract(options).unwrap_err().contains(expected), "{options}");
    }
    let error = run_kickchain(root, "scenario extract match.rcg -o match.rcg").unwrap_err();
    assert!(error.contains("would overwrite the input"), "{error}");
}

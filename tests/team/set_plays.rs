//! Set-play formations and routines, played by real agents.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use kickchain::arena::scenario::Scenario;
use kickchain::geometry::Vector;
use kickchain::protocol::Frame;
use kickchain::rules::{PlayerId, Side};
use kickchain::tactics::{Restart, RestartKind};
use kickchain::team::Playbook;
use kickchain::team::loader::load_playbook;
use serde_json::{Value, json};

use crate::common::{load_default_team, run_json, run_kickchain};

const SCENARIO_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios");
/// Metres from its position within which a player counts as standing there.
const TOLERANCE: f64 = 1.3;

fn build_routine(mut keys: Value) -> String {
    (keys["format"], keys["version"]) = (json!("kickchain-set-play"), json!(1));
    keys.to_string()
}

/// A fedit2 formation with number `9` at `position`, and the others in the team's own half.
fn build_static_formation(position: [f64; 2]) -> String {
    let format_player = |number: u8| {
        let [x, y] = if number == 9 { position } else { [-25.0, 4.0 * f64::from(number) - 26.0] };
        format!("{number} Role {x} {y}\n")
    };
    "Formation Static\n".to_owned() + &(1..=11).map(format_player).collect::<String>()
}

fn load_files(files: &[(&str, String)]) -> Result<Arc<Playbook>, String> {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(directory.path().join(name), text).unwrap());
    load_playbook(directory.path().to_str().unwrap()).map_err(|error| error.to_string())
}

/// The frames of a shipped scenario's start state `start_index`, up to the last before the kick.
fn play_until_kick(name: &str, teams: [Arc<Playbook>; 2], start_index: u64) -> Vec<Frame> {
    let scenario =
        Scenario::load(&Path::new(SCENARIO_DIRECTORY).join(format!("{name}.json"))).unwrap();
    let (mut episode, mut frames) =
        (scenario.start_custom_episode(&teams, 3, start_index, |_| {}), Vec::new());
    loop {
        assert_eq!(episode.step_cycle(), None, "{name} was not taken");
        let frame = episode.game.stadium.frame();
        if frame.ball.velocity.length() > 0.1 {
            return frames;
        }
        frames.push(frame);
    }
}

/// The position of a player in its team's own frame.
fn get_position(frame: &Frame, side: Side, number: u8) -> Vector {
    let id = PlayerId { side, uniform_number: number.try_into().unwrap() };
    side.orient_vector(frame.players[id.index()].motion.position)
}

#[track_caller]
fn assert_near(actual: Vector, expected: [f64; 2]) {
    assert!(actual.distance(expected.into()) < TOLERANCE, "{actual:?}, expected {expected:?}");
}

#[test]
fn corner_routine_is_timed_to_the_kick_and_mirrored_on_the_other_wing() {
    let routine = build_routine(json!({
        "taker": 8, "wait": 50, "roaming": 0,
        "players": {"9": {"position": [38, -6], "shift": [1, 0], "run": [0, 14], "lead": 8}}
    }));
    let team = load_files(&[("corner-for-routine.json", routine)]).unwrap();
    for (start_index, sign, taker, runner) in [(1, 1.0, 8, 9), (0, -1.0, 7, 10)] {
        let frames = play_until_kick("corner", [team.clone(), load_default_team()], start_index);
        assert!((49..=53).contains(&frames.len()), "{}", frames.len());
        let [waiting, last] = [&frames[frames.len() - 12], &frames[frames.len() - 1]];
        assert_near(get_position(last, Side::Left, taker), [51.5, sign * 33.0]);
        assert_near(get_position(waiting, Side::Left, runner), [39.0, sign * -6.0]);
        let run_length = sign * get_position(last, Side::Left, runner).y + 6.0;
        assert!((4.0..9.0).contains(&run_length), "{run_length}");
    }
}

#[test]
fn every_restart_uses_its_formation_for_and_against() {
    let waiting = build_routine(json!({"wait": 75, "roaming": 0}));
    for (name, own_position, defending_position) in [
        ("kick-off", [-15.0, -28.0], [-15.0, -28.0]),
        ("kick-in", [20.0, -10.0], [-15.0, -28.0]),
        ("corner", [20.0, -10.0], [-15.0, -28.0]),
        ("goal-kick", [-15.0, -5.0], [5.0, -28.0]),
        ("goalie-catch", [-15.0, -5.0], [5.0, -28.0]),
        ("free-kick", [10.0, -10.0], [-10.0, -28.0]),
        ("indirect-free-kick", [20.0, -10.0], [-10.0, -28.0]),
    ] {
        let [formation, routine, defence] = ["for.conf", "for-routine.json", "against.conf"]
            .map(|suffix| format!("{name}-{suffix}"));
        let settings = r#"{"marking_range": 0, "free_kick_range": 0}"#;
        let team = load_files(&[
            (&formation, build_static_formation(own_position)),
            (&routine, waiting.clone()),
            (&defence, build_static_formation(defending_position)),
            ("settings.json", settings.to_owned()),
        ]);
        let mut team = team.unwrap();
        // Number 9 must not be the taker, which the static formation would make it.
        for restart in Restart::iter_all().filter(|restart| restart.is_ours) {
            let routine = &mut Arc::make_mut(&mut team).set_plays[restart].routine;
            let is_goalie_kick =
                matches!(restart.kind, RestartKind::GoalKick | RestartKind::GoalieCatch);
            for routine in routine.iter_mut().filter(|_| !is_goalie_kick) {
                Arc::make_mut(routine).taker = 11.try_into().ok();
            }
        }
        let frames = play_until_kick(name, [team.clone(), team], 0);
        println!("{name}");
        assert_near(get_position(frames.last().unwrap(), Side::Left, 9), own_position);
        assert_near(get_position(frames.last().unwrap(), Side::Right, 9), defending_position);
    }
}

#[test]
fn helios_set_play_formations_are_used_and_copied() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let files = [
        ("setplay-opp-formation", "kick-in-against corner-against free-kick-against"),
        ("setplay-our-formation", "free-kick-for"),
        ("kickin-our-formation", "kick-in-for corner-for"),
        ("goal-kick-opp", "goal-kick-against"),
        ("goal-kick-our", "goal-kick-for"),
        ("goalie-catch-opp", "goalie-catch-against"),
        ("goalie-catch-our", "goalie-catch-for"),
        ("indirect-freekick-opp-formation", "indirect-free-kick-against"),
        ("F433_indirect-freekick-our-formation", "indirect-free-kick-for"),
    ];
    fs::create_dir(directory.join("helios")).unwrap();
    for (x, (stem, _)) in (0_u8..).zip(files) {
        let text = build_static_formation([x.into(), 0.0]);
        fs::write(directory.join(format!("helios/{stem}.conf")), text).unwrap();
    }
    run_kickchain(directory, "new-team copy --model helios").unwrap();
    let copy = load_playbook(directory.join("copy").to_str().unwrap()).unwrap();
    for (x, (_, names)) in (0_u8..).zip(files) {
        for name in names.split(' ') {
            let restart = Restart::iter_all().find(|restart| restart.get_name() == name).unwrap();
            let formation = copy.set_plays[restart].formation.as_ref().unwrap();
            assert_eq!(formation.get_home_positions(Vector::ZERO)[8].x, f64::from(x), "{name}");
        }
    }
}

#[test]
fn zonal_defenders_form_a_wall_on_the_goal_line() {
    let routine = build_routine(json!({"players": {
        "2": {"position": [-52.5, -3], "zonal": true}, "3": {"position": [-52.5, 3], "zonal": true}
    }}));
    let defenders = load_files(&[("indirect-free-kick-against-routine.json", routine)]).unwrap();
    let frames = play_until_kick("indirect-free-kick", [load_default_team(), defenders], 0);
    for (number, y) in [(2, -3.0), (3, 3.0)] {
        assert_near(get_position(frames.last().unwrap(), Side::Right, number), [-53.1, y]);
    }
}

#[test]
fn default_team_forms_a_wall_and_guards_the_far_post_and_the_short_corner() {
    // The wait includes the 30 cycles for which a match pauses after the offence.
    let routine = build_routine(json!({"wait": 75}));
    let takers = load_files(&[("indirect-free-kick-for-routine.json", routine)]).unwrap();
    let list_defenders = |name, start_index| {
        let frames = play_until_kick(name, [takers.clone(), load_default_team()], start_index);
        let positions =
            (2..=11).map(|number| get_position(frames.last().unwrap(), Side::Right, number));
        positions.collect::<Vec<_>>()
    };
    let defenders = list_defenders("indirect-free-kick", 0);
    assert!(
        defenders.iter().filter(|it| it.x <= -52.5 && it.y.abs() < 9.0).count() >= 6,
        "{defenders:?}"
    );
    // The defenders' frame is rotated, so that this corner is at +y.
    let defenders = list_defenders("corner", 0);
    for (point, radius) in [([-48.0, -4.0], 4.0), ([-51.5, 33.0], 11.5)] {
        assert!(defenders.iter().any(|it| it.distance(point.into()) < radius), "{defenders:?}");
    }
}

#[test]
fn defender_joins_a_kick_in_beside_the_ball_unless_it_must_cover() {
    for (cover, joins) in [(json!(null), true), (json!(4), false)] {
        let routine = build_routine(json!({
            "taker": 8, "wait": 75, "roaming": 0, "cover": cover,
            "players": {"5": {"from_ball": [-6, -4]}}
        }));
        let team = load_files(&[("kick-in-for-routine.json", routine)]).unwrap();
        let frames = play_until_kick("kick-in", [team, load_default_team()], 1);
        let last = frames.last().unwrap();
        let position = get_position(last, Side::Left, 5);
        if joins {
            assert_near(position - last.ball.position, [-6.0, -4.0]);
        } else {
            assert!(position.x < 12.0, "{position:?}");
        }
    }
}

#[test]
fn invalid_routines_name_the_file_and_the_cause() {
    for (name, keys, expected) in [
        (
            "corner-for-routine.json",
            json!({"kicker": {"weights": {"od": 1}}}),
            "no feature called \"od\"",
        ),
        ("corner-against-routine.json", json!({"taker": 9}), "only to the team's own restart"),
    ] {
        let error = load_files(&[(name, build_routine(keys))]).err().unwrap();
        assert!(error.contains(name) && error.contains(expected), "{error}");
    }
}

#[test]
fn corner_routine_learns_and_evaluates_identically_at_any_thread_count() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let arguments =
        format!("{SCENARIO_DIRECTORY}/corner.json --against baseline --trials 100 --json");
    let trained = run_json(directory, &format!("freekick train {arguments} --episodes 400 -o run"));
    let get_pass_rate = |key: &str| trained[key]["pass_rate"].as_f64().unwrap();
    assert!(get_pass_rate("after") > get_pass_rate("before"), "{trained}");
    let routine = "--routine run/corner-for-routine.json";
    assert_eq!(
        run_json(directory, &format!("freekick eval {arguments} {routine} --jobs 1")),
        trained
    );
    assert!(run_kickchain(directory, "analyse run/episode.rcg").unwrap().contains("Learner"));
    for command in [format!("train {arguments} {routine}"), format!("eval {arguments}")] {
        let error = run_kickchain(directory, &format!("freekick {command} -o run")).unwrap_err();
        assert!(error.contains("corner-for-routine.json"), "{error}");
    }
}

#[test]
fn every_shipped_restart_trains_for_both_sides_and_open_play_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let train = |name: &str, option: &str| {
        let options = format!("--episodes 2 --trials 1 --json{option}");
        run_kickchain(
            directory.path(),
            &format!("freekick train {SCENARIO_DIRECTORY}/{name}.json {options}"),
        )
    };
    for restart in Restart::iter_all() {
        let (name, _) = restart.get_name().rsplit_once('-').unwrap();
        let output = train(name, if restart.is_ours { "" } else { " --defend" }).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&output).unwrap()["restart"], restart.get_name());
    }
    assert!(train("wing-attack", "").unwrap_err().contains("starts[0].mode: expected a set play"));
}

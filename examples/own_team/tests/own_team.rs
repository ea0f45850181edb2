//! The extensions reach `play`, `collect`, `improve` and `view`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use kickchain::rank::Model;
use serde_json::Value;

#[test]
fn extensions_reach_the_commands() {
    let directory = tempfile::tempdir().unwrap();
    let spawn_command = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_own-team"));
        command.args(arguments.split(' ')).current_dir(&directory).stdout(Stdio::piped());
        command.spawn().unwrap()
    };
    let run_command = |arguments: &str| {
        let output = spawn_command(arguments).wait_with_output().unwrap();
        assert!(output.status.success(), "{arguments}");
        String::from_utf8(output.stdout).unwrap()
    };
    // The goalie leaves its goal only with the custom behaviour.
    for (team, is_sweeper) in [("default", true), ("stock:default", false)] {
        let log = run_command(&format!("play server::half_time=100 --left {team} --log -"));
        let goalie_x = log.split("((l 1) ").skip(1).map(|state| state.split(' ').nth(2).unwrap());
        let is_at_position = |x: &&str| (-35.9..-34.1).contains(&x.parse::<f64>().unwrap());
        assert_eq!(goalie_x.filter(is_at_position).count() > 200, is_sweeper, "{team}");
    }

    let rows = run_command("collect --games 1 --sampling 0.003 -o -");
    assert!(rows.lines().next().unwrap().ends_with(" wing_switch") && rows.contains(" 83:"));

    run_command("improve run --minutes 0 --games 1 --test-games 1 --sampling 0.01");
    let model = Model::load(&directory.path().join("run/round-1.json")).unwrap();
    let feature = model.get_features().last().unwrap();
    assert!(feature.name.as_deref() == Some("wing_switch") && feature.weight != 0.0);

    let mut viewer = spawn_command("view --model run/round-1.json --cycles 100 --port 0");
    let url = BufReader::new(viewer.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let get_text =
        |path: &str| ureq::get(format!("{url}{path}")).call()?.body_mut().read_to_string();
    let explanation = get_text("api/match").and_then(|overview| {
        let session = serde_json::from_str::<Value>(&overview).unwrap()["session"].take();
        get_text(&format!("api/decision/0?tab=1&session={}", session.as_str().unwrap()))
    });
    viewer.kill().and_then(|()| viewer.wait()).unwrap();
    let explanation = explanation.unwrap();
    assert!(explanation.contains("wing_switch") && explanation.contains("scorer_adjustment"));
}

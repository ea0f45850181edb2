use std::fs;
use std::path::Path;

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::planner::{ChainSummary, Evaluator, Scorer, built_in_model};
use kickchain::rank::{self, Model, Purpose, Ranker, Solver};
use ndarray::Array1;

use crate::common::{build_command, load_default_team, read_stderr, run_json, run_kickchain};

#[test]
fn train_reproduces_the_default_model() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let names = fs::read_dir(root.join("training_data"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut files: Vec<_> = names
        .filter(|name| name.ends_with(".txt.gz"))
        .map(|name| format!("training_data/{name}"))
        .collect();
    files.sort();
    let printed = run_kickchain(root, &format!("train {} -o -", files.join(" "))).unwrap();
    let (rebuilt, shipped) =
        (Model::from_json(&printed).unwrap(), built_in_model("default").unwrap());
    assert_eq!(rebuilt.get_features().len(), shipped.get_features().len());
    for (rebuilt, shipped) in rebuilt.get_features().iter().zip(shipped.get_features()) {
        assert!(
            rebuilt.name == shipped.name && (rebuilt.weight - shipped.weight).abs() < 1e-6,
            "{rebuilt:?} {shipped:?}"
        );
    }
}

#[test]
fn model_learns_the_teachers_ranking() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    run_kickchain(directory, "collect --teacher crafted --games 1 --sampling 1 -o train.txt")
        .unwrap();
    run_kickchain(directory, "collect --teacher crafted --games 1 --seed 2 -o test.txt").unwrap();
    assert!(fs::read_to_string(directory.join("train.txt")).unwrap().contains("# labels: formula"));
    run_kickchain(directory, "train train.txt -c 1000 -o model.json").unwrap();
    assert!(
        run_json(directory, "eval model.json test.txt --json")["pair_accuracy"].as_f64()
            > Some(0.95)
    );
}

#[test]
fn rollout_labels_do_not_depend_on_the_thread_count() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    for jobs in [1, 2] {
        run_kickchain(
            directory,
            &format!("collect --games 2 --sampling 0.003 --jobs {jobs} -o {jobs}.txt"),
        )
        .unwrap();
    }
    assert_eq!(
        fs::read(directory.join("1.txt")).unwrap(),
        fs::read(directory.join("2.txt")).unwrap()
    );
    assert!(run_json(directory, "train 1.txt -o -")["training"]["queries"].as_u64() > Some(2));
}

#[test]
fn model_trained_on_rollouts_sees_later_actions_only_through_the_backed_up_value() {
    let directory = tempfile::tempdir().unwrap();
    run_kickchain(directory.path(), "collect --games 1 --sampling 0.02 -o rows.txt").unwrap();
    let model = run_kickchain(directory.path(), "train rows.txt -o -").unwrap();
    let evaluator = Evaluator::new(&Model::from_json(&model).unwrap()).unwrap();
    assert!(evaluator.weights().any(|(name, _)| name == "lookahead_gain"));

    let mut game = Match::new([load_default_team(), load_default_team()], normal_time(), 1);
    game.players_mut().for_each(|(_, player)| player.keep_decisions(true));
    let mut long_chain_count = 0;
    for _ in 0..1000 {
        game.step_cycle();
        let decisions = game.players_mut().filter_map(|(_, player)| player.take_decision());
        for chain in decisions.flat_map(|decision| decision.chains).map(|chain| chain.outlook) {
            let first_action = ChainSummary {
                predicted_value: chain.predicted_value,
                has_lookahead: chain.has_lookahead,
                ..ChainSummary::from_root_action(
                    chain.holder_position,
                    chain.first,
                    chain.continues_intention,
                )
            };
            assert_eq!(evaluator.score_chain(&chain), evaluator.score_chain(&first_action));
            long_chain_count += usize::from(chain.length > 1);
        }
    }
    assert!(long_chain_count > 100);
}

#[test]
fn default_solver_agrees_with_least_squares_on_rollouts() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = [root.join("training_data/rollouts-1.txt.gz")];
    let data = rank::read(&paths, None, Purpose::Rank, &|_| {}).unwrap();
    let [sampled, exact] = [Solver::Newton, Solver::LeastSquares].map(|solver| {
        let model = Ranker { solver, ..Ranker::default() }.train(&data, &|_| {}).unwrap();
        // Differences between adjacent rows, four in five of which are in the same query.
        let scores = model.score_rows(&data.records).unwrap();
        scores.array_windows().map(|[first, second]| second - first).collect::<Array1<_>>()
    });
    let relative_error = (&sampled - &exact).std(0.0) / exact.std(0.0);
    assert!(relative_error < 0.1, "{relative_error}");
}

#[test]
fn train_reports_that_a_model_without_feature_names_cannot_play() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("rows.txt"), "1 qid:1 1:2\n0 qid:1 1:1\n").unwrap();
    let train = |options: &[&str]| {
        let mut command = build_command(directory.path(), &["train", "rows.txt", "-o", "m.json"]);
        read_stderr(&command.args(options).output().unwrap())
    };
    let message = train(&[]);
    assert!(message.contains("cannot play") && message.contains("--features"), "{message}");
    assert_eq!(train(&["--features", "paper"]), "");
}

#[test]
fn kept_logs_are_not_replaced() {
    let directory = tempfile::tempdir().unwrap();
    let command = "collect --labels none --games 1 --keep-logs logs -o rows.txt";
    run_kickchain(directory.path(), command).unwrap();
    let error =
        run_kickchain(directory.path(), &format!("{command} --model baseline")).unwrap_err();
    assert!(error.contains("--keep-logs"), "{error}");
}

#[test]
fn model_trained_on_logs_predicts_their_actions_better_than_the_baseline() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    run_kickchain(directory, "play --seed 1 --log seen.rcg").unwrap();
    run_kickchain(directory, "play --seed 2 --log unseen.rcg").unwrap();
    run_kickchain(directory, "collect seen.rcg -o rows.txt").unwrap();
    run_kickchain(directory, "train rows.txt -o imitator.json").unwrap();
    let count_matches = |model: &str| {
        run_json(directory, &format!("collect unseen.rcg --model {model} -o unused.txt --json"))["agreement"]["foreseen"].as_u64().unwrap()
    };
    assert!(count_matches("imitator.json") > count_matches("baseline"));
    assert!(
        run_kickchain(directory, "collect seen.rcg --team Nobody -o rows.txt")
            .unwrap_err()
            .contains("Nobody")
    );
}

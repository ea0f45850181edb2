//! Collecting against given opponents.

use std::fs;

use kickchain::learn::Opponents;
use kickchain::rules::Side;
use kickchain::team::Extensions;

use crate::common::{load_default_team, run_kickchain};

#[test]
fn consecutive_seeds_meet_each_opponent_on_both_sides() {
    let names = ["baseline".to_owned(), "crafted".to_owned()];
    let (opponents, team) =
        (Opponents::load(&names, &Extensions::default()).unwrap(), load_default_team());
    let count_users =
        |index: usize| std::sync::Arc::strong_count(&opponents.get_playbooks()[index]);
    for (seed, index, side) in
        [(0, 0, Side::Left), (1, 1, Side::Left), (2, 0, Side::Right), (3, 1, Side::Right)]
    {
        let (_game, sides) = opponents.create_match(&team, seed);
        assert_eq!(sides, [side]);
        assert!(count_users(index) > 1 && count_users(1 - index) == 1, "seed {seed}");
    }
    assert_eq!(Opponents::default().create_match(&team, 0).1, Side::BOTH);
}

#[test]
fn rows_name_the_opponents_and_have_only_the_learning_side() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    let command =
        "collect --model baseline --against baseline --teacher crafted --games 1 -o rows.txt";
    run_kickchain(root, command).unwrap();
    let text = fs::read_to_string(root.join("rows.txt")).unwrap();
    assert!(text.contains("\n# opponents: [\"baseline\"]\n"));
    let players = text.lines().filter_map(|line| line.split_once(" cycle ")?.1.split(' ').nth(1));
    let players: Vec<_> = players.collect();
    assert!(players.len() > 50 && players.iter().all(|player| player.starts_with('l')));
    run_kickchain(root, "train rows.txt -o model.json").unwrap();
}

//! The examples at the end of each command's `--help`.

const OVERVIEW: &str = "Examples:
  kickchain play
  kickchain view
  kickchain team --host localhost

`kickchain COMMAND --help` has each command's options and more examples.";

/// Each is what follows `kickchain`, so it starts with its command's name.
pub const EXAMPLES: &[&str] = &[
    "play --left mine.json --right baseline --seed 7 --log match.rcg",
    "team",
    "team --host 10.0.0.5 --name Ours --model myteam",
    "team --player 7",
    "analyse match.rcg",
    "analyse logs",
    "new-team myteam",
    "fingerprint",
    "collect -o rows.txt",
    "collect --games 20 -o rollouts.txt.gz",
    "collect --against rival --against baseline -o rows.txt",
    "collect --teacher crafted -o formula.txt",
    "collect logs/*.rcg --team HELIOS_base -o imitation.txt",
    "improve run --from baseline --minutes 20",
    "improve run --against rival --against baseline",
    "tune tuned --minutes 60",
    "tune tuned --against default --against 'cmd:helios/start.sh -p $PORT'",
    "fit --games 200 --rounds 5 -o myteam/predictors.json",
    "reinforce scenarios/last-third.json --model myteam -o myteam/positioning.json",
    "prospect --games 200 -o prospect.json",
    "calibrate --games 16",
    "freekick train --experiment 2 -o run",
    "freekick train scenarios/corner.json --against baseline -o run",
    "freekick eval --experiment match --routine default --against-planner",
    "train rows.txt -o mine.json",
    "train rollouts.txt.gz --solver least-squares -o mine.json",
    "predict mine.json rows.txt",
    "eval mine.json held-out.txt --json",
    "weights mine.json",
    "import svm_model.dat --features paper -o mine.json",
    "export mine.json -o svm_model.dat",
    "export part-0.txt.gz part-1.txt.gz -o merged.txt",
    "picture match.rcg --cycle 1200 -o decision.svg",
    "arena default baseline --games 200",
    "arena new.json default --games 2000 --sequential 0.2 --results new.jsonl",
    "arena default 'cmd:helios/start.sh -p $PORT' --server rcssserver",
    "scenario play scenarios/last-third.json --team new.json --team default",
    "scenario play scenarios/corner.json --side right --against baseline --episodes 200",
    "scenario extract logs --team HELIOS_base -o attacks.json",
    "scenario extract match.rcg --cycle 1200 -o chance.json",
    "report new.jsonl",
    "serve server::synch_mode=true server::auto_mode=true",
    "serve include=short.conf server::port=7000 server::olcoach_port=7002",
    "verify match.rcg match.rcl",
    "view",
    "view match.rcg --port 8080",
    "recompute labels.txt",
    "completions bash",
];

/// Appends the overview to the help of `program`, and each command's examples to its own.
pub fn attach_examples(program: clap::Command) -> clap::Command {
    program.after_help(OVERVIEW).mut_subcommands(|command| {
        let is_for_command =
            |example: &&&str| example.split(' ').next() == Some(command.get_name());
        let lines = EXAMPLES
            .iter()
            .filter(is_for_command)
            .map(|example| format!("\n  kickchain {example}"));
        let text = format!("Examples:{}", lines.collect::<String>());
        command.after_help(text)
    })
}

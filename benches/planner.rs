//! Times the planner on the decisions of one match: `cargo bench --bench planner`.
//!
//! One iteration plans every decision. The throughput is in search nodes.

use std::convert::Infallible;
use std::hint::black_box;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use kickchain::arena::embedded::{Match, normal_time};
use kickchain::team::loader;

const MATCH_SEED: u64 = 1;
/// Criterion's minimum, because one iteration takes about 0.4 s.
const SAMPLE_COUNT: usize = 10;

fn benchmark_search(criterion: &mut Criterion) {
    let team = loader::load_playbook("default").expect("the default team is built in");
    let mut game = Match::new([team.clone(), team.clone()], normal_time(), MATCH_SEED);
    game.players_mut().for_each(|(_, player)| player.keep_decisions(true));
    let mut decisions = Vec::new();
    let Ok(()) = game.play_out::<Infallible>(|game| {
        let records = game.players_mut().filter_map(|(_, player)| player.take_decision());
        decisions.extend(records.map(|record| record.decision_state));
        Ok(())
    });
    let plan_decisions = || {
        let plans = decisions
            .iter()
            .map(|decision| team.planner.search_chains(decision, game.stadium.rules()));
        plans
            .inspect(|plan| drop(black_box(plan.get_best_chain())))
            .map(|plan| plan.node_count())
            .sum::<usize>()
    };

    let mut group = criterion.benchmark_group("planner");
    group.sampling_mode(SamplingMode::Flat).sample_size(SAMPLE_COUNT);
    group.throughput(Throughput::Elements(plan_decisions() as u64));
    group.bench_function(format!("{} decisions", decisions.len()), |bencher| {
        bencher.iter(plan_decisions)
    });
    group.finish();
}

criterion_group!(benches, benchmark_search);
criterion_main!(benches);

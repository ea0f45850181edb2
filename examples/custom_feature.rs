//! Plays a match with a feature of one's own: a liking for switching wings.
//!
//! `cargo run --release --example custom_feature`

use std::sync::Arc;

use kickchain::arena::embedded::normal_time;
use kickchain::arena::results::Fixture;
use kickchain::arena::series::{Stop, play_embedded};
use kickchain::planner::{Evaluator, Feature, built_in_model};
use kickchain::rank::Model;
use kickchain::rules::{Side, pitch};
use kickchain::tactics::Tactics;
use kickchain::team::Playbook;

const SWITCH: Feature = Feature {
    name: "switch",
    about: "The chain's chance, times the share of the pitch's width that it crosses",
    value: |chain| {
        let across = (chain.last.target.y - chain.first.origin.y).abs();
        chain.chance * across / (2.0 * pitch::HALF_WIDTH)
    },
};
/// In goals, as all of `crafted`'s weights are.
const WEIGHT: f64 = 0.02;

fn main() -> anyhow::Result<()> {
    let usual = Evaluator::new(&built_in_model("crafted").expect("it is built in"))?;
    let model = Model::from_named_weights(usual.weights().chain([(SWITCH.name, WEIGHT)]))?;
    let switching = Evaluator::with_features(&model, &[SWITCH])?;

    let teams =
        [switching, usual].map(|evaluator| Arc::new(Playbook::new(Tactics::default(), evaluator)));
    let fixture = Fixture { game: 0, seed: 1, side: Side::Left };
    let [with, without] = play_embedded(&teams, &normal_time(), fixture, None, &Stop::default())
        .map_err(anyhow::Error::msg)?;
    println!("with the feature: {} goals and {} passes", with.goals, with.passes);
    println!("without it: {} goals and {} passes", without.goals, without.passes);
    Ok(())
}

//! Plays a match with an action of one's own: knocking the ball past a defender and running on.
//!
//! `cargo run --release --example custom_generator`

use std::convert::Infallible;
use std::sync::Arc;

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::geometry::Vector;
use kickchain::planner::{
    Action, ActionKind, Context, Evaluator, Generator, State, built_in_model,
};
use kickchain::rules::pitch;
use kickchain::tactics::Tactics;
use kickchain::team::Playbook;

/// Metres: longer than any standard dribble.
const LENGTH: f64 = 18.0;
/// Metres inside the lines that the ball must stay.
const INSET: f64 = 2.0;

struct KnockOn;

impl KnockOn {
    fn propose(context: &Context, state: &State) -> Option<Action> {
        let target = state.ball + Vector::new(LENGTH, 0.0);
        let steps = state.teammates.get(state.holder)?.cycles_to(target).ceil() as usize;
        let velocity = (target - state.ball) / *context.rolled.get(steps)?;
        // The standard contest gives the chance that the ball gets past every opponent.
        let flight = state.flight(context, velocity, steps as u32, false);
        let contest = flight.contest(&state.opponents)?;
        let allowed = !state.restrictions.must_release && pitch::contains(target, INSET);
        allowed.then(|| {
            state.action(context, ActionKind::Dribble, state.holder, target, &flight, contest)
        })
    }
}

impl Generator for KnockOn {
    fn generate(&self, context: &Context, state: &State, actions: &mut Vec<Action>) {
        actions.extend(Self::propose(context, state));
    }
}

fn main() -> anyhow::Result<()> {
    let evaluator = Evaluator::new(&built_in_model("default").expect("it is built in"))?;
    let usual = Playbook::new(Tactics::default(), evaluator);
    let mut daring = usual.clone();
    daring.planner.generators.push(Arc::new(KnockOn));

    let mut game = Match::new([daring, usual].map(Arc::new), normal_time(), 1);
    game.players_mut().for_each(|(_, player)| player.keep_decisions(true));
    let is_knock_on = |action: &Action| {
        action.kind == ActionKind::Dribble
            && action.target == action.origin + Vector::new(LENGTH, 0.0)
    };
    let mut chosen = 0;
    let Ok(()) = game.play_out::<Infallible>(|game| {
        let decisions = game.players_mut().filter_map(|(_, player)| player.take_decision());
        let firsts = decisions.filter_map(|decision| Some(decision.chains.first()?.outlook.first));
        chosen += firsts.filter(is_knock_on).count();
        Ok(())
    });
    println!("the knock-on was chosen {chosen} times");
    Ok(())
}

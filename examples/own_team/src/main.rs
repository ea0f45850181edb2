//! A team built on Kickchain: a feature, a behaviour and a scorer, with the whole command line.

use std::process::ExitCode;

use kickchain::behavior::{Behavior, BehaviorContext, BehaviorOutput, Scope};
use kickchain::planner::{ChainSummary, Evaluator, Feature, RegistryError, Scorer};
use kickchain::{geometry::Vector, rules::pitch, skills::run, tactics::Role, team::Extensions};

const WING_SWITCH: Feature = Feature {
    name: "wing_switch",
    about: "The first action's chance, times the fraction of the pitch's width that it crosses",
    value: |chain| {
        let crossed_width = (chain.first.target.y - chain.first.origin.y).abs();
        chain.first.chance * crossed_width / (2.0 * pitch::HALF_WIDTH)
    },
};

/// Replaces the goalie's positioning while the ball is in the opponents' half.
#[derive(Clone)]
struct SweeperGoalie;

impl Behavior for SweeperGoalie {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        const POSITION: Vector = Vector::new(-35.0, 0.0);
        const TOLERANCE_METRES: f64 = 1.0;
        const URGENCY: f64 = 0.5;
        let (world, ball) = (context.world, context.world.ball.get_position());
        if !context.is_open_play() || ball.x < 0.0 {
            return None;
        }
        let power = context.select_dash_power(URGENCY);
        let command = run::run_to_point(world, POSITION, power, TOLERANCE_METRES)
            .unwrap_or_else(|| run::turn_to_point(world, ball));
        Some(BehaviorOutput::new(world, command).look_at(ball))
    }
}

/// The learned score, less a quadratic penalty on the first action's risk.
struct RiskAverse(Evaluator);

impl Scorer for RiskAverse {
    fn score_chain(&self, chain: &ChainSummary) -> f64 {
        const PENALTY_GOALS: f64 = 0.01;
        self.0.score_chain(chain) - PENALTY_GOALS * (1.0 - chain.first.chance).powi(2)
    }
}

fn main() -> Result<ExitCode, RegistryError> {
    let extensions = Extensions::default()
        .with_feature(WING_SWITCH)?
        .with_behavior(Scope::Role(Role::Goalie), SweeperGoalie)
        .with_scorer(RiskAverse);
    Ok(kickchain::cli::run_with_extensions(&extensions))
}

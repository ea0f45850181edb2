//! The planner: the scorer, generators and limits with which a team searches.

use std::sync::Arc;

use super::context::Context;
use super::decision_state::DecisionState;
use super::evaluator::{Evaluator, EvaluatorError};
use super::generate::{Generator, create_standard_generators};
use super::plan::{Chain, Plan};
use super::prediction::{Predictors, Scene};
use super::registry::FeatureRegistry;
use super::scorer::{ADJUSTMENT_TERM_NAME, ScoreTerm, Scorer};
use super::search::{Search, SearchLimits};
use super::state::State;
use super::summary::ChainSummary;
use crate::geometry::Vector;
use crate::rank::Model;
use crate::rules::{Rules, TEAM_SIZE, UniformNumber};

/// Builds a custom scorer from the linear one. A planner calls it whenever its model changes.
pub type ScorerFactory = Arc<dyn Fn(Evaluator) -> Arc<dyn Scorer> + Send + Sync>;

/// The position of each player of a team that the search accounts for.
pub type TeamPositions = [Option<Vector>; TEAM_SIZE];

#[derive(Clone)]
struct CustomScorer {
    factory: ScorerFactory,
    /// The result of `factory` for the planner's current evaluator.
    scorer: Arc<dyn Scorer>,
}

/// Searches chains of actions for the ball holder, best first.
#[derive(Clone)]
pub struct Planner {
    /// The linear model.
    evaluator: Evaluator,
    custom_scorer: Option<CustomScorer>,
    /// The learned models, which the search uses if the linear model weights their outputs.
    pub predictors: Arc<Predictors>,
    /// The sources of candidate actions, called in this order.
    pub generators: Vec<Arc<dyn Generator>>,
    /// The bounds of each search.
    pub limits: SearchLimits,
}

impl Planner {
    /// Creates a planner with the standard generators that scores chains with `evaluator`, and
    /// has its feature registry.
    pub fn new(evaluator: Evaluator, limits: SearchLimits) -> Self {
        Self {
            evaluator,
            custom_scorer: None,
            predictors: Arc::default(),
            generators: create_standard_generators(),
            limits,
        }
    }

    /// Makes the planner score chains with the scorer that `factory` builds from the evaluator.
    #[must_use]
    pub fn with_scorer_factory(self, factory: ScorerFactory) -> Self {
        let scorer = factory(self.evaluator.clone());
        Self { custom_scorer: Some(CustomScorer { factory, scorer }), ..self }
    }

    /// A planner for `model` with this one's registry, predictors, generators, limits and scorer factory.
    pub fn with_model(&self, model: &Model) -> Result<Self, EvaluatorError> {
        let evaluator = Evaluator::with_registry(model, self.get_registry())?;
        let planner = Self { evaluator, ..self.clone() };
        Ok(match &self.custom_scorer {
            Some(custom) => planner.with_scorer_factory(custom.factory.clone()),
            None => planner,
        })
    }

    /// The features that the planner's models may use, and that form the rows of its chains.
    pub fn get_registry(&self) -> &FeatureRegistry {
        self.evaluator.get_registry()
    }

    /// The linear model, whether or not a custom scorer wraps it.
    pub fn get_evaluator(&self) -> &Evaluator {
        &self.evaluator
    }

    /// The scorer of the search: the custom one if there is one, and otherwise the evaluator.
    pub fn get_scorer(&self) -> &dyn Scorer {
        self.custom_scorer.as_ref().map_or(&self.evaluator, |custom| custom.scorer.as_ref())
    }

    /// The additive terms of the score of `chain`. Every chain has the same terms in the same
    /// order.
    pub fn explain_score(&self, chain: &ChainSummary) -> Vec<ScoreTerm> {
        let scorer = self.get_scorer();
        scorer.explain_score(chain).unwrap_or_else(|| {
            let difference = scorer.score_chain(chain) - self.evaluator.score_chain(chain);
            let adjustment = ScoreTerm {
                name: ADJUSTMENT_TERM_NAME,
                description: "The custom scorer's score minus the linear model's",
                value: difference,
                contribution: difference,
            };
            self.evaluator.compute_terms(chain).chain([adjustment]).collect()
        })
    }

    /// The positions of our and of the opposing players that the search predicts at the end of each
    /// action of `chain`, by uniform number. There are none for a shot, a hold or a clearance.
    pub fn predict_positions(
        &self,
        decision: &DecisionState,
        rules: &Rules,
        chain: &Chain,
    ) -> Vec<[TeamPositions; 2]> {
        let context = Context::new(decision, rules);
        let (mut state, mut scene) = (State::create_root(&context), Scene::from_context(&context));
        let actions = chain.actions.iter().take_while(|action| action.kind.allows_successor());
        let predict_teams = |action| {
            if self.evaluator.uses_predictions() {
                (state, scene) = self.predictors.predict_successor(&scene, &state, action);
            } else {
                state = state.predict_successor(action);
            }
            [&state.teammates, &state.opponents].map(|models| {
                std::array::from_fn(|index| {
                    Some(models.get(UniformNumber::from_index(index))?.position)
                })
            })
        };
        actions.map(predict_teams).collect()
    }

    /// Whether the search predicts actions beyond the first, so that teammates can prepare for them.
    pub fn has_lookahead(&self) -> bool {
        self.limits.depth > 1 && self.evaluator.uses_predictions()
    }

    /// Searches the chains of the ball holder in `decision`.
    pub fn search_chains<'a>(&self, decision: &'a DecisionState, rules: &Rules) -> Plan<'a> {
        let scorer = self.get_scorer();
        let thresholds =
            scorer.get_admission_thresholds().unwrap_or(self.evaluator.admission_thresholds);
        let search = Search {
            scorer,
            thresholds,
            generators: &self.generators,
            limits: self.limits,
            predictors: self.evaluator.uses_predictions().then_some(&self.predictors),
        };
        search.build_plan(decision, Context::new(decision, rules))
    }

    /// Searches, and returns the best chain of each root action by descending score, and the number
    /// of nodes. Every root action has a prediction, even if the linear model weights none, so the
    /// chains have all features.
    pub fn list_chains(&self, decision: &DecisionState, rules: &Rules) -> (Vec<Chain>, usize) {
        let plan = self.search_chains(decision, rules);
        let mut chains = plan.get_ranked_chains();
        let root_actions = chains.iter_mut().map(|chain| &mut chain.outlook.first);
        self.predictors.add_predictions(decision, rules, root_actions);
        (chains, plan.node_count())
    }
}

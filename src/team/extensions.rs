//! A program's own features, generators, scorer and behaviours, applied to every team that it loads.

use std::sync::Arc;

use super::loader::{TeamError, load_team_with_registry};
use super::playbook::Playbook;
use crate::behavior::{Behavior, BehaviorSet, Scope};
use crate::planner::{
    Evaluator, Feature, FeatureRegistry, Generator, RegistryError, Scorer, ScorerFactory,
};
use crate::rank::Model;

/// A team name with this prefix is loaded without custom generators, scorer and behaviours.
const STOCK_PREFIX: &str = "stock:";

/// What a program adds to Kickchain's team. The default adds nothing.
///
/// Pass it to `cli::run_with_extensions` for the whole command line, or load teams with
/// [`load_playbook`](Self::load_playbook).
#[derive(Clone, Default)]
pub struct Extensions {
    registry: FeatureRegistry,
    generators: Vec<Arc<dyn Generator>>,
    scorer_factory: Option<ScorerFactory>,
    behaviors: BehaviorSet,
}

impl Extensions {
    /// Appends `feature` to the `full` set. Fails if its name is in use or cannot be stored.
    pub fn with_feature(mut self, feature: Feature) -> Result<Self, RegistryError> {
        self.registry.add_feature(feature)?;
        Ok(self)
    }

    /// Adds a source of candidate actions, after the standard ones.
    #[must_use]
    pub fn with_generator(mut self, generator: impl Generator + 'static) -> Self {
        self.generators.push(Arc::new(generator));
        self
    }

    /// Scores chains with the scorer that `create_scorer` builds from a team's linear model.
    #[must_use]
    pub fn with_scorer<S: Scorer + 'static>(
        mut self,
        create_scorer: impl Fn(Evaluator) -> S + Send + Sync + 'static,
    ) -> Self {
        self.scorer_factory = Some(Arc::new(move |evaluator| Arc::new(create_scorer(evaluator))));
        self
    }

    /// Runs `behavior` within `scope`, before the built-in behaviours.
    #[must_use]
    pub fn with_behavior(mut self, scope: Scope, behavior: impl Behavior) -> Self {
        self.behaviors.add(scope, behavior);
        self
    }

    /// The built-in features and the custom ones.
    pub fn get_registry(&self) -> &FeatureRegistry {
        &self.registry
    }

    /// Loads the playbook of `team` with these extensions, and the model of its evaluator.
    ///
    /// `team` is a built-in model's name, a model file or a team directory. After `stock:` it gets
    /// only the custom features, which change nothing unless its model has weights for them.
    pub fn load_team(&self, team: &str) -> Result<(Playbook, Model), TeamError> {
        if let Some(team) = team.strip_prefix(STOCK_PREFIX) {
            return load_team_with_registry(team, &self.registry);
        }
        let (mut playbook, model) = load_team_with_registry(team, &self.registry)?;
        playbook.planner.generators.extend_from_slice(&self.generators);
        if let Some(factory) = &self.scorer_factory {
            playbook.planner = playbook.planner.with_scorer_factory(factory.clone());
        }
        playbook.behaviors.extend(&self.behaviors);
        Ok((playbook, model))
    }

    /// Loads the playbook of `team` as [`load_team`](Self::load_team) does, for its agents to share.
    pub fn load_playbook(&self, team: &str) -> Result<Arc<Playbook>, TeamError> {
        Ok(Arc::new(self.load_team(team)?.0))
    }
}

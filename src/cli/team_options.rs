//! The options that select a learning team and its opponents.

use std::sync::Arc;

use crate::learn::Opponents;
use crate::team::{Extensions, Playbook};

#[derive(clap::Args)]
pub struct TeamOptions {
    /// The team that plays and learns
    #[arg(long, value_name = "TEAM", default_value = "default")]
    pub model: String,
    /// An embedded team to play against; repeat it to use several in rotation [default: a copy of --model]
    #[arg(long = "against", value_name = "TEAM")]
    pub opponents: Vec<String>,
}

impl TeamOptions {
    pub fn load_teams(
        &self,
        extensions: &Extensions,
    ) -> anyhow::Result<(Arc<Playbook>, Opponents)> {
        Ok((extensions.load_playbook(&self.model)?, Opponents::load(&self.opponents, extensions)?))
    }
}

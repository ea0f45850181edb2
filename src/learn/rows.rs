//! Labelled decisions, and their form as SVMlight rows.

use std::io::{self, Write};
use std::path::Path;

use crate::planner::{Chain, FeatureRegistry, FeatureSet};
use crate::rank;
use crate::rules::PlayerId;

/// Significant digits that are kept of labels and features: further digits are noise.
const SIGNIFICANT_DIGITS: usize = 3;

/// The label source of rollouts, which measure only the first action of a chain.
pub(super) const ROLLOUT_SOURCE: &str = "rollout";

/// One decision: one qid.
#[derive(Clone, Debug)]
pub struct Query {
    /// The match: its seed, or the name of its log.
    pub match_name: String,
    /// The cycle of the decision.
    pub time: u32,
    /// The ball holder.
    pub player: PlayerId,
    /// Each candidate with its label.
    pub rows: Vec<(f64, Chain)>,
}

/// Writes decisions as SVMlight rows.
pub struct RowWriter<'a> {
    /// The features that `feature_set` selects from.
    pub registry: &'a FeatureRegistry,
    /// The columns of the rows.
    pub feature_set: FeatureSet,
    /// The value of the `# labels:` header; none is written if it is empty.
    pub label_source: &'a str,
    /// The names in the `# opponents:` comment; none is written if there are none.
    pub opponent_names: &'a [String],
}

impl RowWriter<'_> {
    /// Saves the decisions of numbered matches as they arrive, and returns their count. A qid is
    /// derived from the match's number, so that shards of one run can be merged.
    pub fn save_queries<E: std::error::Error + Send + Sync + 'static>(
        &self,
        path: &Path,
        games: impl Iterator<Item = Result<(u32, Vec<Query>), E>>,
    ) -> io::Result<usize> {
        /// More than the cycles in any match.
        const QIDS_PER_GAME: u64 = 20_000;
        let mut saved_count = 0;
        crate::files::write_atomically(path, |out| {
            rank::write_header(out, &self.registry.get_names(self.feature_set), self.label_source)?;
            if !self.opponent_names.is_empty() {
                writeln!(out, "# opponents: {}", serde_json::to_string(self.opponent_names)?)?;
            }
            for game in games {
                let (number, queries) = game.map_err(io::Error::other)?;
                let first_qid = u64::from(number) * QIDS_PER_GAME + 1;
                crate::files::write_each(out, &queries, |out, index, query| {
                    self.write_query(out, first_qid + index as u64, query)
                })?;
                saved_count += queries.len();
            }
            Ok(())
        })?;
        Ok(saved_count)
    }

    fn write_query(&self, out: &mut dyn Write, qid: u64, query: &Query) -> io::Result<()> {
        let Query { match_name, time, player, rows } = query;
        for (label, chain) in rows {
            let first = chain.outlook.first;
            let comment = format!(
                "{match_name} cycle {time} {}{} {:?} to {} at {:.1},{:.1}",
                player.side.to_letter(),
                player.uniform_number,
                first.kind,
                first.receiver,
                first.target.x,
                first.target.y
            );
            let values = if self.label_source == ROLLOUT_SOURCE {
                self.registry.compute_first_action_row(self.feature_set, &chain.outlook)
            } else {
                self.registry.compute_row(self.feature_set, &chain.outlook)
            };
            if let Some(index) = values.iter().position(|value| !value.is_finite()) {
                let name = self.registry.get_names(self.feature_set)[index];
                return Err(io::Error::other(format!(
                    "feature {name} is {} in {comment}",
                    values[index]
                )));
            }
            let values: Vec<_> = values.into_iter().map(round_significant).collect();
            rank::write_row(out, round_significant(*label), qid, &values, &comment)?;
        }
        Ok(())
    }
}

fn round_significant(value: f64) -> f64 {
    format!("{value:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(value)
}

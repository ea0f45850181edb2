//! The choice of solver, as a model file records it.

use serde::{Deserialize, Serialize};

/// The method that finds the weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Solver {
    /// Newton's method on sampled pairs, for any size. It fits the order of graded labels, and the
    /// gaps between labels that are measurements.
    #[default]
    Newton,
    /// linfa-svm on the hinge loss, which SVMlight minimises: a reference for small sets.
    Smo,
    /// The exact fit of every pair's gap, for at most 1,000 features.
    LeastSquares,
}

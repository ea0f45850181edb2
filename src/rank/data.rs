//! The data set type.

use super::{Judgements, Rows};

/// Sparse rows with their labels and queries.
pub type Data = linfa::DatasetBase<Rows, Judgements>;

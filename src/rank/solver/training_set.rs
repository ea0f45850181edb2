//! The input that all solvers share.

use crate::rank::judgements::Query;
use crate::rank::{Error, Judgements, Rows};

/// The queries to fit, each of which has at least one pair, and the data that they index.
#[derive(Clone, Copy)]
pub(super) struct TrainingSet<'a> {
    pub rows: &'a Rows,
    pub judgements: &'a Judgements,
    pub queries: &'a [&'a Query],
}

impl TrainingSet<'_> {
    /// The indices of the rows of all queries.
    pub fn row_indices(&self) -> impl Iterator<Item = usize> {
        let members = self.queries.iter().flat_map(|query| self.judgements.get_query_rows(query));
        members.map(|&row| row as usize)
    }

    pub fn count_rows(&self) -> usize {
        self.queries.iter().map(|query| self.judgements.get_query_rows(query).len()).sum()
    }

    pub fn count_pairs(&self) -> u64 {
        self.queries.iter().map(|query| query.pair_count).sum()
    }

    /// The error for data in which every feature is constant within each query.
    pub fn reject_constant_features(&self) -> Error {
        self.judgements
            .create_error("no usable pair: no feature differs between the rows of a query")
    }

    /// The error for data whose sums of squares overflow.
    pub fn reject_large_values(&self) -> Error {
        self.judgements.create_error("the values are too large to fit the gaps between labels")
    }
}

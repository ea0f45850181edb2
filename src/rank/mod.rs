//! A linear ranking SVM, and the SVMlight files that it learns from. It does not depend on
//! the soccer modules.
//!
//! Rows that share a query are alternatives, and a higher label is better. Training finds
//! weights that score the better row of each pair above the worse one. [`Ranker`] implements
//! linfa's `Fit` and [`Model`] its `Predict`, for dense arrays and for the sparse [`Rows`] that
//! [`read`] returns.
//!
//! ```
//! use kickchain::rank::{Judgements, Metrics, Ranker, Scoring};
//! use linfa::prelude::*;
//! use ndarray::array;
//!
//! // Two queries of three rows. The second feature is noise.
//! let features = array![[1., 5.], [2., 3.], [3., 4.], [7., 1.], [9., 2.], [8., 0.]];
//! let judgements = Judgements::new(vec![0., 1., 2., 0., 2., 1.], &[1, 1, 1, 2, 2, 2])?;
//! let data = DatasetBase::new(features, judgements);
//!
//! let model = Ranker { seed: 7, ..Ranker::default() }.fit(&data)?;
//! let scores = model.predict(&data.records).to_vec();
//!
//! assert!(model.training().is_some_and(|training| training.converged));
//! assert_eq!(Metrics::new(&data.targets, &scores, Scoring::default())?.pair_accuracy, 1.0);
//! # Ok::<(), kickchain::rank::Error>(())
//! ```

mod data;
mod error;
mod feature_map;
mod judgements;
mod metrics;
mod model;
mod progress;
mod rows;
mod solver;
mod svmlight;

pub use data::Data;
pub use error::{Error, Result};
pub use judgements::Judgements;
pub use metrics::{Gain, Metrics, Scoring};
pub use model::{Feature, Model, SVMLIGHT_VERSION, Training};
pub use progress::{Observer, Progress};
pub use rows::{Row, Rows};
pub use solver::*;
pub use svmlight::{Purpose, read, save_data, write_header, write_row};

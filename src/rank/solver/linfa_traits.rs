//! linfa's `Fit` and `Predict` for the ranker.

use linfa::DatasetBase;
use linfa::dataset::Records;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, Ix2};

use super::training_set::TrainingSet;
use crate::rank::{Data, Error, Judgements, Model, Ranker, Result, Rows};

impl Records for Rows {
    type Elem = f64;

    fn nsamples(&self) -> usize {
        self.len()
    }

    /// The highest feature index.
    fn nfeatures(&self) -> usize {
        self.index_range().map_or(0, |(_, highest)| highest as usize)
    }
}

impl Fit<Rows, Judgements, Error> for Ranker {
    type Object = Model;

    fn fit(&self, data: &Data) -> Result<Model> {
        self.train(data, &|_| {})
    }
}

/// The first column is feature 1, and the data set's feature names become the model's.
impl<D: ndarray::Data<Elem = f64>> Fit<ArrayBase<D, Ix2>, Judgements, Error> for Ranker {
    type Object = Model;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix2>, Judgements>) -> Result<Model> {
        if let Some(((row, column), _)) =
            data.records.indexed_iter().find(|(_, value)| !value.is_finite())
        {
            return Err(Error::Invalid(format!(
                "feature {} of row {} is not finite",
                column + 1,
                row + 1
            )));
        }
        let mut rows = Rows::from_dense(data.records.view());
        rows.names = Some(data.feature_names().to_vec()).filter(|names| !names.is_empty());
        let queries = &data.targets.find_usable_queries()?;
        self.train_on(TrainingSet { rows: &rows, judgements: &data.targets, queries }, &|_| {})
    }
}

/// Matches features by index. [`Model::score_rows`] also matches names, and can fail.
impl PredictInplace<Rows, Array1<f64>> for Model {
    fn predict_inplace(&self, rows: &Rows, scores: &mut Array1<f64>) {
        *scores = rows.compute_scores(&self.weights_by_index(), self.get_bias()).into();
    }

    fn default_target(&self, rows: &Rows) -> Array1<f64> {
        Array1::zeros(rows.len())
    }
}

/// The first column is feature 1.
impl<D: ndarray::Data<Elem = f64>> PredictInplace<ArrayBase<D, Ix2>, Array1<f64>> for Model {
    fn predict_inplace(&self, rows: &ArrayBase<D, Ix2>, scores: &mut Array1<f64>) {
        let by_index = self.weights_by_index();
        let weights = Array1::from_shape_fn(rows.ncols(), |column| by_index.get(column as u32 + 1));
        *scores = rows.dot(&weights) + self.get_bias();
    }

    fn default_target(&self, rows: &ArrayBase<D, Ix2>) -> Array1<f64> {
        Array1::zeros(rows.nrows())
    }
}

//! Files and synthetic data for the tests.

use std::path::PathBuf;

use kickchain::rank::{self, Data, Judgements, Metrics, Model, Purpose, Ranker, Rows, Scoring};
use linfa::prelude::{Fit, Predict};
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use tempfile::TempDir;

/// Two queries of four rows in the `paper` features.
pub const CHAINS: &str = include_str!("fixtures/chains.txt");
/// Its score is `-x1 - 0.5 x2 + 2 x3 - 1.5`.
pub const TWO_VECTORS: &str = include_str!("fixtures/two-vectors.model");

pub struct TestDirectory(pub TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.get_path(name), contents).unwrap();
        self.get_path(name)
    }

    /// Runs `kickchain` in this directory. Returns stdout, or stderr if it fails.
    pub fn run_command(&self, arguments: &str) -> Result<String, String> {
        crate::common::run_kickchain(self.0.path(), arguments)
    }

    pub fn read_text(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name)).unwrap()
    }
}

/// Returns the text that [`rank::save_data`] writes after its first line.
pub fn export_text(data: &Data, shift: u32) -> rank::Result<String> {
    let directory = TestDirectory::new();
    rank::save_data(data, &directory.get_path("out"), shift)?;
    let text = directory.read_text("out");
    Ok(text.strip_prefix("# Exported by Kickchain\n").unwrap().to_owned())
}

pub fn read_files(paths: &[PathBuf]) -> rank::Result<Data> {
    rank::read(paths, None, Purpose::Export, &|_| {})
}

pub fn read_data(text: impl AsRef<[u8]>) -> rank::Result<Data> {
    read_files(&[TestDirectory::new().write_file("data.txt", text)])
}

pub fn fit_default(data: &Data) -> Model {
    Ranker::default().fit(data).unwrap()
}

pub fn compute_accuracy(model: &Model, data: &Data) -> f64 {
    let scores = model.predict(data).to_vec();
    Metrics::new(&data.targets, &scores, Scoring::default()).unwrap().pair_accuracy
}

#[track_caller]
pub fn assert_refused<T>(result: rank::Result<T>, expected_parts: &[&str]) {
    let message = result.err().expect("expected an error").to_string();
    assert!(
        expected_parts.iter().all(|part| message.contains(part)),
        "{expected_parts:?} not in: {message}"
    );
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

/// Gaussian features whose labels are their sum under [`Synthetic::WEIGHTS`], plus noise.
pub struct Synthetic {
    pub features: Array2<f64>,
    pub labels: Vec<f64>,
    pub qids: Vec<u64>,
    pub random: Xoshiro256PlusPlus,
}

impl Synthetic {
    pub const WEIGHTS: [f64; 4] = [2.0, -1.0, 0.5, 0.0];

    pub fn new(queries: usize, size: usize, noise: f64, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let features =
            Array2::from_shape_simple_fn((queries * size, Self::WEIGHTS.len()), &mut normal);
        let sums = features.dot(&ndarray::aview1(&Self::WEIGHTS));
        let labels = sums.iter().map(|sum| sum + noise * normal()).collect();
        let qids = (0..queries * size).map(|row| (row / size) as u64).collect();
        Self { features, labels, qids, random }
    }

    pub fn to_data(&self) -> Data {
        let judgements = Judgements::new(self.labels.clone(), &self.qids).unwrap();
        Data::new(Rows::from_dense(self.features.view()), judgements)
    }
}

//! Progress reports of reading and training.

/// The progress of a long operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// A data file is being read.
    Reading {
        /// Bytes of the current file read so far, after decompression.
        bytes: usize,
    },
    /// The solver begins a step.
    Solving {
        /// The step number, from 1.
        step: usize,
    },
    /// Cross-validation begins a fit.
    Validating {
        /// Fits completed so far.
        done: usize,
        /// Fits in total.
        total: usize,
    },
}

/// Receives [`Progress`] from any thread. Pass `&|_| {}` to ignore it.
pub type Observer<'a> = &'a (dyn Fn(Progress) + Sync);

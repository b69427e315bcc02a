//! Scores from features.

use std::fmt;

use faer::prelude::ReborrowMut;
use faer::{MatMut, MatRef};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};

use super::matrix::{MULTIPLY_ADD, add_product, view};
use crate::parallel::ranges;
use crate::{Context, Result};

/// The features that are widened to f64 at a time.
const COLUMNS: usize = 1024;

/// A linear map from features to scores.
#[derive(Clone)]
pub struct Linear {
    /// (targets, features).
    pub coefficients: Array2<f64>,
    /// One for each target.
    pub intercepts: Array1<f64>,
}

impl Linear {
    /// The cases that are scored together.
    pub(crate) const CASES: usize = 32;

    /// Rounds the coefficients to f32, which halves them in a file, unless their unit is beyond its range.
    pub(crate) fn round_coefficients(&mut self) {
        let largest = self.coefficients.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let is_in_range = |row: ArrayView1<f64>| row.iter().any(|value| value.abs() > 1e-25);
        if largest < 1e35 && self.coefficients.rows().into_iter().all(is_in_range) {
            self.coefficients.mapv_inplace(|value| f64::from(value as f32));
        }
    }

    /// Writes the scores of `features`, whose rows are contiguous, to `out`, which is in standard layout.
    pub(crate) fn score(
        &self,
        features: ArrayView2<f32>,
        mut out: ArrayViewMut2<f64>,
        context: &Context,
    ) -> Result<()> {
        out.assign(&self.intercepts);
        let targets = self.intercepts.len();
        let cost = features.len() as f64 * (0.5 + MULTIPLY_ADD * targets as f64);
        let feature_chunks = features.axis_chunks_iter(Axis(0), Self::CASES);
        let out_chunks = out.axis_chunks_iter_mut(Axis(0), Self::CASES);
        context.run(cost, feature_chunks.zip(out_chunks), |(features, out)| {
            self.add_weighted_features(features, out);
            Ok(())
        })
    }

    /// Adds the features of a few cases, times the coefficients, to their scores.
    fn add_weighted_features(&self, features: ArrayView2<f32>, scores: ArrayViewMut2<f64>) {
        let coefficients = view(self.coefficients.view());
        let (cases, targets) = scores.dim();
        let scores = scores.into_slice().expect("the layout is standard");
        // In this matrix and the one of widened features, each case is a column.
        let mut scores = MatMut::from_column_major_slice_mut(scores, targets, cases);

        let mut buffer = Vec::new();
        for columns in ranges(features.ncols(), COLUMNS) {
            buffer.clear();
            for row in features.slice(s![.., columns.clone()]).rows() {
                let row = row.to_slice().expect("feature rows are contiguous");
                buffer.extend(row.iter().map(|&value| f64::from(value)));
            }
            let widened = MatRef::from_column_major_slice(&buffer, columns.len(), cases);
            add_product(scores.rb_mut(), 1.0, coefficients.subcols(columns.start, columns.len()), widened);
        }
    }
}

/// Shows the sizes alone, since there can be millions of coefficients.
impl fmt::Debug for Linear {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (targets, features) = self.coefficients.dim();
        f.debug_struct("Linear")
            .field("features", &features)
            .field("targets", &targets)
            .finish_non_exhaustive()
    }
}

//! Scores from features.

use faer::prelude::ReborrowMut;
use faer::{MatMut, MatRef};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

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

    /// Writes the scores of `features` to `out`, which is in standard layout.
    pub(crate) fn score(
        &self,
        features: ArrayView2<f32>,
        mut out: ArrayViewMut2<f64>,
        context: &Context,
    ) -> Result<()> {
        let (coefficients, targets) = (view(self.coefficients.view()), self.intercepts.len());
        out.assign(&self.intercepts);
        let tasks = features
            .axis_chunks_iter(Axis(0), Self::CASES)
            .zip(out.axis_chunks_iter_mut(Axis(0), Self::CASES));
        context.run(
            features.len() as f64 * (0.5 + MULTIPLY_ADD * targets as f64),
            tasks,
            |(features, out)| {
                let cases = features.nrows();
                let mut out = MatMut::from_column_major_slice_mut(
                    out.into_slice().expect("the layout is standard"),
                    targets,
                    cases,
                );
                let mut wide = Vec::new();
                for columns in ranges(features.ncols(), COLUMNS) {
                    wide.clear();
                    for row in features.slice(s![.., columns.clone()]).rows() {
                        wide.extend(row.to_slice().unwrap_or_default().iter().map(|&value| f64::from(value)));
                    }
                    let block = MatRef::from_column_major_slice(&wide, columns.len(), cases);
                    add_product(out.rb_mut(), 1.0, coefficients.subcols(columns.start, columns.len()), block);
                }
                Ok(())
            },
        )
    }
}

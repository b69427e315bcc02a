//! The cases that ridge learns from.

use ndarray::{ArrayView2, Axis};

use super::products::SLAB;
use crate::{Context, Result};

/// Weighted cases, with contiguous feature rows.
#[derive(Clone, Copy)]
pub(crate) struct Cases<'a> {
    pub features: ArrayView2<'a, f32>,
    pub targets: ArrayView2<'a, f64>,
    pub weights: &'a [f64],
}

/// One feature's weighted sum, and that of its squares.
#[derive(Clone, Copy, Default)]
struct Sums {
    values: f64,
    squares: f64,
}

impl Cases<'_> {
    pub(super) fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// The square root of each weight.
    pub(super) fn roots(&self) -> Vec<f64> {
        self.weights.iter().map(|weight| weight.sqrt()).collect()
    }

    /// Each case's weight times the squared norm of its features.
    pub(crate) fn squared_norms(&self) -> Vec<f64> {
        let rows = self.features.rows().into_iter();
        rows.zip(self.weights).map(|(row, weight)| weight * f64::from(row.dot(&row))).collect()
    }

    /// The weighted means of the features, and the sum of their variances.
    pub(super) fn spread(&self, context: &Context) -> Result<(Vec<f64>, f64)> {
        let mut sums = vec![Sums::default(); self.features.ncols()];
        let blocks = self.features.axis_chunks_iter(Axis(1), SLAB).zip(sums.chunks_mut(SLAB));
        context.run(self.features.len() as f64, blocks, |(block, sums)| {
            for (row, weight) in block.rows().into_iter().zip(self.weights) {
                let row = row.to_slice().expect("feature rows are contiguous");
                for (sums, &value) in sums.iter_mut().zip(row) {
                    let weighted = weight * f64::from(value);
                    sums.values += weighted;
                    sums.squares += weighted * f64::from(value);
                }
            }
            Ok(())
        })?;
        let total = self.total_weight();
        let means: Vec<_> = sums.iter().map(|sums| sums.values / total).collect();
        let variance = sums.iter().zip(&means).map(|(sums, mean)| sums.squares / total - mean * mean).sum();
        Ok((means, variance))
    }
}

//! Sums over cases, from which ridge can be solved without the cases.

use faer::{MatMut, MatRef};
use ndarray::s;

use super::products::{Centred, Precision, SLAB};
use super::solve::Cases;
use crate::allocate::zeroed;
use crate::error::ensure;
use crate::parallel::ranges;
use crate::{Context, Result};

/// Weighted sums over cases of their features, targets and products. Those of two sets of cases merge by
/// adding their [`values`](Self::values), whose number depends on the features and targets alone.
pub struct Moments {
    features: usize,
    targets: usize,
    /// Column by column: Σwxxᵀ (the lower triangle), Σwxyᵀ and Σwx; then Σwy and Σw.
    values: Vec<f64>,
}

/// [`Moments`] about the weighted means.
pub(super) struct Central<'a> {
    pub square: MatMut<'a, f64>,
    pub cross: MatRef<'a, f64>,
    pub feature_means: Vec<f64>,
    pub target_means: Vec<f64>,
    pub weight: f64,
}

impl Moments {
    /// The moments of no cases.
    pub(crate) fn zeros(features: usize, targets: usize) -> Result<Self> {
        Ok(Self { features, targets, values: zeroed(1, Self::size(features, targets))? })
    }

    fn size(features: usize, targets: usize) -> usize {
        features * (features + targets + 1) + targets + 1
    }

    /// The sums as one flat array.
    pub fn values(self) -> Vec<f64> {
        self.values
    }

    /// The summed weight of the cases.
    pub(crate) fn weight(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// Adds the [`values`](Self::values) of other cases.
    pub(crate) fn merge(&mut self, values: &[f64]) -> Result<()> {
        ensure!(values.len() == self.values.len(), "these moments belong to another model");
        self.values
            .iter_mut()
            .zip(values)
            .filter(|pair| *pair.1 != 0.0)
            .for_each(|(sum, value)| *sum += value);
        Ok(())
    }

    fn parts(&mut self) -> (MatMut<'_, f64>, MatMut<'_, f64>, &mut [f64]) {
        let (features, columns) = (self.features, self.features + self.targets + 1);
        let (matrix, totals) = self.values.split_at_mut(features * columns);
        let (square, cross) =
            MatMut::from_column_major_slice_mut(matrix, features, columns).split_at_col_mut(features);
        (square, cross, totals)
    }

    /// Adds cases, with `origin` taken off their features. It must be the same for all cases, and near their
    /// mean, or centring cancels digits.
    pub(crate) fn add(
        &mut self,
        cases: Cases,
        origin: &[f64],
        precision: Precision,
        context: &Context,
    ) -> Result<()> {
        let (roots, targets) = (cases.roots(), self.targets);
        let centred = Centred { features: cases.features, origin, roots: &roots };
        let (mut square, cross, totals) = self.parts();
        let norms = cases.squared_norms();
        for rows in ranges(norms.len(), SLAB) {
            let precision = precision.with_peak(norms[rows.clone()].iter().copied().fold(0.0, f64::max));
            let slab =
                Centred { features: cases.features.slice(s![rows.clone(), ..]), origin, roots: &roots[rows] };
            slab.add_square(square.as_mut(), false, precision, context)?;
        }
        let target = |case, column| if column < targets { cases.targets[(case, column)] } else { 1.0 };
        let right =
            faer::Mat::from_fn(roots.len(), targets + 1, |case, column| roots[case] * target(case, column));
        for (column, total) in totals.iter_mut().enumerate() {
            *total += (0..roots.len()).map(|case| roots[case] * right[(case, column)]).sum::<f64>();
        }
        centred.add_transposed_product(cross, right.as_ref(), context)
    }

    /// Centres the sums in place.
    pub(super) fn centre(&mut self) -> Central<'_> {
        let (features, targets) = (self.features, self.targets);
        let (mut square, mut cross, totals) = self.parts();
        let weight = totals[targets];
        let sums: Vec<_> = (0..features).map(|row| cross[(row, targets)]).collect();
        let feature_means: Vec<_> = sums.iter().map(|sum| sum / weight).collect();
        let target_means: Vec<_> = totals[..targets].iter().map(|sum| sum / weight).collect();
        for (column, mean) in feature_means.iter().enumerate() {
            (column..features).for_each(|row| square[(row, column)] -= sums[row] * mean);
        }
        for (column, mean) in target_means.iter().enumerate() {
            (0..features).for_each(|row| cross[(row, column)] -= sums[row] * mean);
        }
        Central {
            square,
            cross: faer::prelude::IntoConst::into_const(cross).subcols(0, targets),
            feature_means,
            target_means,
            weight,
        }
    }
}

//! Sums over cases, from which ridge can be solved without the cases.

use std::fmt;

use faer::prelude::IntoConst;
use faer::{Mat, MatMut, MatRef};
use ndarray::s;

use super::Cases;
use super::matrix::claim_lower;
use super::products::{Centred, Precision, SLAB};
use crate::allocate::zeroed;
use crate::parallel::ranges;
use crate::{Context, Result};

/// Weighted sums over cases of their features, targets and products. Those of two sets of cases merge by
/// adding their [`values`](Self::values), whose number depends on the features and targets alone.
pub(crate) struct Moments {
    features: usize,
    targets: usize,
    /// The fields of [`Sums`] in order, with the matrices column by column.
    values: Vec<f64>,
}

/// The parts of [`Moments`], for cases with weight w, features x and targets y.
struct Sums<'a> {
    /// Σwxxᵀ, in the lower triangle.
    square: MatMut<'a, f64>,
    /// Σwxyᵀ, and Σwx as a last column.
    cross: MatMut<'a, f64>,
    /// Σwy, and Σw as a last value.
    totals: &'a mut [f64],
}

/// [`Moments`] about the weighted means.
pub(super) struct Central<'a> {
    /// ZᵀZ, in the lower triangle.
    pub square: MatMut<'a, f64>,
    /// ZᵀT.
    pub cross: MatRef<'a, f64>,
    /// Measured from the origin that the cases were added with.
    pub feature_means: Vec<f64>,
    pub target_means: Vec<f64>,
    /// The summed weight of the cases.
    pub weight: f64,
}

impl Moments {
    /// The moments of no cases.
    pub(crate) fn zeros(features: usize, targets: usize) -> Result<Self> {
        let square = features * features;
        let cross = features * (targets + 1);
        let totals = targets + 1;
        let values = zeroed(1, square + cross + totals)?;
        Ok(Self { features, targets, values })
    }

    /// The sums as one flat array.
    pub(crate) fn values(self) -> Vec<f64> {
        self.values
    }

    /// The summed weight of the cases.
    pub(crate) fn weight(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// Adds the [`values`](Self::values) of other cases.
    pub(crate) fn merge(&mut self, values: &[f64]) {
        for (sum, &value) in self.values.iter_mut().zip(values) {
            // The upper triangle is all zeros, and takes no memory as long as it is not written to.
            if value != 0.0 {
                *sum += value;
            }
        }
    }

    /// The number of [`values`](Self::values).
    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    fn sums(&mut self) -> Sums<'_> {
        let columns = self.features + self.targets + 1;
        let (matrix, totals) = self.values.split_at_mut(self.features * columns);
        let matrix = MatMut::from_column_major_slice_mut(matrix, self.features, columns);
        let (square, cross) = matrix.split_at_col_mut(self.features);
        Sums { square, cross, totals }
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
        let targets = self.targets;
        let is_new = self.weight() == 0.0;
        let Sums { mut square, cross, totals } = self.sums();
        if is_new {
            claim_lower(square.as_mut(), context)?;
        }
        let roots = cases.roots();
        let count = roots.len();

        let squared_norms = cases.squared_norms();
        for rows in ranges(count, SLAB) {
            let peak = squared_norms[rows.clone()].iter().copied().fold(0.0, f64::max);
            let features = cases.features.slice(s![rows.clone(), ..]);
            let slab = Centred { features, origin, roots: &roots[rows] };
            slab.add_square(square.as_mut(), false, precision.with_peak(peak), context)?;
        }

        // A last target that is always 1 turns Σwxy into Σwx, and Σwy into Σw.
        let scaled_targets = Mat::from_fn(count, targets + 1, |case, column| {
            let target = if column < targets { cases.targets[(case, column)] } else { 1.0 };
            roots[case] * target
        });
        for (column, total) in totals.iter_mut().enumerate() {
            let weighted = (0..count).map(|case| roots[case] * scaled_targets[(case, column)]);
            *total += weighted.sum::<f64>();
        }
        let centred = Centred { features: cases.features, origin, roots: &roots };
        centred.add_transposed_product(cross, scaled_targets.as_ref(), context)
    }

    /// Centres the sums in place.
    pub(super) fn centre(&mut self) -> Central<'_> {
        let features = self.features;
        let targets = self.targets;
        let Sums { mut square, mut cross, totals } = self.sums();
        let weight = totals[targets];
        let feature_sums: Vec<_> = (0..features).map(|row| cross[(row, targets)]).collect();
        let feature_means: Vec<_> = feature_sums.iter().map(|sum| sum / weight).collect();
        let target_means: Vec<_> = totals[..targets].iter().map(|sum| sum / weight).collect();

        for (column, mean) in feature_means.iter().enumerate() {
            for row in column..features {
                square[(row, column)] -= feature_sums[row] * mean;
            }
        }
        for (column, mean) in target_means.iter().enumerate() {
            for row in 0..features {
                cross[(row, column)] -= feature_sums[row] * mean;
            }
        }
        let cross = cross.into_const().subcols(0, targets);
        Central { square, cross, feature_means, target_means, weight }
    }
}

/// Shows the sizes alone, since there can be millions of values.
impl fmt::Debug for Moments {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Moments")
            .field("features", &self.features)
            .field("targets", &self.targets)
            .finish_non_exhaustive()
    }
}

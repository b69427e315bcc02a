//! Products of the feature matrix with itself, a slab at a time.

use std::ops::Range;

use faer::prelude::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use ndarray::{ArrayView2, Axis, s};

use super::matrix::{
    MULTIPLY_ADD, Rectangular, Tile, add_partial_product, add_product, lower_tiles, row_strips,
};
use crate::parallel::ranges;
use crate::simd::Float;
use crate::{Context, Result};

/// The cases or features in one slab.
pub(super) const SLAB: usize = 1024;

/// The type that a slab's products are formed in. Slabs are always summed in f64.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) enum Precision {
    /// For cases whose weighted squared norm is at most this.
    Single(f64),
    Double,
}

impl Precision {
    /// f32 is twice as fast. Its rounding is about 1e-6 of the rows' mean squared norm, so it serves only
    /// where every alpha is well above that, and where the job is large enough for speed to matter.
    pub(crate) fn choose(cases: usize, features: usize, mean_square: f64, alphas: &[f64]) -> Self {
        let large = cases as f64 * features as f64 * cases.min(features) as f64 > 2e10;
        let smallest = alphas.iter().copied().fold(f64::INFINITY, f64::min);
        if large && smallest >= 5e-5 * mean_square { Self::Single(2e6 * smallest) } else { Self::Double }
    }

    /// The precision for summing cases of which the largest has this weighted squared norm. The rounding of
    /// one outlier's products would bury all the other cases'.
    pub(super) fn with_peak(self, peak: f64) -> Self {
        if matches!(self, Self::Single(most) if peak <= most) { self } else { Self::Double }
    }
}

/// The matrix whose row i is `roots[i] * (features[i] - origin)`, never held whole.
#[derive(Clone, Copy)]
pub(super) struct Centred<'a> {
    pub features: ArrayView2<'a, f32>,
    pub origin: &'a [f64],
    pub roots: &'a [f64],
}

impl Centred<'_> {
    /// Writes a block to `out`, row by row.
    pub(super) fn write<T: Float>(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [T]) {
        let (block, origin) = (self.features.slice(s![rows.clone(), columns.clone()]), &self.origin[columns]);
        for ((row, &root), out) in
            block.axis_iter(Axis(0)).zip(&self.roots[rows]).zip(out.chunks_exact_mut(origin.len()))
        {
            let row = row.to_slice().expect("feature rows are contiguous");
            for ((out, &value), origin) in out.iter_mut().zip(row).zip(origin) {
                *out = T::from_f64((f64::from(value) - origin) * root);
            }
        }
    }

    /// Adds ZZᵀ (`by_cases`) or ZᵀZ to the lower triangle of `out`.
    pub(super) fn add_square(
        &self,
        out: MatMut<f64>,
        by_cases: bool,
        precision: Precision,
        context: &Context,
    ) -> Result<()> {
        match precision {
            Precision::Double => self.each_tile::<f64>(out, by_cases, context, |tile, a, b| {
                add_partial_product((tile.entries, tile.structure), 1.0, (a, Rectangular), b);
            }),
            Precision::Single(_) => self.each_tile::<f32>(out, by_cases, context, |tile, a, b| {
                let mut single = Mat::zeros(a.nrows(), b.ncols());
                add_partial_product((single.as_mut(), tile.structure), 1.0, (a, Rectangular), b);
                faer::zip!(tile.entries, &single)
                    .for_each(|faer::unzip!(sum, single)| *sum += f64::from(*single));
            }),
        }
    }

    fn each_tile<T: Float>(
        &self,
        mut out: MatMut<f64>,
        by_cases: bool,
        context: &Context,
        add: fn(Tile, MatRef<T>, MatRef<T>),
    ) -> Result<()> {
        let ((cases, features), order) = (self.features.dim(), out.nrows());
        let mut values = Vec::new();
        for slab in ranges(if by_cases { features } else { cases }, SLAB) {
            let (rows, columns) = if by_cases { (0..cases, slab) } else { (slab, 0..features) };
            // An odd number of cache lines in a row keeps a column's entries in different cache sets.
            let (stride, size) = (columns.len().next_multiple_of(32) + 16, (100_000 / columns.len()).max(1));
            values.resize(rows.len() * stride, T::default());
            let blocks = values.chunks_mut(size * stride).zip(rows.clone().step_by(size));
            context.run(rows.len() as f64 * stride as f64 / 2.0, blocks, |(out, first)| {
                for (row, out) in (first..).zip(out.chunks_exact_mut(stride)) {
                    self.write(row..row + 1, columns.clone(), out);
                }
                Ok(())
            })?;
            let z = MatRef::from_row_major_slice_with_stride(&values, rows.len(), columns.len(), stride);
            let z = if by_cases { z } else { z.transpose() };
            let tiles = lower_tiles(out.rb_mut(), (order / 3).clamp(96, 768));
            context.run(MULTIPLY_ADD * (order * order * z.ncols() / 2) as f64, tiles, |tile| {
                let (a, b) =
                    (z.subrows(tile.row, tile.entries.nrows()), z.subrows(tile.column, tile.entries.ncols()));
                add(tile, a, b.transpose());
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Adds Zᵀ `right` to `out`, in f64.
    pub(super) fn add_transposed_product(
        &self,
        out: MatMut<f64>,
        right: MatRef<f64>,
        context: &Context,
    ) -> Result<()> {
        const BLOCK: usize = 256;
        let cost = self.features.len() as f64 * (1.0 + MULTIPLY_ADD * right.ncols() as f64);
        context.run(cost, row_strips(out, BLOCK), |(first, mut out)| {
            let mut values = vec![0.0; BLOCK.min(right.nrows()) * out.nrows()];
            for rows in ranges(right.nrows(), BLOCK) {
                self.write(rows.clone(), first..first + out.nrows(), &mut values);
                let block = MatRef::from_column_major_slice(
                    &values[..out.nrows() * rows.len()],
                    out.nrows(),
                    rows.len(),
                );
                add_product(out.rb_mut(), 1.0, block, right.subrows(rows.start, rows.len()));
            }
            Ok(())
        })
    }
}

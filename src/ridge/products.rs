//! Products of the feature matrix with itself, a slab at a time.

use std::ops::Range;

use faer::prelude::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use ndarray::{ArrayView2, Axis, s};

use super::matrix::{MULTIPLY_ADD, Tile, add_product, add_product_to_part, lower_tiles, row_strips};
use crate::parallel::ranges;
use crate::simd::Float;
use crate::{Context, Result};

/// The cases or features in one slab.
pub(super) const SLAB: usize = 1024;
/// The values that one task centres, roughly.
const VALUES_IN_TASK: usize = 100_000;

/// The type that a slab's products are formed in. Slabs are always summed in f64.
#[derive(Clone, Copy)]
pub(crate) enum Precision {
    /// For cases whose weighted squared norm is at most this.
    Single(f64),
    Double,
}

impl Precision {
    /// f32 is twice as fast. Its rounding is about 1e-6 of the rows' mean squared norm, so it serves only
    /// where every alpha is well above that, and where the job is large enough for speed to matter.
    pub(crate) fn choose(cases: usize, features: usize, mean_square: f64, alphas: &[f64]) -> Self {
        let multiply_adds = cases as f64 * features as f64 * cases.min(features) as f64;
        let smallest_alpha = alphas.iter().copied().fold(f64::INFINITY, f64::min);
        let speed_matters = multiply_adds > 1e9;
        let rounding_is_harmless = smallest_alpha >= 5e-5 * mean_square;
        if speed_matters && rounding_is_harmless { Self::Single(2e6 * smallest_alpha) } else { Self::Double }
    }

    /// The precision for summing cases of which the largest has this weighted squared norm. The rounding of
    /// one outlier's products would bury all the other cases'.
    pub(super) fn with_peak(self, peak: f64) -> Self {
        match self {
            Self::Single(limit) if peak <= limit => self,
            _ => Self::Double,
        }
    }
}

/// The matrix Z whose row i is `roots[i] * (features[i] - origin)`, never held whole.
#[derive(Clone, Copy)]
pub(super) struct Centred<'a> {
    pub features: ArrayView2<'a, f32>,
    pub origin: &'a [f64],
    /// The square roots of the cases' weights.
    pub roots: &'a [f64],
}

impl Centred<'_> {
    /// Writes a block to `out`, row by row.
    pub(super) fn write<T: Float>(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [T]) {
        let block = self.features.slice(s![rows.clone(), columns.clone()]);
        let roots = &self.roots[rows];
        let origin = &self.origin[columns];
        let out_rows = out.chunks_exact_mut(origin.len());
        for ((row, &root), out_row) in block.axis_iter(Axis(0)).zip(roots).zip(out_rows) {
            let row = row.to_slice().expect("feature rows are contiguous");
            for ((out, &value), origin) in out_row.iter_mut().zip(row).zip(origin) {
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
            Precision::Double => self.add_square_with(add_double_product, out, by_cases, context),
            Precision::Single(_) => self.add_square_with(add_single_product, out, by_cases, context),
        }
    }

    /// As [`add_square`](Self::add_square), where `add_to_tile` forms the products of a slab in `T`.
    fn add_square_with<T: Float>(
        &self,
        add_to_tile: fn(Tile, MatRef<T>, MatRef<T>),
        mut out: MatMut<f64>,
        by_cases: bool,
        context: &Context,
    ) -> Result<()> {
        let (cases, features) = self.features.dim();
        let summed_over = if by_cases { features } else { cases };
        let order = out.nrows();
        // Six tiles across give 21 tasks, enough for many cores.
        let tile_side = order.div_ceil(6).clamp(96, 768);
        let mut buffer = Vec::new();
        for slab in ranges(summed_over, SLAB) {
            // The slab adds this matrix times its transpose.
            let factor = if by_cases {
                self.block(0..cases, slab, &mut buffer, context)?
            } else {
                self.block(slab, 0..features, &mut buffer, context)?.transpose()
            };
            let cost = MULTIPLY_ADD * (order * order * factor.ncols() / 2) as f64;
            context.run(cost, lower_tiles(out.rb_mut(), tile_side), |tile| {
                let left = factor.subrows(tile.first_row, tile.entries.nrows());
                let right = factor.subrows(tile.first_column, tile.entries.ncols()).transpose();
                add_to_tile(tile, left, right);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// A block of Z, which is written to `buffer` in parallel.
    fn block<'b, T: Float>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        buffer: &'b mut Vec<T>,
        context: &Context,
    ) -> Result<MatRef<'b, T>> {
        // An odd number of cache lines in a row keeps a column's entries in different cache sets.
        let stride = columns.len().next_multiple_of(32) + 16;
        buffer.resize(rows.len() * stride, T::default());

        let rows_in_task = (VALUES_IN_TASK / columns.len()).max(1);
        let first_rows = rows.clone().step_by(rows_in_task);
        let tasks = buffer.chunks_mut(rows_in_task * stride).zip(first_rows);
        let cost = rows.len() as f64 * stride as f64 / 2.0;
        context.run(cost, tasks, |(out, first_row)| {
            for (row, out_row) in (first_row..).zip(out.chunks_exact_mut(stride)) {
                self.write(row..row + 1, columns.clone(), out_row);
            }
            Ok(())
        })?;
        Ok(MatRef::from_row_major_slice_with_stride(buffer, rows.len(), columns.len(), stride))
    }

    /// Adds Zᵀ `right` to `out`, in f64.
    pub(super) fn add_transposed_product(
        &self,
        out: MatMut<f64>,
        right: MatRef<f64>,
        context: &Context,
    ) -> Result<()> {
        /// The side of the blocks of Z that are written at a time.
        const SIDE: usize = 256;
        let all_cases = right.nrows();
        let cost = self.features.len() as f64 * (1.0 + MULTIPLY_ADD * right.ncols() as f64);
        context.run(cost, row_strips(out, SIDE), |mut strip| {
            let features = strip.first_row..strip.first_row + strip.entries.nrows();
            let mut buffer = vec![0.0; SIDE.min(all_cases) * features.len()];
            for cases in ranges(all_cases, SIDE) {
                let values = &mut buffer[..cases.len() * features.len()];
                self.write(cases.clone(), features.clone(), values);
                let transposed = MatRef::from_column_major_slice(values, features.len(), cases.len());
                add_product(strip.entries.rb_mut(), 1.0, transposed, right.subrows(cases.start, cases.len()));
            }
            Ok(())
        })
    }
}

/// `tile += a * b`.
fn add_double_product(tile: Tile, a: MatRef<f64>, b: MatRef<f64>) {
    let part = tile.part();
    add_product_to_part(tile.entries, part, 1.0, a, b);
}

/// `tile += a * b`, with the product formed in f32.
fn add_single_product(tile: Tile, a: MatRef<f32>, b: MatRef<f32>) {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    add_product_to_part(product.as_mut(), tile.part(), 1.0, a, b);
    // faer's `zip!` is no iterator. It walks both matrices in the order of their memory.
    faer::zip!(tile.entries, &product).for_each(|faer::unzip!(sum, term)| *sum += f64::from(*term));
}

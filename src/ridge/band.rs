//! Solving (M + αI) for many α from one reduction of the symmetric matrix M.
//!
//! Householder reflections bring M to QBQᵀ, with B block tridiagonal. Unlike the first stage of an
//! eigendecomposition, which streams the matrix from memory once for each column, this is all matrix
//! products; and with no iteration in it, repeated eigenvalues are no special case. B + αI = LLᵀ then costs
//! almost nothing for each α, and with z = L⁻¹Qᵀp, pᵀ(M + αI)⁻¹q is the dot product of p's z and q's.

use std::ops::Range;

use faer::linalg::solvers::Llt;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::prelude::{IntoConst, Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par, Side};

use super::matrix::{
    MULTIPLY_ADD, StrictTriangularUpper, Strip, TriangularLower, add_product, add_product_of_part,
    add_product_to_part, lower_tiles, product, row_strips, set_product,
};
use crate::parallel::ranges;
use crate::{Context, Result};

/// The order of B's blocks. A wider one makes the reduction faster and each α dearer.
const BLOCK: usize = 48;
/// The side of one task's tile of M.
const TILE: usize = 384;
/// A column with a smaller norm counts as zero. Each reflection of a column of rounding noise can shrink the
/// next, until one over it overflows.
const NEGLIGIBLE_NORM: f64 = 1e-150;

/// M as QBQᵀ. Q is the product of one I - VTVᵀ for each block column but the last two.
pub(super) struct Reduced<'a> {
    /// B's diagonal blocks, with each V beneath its own.
    matrix: MatRef<'a, f64>,
    /// The T of each V.
    triangles: Vec<Mat<f64>>,
    /// The block under each diagonal block of B but the last.
    couplings: Vec<Mat<f64>>,
}

impl<'a> Reduced<'a> {
    /// Reduces the symmetric matrix whose lower triangle is given, in place.
    pub(super) fn new(mut matrix: MatMut<'a, f64>, context: &Context) -> Result<Self> {
        let order = matrix.nrows();
        let mut triangles = Vec::new();
        let mut couplings = Vec::new();
        for end in (BLOCK..order).step_by(BLOCK) {
            let below = matrix.rb_mut().subrows_mut(end, order - end);
            let (left, trailing) = below.split_at_col_mut(end);
            // What lies under the diagonal block that stops at `end`.
            let mut panel = left.subcols_mut(end - BLOCK, BLOCK);
            if panel.nrows() <= BLOCK {
                couplings.push(panel.to_owned());
                break;
            }
            let Reflected { t, r } = reflect(panel.rb_mut());
            rotate_both_sides(trailing, panel.rb(), t.as_ref(), context)?;
            triangles.push(t);
            couplings.push(r);
        }
        Ok(Self { matrix: matrix.into_const(), triangles, couplings })
    }

    /// Multiplies `columns` by Qᵀ.
    pub(super) fn rotate(&self, mut columns: MatMut<f64>) {
        for (block, t) in self.triangles.iter().enumerate() {
            self.apply_reflections(block, t.transpose(), columns.rb_mut());
        }
    }

    /// Multiplies `columns` by Q.
    pub(super) fn rotate_back(&self, mut columns: MatMut<f64>) {
        for (block, t) in self.triangles.iter().enumerate().rev() {
            self.apply_reflections(block, t.as_ref(), columns.rb_mut());
        }
    }

    /// Multiplies `columns` by I - VTVᵀ, with the V of block column number `block`.
    fn apply_reflections(&self, block: usize, t: MatRef<f64>, columns: MatMut<f64>) {
        let first_column = block * BLOCK;
        let first_row = first_column + BLOCK;
        let height = self.matrix.nrows() - first_row;
        let v = self.matrix.submatrix(first_row, first_column, height, BLOCK);
        let affected = columns.subrows_mut(first_row, height);

        let overlaps = product(v.transpose(), affected.rb());
        let amounts = product(t, overlaps.as_ref());
        add_product(affected, -1.0, v, amounts.as_ref());
    }

    /// The Cholesky factor of B + αI, or `None` if α is lost in rounding.
    pub(super) fn factor(&self, alpha: f64) -> Option<Factor> {
        let mut block_rows: Vec<BlockRow> = Vec::new();
        for (block, rows) in ranges(self.matrix.nrows(), BLOCK).enumerate() {
            let size = rows.len();
            // L's block to the left of the diagonal.
            let left = match block_rows.last() {
                Some(above) => product(self.couplings[block - 1].as_ref(), above.inverse.transpose()),
                None => Mat::zeros(size, 0),
            };

            let mut pivot = self.matrix.submatrix(rows.start, rows.start, size, size).to_owned();
            for i in 0..size {
                pivot[(i, i)] += alpha;
            }
            add_product(pivot.as_mut(), -1.0, left.as_ref(), left.transpose());

            let inverse = inverse_cholesky_factor(pivot.as_ref())?;
            let link = product(inverse.as_ref(), left.as_ref());
            block_rows.push(BlockRow { rows, inverse, link });
        }
        Some(Factor { block_rows })
    }
}

/// The small factors of a panel, which was (I - VTVᵀ) [R; 0]. Both are upper triangular.
struct Reflected {
    t: Mat<f64>,
    r: Mat<f64>,
}

/// Factors a tall `panel` with one reflection I - τvvᵀ for each column, and overwrites it with V.
fn reflect(mut panel: MatMut<f64>) -> Reflected {
    let (height, width) = panel.shape();
    let mut t = Mat::<f64>::zeros(width, width);
    let mut r = Mat::<f64>::zeros(width, width);
    for j in 0..width {
        // What is above the diagonal is final. It moves to R, and V has zeros there.
        for i in 0..j {
            r[(i, j)] = panel[(i, j)];
            panel[(i, j)] = 0.0;
        }
        let from_diagonal = panel.rb_mut().subrows_mut(j, height - j);
        let (earlier_vs, rest) = from_diagonal.split_at_col_mut(j);
        let (mut v, mut later_columns) = rest.split_at_col_mut(1);

        // Turn the column into the v that reflects it onto (pivot, 0, 0, ...).
        let norm = v.norm_l2();
        if norm < NEGLIGIBLE_NORM {
            v.fill(0.0);
            continue;
        }
        let top = v[(0, 0)];
        let pivot = -norm.copysign(top);
        let tau = (pivot - top) / pivot;
        let scale = (top - pivot).recip();
        for value in v.rb_mut().col_mut(0).iter_mut() {
            *value *= scale;
        }
        v[(0, 0)] = 1.0;
        r[(j, j)] = pivot;

        // Reflect the later columns.
        let later_overlaps = product(later_columns.rb().transpose(), v.rb());
        add_product(later_columns.rb_mut(), -tau, v.rb(), later_overlaps.transpose());

        // T gains the column [-τTVᵀv; τ].
        t[(j, j)] = tau;
        let earlier_overlaps = product(earlier_vs.rb().transpose(), v.rb());
        let (earlier_t, rest_of_t) = t.as_mut().subrows_mut(0, j).split_at_col_mut(j);
        add_product(rest_of_t.subcols_mut(0, 1), -tau, earlier_t.rb(), earlier_overlaps.as_ref());
    }
    Reflected { t, r }
}

/// Replaces the symmetric `a`, of which the lower triangle is kept, by HᵀAH for H = I - VTVᵀ.
///
/// That is A - VWᵀ - WVᵀ, where W = AY - V (YᵀAY) / 2 and Y = VT.
fn rotate_both_sides(a: MatMut<f64>, v: MatRef<f64>, t: MatRef<f64>, context: &Context) -> Result<()> {
    let order = a.nrows();
    let cost = MULTIPLY_ADD * (order * order * BLOCK) as f64;
    let y = product(v, t);

    // [V W V], whose first and last two thirds are the factors of the update.
    let mut vwv = Mat::zeros(order, 3 * BLOCK);
    let mut w = vwv.as_mut().subcols_mut(BLOCK, BLOCK);
    let lower = a.rb();
    context.run(cost, row_strips(w.rb_mut(), TILE / 2), |strip| {
        add_symmetric_product(strip, lower, y.as_ref());
        Ok(())
    })?;
    let yay = product(y.transpose(), w.rb());
    add_product(w, -0.5, v, yay.as_ref());
    vwv.as_mut().subcols_mut(0, BLOCK).copy_from(v);
    vwv.as_mut().subcols_mut(2 * BLOCK, BLOCK).copy_from(v);

    context.run(cost, lower_tiles(a, TILE), |tile| {
        let vw = vwv.submatrix(tile.first_row, 0, tile.entries.nrows(), 2 * BLOCK);
        let wv = vwv.submatrix(tile.first_column, BLOCK, tile.entries.ncols(), 2 * BLOCK);
        let part = tile.part();
        add_product_to_part(tile.entries, part, -1.0, vw, wv.transpose());
        Ok(())
    })
}

/// Adds to `strip` its rows of AY, for the symmetric A whose lower triangle is in `lower`.
fn add_symmetric_product(strip: Strip, lower: MatRef<f64>, y: MatRef<f64>) {
    let mut out = strip.entries;
    let first = strip.first_row;
    let height = out.nrows();
    let end = first + height;
    let rows_below = lower.nrows() - end;

    let left = lower.submatrix(first, 0, height, first);
    add_product(out.rb_mut(), 1.0, left, y.subrows(0, first));

    let diagonal = lower.submatrix(first, first, height, height);
    let own_y = y.subrows(first, height);
    add_product_of_part(out.rb_mut(), diagonal, TriangularLower, own_y);
    add_product_of_part(out.rb_mut(), diagonal.transpose(), StrictTriangularUpper, own_y);

    // What lies to the right of the diagonal is stored beneath it.
    let right = lower.submatrix(end, first, rows_below, height).transpose();
    add_product(out, 1.0, right, y.subrows(end, rows_below));
}

/// The inverse of a matrix's lower Cholesky factor, or `None` if the matrix is not positive definite.
fn inverse_cholesky_factor(matrix: MatRef<f64>) -> Option<Mat<f64>> {
    let cholesky = Llt::new(matrix, Side::Lower).ok()?;
    let mut inverse = Mat::zeros(matrix.nrows(), matrix.ncols());
    invert_lower_triangular(inverse.as_mut(), cholesky.L(), Par::Seq);
    Some(inverse)
}

/// L, which is block bidiagonal.
pub(super) struct Factor {
    block_rows: Vec<BlockRow>,
}

/// One block row of L, in the form that solving needs.
struct BlockRow {
    rows: Range<usize>,
    /// The inverse of the diagonal block.
    inverse: Mat<f64>,
    /// That inverse times the block to its left. In the first block row it has no columns.
    link: Mat<f64>,
}

impl Factor {
    /// Gives `visit` each block row of L⁻¹ `columns` in turn, with the number of its first row.
    pub(super) fn forward(&self, columns: MatRef<f64>, mut visit: impl FnMut(usize, MatRef<f64>)) {
        let mut previous = Mat::zeros(BLOCK, columns.ncols());
        let mut current = Mat::zeros(BLOCK, columns.ncols());
        for BlockRow { rows, inverse, link } in &self.block_rows {
            let mut solved = current.as_mut().subrows_mut(0, rows.len());
            set_product(solved.rb_mut(), inverse.as_ref(), columns.subrows(rows.start, rows.len()));
            add_product(solved.rb_mut(), -1.0, link.as_ref(), previous.subrows(0, link.ncols()));
            visit(rows.start, solved.rb());
            std::mem::swap(&mut previous, &mut current);
        }
    }

    /// L⁻¹ `columns`.
    pub(super) fn solve(&self, columns: MatRef<f64>) -> Mat<f64> {
        let mut out = Mat::zeros(columns.nrows(), columns.ncols());
        self.forward(columns, |first_row, solved| {
            out.as_mut().subrows_mut(first_row, solved.nrows()).copy_from(solved);
        });
        out
    }

    /// L⁻ᵀ `columns`.
    pub(super) fn solve_transposed(&self, mut columns: Mat<f64>) -> Mat<f64> {
        for BlockRow { rows, inverse, link } in self.block_rows.iter().rev() {
            let unsolved = columns.subrows(rows.start, rows.len()).to_owned();
            let above = columns.as_mut().subrows_mut(rows.start - link.ncols(), link.ncols());
            add_product(above, -1.0, link.transpose(), unsolved.as_ref());
            let solved = columns.as_mut().subrows_mut(rows.start, rows.len());
            set_product(solved, inverse.transpose(), unsolved.as_ref());
        }
        columns
    }
}

/// Bytes that the factors of a matrix of this order take for each α.
pub(super) fn factor_bytes(order: usize) -> usize {
    2 * BLOCK * order * size_of::<f64>()
}

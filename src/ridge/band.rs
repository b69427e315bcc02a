//! Solving (M + αI) for many α from one reduction of the symmetric matrix M.
//!
//! Householder reflections bring M to QBQᵀ, with B block tridiagonal. Unlike the first stage of an
//! eigendecomposition, which streams the matrix from memory once for each column, this is all matrix
//! products; and with no iteration in it, repeated eigenvalues are no special case. B + αI = LLᵀ then costs
//! almost nothing for each α, and with z = L⁻¹Qᵀp, pᵀ(M + αI)⁻¹q is the dot product of p's z and q's.

use std::ops::Range;

use faer::prelude::{IntoConst, Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par, Side};

use super::matrix::*;
use crate::parallel::ranges;
use crate::{Context, Result};

/// The order of B's blocks. A wider one makes the reduction faster and each α dearer.
const BLOCK: usize = 48;
const TILE: usize = 384;

/// M as QBQᵀ. Q is the product of one I - VTVᵀ for each block column but the last two.
pub(super) struct Reduced<'a> {
    /// B's diagonal blocks, with each V beneath its own.
    matrix: MatRef<'a, f64>,
    triangles: Vec<Mat<f64>>,
    /// The block under each diagonal block of B but the last.
    couplings: Vec<Mat<f64>>,
}

/// Overwrites a tall `panel` with V and returns T and R, so that the panel was (I - VTVᵀ) [R; 0].
fn reflect(mut panel: MatMut<f64>) -> (Mat<f64>, Mat<f64>) {
    let (rows, width) = panel.shape();
    let (mut t, mut r) = (Mat::<f64>::zeros(width, width), Mat::zeros(width, width));
    for j in 0..width {
        for i in 0..j {
            r[(i, j)] = std::mem::take(&mut panel[(i, j)]);
        }
        let (before, rest) = panel.rb_mut().subrows_mut(j, rows - j).split_at_col_mut(j);
        let (mut v, mut after) = rest.split_at_col_mut(1);
        let (head, norm) = (v[(0, 0)], v.norm_l2());
        // Each reflection of a column of rounding noise can shrink the next, until one over it overflows.
        if norm < 1e-150 {
            v.fill(0.0);
            continue;
        }
        let pivot = -norm.copysign(head);
        let (tau, unit) = ((pivot - head) / pivot, (head - pivot).recip());
        v.rb_mut().col_mut(0).iter_mut().for_each(|value| *value *= unit);
        (v[(0, 0)], r[(j, j)], t[(j, j)]) = (1.0, pivot, tau);
        let overlaps = product(after.rb().transpose(), v.rb());
        add_product(after.rb_mut(), -tau, v.rb(), overlaps.transpose());
        let (earlier, column) = t.as_mut().subrows_mut(0, j).split_at_col_mut(j);
        add_product(
            column.subcols_mut(0, 1),
            -tau,
            earlier.rb(),
            product(before.rb().transpose(), v.rb()).as_ref(),
        );
    }
    (t, r)
}

/// Replaces the symmetric `a`, of which the lower triangle is kept, by HᵀAH for H = I - VTVᵀ.
///
/// That is A - VWᵀ - WVᵀ, where W = AY - V (YᵀAY) / 2 and Y = VT.
fn rotate_both_sides(a: MatMut<f64>, v: MatRef<f64>, t: MatRef<f64>, context: &Context) -> Result<()> {
    let (order, y) = (a.nrows(), product(v, t));
    let cost = MULTIPLY_ADD * (order * order * BLOCK) as f64;
    // [V W V], whose first and last two thirds are the factors of the update.
    let mut vwv = Mat::zeros(order, 3 * BLOCK);
    let (mut w, lower) = (vwv.as_mut().subcols_mut(BLOCK, BLOCK), a.rb());
    context.run(cost, row_strips(w.rb_mut(), TILE / 2), |(first, mut w)| {
        let (rows, end) = (w.nrows(), first + w.nrows());
        let (diagonal, own) = (lower.submatrix(first, first, rows, rows), y.subrows(first, rows));
        add_product(w.rb_mut(), 1.0, lower.submatrix(first, 0, rows, first), y.subrows(0, first));
        add_partial_product((w.rb_mut(), Rectangular), 1.0, (diagonal, TriangularLower), own);
        add_partial_product(
            (w.rb_mut(), Rectangular),
            1.0,
            (diagonal.transpose(), StrictTriangularUpper),
            own,
        );
        add_product(
            w,
            1.0,
            lower.submatrix(end, first, order - end, rows).transpose(),
            y.subrows(end, order - end),
        );
        Ok(())
    })?;
    let inner = product(y.transpose(), w.rb());
    add_product(w, -0.5, v, inner.as_ref());
    for first in [0, 2 * BLOCK] {
        vwv.as_mut().subcols_mut(first, BLOCK).copy_from(v);
    }
    context.run(cost, lower_tiles(a, TILE), |tile| {
        let left = vwv.submatrix(tile.row, 0, tile.entries.nrows(), 2 * BLOCK);
        let right = vwv.submatrix(tile.column, BLOCK, tile.entries.ncols(), 2 * BLOCK);
        add_partial_product((tile.entries, tile.structure), -1.0, (left, Rectangular), right.transpose());
        Ok(())
    })
}

impl<'a> Reduced<'a> {
    /// Reduces the symmetric matrix whose lower triangle is given, in place.
    pub(super) fn new(mut matrix: MatMut<'a, f64>, context: &Context) -> Result<Self> {
        let (order, mut triangles, mut couplings) = (matrix.nrows(), Vec::new(), Vec::new());
        for end in (BLOCK..order).step_by(BLOCK) {
            let (_, _, left, trailing) = matrix.rb_mut().split_at_mut(end, end);
            let mut panel = left.subcols_mut(end - BLOCK, BLOCK);
            if panel.nrows() <= BLOCK {
                couplings.push(panel.to_owned());
                break;
            }
            let (t, r) = reflect(panel.rb_mut());
            rotate_both_sides(trailing, panel.rb(), t.as_ref(), context)?;
            triangles.push(t);
            couplings.push(r);
        }
        Ok(Self { matrix: matrix.into_const(), triangles, couplings })
    }

    fn blocks(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        ranges(self.matrix.nrows(), BLOCK)
    }

    /// Applies I - VTVᵀ, or its transpose, of one block column.
    fn apply(&self, index: usize, t: MatRef<f64>, columns: MatMut<f64>) {
        let (first, rows) = ((index + 1) * BLOCK, self.matrix.nrows() - (index + 1) * BLOCK);
        let (v, columns) =
            (self.matrix.submatrix(first, first - BLOCK, rows, BLOCK), columns.subrows_mut(first, rows));
        let overlaps = product(t, product(v.transpose(), columns.rb()).as_ref());
        add_product(columns, -1.0, v, overlaps.as_ref());
    }

    /// Multiplies `columns` by Qᵀ.
    pub(super) fn rotate(&self, mut columns: MatMut<f64>) {
        for (index, t) in self.triangles.iter().enumerate() {
            self.apply(index, t.transpose(), columns.rb_mut());
        }
    }

    /// Multiplies `columns` by Q.
    pub(super) fn rotate_back(&self, mut columns: MatMut<f64>) {
        for (index, t) in self.triangles.iter().enumerate().rev() {
            self.apply(index, t.as_ref(), columns.rb_mut());
        }
    }

    /// The Cholesky factor of B + αI, or `None` if α is lost in rounding.
    pub(super) fn factor(&self, alpha: f64) -> Option<Factor> {
        let mut steps: Vec<Step> = Vec::new();
        for (index, block) in self.blocks().enumerate() {
            let size = block.len();
            let mut pivot = self.matrix.submatrix(block.start, block.start, size, size).to_owned();
            (0..size).for_each(|i| pivot[(i, i)] += alpha);
            let link = match steps.last() {
                Some(last) => product(self.couplings[index - 1].as_ref(), last.inverse.transpose()),
                None => Mat::zeros(size, 0),
            };
            add_product(pivot.as_mut(), -1.0, link.as_ref(), link.transpose());
            let mut inverse = Mat::zeros(size, size);
            let root = faer::linalg::solvers::Llt::new(pivot.as_ref(), Side::Lower).ok()?;
            faer::linalg::triangular_inverse::invert_lower_triangular(inverse.as_mut(), root.L(), Par::Seq);
            steps.push(Step { link: product(inverse.as_ref(), link.as_ref()), inverse, rows: block });
        }
        Some(Factor(steps))
    }
}

/// One block row of L: the inverse of its diagonal block, and that inverse times the block to its left.
struct Step {
    rows: Range<usize>,
    inverse: Mat<f64>,
    link: Mat<f64>,
}

/// L, which is block bidiagonal.
pub(super) struct Factor(Vec<Step>);

impl Factor {
    /// Gives `visit` each block row of L⁻¹ `columns` in turn, with the number of its first row.
    pub(super) fn forward(&self, columns: MatRef<f64>, mut visit: impl FnMut(usize, MatRef<f64>)) {
        let (mut before, mut current) =
            (Mat::zeros(BLOCK, columns.ncols()), Mat::zeros(BLOCK, columns.ncols()));
        for Step { rows, inverse, link } in &self.0 {
            let mut solved = current.as_mut().subrows_mut(0, rows.len());
            set_product(solved.rb_mut(), inverse.as_ref(), columns.subrows(rows.start, rows.len()));
            add_product(solved.rb_mut(), -1.0, link.as_ref(), before.subrows(0, link.ncols()));
            visit(rows.start, solved.rb());
            std::mem::swap(&mut before, &mut current);
        }
    }

    /// L⁻¹ `columns`.
    pub(super) fn solve(&self, columns: MatRef<f64>) -> Mat<f64> {
        let mut out = Mat::zeros(columns.nrows(), columns.ncols());
        self.forward(columns, |first, block| out.as_mut().subrows_mut(first, block.nrows()).copy_from(block));
        out
    }

    /// L⁻ᵀ `columns`.
    pub(super) fn solve_transposed(&self, mut columns: Mat<f64>) -> Mat<f64> {
        for Step { rows, inverse, link } in self.0.iter().rev() {
            let own = columns.subrows(rows.start, rows.len()).to_owned();
            add_product(
                columns.as_mut().subrows_mut(rows.start - link.ncols(), link.ncols()),
                -1.0,
                link.transpose(),
                own.as_ref(),
            );
            set_product(
                columns.as_mut().subrows_mut(rows.start, rows.len()),
                inverse.transpose(),
                own.as_ref(),
            );
        }
        columns
    }
}

/// Bytes that the factors of a matrix of this order take for each α.
pub(super) fn factor_bytes(order: usize) -> usize {
    2 * BLOCK * order * size_of::<f64>()
}

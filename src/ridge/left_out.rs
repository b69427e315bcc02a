//! Solving (M + αI) S = R at the α that best predicts the cases left out, for either form of ridge.

use std::ops::Range;

use faer::linalg::solvers::{Llt, Solve};
use faer::prelude::ReborrowMut;
use faer::{Mat, MatMut, MatRef, Side};
use ndarray::{Array2, Array3, ArrayView2, Axis};

use super::band::{Factor, Reduced};
use super::matrix::{MULTIPLY_ADD, TriangularLower, add_product, add_product_to_part, row_strips};
use crate::error::bad_parameter;
use crate::groups::Groups;
use crate::{Context, Result};

/// The columns that one task works on.
const TASK_COLUMNS: usize = 128;
/// The probes that are held at once, unless one group has more.
pub(super) const WAVE: usize = 16 * TASK_COLUMNS;

/// How to judge an alpha.
#[derive(Clone, Copy)]
pub(crate) struct Validation<'a> {
    /// The cases to leave out, a group at a time. No group may be all the cases.
    pub groups: &'a Groups,
    /// What each case's squared error counts for.
    pub importance: &'a [f64],
    /// The smallest alpha is taken whose error is at most this share above the least.
    pub slack: f64,
}

/// What differs between the two forms of ridge.
///
/// Each case has a probe p. The left-out residuals of a group, times √w, solve a system with one equation for
/// each of its cases.
pub(super) trait Form: Sync {
    /// Writes a case's probe over zeros.
    fn write_probe(&self, case: usize, out: &mut [f64]);

    /// The entry of a group's system for two of its cases, from their `product` pᵀ(M + αI)⁻¹p'.
    fn left_side(&self, first: usize, second: usize, alpha: f64, product: f64) -> f64;

    /// The right side for a case and a target, from their `score` pᵀS.
    fn right_side(&self, case: usize, target: usize, score: f64) -> f64;
}

pub(super) struct Solution {
    pub alpha: f64,
    /// S.
    pub unknowns: Mat<f64>,
    /// Each case's target less what a fit without its group predicts; 0 for a case in no group.
    pub residuals: Array2<f64>,
}

/// One α, with the factor L of its reduced system.
struct Candidate {
    alpha: f64,
    factor: Factor,
    /// L⁻¹QᵀR.
    half_solved: Mat<f64>,
}

/// Solves at the best of `alphas`. `matrix` is M's lower triangle, `right` is R, and `roots` has each √w.
pub(super) fn solve(
    matrix: MatMut<f64>,
    mut right: Mat<f64>,
    form: &dyn Form,
    roots: &[f64],
    validation: Validation,
    alphas: &[f64],
    context: &Context,
) -> Result<Solution> {
    let reduced = Reduced::new(matrix, context)?;
    change_columns(right.as_mut(), context, |_, columns| reduced.rotate(columns))?;
    let cost = 500.0 * (right.nrows() * alphas.len()) as f64;
    let candidates = context.map(cost, alphas, |&alpha| {
        let Some(factor) = reduced.factor(alpha) else { return Ok(None) };
        Ok(Some(Candidate { alpha, half_solved: factor.solve(right.as_ref()), factor }))
    })?;
    let candidates: Vec<_> = candidates.into_iter().flatten().collect();

    let groups = validation.groups;
    let trial = Trial { reduced: &reduced, form, roots, groups, order: right.nrows() };
    let mut residuals = Array3::zeros((candidates.len(), roots.len(), right.ncols()));
    for wave in groups.bundles(0..groups.count(), WAVE) {
        trial.leave_out_wave(wave, &candidates, &mut residuals, context)?;
    }

    // Dividing by the size of the right side keeps the squares in range for targets in any unit.
    let scale = right.norm_max().max(f64::MIN_POSITIVE).recip();
    let mut errors = Vec::new();
    for found in residuals.outer_iter() {
        errors.push(squared_error(found, scale, validation.importance));
        context.poll()?;
    }
    let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
    let good = (0..errors.len()).filter(|&candidate| errors[candidate] <= (1.0 + validation.slack) * least);
    let Some(best) = good.min_by(|&a, &b| candidates[a].alpha.total_cmp(&candidates[b].alpha)) else {
        let problem = "are all lost in rounding; use larger ones, or less extreme weights and values";
        return Err(bad_parameter("alphas", problem));
    };

    let Candidate { alpha, factor, half_solved } = &candidates[best];
    let mut unknowns = factor.solve_transposed(half_solved.clone());
    change_columns(unknowns.as_mut(), context, |_, columns| reduced.rotate_back(columns))?;
    Ok(Solution { alpha: *alpha, unknowns, residuals: residuals.index_axis(Axis(0), best).to_owned() })
}

fn squared_error(residuals: ArrayView2<f64>, scale: f64, importance: &[f64]) -> f64 {
    let mut error = 0.0;
    for (row, importance) in residuals.rows().into_iter().zip(importance) {
        error += importance * row.fold(0.0, |sum, residual| sum + (residual * scale).powi(2));
    }
    error
}

/// Gives `change` the columns of `matrix` a few at a time, with the number of the first. It is taken to cost
/// as much as a rotation by Q.
fn change_columns(
    matrix: MatMut<f64>,
    context: &Context,
    change: impl Fn(usize, MatMut<f64>) + Sync,
) -> Result<()> {
    let (order, columns) = matrix.shape();
    let cost = MULTIPLY_ADD * (order * order * columns) as f64;
    context.run(cost, row_strips(matrix.transpose_mut(), TASK_COLUMNS), |strip| {
        change(strip.first_row, strip.entries.transpose_mut());
        Ok(())
    })
}

/// What leaving groups out needs, whatever the α.
struct Trial<'a> {
    reduced: &'a Reduced<'a>,
    form: &'a dyn Form,
    roots: &'a [f64],
    groups: &'a Groups,
    order: usize,
}

impl Trial<'_> {
    /// Writes the residuals of the groups in `wave` to `out`, which is (candidates, cases, targets).
    fn leave_out_wave(
        &self,
        wave: Range<usize>,
        candidates: &[Candidate],
        out: &mut Array3<f64>,
        context: &Context,
    ) -> Result<()> {
        let probes = self.rotated_probes(self.groups.cases(wave.clone()), context)?;
        let mut tasks = Vec::new();
        let mut first = 0;
        let mut widest = 0;
        for bundle in self.groups.bundles(wave, TASK_COLUMNS) {
            let width = self.groups.cases(bundle.clone()).len();
            for candidate in 0..candidates.len() {
                tasks.push((candidate, bundle.clone(), probes.subcols(first, width)));
            }
            first += width;
            widest = widest.max(width);
        }
        let cost = MULTIPLY_ADD * (probes.ncols() * candidates.len() * self.order * (100 + widest)) as f64;
        let room = (self.order * WAVE / (2 * widest * widest)).max(2);
        let found = context.limited(room, || {
            context.map(cost, &tasks, |(candidate, bundle, probes)| {
                Ok(self.leave_out_bundle(bundle.clone(), *probes, &candidates[*candidate]))
            })
        })?;
        for ((candidate, bundle, _), residuals) in tasks.into_iter().zip(found) {
            for (probe, &case) in self.groups.cases(bundle).iter().enumerate() {
                for target in 0..residuals.nrows() {
                    out[(candidate, case, target)] = residuals[(target, probe)] / self.roots[case];
                }
            }
            context.poll()?;
        }
        Ok(())
    }

    /// Qᵀp for each of `cases`, as columns.
    fn rotated_probes(&self, cases: &[usize], context: &Context) -> Result<Mat<f64>> {
        let mut probes = Mat::zeros(self.order, cases.len());
        change_columns(probes.as_mut(), context, |first, mut columns| {
            for (column, &case) in columns.rb_mut().col_iter_mut().zip(&cases[first..]) {
                let column = column.try_as_col_major_mut().expect("columns are contiguous");
                self.form.write_probe(case, column.as_slice_mut());
            }
            self.reduced.rotate(columns);
        })?;
        Ok(probes)
    }

    /// The residuals times √w of a few groups, as (targets, cases).
    fn leave_out_bundle(&self, bundle: Range<usize>, probes: MatRef<f64>, candidate: &Candidate) -> Mat<f64> {
        let sizes: Vec<_> = bundle.clone().map(|group| self.groups.get(group).len()).collect();
        let mut scores = Mat::zeros(candidate.half_solved.ncols(), probes.ncols());
        // For each group in turn, the square of its probes' products, column by column.
        let mut products = vec![0.0; sizes.iter().map(|size| size * size).sum()];
        candidate.factor.forward(probes, |first_row, z| {
            let half_solved = candidate.half_solved.subrows(first_row, z.nrows());
            add_product(scores.as_mut(), 1.0, half_solved.transpose(), z);
            add_squares(&mut products, z, &sizes);
        });

        let mut first = 0;
        let mut rest = &mut products[..];
        for group in bundle {
            let cases = self.groups.get(group);
            let products = rest.split_off_mut(..cases.len().pow(2)).expect("each group has its square");
            self.solve_group(cases, candidate.alpha, products, scores.subcols_mut(first, cases.len()));
            first += cases.len();
        }
        scores
    }

    /// Turns a group's `scores` into its residuals times √w. They are NaN if its system is not positive
    /// definite, which shows that α is lost in rounding.
    fn solve_group(&self, cases: &[usize], alpha: f64, products: &mut [f64], mut scores: MatMut<f64>) {
        let size = cases.len();
        let mut system = MatMut::from_column_major_slice_mut(products, size, size);
        for (column, &case) in cases.iter().enumerate() {
            for row in column..size {
                system[(row, column)] = self.form.left_side(cases[row], case, alpha, system[(row, column)]);
            }
            for target in 0..scores.nrows() {
                scores[(target, column)] = self.form.right_side(case, target, scores[(target, column)]);
            }
        }
        if size == 1 && system[(0, 0)] > 0.0 {
            for score in scores.col_mut(0).iter_mut() {
                *score /= system[(0, 0)];
            }
            return;
        }
        match Llt::new(system.as_ref(), Side::Lower) {
            Ok(factor) => factor.solve_in_place(scores.transpose_mut()),
            Err(_) => scores.fill(f64::NAN),
        }
    }
}

/// Adds zᵀz to the lower triangle of each group's square. The groups have `sizes` of z's columns in turn.
fn add_squares(mut squares: &mut [f64], z: MatRef<f64>, sizes: &[usize]) {
    let mut first = 0;
    for &size in sizes {
        let square = squares.split_off_mut(..size * size).expect("each group has its square");
        if size == 1 {
            square[0] += z.col(first).squared_norm_l2();
        } else {
            let own = z.subcols(first, size);
            let square = MatMut::from_column_major_slice_mut(square, size, size);
            add_product_to_part(square, TriangularLower, 1.0, own.transpose(), own);
        }
        first += size;
    }
}

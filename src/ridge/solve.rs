//! The two forms of ridge, and the choice of alpha that they share. `mod.rs` has the derivation.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::band::{Reduced, factor_bytes};
use super::matrix::{MULTIPLY_ADD, add_product, to_array};
use super::products::{Centred, Precision, SLAB};
use super::{Linear, Moments};
use crate::allocate::zeroed;
use crate::error::{bad_parameter, ensure, in_range};
use crate::parallel::ranges;
use crate::{Context, Result};

/// Probes in one task, and the most tasks in flight, which bounds their memory on any machine.
const PROBES: usize = 128;
const WAVE: usize = 16;

/// A fitted ridge regression.
pub struct Fit {
    /// The coefficients and intercepts.
    pub linear: Linear,
    /// The alpha with the least weighted leave-one-out squared error.
    pub alpha: f64,
    /// For each case, what a fit at that alpha without the case predicts for it.
    pub left_out: Array2<f64>,
}

/// Weighted cases, with contiguous feature rows.
#[derive(Clone, Copy)]
pub(crate) struct Cases<'a> {
    pub features: ArrayView2<'a, f32>,
    pub targets: ArrayView2<'a, f64>,
    pub weights: &'a [f64],
}

impl Cases<'_> {
    pub(super) fn roots(&self) -> Vec<f64> {
        self.weights.iter().map(|weight| weight.sqrt()).collect()
    }

    /// Each case's weight times the squared norm of its features.
    pub(crate) fn squared_norms(&self) -> Vec<f64> {
        self.features
            .rows()
            .into_iter()
            .zip(self.weights)
            .map(|(row, weight)| weight * f64::from(row.dot(&row)))
            .collect()
    }

    /// The weighted means of the features, and the sum of their variances.
    fn spread(&self, context: &Context) -> Result<(Vec<f64>, f64)> {
        let (total, mut sums) = (self.weights.iter().sum::<f64>(), vec![[0.0; 2]; self.features.ncols()]);
        let blocks = self.features.axis_chunks_iter(Axis(1), SLAB).zip(sums.chunks_mut(SLAB));
        context.run(self.features.len() as f64, blocks, |(block, sums)| {
            for (row, weight) in block.rows().into_iter().zip(self.weights) {
                for (sums, &value) in sums.iter_mut().zip(row.to_slice().unwrap_or_default()) {
                    let weighted = weight * f64::from(value);
                    *sums = [sums[0] + weighted, sums[1] + weighted * f64::from(value)];
                }
            }
            Ok(())
        })?;
        let variance = sums.iter().map(|sums| sums[1] / total - (sums[0] / total).powi(2)).sum();
        Ok((sums.iter().map(|sums| sums[0] / total).collect(), variance))
    }
}

pub(crate) fn check_alphas(alphas: &[f64]) -> Result<()> {
    in_range("the number of alphas", alphas.len(), 1..=1000)?;
    for &alpha in alphas {
        ensure!(alpha > 0.0 && alpha.is_finite(), "alphas must be positive and finite, but one is {alpha}");
    }
    Ok(())
}

/// Bytes that solving takes beyond the features, for a system of `order` unknowns and `probes` cases.
pub(crate) fn working_memory(
    order: usize,
    probes: usize,
    features: usize,
    targets: usize,
    alphas: usize,
) -> f64 {
    let [m, probes, features, targets, alphas] =
        [order, probes, features, targets, alphas].map(|count| count as f64);
    let transient = m * (PROBES * WAVE).max(SLAB).min(probes.max(features) as usize) as f64;
    let by_target = targets * (alphas * (m + probes) + 3.0 * (features + probes));
    8.0 * (m * m + transient + by_target) + alphas * factor_bytes(order) as f64
}

/// Fits `targets` (cases, targets) to `features` (cases, features) with the best of `alphas`.
///
/// `weights` has a positive number for each case: a weight of 2 fits like a repeated row.
pub fn fit(
    features: ArrayView2<f32>,
    targets: ArrayView2<f64>,
    weights: &[f64],
    alphas: &[f64],
    context: &Context,
) -> Result<Fit> {
    check_alphas(alphas)?;
    let (count, width) = features.dim();
    ensure!(!features.is_empty() && !targets.is_empty(), "ridge needs at least one case, feature and target");
    ensure!(
        targets.nrows() == count && weights.len() == count,
        "there are {count} cases, but {} targets and {} weights",
        targets.nrows(),
        weights.len()
    );
    ensure!(
        weights.iter().all(|&weight| weight > 0.0 && weight.is_finite()),
        "weights must be positive and finite"
    );
    // The matrix routines panic where memory runs out, so see first that there is enough.
    zeroed::<u8>(1, working_memory(count.min(width), count, width, targets.ncols(), alphas.len()) as usize)?;
    let features = features.as_standard_layout();
    let cases = Cases { features: features.view(), targets: targets.view(), weights };
    let (means, variance) = cases.spread(context)?;
    ensure!(
        variance.is_finite() && targets.iter().all(|target| target.is_finite()),
        "features and targets must be finite"
    );
    if count == 1 {
        let linear = Linear {
            coefficients: Array2::zeros((targets.ncols(), width)),
            intercepts: targets.row(0).to_owned(),
        };
        return Ok(Fit { linear, alpha: alphas[0], left_out: targets.to_owned() });
    }
    let mean_square = variance * weights.iter().sum::<f64>() / count as f64;
    let precision = Precision::choose(count, width, mean_square, alphas);
    if count <= width {
        return by_cases(cases, &means, precision, alphas, context);
    }
    let mut moments = Moments::zeros(width, targets.ncols())?;
    moments.add(cases, &means, precision, context)?;
    from_moments(moments, &means, cases, weights, alphas, context)
}

/// Solves by features from the `moments` of all cases about `origin`. Alpha is chosen on `sample`, which is
/// among those cases, with `importance` weighing each one's error.
pub(crate) fn from_moments(
    mut moments: Moments,
    origin: &[f64],
    sample: Cases,
    importance: &[f64],
    alphas: &[f64],
    context: &Context,
) -> Result<Fit> {
    let central = moments.centre();
    let means: Vec<_> =
        origin.iter().zip(&central.feature_means).map(|(origin, mean)| origin + mean).collect();
    let (ones, target_means) = (vec![1.0; importance.len()], &central.target_means);
    let centred = Centred { features: sample.features, origin: &means, roots: &ones };
    let system = System {
        right: central.cross.to_owned(),
        importance,
        probes: &|cases, out| centred.write(cases, 0..means.len(), out),
        residual: &|case, target, _, quadratic, score| {
            let remaining = 1.0 - sample.weights[case] * (quadratic + central.weight.recip());
            (sample.targets[(case, target)] - target_means[target] - score, remaining)
        },
    };
    let (alpha, coefficients, residuals) = system.solve(central.square, alphas, context)?;
    Ok(assemble(alpha, coefficients.as_ref(), &means, target_means, &sample.targets - residuals))
}

fn by_cases(
    cases: Cases,
    means: &[f64],
    precision: Precision,
    alphas: &[f64],
    context: &Context,
) -> Result<Fit> {
    let (roots, count, total) = (cases.roots(), cases.weights.len(), cases.weights.iter().sum::<f64>());
    let centred = Centred { features: cases.features, origin: means, roots: &roots };
    let mut values = zeroed(count, count)?;
    let mut gram = MatMut::from_column_major_slice_mut(&mut values, count, count);
    centred.add_square(gram.as_mut(), true, precision, context)?;
    let sigma = (0..count).map(|i| gram[(i, i)]).sum::<f64>() / count as f64;
    for column in 0..count {
        let scale = sigma * roots[column] / total;
        (column..count).for_each(|row| gram[(row, column)] += scale * roots[row]);
    }
    let target_means = (ndarray::aview1(cases.weights).dot(&cases.targets) / total).to_vec();
    let system = System {
        right: Mat::from_fn(count, target_means.len(), |i, j| {
            roots[i] * (cases.targets[(i, j)] - target_means[j])
        }),
        importance: cases.weights,
        probes: &|probes, out| probes.enumerate().for_each(|(probe, case)| out[probe * count + case] = 1.0),
        residual: &|case, _, alpha, quadratic, score| {
            (score / roots[case], quadratic - cases.weights[case] / total / (alpha + sigma))
        },
    };
    let (alpha, duals, residuals) = system.solve(gram, alphas, context)?;
    let mut coefficients = Mat::zeros(means.len(), target_means.len());
    centred.add_transposed_product(coefficients.as_mut(), duals.as_ref(), context)?;
    Ok(assemble(alpha, coefficients.as_ref(), means, &target_means, &cases.targets - residuals))
}

fn assemble(
    alpha: f64,
    coefficients: MatRef<f64>,
    means: &[f64],
    target_means: &[f64],
    left_out: Array2<f64>,
) -> Fit {
    let coefficients = to_array(coefficients.transpose());
    let intercepts = Array1::from(target_means.to_vec()) - coefficients.dot(&ndarray::aview1(means));
    Fit { linear: Linear { coefficients, intercepts }, alpha, left_out }
}

/// (M + αI) S = `right`, with one probe p for each case that is left out.
struct System<'a> {
    right: Mat<f64>,
    importance: &'a [f64],
    /// Writes the probes of some cases over zeros, one after another.
    probes: &'a (dyn Fn(Range<usize>, &mut [f64]) + Sync),
    /// From a case, a target, α, pᵀ(M + αI)⁻¹p and pᵀS: the left-out residual's numerator and denominator.
    residual: &'a (dyn Fn(usize, usize, f64, f64, f64) -> (f64, f64) + Sync),
}

impl System<'_> {
    /// The best α, with its S and its left-out residuals.
    fn solve(
        mut self,
        matrix: MatMut<f64>,
        alphas: &[f64],
        context: &Context,
    ) -> Result<(f64, Mat<f64>, Array2<f64>)> {
        let (order, targets, count) = (matrix.nrows(), self.right.ncols(), self.importance.len());
        let reduced = Reduced::new(matrix, context)?;
        reduced.rotate(self.right.as_mut());
        let mut candidates: Vec<_> = alphas.iter().map(|_| None).collect();
        context.run(
            500.0 * (order * alphas.len()) as f64,
            candidates.iter_mut().zip(alphas),
            |(out, &alpha)| {
                *out = reduced.factor(alpha).map(|factor| (alpha, factor.solve(self.right.as_ref()), factor));
                Ok(())
            },
        )?;
        let candidates: Vec<_> = candidates.into_iter().flatten().collect();

        let mut residuals = ndarray::Array3::zeros((count, candidates.len(), targets));
        let mut tasks = ranges(count, PROBES).zip(residuals.axis_chunks_iter_mut(Axis(0), PROBES));
        for _ in 0..count.div_ceil(PROBES * WAVE) {
            let cost =
                MULTIPLY_ADD * (count.min(PROBES * WAVE) * order * (order + 100 * alphas.len())) as f64;
            context.run(cost, tasks.by_ref().take(WAVE), |(cases, mut residuals)| {
                let mut values = vec![0.0; order * cases.len()];
                (self.probes)(cases.clone(), &mut values);
                let mut probes = MatRef::from_column_major_slice(&values, order, cases.len()).to_owned();
                drop(values);
                reduced.rotate(probes.as_mut());
                for (index, (alpha, solved, factor)) in candidates.iter().enumerate() {
                    let (mut quadratics, mut scores) =
                        (vec![0.0; cases.len()], Mat::zeros(targets, cases.len()));
                    factor.forward(probes.as_ref(), |first, z| {
                        add_product(scores.as_mut(), 1.0, solved.subrows(first, z.nrows()).transpose(), z);
                        quadratics
                            .iter_mut()
                            .zip(z.col_iter())
                            .for_each(|(sum, z)| *sum += z.squared_norm_l2());
                    });
                    for ((probe, target), out) in residuals.index_axis_mut(Axis(1), index).indexed_iter_mut()
                    {
                        let (above, below) = (self.residual)(
                            cases.start + probe,
                            target,
                            *alpha,
                            quadratics[probe],
                            scores[(target, probe)],
                        );
                        // A denominator that is not positive shows that α is lost in rounding.
                        *out = if below > 0.0 { above / below } else { f64::NAN };
                    }
                }
                Ok(())
            })?;
        }

        // Dividing by the size of the right side keeps the squares in range for targets in any unit.
        let unit = self.right.norm_max().max(f64::MIN_POSITIVE).recip();
        let error = |residuals: ArrayView2<f64>| -> f64 {
            let squares = residuals
                .rows()
                .into_iter()
                .map(|row| row.fold(0.0, |sum, value| sum + (value * unit).powi(2)));
            squares.zip(self.importance).map(|(squares, weight)| squares * weight).sum()
        };
        let errors = residuals.axis_iter(Axis(1)).map(error).enumerate().filter(|error| !error.1.is_nan());
        let (best, _) = errors.min_by(|a, b| a.1.total_cmp(&b.1)).ok_or_else(|| {
            bad_parameter(
                "alphas",
                "are all lost in rounding; use larger ones, or less extreme weights and values",
            )
        })?;
        let (alpha, solved, factor) = &candidates[best];
        let mut solution = factor.solve_transposed(solved.clone());
        reduced.rotate_back(solution.as_mut());
        Ok((*alpha, solution, residuals.index_axis(Axis(1), best).to_owned()))
    }
}

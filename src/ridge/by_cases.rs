//! Ridge with one unknown for each case. `mod.rs` has the derivation.

use faer::{Mat, MatMut};
use ndarray::aview1;

use super::left_out::{Form, solve};
use super::matrix::claim_lower;
use super::products::{Centred, Precision};
use super::{Cases, Fit, Validation};
use crate::allocate::{zeroed, zeros};
use crate::{Context, Result};

struct ByCases {
    /// The unit vector √(w/W), which stands for the intercept.
    u: Vec<f64>,
    sigma: f64,
}

impl Form for ByCases {
    fn write_probe(&self, case: usize, out: &mut [f64]) {
        out[case] = 1.0;
    }

    /// G = K⁻¹ - uuᵀ/(α + σ).
    fn left_side(&self, first: usize, second: usize, alpha: f64, product: f64) -> f64 {
        product - self.u[first] * self.u[second] / (alpha + self.sigma)
    }

    /// C, of which a probe picks one row.
    fn right_side(&self, _case: usize, _target: usize, score: f64) -> f64 {
        score
    }
}

/// Solves for `cases`, whose features have these weighted `means`.
pub(super) fn by_cases(
    cases: Cases,
    means: &[f64],
    precision: Precision,
    validation: Validation,
    alphas: &[f64],
    context: &Context,
) -> Result<Fit> {
    let count = cases.weights.len();
    let total = cases.total_weight();
    let roots = cases.roots();
    let z = Centred { features: cases.features, origin: means, roots: &roots };

    let mut values = zeroed(count, count)?;
    let mut gram = MatMut::from_column_major_slice_mut(&mut values, count, count);
    claim_lower(gram.as_mut(), context)?;
    z.add_square(gram.as_mut(), true, precision, context)?;
    let sigma = (0..count).map(|case| gram[(case, case)]).sum::<f64>() / count as f64;
    let u: Vec<_> = roots.iter().map(|root| root / total.sqrt()).collect();
    for column in 0..count {
        for row in column..count {
            gram[(row, column)] += sigma * u[row] * u[column];
        }
    }

    let target_means = (aview1(cases.weights).dot(&cases.targets) / total).to_vec();
    let t = Mat::from_fn(count, target_means.len(), |case, target| {
        roots[case] * (cases.targets[(case, target)] - target_means[target])
    });
    let solution = solve(gram, t, &ByCases { u, sigma }, &roots, validation, alphas, context)?;

    // With many targets this is the largest array of the fit. It is first touched by the tasks that fill it,
    // which can be cancelled, and is never copied.
    let mut coefficients = zeros(target_means.len(), means.len())?;
    let entries = coefficients.as_slice_mut().expect("the layout is standard");
    let by_feature = MatMut::from_column_major_slice_mut(entries, means.len(), target_means.len());
    z.add_transposed_product(by_feature, solution.unknowns.as_ref(), context)?;
    Ok(Fit::new(&solution, coefficients, means, &target_means, cases.targets))
}

//! Ridge with one unknown for each feature. `mod.rs` has the derivation.

use super::left_out::{Form, solve};
use super::matrix::to_array;
use super::{Cases, Fit, Moments, Validation};
use crate::{Context, Result};

struct ByFeatures<'a, 'sample> {
    sample: Cases<'sample>,
    roots: &'a [f64],
    means: &'a [f64],
    target_means: &'a [f64],
    /// W, the weight of all cases.
    total_weight: f64,
}

impl Form for ByFeatures<'_, '_> {
    fn write_probe(&self, case: usize, out: &mut [f64]) {
        let features = self.sample.features.row(case).to_slice().expect("feature rows are contiguous");
        for ((out, &feature), mean) in out.iter_mut().zip(features).zip(self.means) {
            *out = f64::from(feature) - mean;
        }
    }

    /// I - H.
    fn left_side(&self, first: usize, second: usize, _alpha: f64, product: f64) -> f64 {
        let leverage = self.roots[first] * self.roots[second] * (product + self.total_weight.recip());
        if first == second { 1.0 - leverage } else { -leverage }
    }

    /// The residual of the fit on all cases, times √w.
    fn right_side(&self, case: usize, target: usize, score: f64) -> f64 {
        self.roots[case] * (self.sample.targets[(case, target)] - self.target_means[target] - score)
    }
}

/// Solves from the `moments` of all cases about `origin`. Alpha is chosen by leaving out cases of `sample`,
/// which is among those cases.
pub(crate) fn from_moments(
    mut moments: Moments,
    origin: &[f64],
    sample: Cases,
    validation: Validation,
    alphas: &[f64],
    context: &Context,
) -> Result<Fit> {
    let central = moments.centre();
    let means: Vec<_> =
        origin.iter().zip(&central.feature_means).map(|(origin, mean)| origin + mean).collect();
    let target_means = &central.target_means;
    let roots = sample.roots();
    let form =
        ByFeatures { sample, roots: &roots, means: &means, target_means, total_weight: central.weight };
    let solution =
        solve(central.square, central.cross.to_owned(), &form, &roots, validation, alphas, context)?;
    let coefficients = to_array(solution.unknowns.transpose());
    Ok(Fit::new(&solution, coefficients, &means, target_means, sample.targets))
}

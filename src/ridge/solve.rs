//! Checking a ridge problem, and choosing the form to solve it in.

use ndarray::{Array2, ArrayView2, aview1};

use super::band::factor_bytes;
use super::by_cases::by_cases;
use super::left_out::{Solution, WAVE};
use super::products::Precision;
use super::{Cases, Linear, Moments, Validation, from_moments};
use crate::allocate::zeroed;
use crate::error::{bad_parameter, ensure};
use crate::groups::Groups;
use crate::{Context, Result};

const MAX_ALPHAS: usize = 1000;

/// A fitted ridge regression.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The coefficients and intercepts.
    pub linear: Linear,
    /// The alpha with the least weighted squared error on the cases left out.
    pub alpha: f64,
    /// For each case, what a fit at that alpha without the case predicts for it.
    pub left_out: Array2<f64>,
}

impl Fit {
    /// `coefficients` are (targets, features), and act on the features less their `means`.
    pub(super) fn new(
        solution: &Solution,
        coefficients: Array2<f64>,
        means: &[f64],
        target_means: &[f64],
        targets: ArrayView2<f64>,
    ) -> Self {
        let intercepts = &aview1(target_means) - coefficients.dot(&aview1(means));
        let left_out = &targets - &solution.residuals;
        Self { linear: Linear { coefficients, intercepts }, alpha: solution.alpha, left_out }
    }
}

pub(crate) fn check_alphas(alphas: &[f64]) -> Result<()> {
    if !(1..=MAX_ALPHAS).contains(&alphas.len()) {
        let problem = format!("must have from 1 to {MAX_ALPHAS} values, but has {}", alphas.len());
        return Err(bad_parameter("alphas", problem));
    }
    for &alpha in alphas {
        if !(alpha > 0.0 && alpha.is_finite()) {
            return Err(bad_parameter("alphas", format!("must be positive and finite, but one is {alpha}")));
        }
    }
    Ok(())
}

/// The size of a ridge problem.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// The unknowns of the system that is solved: the cases or the features.
    pub order: usize,
    /// The cases that are left out in turn, and the most that are left out together.
    pub probes: usize,
    pub largest_group: usize,
    pub features: usize,
    pub targets: usize,
    pub alphas: usize,
}

impl Size {
    /// Bytes that solving takes beyond the features.
    pub(crate) fn working_memory(self) -> f64 {
        let order = self.order as f64;
        let probes = self.probes as f64;
        let group = self.largest_group as f64;
        let alphas = self.alphas as f64;

        let system = order * order;
        let wave = order * WAVE.min(self.probes.max(self.features)).max(self.largest_group) as f64;
        // The groups' own systems and their factors: two groups at least, and more within the size of a wave.
        let groups = if self.largest_group > 1 { 4.0 * group * group + wave } else { 0.0 };
        let for_each_target = alphas * (order + probes) + 3.0 * (self.features as f64 + probes);
        let values = system + wave + groups + self.targets as f64 * for_each_target;
        size_of::<f64>() as f64 * values + alphas * factor_bytes(self.order) as f64
    }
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
    let count = features.nrows();
    ensure!(!features.is_empty() && !targets.is_empty(), "ridge needs at least one case, feature and target");
    ensure!(
        targets.nrows() == count && weights.len() == count,
        "there are {count} cases, but {} targets and {} weights",
        targets.nrows(),
        weights.len()
    );
    if !weights.iter().all(|&weight| weight > 0.0 && weight.is_finite()) {
        return Err(bad_parameter("weights", "must be positive and finite"));
    }
    let features = features.as_standard_layout();
    let cases = Cases { features: features.view(), targets: targets.view(), weights };
    let validation = Validation { groups: &Groups::singles(count), importance: weights, slack: 0.0 };
    fit_cases(cases, validation, alphas, context)
}

/// As [`fit`], for cases known to be well formed, leaving them out as `validation` says.
pub(crate) fn fit_cases(
    cases: Cases,
    validation: Validation,
    alphas: &[f64],
    context: &Context,
) -> Result<Fit> {
    let (count, features) = cases.features.dim();
    let targets = cases.targets.ncols();
    let size = Size {
        order: count.min(features),
        probes: count,
        largest_group: validation.groups.largest(),
        features,
        targets,
        alphas: alphas.len(),
    };
    // The matrix routines panic where memory runs out, so see first that there is enough.
    zeroed::<u8>(1, size.working_memory() as usize)?;

    let (means, variance) = cases.spread(context)?;
    let finite_targets = cases.targets.iter().all(|target| target.is_finite());
    ensure!(variance.is_finite() && finite_targets, "features and targets must be finite");
    if count == 1 {
        let coefficients = Array2::zeros((targets, features));
        let linear = Linear { coefficients, intercepts: cases.targets.row(0).to_owned() };
        return Ok(Fit { linear, alpha: alphas[0], left_out: cases.targets.to_owned() });
    }
    let mean_square = variance * cases.total_weight() / count as f64;
    let precision = Precision::choose(count, features, mean_square, alphas);
    if count <= features {
        return by_cases(cases, &means, precision, validation, alphas, context);
    }
    let mut moments = Moments::zeros(features, targets)?;
    moments.add(cases, &means, precision, context)?;
    from_moments(moments, &means, cases, validation, alphas, context)
}

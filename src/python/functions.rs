//! The functions that need no fitted state, other than the distances and those about files.

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::call::Run;
use super::input::with_source;
use crate::{Context, DetectorRecipe, Member, Method, Metric, Recipe, SimdLevel};

type Vector<'py> = Bound<'py, PyArray1<f64>>;
type Matrix<'py> = Bound<'py, PyArray2<f64>>;

/// The name of the vector instructions in use, such as "avx2" or "neon".
#[pyfunction]
pub(super) fn simd_level() -> &'static str {
    SimdLevel::best().name()
}

/// The cores that the process may use.
#[pyfunction]
pub(super) fn default_threads() -> usize {
    Context::default().threads()
}

/// The defaults of every transform and distance, and the default ensemble's members, as JSON.
#[pyfunction]
pub(super) fn defaults() -> String {
    let members: Vec<Member> = Method::defaults().into_iter().map(Member::from).collect();
    let defaults = serde_json::json!({
        "members": members,
        "heads": Recipe::committee_of(members.clone()).heads,
        "committee": Recipe::committee().members,
        "detector": DetectorRecipe::default(),
        "ensemble": Recipe::default().members,
        "metric": Metric::default(),
        "metrics": Metric::ALL,
    });
    defaults.to_string()
}

/// The cases without gaps, and whether their trailing NaNs were taken for padding.
#[pyfunction]
pub(super) fn fill_gaps<'py>(
    py: Python<'py>,
    series: &Bound<PyAny>,
    padded: Option<bool>,
    run: Run,
) -> PyResult<(Vec<Matrix<'py>>, bool)> {
    let (cases, padded) = with_source(series, |source| {
        run.call(py, |context| crate::series::fill_gaps(source, padded, context))
    })?;
    let cases = cases.into_iter().map(|case| case.into_pyarray(py)).collect();
    Ok((cases, padded))
}

/// The coefficients, the intercepts, alpha and the left-out predictions.
#[pyfunction]
pub(super) fn ridge<'py>(
    py: Python<'py>,
    features: PyReadonlyArray2<f32>,
    targets: PyReadonlyArray2<f64>,
    weights: PyReadonlyArray1<f64>,
    alphas: Vec<f64>,
    run: Run,
) -> PyResult<(Matrix<'py>, Vector<'py>, f64, Matrix<'py>)> {
    let features = features.as_array();
    let targets = targets.as_array();
    let weights = weights.as_slice()?;
    let fit = run.call(py, |context| crate::ridge::fit(features, targets, weights, &alphas, context))?;
    let coefficients = fit.linear.coefficients.into_pyarray(py);
    let intercepts = fit.linear.intercepts.into_pyarray(py);
    let left_out = fit.left_out.into_pyarray(py);
    Ok((coefficients, intercepts, fit.alpha, left_out))
}

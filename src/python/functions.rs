//! The functions that need no fitted state.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::prelude::*;
use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayDyn, PyReadonlyArray1, PyReadonlyArray2,
    PyReadonlyArrayDyn,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use super::call::{Run, about_file};
use super::input::{Floats, as_case, with_source};
use crate::{Context, Float, Label, Metric, SimdLevel, Source, TableFormat, Window};

type Vector<'py> = Bound<'py, PyArray1<f64>>;
type Matrix<'py> = Bound<'py, PyArray2<f64>>;

/// The name of the vector instructions in use, such as "avx2" or "neon".
#[pyfunction]
pub(super) fn simd_level() -> &'static str {
    SimdLevel::best().name()
}

#[pyfunction]
pub(super) fn default_threads() -> usize {
    Context::default().threads()
}

#[pyfunction]
pub(super) fn class_name(label: &str) -> String {
    crate::io::class_name(label)
}

/// A metric with its default parameters, as JSON.
#[pyfunction]
pub(super) fn default_metric(name: &str) -> PyResult<String> {
    Ok(serde_json::json!(Metric::named(name, BTreeMap::<String, f64>::new())?).to_string())
}

#[derive(IntoPyObject)]
pub(super) enum FileTargets {
    Labels(Vec<String>, Vec<u32>),
    Values(Vec<f64>),
}

/// All the values, the channels, each case's length, and the targets.
#[pyfunction]
pub(super) fn read(
    py: Python,
    path: PathBuf,
    separator: Option<char>,
    decimal: char,
) -> PyResult<(Vector, usize, Vec<usize>, Option<FileTargets>)> {
    let data = py
        .detach(|| crate::read(&path, TableFormat { separator, decimal }))
        .map_err(|error| about_file(error, &path))?;
    let (channels, lengths) = (data.extent(0).0, (0..data.cases()).map(|case| data.extent(case).1).collect());
    let targets = data.targets.as_ref().map(|targets| match targets.indices() {
        Some(indices) => {
            FileTargets::Labels(targets.classes().iter().map(Label::to_string).collect(), indices)
        }
        None => FileTargets::Values((0..targets.cases()).map(|case| targets.of(case)[0]).collect()),
    });
    Ok((data.into_values().into_pyarray(py), channels, lengths, targets))
}

#[pyfunction]
pub(super) fn fill_gaps<'py>(
    series: &Bound<'py, PyAny>,
    padded: Option<bool>,
    run: Run,
) -> PyResult<(Vec<Matrix<'py>>, bool)> {
    let (cases, padded) = with_source(series, |source| {
        run.call(series.py(), |context| crate::series::fill_gaps(source, padded, context))
    })?;
    Ok((cases.into_iter().map(|case| case.into_pyarray(series.py())).collect(), padded))
}

/// The coefficients, the intercepts, alpha and the left-out predictions.
#[pyfunction]
pub(super) fn ridge<'py>(
    features: PyReadonlyArray2<'py, f32>,
    targets: PyReadonlyArray2<f64>,
    weights: PyReadonlyArray1<f64>,
    alphas: Vec<f64>,
    run: Run,
) -> PyResult<(Matrix<'py>, Vector<'py>, f64, Matrix<'py>)> {
    let (py, features, targets, weights) =
        (features.py(), features.as_array(), targets.as_array(), weights.as_slice()?);
    let fit = run.call(py, |context| crate::ridge::fit(features, targets, weights, &alphas, context))?;
    Ok((
        fit.linear.coefficients.into_pyarray(py),
        fit.linear.intercepts.into_pyarray(py),
        fit.alpha,
        fit.left_out.into_pyarray(py),
    ))
}

fn measure(name: &str, parameters: &Bound<PyDict>, window: &Bound<PyAny>) -> PyResult<(Metric, Window)> {
    let window: serde_json::Value = if window.is_none() {
        ().into()
    } else if window.is_instance_of::<PyBool>() {
        window.is_truthy()?.into()
    } else if let Ok(steps) = window.extract::<i64>() {
        steps.into()
    } else {
        let share = window.extract::<f64>().ok().filter(|share| share.is_finite());
        share.map_or_else(|| window.to_string().into(), Into::into)
    };
    let number = |(name, value): (Bound<PyAny>, Bound<PyAny>)| match value.extract::<f64>() {
        Ok(value) => Ok((name.to_string(), value)),
        Err(_) => Err(PyTypeError::new_err(format!("{name} must be a number, but is {value:?}"))),
    };
    Ok((
        Metric::named(name, parameters.iter().map(number).collect::<PyResult<Vec<_>>>()?)?,
        window.try_into()?,
    ))
}

/// `None` unless `x` and `y` are plain, aligned arrays, both float32 or both float64.
#[pyfunction]
pub(super) fn distance(
    x: &Bound<PyAny>,
    y: &Bound<PyAny>,
    metric: &str,
    window: &Bound<PyAny>,
    parameters: &Bound<PyDict>,
) -> PyResult<Option<f64>> {
    fn plain<'py, T: Element>(array: &Bound<'py, PyAny>) -> Option<PyReadonlyArrayDyn<'py, T>> {
        array.cast_exact::<PyArrayDyn<T>>().ok().filter(|array| array.is_aligned())?.try_readonly().ok()
    }
    fn typed<T: Float + Element>(
        x: &Bound<PyAny>,
        y: &Bound<PyAny>,
        (metric, window): (Metric, Window),
    ) -> Option<PyResult<f64>> {
        let (py, x, y) = (x.py(), plain::<T>(x)?, plain::<T>(y)?);
        let (x, y) = (as_case(&x)?, as_case(&y)?);
        let job = || crate::distance(x, y, metric, window);
        // Taking the GIL back can cost more than a short pair does.
        let short = x.len() * if metric == Metric::Euclidean { 1 } else { y.ncols() } < 100_000;
        Some(if short { job() } else { py.detach(job) }.map(Into::into).map_err(Into::into))
    }
    let measure = measure(metric, parameters, window)?;
    typed::<f64>(x, y, measure).or_else(|| typed::<f32>(x, y, measure)).transpose()
}

/// `x` and `y` are both float32, if `single`, or both float64.
#[pyfunction]
pub(super) fn pairwise_distances<'py>(
    x: &Bound<'py, PyAny>,
    y: &Bound<'py, PyAny>,
    single: bool,
    metric: &str,
    window: &Bound<PyAny>,
    parameters: &Bound<PyDict>,
    run: Run,
) -> PyResult<Bound<'py, PyAny>> {
    fn typed<'py, T: Float + Element>(
        x: &Bound<'py, PyAny>,
        y: &Bound<'py, PyAny>,
        (metric, window): (Metric, Window),
        run: Run,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, x, y) = (x.py(), Floats::<T>::new(x)?, (!y.is_none()).then(|| Floats::new(y)).transpose()?);
        let (x, y) = (x.cases(), y.as_ref().map(Floats::cases));
        Ok(run
            .call(py, |context| crate::pairwise_distances(&x, y.as_deref(), metric, window, context))?
            .into_pyarray(py)
            .into_any())
    }
    let measure = measure(metric, parameters, window)?;
    if single { typed::<f32>(x, y, measure, run) } else { typed::<f64>(x, y, measure, run) }
}

//! The functions that need no fitted state, other than the distances.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::call::Run;
use super::errors::about_file;
use super::input::with_source;
use crate::{Context, Label, Member, Method, Metric, Recipe, SimdLevel, Source, TableFormat, Targets};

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
        "ensemble": Recipe::default().members,
        "metric": Metric::default(),
        "metrics": Metric::ALL,
    });
    defaults.to_string()
}

/// The name that the file readers give the class of a label.
#[pyfunction]
pub(super) fn class_name(label: &str) -> String {
    crate::io::class_name(label)
}

/// A file's classes with each case's index into them, or its real targets.
#[derive(IntoPyObject)]
pub(super) enum FileTargets {
    Labels(Vec<String>, Vec<u32>),
    Values(Vec<f64>),
}

impl FileTargets {
    fn new(targets: &Targets) -> Self {
        if let Some(indices) = targets.indices() {
            let classes = targets.classes().iter().map(Label::to_string).collect();
            return Self::Labels(classes, indices);
        }
        Self::Values((0..targets.cases()).map(|case| targets.of(case)[0]).collect())
    }
}

/// All the values, the channels, each case's length, and the targets.
#[pyfunction]
pub(super) fn read(
    py: Python,
    path: PathBuf,
    separator: Option<char>,
    decimal: char,
) -> PyResult<(Vector, usize, Vec<usize>, Option<FileTargets>)> {
    let format = TableFormat { separator, decimal };
    let data = py.detach(|| crate::read(&path, format)).map_err(|error| about_file(error, &path))?;
    let (channels, _) = data.extent(0);
    let mut lengths = Vec::with_capacity(data.cases());
    for case in 0..data.cases() {
        let (_, length) = data.extent(case);
        lengths.push(length);
    }
    let targets = data.targets.as_ref().map(FileTargets::new);
    let values = data.into_values().into_pyarray(py);
    Ok((values, channels, lengths, targets))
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

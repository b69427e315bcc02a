//! Parsing the archives' files, and the rules that Python's tables share with them.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::input::with_source;
use crate::io::{GAPS, labels, parse_series};
use crate::{Label, Source, TableFormat, Targets};

/// The spellings of a gap.
#[pyfunction]
pub(super) fn gaps() -> Vec<&'static str> {
    GAPS.to_vec()
}

/// The name of each label's class.
#[pyfunction]
pub(super) fn class_names(labels: Vec<String>) -> Vec<String> {
    labels::class_names(&labels)
}

/// Whether a table's column looks like classes, beside a step from the middle of its series.
#[pyfunction]
pub(super) fn looks_like_classes(column: Vec<f64>, step: Vec<f64>) -> bool {
    labels::looks_like_classes(&column, &step)
}

/// Whether this is what people call a column of labels or targets.
#[pyfunction]
pub(super) fn names_a_target(name: &str) -> bool {
    labels::names_a_target(name)
}

/// Whether this is what people call a column of ids.
#[pyfunction]
pub(super) fn names_an_id(name: &str) -> bool {
    labels::names_an_id(name)
}

/// The own lengths of the rows of a table, or `None` if none is padded.
#[pyfunction]
pub(super) fn unpadded_lengths(series: &Bound<PyAny>) -> PyResult<Option<Vec<usize>>> {
    with_source(series, |source| Ok(crate::series::unpadded_lengths(source)?))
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

type Values<'py> = Bound<'py, PyArray1<f64>>;

/// All the values, the channels, each case's length, and the targets. Unless the file is to be `labelled`, its
/// labels are skipped.
#[pyfunction]
pub(super) fn parse<'py>(
    py: Python<'py>,
    content: &[u8],
    separator: Option<char>,
    decimal: char,
    labelled: bool,
) -> PyResult<(Values<'py>, usize, Vec<usize>, Option<FileTargets>)> {
    let format = TableFormat { separator, decimal };
    let parse = if labelled { crate::parse } else { parse_series };
    let data = py.detach(|| parse(content, format))?;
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

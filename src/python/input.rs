//! NumPy arrays as the crate's input, borrowed where they lie.

use numpy::ndarray::{ArrayView2, Axis};
use numpy::prelude::*;
use numpy::{
    Element, PyArray3, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3, PyReadonlyArrayDyn,
    PyUntypedArray,
};
use pyo3::prelude::*;

use super::raw::RawArray;
use super::settings::settings;
use crate::{Result, Source, Targets, Value};

impl Value for half::f16 {
    fn to_f64(self) -> f64 {
        self.into()
    }
}

/// Cases of unequal lengths: all of them end to end as (channels, total length), and each one's length.
type Ragged<'py, T> = (PyReadonlyArray2<'py, T>, Vec<usize>);

/// A view of each case.
fn split<'a, T: Element>(ragged: &'a Ragged<T>) -> Vec<ArrayView2<'a, T>> {
    let (values, lengths) = ragged;
    let mut rest = values.as_array();
    let mut cases = Vec::with_capacity(lengths.len());
    for &length in lengths {
        let (case, after) = rest.split_at(Axis(1), length.min(rest.ncols()));
        cases.push(case);
        rest = after;
    }
    cases
}

/// A (cases, channels, length) array that stays borrowed for as long as it is read.
trait Held {
    fn source(&self) -> PyResult<Box<dyn Source + '_>>;
}

impl<T: Element + Value> Held for PyReadonlyArray3<'_, T> {
    fn source(&self) -> PyResult<Box<dyn Source + '_>> {
        Ok(Box::new(self.as_array()))
    }
}

impl Held for RawArray<'_> {
    fn source(&self) -> PyResult<Box<dyn Source + '_>> {
        Ok(Box::new(RawArray::source(self)?))
    }
}

/// Borrows a 3-D array of any real type. A subclass, such as a masked array, is never taken for a plain one.
fn hold<'py>(array: &Bound<'py, PyAny>) -> PyResult<Box<dyn Held + 'py>> {
    macro_rules! try_types {
        ($($type:ty)*) => {$(
            if let Ok(array) = array.cast_exact::<PyArray3<$type>>() && array.is_aligned() {
                return Ok(Box::new(array.try_readonly()?));
            }
        )*};
    }
    try_types!(f64 f32 i64 i32 i16 i8 u64 u32 u16 u8 half::f16);
    Ok(Box::new(RawArray::new(array)?))
}

/// Sources of one case each.
struct CaseList<'a>(Vec<Box<dyn Source + 'a>>);

impl Source for CaseList<'_> {
    fn cases(&self) -> usize {
        self.0.len()
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        self.0[case].extent(0)
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        self.0[case].read(0, channel, start, out)
    }
}

/// Calls `job` with `series`: a 3-D array of any real type, ragged float cases, or Python's `CaseList`.
pub(super) fn with_source<T>(
    series: &Bound<PyAny>,
    job: impl FnOnce(&dyn Source) -> PyResult<T>,
) -> PyResult<T> {
    if series.is_instance_of::<PyUntypedArray>() {
        return job(&*hold(series)?.source()?);
    }
    if let Ok(ragged) = series.extract::<Ragged<f32>>() {
        return job(&split(&ragged));
    }
    if let Ok(ragged) = series.extract::<Ragged<f64>>() {
        return job(&split(&ragged));
    }
    let mut held = Vec::new();
    for case in series.call_method0("views")?.try_iter()? {
        held.push(hold(&case?)?);
    }
    let cases = held.iter().map(|case| case.source()).collect::<PyResult<_>>()?;
    job(&CaseList(cases))
}

/// One series, of one or two dimensions, as (channels, length).
pub(super) fn as_case<'a, T: Element>(array: &'a PyReadonlyArrayDyn<T>) -> Option<ArrayView2<'a, T>> {
    match (array.shape(), array.as_slice()) {
        // The commonest kind, for which a view of any dimension would be slow to build.
        (&[length], Ok(values)) => ArrayView2::from_shape((1, length), values).ok(),
        (&[_], _) => array.as_array().insert_axis(Axis(0)).into_dimensionality().ok(),
        _ => array.as_array().into_dimensionality().ok(),
    }
}

/// A 3-D array, or ragged cases, of one float type.
pub(super) enum Floats<'py, T: Element> {
    Equal(PyReadonlyArray3<'py, T>),
    Unequal(Ragged<'py, T>),
}

impl<'py, T: Element + 'static> Floats<'py, T> {
    pub(super) fn new(series: &Bound<'py, PyAny>) -> PyResult<Self> {
        match series.extract() {
            Ok(array) => Ok(Self::Equal(array)),
            Err(_) => Ok(Self::Unequal(series.extract()?)),
        }
    }

    pub(super) fn cases(&self) -> Vec<ArrayView2<'_, T>> {
        match self {
            Self::Equal(array) => array.as_array().into_outer_iter().collect(),
            Self::Unequal(cases) => split(cases),
        }
    }
}

/// What to predict, and a number for each case's group if there are groups.
#[derive(FromPyObject)]
pub(super) struct GivenTargets<'py>(Answers<'py>, Option<PyReadonlyArray1<'py, u32>>);

/// The classes as JSON with each case's index into them, or real values.
#[derive(FromPyObject)]
enum Answers<'py> {
    Classes(String, PyReadonlyArray1<'py, u32>),
    #[pyo3(transparent)]
    Values(PyReadonlyArray2<'py, f64>),
}

impl GivenTargets<'_> {
    pub(super) fn targets(&self) -> PyResult<Targets> {
        let Self(answers, groups) = self;
        let targets = answers.targets()?;
        Ok(match groups {
            Some(groups) => targets.with_groups(groups.as_array()),
            None => targets,
        })
    }
}

impl Answers<'_> {
    fn targets(&self) -> PyResult<Targets> {
        match self {
            Self::Classes(classes, indices) => {
                let classes = settings("labels", classes)?;
                Ok(Targets::indexed(classes, indices.as_slice()?)?)
            }
            Self::Values(values) => Ok(Targets::values(values.as_array())),
        }
    }
}

/// A weight for each case, if any were given.
pub(super) type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;

pub(super) fn weights<'a>(weights: &'a Weights) -> PyResult<Option<&'a [f64]>> {
    match weights {
        Some(array) => Ok(Some(array.as_slice()?)),
        None => Ok(None),
    }
}

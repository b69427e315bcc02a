//! NumPy arrays as the crate's input, borrowed where they lie.

use numpy::ndarray::{ArrayView2, Axis};
use numpy::{
    Element, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3, PyReadonlyArrayDyn, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use super::call::settings;
use crate::{Source, Targets, Value};

impl Value for half::f16 {
    fn to_f64(self) -> f64 {
        self.into()
    }
}

/// Cases of unequal lengths: all of them end to end as (channels, total length), and each one's length.
type Ragged<'py, T> = (PyReadonlyArray2<'py, T>, Vec<usize>);

fn split<'a, T: Element>((values, lengths): &'a Ragged<T>) -> Vec<ArrayView2<'a, T>> {
    let mut rest = values.as_array();
    let next = |&length: &usize| {
        let case;
        (case, rest) = rest.split_at(Axis(1), length.min(rest.ncols()));
        case
    };
    lengths.iter().map(next).collect()
}

/// Calls `job` with `series`: an aligned 3-D array of any real type, or ragged float cases.
pub(super) fn with_source<T>(
    series: &Bound<PyAny>,
    job: impl FnOnce(&dyn Source) -> PyResult<T>,
) -> PyResult<T> {
    macro_rules! try_types {
        ($($type:ty)*) => {$(
            if let Ok(array) = series.extract::<PyReadonlyArray3<$type>>() {
                return job(&array.as_array());
            }
        )*};
    }
    try_types!(f64 f32 i64 i32 i16 i8 u64 u32 u16 u8 half::f16);
    if let Ok(ragged) = series.extract() {
        return job(&split::<f32>(&ragged));
    }
    job(&split::<f64>(&series.extract()?))
}

/// One series, of one or two dimensions, as (channels, length).
pub(super) fn as_case<'a, T: Element>(array: &'a PyReadonlyArrayDyn<T>) -> Option<ArrayView2<'a, T>> {
    match (array.shape(), array.as_slice()) {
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
        series.extract().map(Self::Equal).or_else(|_| series.extract().map(Self::Unequal))
    }

    pub(super) fn cases(&self) -> Vec<ArrayView2<'_, T>> {
        match self {
            Self::Equal(array) => array.as_array().into_outer_iter().collect(),
            Self::Unequal(cases) => split(cases),
        }
    }
}

/// The classes as JSON with each case's index into them, or real values.
#[derive(FromPyObject)]
pub(super) enum GivenTargets<'py> {
    Classes(String, PyReadonlyArray1<'py, u32>),
    #[pyo3(transparent)]
    Values(PyReadonlyArray2<'py, f64>),
}

impl GivenTargets<'_> {
    pub(super) fn targets(&self) -> PyResult<Targets> {
        match self {
            Self::Classes(classes, indices) => Ok(Targets::indexed(settings(classes)?, indices.as_slice()?)?),
            Self::Values(values) => Ok(Targets::values(values.as_array())),
        }
    }
}

pub(super) type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;

pub(super) fn weights<'a>(weights: &'a Weights) -> PyResult<Option<&'a [f64]>> {
    Ok(weights.as_ref().map(|weights| weights.as_slice()).transpose()?)
}

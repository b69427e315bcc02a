//! The distances, for one pair and for many.

use ndarray::Array2;
use numpy::prelude::*;
use numpy::{Element, IntoPyArray, PyArray2, PyArrayDyn, PyReadonlyArray2, PyReadonlyArrayDyn};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBool, PyDict};
use serde_json::Value;

use super::call::Run;
use super::input::{Floats, as_case};
use crate::error::bad_parameter;
use crate::{Channels, Float, Measure, Metric, Window};

/// A pair of fewer cells than this keeps the GIL, since taking it back can cost more than the pair does.
const SHORT_PAIR_CELLS: usize = 100_000;
/// A pair with more cells than this in its band is left to [`pairwise_distances`], which Ctrl-C can stop.
const LONG_PAIR_CELLS: f64 = 2e7;

/// A distance as Python gives it: its name, its parameters, its window and what its channels are.
type Settings<'py> = (PyBackedStr, Bound<'py, PyDict>, Bound<'py, PyAny>, Bound<'py, PyAny>);

/// A distance with its band.
#[derive(Clone, Copy)]
struct Banded {
    measure: Measure,
    window: Window,
}

impl Banded {
    fn new((metric, parameters, window, channels): &Settings) -> PyResult<Self> {
        let mut numbers = Vec::new();
        for (name, value) in parameters {
            let Ok(number) = value.extract::<f64>() else {
                return Err(PyTypeError::new_err(format!("{name} must be a number, but is {value:?}")));
            };
            numbers.push((name.to_string(), number));
        }
        let metric = Metric::named(metric, numbers)?;
        let window = Window::try_from(window_setting(window)?)?;
        Ok(Self { measure: Measure { metric, channels: channels_setting(channels)? }, window })
    }
}

fn channels_setting(channels: &Bound<PyAny>) -> crate::Result<Channels> {
    match channels.extract::<PyBackedStr>().as_deref() {
        Ok("independent") => Ok(Channels::Independent),
        Ok("dependent") => Ok(Channels::Dependent),
        _ => Err(bad_parameter(
            "channels",
            format!("must be \"independent\" or \"dependent\", but is {channels:?}"),
        )),
    }
}

/// A window as it is written in settings, which the crate then checks.
fn window_setting(window: &Bound<PyAny>) -> PyResult<Value> {
    if window.is_none() {
        return Ok(Value::Null);
    }
    // A bool would pass for an int.
    if window.is_instance_of::<PyBool>() {
        return Ok(window.is_truthy()?.into());
    }
    if let Ok(steps) = window.extract::<i64>() {
        return Ok(steps.into());
    }
    match window.extract::<f64>() {
        Ok(share) if share.is_finite() => Ok(share.into()),
        _ => Ok(window.to_string().into()),
    }
}

/// `None` unless `x` and `y` are plain, aligned arrays, both float32 or both float64, and not very long.
#[pyfunction]
pub(super) fn distance(x: &Bound<PyAny>, y: &Bound<PyAny>, settings: Settings) -> PyResult<Option<f64>> {
    let banded = Banded::new(&settings)?;
    let found = distance_as::<f64>(x, y, banded).or_else(|| distance_as::<f32>(x, y, banded));
    Ok(found.transpose()?)
}

/// `None` unless both are plain arrays of `T`, of one or two dimensions, and not very long.
fn distance_as<T: Float + Element>(
    x: &Bound<PyAny>,
    y: &Bound<PyAny>,
    Banded { measure, window }: Banded,
) -> Option<crate::Result<f64>> {
    let py = x.py();
    let x = plain_array::<T>(x)?;
    let y = plain_array::<T>(y)?;
    let x = as_case(&x)?;
    let y = as_case(&y)?;
    let cells = if measure.metric == Metric::Euclidean { x.len() } else { x.len() * y.ncols() };
    let job = || crate::distance(x, y, measure, window);
    if cells < SHORT_PAIR_CELLS {
        return Some(job().map(Into::into));
    }
    let band_cells = x.nrows() as f64 * window.cells(x.ncols(), y.ncols());
    if measure.metric != Metric::Euclidean && band_cells > LONG_PAIR_CELLS {
        return None;
    }
    Some(py.detach(job).map(Into::into))
}

/// An aligned `ndarray` of `T`. A subclass, such as a masked array, may mean something else by its values.
fn plain_array<'py, T: Element>(value: &Bound<'py, PyAny>) -> Option<PyReadonlyArrayDyn<'py, T>> {
    let array = value.cast_exact::<PyArrayDyn<T>>().ok()?;
    if !array.is_aligned() {
        return None;
    }
    array.try_readonly().ok()
}

/// `x` and `y` are both float32, if `single`, or both float64.
#[pyfunction]
pub(super) fn pairwise_distances<'py>(
    x: &Bound<'py, PyAny>,
    y: Option<&Bound<'py, PyAny>>,
    single: bool,
    settings: Settings,
    run: Run,
) -> PyResult<Bound<'py, PyAny>> {
    let banded = Banded::new(&settings)?;
    if single { pairwise_as::<f32>(x, y, banded, &run) } else { pairwise_as::<f64>(x, y, banded, &run) }
}

fn pairwise_as<'py, T: Float + Element>(
    x: &Bound<'py, PyAny>,
    y: Option<&Bound<'py, PyAny>>,
    Banded { measure, window }: Banded,
    run: &Run,
) -> PyResult<Bound<'py, PyAny>> {
    let py = x.py();
    let x = Floats::<T>::new(x)?;
    let y = y.map(Floats::<T>::new).transpose()?;
    let x_cases = x.cases();
    let y_cases = y.as_ref().map(Floats::cases);
    let distances = run.call(py, |context| {
        crate::pairwise_distances(&x_cases, y_cases.as_deref(), measure, window, context)
    })?;
    Ok(distances.into_pyarray(py).into_any())
}

/// The indices and the distances of each series' neighbours. The types are as for [`pairwise_distances`].
#[pyfunction]
pub(super) fn nearest<'py>(
    x: &Bound<'py, PyAny>,
    y: &Bound<'py, PyAny>,
    single: bool,
    count: usize,
    settings: Settings,
    run: Run,
) -> PyResult<(Indices<'py>, Bound<'py, PyAny>)> {
    let banded = Banded::new(&settings)?;
    if single {
        nearest_as::<f32>(x, y, count, banded, &run)
    } else {
        nearest_as::<f64>(x, y, count, banded, &run)
    }
}

fn nearest_as<'py, T: Float + Element>(
    x: &Bound<'py, PyAny>,
    y: &Bound<'py, PyAny>,
    count: usize,
    Banded { measure, window }: Banded,
    run: &Run,
) -> PyResult<(Indices<'py>, Bound<'py, PyAny>)> {
    let py = x.py();
    let x = Floats::<T>::new(x)?;
    let y = Floats::<T>::new(y)?;
    let x_cases = x.cases();
    let y_cases = y.cases();
    let found =
        run.call(py, |context| crate::nearest(&x_cases, &y_cases, count, measure, window, context))?;
    Ok((as_indices(py, &found.indices), found.distances.into_pyarray(py).into_any()))
}

type Indices<'py> = Bound<'py, PyArray2<i64>>;

fn as_indices<'py>(py: Python<'py>, indices: &Array2<usize>) -> Indices<'py> {
    indices.mapv(|index| index as i64).into_pyarray(py)
}

/// The paths, each as (steps, 2), and their cost.
#[pyfunction]
pub(super) fn alignment<'py>(
    x: PyReadonlyArray2<'py, f64>,
    y: PyReadonlyArray2<'py, f64>,
    settings: Settings,
    run: Run,
) -> PyResult<(Vec<Indices<'py>>, f64)> {
    let py = x.py();
    let Banded { measure, window } = Banded::new(&settings)?;
    let x = x.as_array();
    let y = y.as_array();
    let found = run.call(py, |context| crate::alignment(x, y, measure, window, context))?;
    let as_array = |path| as_indices(py, &Array2::from(path));
    Ok((found.paths.into_iter().map(as_array).collect(), found.cost))
}

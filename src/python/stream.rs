//! The steps of a fit whose cases lie on several machines.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::call::Run;
use super::input::{GivenTargets, Weights, weights, with_source};
use super::models::FittedState;
use super::settings::settings;
use crate::distributed::{self, Survey, Training};
use crate::model::Saved;

/// The survey of one part of the training set, as JSON.
#[pyfunction]
pub(super) fn survey(series: &Bound<PyAny>, run: Run) -> PyResult<String> {
    let survey = with_source(series, |source| run.call(series.py(), |context| Survey::new(source, context)))?;
    Ok(serde_json::to_string(&survey).expect("a survey is plain data"))
}

/// The cases that a transformer is fitted to, among `total`.
#[pyfunction]
pub(super) fn transformer_sample(total: usize) -> Vec<usize> {
    crate::Transformer::sample(total)
}

/// The survey of the whole training set, from those of its parts in order.
pub(super) fn join_surveys(parts: &[String]) -> PyResult<Survey> {
    let parse = |json: &str| {
        serde_json::from_str::<Survey>(json).map_err(|error| PyValueError::new_err(error.to_string()))
    };
    let Some((first, others)) = parts.split_first() else {
        return Err(PyValueError::new_err("there are no cases"));
    };
    let mut whole = parse(first)?;
    for part in others {
        whole.append(parse(part)?)?;
    }
    Ok(whole)
}

fn not_started() -> PyErr {
    PyValueError::new_err("the fit has not been started")
}

/// A plan, and then the training that it starts.
#[pyclass(module = "sprocket_ts._core")]
pub(super) struct Plan {
    plan: distributed::Plan,
    training: Option<Training>,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(
        recipe: &str,
        surveys: Vec<String>,
        targets: GivenTargets,
        sample_weight: Weights,
    ) -> PyResult<Self> {
        let recipe = settings("recipe", recipe)?;
        let survey = join_surveys(&surveys)?;
        let targets = targets.targets()?;
        let weights = weights(&sample_weight)?;
        let plan = distributed::Plan::new(&recipe, &survey, &targets, weights)?;
        Ok(Self { plan, training: None })
    }

    /// The cases that `start` needs.
    fn sample(&self) -> Vec<usize> {
        self.plan.sample().to_vec()
    }

    /// Fits the transforms. There is an accumulator only if the other cases must be streamed.
    fn start(&mut self, py: Python, sample: &Bound<PyAny>, run: Run) -> PyResult<Option<Accumulator>> {
        let training =
            with_source(sample, |source| run.call(py, |context| self.plan.start(source, context)))?;
        let accumulator = training.accumulator().cloned().map(Accumulator);
        self.training = Some(training);
        Ok(accumulator)
    }

    /// The cases that each call of `grow` needs.
    fn tree_samples(&self) -> Vec<Vec<usize>> {
        self.plan.tree_samples().map(<[usize]>::to_vec).collect()
    }

    /// Grows one batch of trees.
    fn grow(&mut self, py: Python, index: usize, cases: &Bound<PyAny>, run: Run) -> PyResult<()> {
        let training = self.training.as_mut().ok_or_else(not_started)?;
        with_source(cases, |source| run.call(py, |context| training.grow(index, source, context)))
    }

    /// Fits the heads, given the sum of all parts' moments if there was an accumulator.
    fn finish(
        &mut self,
        py: Python,
        moments: Option<PyReadonlyArray1<f64>>,
        run: Run,
    ) -> PyResult<FittedState> {
        let mut training = self.training.take().ok_or_else(not_started)?;
        if let Some(moments) = moments {
            training.merge(moments.as_slice()?)?;
        }
        let model = run.call(py, |context| training.finish(context))?;
        Ok(FittedState(Saved::Model(model)))
    }
}

/// What a worker needs to sum up parts of the training set. It is pickled to get there.
#[pyclass(frozen, module = "sprocket_ts._core")]
pub(super) struct Accumulator(distributed::Accumulator);

#[pymethods]
impl Accumulator {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(distributed::Accumulator::from_bytes(bytes)?))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &self.0.to_bytes()),)
    }

    /// The moments of a part, whose first case is `first` in the whole.
    fn moments<'py>(
        &self,
        part: &Bound<'py, PyAny>,
        first: usize,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let moments = with_source(part, |source| {
            run.call(part.py(), |context| self.0.moments(source, first, context))
        })?;
        Ok(moments.values().into_pyarray(part.py()))
    }
}

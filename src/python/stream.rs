//! The steps of a fit whose cases lie on several machines.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::call::{Run, settings};
use super::input::{GivenTargets, Weights, weights, with_source};
use super::models::Fitted;
use crate::distributed::{self, Survey, Training};
use crate::model::Saved;

/// The survey of one part of the training set, as JSON.
#[pyfunction]
pub(super) fn survey(series: &Bound<PyAny>, run: Run) -> PyResult<String> {
    let survey = with_source(series, |source| run.call(series.py(), |context| Survey::new(source, context)))?;
    Ok(serde_json::to_string(&survey).expect("a survey is plain data"))
}

/// The survey of a whole set, from those of its parts.
pub(super) fn join_surveys(surveys: &[String]) -> PyResult<Survey> {
    let mut parts = surveys.iter().map(|json| {
        serde_json::from_str::<Survey>(json).map_err(|error| PyValueError::new_err(error.to_string()))
    });
    let mut survey = parts.next().ok_or_else(|| PyValueError::new_err("there are no cases"))??;
    for part in parts {
        survey.append(part?)?;
    }
    Ok(survey)
}

/// A plan, and then the training that it starts.
#[pyclass(module = "sprocket_ts._core")]
pub(super) struct Plan(distributed::Plan, Option<Training>);

#[pymethods]
impl Plan {
    #[new]
    fn new(
        recipe: &str,
        surveys: Vec<String>,
        targets: GivenTargets,
        sample_weight: Weights,
    ) -> PyResult<Self> {
        let survey = join_surveys(&surveys)?;
        Ok(Self(
            distributed::Plan::new(
                &settings(recipe)?,
                &survey,
                &targets.targets()?,
                weights(&sample_weight)?,
            )?,
            None,
        ))
    }

    fn sample(&self) -> Vec<usize> {
        self.0.sample().to_vec()
    }

    fn start(&mut self, sample: &Bound<PyAny>, run: Run) -> PyResult<Option<Accumulator>> {
        let training =
            with_source(sample, |source| run.call(sample.py(), |context| self.0.start(source, context)))?;
        Ok(self.1.insert(training).accumulator().cloned().map(Accumulator))
    }

    fn finish(&mut self, py: Python, moments: Option<PyReadonlyArray1<f64>>, run: Run) -> PyResult<Fitted> {
        let mut training =
            self.1.take().ok_or_else(|| PyValueError::new_err("the fit has not been started"))?;
        if let Some(moments) = moments {
            training.merge(moments.as_slice()?)?;
        }
        Ok(Fitted(Saved::Model(run.call(py, |context| training.finish(context))?)))
    }
}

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

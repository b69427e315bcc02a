//! Classifiers of continuous recordings, and their streams.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::call::Run;
use super::errors::about_file;
use super::input::{GivenTargets, with_source};
use super::models::FittedState;
use super::settings::settings;
use crate::model::Saved;
use crate::{Recipe, Stretch, WindowedModel, Windowing};

/// What a windowed model has beside its classifier of windows.
#[derive(Serialize, Deserialize)]
pub(super) struct Settings {
    windowing: Windowing,
    dwell: f64,
}

impl Settings {
    pub(super) fn of(model: &WindowedModel) -> Self {
        Self { windowing: model.windowing(), dwell: model.dwell() }
    }
}

type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// Each segment's start, stop, class and confidence.
type Segments<'py> = (Column<'py, i64>, Column<'py, i64>, Column<'py, i64>, Column<'py, f64>);

/// A fitted classifier of windows, with how it cuts recordings. Python keeps the two apart.
#[pyclass(frozen, module = "sprocket_ts._core")]
pub(super) struct Windowed(WindowedModel);

#[pymethods]
impl Windowed {
    #[new]
    fn new(model: &FittedState, json: &str) -> PyResult<Self> {
        let Settings { windowing, dwell } = settings("settings", json)?;
        Ok(Self(WindowedModel::new(model.model()?.clone(), windowing, dwell)?))
    }

    /// `stretches` has a row of recording, start and stop for each of the `labels`.
    #[staticmethod]
    fn fit(
        recipe: &str,
        windowing: &str,
        recordings: &Bound<PyAny>,
        stretches: PyReadonlyArray2<u64>,
        labels: GivenTargets,
        run: Run,
    ) -> PyResult<Self> {
        let recipe: Recipe = settings("recipe", recipe)?;
        let windowing = settings("windowing", windowing)?;
        let labels = labels.targets()?;
        let mut listed = Vec::new();
        for row in stretches.as_array().rows() {
            listed.push(Stretch { recording: row[0] as usize, steps: row[1] as usize..row[2] as usize });
        }
        let fitted = with_source(recordings, |source| {
            run.call(recordings.py(), |context| {
                WindowedModel::fit(&recipe, windowing, source, &listed, &labels, context)
            })
        })?;
        Ok(Self(fitted))
    }

    /// The classifier of windows.
    fn model(&self) -> FittedState {
        FittedState(Saved::Model(self.0.model.clone()))
    }

    /// All else, as JSON.
    fn settings(&self) -> String {
        serde_json::json!(Settings::of(&self.0)).to_string()
    }

    fn save(&self, path: PathBuf, metadata: &str) -> PyResult<()> {
        let mut windowed = self.0.clone();
        windowed.model.metadata = settings("metadata", metadata)?;
        windowed.save(&path).map_err(|error| about_file(error, &path))
    }

    fn probabilities<'py>(
        &self,
        recordings: &Bound<'py, PyAny>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let py = recordings.py();
        let found =
            with_source(recordings, |source| run.call(py, |context| self.0.predict_proba(source, context)))?;
        Ok(found.into_pyarray(py))
    }

    /// The segments of the first recording.
    fn timeline<'py>(&self, recordings: &Bound<'py, PyAny>, run: Run) -> PyResult<Segments<'py>> {
        let py = recordings.py();
        let segments =
            with_source(recordings, |source| run.call(py, |context| self.0.timeline(source, 0, context)))?;
        let classes = self.0.model.classes();
        let class_of =
            |label| classes.iter().position(|class| class == label).expect("it is one of the classes");
        Ok((
            PyArray1::from_iter(py, segments.iter().map(|segment| segment.steps.start as i64)),
            PyArray1::from_iter(py, segments.iter().map(|segment| segment.steps.end as i64)),
            PyArray1::from_iter(py, segments.iter().map(|segment| class_of(&segment.label) as i64)),
            PyArray1::from_iter(py, segments.iter().map(|segment| segment.confidence)),
        ))
    }

    fn stream(&self) -> Stream {
        Stream(self.0.stream())
    }
}

/// A live recording.
#[pyclass(module = "sprocket_ts._core")]
pub(super) struct Stream(crate::Stream);

#[pymethods]
impl Stream {
    fn push<'py>(&mut self, chunk: &Bound<'py, PyAny>, run: Run) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let py = chunk.py();
        let found = with_source(chunk, |source| run.call(py, |context| self.0.push(source, context)))?;
        Ok(found.into_pyarray(py))
    }
}

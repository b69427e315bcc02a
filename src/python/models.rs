//! Fitted models and transformers.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::json;

use super::call::Run;
use super::errors::about_file;
use super::input::{GivenTargets, Weights, weights, with_source};
use super::settings::settings;
use super::stream::join_surveys;
use super::windowed::Settings;
use crate::distributed::Survey;
use crate::model::Saved;
use crate::{DetectorRecipe, Member, Model, Recipe, Transformer};

/// An array's name, type, shape and bytes.
type NamedArray<'py> = (String, String, Vec<usize>, Bound<'py, PyArray1<u8>>);

/// A training set of which only a sample is at hand.
struct WholeSet {
    /// The sample's cases, by their numbers in the whole.
    numbers: Vec<usize>,
    survey: Survey,
}

impl<'py> FromPyObject<'_, 'py> for WholeSet {
    type Error = PyErr;

    fn extract(pair: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (numbers, surveys): (_, Vec<String>) = pair.extract()?;
        Ok(Self { numbers, survey: join_surveys(&surveys)? })
    }
}

/// A fitted model or transformer. It never changes, so threads can share it.
// Pickles find it by its name in Python.
#[pyclass(frozen, name = "Fitted", module = "sprocket_ts._core")]
pub(super) struct FittedState(pub Saved);

impl FittedState {
    pub(super) fn model(&self) -> PyResult<&Model> {
        match &self.0 {
            Saved::Model(model) => Ok(model),
            Saved::Windowed(windowed) => Ok(&windowed.model),
            _ => Err(PyTypeError::new_err("only a classifier or a regressor predicts")),
        }
    }

    fn transformers(&self) -> &[Transformer] {
        match &self.0 {
            Saved::Model(model) => model.transformers(),
            Saved::Windowed(windowed) => windowed.model.transformers(),
            Saved::Detector(detector) => detector.transformers(),
            Saved::Transformer(transformer) => std::slice::from_ref(transformer),
        }
    }
}

fn describe_model(model: &Model) -> serde_json::Value {
    json!({
        "layout": model.layout(),
        "metadata": model.metadata,
        "recipe": model.recipe(),
        "ignored_channels": model.ignored_channels(),
        "vote_weights": model.vote_weights(),
        "classes": model.classes(),
        "alpha": model.first_ridge().map(|(_, alpha)| alpha),
        "width": model.width(),
    })
}

#[pymethods]
impl FittedState {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(Saved::from_bytes(bytes)?))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &self.0.to_bytes()),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        let bytes = std::fs::read(&path).map_err(|error| about_file(error.into(), &path))?;
        let saved = Saved::from_bytes(&bytes).map_err(|error| about_file(error, &path))?;
        Ok(Self(saved))
    }

    fn save(&self, path: PathBuf, metadata: &str) -> PyResult<()> {
        let metadata = settings("metadata", metadata)?;
        let mut saved = self.0.clone();
        match &mut saved {
            Saved::Model(model) => model.metadata = metadata,
            Saved::Windowed(windowed) => windowed.model.metadata = metadata,
            Saved::Detector(detector) => detector.metadata = metadata,
            Saved::Transformer(transformer) => transformer.metadata = metadata,
        }
        saved.save(&path).map_err(|error| about_file(error, &path))
    }

    /// With `whole`, the series are a sample of a larger training set, and `classes` covers all of that.
    #[staticmethod]
    fn fit_transformer(
        member: &str,
        lengths: &str,
        series: &Bound<PyAny>,
        classes: Option<PyReadonlyArray1<u32>>,
        whole: Option<WholeSet>,
        run: Run,
    ) -> PyResult<Self> {
        let member: Member = settings("member", member)?;
        let lengths = settings("lengths", lengths)?;
        let classes = classes.as_ref().map(|classes| classes.as_slice()).transpose()?;
        let fitted = with_source(series, |source| {
            run.call(series.py(), |context| match &whole {
                None => Transformer::fit(member, source, classes, lengths, context),
                Some(WholeSet { numbers, survey }) => {
                    Transformer::fit_to_part(member, source, numbers, survey, classes, lengths, context)
                }
            })
        })?;
        Ok(Self(Saved::Transformer(fitted)))
    }

    #[staticmethod]
    fn fit_model(
        recipe: &str,
        series: &Bound<PyAny>,
        targets: GivenTargets,
        sample_weight: Weights,
        run: Run,
    ) -> PyResult<Self> {
        let recipe: Recipe = settings("recipe", recipe)?;
        let targets = targets.targets()?;
        let weights = weights(&sample_weight)?;
        let fitted = with_source(series, |source| {
            run.call(series.py(), |context| recipe.fit(source, &targets, weights, context))
        })?;
        Ok(Self(Saved::Model(fitted)))
    }

    #[staticmethod]
    fn fit_detector(recipe: &str, series: &Bound<PyAny>, run: Run) -> PyResult<Self> {
        let recipe: DetectorRecipe = settings("recipe", recipe)?;
        let fitted =
            with_source(series, |source| run.call(series.py(), |context| recipe.fit(source, context)))?;
        Ok(Self(Saved::Detector(fitted)))
    }

    fn strangeness<'py>(&self, series: &Bound<'py, PyAny>, run: Run) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let Saved::Detector(detector) = &self.0 else {
            return Err(PyTypeError::new_err("this is no detector"));
        };
        let py = series.py();
        let found =
            with_source(series, |source| run.call(py, |context| detector.strangeness(source, context)))?;
        Ok(found.into_pyarray(py))
    }

    /// The settings and sizes, as JSON.
    fn describe(&self) -> String {
        let first = &self.transformers()[0];
        match &self.0 {
            Saved::Transformer(_) => json!({
                "layout": first.layout(), "metadata": first.metadata,
                "member": first.member(), "width": first.width(),
            }),
            Saved::Model(model) => describe_model(model),
            Saved::Windowed(windowed) => json!({ "windowed": Settings::of(windowed) }),
            Saved::Detector(detector) => json!({
                "layout": first.layout(), "metadata": detector.metadata,
                "detector": detector.recipe(), "threshold": detector.threshold(),
            }),
        }
        .to_string()
    }

    /// A windowed model's classifier of windows.
    fn window_model(&self) -> PyResult<Self> {
        Ok(Self(Saved::Model(self.model()?.clone())))
    }

    /// Each transformer on its own.
    fn members(&self) -> Vec<Self> {
        self.transformers().iter().map(|transformer| Self(Saved::Transformer(transformer.clone()))).collect()
    }

    /// Writes a transformer's features into `out`.
    fn transform(&self, series: &Bound<PyAny>, out: &Bound<PyArray2<f32>>, run: Run) -> PyResult<()> {
        let mut out = out.try_readwrite()?;
        let out = out.as_array_mut();
        with_source(series, |source| {
            run.call(series.py(), |context| self.transformers()[0].transform_into(source, out, context))
        })
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        series: &Bound<PyAny>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let model = self.model()?;
        let scores = with_source(series, |source| run.call(py, |context| model.scores(source, context)))?;
        Ok(scores.into_pyarray(py))
    }

    /// The scores, not shrunk for a strange series.
    fn plain_scores<'py>(
        &self,
        py: Python<'py>,
        series: &Bound<PyAny>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let model = self.model()?;
        let assessment = with_source(series, |source| run.call(py, |context| model.assess(source, context)))?;
        Ok(assessment.scores.into_pyarray(py))
    }

    fn novelty<'py>(
        &self,
        py: Python<'py>,
        series: &Bound<PyAny>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let model = self.model()?;
        let novelty = with_source(series, |source| run.call(py, |context| model.novelty(source, context)))?;
        Ok(novelty.into_pyarray(py))
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        series: &Bound<PyAny>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let model = self.model()?;
        let probabilities =
            with_source(series, |source| run.call(py, |context| model.predict_proba(source, context)))?;
        Ok(probabilities.into_pyarray(py))
    }

    /// The arrays of the model file.
    fn arrays<'py>(&self, py: Python<'py>) -> Vec<NamedArray<'py>> {
        let bytes = self.0.to_bytes();
        let tensors = safetensors::SafeTensors::deserialize(&bytes).expect("the bytes were just written");
        let mut arrays = Vec::new();
        for (name, tensor) in tensors.iter() {
            let dtype = tensor.dtype().to_string();
            let data = PyArray1::from_slice(py, tensor.data());
            arrays.push((name.into(), dtype, tensor.shape().to_vec(), data));
        }
        arrays
    }
}

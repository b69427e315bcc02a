//! Fitted models and transformers.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::json;

use super::call::{Run, about_file, settings};
use super::input::{GivenTargets, Weights, weights, with_source};
use super::stream::join_surveys;
use crate::model::Saved;
use crate::{Member, Model, Recipe, Transformer};

/// An array's name, type, shape and bytes.
type NamedArray<'py> = (String, String, Vec<usize>, Bound<'py, PyArray1<u8>>);

/// A fitted model or transformer. It never changes, so threads can share it.
#[pyclass(frozen, module = "sprocket_ts._core")]
pub(super) struct Fitted(pub Saved);

impl Fitted {
    fn model(&self) -> PyResult<&Model> {
        let Saved::Model(model) = &self.0 else {
            return Err(PyTypeError::new_err("a transformer does not predict"));
        };
        Ok(model)
    }

    fn transformers(&self) -> &[Transformer] {
        match &self.0 {
            Saved::Model(model) => model.transformers(),
            Saved::Transformer(transformer) => std::slice::from_ref(transformer),
        }
    }
}

#[pymethods]
impl Fitted {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(Saved::from_bytes(bytes)?))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &self.0.to_bytes()),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        let saved = std::fs::read(&path).map_err(Into::into).and_then(|bytes| Saved::from_bytes(&bytes));
        Ok(Self(saved.map_err(|error| about_file(error, &path))?))
    }

    fn save(&self, path: PathBuf, metadata: &str) -> PyResult<()> {
        let mut saved = self.0.clone();
        match &mut saved {
            Saved::Model(model) => model.metadata = settings(metadata)?,
            Saved::Transformer(transformer) => transformer.metadata = settings(metadata)?,
        }
        saved.save(&path).map_err(|error| about_file(error, &path))
    }

    #[staticmethod]
    fn fit_transformer(
        member: &str,
        lengths: &str,
        series: &Bound<PyAny>,
        classes: Option<PyReadonlyArray1<u32>>,
        whole: Option<(Vec<usize>, Vec<String>)>,
        run: Run,
    ) -> PyResult<Self> {
        let (member, lengths): (Member, _) = (settings(member)?, settings(lengths)?);
        let classes = classes.as_ref().map(|classes| classes.as_slice()).transpose()?;
        // With `whole`, the series are the cases with these numbers in a set that has these surveys.
        let whole = whole.map(|(numbers, surveys)| join_surveys(&surveys).map(|survey| (numbers, survey)));
        let whole = whole.transpose()?;
        let fitted = with_source(series, |source| {
            run.call(series.py(), |context| match &whole {
                None => Transformer::fit(member, source, classes, lengths, context),
                Some((numbers, survey)) => {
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
        let (recipe, targets, weights): (Recipe, _, _) =
            (settings(recipe)?, targets.targets()?, weights(&sample_weight)?);
        let fitted = with_source(series, |source| {
            run.call(series.py(), |context| recipe.fit(source, &targets, weights, context))
        })?;
        Ok(Self(Saved::Model(fitted)))
    }

    /// The settings and sizes, as JSON.
    fn describe(&self) -> String {
        let first = &self.transformers()[0];
        match &self.0 {
            Saved::Transformer(_) => json!({
                "layout": first.layout(), "metadata": first.metadata,
                "member": first.member(), "width": first.width(),
            }),
            Saved::Model(model) => json!({
                "layout": first.layout(), "metadata": model.metadata, "recipe": model.recipe(),
                "classes": model.classes(), "alpha": model.alpha(), "width": model.linear().intercepts.len(),
            }),
        }
        .to_string()
    }

    fn members(&self) -> Vec<Self> {
        self.transformers().iter().cloned().map(Saved::Transformer).map(Self).collect()
    }

    fn transform(&self, series: &Bound<PyAny>, out: &Bound<PyArray2<f32>>, run: Run) -> PyResult<()> {
        let mut out = out.try_readwrite()?;
        let out = out.as_array_mut();
        with_source(series, |source| {
            run.call(series.py(), |context| self.transformers()[0].transform_into(source, out, context))
        })
    }

    fn scores<'py>(&self, series: &Bound<'py, PyAny>, run: Run) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (model, py) = (self.model()?, series.py());
        Ok(with_source(series, |source| run.call(py, |context| model.scores(source, context)))?
            .into_pyarray(py))
    }

    fn probabilities<'py>(
        &self,
        series: &Bound<'py, PyAny>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (model, py) = (self.model()?, series.py());
        Ok(with_source(series, |source| run.call(py, |context| model.predict_proba(source, context)))?
            .into_pyarray(py))
    }

    /// The fitted state.
    fn arrays<'py>(&self, py: Python<'py>) -> Vec<NamedArray<'py>> {
        let bytes = self.0.to_bytes();
        let tensors = safetensors::SafeTensors::deserialize(&bytes).expect("the bytes were just written");
        let entry = |(name, view): (&str, safetensors::tensor::TensorView)| {
            (
                name.into(),
                view.dtype().to_string(),
                view.shape().to_vec(),
                PyArray1::from_slice(py, view.data()),
            )
        };
        tensors.iter().map(entry).collect()
    }
}

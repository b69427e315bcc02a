//! A fitted model.

use std::sync::Arc;

use ndarray::{Array2, ArrayView1, s};

use super::input::Features;
use super::{Metadata, Recipe, Transformer};
use crate::allocate::zeros;
use crate::error::ensure;
use crate::parallel::ranges;
use crate::ridge::{self, Linear};
use crate::{Context, Label, Layout, Result, Source};

/// Bytes of features held for each thread while predicting.
const CHUNK_BYTES: usize = 8 << 20;

/// A fitted classifier or regressor, made by [`Recipe::fit`]. Clones share their fitted state.
#[derive(Clone)]
pub struct Model {
    pub(super) recipe: Recipe,
    pub(super) features: Arc<Features>,
    pub(super) linear: Arc<Linear>,
    pub(super) alpha: f64,
    /// What multiplies the scores before the softmax.
    pub(super) factor: f64,
    pub(super) classes: Vec<Label>,
    /// What is saved with it.
    pub metadata: Metadata,
}

impl Model {
    /// The settings that it was asked to fit with.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Its transforms, at the sizes that were used.
    pub fn transformers(&self) -> &[Transformer] {
        &self.features.transformers
    }

    /// The shape that it brings series to.
    pub fn layout(&self) -> Layout {
        self.features.layout()
    }

    /// The classes, in the order of their scores and probabilities. A regressor has none.
    pub fn classes(&self) -> &[Label] {
        &self.classes
    }

    /// The ridge penalty that was chosen.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The head, which acts on the scaled features.
    pub fn linear(&self) -> &Linear {
        &self.linear
    }

    /// A regressor's predictions as (cases, targets), or a classifier's scores as (cases, classes). Two
    /// classes have one score, which is positive for the second.
    ///
    /// Only one chunk of features is held at a time.
    pub fn scores(&self, source: &dyn Source, context: &Context) -> Result<Array2<f64>> {
        self.layout().admit(source)?;
        let (cases, width) = (source.cases(), self.features.width());
        // Whole blocks of the head's, so that scores do not depend on the number of threads.
        let size = (CHUNK_BYTES / (4 * width * Linear::CASES)).clamp(1, 32) * Linear::CASES;
        let size = (size * context.threads().min(32)).min(cases);
        let (mut scores, mut matrix) = (zeros(cases, self.linear.intercepts.len())?, zeros(size, width)?);
        context.begin(cases);
        for chunk in ranges(cases, size) {
            let mut features = matrix.slice_mut(s![..chunk.len(), ..]);
            self.features.write(source, chunk.start, features.view_mut(), context)?;
            self.linear.score(features.view(), scores.slice_mut(s![chunk, ..]), context)?;
        }
        for ((case, _), score) in scores.indexed_iter() {
            ensure!(
                score.is_finite(),
                "case {case} is so far from the training data that its scores overflow; check its unit"
            );
        }
        Ok(scores)
    }

    /// A classifier's calibrated probabilities, as (cases, classes).
    pub fn predict_proba(&self, source: &dyn Source, context: &Context) -> Result<Array2<f64>> {
        ensure!(!self.classes.is_empty(), "this model is a regressor; its predictions are its scores");
        Ok(ridge::probabilities(self.scores(source, context)?.view(), self.factor))
    }

    /// Each case's most probable class.
    pub fn predict(&self, source: &dyn Source, context: &Context) -> Result<Vec<Label>> {
        let best = |row: ArrayView1<f64>| {
            (1..row.len()).fold(0, |best, class| if row[class] > row[best] { class } else { best })
        };
        Ok(self
            .predict_proba(source, context)?
            .rows()
            .into_iter()
            .map(|row| self.classes[best(row)].clone())
            .collect())
    }
}

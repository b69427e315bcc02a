//! Whole models: members, heads and a vote, fitted and run a chunk at a time.
//!
//! ```text
//! series -> prepared chunk -> each member's features -> each head's scores -> the vote
//! ```

mod calibrate;
mod committee;
mod detector;
pub mod distributed;
mod features;
mod file;
mod head;
mod input;
mod inputs;
mod length_feature;
mod member;
mod memory;
mod novelty;
mod preparations;
mod recipe;
mod screen;
mod transformer;
mod validation;
mod vote;
mod weights;

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, s};

pub use self::detector::{Detector, DetectorRecipe};
pub use self::file::Metadata;
#[cfg(feature = "python")]
pub(crate) use self::file::Saved;
use self::head::{FittedHead, Predictor};
pub use self::head::{Head, Learner};
use self::inputs::{Inputs, chunk_size};
pub use self::member::Member;
#[cfg(feature = "python")]
pub(crate) use self::memory::DEFAULT_MAX_MEMORY;
use self::novelty::{Novelty, trust};
pub use self::recipe::Recipe;
pub use self::transformer::Transformer;
use self::vote::Vote;
pub use self::weights::ClassWeight;
use crate::allocate::zeros;
use crate::error::{Message, ensure};
use crate::parallel::ranges;
use crate::ridge::{Linear, Scorer};
use crate::{Context, Label, Layout, Result, Source};

/// A regressor warns of a case from this strangeness on.
const WARNING_STRANGENESS: f32 = 2.0;

/// What a model makes of some cases.
pub(crate) struct Assessment {
    /// The vote's scores, with no regard to strangeness.
    pub scores: Array2<f64>,
    /// Each case's, or nothing from a model of format 1.
    strangeness: Vec<f32>,
}

/// A fitted classifier or regressor, made by [`Recipe::fit`]. Clones share their fitted state.
#[derive(Clone)]
pub struct Model {
    recipe: Recipe,
    transformers: Arc<[Transformer]>,
    heads: Arc<[FittedHead]>,
    vote: Vote,
    /// A model of format 1 has none.
    novelty: Option<Arc<Novelty>>,
    classes: Vec<Label>,
    /// What is saved with it.
    pub metadata: Metadata,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Model")
            .field("transformers", &self.transformers)
            .field("vote_weights", &self.vote.weights)
            .field("classes", &self.classes)
            .field("metadata", &self.metadata)
            .finish_non_exhaustive()
    }
}

impl Model {
    /// The settings that it was asked to fit with.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Its transforms, at the sizes that were used.
    pub fn transformers(&self) -> &[Transformer] {
        &self.transformers
    }

    /// The shape of the series that it was fitted to.
    pub fn layout(&self) -> Layout {
        self.transformers[0].layout()
    }

    /// The classes, in the order of their scores and probabilities. A regressor has none.
    pub fn classes(&self) -> &[Label] {
        &self.classes
    }

    /// The channels that it ignores, since they said nothing of the targets in training.
    pub fn ignored_channels(&self) -> Vec<usize> {
        let kept = self.transformers[0].preparation().kept_channels();
        (0..self.layout().channels).filter(|channel| kept.binary_search(channel).is_err()).collect()
    }

    /// Each head's say in the vote. They sum to 1.
    pub fn vote_weights(&self) -> &[f64] {
        &self.vote.weights
    }

    /// The penalty that its first ridge head chose.
    ///
    /// # Panics
    ///
    /// If all its heads are trees.
    pub fn alpha(&self) -> f64 {
        self.first_ridge().expect("the model has a ridge head").1
    }

    /// Its first ridge head, which acts on the scaled features.
    ///
    /// # Panics
    ///
    /// If all its heads are trees.
    pub fn linear(&self) -> &Linear {
        self.first_ridge().expect("the model has a ridge head").0.linear()
    }

    pub(crate) fn first_ridge(&self) -> Option<(&Scorer, f64)> {
        self.heads.iter().find_map(|head| match &head.predictor {
            Predictor::Ridge { scorer, alpha } => Some((scorer, *alpha)),
            Predictor::Trees(_) => None,
        })
    }

    /// The number of scores that it gives a case.
    pub(crate) fn width(&self) -> usize {
        self.heads[0].scores()
    }

    /// A regressor's predictions as (cases, targets), or a classifier's scores as (cases, classes). Two
    /// classes have one score, which is positive for the second.
    ///
    /// A classifier's scores shrink toward 0 for a series unlike any in training. A regressor's cannot, so it
    /// adds to the context's [`warnings`](Context::warnings). Only one chunk of features is held at a time.
    pub fn scores(&self, source: &dyn Source, context: &Context) -> Result<Array2<f64>> {
        let Assessment { mut scores, strangeness } = self.assess(source, context)?;
        if self.classes.is_empty() {
            warn_of_strange_cases(&strangeness, context);
            return Ok(scores);
        }
        for (mut row, strangeness) in scores.outer_iter_mut().zip(strangeness) {
            row *= trust(strangeness);
        }
        Ok(scores)
    }

    /// For each case, the share of the training cases that are less strange than it, from 0 to 1.
    ///
    /// The training cases were judged as if they had been left out, so ordinary new cases are spread evenly.
    /// Past the strangest of them, the share goes on rising toward 1.
    pub fn novelty(&self, source: &dyn Source, context: &Context) -> Result<Vec<f64>> {
        let Some(novelty) = &self.novelty else {
            let problem =
                "this model was fitted by release 0.1.0, which kept no measure of novelty; fit it again";
            return Err(Message::new(problem).into());
        };
        Ok(self.assess(source, context)?.strangeness.into_iter().map(|own| novelty.rank(own)).collect())
    }

    pub(crate) fn assess(&self, source: &dyn Source, context: &Context) -> Result<Assessment> {
        self.transformers[0].preparation().admit(source)?;
        let cases = source.cases();
        let size = chunk_size(&self.transformers, context).min(cases);
        let mut scores = zeros(cases, self.width())?;
        let mut inputs =
            Inputs::new(&self.transformers, self.heads.iter().map(|head| head.input.clone()), size)?;
        let mut strangeness = Vec::new();
        context.begin(cases);
        for chunk in ranges(cases, size) {
            let unscaled = inputs.transform(source, chunk.clone(), context)?;
            if let Some(novelty) = &self.novelty {
                strangeness.extend(novelty.strangeness(
                    &unscaled.members,
                    unscaled.summaries.view(),
                    context,
                )?);
            }
            let mut ballots = Vec::new();
            for (head, features) in self.heads.iter().zip(inputs.scale(context)?) {
                let ballot = head.ballot(features, context)?;
                check_finite(&ballot.scores, chunk.start)?;
                ballots.push(ballot);
            }
            scores.slice_mut(s![chunk, ..]).assign(&self.vote.pool(&ballots));
        }
        Ok(Assessment { scores, strangeness })
    }

    /// A classifier's calibrated probabilities, as (cases, classes).
    pub fn predict_proba(&self, source: &dyn Source, context: &Context) -> Result<Array2<f64>> {
        ensure!(!self.classes.is_empty(), "this model is a regressor; its predictions are its scores");
        let scores = self.scores(source, context)?;
        self.vote.probabilities(scores.view(), context)
    }

    /// Each case's most probable class.
    pub fn predict(&self, source: &dyn Source, context: &Context) -> Result<Vec<Label>> {
        let probabilities = self.predict_proba(source, context)?;
        Ok(probabilities.outer_iter().map(|row| self.classes[first_highest(row)].clone()).collect())
    }
}

fn warn_of_strange_cases(strangeness: &[f32], context: &Context) {
    let strange: Vec<_> =
        (0..strangeness.len()).filter(|&case| strangeness[case] > WARNING_STRANGENESS).collect();
    let Some(&first) = strange.first() else { return };
    let problem = format!(
        "is unlike every training series ({} of the {} cases in its batch are), so its prediction is a guess; \
         check its unit, rate, gaps and sensors",
        strange.len(),
        strangeness.len()
    );
    context.warn(Message::new(problem).case(first));
}

/// Checks the scores of the cases from `first` on.
fn check_finite(scores: &Array2<f64>, first: usize) -> Result<()> {
    for (row, case) in scores.outer_iter().zip(first..) {
        if !row.iter().all(|score| score.is_finite()) {
            let problem = "is so far from the training data that its scores overflow; check its unit";
            return Err(Message::new(problem).case(case).into());
        }
    }
    Ok(())
}

/// The place of the highest value, or of the first of several.
pub(crate) fn first_highest(values: ArrayView1<f64>) -> usize {
    let mut best = 0;
    for (index, &value) in values.iter().enumerate() {
        if value > values[best] {
            best = index;
        }
    }
    best
}

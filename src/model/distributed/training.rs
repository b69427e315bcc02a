//! Carrying out a [`Plan`].

use std::fmt;
use std::sync::Arc;

use ndarray::Array2;

use super::members::fit_members;
use super::solve::{Stream, Trial};
use super::{Accumulator, Plan, Sums};
use crate::error::ensure;
use crate::groups::Groups;
use crate::model::head::FittedHead;
use crate::model::input::HeadInput;
use crate::model::inputs::{Inputs, Unscaled};
use crate::model::length_feature::LengthFeature;
use crate::model::novelty::{Evidence, Sketch};
use crate::ridge::Precision;
use crate::{Context, Lengths, Metadata, Model, Result, Source, Transformer};

/// A fit whose transforms are fitted and whose heads are not. See the [module](super).
pub struct Training {
    plan: Plan,
    transformers: Vec<Transformer>,
    /// Each head's input, with the scaled features of the sample.
    inputs: Vec<(HeadInput, Array2<f32>)>,
    /// The cases of the sample that are left out together.
    groups: Groups,
    evidence: Evidence,
    /// In a streamed fit: what gives the sums of the other cases, and the sums so far.
    stream: Option<(Accumulator, Sums)>,
}

impl fmt::Debug for Training {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Training").field("plan", &self.plan).finish_non_exhaustive()
    }
}

impl Training {
    pub(super) fn start(plan: Plan, sample: &dyn Source, context: &Context) -> Result<Self> {
        let given = sample.cases();
        let chosen = plan.sample.len();
        ensure!(given == chosen, "the sample has {given} cases, but the plan chose {chosen}");
        context.begin(plan.kept.len());
        let numbers = plan.sample.clone();
        let started = context.limited(plan.tasks, || Self::fit_transforms(plan, sample, context));
        let mut training = started.map_err(|error| error.renumbered(|case| numbers[case]))?;
        if training.plan.is_streamed() {
            let accumulator = training.new_accumulator();
            let sums = accumulator.no_sums()?;
            training.stream = Some((accumulator, sums));
        }
        Ok(training)
    }

    fn fit_transforms(plan: Plan, source: &dyn Source, context: &Context) -> Result<Self> {
        let (transformers, kinship) = fit_members(&plan, source, context)?;

        let mut length = None;
        if plan.layout.lengths == Some(Lengths::Own) {
            length =
                LengthFeature::fit(&transformers[0].preparation().own_lengths(source, 0..source.cases())?);
        }
        let heads = plan.recipe.heads_in_use().into_iter().map(|head| HeadInput::new(head.members, length));
        let mut inputs = Inputs::new(&transformers, heads, source.cases())?;
        let Unscaled { mut members, summaries } = inputs.transform(source, 0..source.cases(), context)?;
        for block in &mut members {
            block.fitted.hide_self_matches(&plan.sample, block.features.view_mut());
        }
        let (sketch, sketches) = Sketch::fit(&members, context)?;
        let evidence = Evidence { sketch, sketches, summaries: summaries.to_owned() };
        let candidates = plan.candidates();
        let found_groups = || candidates.found_groups(&kinship, Some(evidence.sketches.view()));
        let groups = candidates.given_groups().unwrap_or_else(found_groups);
        inputs.fit_scalings(plan.targets.is_regression(), context)?;
        let inputs = inputs.heads;
        Ok(Self { plan, transformers, inputs, groups, evidence, stream: None })
    }

    fn new_accumulator(&self) -> Accumulator {
        let plan = &self.plan;
        let mut weights = plan.weights.clone();
        for &case in &plan.sample {
            weights[case] = 0.0;
        }
        let mut inputs = Vec::new();
        let mut precisions = Vec::new();
        for (input, features) in &self.inputs {
            inputs.push(input.clone());
            precisions.push(Precision::choose(plan.kept.len(), features.ncols(), 1.0, &plan.recipe.alphas));
        }
        let transformers = self.transformers.clone();
        Accumulator { transformers, inputs, precisions, targets: plan.targets.clone(), weights }
    }

    /// What gives the sums of the cases outside the sample, or `None` if there are no such cases.
    pub fn accumulator(&self) -> Option<&Accumulator> {
        self.stream.as_ref().map(|(accumulator, _)| accumulator)
    }

    /// Counts in the [`values`](Sums::values) of a part's sums. Each case must be in just one part.
    pub fn merge(&mut self, values: &[f64]) -> Result<()> {
        match &mut self.stream {
            Some((_, sums)) => sums.merge(values),
            None => Ok(()),
        }
    }

    /// Counts in the whole training set as one part.
    pub(in crate::model) fn add(&mut self, source: &dyn Source, context: &Context) -> Result<()> {
        let Some((accumulator, sums)) = &mut self.stream else { return Ok(()) };
        context.limited(self.plan.tasks, || accumulator.add(source, 0, sums, context))
    }

    /// Solves for the heads and their vote.
    pub fn finish(self, context: &Context) -> Result<Model> {
        let Self { plan, transformers, inputs, groups, evidence, stream } = self;
        let mut streams = Vec::new();
        if let Some((accumulator, sums)) = stream {
            for (moments, precision) in sums.heads.into_iter().zip(accumulator.precisions) {
                streams.push(Stream { moments, precision });
            }
        }
        let mut streams = streams.into_iter();

        let trial = Trial::new(&plan, groups);
        let novelty = trial.novelty(evidence, context)?;
        let mut heads = Vec::new();
        let mut ballots = Vec::new();
        for (input, features) in inputs {
            let fit = trial.solve(features.view(), streams.next(), context)?;
            let ballot = trial.calibrate(fit.left_out, context)?;
            heads.push(FittedHead { input, linear: fit.linear, alpha: fit.alpha, factor: ballot.factor });
            ballots.push(ballot);
        }
        let vote = trial.vote(&ballots, context)?;
        Ok(Model {
            classes: plan.targets.classes().to_vec(),
            recipe: plan.recipe,
            transformers: transformers.into(),
            heads: heads.into(),
            vote,
            novelty: Some(Arc::new(novelty)),
            metadata: Metadata::default(),
        })
    }
}

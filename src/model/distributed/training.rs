//! Carrying out a [`Plan`].

use std::fmt;
use std::sync::Arc;

use ndarray::Array2;

use super::members::{fit_members, kinds_of_sample};
use super::solve::{Stream, Trial};
use super::trees::{Batch, Folds, Nursery};
use super::{Accumulator, Plan, Sums};
use crate::error::ensure;
use crate::groups::Groups;
use crate::model::head::{FittedHead, Predictor};
use crate::model::input::HeadInput;
use crate::model::inputs::{Inputs, Unscaled};
use crate::model::length_feature::{LengthFeature, lengths_follow};
use crate::model::novelty::{Evidence, Sketch};
use crate::ridge::{Precision, Scorer};
use crate::{Context, Learner, Lengths, Metadata, Model, Result, Source, Transformer};

/// A fit whose transforms are fitted and whose heads are not. See the [module](super).
pub struct Training {
    plan: Plan,
    transformers: Vec<Transformer>,
    heads: Vec<UnsolvedHead>,
    /// The cases of the sample that are left out together.
    groups: Groups,
    folds: Folds,
    evidence: Evidence,
    /// In a streamed fit with ridge heads: what gives the sums of the other cases, and the sums so far.
    stream: Option<(Accumulator, Sums)>,
}

struct UnsolvedHead {
    input: HeadInput,
    /// That input, for the cases of the sample.
    features: Array2<f32>,
    /// Unless it is a ridge head.
    trees: Option<Nursery>,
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
        if training.plan.is_streamed() && training.heads.iter().any(|head| head.trees.is_none()) {
            let accumulator = training.new_accumulator();
            let sums = accumulator.no_sums()?;
            training.stream = Some((accumulator, sums));
        }
        Ok(training)
    }

    fn fit_transforms(plan: Plan, source: &dyn Source, context: &Context) -> Result<Self> {
        let (transformers, kinship) = fit_members(&plan, source, context)?;
        let all_cases = 0..source.cases();
        let preparation = transformers[0].preparation();
        let mut length = None;
        if plan.layout.lengths == Some(Lengths::Own) {
            let lengths = preparation.own_lengths(source, all_cases.clone())?;
            // The length of a stretch of something steady mostly says when the recording was stopped.
            if !preparation.is_circular() || lengths_follow(&lengths, &kinds_of_sample(&plan)) {
                length = LengthFeature::fit(&lengths);
            }
        }
        let settings = plan.recipe.heads_in_use();
        let unfitted = settings.iter().map(|head| HeadInput::new(head.members.clone(), length));
        let mut inputs = Inputs::new(&transformers, unfitted, source.cases())?;

        let Unscaled { mut members, summaries } = inputs.transform(source, all_cases, context)?;
        for block in &mut members {
            block.fitted.hide_self_matches(&plan.sample, block.features.view_mut());
        }
        let (sketch, sketches) = Sketch::fit(&members, context)?;
        let evidence = Evidence { sketch, sketches, summaries: summaries.to_owned() };
        inputs.fit_scalings(plan.targets.is_regression(), context)?;

        let mut heads = Vec::new();
        for (head, (input, features)) in settings.iter().zip(inputs.heads) {
            let seed = plan.members[head.members[0]].seed.expect("the plan seeds every member");
            let trees = match head.learner {
                Learner::Ridge => None,
                Learner::Trees(count) => Some(Nursery::new(count, seed)),
            };
            heads.push(UnsolvedHead { input, features, trees });
        }
        let candidates = plan.candidates();
        let found_groups = || candidates.found_groups(&kinship, Some(evidence.sketches.view()));
        let groups = candidates.given_groups().unwrap_or_else(found_groups);
        let folds = Folds::new(&plan, &groups);
        Ok(Self { plan, transformers, heads, groups, folds, evidence, stream: None })
    }

    fn new_accumulator(&self) -> Accumulator {
        let plan = &self.plan;
        let mut weights = plan.weights.clone();
        for &case in &plan.sample {
            weights[case] = 0.0;
        }
        let mut inputs = Vec::new();
        let mut precisions = Vec::new();
        for head in self.heads.iter().filter(|head| head.trees.is_none()) {
            inputs.push(head.input.clone());
            precisions.push(Precision::choose(
                plan.kept.len(),
                head.features.ncols(),
                1.0,
                &plan.recipe.alphas,
            ));
        }
        let transformers = self.transformers.clone();
        Accumulator { transformers, inputs, precisions, targets: plan.targets.clone(), weights }
    }

    /// Grows a batch of trees on `cases`, which holds those of [`Plan::tree_samples`] number `index`. Batches
    /// go in order.
    pub fn grow(&mut self, index: usize, cases: &dyn Source, context: &Context) -> Result<()> {
        let plan = &self.plan;
        let batches = plan.tree_samples.len();
        let is_planned = index < batches && plan.tree_samples[index].cases.len() == cases.cases();
        ensure!(is_planned, "these are not the cases of the plan's tree sample {index}");
        let sample = &plan.tree_samples[index];
        for UnsolvedHead { input, trees, .. } in &mut self.heads {
            let Some(nursery) = trees else { continue };
            let mut inputs = Inputs::new(&self.transformers, [input.clone()], cases.cases())?;
            let transform = || inputs.transform(cases, 0..cases.cases(), context).map(drop);
            let transformed = context.aside(|| context.limited(plan.tasks, transform));
            transformed.map_err(|error| error.renumbered(|case| sample.cases[case]))?;
            let features = inputs.scale(context)?[0];
            let batch =
                Batch { numbers: &sample.cases, weights: &sample.importance, features: features.view() };
            nursery.grow((index + 1, batches), batch, plan, &self.folds, context)?;
        }
        if self.stream.is_none() {
            let others = plan.kept.len() - plan.sample.len();
            context.advance(others * (index + 1) / batches - others * index / batches);
        }
        Ok(())
    }

    /// What gives the sums of the cases outside the sample, or `None` if no head needs them.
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
        let Self { plan, transformers, heads: unsolved, groups, folds, evidence, stream } = self;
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
        for UnsolvedHead { input, features, trees } in unsolved {
            let (predictor, left_out) = match trees {
                None => {
                    let fit = trial.solve(features.view(), streams.next(), context)?;
                    (Predictor::Ridge { scorer: Scorer::new(fit.linear), alpha: fit.alpha }, fit.left_out)
                }
                Some(nursery) => {
                    let sample =
                        Batch { numbers: &plan.sample, weights: &plan.importance, features: features.view() };
                    let forest = nursery.finish(sample, &plan, &folds, context)?;
                    let left_out = forest.left_out(features.view(), &folds.of(&plan.sample), context)?;
                    (Predictor::Trees(forest), left_out)
                }
            };
            let ballot = trial.calibrate(left_out, context)?;
            heads.push(FittedHead { input, predictor, factor: ballot.factor });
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

//! Growing the heads that are extra trees.

use std::collections::HashMap;
use std::ops::Range;

use ndarray::ArrayView2;

use super::Plan;
use crate::forest::{Answers, FOLDS, Forest, Lessons};
use crate::groups::Groups;
use crate::{Context, Learner, Result};

/// As many as a blend has.
const FEWEST_CASES: usize = 3;

/// The fold of every training case. A group stays in one fold, and each class is dealt out over all folds.
pub(super) struct Folds(Vec<u8>);

impl Folds {
    /// `groups` are those of the plan's sample.
    pub(super) fn new(plan: &Plan, groups: &Groups) -> Self {
        let mut by_class: Vec<_> = groups.iter().collect();
        by_class.sort_by_key(|group| plan.targets.class_of(plan.sample[group[0]]));
        let mut in_sample = HashMap::new();
        for (place, group) in by_class.into_iter().enumerate() {
            in_sample.extend(group.iter().map(|&row| (plan.sample[row], (place % FOLDS) as u8)));
        }

        // Any other case follows the latest case of the sample in its named group, or else in the whole set.
        let named_group = |case: usize| plan.targets.groups().map_or(0, |groups| groups[case]);
        let mut latest: HashMap<_, _> =
            plan.sample.iter().rev().map(|case| (named_group(*case), in_sample[case])).collect();
        let mut folds = Vec::with_capacity(plan.weights.len());
        for case in 0..plan.weights.len() {
            let group = named_group(case);
            let fold = latest.entry(group).or_insert((group % FOLDS) as u8);
            if let Some(&own) = in_sample.get(&case) {
                *fold = own;
            }
            folds.push(*fold);
        }
        Self(folds)
    }

    pub(super) fn of(&self, cases: &[usize]) -> Vec<u8> {
        cases.iter().map(|&case| self.0[case]).collect()
    }
}

/// The trees of one head, as they grow batch by batch.
pub(super) struct Nursery {
    /// How many trees it is to have.
    wanted: usize,
    grown: usize,
    seed: u64,
    forest: Option<Forest>,
}

/// Training cases with their features.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub numbers: &'a [usize],
    /// The weight that each stands for.
    pub weights: &'a [f64],
    pub features: ArrayView2<'a, f32>,
}

impl Nursery {
    pub(super) fn new(wanted: usize, seed: u64) -> Self {
        Self { wanted, grown: 0, seed, forest: None }
    }

    /// Grows trees on `batch`, until `done` of `batches` equal parts of them are grown.
    pub(super) fn grow(
        &mut self,
        (done, batches): (usize, usize),
        batch: Batch,
        plan: &Plan,
        folds: &Folds,
        context: &Context,
    ) -> Result<()> {
        let trees: Range<usize> = self.grown..self.wanted * done / batches;
        if trees.is_empty() {
            return Ok(());
        }
        let classes: Vec<_> = batch.numbers.iter().map(|&case| plan.targets.class_of(case)).collect();
        let values;
        let answers = if plan.targets.is_regression() {
            values = plan.targets.ideal_scores(batch.numbers);
            Answers::Values(values.view())
        } else {
            Answers::Classes { of_cases: &classes, count: plan.targets.classes().len() }
        };
        let folds = folds.of(batch.numbers);
        let lessons = Lessons {
            features: batch.features.view(),
            answers,
            weights: batch.weights,
            folds: &folds,
            fewest_cases: fewest_cases(plan),
        };
        let more = Forest::grow(lessons, trees.clone(), self.seed, context)?;
        match &mut self.forest {
            Some(forest) => forest.append(more)?,
            None => self.forest = Some(more),
        }
        self.grown = trees.end;
        Ok(())
    }

    /// The forest, with any trees that it still lacks grown on `batch`.
    pub(super) fn finish(
        mut self,
        batch: Batch,
        plan: &Plan,
        folds: &Folds,
        context: &Context,
    ) -> Result<Forest> {
        self.grow((1, 1), batch, plan, folds, context)?;
        Ok(self.forest.expect("a head has a tree"))
    }
}

/// The fewest cases that a vote of the trees may stand for. Where no ridge head can learn the smallest classes,
/// the trees must.
fn fewest_cases(plan: &Plan) -> usize {
    let has_ridge = plan.recipe.heads_in_use().iter().any(|head| head.learner == Learner::Ridge);
    if has_ridge || plan.targets.is_regression() { FEWEST_CASES } else { 1 }
}

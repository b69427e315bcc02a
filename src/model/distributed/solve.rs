//! Solving for the heads. The penalty, the calibration and the vote all come from one set of left-out scores.

use ndarray::{Array2, ArrayView2};

use super::Plan;
use super::accumulator::origin;
use crate::error::ensure;
use crate::groups::Groups;
use crate::model::calibrate::{Truth, softmax_factor};
use crate::model::novelty::{Evidence, Novelty};
use crate::model::vote::{Ballot, Vote};
use crate::ridge::{self, Cases, Fit, Moments, Precision, Validation};
use crate::{Context, Result};

/// Where most classes have one case, the others cannot speak for them, and the alpha nearest to this is taken.
const SMALL_ALPHA: f64 = 0.01;
/// A streamed sample whose groups are on average smaller than this has none to speak of.
const NOTABLE_GROUP: f64 = 1.05;
/// A few people or recordings say only roughly what error an alpha has. Of those within this share of the least,
/// the smallest classifies new ones best.
const GROUP_SLACK: f64 = 0.1;

/// One head's sums over the cases outside the sample.
pub(super) struct Stream {
    pub moments: Moments,
    pub precision: Precision,
}

/// The plan's sample, and how its cases are left out.
pub(super) struct Trial<'a> {
    plan: &'a Plan,
    ideal_scores: Array2<f64>,
    classes: Vec<usize>,
    weights: Vec<f64>,
    groups: Groups,
    /// The groups that hold a judge. Ridge leaves out no others.
    judging_groups: Groups,
    /// What each case counts for in the calibration and the vote.
    say: Vec<f64>,
    /// What each case counts for in the choice of alpha.
    say_in_alpha: Vec<f64>,
    alphas: Vec<f64>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(plan: &'a Plan, groups: Groups) -> Self {
        let classes: Vec<_> = plan.sample.iter().map(|&case| plan.targets.class_of(case)).collect();
        let say = plan.say_of_sample();
        let judging_groups = groups.holding(|row| say[row] > 0.0);

        // Leaving out a class's only case removes the class, and then the largest alpha errs least.
        let mut say_in_alpha = say.clone();
        let mut lone_cases = 0;
        for class in Groups::by_key(&classes).iter() {
            if let [only] = *class {
                say_in_alpha[only] = 0.0;
                lone_cases += 1;
            }
        }
        let mut alphas = plan.recipe.alphas.clone();
        if 2 * lone_cases > plan.targets.classes().len() {
            let remoteness = |alpha: &f64| (alpha / SMALL_ALPHA).ln().abs();
            alphas.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
            alphas.truncate(1);
        }
        let ideal_scores = plan.targets.ideal_scores(&plan.sample);
        let weights = plan.sample_weights();
        Self { plan, ideal_scores, classes, weights, groups, judging_groups, say, say_in_alpha, alphas }
    }

    /// The size of the average case's group in the sample.
    fn group_size(&self) -> f64 {
        self.groups.iter().map(|group| group.len().pow(2)).sum::<usize>() as f64 / self.weights.len() as f64
    }

    /// How many times larger that group is in the training set, where each of its other cases stands for many.
    fn growth(&self) -> f64 {
        let stands_for = self.plan.kept.len() as f64 / self.weights.len() as f64;
        let size = self.group_size();
        (1.0 + (size - 1.0) * stands_for) / size
    }

    fn validation(&self) -> Validation<'_> {
        let targets = &self.plan.targets;
        let has_named_groups = targets.groups().is_some() && self.group_size() >= NOTABLE_GROUP;
        let slack = if has_named_groups && !targets.is_regression() { GROUP_SLACK } else { 0.0 };
        Validation { groups: &self.judging_groups, importance: &self.say_in_alpha, slack }
    }

    pub(super) fn novelty(&self, evidence: Evidence, context: &Context) -> Result<Novelty> {
        let classes = (!self.plan.targets.is_regression()).then_some(&self.classes[..]);
        Novelty::fit(evidence, classes, &self.groups, context)
    }

    fn truth(&self) -> Truth<'_> {
        Truth { classes: &self.classes, importance: &self.say, total: self.plan.kept.len() }
    }

    /// Fits one head to the sample's `features`, and in a streamed fit to the other cases as well.
    pub(super) fn solve(
        &self,
        features: ArrayView2<f32>,
        stream: Option<Stream>,
        context: &Context,
    ) -> Result<Fit> {
        let sample =
            Cases { features: features.view(), targets: self.ideal_scores.view(), weights: &self.weights };
        let fit = match stream {
            None => ridge::fit_cases(sample, self.validation(), &self.alphas, context)?,
            Some(stream) => self.solve_streamed(sample, stream, context)?,
        };
        let mut values = fit.linear.coefficients.iter().chain(&fit.linear.intercepts);
        ensure!(values.all(|value| value.is_finite()), "the targets are too large to fit; rescale them");
        Ok(fit)
    }

    fn solve_streamed(&self, sample: Cases, stream: Stream, context: &Context) -> Result<Fit> {
        let Stream { mut moments, precision } = stream;
        let origin = origin(sample.features);
        moments.add(sample, &origin, precision, context)?;
        let mean_weight = moments.weight() / self.plan.kept.len() as f64;
        ensure!((mean_weight - 1.0).abs() < 1e-9, "the merged sums do not count each training case once");
        if self.group_size() < NOTABLE_GROUP {
            let alphas = &self.alphas;
            return ridge::from_moments(moments, &origin, sample, self.validation(), alphas, context);
        }

        // The rest of a group cannot be taken out of the sums, so the groups are left out of the sample alone.
        let on_sample = self.solve_on_sample(sample, context)?;
        let leave_none_out = Validation { groups: &Groups::singles(0), ..self.validation() };
        let on_all =
            ridge::from_moments(moments, &origin, sample, leave_none_out, &[on_sample.alpha], context)?;
        Ok(Fit { left_out: on_sample.left_out, ..on_all })
    }

    /// A fit in which each group of the sample weighs as much as it does in the training set, so that the
    /// penalty that suits it suits the whole.
    fn solve_on_sample(&self, sample: Cases, context: &Context) -> Result<Fit> {
        let importance = &self.plan.importance;
        let mean_importance = importance.iter().sum::<f64>() / importance.len() as f64;
        let growth = self.growth();
        let weights: Vec<_> = importance.iter().map(|own| own / mean_importance * growth).collect();
        let cases =
            Cases { features: sample.features.view(), targets: sample.targets.view(), weights: &weights };
        ridge::fit_cases(cases, self.validation(), &self.alphas, context)
    }

    /// A head's `left_out` scores, with the factor that calibrates them.
    pub(super) fn calibrate(&self, left_out: Array2<f64>, context: &Context) -> Result<Ballot> {
        let mut factor = 1.0;
        if !self.plan.targets.is_regression() {
            factor = softmax_factor(left_out.view(), self.truth(), context)?;
        }
        Ok(Ballot { scores: left_out, factor })
    }

    /// The vote of the heads that gave these left-out `ballots`.
    pub(super) fn vote(&self, ballots: &[Ballot], context: &Context) -> Result<Vote> {
        let priors: Vec<_> = self.plan.recipe.heads_in_use().iter().map(|head| head.prior).collect();
        if self.plan.targets.is_regression() {
            return Ok(Vote::of_values(ballots, &priors, self.ideal_scores.view(), &self.say));
        }
        Vote::of_classes(ballots, &priors, self.truth(), context)
    }
}

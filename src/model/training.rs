//! Carrying out a [`Plan`].

use std::sync::Arc;

use ndarray::{Array2, s};

use super::input::Features;
use super::{Model, Plan};
use crate::allocate::zeros;
use crate::error::ensure;
use crate::ridge::{self, Cases, Moments, Precision};
use crate::series::Subset;
use crate::{Context, Result, Source, Targets};

/// Cases whose features are held at once while streaming.
const CHUNK: usize = 1024;
/// The most that a streamed case may outweigh the sample's, whose scaled features have a squared norm of 1.
const MAX_SQUARED_NORM: f64 = 1e15;

/// A fit whose transforms are fitted and whose head is not. See [`Plan`].
pub struct Training {
    plan: Plan,
    features: Arc<Features>,
    /// The scaled features of the sample.
    matrix: Array2<f32>,
    /// In a streamed fit: what gives the moments of the other cases, and the moments so far.
    stream: Option<(Accumulator, Moments)>,
}

/// What a worker needs to turn its part of the training set into [`Moments`]. See [`Plan`].
#[derive(Clone)]
pub struct Accumulator {
    pub(super) features: Arc<Features>,
    pub(super) targets: Targets,
    /// For every training case; 0 for those that are dropped or already counted.
    pub(super) weights: Vec<f64>,
    pub(super) precision: Precision,
}

impl Plan {
    /// Fits the transforms and their scaling to `sample`, which holds the cases of [`Self::sample`].
    pub fn start(&self, sample: &dyn Source, context: &Context) -> Result<Training> {
        ensure!(
            sample.cases() == self.sample.len(),
            "the sample has {} cases, but the plan chose {}",
            sample.cases(),
            self.sample.len()
        );
        context.begin(self.kept);
        let (features, matrix) = context
            .limited(self.threads, || Features::fit(self, sample, context))
            .map_err(|error| error.renumbered(|case| self.sample[case]))?;
        let (features, mut stream) = (Arc::new(features), None);
        if self.sample.len() < self.kept {
            let mut weights = self.weights.clone();
            self.sample.iter().for_each(|&case| weights[case] = 0.0);
            let precision = Precision::choose(self.kept, matrix.ncols(), 1.0, &self.recipe.alphas);
            let accumulator =
                Accumulator { features: features.clone(), targets: self.targets.clone(), weights, precision };
            stream = Some((accumulator, Moments::zeros(matrix.ncols(), self.targets.scores())?));
        }
        Ok(Training { plan: self.clone(), features, matrix, stream })
    }
}

impl Accumulator {
    /// The moments of `part`, which holds the training cases from number `first` on.
    pub fn moments(&self, part: &dyn Source, first: usize, context: &Context) -> Result<Moments> {
        let mut moments = Moments::zeros(self.features.width(), self.targets.scores())?;
        self.add(part, first, &mut moments, context)?;
        Ok(moments)
    }

    fn add(&self, part: &dyn Source, first: usize, moments: &mut Moments, context: &Context) -> Result<()> {
        ensure!(
            first.saturating_add(part.cases()) <= self.weights.len(),
            "this part runs past the last training case"
        );
        let rows: Vec<_> = (0..part.cases()).filter(|row| self.weights[first + row] > 0.0).collect();
        let mut matrix = zeros(rows.len().min(CHUNK), self.features.width())?;
        let origin = vec![0.0; matrix.ncols()];
        for rows in rows.chunks(CHUNK) {
            let numbers: Vec<_> = rows.iter().map(|row| first + row).collect();
            let (chunk, mut features) =
                (Subset { source: part, rows }, matrix.slice_mut(s![..rows.len(), ..]));
            self.features.layout().admit(&chunk).map_err(|error| error.renumbered(|case| numbers[case]))?;
            self.features
                .write(&chunk, 0, features.view_mut(), context)
                .map_err(|error| error.renumbered(|case| numbers[case]))?;
            let (targets, weights): (_, Vec<_>) = (
                self.targets.ideal_scores(&numbers),
                numbers.iter().map(|&case| self.weights[case]).collect(),
            );
            let cases = Cases { features: features.view(), targets: targets.view(), weights: &weights };
            for (norm, case) in cases.squared_norms().into_iter().zip(&numbers) {
                ensure!(
                    norm < MAX_SQUARED_NORM,
                    "case {case} is so far from the other training cases that it would drown them in \
                     rounding; check it for a faulty value"
                );
            }
            moments.add(cases, &origin, self.precision, context)?;
        }
        Ok(())
    }
}

impl Training {
    /// What gives the moments of the cases outside the sample, or `None` if there are no such cases.
    pub fn accumulator(&self) -> Option<&Accumulator> {
        self.stream.as_ref().map(|stream| &stream.0)
    }

    /// Counts in the [`values`](Moments::values) of a part's moments. Each case must be in just one part.
    pub fn merge(&mut self, values: &[f64]) -> Result<()> {
        let Some((_, moments)) = &mut self.stream else { return Ok(()) };
        ensure!(values.len() == moments.len(), "these moments belong to another model");
        moments.merge(values);
        Ok(())
    }

    /// Counts in the whole training set as one part.
    pub(super) fn add(&mut self, source: &dyn Source, context: &Context) -> Result<()> {
        let Some((accumulator, moments)) = &mut self.stream else { return Ok(()) };
        context.limited(self.plan.threads, || accumulator.add(source, 0, moments, context))
    }

    /// Solves for the head.
    pub fn finish(self, context: &Context) -> Result<Model> {
        let Self { plan, features, matrix, stream } = self;
        let (aims, alphas) = (plan.targets.ideal_scores(&plan.sample), &plan.recipe.alphas);
        let weights: Vec<_> = plan.sample.iter().map(|&case| plan.weights[case]).collect();
        let fit = match stream {
            None => ridge::fit(matrix.view(), aims.view(), &weights, alphas, context)?,
            Some((accumulator, mut moments)) => {
                // Scaled features are near enough centred already.
                let origin = vec![0.0; matrix.ncols()];
                let sample = Cases { features: matrix.view(), targets: aims.view(), weights: &weights };
                moments.add(sample, &origin, accumulator.precision, context)?;
                ensure!(
                    (moments.weight() / plan.kept as f64 - 1.0).abs() < 1e-9,
                    "the merged moments do not count each training case once"
                );
                let groups = crate::groups::Groups::singles(weights.len());
                let validation = ridge::Validation { groups: &groups, importance: &plan.importance };
                ridge::from_moments(moments, &origin, sample, validation, alphas, context)?
            }
        };
        let finite =
            fit.linear.coefficients.iter().chain(&fit.linear.intercepts).all(|value| value.is_finite());
        ensure!(finite, "the targets are too large to fit; rescale them");
        let factor = plan.targets.indices().map_or(1.0, |classes| {
            let classes: Vec<_> = plan.sample.iter().map(|&case| classes[case]).collect();
            ridge::softmax_factor(fit.left_out.view(), &classes, &plan.importance, plan.kept)
        });
        let (classes, linear) = (plan.targets.classes().to_vec(), Arc::new(fit.linear));
        Ok(Model {
            recipe: plan.recipe,
            features,
            linear,
            alpha: fit.alpha,
            factor,
            classes,
            metadata: Default::default(),
        })
    }
}

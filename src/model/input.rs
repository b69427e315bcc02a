//! All of a model's transforms with their scalings: from series to the head's input.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, s};

use super::features::{Block, write_features};
use super::{Member, Plan, Transformer};
use crate::allocate::zeros;
use crate::transform::{Sample, Scaling};
use crate::{Context, Layout, Result, Source};

pub(super) struct Features {
    pub transformers: Vec<Transformer>,
    pub scalings: Vec<Scaling>,
}

impl Features {
    /// Fits on the plan's sample, and returns that sample's scaled features as well.
    pub(super) fn fit(plan: &Plan, sample: &dyn Source, context: &Context) -> Result<(Self, Array2<f32>)> {
        let of = |cases: &mut dyn Iterator<Item = usize>| {
            cases.map(|case| plan.targets.class_of(case) as u32).collect()
        };
        let regression = plan.targets.is_regression();
        let classes: Vec<_> = of(&mut plan.sample.iter().copied());
        let all: Vec<_> = of(&mut (0..plan.weights.len()).filter(|&case| plan.weights[case] > 0.0));
        let known = Sample {
            numbers: &plan.sample,
            total: plan.kept,
            classes: (!regression).then_some(&classes),
            all_classes: (!regression).then_some(&all),
        };
        let transformers = Transformer::fit_all(&plan.members, sample, known, plan.layout, context)?;
        let mut features = Self { transformers, scalings: Vec::new() };
        let mut matrix = zeros(sample.cases(), features.width())?;
        write_features(&mut features.blocks(matrix.view_mut()), sample, 0, context)?;
        let shares: f64 = plan.members.iter().map(Member::share).sum();
        for (transformer, columns) in features.transformers.iter().zip(features.columns()) {
            let (mut block, member) = (matrix.slice_mut(s![.., columns]), transformer.member());
            transformer.fitted().hide_self_matches(&plan.sample, block.view_mut());
            let facts = member.method.settings().facts();
            let kind = if regression { facts.regression_scaling } else { facts.scaling };
            features.scalings.push(Scaling::fit(kind, block, member.share() / shares, context)?);
        }
        Ok((features, matrix))
    }

    pub(super) fn layout(&self) -> Layout {
        self.transformers[0].layout()
    }

    pub(super) fn width(&self) -> usize {
        self.transformers.iter().map(Transformer::width).sum()
    }

    fn blocks<'a>(&'a self, mut matrix: ArrayViewMut2<'a, f32>) -> Vec<Block<'a>> {
        let mut blocks = Vec::new();
        for transformer in &self.transformers {
            let (features, rest) = matrix.split_at(ndarray::Axis(1), transformer.width());
            blocks.push(Block { transformer, features });
            matrix = rest;
        }
        blocks
    }

    fn columns(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let next = |transformer: &Transformer| {
            let start = end;
            end += transformer.width();
            start..end
        };
        self.transformers.iter().map(next).collect()
    }

    /// Fills `out` with the scaled features of the cases from `first` on.
    pub(super) fn write(
        &self,
        source: &dyn Source,
        first: usize,
        mut out: ArrayViewMut2<f32>,
        context: &Context,
    ) -> Result<()> {
        write_features(&mut self.blocks(out.view_mut()), source, first, context)?;
        let mut blocks = self.scalings.iter().zip(self.columns());
        blocks.try_for_each(|(scaling, columns)| scaling.apply(out.slice_mut(s![.., columns]), context))
    }
}

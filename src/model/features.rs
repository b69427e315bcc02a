//! All of a model's transforms with their scalings: from series to the head's input.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, s};

use super::transformer::write_features;
use super::{Member, Plan, Transformer};
use crate::allocate::zeros;
use crate::transform::Scaling;
use crate::{Context, Layout, Result, Source};

pub(super) struct Features {
    pub transformers: Vec<Transformer>,
    pub scalings: Vec<Scaling>,
}

impl Features {
    /// Fits on the plan's sample, and returns that sample's scaled features as well.
    pub(super) fn fit(plan: &Plan, sample: &dyn Source, context: &Context) -> Result<(Self, Array2<f32>)> {
        let classes = plan.targets.indices().map(|all| -> (Vec<_>, Vec<_>) {
            let kept = (0..all.len()).filter(|&case| plan.weights[case] > 0.0);
            (plan.sample.iter().map(|&case| all[case]).collect(), kept.map(|case| all[case]).collect())
        });
        let classes = classes.as_ref().map(|(sample, kept)| (&sample[..], &kept[..]));
        let fit = |member: &Member| {
            Transformer::fit_sample(member.clone(), sample, classes, plan.layout, plan.kept, context)
        };
        let mut features =
            Self { transformers: plan.members.iter().map(fit).collect::<Result<_>>()?, scalings: Vec::new() };
        let mut matrix = zeros(sample.cases(), features.width())?;
        write_features(&features.transformers, sample, 0, matrix.view_mut(), context)?;
        let shares: f64 = plan.members.iter().map(Member::share).sum();
        for (transformer, columns) in features.transformers.iter().zip(features.columns()) {
            let (mut block, member) = (matrix.slice_mut(s![.., columns]), transformer.member());
            transformer.fitted.hide_self_matches(sample, block.view_mut());
            let kind = member.method.settings().scaling(classes.is_none());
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
        write_features(&self.transformers, source, first, out.view_mut(), context)?;
        let mut blocks = self.scalings.iter().zip(self.columns());
        blocks.try_for_each(|(scaling, columns)| scaling.apply(out.slice_mut(s![.., columns]), context))
    }
}

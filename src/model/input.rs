//! A head's input: the features of its members side by side, each scaled to its share of the variance.

use std::sync::Arc;

use ndarray::{ArrayViewMut2, Axis};

use super::Transformer;
use super::features::Block;
use super::length_feature::LengthFeature;
use crate::transform::Scaling;
use crate::{Context, Result};

/// The members that a head reads, and how it scales each.
#[derive(Clone)]
pub(super) struct HeadInput {
    pub members: Vec<usize>,
    /// One for each member, once fitted.
    pub scalings: Arc<[Scaling]>,
    /// A last column, where the training series differ in length.
    pub length: Option<LengthFeature>,
}

impl HeadInput {
    /// An input that has its columns, but is yet to [`fit`](Self::fit) their scaling.
    pub(super) fn new(members: Vec<usize>, length: Option<LengthFeature>) -> Self {
        Self { members, scalings: Arc::default(), length }
    }

    pub(super) fn width(&self, transformers: &[Transformer]) -> usize {
        let features: usize = self.members.iter().map(|&member| transformers[member].width()).sum();
        features + usize::from(self.length.is_some())
    }

    /// The columns of each of its members within its `matrix`.
    pub(super) fn blocks<'a>(
        &self,
        transformers: &'a [Transformer],
        mut matrix: ArrayViewMut2<'a, f32>,
    ) -> Vec<Block<'a>> {
        let mut blocks = Vec::with_capacity(self.members.len());
        for &member in &self.members {
            let transformer = &transformers[member];
            let (features, rest) = matrix.split_at(Axis(1), transformer.width());
            blocks.push(transformer.block(features));
            matrix = rest;
        }
        blocks
    }

    /// Fits its scalings to the unscaled features in `matrix`, and then does as [`Self::scale`].
    pub(super) fn fit(
        &mut self,
        transformers: &[Transformer],
        mut matrix: ArrayViewMut2<f32>,
        lengths: &[usize],
        regression: bool,
        context: &Context,
    ) -> Result<()> {
        let members = self.members.iter().map(|&member| transformers[member].member());
        let all_shares: f64 = members.clone().map(|member| member.share()).sum();
        let mut scalings = Vec::new();
        for (member, block) in members.zip(self.blocks(transformers, matrix.view_mut())) {
            let facts = member.method.settings().facts();
            let kind = if regression { facts.regression_scaling } else { facts.scaling };
            let tallies = block.fitted.tally_columns();
            scalings.push(Scaling::fit(kind, tallies, block.features, member.share() / all_shares, context)?);
        }
        self.scalings = scalings.into();
        self.write_lengths(matrix, lengths);
        Ok(())
    }

    /// Turns the unscaled features in `matrix` into the input, for series of these `lengths`.
    pub(super) fn scale(
        &self,
        transformers: &[Transformer],
        mut matrix: ArrayViewMut2<f32>,
        lengths: &[usize],
        context: &Context,
    ) -> Result<()> {
        for (scaling, block) in self.scalings.iter().zip(self.blocks(transformers, matrix.view_mut())) {
            scaling.apply(block.features, context)?;
        }
        self.write_lengths(matrix, lengths);
        Ok(())
    }

    fn write_lengths(&self, mut matrix: ArrayViewMut2<f32>, lengths: &[usize]) {
        let Some(feature) = self.length else { return };
        let last = matrix.ncols() - 1;
        for (out, &length) in matrix.column_mut(last).iter_mut().zip(lengths) {
            *out = feature.of(length);
        }
    }
}

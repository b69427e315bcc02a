//! A head's input: the features of its members side by side, each scaled to its share of the variance.

use std::sync::Arc;

use ndarray::{Array2, ArrayViewMut2, Axis};

use super::features::{Block, write_features};
use super::{Head, Transformer};
use crate::allocate::zeros;
use crate::transform::Scaling;
use crate::{Context, Result, Source};

/// The members that a head reads, and how it scales each.
#[derive(Clone)]
pub(super) struct HeadInput {
    pub members: Vec<usize>,
    pub scalings: Arc<[Scaling]>,
}

impl HeadInput {
    pub(super) fn width(&self, transformers: &[Transformer]) -> usize {
        width(&self.members, transformers)
    }
}

fn width(members: &[usize], transformers: &[Transformer]) -> usize {
    members.iter().map(|&member| transformers[member].width()).sum()
}

/// A head's `matrix` cut into the columns of each of its `members`.
fn blocks<'a>(
    members: &[usize],
    transformers: &'a [Transformer],
    mut matrix: ArrayViewMut2<'a, f32>,
) -> Vec<Block<'a>> {
    let mut blocks = Vec::with_capacity(members.len());
    for &member in members {
        let transformer = &transformers[member];
        let (features, rest) = matrix.split_at(Axis(1), transformer.width());
        blocks.push(Block { transformer, features });
        matrix = rest;
    }
    blocks
}

/// Fits each head's input to the `sample` that the transformers were fitted on, and gives that sample's
/// scaled features with it. `numbers` are the sample's places in the training set.
pub(super) fn fit_inputs(
    heads: &[Head],
    transformers: &[Transformer],
    sample: &dyn Source,
    numbers: &[usize],
    regression: bool,
    context: &Context,
) -> Result<Vec<(HeadInput, Array2<f32>)>> {
    let mut matrices = Vec::new();
    for head in heads {
        matrices.push(zeros(sample.cases(), width(&head.members, transformers))?);
    }
    let mut all_blocks = Vec::new();
    for (head, matrix) in heads.iter().zip(&mut matrices) {
        all_blocks.extend(blocks(&head.members, transformers, matrix.view_mut()));
    }
    write_features(&mut all_blocks, sample, 0, context)?;

    let mut inputs = Vec::new();
    for (head, mut matrix) in heads.iter().zip(matrices) {
        let all_shares: f64 = head.members.iter().map(|&member| transformers[member].member().share()).sum();
        let mut scalings = Vec::new();
        for Block { transformer, mut features } in blocks(&head.members, transformers, matrix.view_mut()) {
            transformer.fitted().hide_self_matches(numbers, features.view_mut());
            let member = transformer.member();
            let facts = member.method.settings().facts();
            let kind = if regression { facts.regression_scaling } else { facts.scaling };
            scalings.push(Scaling::fit(kind, features, member.share() / all_shares, context)?);
        }
        inputs.push((HeadInput { members: head.members.clone(), scalings: scalings.into() }, matrix));
    }
    Ok(inputs)
}

/// Fills each head's matrix with the scaled features of the cases from `first` on.
pub(super) fn write_inputs(
    transformers: &[Transformer],
    source: &dyn Source,
    first: usize,
    inputs: &mut [(&HeadInput, ArrayViewMut2<f32>)],
    context: &Context,
) -> Result<()> {
    let mut all_blocks = Vec::new();
    let mut scalings = Vec::new();
    for (input, matrix) in inputs {
        all_blocks.extend(blocks(&input.members, transformers, matrix.view_mut()));
        scalings.extend(input.scalings.iter());
    }
    write_features(&mut all_blocks, source, first, context)?;
    for (block, scaling) in all_blocks.into_iter().zip(scalings) {
        scaling.apply(block.features, context)?;
    }
    Ok(())
}

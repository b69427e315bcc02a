//! The inputs of all heads for some cases, in buffers that serve one chunk after another.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};

use super::Transformer;
use super::features::{Block, write_features};
use super::input::HeadInput;
use super::novelty::{Summary, write_overshoots};
use crate::allocate::zeros;
use crate::ridge::Scorer;
use crate::series::{Preparation, Prepared};
use crate::{Context, Result, Source};

/// Bytes of features held for each thread while predicting.
const CHUNK_BYTES: usize = 8 << 20;

pub(super) struct Inputs<'a> {
    transformers: &'a [Transformer],
    /// Each head's input, with its matrix.
    pub heads: Vec<(HeadInput, Array2<f32>)>,
    /// The length of each case that is in the matrices.
    lengths: Vec<usize>,
    summary: Summary,
    summaries: Array2<f32>,
}

/// The unscaled features of some cases.
pub(super) struct Unscaled<'a> {
    /// Each member's, head by head.
    pub members: Vec<Block<'a>>,
    /// Those of the [`Summary`].
    pub summaries: ArrayViewMut2<'a, f32>,
}

/// The preparation that keeps most of the series: one that does not z-normalise, if there is one.
pub(super) fn plainest(transformers: &[Transformer]) -> &Preparation {
    let preparations = transformers.iter().map(Transformer::preparation);
    preparations.min_by_key(|preparation| preparation.normalize).expect("there is a member")
}

/// The cases to predict at once. They are whole blocks of the heads', so that scores do not depend on the number
/// of threads.
pub(super) fn chunk_size(transformers: &[Transformer], context: &Context) -> usize {
    let features: usize = transformers.iter().map(Transformer::width).sum();
    let block_bytes = Scorer::CASES * features * size_of::<f32>();
    let blocks_a_thread = (CHUNK_BYTES / block_bytes).clamp(1, 32);
    Scorer::CASES * blocks_a_thread * context.threads().min(32)
}

pub(super) fn summary_for(transformers: &[Transformer]) -> Summary {
    Summary { channels: plainest(transformers).kept_channels().len() }
}

impl<'a> Inputs<'a> {
    /// Room for `cases` cases.
    pub(super) fn new(
        transformers: &'a [Transformer],
        inputs: impl IntoIterator<Item = HeadInput>,
        cases: usize,
    ) -> Result<Self> {
        let mut heads = Vec::new();
        for input in inputs {
            let matrix = zeros(cases, input.width(transformers))?;
            heads.push((input, matrix));
        }
        let summary = summary_for(transformers);
        let summaries = zeros(cases, summary.width())?;
        Ok(Self { transformers, heads, lengths: Vec::new(), summary, summaries })
    }

    /// Takes in some `cases`, and gives their unscaled features.
    pub(super) fn transform(
        &mut self,
        source: &dyn Source,
        cases: Range<usize>,
        context: &Context,
    ) -> Result<Unscaled<'_>> {
        self.lengths = self.transformers[0].preparation().own_lengths(source, cases.clone())?;
        let mut blocks = Vec::new();
        for (input, matrix) in &mut self.heads {
            blocks.extend(input.blocks(self.transformers, matrix.slice_mut(s![..cases.len(), ..])));
        }
        let features = self.summaries.slice_mut(s![..cases.len(), ..]);
        blocks.push(Block { preparation: plainest(self.transformers), fitted: &self.summary, features });
        write_features(&mut blocks, source, cases.start, context)?;
        let Block { preparation, features: mut summaries, .. } = blocks.pop().expect("the summary is last");
        write_overshoots(summaries.view_mut(), Prepared { source, preparation }, cases.start, context)?;
        Ok(Unscaled { members: blocks, summaries })
    }

    /// Fits the scalings to the cases that were taken in, which fill the matrices, and scales them.
    pub(super) fn fit_scalings(&mut self, regression: bool, context: &Context) -> Result<()> {
        for (input, matrix) in &mut self.heads {
            input.fit(self.transformers, matrix.view_mut(), &self.lengths, regression, context)?;
        }
        Ok(())
    }

    /// Scales the cases that were taken in, and gives each head's input.
    pub(super) fn scale(&mut self, context: &Context) -> Result<Vec<ArrayView2<'_, f32>>> {
        let rows = s![..self.lengths.len(), ..];
        let mut scaled = Vec::new();
        for (input, matrix) in &mut self.heads {
            input.scale(self.transformers, matrix.slice_mut(rows), &self.lengths, context)?;
            scaled.push(matrix.slice(rows));
        }
        Ok(scaled)
    }
}

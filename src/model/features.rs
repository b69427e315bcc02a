//! The unscaled features of several transforms, from series that are prepared once for all of them.

use std::ops::Range;

use ndarray::{ArrayViewMut2, s};

use crate::series::{Preparation, Prepared};
use crate::transform::{Fitted, Request, apply, chunks};
use crate::{Context, Result, Source};

/// A transform, and where its features go. The rows are contiguous.
pub(super) struct Block<'a> {
    pub preparation: &'a Preparation,
    pub fitted: &'a dyn Fitted,
    pub features: ArrayViewMut2<'a, f32>,
}

/// Fills each block with the features of the cases from `first` on.
pub(super) fn write_features(
    blocks: &mut [Block],
    source: &dyn Source,
    first: usize,
    context: &Context,
) -> Result<()> {
    let series = Prepared { source, preparation: blocks[0].preparation };
    let cases = first..first + blocks[0].features.nrows();
    let mut cost = 0.0;
    let mut preparations: Vec<&Preparation> = Vec::new();
    for block in blocks.iter() {
        cost += block.fitted.cost(series.layout());
        if !preparations.contains(&block.preparation) {
            preparations.push(block.preparation);
        }
    }
    for chunk in chunks(series, cases, cost, usize::MAX, context) {
        for &preparation in &preparations {
            write_chunk(blocks, Prepared { source, preparation }, first, chunk.clone(), context)?;
        }
        context.advance(chunk.len());
    }
    Ok(())
}

/// Fills the rows for some `cases` in the blocks whose preparation is that of `series`.
fn write_chunk(
    blocks: &mut [Block],
    series: Prepared,
    first: usize,
    cases: Range<usize>,
    context: &Context,
) -> Result<()> {
    let mut requests = Vec::new();
    for block in blocks {
        if block.preparation == series.preparation {
            let out = block.features.slice_mut(s![cases.start - first..cases.end - first, ..]);
            requests.push(Request { fitted: block.fitted, out });
        }
    }
    apply(requests, series, cases, context)
}

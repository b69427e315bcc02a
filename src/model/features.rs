//! The unscaled features of several transformers, from series that are prepared once for all of them.

use std::ops::Range;

use ndarray::{ArrayViewMut2, s};

use super::Transformer;
use crate::series::{Preparation, Prepared};
use crate::transform::{Request, apply, chunks};
use crate::{Context, Result, Source};

/// A transformer, and where its features go. The rows are contiguous.
pub(super) struct Block<'a> {
    pub transformer: &'a Transformer,
    pub features: ArrayViewMut2<'a, f32>,
}

/// Fills each block with the features of the cases from `first` on.
pub(super) fn write_features(
    blocks: &mut [Block],
    source: &dyn Source,
    first: usize,
    context: &Context,
) -> Result<()> {
    let layout = blocks[0].transformer.layout();
    let cases = blocks[0].features.nrows();
    let mut cost = 0.0;
    let mut preparations: Vec<&Preparation> = Vec::new();
    for Block { transformer, .. } in blocks.iter() {
        cost += transformer.fitted().cost(layout);
        if !preparations.contains(&transformer.preparation()) {
            preparations.push(transformer.preparation());
        }
    }
    for rows in chunks(cases, layout, cost, usize::MAX, context) {
        for &preparation in &preparations {
            write_chunk(blocks, Prepared { source, preparation }, first, rows.clone(), context)?;
        }
        context.advance(rows.len());
    }
    Ok(())
}

/// Fills some `rows` of the blocks whose preparation is that of `series`.
fn write_chunk(
    blocks: &mut [Block],
    series: Prepared,
    first: usize,
    rows: Range<usize>,
    context: &Context,
) -> Result<()> {
    let mut requests = Vec::new();
    for Block { transformer, features } in blocks {
        if transformer.preparation() == series.preparation {
            let out = features.slice_mut(s![rows.clone(), ..]);
            requests.push(Request { fitted: transformer.fitted(), out });
        }
    }
    apply(requests, series, first + rows.start..first + rows.end, context)
}

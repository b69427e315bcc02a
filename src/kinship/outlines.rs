//! A few points of each series, which are enough to tell how near two series are.

use ndarray::Array2;

use crate::allocate::zeros;
use crate::parallel::{evenly_spread, ranges};
use crate::series::{Batch, Prepared};
use crate::{Context, Result};

/// The most points in an outline.
const POINTS: usize = 128;
/// Bytes of series that are prepared at once.
const BATCH_BYTES: f64 = 2e6;

/// Evenly spaced points of each case's channels, as (cases, points).
pub(crate) fn outlines(series: Prepared, context: &Context) -> Result<Array2<f32>> {
    let layout = series.layout();
    let places = evenly_spread(layout.channels * layout.length, POINTS);
    let mut outlines = zeros(series.source.cases(), places.len())?;
    let size = ((BATCH_BYTES / Batch::case_bytes(layout)) as usize).max(1);
    for cases in ranges(series.source.cases(), size) {
        let batch = series.batch(&cases.clone().collect::<Vec<_>>(), 0, context)?;
        for (row, case) in cases.enumerate() {
            for (out, place) in outlines.row_mut(case).iter_mut().zip(&places) {
                *out = batch.series(row, place / layout.length)[place % layout.length];
            }
        }
    }
    Ok(outlines)
}

/// The sum of the squared differences, in sixteen independent chains so that the compiler can vectorise it.
#[inline(always)]
pub(crate) fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let (a_blocks, a_rest) = a.as_chunks::<16>();
    let (b_blocks, b_rest) = b.as_chunks::<16>();
    let mut chains = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for chain in 0..16 {
            let difference = a[chain] - b[chain];
            chains[chain] += difference * difference;
        }
    }
    for ((chain, a), b) in chains.iter_mut().zip(a_rest).zip(b_rest) {
        *chain += (a - b) * (a - b);
    }
    for width in [8, 4, 2, 1] {
        for chain in 0..width {
            chains[chain] += chains[chain + width];
        }
    }
    chains[0]
}

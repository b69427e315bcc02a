//! Running a fitted transform over many cases, on all threads.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{ArrayViewMut2, Axis};

use super::{Fitted, Job};
use crate::error::ensure;
use crate::parallel::ranges;
use crate::series::{Batch, Layout, Prepared};
use crate::simd::{MAX_LANES, all_finite};
use crate::{Context, Result};

/// Bytes of prepared series in one chunk.
pub(crate) const CHUNK_BYTES: f64 = 16e6;
/// Nanoseconds of work for each thread in one chunk. Progress is reported a chunk at a time.
const CHUNK_COST: f64 = 3e8;

/// `cases` cases cut into chunks of at most `most` that are each quick and small, at `cost` a case.
pub(crate) fn chunks(
    cases: usize,
    layout: Layout,
    cost: f64,
    most: usize,
    context: &Context,
) -> impl Iterator<Item = Range<usize>> + use<> {
    let by_time = ((CHUNK_COST * context.threads() as f64 / cost) as usize).max(MAX_LANES);
    let size = ((CHUNK_BYTES / Batch::case_bytes(layout)) as usize).min(by_time).min(most);
    ranges(cases, if size > MAX_LANES { size - size % MAX_LANES } else { size.max(1) })
}

/// Writes the features of one chunk of cases to `out`, whose rows are contiguous.
pub(crate) fn apply(
    fitted: &dyn Fitted,
    series: Prepared,
    cases: Range<usize>,
    mut out: ArrayViewMut2<f32>,
    context: &Context,
) -> Result<()> {
    let batch = series.batch(&cases.clone().collect::<Vec<_>>(), context)?;
    let (parts, cost, level) = (fitted.parts(), fitted.cost(series.layout()), context.level());
    // A tile shares a part's set-up among its cases, but must end soon enough to be cancelled.
    let tile = match cost / parts.len() as f64 {
        ..1e5 => 4 * MAX_LANES,
        ..5e6 => MAX_LANES,
        part_cost => ((8e7 / part_cost) as usize).max(1),
    };
    let mut jobs = Vec::new();
    for (cases, mut rest) in ranges(batch.cases, tile).zip(out.axis_chunks_iter_mut(Axis(0), tile)) {
        for (part, &width) in parts.iter().enumerate() {
            let out;
            (out, rest) = rest.split_at(Axis(1), width);
            jobs.push((part, cases.clone(), out));
        }
    }
    context.run(cost * batch.cases as f64, jobs, |(part, tile, mut out)| {
        fitted.run(level, Job { part, batch: &batch, cases: tile.clone(), out: out.view_mut() });
        for (case, row) in tile.zip(out.rows()) {
            let row = row.to_slice().unwrap_or_default();
            ensure!(
                dispatch!(level, _ => all_finite(row)),
                "the features of case {} overflow; its largest value is in channel {}",
                series.source.number(cases.start + case),
                loudest_channel(&batch, case)
            );
        }
        Ok(())
    })
}

fn loudest_channel(batch: &Batch, case: usize) -> usize {
    let peak = |&channel: &usize| batch.series(case, channel).iter().map(|value| value.abs().to_bits()).max();
    (0..batch.channels).max_by_key(peak).unwrap_or(0)
}

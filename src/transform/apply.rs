//! Running fitted transforms over many cases, on all threads.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::ArrayViewMut2;

use super::windows::apply_in_windows;
use super::{Fitted, Job};
use crate::error::Message;
use crate::parallel::{Watch, ranges};
use crate::series::{Batch, Chunk, Layout, PlacedBatch, Prepared};
use crate::simd::{MAX_LANES, all_finite};
use crate::{Context, Result};

/// Bytes of prepared series in one chunk.
pub(crate) const CHUNK_BYTES: f64 = 16e6;
/// Nanoseconds of work for each thread in one chunk. Progress is reported a chunk at a time.
const CHUNK_COST: f64 = 3e8;

/// `cases` cut into chunks that are each quick and small. One of the layout's length takes `cost`, and a chunk
/// holds at most `most` such cases.
pub(crate) fn chunks(
    series: Prepared,
    cases: Range<usize>,
    cost: f64,
    most: usize,
    context: &Context,
) -> Vec<Range<usize>> {
    let layout = series.layout();
    let by_time = (CHUNK_COST * context.threads() as f64 / cost) as usize;
    let by_memory = (CHUNK_BYTES / Batch::case_bytes(layout)) as usize;
    let mut size = by_time.max(MAX_LANES).min(by_memory).min(most).max(1);
    if size > MAX_LANES {
        size -= size % MAX_LANES;
    }
    let mut chunks: Vec<Range<usize>> = Vec::new();
    let mut room = 0;
    for case in cases {
        // A long case counts for several.
        let load = if layout.reshapes() { 1 } else { (series.source.extent(case).1 / layout.length).max(1) };
        if load > room {
            chunks.push(case..case);
            room = size;
        }
        chunks.last_mut().expect("the first case starts a chunk").end += 1;
        room = room.saturating_sub(load);
    }
    chunks
}

/// A transform, and where its features of one chunk go. The rows are contiguous.
pub(crate) struct Request<'a> {
    pub fitted: &'a dyn Fitted,
    pub out: ArrayViewMut2<'a, f32>,
}

/// Prepares `cases` once, and fulfils every request from them.
pub(crate) fn apply(
    requests: Vec<Request>,
    series: Prepared,
    cases: Range<usize>,
    context: &Context,
) -> Result<()> {
    let margin = requests.iter().map(|request| request.fitted.reach()).max().expect("there is a request");
    let chunk = series.chunk(cases, margin, context)?;
    let layout = series.layout();
    let is_plain = |placed: &PlacedBatch| placed.batch.length == layout.length && !placed.batch.circular;
    let all_plain = chunk.batches.iter().all(is_plain);
    let needs_windows = |request: &Request| !all_plain && !request.fitted.takes_any_length();
    let (in_windows, direct): (Vec<_>, _) = requests.into_iter().partition(needs_windows);
    let fulfil = || {
        for request in in_windows {
            apply_in_windows(request, &chunk, layout, series.preparation.extension, context)?;
        }
        apply_to_chunk(direct, &chunk, layout, context)
    };
    fulfil().map_err(|error| error.with_channels(series.preparation.kept_channels()))
}

pub(super) fn apply_to_chunk(
    requests: Vec<Request>,
    chunk: &Chunk,
    layout: Layout,
    context: &Context,
) -> Result<()> {
    let mut tasks = Vec::new();
    let mut cost = 0.0;
    for Request { fitted, out } in requests {
        let contiguous = "feature rows are contiguous";
        let mut rows: Vec<_> =
            out.into_outer_iter_mut().map(|row| row.into_slice().expect(contiguous)).collect();
        let parts = fitted.parts();
        for placed in &chunk.batches {
            let case_cost = fitted.cost(Layout { length: placed.batch.length, ..layout });
            cost += case_cost * placed.batch.cases as f64;
            for cases in ranges(placed.batch.cases, tile_size(case_cost / parts.len() as f64)) {
                for (part, &width) in parts.iter().enumerate() {
                    let next_columns =
                        |&row: &usize| rows[row].split_off_mut(..width).expect("the row has room");
                    let out = placed.rows[cases.clone()].iter().map(next_columns).collect();
                    tasks.push(Task { fitted, placed, part, cases: cases.clone(), out });
                }
            }
        }
    }
    let level = context.level();
    let outcome = context.run_watched(cost, tasks, |task, watch| task.run(level, layout.length, watch));
    outcome.map_err(|error| error.renumbered(|row| chunk.first + row))
}

/// The cases of one task, where a part of one case takes `cost` nanoseconds. They have the part's set-up in
/// common, but must end soon enough to be cancelled.
fn tile_size(cost: f64) -> usize {
    match cost {
        ..1e5 => 4 * MAX_LANES,
        ..5e6 => MAX_LANES,
        _ => ((8e7 / cost) as usize).max(1),
    }
}

/// One part of one transform's features, for a tile of one batch's cases.
struct Task<'a> {
    fitted: &'a dyn Fitted,
    placed: &'a PlacedBatch,
    part: usize,
    cases: Range<usize>,
    out: Vec<&'a mut [f32]>,
}

impl Task<'_> {
    /// An error names a row of the chunk.
    fn run(mut self, level: Level, fitted_length: usize, watch: Watch) -> Result<()> {
        let batch = &self.placed.batch;
        let job = Job {
            part: self.part,
            batch,
            fitted_length,
            cases: self.cases.clone(),
            out: &mut self.out,
            watch,
        };
        self.fitted.run(level, job);
        for (case, features) in self.cases.zip(self.out) {
            if !dispatch!(level, _ => all_finite(features)) {
                let message = Message::new("has values so large that the features overflow; check its unit");
                return Err(message
                    .case(self.placed.rows[case])
                    .channel(loudest_channel(batch, case))
                    .into());
            }
        }
        Ok(())
    }
}

fn loudest_channel(batch: &Batch, case: usize) -> usize {
    let peak =
        |channel| batch.series(case, channel).iter().fold(0.0_f32, |peak, value| peak.max(value.abs()));
    (0..batch.channels).max_by(|&a, &b| peak(a).total_cmp(&peak(b))).expect("there is a channel")
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::arrays::Arrays;

    /// Its two parts are a series' length, and its sum.
    struct LengthAndSum;

    impl Fitted for LengthAndSum {
        fn parts(&self) -> Vec<usize> {
            vec![1, 1]
        }

        fn cost(&self, _layout: Layout) -> f64 {
            1e6
        }

        fn run(&self, _level: Level, mut job: Job) {
            for case in job.cases.clone() {
                let series = job.batch.series(case, 0);
                job.row(case)[0] = if job.part == 0 { series.len() as f32 } else { series.iter().sum() };
            }
        }

        fn save(&self, _arrays: &mut Arrays) {}
    }

    /// A batch in which each case is filled with its row.
    fn placed(length: usize, rows: Vec<usize>) -> PlacedBatch {
        let mut batch = Batch::zeros(rows.len(), 1, length, 0).unwrap();
        for (series, &row) in batch.series_mut().zip(&rows) {
            series.fill(row as f32);
        }
        PlacedBatch { batch, rows }
    }

    #[test]
    fn batches_of_several_lengths_write_their_own_rows() {
        let length_of = |row: usize| [3, 8, 5][row % 3];
        let batch_from = |first| placed(length_of(first), (first..100).step_by(3).collect());
        let chunk = Chunk { first: 0, batches: (0..3).map(batch_from).collect() };
        let mut out = Array2::zeros((100, 2));
        let requests = vec![Request { fitted: &LengthAndSum, out: out.view_mut() }];
        let layout = Layout { channels: 1, length: 5, lengths: None };
        apply_to_chunk(requests, &chunk, layout, &Context::new(2)).unwrap();
        for (row, features) in out.outer_iter().enumerate() {
            assert_eq!(features.to_vec(), [length_of(row) as f32, (row * length_of(row)) as f32]);
        }
    }
}

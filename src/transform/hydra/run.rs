//! Computing HYDRA's features. Each lane holds one group.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::{FittedHydra, GROUP_WEIGHTS, KERNELS, TAPS, VIEWS};
use crate::parallel::ranges;
use crate::series::{Batch, wrap};
use crate::simd::{load_some, nth, store_some, transpose};
use crate::transform::Job;

/// Each kernel's weights, with one group in each lane.
type Weights<S> = [[<S as Simd>::f32s; TAPS]; KERNELS];

impl FittedHydra {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let lanes = S::f32s::LEN;
        let batch = job.batch.view(job.part % VIEWS);
        let dilation = 1 << (job.part / VIEWS);
        let reach = TAPS / 2 * dilation;
        let mut stretch =
            Batch::view_length(job.part % VIEWS, job.fitted_length) as f32 / batch.length as f32;
        if !batch.circular {
            // A short event has less to tally, and that is telling.
            stretch = stretch.min(1.0);
        }
        let row_vectors = batch.length.div_ceil(lanes);

        // Each group's series is made as a row, and then turned into a lane between two margins of zeros.
        let zero = S::f32s::splat(simd, 0.0);
        let mut rows = vec![zero; row_vectors * lanes];
        let mut input = vec![zero; rows.len() + 2 * reach];

        for groups in ranges(self.shape.groups, lanes) {
            let weights = self.load_weights(simd, job.part, groups.clone());
            for case in job.cases.clone() {
                for (group, row) in groups.clone().zip(rows.chunks_exact_mut(row_vectors)) {
                    sum_channels(simd, batch, case, self.channels_of(job.part, group), row);
                }
                transpose(&rows, &mut input[reach..]);
                if batch.circular {
                    wrap(&mut input, reach, batch.length);
                }
                let tallies = compete(simd, &input, batch.length, dilation, &weights);
                let outs = job.row(case).chunks_exact_mut(self.shape.groups);
                for (&tally, out) in tallies.as_flattened().iter().zip(outs) {
                    store_some(tally * stretch, &mut out[groups.clone()]);
                }
            }
        }
    }

    #[inline(always)]
    fn load_weights<S: Simd>(&self, simd: S, part: usize, groups: Range<usize>) -> Weights<S> {
        let mut weights = [[S::f32s::splat(simd, 0.0); TAPS]; KERNELS];
        for (index, weight) in weights.as_flattened_mut().iter_mut().enumerate() {
            let first = (part * GROUP_WEIGHTS + index) * self.shape.groups;
            *weight = load_some(simd, &self.lane_weights[first..][groups.clone()]);
        }
        weights
    }

    /// The channels that a group sums.
    #[inline(always)]
    fn channels_of(&self, part: usize, group: usize) -> &[u32] {
        let first = (part * self.shape.groups + group) * self.shape.summed;
        &self.channels[first..][..self.shape.summed]
    }
}

#[inline(always)]
fn sum_channels<S: Simd>(simd: S, batch: &Batch, case: usize, channels: &[u32], sums: &mut [S::f32s]) {
    let points = sums.len() * S::f32s::LEN;
    for (slot, &channel) in channels.iter().enumerate() {
        let series = &batch.padded(case, channel as usize)[batch.margin..][..points];
        for (block, sum) in sums.iter_mut().enumerate() {
            let values = nth(simd, series, block);
            *sum = if slot > 0 { *sum + values } else { values };
        }
    }
}

/// The two features of each kernel: its summed winning responses, and how often it had the smallest.
#[inline(always)]
fn compete<S: Simd>(
    simd: S,
    input: &[S::f32s],
    length: usize,
    dilation: usize,
    weights: &Weights<S>,
) -> [[S::f32s; KERNELS]; 2] {
    let zero = S::f32s::splat(simd, 0.0);
    let mut sums = [zero; KERNELS];
    let mut counts = [zero; KERNELS];
    let under_taps: [_; TAPS] = std::array::from_fn(|tap| &input[tap * dilation..][..length]);
    for time in 0..length {
        let responses = respond(simd, &under_taps, time, weights);
        // A tree of comparisons waits for three in a row, where a loop would wait for seven.
        let [a, b, c, d, e, f, g, h] = responses;
        let largest = a.max(b).max(c.max(d)).max(e.max(f).max(g.max(h)));
        let smallest = a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h)));

        let mut has_winner = S::mask32s::splat(simd, false);
        let mut has_loser = S::mask32s::splat(simd, false);
        for (kernel, response) in responses.into_iter().enumerate() {
            let wins = response.simd_eq(largest) & !has_winner;
            let loses = response.simd_eq(smallest) & !has_loser;
            sums[kernel] = wins.select(sums[kernel] + largest, sums[kernel]);
            counts[kernel] = loses.select(counts[kernel] + 1.0, counts[kernel]);
            has_winner |= wins;
            has_loser |= loses;
        }
    }
    [sums, counts]
}

/// Each kernel's response at one step.
#[inline(always)]
fn respond<S: Simd>(
    simd: S,
    under_taps: &[&[S::f32s]; TAPS],
    time: usize,
    weights: &Weights<S>,
) -> [S::f32s; KERNELS] {
    let mut responses = [S::f32s::splat(simd, 0.0); KERNELS];
    for (tap, series) in under_taps.iter().enumerate() {
        let values = series[time];
        for (response, weights) in responses.iter_mut().zip(weights) {
            *response = if tap == 0 { weights[0] * values } else { weights[tap].mul_add(values, *response) };
        }
    }
    responses
}

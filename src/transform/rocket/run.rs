//! Computing ROCKET's features.
//!
//! Cases are interleaved, one in each lane, which leaves no unaligned loads, partial vectors or sums across
//! lanes. Very long series and small batches run along the lanes instead. Both are the same convolution with
//! another step, and counts and maxima are exact in any order, so the features are the same to the bit.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::{FittedRocket, STATISTICS};
use crate::kernel::{Kernel, Taps, convolve};
use crate::series::Batch;
use crate::simd::{MAX_LANES, interleave, last_lanes};
use crate::transform::Job;

/// The most points in a case for which interleaved cases stay in the second-level cache.
const INTERLEAVED_POINTS: usize = 6_000;

impl FittedRocket {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let lanes = S::f32s::LEN;
        let batch = if self.circular { job.batch.wrapped() } else { job.batch };
        let short = batch.channels * batch.length <= INTERLEAVED_POINTS;
        let vectors = if short { batch.length } else { batch.length.div_ceil(lanes) };
        let mut scratch = vec![S::f32s::splat(simd, 0.0); vectors];
        let mut interleaver = Interleaver { vectors: Vec::new(), values: Vec::new() };

        for first in job.cases.clone().step_by(lanes) {
            let cases = first..job.cases.end.min(first + lanes);
            let fills_most_lanes = 2 * cases.len() > lanes;
            if short && fills_most_lanes {
                let channels = interleaver.channels(simd, batch, cases.clone());
                self.pool::<S, true>(simd, &channels, cases, &mut scratch, &mut job);
            } else {
                for case in cases {
                    let channels: Vec<_> =
                        (0..batch.channels).map(|channel| batch.padded(case, channel)).collect();
                    self.pool::<S, false>(simd, &channels, case..case + 1, &mut scratch, &mut job);
                }
            }
        }
    }

    /// Writes the features of `cases`, which are interleaved in `channels` or else are one case.
    #[inline(always)]
    fn pool<S: Simd, const INTERLEAVED: bool>(
        &self,
        simd: S,
        channels: &[&[f32]],
        cases: Range<usize>,
        scratch: &mut [S::f32s],
        job: &mut Job,
    ) {
        let length = job.batch.length;
        let margin = job.batch.margin;
        let spacing = if INTERLEAVED { S::f32s::LEN } else { 1 };
        let kernels = self.kernels_of(job.part);
        let rows = &mut job.out[cases.start - job.cases.start..][..cases.len()];

        for (place, index) in kernels.enumerate() {
            let kernel = self.kernels.get(index);
            let bias = self.biases[index];
            let overhangs = 2 * kernel.reach() >= length;
            let padding = if self.padded[index] || overhangs { kernel.reach() } else { 0 };
            let points = length + 2 * padding - 2 * kernel.reach();
            let convolution = Convolution { kernel, channels, spacing, start: margin - padding, points };
            let tally = convolution.tally::<S, INTERLEAVED>(simd, bias, scratch);

            let columns = STATISTICS * place..STATISTICS * (place + 1);
            if INTERLEAVED {
                let pairs = pair_up::<S>(tally.positives / points as f32, tally.highest + bias);
                for (row, pair) in rows.iter_mut().zip(&pairs) {
                    row[columns.clone()].copy_from_slice(pair);
                }
            } else {
                let proportion = tally.positives.reduce_sum() / points as f32;
                let maximum = tally.highest.reduce_max() + bias;
                rows[0][columns].copy_from_slice(&[proportion, maximum]);
            }
        }
    }
}

/// Each lane's two features, side by side.
#[inline(always)]
fn pair_up<S: Simd>(proportions: S::f32s, maxima: S::f32s) -> [[f32; STATISTICS]; MAX_LANES] {
    let lanes = S::f32s::LEN;
    let (low, high) = proportions.interleave(maxima);
    let mut pairs = [[0.0; STATISTICS]; MAX_LANES];
    low.store_slice(&mut pairs.as_flattened_mut()[..lanes]);
    high.store_slice(&mut pairs.as_flattened_mut()[lanes..2 * lanes]);
    pairs
}

/// The buffers for laying cases out one in each lane.
struct Interleaver<S: Simd> {
    vectors: Vec<S::f32s>,
    values: Vec<f32>,
}

impl<S: Simd> Interleaver<S> {
    /// Each channel of `cases` with its margins, as (point, lane).
    #[inline(always)]
    fn channels(&mut self, simd: S, batch: &Batch, cases: Range<usize>) -> Vec<&[f32]> {
        let lanes = S::f32s::LEN;
        let channel_size = batch.stride() * lanes;
        let size = batch.channels * channel_size;
        // A spare vector leaves room to start at an aligned address.
        self.values.resize(size + lanes, 0.0);
        let aligned = self.values.as_ptr().align_offset(size_of::<S::f32s>()).min(lanes);
        let values = &mut self.values[aligned..][..size];

        for (channel, out) in values.chunks_exact_mut(channel_size).enumerate() {
            let series: Vec<_> = cases.clone().map(|case| batch.padded(case, channel)).collect();
            interleave(simd, &series, &mut self.vectors);
            for (vector, out) in self.vectors.iter().zip(out.chunks_exact_mut(lanes)) {
                vector.store_slice(out);
            }
        }
        values.chunks_exact(channel_size).collect()
    }
}

/// One kernel on some series.
struct Convolution<'a> {
    kernel: Kernel<'a>,
    /// Every channel, with its margins.
    channels: &'a [&'a [f32]],
    /// How far apart a series' points lie in a channel.
    spacing: usize,
    /// The point under the first tap of the first output.
    start: usize,
    /// How many outputs each series has.
    points: usize,
}

/// What each lane of an activation held.
struct Tally<S: Simd> {
    /// How many values are positive once the bias is added.
    positives: S::f32s,
    /// The largest value, without the bias.
    highest: S::f32s,
}

impl<'a> Convolution<'a> {
    #[inline(always)]
    fn taps(&self, slot: usize) -> Taps<'a> {
        let channel = self.channels[self.kernel.channels[slot] as usize];
        Taps {
            values: &channel[self.start * self.spacing..],
            weights: self.kernel.weights(slot),
            step: self.kernel.dilation * self.spacing,
        }
    }

    /// The kernel's earlier channels are summed in `scratch`, and its last is tallied as it is convolved.
    #[inline(always)]
    fn tally<S: Simd, const INTERLEAVED: bool>(
        &self,
        simd: S,
        bias: f32,
        scratch: &mut [S::f32s],
    ) -> Tally<S> {
        let blocks = (self.points * self.spacing).div_ceil(S::f32s::LEN);
        let earlier = &mut scratch[..blocks];
        let last_slot = self.kernel.channels.len() - 1;
        for slot in 0..last_slot {
            convolve(
                simd,
                self.taps(slot),
                blocks,
                #[inline(always)]
                |block, values| {
                    earlier[block] = if slot > 0 { earlier[block] + values } else { values };
                },
            );
        }

        let lowest = S::f32s::splat(simd, f32::NEG_INFINITY);
        let in_last = last_lanes(simd, self.points);
        let mut positives = S::i32s::splat(simd, 0);
        let mut highest = lowest;
        convolve(
            simd,
            self.taps(last_slot),
            blocks,
            #[inline(always)]
            |block, mut values| {
                if last_slot > 0 {
                    values += earlier[block];
                }
                if !INTERLEAVED && block == blocks - 1 {
                    values = in_last.select(values, lowest);
                }
                // A true lane of a mask is -1.
                positives -= values.simd_gt(-bias).to_vector();
                highest = highest.max(values);
            },
        );
        Tally { positives: positives.to_float(), highest }
    }
}

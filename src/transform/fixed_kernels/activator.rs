//! Convolution with a set of fixed kernels. The sum of all the taps, which every kernel uses, is made once for
//! each channel.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::{KernelSet, NineTaps, Part};
use crate::kernel::{Taps, convolve};
use crate::series::Batch;
use crate::simd::{MAX_LANES, last_lanes, nth, transpose};

/// Enough weights of -1 for any set of kernels.
const MINUS_ONES: [f32; NineTaps::TAPS] = [-1.0; NineTaps::TAPS];

/// Convolves one case at a time with the kernels of one dilation.
pub(crate) struct Activator<'a, S: Simd, K = NineTaps> {
    simd: S,
    batch: &'a Batch,
    part: &'a Part,
    /// The channels that each kernel reads.
    reads: &'a [&'a [u32]],
    /// The channels that any kernel reads, in order.
    used: Vec<u32>,
    /// Where in `used` each channel is.
    places: Vec<usize>,
    /// For each channel in use, the series from the first tap of the first output on.
    series: Vec<&'a [f32]>,
    /// For each channel in use, minus the sum of all the taps.
    sums: Vec<S::f32s>,
    /// How many vectors each activation has.
    width: usize,
    /// As many activations as there are lanes, one after another.
    rows: Vec<S::f32s>,
    /// The same, with one in each lane.
    lanes: Vec<S::f32s>,
    /// A buffer for the caller to reuse.
    pub spare: Vec<[S::f32s; MAX_LANES]>,
    kernels: PhantomData<K>,
}

impl<'a, S: Simd, K: KernelSet> Activator<'a, S, K> {
    #[inline(always)]
    pub(crate) fn new(simd: S, batch: &'a Batch, part: &'a Part, reads: &'a [&'a [u32]]) -> Self {
        let mut used = reads.concat();
        used.sort_unstable();
        used.dedup();
        let mut places = vec![0; batch.channels];
        for (place, &channel) in used.iter().enumerate() {
            places[channel as usize] = place;
        }

        let zero = S::f32s::splat(simd, 0.0);
        let width = batch.length.div_ceil(S::f32s::LEN);
        let series = vec![&[][..]; used.len()];
        let sums = vec![zero; used.len() * width];
        let rows = vec![zero; width * S::f32s::LEN];
        let lanes = rows.clone();
        let spare = Vec::new();
        Self {
            simd,
            batch,
            part,
            reads,
            used,
            places,
            series,
            sums,
            width,
            rows,
            lanes,
            spare,
            kernels: PhantomData,
        }
    }

    /// Moves on to the outputs of `case` at `times`.
    #[inline(always)]
    pub(crate) fn start(&mut self, case: usize, times: Range<usize>) {
        self.width = times.len().div_ceil(S::f32s::LEN);
        let first_point = self.batch.margin + times.start - self.part.before();
        let in_last = last_lanes(self.simd, times.len());
        let lowest = S::f32s::splat(self.simd, f32::NEG_INFINITY);
        for (place, sums) in self.sums.chunks_exact_mut(self.width).take(self.used.len()).enumerate() {
            let channel = self.used[place] as usize;
            let values = &self.batch.padded(case, channel)[first_point..];
            self.series[place] = values;
            convolve(
                self.simd,
                Taps { values, weights: &MINUS_ONES[..K::TAPS], step: self.part.dilation },
                self.width,
                #[inline(always)]
                |block, sum| sums[block] = sum,
            );
            // An activation that adds these sums exceeds no bias past its end.
            let last = &mut sums[self.width - 1];
            *last = in_last.select(*last, lowest);
        }
    }

    /// Gives `visit` each vector of a kernel's activation, which is infinite past its end. The activation
    /// is kept in row `row` of a buffer, and is read from there unless it is to be `fresh`.
    #[inline(always)]
    pub(crate) fn along(&mut self, kernel: usize, row: usize, fresh: bool, mut visit: impl FnMut(S::f32s)) {
        if !fresh {
            for &values in &self.rows[row * self.width..][..self.width] {
                visit(values);
            }
            return;
        }
        match *self.reads[kernel] {
            [only] => self.respond::<false>(kernel, only, row, visit),
            [first, ref between @ .., last] => {
                self.respond::<false>(kernel, first, row, drop);
                for &channel in between {
                    self.respond::<true>(kernel, channel, row, drop);
                }
                self.respond::<true>(kernel, last, row, visit);
            }
            [] => unreachable!("a kernel reads a channel"),
        }
    }

    /// Writes a kernel's response to one channel into a row, or `ADDS` it, and shows `visit` the result.
    #[inline(always)]
    fn respond<const ADDS: bool>(
        &mut self,
        kernel: usize,
        channel: u32,
        row: usize,
        mut visit: impl FnMut(S::f32s),
    ) {
        let simd = self.simd;
        let width = self.width;
        let place = self.places[channel as usize];
        let series = self.series[place];
        let under = |tap: usize| &series[tap * self.part.dilation..][..width * S::f32s::LEN];
        let taps = K::own_taps(kernel);
        let first = under(taps[0]);
        let second = under(taps[1]);
        let third = under(taps[2]);
        let weights = K::weights(kernel);
        let sums = &self.sums[place * width..][..width];
        let out = &mut self.rows[row * width..][..width];
        for block in 0..width {
            let own = [nth(simd, first, block), nth(simd, second, block), nth(simd, third, block)];
            let response = K::respond::<S>(weights, own, sums[block]);
            let values = if ADDS { out[block] + response } else { response };
            out[block] = values;
            visit(values);
        }
    }

    /// The activations that [`Self::by_lane`] last made, one after another, each along the lanes.
    #[inline(always)]
    pub(crate) fn rows(&self) -> &[S::f32s] {
        &self.rows
    }

    /// The first `points` of the activations of `kernels`, one kernel in each lane.
    #[inline(always)]
    pub(crate) fn by_lane(&mut self, kernels: Range<usize>, points: usize) -> &mut [S::f32s] {
        for (lane, kernel) in kernels.enumerate() {
            self.along(kernel, lane, true, drop);
        }
        transpose(&self.rows[..self.width * S::f32s::LEN], &mut self.lanes);
        &mut self.lanes[..points]
    }
}

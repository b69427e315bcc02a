//! Convolution with the 84 kernels. Each is 3 x (three taps) - (all nine), and the sum of all nine is made
//! once for each channel.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::{HALF, KERNELS, TAPS};
use crate::kernel::{Taps, convolve};
use crate::series::Batch;
use crate::simd::{MAX_LANES, last_lanes, nth, transpose};

/// The taps of weight 2: the choices of three from nine in lexical order, the even-numbered ones first.
const RAISED: [[usize; 3]; KERNELS] = {
    let mut raised = [[0; 3]; KERNELS];
    let mut number = 0;
    // Count through every three digits in base nine, and keep those that rise.
    let mut code = 0;
    while code < TAPS * TAPS * TAPS {
        let taps = [code / (TAPS * TAPS), code / TAPS % TAPS, code % TAPS];
        if taps[0] < taps[1] && taps[1] < taps[2] {
            raised[number % 2 * HALF + number / 2] = taps;
            number += 1;
        }
        code += 1;
    }
    raised
};

/// Convolves one case at a time with the kernels of one dilation.
pub(crate) struct Activator<'a, S: Simd> {
    simd: S,
    batch: &'a Batch,
    dilation: usize,
    /// The channels that each kernel reads.
    reads: &'a [&'a [u32]],
    /// The channels that any kernel reads, in order.
    used: Vec<u32>,
    /// Where in `used` each channel is.
    places: Vec<usize>,
    /// For each channel in use, the series from the first tap of the first output on.
    series: Vec<&'a [f32]>,
    /// For each channel in use, minus the sum of all nine taps.
    sums: Vec<S::f32s>,
    /// How many vectors each activation has.
    width: usize,
    /// As many activations as there are lanes, one after another.
    rows: Vec<S::f32s>,
    /// The same, with one in each lane.
    lanes: Vec<S::f32s>,
    /// A buffer for the caller to reuse.
    pub spare: Vec<[S::f32s; MAX_LANES]>,
}

impl<'a, S: Simd> Activator<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, batch: &'a Batch, dilation: usize, reads: &'a [&'a [u32]]) -> Self {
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
        Self { simd, batch, dilation, reads, used, places, series, sums, width, rows, lanes, spare }
    }

    /// Moves on to the outputs of `case` at `times`.
    #[inline(always)]
    pub(super) fn start(&mut self, case: usize, times: Range<usize>) {
        self.width = times.len().div_ceil(S::f32s::LEN);
        let first_point = self.batch.margin + times.start - TAPS / 2 * self.dilation;
        let in_last = last_lanes(self.simd, times.len());
        let lowest = S::f32s::splat(self.simd, f32::NEG_INFINITY);
        for (place, sums) in self.sums.chunks_exact_mut(self.width).take(self.used.len()).enumerate() {
            let channel = self.used[place] as usize;
            let values = &self.batch.padded(case, channel)[first_point..];
            self.series[place] = values;
            convolve(
                self.simd,
                Taps { values, weights: &[-1.0; TAPS], step: self.dilation },
                self.width,
                #[inline(always)]
                |block, sum| sums[block] = sum,
            );
            // Every activation adds these sums, so none exceeds a bias past its end.
            let last = &mut sums[self.width - 1];
            *last = in_last.select(*last, lowest);
        }
    }

    /// Gives `visit` each vector of a kernel's activation, with minus infinity past its end. The activation
    /// is kept in row `row` of a buffer, and is read from there unless it is to be `fresh`.
    #[inline(always)]
    pub(crate) fn along(&mut self, kernel: usize, row: usize, fresh: bool, mut visit: impl FnMut(S::f32s)) {
        let simd = self.simd;
        let width = self.width;
        let channels = self.reads[kernel];
        let out = &mut self.rows[row * width..][..width];
        if !fresh {
            for &values in &*out {
                visit(values);
            }
            return;
        }
        for (slot, &channel) in channels.iter().enumerate() {
            let place = self.places[channel as usize];
            let series = self.series[place];
            let under = |tap: usize| &series[tap * self.dilation..][..width * S::f32s::LEN];
            let first = under(RAISED[kernel][0]);
            let second = under(RAISED[kernel][1]);
            let third = under(RAISED[kernel][2]);
            let sums = &self.sums[place * width..][..width];
            for block in 0..width {
                let raised = nth(simd, first, block) + nth(simd, second, block) + nth(simd, third, block);
                let values = raised.mul_add(3.0, sums[block]);
                out[block] = if slot > 0 { out[block] + values } else { values };
                if slot == channels.len() - 1 {
                    visit(out[block]);
                }
            }
        }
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

//! Convolution with the 84 kernels. Each is 3 x (three taps) - (all nine), and the sum of all nine is made
//! once for each channel.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::{HALF, KERNELS};
use crate::kernel::{Taps, convolve};
use crate::series::Batch;
use crate::simd::{MAX_LANES, last_lanes, nth, transpose};

/// The taps of weight 2: the choices of three from nine in lexical order, the even-numbered ones first.
const RAISED: [[usize; 3]; KERNELS] = {
    let (mut raised, mut found, mut code) = ([[0; 3]; KERNELS], 0, 0);
    while code < 729 {
        let taps = [code / 81, code / 9 % 9, code % 9];
        if taps[0] < taps[1] && taps[1] < taps[2] {
            raised[found % 2 * HALF + found / 2] = taps;
            found += 1;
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
    /// The channels that any kernel reads, in order, and where in that list each channel is.
    used: Vec<u32>,
    places: Vec<usize>,
    /// For each channel in use: the series from the first tap of the first output on, and minus the sum of
    /// all nine taps.
    series: Vec<&'a [f32]>,
    sums: Vec<S::f32s>,
    /// How many vectors each activation has.
    width: usize,
    rows: Vec<S::f32s>,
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
        used.iter().enumerate().for_each(|(place, &channel)| places[channel as usize] = place);
        let (zero, width) = (S::f32s::splat(simd, 0.0), batch.length.div_ceil(S::f32s::LEN));
        let (sums, rows) = (vec![zero; used.len() * width], vec![zero; width * S::f32s::LEN]);
        let (series, lanes, spare) = (vec![&[][..]; used.len()], rows.clone(), Vec::new());
        Self { simd, batch, dilation, reads, used, places, series, sums, width, rows, lanes, spare }
    }

    /// Moves on to the outputs of `case` at `times`.
    #[inline(always)]
    pub(super) fn start(&mut self, case: usize, times: Range<usize>) {
        self.width = times.len().div_ceil(S::f32s::LEN);
        let first = self.batch.margin + times.start - 4 * self.dilation;
        for (place, sums) in self.sums.chunks_exact_mut(self.width).take(self.used.len()).enumerate() {
            self.series[place] = &self.batch.padded(case, self.used[place] as usize)[first..];
            let taps = Taps { values: self.series[place], weights: &[-1.0; 9], step: self.dilation };
            convolve(
                self.simd,
                taps,
                self.width,
                #[inline(always)]
                |block, sum| sums[block] = sum,
            );
            let (last, lowest) = (&mut sums[self.width - 1], S::f32s::splat(self.simd, f32::NEG_INFINITY));
            *last = last_lanes(self.simd, times.len()).select(*last, lowest);
        }
    }

    /// Gives `visit` each vector of a kernel's activation, with minus infinity past its end. The activation
    /// is kept in row `row` of a buffer, and is read from there unless it is to be `fresh`.
    #[inline(always)]
    pub(crate) fn along(&mut self, kernel: usize, row: usize, fresh: bool, mut visit: impl FnMut(S::f32s)) {
        let (simd, width, channels) = (self.simd, self.width, self.reads[kernel]);
        let out = &mut self.rows[row * width..][..width];
        if !fresh {
            for &values in &*out {
                visit(values);
            }
            return;
        }
        for (slot, &channel) in channels.iter().enumerate() {
            let place = self.places[channel as usize];
            let tap = |raised: usize| {
                &self.series[place][RAISED[kernel][raised] * self.dilation..][..width * S::f32s::LEN]
            };
            let (a, b, c, sums) = (tap(0), tap(1), tap(2), &self.sums[place * width..][..width]);
            for block in 0..width {
                let own = (nth(simd, a, block) + nth(simd, b, block) + nth(simd, c, block))
                    .mul_add(3.0, sums[block]);
                out[block] = if slot > 0 { out[block] + own } else { own };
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

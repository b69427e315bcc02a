//! The activation of a channel kernel: one kernel on one of its channels.
//!
//! An elastic distance costs more than the length, so a long activation is pooled to a fixed one.

use fearless_simd::{Simd, prelude::*};

use crate::kernel::{Kernel, Kernels, Taps, convolve};
use crate::series::Batch;
use crate::simd::load;

/// One of a kernel's channels, centred and zero-padded.
#[inline(always)]
pub(super) fn taps<'a>(kernel: Kernel<'a>, slot: usize, batch: &'a Batch, case: usize) -> Taps<'a> {
    let channel = batch.padded(case, kernel.channels[slot] as usize);
    let first_point = batch.margin - kernel.reach();
    Taps { values: &channel[first_point..], weights: kernel.weights(slot), step: kernel.dilation }
}

/// What a pool keeps of its points.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pooling {
    /// It keeps a slow shape, and rids it of noise.
    Mean,
    /// Their root mean square, for vibration, which a mean would erase.
    Size,
}

/// Makes the activations of one batch.
pub(super) struct Activator<'a, S> {
    simd: S,
    kernels: &'a Kernels,
    batch: &'a Batch,
    /// For each case and channel, a factor of its root mean squares. It may be empty, for none.
    gains: &'a [f32],
    /// Where each pool starts, and the last one ends. It is empty if activations are left whole.
    bounds: Vec<usize>,
    /// An activation before it is pooled.
    whole: Vec<f32>,
}

impl<'a, S: Simd> Activator<'a, S> {
    /// Its activations have `length` points, which is at most the batch's own.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        kernels: &'a Kernels,
        batch: &'a Batch,
        gains: &'a [f32],
        length: usize,
    ) -> Self {
        let mut activator = Self { simd, kernels, batch, gains, bounds: Vec::new(), whole: Vec::new() };
        if length < batch.length {
            activator.bounds = (0..=length).map(|pool| pool * batch.length / length).collect();
            activator.whole = vec![0.0; batch.length.next_multiple_of(S::f32s::LEN)];
        }
        activator
    }

    /// Fills `out` with an activation of kernel number `index`, along the lanes.
    #[inline(always)]
    pub(super) fn activate(
        &mut self,
        index: usize,
        slot: usize,
        case: usize,
        pooling: Pooling,
        out: &mut [S::f32s],
    ) {
        let kernel = self.kernels.get(index);
        let taps = taps(kernel, slot, self.batch, case);
        if self.bounds.is_empty() {
            convolve(
                self.simd,
                taps,
                out.len(),
                #[inline(always)]
                |block, values| out[block] = values,
            );
            return;
        }
        self.write_means(taps, pooling == Pooling::Size, out);
        if pooling == Pooling::Size {
            let row = case * self.batch.channels + kernel.channels[slot] as usize;
            let gain = self.gains.get(row).copied().unwrap_or(1.0);
            for mean_squares in out {
                *mean_squares = mean_squares.sqrt() * gain;
            }
        }
    }

    /// Fills `out` with each pool's mean of the activation, or of its square, and then with zeros.
    #[inline(always)]
    fn write_means(&mut self, taps: Taps, squared: bool, out: &mut [S::f32s]) {
        let lanes = S::f32s::LEN;
        let whole = &mut self.whole[..];
        convolve(
            self.simd,
            taps,
            whole.len() / lanes,
            #[inline(always)]
            |block, values| {
                let values = if squared { values * values } else { values };
                values.store_slice(&mut whole[block * lanes..][..lanes]);
            },
        );
        out[out.len() - 1] = S::f32s::splat(self.simd, 0.0);
        for pool in 0..self.bounds.len() - 1 {
            let points = &whole[self.bounds[pool]..self.bounds[pool + 1]];
            out[pool / lanes][pool % lanes] = mean(self.simd, points);
        }
    }
}

#[inline(always)]
fn mean<S: Simd>(simd: S, points: &[f32]) -> f32 {
    let vectors = points.chunks_exact(S::f32s::LEN);
    let mut sum: f32 = vectors.remainder().iter().sum();
    if vectors.len() > 0 {
        let mut sums = S::f32s::splat(simd, 0.0);
        for vector in vectors {
            sums += load::<S, S::f32s>(simd, vector, 0);
        }
        sum += sums.reduce_sum();
    }
    sum / points.len() as f32
}

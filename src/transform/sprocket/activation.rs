//! The activation of a channel kernel: one kernel on one of its channels.

use fearless_simd::Simd;

use crate::kernel::{Kernel, Taps, convolve};
use crate::series::Batch;

/// One of a kernel's channels, centred and zero-padded.
#[inline(always)]
pub(super) fn taps<'a>(kernel: Kernel<'a>, slot: usize, batch: &'a Batch, case: usize) -> Taps<'a> {
    let channel = batch.padded(case, kernel.channels[slot] as usize);
    let first_point = batch.margin - kernel.reach();
    Taps { values: &channel[first_point..], weights: kernel.weights(slot), step: kernel.dilation }
}

/// Fills `out` with the activation, along the lanes.
#[inline(always)]
pub(super) fn activate<S: Simd>(simd: S, taps: Taps, out: &mut [S::f32s]) {
    convolve(
        simd,
        taps,
        out.len(),
        #[inline(always)]
        |block, values| out[block] = values,
    );
}

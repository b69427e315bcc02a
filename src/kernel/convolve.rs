//! Dilated convolution, with the lanes along the series.

use fearless_simd::{Simd, prelude::*};

use crate::simd::nth;

/// One channel under a kernel of 7, 9 or 11 taps: output t is the sum of `weights[k] * values[t + k * step]`.
pub(crate) struct Taps<'a> {
    pub values: &'a [f32],
    pub weights: &'a [f32],
    pub step: usize,
}

/// Gives `visit` each of the first `count` vectors of the convolution, with its number. Using a vector at
/// once fills the time that the loads take. `visit` must be marked `#[inline(always)]`.
#[inline(always)]
pub(crate) fn convolve<S: Simd>(simd: S, taps: Taps, count: usize, visit: impl FnMut(usize, S::f32s)) {
    match taps.weights.len() {
        7 => unrolled::<S, 7>(simd, taps, count, visit),
        9 => unrolled::<S, 9>(simd, taps, count, visit),
        _ => unrolled::<S, 11>(simd, taps, count, visit),
    }
}

#[inline(always)]
fn unrolled<S: Simd, const TAPS: usize>(
    simd: S,
    taps: Taps,
    count: usize,
    mut visit: impl FnMut(usize, S::f32s),
) {
    let (mut shifted, mut weights) = ([taps.values; TAPS], [S::f32s::splat(simd, 0.0); TAPS]);
    for tap in 0..TAPS {
        shifted[tap] = &taps.values[tap * taps.step..][..count * S::f32s::LEN];
        weights[tap] = S::f32s::splat(simd, taps.weights[tap]);
    }
    for block in 0..count {
        // Two chains halve the wait for each multiply-add.
        let mut sums = [weights[0] * nth(simd, shifted[0], block), weights[1] * nth(simd, shifted[1], block)];
        for tap in 2..TAPS {
            sums[tap % 2] = weights[tap].mul_add(nth(simd, shifted[tap], block), sums[tap % 2]);
        }
        visit(block, sums[0] + sums[1]);
    }
}

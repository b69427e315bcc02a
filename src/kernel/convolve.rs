//! Dilated convolution, with the lanes along the series.

use fearless_simd::{Simd, prelude::*};

use crate::simd::nth;

/// One channel under a kernel of 6, 7, 9 or 11 taps: output t is the sum of
/// `weights[k] * values[t + k * step]`.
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
        6 => unrolled::<S, 6>(simd, taps, count, visit),
        7 => unrolled::<S, 7>(simd, taps, count, visit),
        9 => unrolled::<S, 9>(simd, taps, count, visit),
        _ => unrolled::<S, 11>(simd, taps, count, visit),
    }
}

/// [`convolve`] for a known number of taps, whose weights then stay in registers.
#[inline(always)]
fn unrolled<S: Simd, const TAPS: usize>(
    simd: S,
    taps: Taps,
    count: usize,
    mut visit: impl FnMut(usize, S::f32s),
) {
    // Each tap reads its own shifted slice, of a length that spares the loop below its bounds checks.
    let mut shifted = [taps.values; TAPS];
    let mut weights = [S::f32s::splat(simd, 0.0); TAPS];
    for tap in 0..TAPS {
        shifted[tap] = &taps.values[tap * taps.step..][..count * S::f32s::LEN];
        weights[tap] = S::f32s::splat(simd, taps.weights[tap]);
    }
    for block in 0..count {
        // Two chains halve the wait for each multiply-add.
        let even_taps = weights[0] * nth(simd, shifted[0], block);
        let odd_taps = weights[1] * nth(simd, shifted[1], block);
        let mut sums = [even_taps, odd_taps];
        for tap in 2..TAPS {
            let values = nth(simd, shifted[tap], block);
            let chain = tap % 2;
            sums[chain] = weights[tap].mul_add(values, sums[chain]);
        }
        visit(block, sums[0] + sums[1]);
    }
}

//! Dilated convolution, with the lanes along the series.

use fearless_simd::{Simd, prelude::*};

use crate::simd::load;

/// One channel under a kernel: output t is the sum of `weights[k] * values[t + k * step]`.
pub(crate) struct Taps<'a> {
    pub values: &'a [f32],
    pub weights: &'a [f32],
    pub step: usize,
}

/// Writes the convolution to `out`, or with `add` adds it. The kernel has 7, 9 or 11 taps.
#[inline(always)]
pub(crate) fn convolve<S: Simd>(simd: S, taps: Taps, add: bool, out: &mut [S::f32s]) {
    match taps.weights.len() {
        7 => unrolled::<S, 7>(simd, taps, add, out),
        9 => unrolled::<S, 9>(simd, taps, add, out),
        _ => unrolled::<S, 11>(simd, taps, add, out),
    }
}

#[inline(always)]
fn unrolled<S: Simd, const TAPS: usize>(simd: S, taps: Taps, add: bool, out: &mut [S::f32s]) {
    let points = out.len() * S::f32s::LEN;
    let (mut shifted, mut weights) = ([taps.values; TAPS], [S::f32s::splat(simd, 0.0); TAPS]);
    for tap in 0..TAPS {
        shifted[tap] = &taps.values[tap * taps.step..][..points];
        weights[tap] = S::f32s::splat(simd, taps.weights[tap]);
    }
    for (block, out) in out.iter_mut().enumerate() {
        let at = block * S::f32s::LEN;
        // Two chains halve the wait for each multiply-add.
        let mut sums = [
            weights[0] * load::<S, S::f32s>(simd, shifted[0], at),
            weights[1] * load::<S, S::f32s>(simd, shifted[1], at),
        ];
        for tap in 2..TAPS {
            sums[tap % 2] = weights[tap].mul_add(load::<S, S::f32s>(simd, shifted[tap], at), sums[tap % 2]);
        }
        *out = if add { *out + (sums[0] + sums[1]) } else { sums[0] + sums[1] };
    }
}

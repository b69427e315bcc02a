//! Quantiles of one series in each lane.

use fearless_simd::{Simd, prelude::*};

/// Sorts each lane by Batcher's merge exchange, whose comparisons do not depend on the values.
#[inline(always)]
pub(super) fn sort<S: Simd>(values: &mut [S::f32s]) {
    let (count, top) = (values.len(), values.len().next_power_of_two() / 2);
    let mut run = top;
    while run > 0 {
        let (mut span, mut first, mut gap) = (top, 0, run);
        loop {
            // Compare i with i + gap, for each i whose bit `run` is as in `first`.
            let mut i = first;
            while i + gap < count {
                let (a, b) = (values[i], values[i + gap]);
                (values[i], values[i + gap]) = (a.min(b), a.max(b));
                i = ((i | run) + 1) & !run | first;
            }
            if span == run {
                break;
            }
            (gap, span, first) = (span - run, span / 2, run);
        }
        run /= 2;
    }
}

/// Where a quantile lies among `count` sorted values: its two neighbours, and how far from the first.
#[inline(always)]
pub(super) fn locate(quantile: f64, count: usize) -> (usize, usize, f32) {
    let position = quantile * (count - 1) as f64;
    let below = position as usize;
    (below, (below + 1).min(count - 1), (position - below as f64) as f32)
}

//! Quantiles of one series in each lane.

use fearless_simd::{Simd, prelude::*};

/// Sorts each lane by Batcher's merge exchange, whose comparisons do not depend on the values.
#[inline(always)]
pub(super) fn sort<S: Simd>(values: &mut [S::f32s]) {
    let top_bit = values.len().next_power_of_two() / 2;
    let mut bit = top_bit;
    while bit > 0 {
        // Each round leaves every value no greater than the one `bit` places after it.
        let mut span = top_bit;
        let mut first = 0;
        let mut gap = bit;
        loop {
            exchange::<S>(values, bit, first, gap);
            if span == bit {
                break;
            }
            gap = span - bit;
            span /= 2;
            first = bit;
        }
        bit /= 2;
    }
}

/// Orders the values at i and i + `gap`, for each i whose `bit` is as in `first`.
#[inline(always)]
fn exchange<S: Simd>(values: &mut [S::f32s], bit: usize, first: usize, gap: usize) {
    let mut i = first;
    while i + gap < values.len() {
        let left = values[i];
        let right = values[i + gap];
        values[i] = left.min(right);
        values[i + gap] = left.max(right);
        // With `bit` set, the carry of the increment passes over it.
        let next = (i | bit) + 1;
        i = (next & !bit) | first;
    }
}

/// Where a quantile lies among sorted values.
pub(super) struct Position {
    /// The indices of its two neighbours.
    pub below: usize,
    pub above: usize,
    /// How far it is from the one below to the one above.
    pub fraction: f32,
}

/// The position of `quantile`, which is from 0 to 1, among `count` values.
#[inline(always)]
pub(super) fn locate(quantile: f64, count: usize) -> Position {
    let last = count - 1;
    let exact = quantile * last as f64;
    let below = exact as usize;
    Position { below, above: (below + 1).min(last), fraction: (exact - below as f64) as f32 }
}

//! The cell rules of DTW and its variants, which pay a squared difference on every step.

use fearless_simd::{Simd, prelude::*};

use super::rule::{Cell, Rule};

/// D = (x - y)² + min(diagonal, up, left).
#[derive(Clone, Copy)]
pub(super) struct Dtw;

impl<S: Simd, V: SimdFloat<S>> Rule<S, V> for Dtw {
    #[inline(always)]
    fn cell(self, c: Cell<V>) -> (V, V) {
        let difference = c.difference;
        let cost = difference.mul_add(difference, c.diagonal.min(c.left).min(c.up));
        (cost, cost)
    }
}

/// D = w(|i - j|) (x - y)² + min(diagonal, up, left), with w(k) = 1 / (1 + exp(-g (k - max(n, m) / 2))).
#[derive(Clone, Copy)]
pub(super) struct Wdtw {
    pub g: f64,
}

impl<S: Simd, V: SimdFloat<S>> Rule<S, V> for Wdtw {
    const WEIGHTS: bool = true;

    fn weight(self, warp: f64, longer: f64) -> f64 {
        (1.0 + (-self.g * (warp - longer / 2.0)).exp()).recip()
    }

    #[inline(always)]
    fn cell(self, c: Cell<V>) -> (V, V) {
        let difference = c.difference;
        let cost = (difference * difference).mul_add(c.weight, c.diagonal.min(c.left).min(c.up));
        (cost, cost)
    }
}

/// D = (x - y)² + min(diagonal, min(up, left) + penalty).
#[derive(Clone, Copy)]
pub(super) struct Adtw<T>(pub T);

impl<S: Simd, V: SimdFloat<S>> Rule<S, V> for Adtw<V::Element> {
    #[inline(always)]
    fn cell(self, c: Cell<V>) -> (V, V) {
        let difference = c.difference;
        let cost = difference.mul_add(difference, c.diagonal.min(c.left.min(c.up) + self.0));
        (cost, cost)
    }
}

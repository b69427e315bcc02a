//! Arithmetic in whole units of 16 bits, of which a vector holds twice as many as floats.
//!
//! Each lane has a unit of its own size. Points and their differences are signed. Costs are unsigned, and stop
//! at the largest value, which serves as infinity.

use fearless_simd::{Simd, prelude::*};

use super::arithmetic::Arithmetic;
use super::lanes::Lanes;

/// A number under 2^22 in size, added to this, is left rounded in the lowest bits of the sum.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// Two vectors of floats. As units, the first has the even lanes and the second the odd ones.
pub(crate) type Halves<S> = [<S as Simd>::f32s; 2];

/// The arithmetic of the edit distances. It has no products, which would not fit.
#[derive(Clone, Copy)]
pub(super) struct Units<S: Simd> {
    simd: S,
    /// How many units make 1.
    scales: Halves<S>,
}

impl<S: Simd> Units<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, scales: Halves<S>) -> Self {
        Self { simd, scales }
    }

    /// The nearest units to `values`, which must fit.
    #[inline(always)]
    pub(super) fn round(self, values: Halves<S>) -> S::u16s {
        let even = values[0].mul_add(self.scales[0], ROUNDER);
        let odd = values[1].mul_add(self.scales[1], ROUNDER);
        pack::<S>(even, odd)
    }

    /// What these costs are worth.
    #[inline(always)]
    pub(super) fn values(self, costs: S::u16s) -> Halves<S> {
        let pairs: S::u32s = costs.bitcast();
        let even: S::f32s = (pairs & 0xffff).to_float();
        let odd: S::f32s = (pairs >> 16).to_float();
        [even / self.scales[0], odd / self.scales[1]]
    }
}

/// The lowest 16 bits of each number.
#[inline(always)]
fn pack<S: Simd>(even: S::f32s, odd: S::f32s) -> S::u16s {
    let pairs: S::u32s = (even.to_bits() & 0xffff) | (odd.to_bits() << 16);
    pairs.bitcast()
}

impl<S: Simd> Arithmetic for Units<S> {
    type Value = S::u16s;

    #[inline(always)]
    fn constant(self, value: f64) -> S::u16s {
        let even = (self.scales[0] * value as f32).min(f32::from(u16::MAX));
        let odd = (self.scales[1] * value as f32).min(f32::from(u16::MAX));
        pack::<S>(even + ROUNDER, odd + ROUNDER)
    }

    #[inline(always)]
    fn add(self, a: S::u16s, b: S::u16s) -> S::u16s {
        a.saturating_add(b)
    }

    /// Vectors wrap around, so the difference of two points is signed as they are.
    #[inline(always)]
    fn subtract(self, a: S::u16s, b: S::u16s) -> S::u16s {
        a - b
    }

    fn multiply(self, _a: S::u16s, _b: S::u16s) -> S::u16s {
        unreachable!("the DTW family is walked in floats")
    }

    fn multiply_add(self, a: S::u16s, b: S::u16s, c: S::u16s) -> S::u16s {
        self.add(self.multiply(a, b), c)
    }

    #[inline(always)]
    fn min(self, a: S::u16s, b: S::u16s) -> S::u16s {
        a.min(b)
    }

    #[inline(always)]
    fn abs(self, a: S::u16s) -> S::u16s {
        a.cast_signed().unsigned_abs()
    }
}

impl<S: Simd> Lanes<S> for Units<S> {
    const LARGEST: f64 = f32::MAX as f64;

    #[inline(always)]
    fn simd(self) -> S {
        self.simd
    }

    #[inline(always)]
    fn infinity(self) -> S::u16s {
        S::u16s::splat(self.simd, u16::MAX)
    }
}

//! What a table needs of the vectors that it is filled with, and vectors of floats.

use fearless_simd::{Simd, prelude::*};

use super::arithmetic::Arithmetic;
use crate::simd::{Float, splat};

/// Arithmetic on vectors that have a different pair of series in each lane.
pub(super) trait Lanes<S: Simd>: Arithmetic<Value: SimdBase<S>> {
    /// The largest constant that is not infinite.
    const LARGEST: f64;

    fn simd(self) -> S;

    /// A cost above all others, which no addition changes.
    fn infinity(self) -> Self::Value;

    #[inline(always)]
    fn zero(self) -> Self::Value {
        Self::Value::splat(self.simd(), Default::default())
    }
}

/// Arithmetic on the widest vectors of `T`.
#[derive(Clone, Copy)]
pub(super) struct FloatLanes<S, T> {
    simd: S,
    /// 1, hidden from the compiler. AMD's CPUs add and multiply in different units. Writing some sums as
    /// multiply-adds by this keeps both busy, for the same result 10 to 20% sooner.
    one: T,
}

impl<S: Simd, T: Float> FloatLanes<S, T> {
    pub(super) fn new(simd: S) -> Self {
        Self { simd, one: std::hint::black_box(T::from_f64(1.0)) }
    }

    #[inline(always)]
    fn ones(self) -> T::Lanes<S> {
        T::Lanes::<S>::splat(self.simd, self.one)
    }
}

impl<S: Simd, T: Float> Arithmetic for FloatLanes<S, T> {
    type Value = T::Lanes<S>;

    #[inline(always)]
    fn constant(self, value: f64) -> Self::Value {
        splat::<S, T>(self.simd, value)
    }

    #[inline(always)]
    fn add(self, a: Self::Value, b: Self::Value) -> Self::Value {
        a + b
    }

    #[inline(always)]
    fn subtract(self, a: Self::Value, b: Self::Value) -> Self::Value {
        a - b
    }

    #[inline(always)]
    fn multiply(self, a: Self::Value, b: Self::Value) -> Self::Value {
        a * b
    }

    #[inline(always)]
    fn multiply_add(self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value {
        a.mul_add(b, c)
    }

    #[inline(always)]
    fn min(self, a: Self::Value, b: Self::Value) -> Self::Value {
        a.min(b)
    }

    #[inline(always)]
    fn abs(self, a: Self::Value) -> Self::Value {
        a.abs()
    }

    #[inline(always)]
    fn balanced_add(self, a: Self::Value, b: Self::Value) -> Self::Value {
        self.ones().mul_add(a, b)
    }

    #[inline(always)]
    fn balanced_subtract(self, a: Self::Value, b: Self::Value) -> Self::Value {
        self.ones().mul_sub(a, b)
    }
}

impl<S: Simd, T: Float> Lanes<S> for FloatLanes<S, T> {
    const LARGEST: f64 = T::LARGEST;

    #[inline(always)]
    fn simd(self) -> S {
        self.simd
    }

    #[inline(always)]
    fn infinity(self) -> Self::Value {
        self.constant(f64::INFINITY)
    }
}

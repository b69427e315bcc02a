//! The operations that a cell rule may use, and their form for vectors of floats.

use fearless_simd::{Simd, prelude::*};

use crate::simd::{Float, splat};

/// A way to compute with points and costs.
///
/// A rule can neither compare nor branch, so a value need not be a number: it may be a vector, or the name of
/// a variable in code that is being generated.
pub(super) trait Arithmetic: Copy {
    type Value: Copy;

    fn constant(self, value: f64) -> Self::Value;
    fn add(self, a: Self::Value, b: Self::Value) -> Self::Value;
    fn subtract(self, a: Self::Value, b: Self::Value) -> Self::Value;
    fn multiply(self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// a b + c.
    fn multiply_add(self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value;
    fn min(self, a: Self::Value, b: Self::Value) -> Self::Value;
    fn abs(self, a: Self::Value) -> Self::Value;

    /// The same value as [`add`](Self::add). A rule that is nearly all additions marks some of them so, and
    /// an implementation may give those to a part of the processor that would be idle.
    #[inline(always)]
    fn balanced_add(self, a: Self::Value, b: Self::Value) -> Self::Value {
        self.add(a, b)
    }

    /// The same value as [`subtract`](Self::subtract); see [`balanced_add`](Self::balanced_add).
    #[inline(always)]
    fn balanced_subtract(self, a: Self::Value, b: Self::Value) -> Self::Value {
        self.subtract(a, b)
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

/// One number at a time.
#[derive(Clone, Copy)]
pub(super) struct Scalar;

impl Arithmetic for Scalar {
    type Value = f64;

    #[inline(always)]
    fn constant(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn add(self, a: f64, b: f64) -> f64 {
        a + b
    }

    #[inline(always)]
    fn subtract(self, a: f64, b: f64) -> f64 {
        a - b
    }

    #[inline(always)]
    fn multiply(self, a: f64, b: f64) -> f64 {
        a * b
    }

    #[inline(always)]
    fn multiply_add(self, a: f64, b: f64, c: f64) -> f64 {
        a * b + c
    }

    #[inline(always)]
    fn min(self, a: f64, b: f64) -> f64 {
        if a < b { a } else { b }
    }

    #[inline(always)]
    fn abs(self, a: f64) -> f64 {
        a.abs()
    }
}

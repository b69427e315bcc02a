//! The operations that a cell rule may use, and their form for plain numbers.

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

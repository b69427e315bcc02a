//! Arithmetic for the cells at a band's edge, one of whose neighbours is outside it.

use super::arithmetic::Arithmetic;

/// The same arithmetic, with `None` for an infinite cost. The compiler can see that, and leaves out every
/// operation on it.
#[derive(Clone, Copy)]
pub(super) struct WithInfinity<A>(pub A);

impl<A: Arithmetic> Arithmetic for WithInfinity<A> {
    type Value = Option<A::Value>;

    #[inline(always)]
    fn constant(self, value: f64) -> Self::Value {
        Some(self.0.constant(value))
    }

    #[inline(always)]
    fn add(self, a: Self::Value, b: Self::Value) -> Self::Value {
        Some(self.0.add(a?, b?))
    }

    #[inline(always)]
    fn subtract(self, a: Self::Value, b: Self::Value) -> Self::Value {
        Some(self.0.subtract(a?, b?))
    }

    #[inline(always)]
    fn multiply(self, a: Self::Value, b: Self::Value) -> Self::Value {
        Some(self.0.multiply(a?, b?))
    }

    #[inline(always)]
    fn multiply_add(self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value {
        Some(self.0.multiply_add(a?, b?, c?))
    }

    #[inline(always)]
    fn min(self, a: Self::Value, b: Self::Value) -> Self::Value {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.0.min(a, b)),
            (only, None) | (None, only) => only,
        }
    }

    #[inline(always)]
    fn abs(self, a: Self::Value) -> Self::Value {
        Some(self.0.abs(a?))
    }

    #[inline(always)]
    fn balanced_add(self, a: Self::Value, b: Self::Value) -> Self::Value {
        Some(self.0.balanced_add(a?, b?))
    }

    #[inline(always)]
    fn balanced_subtract(self, a: Self::Value, b: Self::Value) -> Self::Value {
        Some(self.0.balanced_subtract(a?, b?))
    }
}

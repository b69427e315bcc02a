//! The cell rules of the edit distances, which either match two points or pay to skip one.

use fearless_simd::{Simd, prelude::*};

use super::rule::{Cell, Rule};

#[inline(always)]
fn cheapest<S: Simd, V: SimdFloat<S>>(c: &Cell<V>, matched: V) -> V {
    (c.diagonal + matched).min(c.left + c.y_gap).min(c.up + c.x_gap)
}

/// A match costs |x - y|, and a skip the distance to the constant g.
#[derive(Clone, Copy)]
pub(super) struct Erp<T>(pub T);

impl<S: Simd, V: SimdFloat<S>> Rule<S, V> for Erp<V::Element> {
    const BORDERS: bool = true;
    const GAPS: bool = true;

    #[inline(always)]
    fn gap(self, _before: V, point: V) -> V {
        (point - self.0).abs()
    }

    #[inline(always)]
    fn cell(self, c: Cell<V>) -> (V, V) {
        let cost = cheapest(&c, c.difference.abs());
        (cost, cost)
    }
}

/// With a(i, j) = |x_i - y_j|, a match costs a(i, j) + a(i - 1, j - 1) + 2 nu |i - j|, and a skip the step
/// from the point before plus nu + lambda. Each cell hands on its cost plus its own a.
#[derive(Clone, Copy)]
pub(super) struct Twe<T> {
    pub nu: f64,
    pub deletion: T,
}

impl<S: Simd, V: SimdFloat<S>> Rule<S, V> for Twe<V::Element> {
    const CARRIES: bool = true;
    const GAPS: bool = true;
    const WEIGHTS: bool = true;

    #[inline(always)]
    fn gap(self, before: V, point: V) -> V {
        (point - before).abs() + self.deletion
    }

    fn weight(self, warp: f64, _longer: f64) -> f64 {
        2.0 * self.nu * warp
    }

    #[inline(always)]
    fn cell(self, c: Cell<V>) -> (V, V) {
        let a = c.difference.abs();
        let cost = cheapest(&c, a + c.weight);
        (cost, c.one.mul_add(a, cost))
    }
}

/// MSM, holding 2c, with no comparison in it.
///
/// A skip along x costs c plus the distance from x_i to the interval between x_(i-1) and y_j, which is
/// (|x_i - x_(i-1)| + a(i, j) - a(i - 1, j)) / 2. In terms of F = 2D - a the a's of a skip cancel, leaving
/// TWE's cell with nu = 0 and lambda = 2c. The distance is (F + a) / 2 at the last cell.
#[derive(Clone, Copy)]
pub(super) struct Msm<T>(pub T);

impl<S: Simd, V: SimdFloat<S>> Rule<S, V> for Msm<V::Element> {
    const RESULT_IS_CARRIED: bool = true;
    const COST_PER_DISTANCE: f64 = 2.0;
    const CARRIES: bool = true;
    const GAPS: bool = true;

    #[inline(always)]
    fn gap(self, before: V, point: V) -> V {
        (point - before).abs() + self.0
    }

    #[inline(always)]
    fn cell(self, c: Cell<V>) -> (V, V) {
        let a = c.difference.abs();
        let cost = cheapest(&c, a);
        (cost, c.one.mul_add(a, cost))
    }
}

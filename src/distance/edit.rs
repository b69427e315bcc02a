//! The cell rules of the edit distances, which either match two points or pay to skip one.

use super::arithmetic::Arithmetic;
use super::rule::{Cell, Outcome, Rule};
use super::scale::WeightScale;

/// a(i, j) = |x_i - y_j|.
#[inline(always)]
fn mismatch<A: Arithmetic>(math: A, cell: &Cell<A::Value>) -> A::Value {
    math.abs(math.balanced_subtract(cell.x, cell.y))
}

/// The cost of the best of a match, a skip along y and a skip along x.
#[inline(always)]
fn cheapest_edit<A: Arithmetic>(math: A, cell: &Cell<A::Value>, match_cost: A::Value) -> A::Value {
    let matched = math.add(cell.diagonal, match_cost);
    let skipped_y = math.add(cell.left, cell.y_gap);
    let matched_or_skipped_y = math.min(matched, skipped_y);
    let skipped_x = math.add(cell.up, cell.x_gap);
    math.min(matched_or_skipped_y, skipped_x)
}

/// A match costs |x - y|, and a skip the distance to the constant g.
#[derive(Clone, Copy)]
pub(super) struct Erp {
    pub g: f64,
}

impl Rule for Erp {
    const BORDERS: bool = true;
    const GAPS: bool = true;

    #[inline(always)]
    fn gap<A: Arithmetic>(self, math: A, _before: A::Value, point: A::Value) -> A::Value {
        math.abs(math.subtract(point, math.constant(self.g)))
    }

    #[inline(always)]
    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value> {
        let mismatch = mismatch(math, &cell);
        Outcome::plain(cheapest_edit(math, &cell, mismatch))
    }
}

/// With a(i, j) = |x_i - y_j|, a match costs a(i, j) + a(i - 1, j - 1) + 2 nu |i - j|, and a skip the step
/// from the point before plus nu + lambda. Each cell carries its cost plus its own a.
#[derive(Clone, Copy)]
pub(super) struct Twe {
    pub nu: f64,
    pub lmbda: f64,
}

impl Rule for Twe {
    const CARRIES: bool = true;
    const GAPS: bool = true;
    const WEIGHTS: bool = true;

    #[inline(always)]
    fn gap<A: Arithmetic>(self, math: A, before: A::Value, point: A::Value) -> A::Value {
        let step = math.abs(math.subtract(point, before));
        math.add(step, math.constant(self.nu + self.lmbda))
    }

    fn weight(self, warp: f64, _longer: f64, _scale: WeightScale) -> f64 {
        2.0 * self.nu * warp
    }

    #[inline(always)]
    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value> {
        // Subtracting x lets the compiler negate it outside the hot loop, which frees a register under AVX2.
        // The other rules are no faster for it, and MSM is slower in a narrow band.
        let mismatch = math.abs(math.balanced_subtract(cell.y, cell.x));
        let match_cost = math.add(mismatch, cell.weight);
        let cost = cheapest_edit(math, &cell, match_cost);
        Outcome { cost, carry: math.balanced_add(mismatch, cost) }
    }
}

/// MSM, with no comparison in it.
///
/// A skip along x costs c plus the distance from x_i to the interval between x_(i-1) and y_j, which is
/// (|x_i - x_(i-1)| + a(i, j) - a(i - 1, j)) / 2. In terms of F = 2D - a the a's of a skip cancel, leaving
/// TWE's cell with nu = 0 and lambda = 2c. The distance is (F + a) / 2 at the last cell.
#[derive(Clone, Copy)]
pub(super) struct Msm {
    pub c: f64,
}

impl Rule for Msm {
    const CARRIES: bool = true;
    const GAPS: bool = true;
    const RESULT_IS_CARRIED: bool = true;
    const COST_PER_DISTANCE: f64 = 2.0;

    #[inline(always)]
    fn gap<A: Arithmetic>(self, math: A, before: A::Value, point: A::Value) -> A::Value {
        let step = math.abs(math.subtract(point, before));
        math.add(step, math.constant(2.0 * self.c))
    }

    #[inline(always)]
    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value> {
        let mismatch = mismatch(math, &cell);
        let cost = cheapest_edit(math, &cell, mismatch);
        Outcome { cost, carry: math.balanced_add(mismatch, cost) }
    }
}

//! What the walker needs to know of an elastic distance.

use fearless_simd::{Simd, prelude::*};

/// What a rule sees of cell (i, j).
pub(super) struct Cell<V> {
    /// x_i - y_j.
    pub difference: V,
    /// One. The edit rules are nearly all additions, and AMD's CPUs add and multiply in different units.
    /// Writing some sums as multiply-adds by this keeps both busy, for the same result 10 to 20% sooner.
    pub one: V,
    /// [`Rule::gap`] of x and of y.
    pub x_gap: V,
    pub y_gap: V,
    /// [`Rule::weight`] of |i - j|.
    pub weight: V,
    /// What cell (i - 1, j - 1) handed on.
    pub diagonal: V,
    /// The costs of cells (i - 1, j) and (i, j - 1).
    pub up: V,
    pub left: V,
}

/// One elastic distance. No step may lower a cost.
pub(super) trait Rule<S: Simd, V: SimdFloat<S>>: Copy {
    /// Whether a cell hands its diagonal successor something other than its own cost.
    const CARRIES: bool = false;
    /// Whether the borders are running sums of the gaps instead of infinite.
    const BORDERS: bool = false;
    const GAPS: bool = false;
    const WEIGHTS: bool = false;
    /// The distance is the last cell's cost, or what that cell hands on, over `COST_PER_DISTANCE`.
    const RESULT_IS_CARRIED: bool = false;
    const COST_PER_DISTANCE: f64 = 1.0;

    /// The cost of a step along one series alone. The point before the first is 0.
    #[inline(always)]
    fn gap(self, _before: V, point: V) -> V {
        point
    }

    /// The term that depends on |i - j| and the longer length alone.
    fn weight(self, _warp: f64, _longer: f64) -> f64 {
        0.0
    }

    /// The cost of cell (i, j), and what to hand to (i + 1, j + 1).
    fn cell(self, cell: Cell<V>) -> (V, V);
}

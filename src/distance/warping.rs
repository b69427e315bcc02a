//! The cell rules of DTW and its variants, which pay a squared difference on every step.

use super::arithmetic::Arithmetic;
use super::rule::{Cell, Outcome, Rule};
use super::scale::WeightScale;

/// The least of a cell's three neighbours. The one above was computed last, so it is taken last.
#[inline(always)]
fn cheapest_neighbour<A: Arithmetic>(math: A, cell: &Cell<A::Value>) -> A::Value {
    let diagonal_or_left = math.min(cell.diagonal, cell.left);
    math.min(diagonal_or_left, cell.up)
}

/// D = (x - y)² + min(diagonal, up, left).
#[derive(Clone, Copy)]
pub(super) struct Dtw;

impl Rule for Dtw {
    #[inline(always)]
    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value> {
        let difference = math.subtract(cell.x, cell.y);
        let cheapest = cheapest_neighbour(math, &cell);
        Outcome::plain(math.multiply_add(difference, difference, cheapest))
    }
}

/// D = w(|i - j|) (x - y)² + min(diagonal, up, left), with w(k) = 1 / (1 + exp(-g (k - max(n, m) / 2))).
#[derive(Clone, Copy)]
pub(super) struct Wdtw {
    pub g: f64,
    /// Whether the weights, and so the distance, are divided by a [`WeightScale`].
    pub rescaled: bool,
}

impl Rule for Wdtw {
    const WEIGHTS: bool = true;

    fn weight_scale(self, n: usize, m: usize) -> WeightScale {
        if self.rescaled { WeightScale::new(self.g, n, m) } else { WeightScale::ONE }
    }

    fn weight(self, warp: f64, longer: f64, scale: WeightScale) -> f64 {
        scale.weight(self.g, warp, longer)
    }

    #[inline(always)]
    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value> {
        let difference = math.subtract(cell.x, cell.y);
        let square = math.multiply(difference, difference);
        let cheapest = cheapest_neighbour(math, &cell);
        Outcome::plain(math.multiply_add(square, cell.weight, cheapest))
    }
}

/// D = (x - y)² + min(diagonal, min(up, left) + penalty).
#[derive(Clone, Copy)]
pub(super) struct Adtw {
    pub warp_penalty: f64,
}

impl Rule for Adtw {
    #[inline(always)]
    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value> {
        let difference = math.subtract(cell.x, cell.y);
        let left_or_up = math.min(cell.left, cell.up);
        let warped = math.add(left_or_up, math.constant(self.warp_penalty));
        let cheapest = math.min(cell.diagonal, warped);
        Outcome::plain(math.multiply_add(difference, difference, cheapest))
    }
}

/// Any of the rules above, whose every step also pays for the channels that follow its path.
#[derive(Clone, Copy)]
pub(super) struct Leading<R>(pub R);

impl<R: Rule> Rule for Leading<R> {
    const WEIGHTS: bool = R::WEIGHTS;
    const FOLLOWERS: bool = true;

    fn weight_scale(self, n: usize, m: usize) -> WeightScale {
        self.0.weight_scale(n, m)
    }

    fn weight(self, warp: f64, longer: f64, scale: WeightScale) -> f64 {
        self.0.weight(warp, longer, scale)
    }

    #[inline(always)]
    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value> {
        let extra = if R::WEIGHTS { math.multiply(cell.followers, cell.weight) } else { cell.followers };
        Outcome::plain(math.add(self.0.cell(math, cell).cost, extra))
    }
}

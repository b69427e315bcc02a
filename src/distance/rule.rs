//! What the walker needs to know of an elastic distance.

use super::arithmetic::Arithmetic;
use super::scale::WeightScale;

/// What a rule sees of cell (i, j).
pub(super) struct Cell<V> {
    /// Point i of x.
    pub x: V,
    /// Point j of y.
    pub y: V,
    /// [`Rule::gap`] at point i of x.
    pub x_gap: V,
    /// [`Rule::gap`] at point j of y.
    pub y_gap: V,
    /// [`Rule::weight`] of |i - j|.
    pub weight: V,
    /// The summed squared differences of any channels that follow this one's path.
    pub followers: V,
    /// The carry of cell (i - 1, j - 1).
    pub diagonal: V,
    /// The cost of cell (i - 1, j).
    pub up: V,
    /// The cost of cell (i, j - 1).
    pub left: V,
}

/// What a rule makes of cell (i, j).
#[derive(Clone, Copy)]
pub(super) struct Outcome<V> {
    /// What cells (i + 1, j) and (i, j + 1) see.
    pub cost: V,
    /// What cell (i + 1, j + 1) sees.
    pub carry: V,
}

impl<V: Copy> Outcome<V> {
    /// A cell whose carry is its cost.
    #[inline(always)]
    pub(super) fn plain(cost: V) -> Self {
        Self { cost, carry: cost }
    }
}

/// One elastic distance. No step may lower a cost.
pub(super) trait Rule: Copy {
    /// Whether a cell's carry can differ from its cost.
    const CARRIES: bool = false;
    /// Whether row 0 and column 0 are running sums of the gaps instead of infinite.
    const BORDERS: bool = false;
    /// Whether a cell reads its gaps.
    const GAPS: bool = false;
    /// Whether a cell reads its weight.
    const WEIGHTS: bool = false;
    /// Whether a cell reads its followers.
    const FOLLOWERS: bool = false;
    /// Whether the distance comes from the last cell's carry instead of its cost.
    const RESULT_IS_CARRIED: bool = false;
    /// What that is divided by, to give the distance.
    const COST_PER_DISTANCE: f64 = 1.0;

    /// The cost of a step to `point` along one series alone. The point before the first is 0.
    #[inline(always)]
    fn gap<A: Arithmetic>(self, _math: A, _before: A::Value, point: A::Value) -> A::Value {
        point
    }

    /// The scale of the weights for series of lengths `n` and `m`.
    fn weight_scale(self, _n: usize, _m: usize) -> WeightScale {
        WeightScale::ONE
    }

    /// The term that depends only on the warp |i - j| and the longer length, divided by `scale`.
    fn weight(self, _warp: f64, _longer: f64, _scale: WeightScale) -> f64 {
        0.0
    }

    fn cell<A: Arithmetic>(self, math: A, cell: Cell<A::Value>) -> Outcome<A::Value>;
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis, aview1};

    use super::super::arithmetic::Scalar;
    use super::super::edit::{Erp, Msm, Twe};
    use super::super::warping::{Adtw, Dtw, Wdtw};
    use super::*;
    use crate::{Metric, Window, distance};

    fn gaps(rule: impl Rule, series: &[f64]) -> Vec<f64> {
        let mut gaps = Vec::new();
        let mut before = 0.0;
        for &point in series {
            gaps.push(rule.gap(Scalar, before, point));
            before = point;
        }
        gaps
    }

    /// The distance by the whole table, cell after cell.
    fn scalar_distance<R: Rule>(rule: R, x: &[f64], y: &[f64]) -> f64 {
        let x_gaps = gaps(rule, x);
        let y_gaps = gaps(rule, y);
        let longer = x.len().max(y.len()) as f64;
        let mut table = Array2::from_elem((x.len() + 1, y.len() + 1), Outcome::plain(f64::INFINITY));
        table[(0, 0)] = Outcome::plain(0.0);
        if R::BORDERS {
            for i in 1..=x.len() {
                table[(i, 0)] = Outcome::plain(x_gaps[..i].iter().sum());
            }
            for j in 1..=y.len() {
                table[(0, j)] = Outcome::plain(y_gaps[..j].iter().sum());
            }
        }
        for i in 1..=x.len() {
            for j in 1..=y.len() {
                let cell = Cell {
                    x: x[i - 1],
                    y: y[j - 1],
                    x_gap: x_gaps[i - 1],
                    y_gap: y_gaps[j - 1],
                    weight: rule.weight(i.abs_diff(j) as f64, longer, WeightScale::ONE),
                    followers: 0.0,
                    diagonal: table[(i - 1, j - 1)].carry,
                    up: table[(i - 1, j)].cost,
                    left: table[(i, j - 1)].cost,
                };
                table[(i, j)] = rule.cell(Scalar, cell);
            }
        }
        let last = table[(x.len(), y.len())];
        let result = if R::RESULT_IS_CARRIED { last.carry } else { last.cost };
        result / R::COST_PER_DISTANCE
    }

    fn check(rule: impl Rule, metric: Metric) {
        let x = [0.3, -1.2, 2.5, 2.4, 0.0, -0.7, 1.1];
        let y = [1.0, 0.2, -1.5, 2.0, 0.9];
        let found = scalar_distance(rule, &x, &y);
        let x_case = aview1(&x).insert_axis(Axis(0));
        let y_case = aview1(&y).insert_axis(Axis(0));
        let expected = distance(x_case, y_case, metric, Window::Full).unwrap();
        assert!((found - expected).abs() <= 1e-12 * expected, "{metric:?}: {found} for {expected}");
    }

    #[test]
    fn every_rule_runs_on_plain_numbers() {
        check(Dtw, Metric::Dtw);
        check(Wdtw { g: 0.3, rescaled: false }, Metric::Wdtw { g: 0.3 });
        check(Adtw { warp_penalty: 0.4 }, Metric::Adtw { warp_penalty: 0.4 });
        check(Erp { g: 0.5 }, Metric::Erp { g: 0.5 });
        check(Twe { nu: 0.1, lmbda: 0.6 }, Metric::Twe { nu: 0.1, lmbda: 0.6 });
        check(Msm { c: 0.2 }, Metric::Msm { c: 0.2 });
    }
}

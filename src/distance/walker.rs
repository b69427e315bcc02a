//! The one dynamic programme behind all elastic distances.
//!
//! Each distance fills a table D with D(i, j) = min(diagonal + match, up + gap, left + gap). A cell needs
//! its left neighbour, so a single table cannot be vectorised along a row. Instead each lane holds a
//! different pair of series, and all lanes take the same steps.
//!
//! Only one row of D is kept. The walker advances it a strip of rows at a time, column by column: the cells
//! of a column stay in registers, and the rows give the CPU independent chains to overlap. Where the band's
//! edge crosses a strip, the cells outside are set to infinity; the columns between run with no test.
//!
//! Lanes may differ in the length of y. They then walk the union of their bands, a fence of infinities
//! keeps each lane within its own, and each reads its result from its own last column.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::edit::{Erp, Msm, Twe};
use super::warping::{Adtw, Dtw, Wdtw};
use super::{Metric, Window};
use crate::simd::{Float, splat};

/// What a rule sees of cell (i, j).
pub(super) struct Cell<V> {
    /// x_i - y_j.
    pub difference: V,
    /// One. The edit rules are nearly all additions, and AMD's CPUs add and multiply in different units. Writing
    /// some sums as multiply-adds by this keeps both busy, for the same result 10 to 20% sooner.
    pub one: V,
    /// [`Rule::gap`] of x and of y.
    pub x_gap: V,
    pub y_gap: V,
    /// [`Rule::weight`] of |i - j|.
    pub weight: V,
    /// What cell (i - 1, j - 1) handed on.
    pub diagonal: V,
    /// D(i - 1, j) and D(i, j - 1).
    pub up: V,
    pub left: V,
}

/// One elastic distance.
pub(super) trait Rule<S: Simd, V: SimdFloat<S>>: Copy {
    /// Whether a cell hands its diagonal successor something other than its own cost.
    const CARRIES: bool = false;
    /// Whether the borders are running sums of the gaps instead of infinite.
    const BORDERS: bool = false;
    const GAPS: bool = false;
    const WEIGHTS: bool = false;

    /// The cost of a step along one series alone. The point before the first is 0.
    #[inline(always)]
    fn gap(self, _before: V, point: V) -> V {
        point
    }

    /// The term that depends on |i - j| and the longer length alone.
    fn weight(self, _warp: f64, _longer: f64) -> f64 {
        0.0
    }

    /// D(i, j), and what to hand to (i + 1, j + 1).
    fn cell(self, cell: Cell<V>) -> (V, V);

    /// The distance, from what [`Self::cell`] gave for the last cell.
    #[inline(always)]
    fn result(self, cost: V, _carry: V) -> V {
        cost
    }
}

/// Computes one elastic distance for a pair of series in each lane, reusing its buffers between calls.
pub(crate) struct Walker<S: Simd, T: Float> {
    simd: S,
    metric: Metric,
    window: Window,
    /// The length of x, and of y in each lane, that the band and the tables were made for.
    shape: (usize, Vec<usize>),
    /// 1, hidden from the compiler. See [`Cell::one`].
    one: f64,
    below: usize,
    above: usize,
    /// Indexed by j - i + `below`. There are no fences when all lanes share one band.
    weights: Vec<T::Lanes<S>>,
    fences: Vec<T::Lanes<S>>,
    /// Indexed by j.
    y_gaps: Vec<T::Lanes<S>>,
    costs: Vec<T::Lanes<S>>,
    carries: Vec<T::Lanes<S>>,
}

/// A strip's cells in the column last walked.
struct Strip<V, const ROWS: usize> {
    first_row: usize,
    x: [V; ROWS],
    x_gaps: [V; ROWS],
    lefts: [V; ROWS],
    diagonals: [V; ROWS],
}

impl<S: Simd, T: Float> Walker<S, T> {
    pub(crate) fn new(simd: S, metric: Metric, window: Window) -> Self {
        let (shape, weights, fences, y_gaps, costs, carries) = Default::default();
        Self {
            simd,
            metric,
            window,
            shape,
            one: std::hint::black_box(1.0),
            below: 0,
            above: 0,
            weights,
            fences,
            y_gaps,
            costs,
            carries,
        }
    }

    /// The distance from x to y in each lane. Lane l of y ends at `lengths[l]`; lanes past `lengths` are as
    /// long as the last one given.
    #[inline(never)]
    pub(crate) fn walk(&mut self, x: &[T::Lanes<S>], y: &[T::Lanes<S>], lengths: &[usize]) -> T::Lanes<S> {
        match self.metric {
            Metric::Euclidean => unreachable!("the Euclidean distance needs no alignment"),
            Metric::Dtw => self.follow(Dtw, x, y, lengths),
            Metric::Wdtw { g } => self.follow(Wdtw { g }, x, y, lengths),
            Metric::Adtw { warp_penalty } => self.follow(Adtw(T::from_f64(warp_penalty)), x, y, lengths),
            Metric::Erp { g } => self.follow(Erp(T::from_f64(g)), x, y, lengths),
            Metric::Twe { nu, lmbda } => {
                self.follow(Twe { nu, deletion: T::from_f64(nu + lmbda) }, x, y, lengths)
            }
            Metric::Msm { c } => self.follow(Msm(T::from_f64(2.0 * c)), x, y, lengths),
        }
    }

    #[inline(never)]
    fn follow<R>(&mut self, rule: R, x: &[T::Lanes<S>], y: &[T::Lanes<S>], lengths: &[usize]) -> T::Lanes<S>
    where
        R: Rule<S, T::Lanes<S>>,
    {
        if self.shape.0 != x.len() || self.shape.1 != lengths {
            let weight = |warp: usize, longer: usize| rule.weight(warp as f64, longer as f64);
            self.reshape(x.len(), lengths, R::WEIGHTS.then_some(&weight));
        }
        if self.fences.is_empty() {
            self.simd.vectorize(
                #[inline(always)]
                || self.table::<R, false>(rule, x, y),
            )
        } else {
            self.simd.vectorize(
                #[inline(always)]
                || self.table::<R, true>(rule, x, y),
            )
        }
    }

    fn reshape(&mut self, n: usize, lengths: &[usize], weight: Option<&dyn Fn(usize, usize) -> f64>) {
        let reaches: Vec<_> = lengths.iter().map(|&m| self.window.reach(n, m)).collect();
        let (below, above) =
            reaches.iter().fold((0, 0), |most, reach| (reach.0.max(most.0), reach.1.max(most.1)));
        let (zero, infinity) = (splat::<S, T>(self.simd, 0.0), T::from_f64(f64::INFINITY));
        self.weights.clear();
        if let Some(weight) = weight {
            self.weights.resize(below + above + 1, zero);
            for (index, lanes) in self.weights.iter_mut().enumerate() {
                let mut last = (0, T::default());
                for (lane, out) in lanes.as_mut_slice().iter_mut().enumerate() {
                    let longer = n.max(lengths[lane.min(lengths.len() - 1)]);
                    if longer != last.0 {
                        last = (longer, T::from_f64(weight(index.abs_diff(below), longer)));
                    }
                    *out = last.1;
                }
            }
        }
        self.fences.clear();
        if reaches.iter().zip(lengths).any(|(reach, &m)| reach.0 < below || reach.1 < above.min(m)) {
            self.fences.resize(below + above + 1, zero);
            for (lane, reach) in reaches.iter().enumerate() {
                let outside = (0..below - reach.0).chain(below + reach.1 + 1..=below + above);
                outside.for_each(|index| self.fences[index][lane] = infinity);
            }
        }
        (self.shape, self.below, self.above) = ((n, lengths.to_vec()), below, above);
    }

    #[inline(always)]
    fn table<R, const FENCED: bool>(&mut self, rule: R, x: &[T::Lanes<S>], y: &[T::Lanes<S>]) -> T::Lanes<S>
    where
        R: Rule<S, T::Lanes<S>>,
    {
        let (zero, infinity) = (splat::<S, T>(self.simd, 0.0), splat::<S, T>(self.simd, f64::INFINITY));
        for row in [&mut self.costs, &mut self.carries].into_iter().take(1 + usize::from(R::CARRIES)) {
            row.resize(y.len() + 1, infinity);
            row.fill(infinity);
            row[0] = zero;
        }
        if R::GAPS {
            self.y_gaps.resize(y.len(), zero);
            let mut before = zero;
            for (gap, &point) in self.y_gaps.iter_mut().zip(y) {
                (*gap, before) = (rule.gap(before, point), point);
            }
        }
        if R::BORDERS {
            for j in 1..=self.above.min(y.len()) {
                self.costs[j] = self.fenced::<FENCED>(self.costs[j - 1] + self.y_gaps[j - 1], 0, j);
            }
        }
        let mut done = 0;
        // A rule without gaps has registers to spare for more rows, and a longer chain to hide.
        while !R::GAPS && S::f32s::LEN == 16 && x.len() - done >= 6 {
            done = self.strip::<R, FENCED, 6>(rule, x, y, done);
        }
        while x.len() - done >= 4 {
            done = self.strip::<R, FENCED, 4>(rule, x, y, done);
        }
        while done < x.len() {
            done = self.strip::<R, FENCED, 1>(rule, x, y, done);
        }
        let (mut cost, mut carry) =
            (self.costs[y.len()], if R::CARRIES { self.carries[y.len()] } else { zero });
        for (lane, &m) in self.shape.1.iter().enumerate() {
            if m < y.len() {
                cost[lane] = self.costs[m][lane];
                carry[lane] = if R::CARRIES { self.carries[m][lane] } else { T::default() };
            }
        }
        rule.result(cost, carry)
    }

    #[inline(always)]
    fn fenced<const FENCED: bool>(&self, cost: T::Lanes<S>, i: usize, j: usize) -> T::Lanes<S> {
        if FENCED { cost + self.fences[j + self.below - i] } else { cost }
    }

    /// Advances the kept row from row `done` to row `done + ROWS`, which it returns.
    #[inline(always)]
    fn strip<R, const FENCED: bool, const ROWS: usize>(
        &mut self,
        rule: R,
        x: &[T::Lanes<S>],
        y: &[T::Lanes<S>],
        done: usize,
    ) -> usize
    where
        R: Rule<S, T::Lanes<S>>,
    {
        let (zero, infinity) = (splat::<S, T>(self.simd, 0.0), splat::<S, T>(self.simd, f64::INFINITY));
        let (first_row, last_row) = (done + 1, done + ROWS);
        let start = first_row.saturating_sub(self.below).max(1);
        let end = (last_row + self.above).min(y.len()) + 1;
        let blank = [infinity; ROWS];
        let mut strip = Strip { first_row, x: blank, x_gaps: blank, lefts: blank, diagonals: blank };
        strip.diagonals[0] = if R::CARRIES { self.carries[start - 1] } else { self.costs[start - 1] };
        let (mut before, mut border) = (if done == 0 { zero } else { x[done - 1] }, self.costs[0]);
        for r in 0..ROWS {
            strip.x[r] = x[done + r];
            (strip.x_gaps[r], before) = (rule.gap(before, strip.x[r]), strip.x[r]);
            if R::BORDERS && r > 0 {
                strip.diagonals[r] = strip.lefts[r - 1];
            }
            if R::BORDERS && first_row + r <= self.below {
                border = self.fenced::<FENCED>(border + strip.x_gaps[r], first_row + r, 0);
                strip.lefts[r] = border;
            }
        }
        self.costs[0] = strip.lefts[ROWS - 1];
        if R::CARRIES {
            self.carries[0] = infinity;
        }
        let inner_start = last_row.saturating_sub(self.below).clamp(start, end);
        let inner_end = (first_row + self.above + 1).clamp(inner_start, end);
        self.columns::<R, FENCED, ROWS, true>(rule, &mut strip, y, start..inner_start);
        self.columns::<R, FENCED, ROWS, false>(rule, &mut strip, y, inner_start..inner_end);
        self.columns::<R, FENCED, ROWS, true>(rule, &mut strip, y, inner_end..end);
        last_row
    }

    #[inline(always)]
    fn columns<R, const FENCED: bool, const ROWS: usize, const EDGE: bool>(
        &mut self,
        rule: R,
        strip: &mut Strip<T::Lanes<S>, ROWS>,
        y: &[T::Lanes<S>],
        columns: Range<usize>,
    ) where
        R: Rule<S, T::Lanes<S>>,
    {
        let infinity = splat::<S, T>(self.simd, f64::INFINITY);
        let one = splat::<S, T>(self.simd, self.one);
        let (start, count, width) = (columns.start, columns.len(), self.below + self.above);
        let y = &y[start - 1..][..count];
        let y_gaps = if R::GAPS { &self.y_gaps[start - 1..][..count] } else { y };
        let costs = &mut self.costs[start..][..count];
        let carries = if R::CARRIES { &mut self.carries[start..][..count] } else { &mut [] };
        let (weights, fences) = (&self.weights[..], &self.fences[..]);
        let first_index = start + self.below - strip.first_row;
        for j in 0..count {
            let mut cost = costs[j];
            let mut carry = if R::CARRIES { carries[j] } else { cost };
            for r in 0..ROWS {
                let diagonal = std::mem::replace(&mut strip.diagonals[r], carry);
                let index = (first_index + j).wrapping_sub(r);
                if EDGE && index > width {
                    (cost, carry) = (infinity, infinity);
                } else {
                    let weight = if R::WEIGHTS { weights[index] } else { infinity };
                    let (x, x_gap, left) = (strip.x[r], strip.x_gaps[r], strip.lefts[r]);
                    let cell = Cell {
                        difference: if R::GAPS { one.mul_sub(x, y[j]) } else { x - y[j] },
                        one,
                        x_gap,
                        y_gap: y_gaps[j],
                        weight,
                        diagonal,
                        up: cost,
                        left,
                    };
                    (cost, carry) = rule.cell(cell);
                    if FENCED {
                        (cost, carry) = (cost + fences[index], carry + fences[index]);
                    }
                }
                strip.lefts[r] = cost;
            }
            costs[j] = cost;
            if R::CARRIES {
                carries[j] = carry;
            }
        }
    }
}

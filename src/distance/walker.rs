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
//!
//! In a wide band, most cells often cost more than the whole path along the diagonal. No step lowers a cost,
//! so those cannot be on the best path, and each strip skips the columns where that holds for every lane.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::band::Band;
use super::edit::{Erp, Msm, Twe};
use super::rule::{Cell, Rule};
use super::warping::{Adtw, Dtw, Wdtw};
use super::{Metric, Window};
use crate::simd::{Float, splat};

/// The band width from which walking the diagonal first, for a ceiling, pays off.
const WIDE: usize = 300;
/// More than a ceiling can lose on its way from a cost to a distance and back.
const UNDERFLOW: f64 = 1e-37;

/// Computes one elastic distance for a pair of series in each lane, reusing its buffers between calls.
pub(crate) struct Walker<S: Simd, T: Float> {
    simd: S,
    metric: Metric,
    band: Band<S, T>,
    /// 1, hidden from the compiler. See [`Cell::one`].
    one: f64,
    /// Indexed by j.
    y_gaps: Vec<T::Lanes<S>>,
    costs: Vec<T::Lanes<S>>,
    carries: Vec<T::Lanes<S>>,
    /// In a wide band: what walks the diagonal, the cost that it found, and the columns of the kept row
    /// outside which every lane is above that.
    scout: Option<Box<Self>>,
    ceiling: Option<T::Lanes<S>>,
    live: Range<usize>,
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
        let (y_gaps, costs, carries, scout, ceiling, live) = Default::default();
        let (band, one) = (Band::new(window), std::hint::black_box(1.0));
        Self { simd, metric, band, one, y_gaps, costs, carries, scout, ceiling, live }
    }

    /// The distance from x to y in each of the first `lengths.len()` lanes. Lane l of y ends at `lengths[l]`.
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
        let weight = |warp: usize, longer: usize| rule.weight(warp as f64, longer as f64);
        self.band.fit(self.simd, x.len(), lengths, R::WEIGHTS.then_some(&weight));
        self.ceiling = None;
        if self.band.radius > 0 && (self.band.below + self.band.above).min(y.len()) >= WIDE {
            let scout =
                self.scout.get_or_insert_with(|| Self::new(self.simd, self.metric, Window::Steps(0)).into());
            let mut ceiling = scout.follow(rule, x, y, lengths);
            for (lane, ceiling) in ceiling.as_mut_slice().iter_mut().enumerate() {
                *ceiling = T::from_f64(if lane < lengths.len() {
                    R::COST_PER_DISTANCE * (*ceiling).into() + UNDERFLOW
                } else {
                    -1.0
                });
            }
            self.ceiling = Some(ceiling);
        }
        if self.band.fences.is_empty() {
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
            for j in 1..=self.band.above.min(y.len()) {
                self.costs[j] = self.fenced::<FENCED>(self.costs[j - 1] + self.y_gaps[j - 1], 0, j);
            }
        }
        let mut done = 0;
        self.live = 0..y.len() + 1;
        // A rule without gaps has registers to spare for more rows, and a longer chain to hide.
        while !R::GAPS && S::f32s::LEN == 16 && self.band.radius > 4 && x.len() - done >= 6 {
            done = self.strip::<R, FENCED, 6>(rule, x, y, done);
        }
        while x.len() - done >= 4 {
            done = self.strip::<R, FENCED, 4>(rule, x, y, done);
        }
        while done < x.len() {
            done = self.strip::<R, FENCED, 1>(rule, x, y, done);
        }
        let ends = if R::RESULT_IS_CARRIED { &self.carries } else { &self.costs };
        let mut end = ends[y.len()];
        for (lane, &m) in self.band.lengths().iter().enumerate().filter(|_| self.band.ragged) {
            end[lane] = ends[m][lane];
        }
        end * T::from_f64(R::COST_PER_DISTANCE.recip())
    }

    /// Whether any lane of `costs` could still be on its best path.
    #[inline(always)]
    fn is_live<const N: usize>(&self, costs: [T::Lanes<S>; N]) -> bool {
        let Some(ceiling) = self.ceiling else { return true };
        let mut least = costs[0];
        for cost in costs {
            least = least.min(cost);
        }
        least.simd_le(ceiling).any_true()
    }

    #[inline(always)]
    fn fenced<const FENCED: bool>(&self, cost: T::Lanes<S>, i: usize, j: usize) -> T::Lanes<S> {
        if FENCED { cost + self.band.fences[j + self.band.below - i] } else { cost }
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
        let start = first_row.saturating_sub(self.band.below).max(self.live.start).max(1);
        let end = (last_row + self.band.above).min(y.len()) + 1;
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
            if R::BORDERS && first_row + r <= self.band.below {
                border = self.fenced::<FENCED>(border + strip.x_gaps[r], first_row + r, 0);
                strip.lefts[r] = border;
            }
        }
        self.costs[0] = strip.lefts[ROWS - 1];
        if R::CARRIES {
            self.carries[0] = infinity;
        }
        let inner_start = last_row.saturating_sub(self.band.below).clamp(start, end);
        let inner_end = (first_row + self.band.above + 1).clamp(inner_start, end);
        let (mut from, mut to) = (start, (self.live.end + ROWS).clamp(start, end));
        loop {
            let (inner_start, inner_end) = (inner_start.clamp(from, to), inner_end.clamp(from, to));
            self.columns::<R, FENCED, ROWS, true>(rule, &mut strip, y, from..inner_start);
            self.columns::<R, FENCED, ROWS, false>(rule, &mut strip, y, inner_start..inner_end);
            self.columns::<R, FENCED, ROWS, true>(rule, &mut strip, y, inner_end..to);
            if to == end || !self.is_live(strip.lefts) {
                break;
            }
            (from, to) = (to, end.min(to + 8));
        }
        if self.ceiling.is_some() {
            self.live = start - usize::from(start == 1)..to;
            while self.live.len() > 1 && !self.is_live([self.costs[self.live.start]]) {
                self.live.start += 1;
            }
            while self.live.len() > 1 && !self.is_live([self.costs[self.live.end - 1]]) {
                self.live.end -= 1;
            }
        }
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
        let (start, count, width) = (columns.start, columns.len(), self.band.below + self.band.above);
        let y = &y[start - 1..][..count];
        let y_gaps = if R::GAPS { &self.y_gaps[start - 1..][..count] } else { y };
        let costs = &mut self.costs[start..][..count];
        let carries = if R::CARRIES { &mut self.carries[start..][..count] } else { &mut [] };
        let (weights, fences) = (&self.band.weights[..], &self.band.fences[..]);
        let first_index = start + self.band.below - strip.first_row;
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

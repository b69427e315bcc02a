//! A narrow band between series of one length.
//!
//! Such a table is little more than one chain of dependent cells, and a strip of it is mostly edge. So this
//! walks several vectors of tables side by side, a row at a time, and keeps that row by diagonal. Its rules, and
//! so its results, are the [`Table`](super::table::Table)'s.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::arithmetic::Arithmetic;
use super::band::Band;
use super::edges::WithInfinity;
use super::edit::{Erp, Msm, Twe};
use super::lanes::{FloatLanes, Lanes};
use super::rule::{Cell, Outcome, Rule};
use super::warping::{Adtw, Dtw, Wdtw};
use super::{Metric, Window};
use crate::simd::{Float, MAX_LANES, interleave};

/// The widest radius at which this is faster than the table.
pub(super) const MOST_RADIUS: usize = 10;
/// The most vectors that are walked side by side.
const MOST_VECTORS: usize = 4;

/// Something for each of the vectors that are walked side by side.
type Side<V> = [V; MOST_VECTORS];

/// Computes one elastic distance from a series to each of some others. WDTW's are rescaled.
pub(super) struct NarrowWalker<S: Simd, T: Float> {
    math: FloatLanes<S, T>,
    metric: Metric,
    radius: usize,
    band: Band<T::Lanes<S>>,
    /// Column j is at j - 1 + `radius`, with zeros outside the table.
    y: Vec<Side<T::Lanes<S>>>,
    /// The same columns' gaps, or nothing until a rule has computed them.
    y_gaps: Vec<Side<T::Lanes<S>>>,
    /// The kept row. Cell (i, j) is at j - i + `radius`.
    row: Vec<Side<Outcome<T::Lanes<S>>>>,
    scratch: Vec<T::Lanes<S>>,
}

impl<S: Simd, T: Float> NarrowWalker<S, T> {
    const VECTORS: usize = match MAX_LANES / T::Lanes::<S>::LEN {
        vectors @ ..MOST_VECTORS => vectors,
        _ => MOST_VECTORS,
    };
    /// How many series it takes at once, which divides [`MAX_LANES`].
    pub(super) const WIDTH: usize = Self::VECTORS * T::Lanes::<S>::LEN;

    pub(super) fn new(simd: S, metric: Metric, radius: usize) -> Self {
        Self {
            math: FloatLanes::new(simd),
            metric,
            radius,
            band: Band::new(Window::Steps(radius)),
            y: Vec::new(),
            y_gaps: Vec::new(),
            row: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Takes at most [`Self::WIDTH`] series to walk against.
    #[inline(always)]
    pub(super) fn set_y(&mut self, series: &[&[T]]) {
        self.y_gaps.clear();
        self.y.clear();
        self.y.resize(series[0].len() + 2 * self.radius, [self.math.zero(); MOST_VECTORS]);
        for (vector, series) in series.chunks(T::Lanes::<S>::LEN).enumerate() {
            interleave(self.math.simd(), series, &mut self.scratch);
            for (column, &points) in self.y[self.radius..].iter_mut().zip(&self.scratch) {
                column[vector] = points;
            }
        }
    }

    /// Adds the distance from `x` to each of those series to `totals`, which has room for [`Self::WIDTH`].
    #[inline(always)]
    pub(super) fn add_distances(&mut self, x: &[T], totals: &mut [T]) {
        match self.metric {
            Metric::Euclidean => unreachable!("the Euclidean distance needs no alignment"),
            Metric::Dtw => self.follow(Dtw, x, totals),
            Metric::Wdtw { g } => self.follow(Wdtw { g, rescaled: true }, x, totals),
            Metric::Adtw { warp_penalty } => self.follow(Adtw { warp_penalty }, x, totals),
            Metric::Erp { g } => self.follow(Erp { g }, x, totals),
            Metric::Twe { nu, lmbda } => self.follow(Twe { nu, lmbda }, x, totals),
            Metric::Msm { c } => self.follow(Msm { c }, x, totals),
        }
    }

    #[inline(never)]
    fn follow<R: Rule>(&mut self, rule: R, x: &[T], totals: &mut [T]) {
        let simd = self.math.simd();
        if R::WEIGHTS {
            self.band.fit(self.math, rule, x.len(), &[x.len()]);
        }
        simd.vectorize(
            #[inline(always)]
            || {
                if R::GAPS && self.y_gaps.is_empty() {
                    self.set_gaps(rule);
                }
                let unreached = [Outcome::plain(self.math.infinity()); MOST_VECTORS];
                let last_cells = if self.radius == 1 {
                    // A row of a known length stays in registers.
                    self.last_cells::<R, true>(rule, x, &mut [unreached; 3])
                } else {
                    let mut row = std::mem::take(&mut self.row);
                    row.clear();
                    row.resize(2 * self.radius + 1, unreached);
                    let last_cells = self.last_cells::<R, false>(rule, x, &mut row);
                    self.row = row;
                    last_cells
                };
                let totals = totals[..Self::WIDTH].chunks_exact_mut(T::Lanes::<S>::LEN);
                for (totals, cell) in totals.zip(last_cells) {
                    let costs = if R::RESULT_IS_CARRIED { cell.carry } else { cell.cost };
                    let distances = costs * T::from_f64(R::COST_PER_DISTANCE.recip());
                    (T::Lanes::<S>::from_slice(simd, totals) + distances).store_slice(totals);
                }
            },
        );
    }

    #[inline(always)]
    fn set_gaps(&mut self, rule: impl Rule) {
        let mut before = [self.math.zero(); MOST_VECTORS];
        for &points in &self.y {
            let mut gaps = points;
            for vector in 0..Self::VECTORS {
                gaps[vector] = rule.gap(self.math, before[vector], points[vector]);
            }
            self.y_gaps.push(gaps);
            before = points;
        }
    }

    /// Walks the tables in `row`, which has an unreached cell for each diagonal. If the compiler knows its
    /// length, it is `UNROLLED`.
    #[inline(always)]
    fn last_cells<R: Rule, const UNROLLED: bool>(
        &self,
        rule: R,
        x: &[T],
        row: &mut [Side<Outcome<T::Lanes<S>>>],
    ) -> Side<Outcome<T::Lanes<S>>> {
        let radius = row.len() / 2;
        self.set_top_border::<R>(row);
        // Left of column 1, the rule itself makes a border of gaps, if it has one.
        let cut_rows = if R::BORDERS { 0 } else { radius };
        self.walk_rows::<R, UNROLLED, true>(rule, x, 0..cut_rows, row);
        self.walk_rows::<R, UNROLLED, false>(rule, x, cut_rows..x.len(), row);
        row[radius]
    }

    /// Advances `row` through `rows`, counted from 0. If they are `CUT`, they start at column 1.
    #[inline(always)]
    fn walk_rows<R: Rule, const UNROLLED: bool, const CUT: bool>(
        &self,
        rule: R,
        x: &[T],
        rows: Range<usize>,
        row: &mut [Side<Outcome<T::Lanes<S>>>],
    ) {
        let math = self.math;
        let infinity = math.infinity();
        let width = row.len();
        let radius = width / 2;
        // What a rule does not read has a stand-in.
        let y_gaps = if R::GAPS { &self.y_gaps } else { &self.y };
        let weights = if R::WEIGHTS { &self.band.weights[..width] } else { &[] };
        // Only in an unrolled row is it free to tell the edges from the other cells.
        let outside = if UNROLLED { None } else { Some(infinity) };

        let first = rows.start;
        let mut before =
            if first == 0 { math.zero() } else { T::Lanes::<S>::splat(math.simd(), x[first - 1]) };
        let columns = self.y[first..].windows(width).zip(y_gaps[first..].windows(width));
        for (rows_done, (&point, (y, y_gaps))) in (first..).zip(x[rows].iter().zip(columns)) {
            let x = T::Lanes::<S>::splat(math.simd(), point);
            let x_gap = rule.gap(math, before, x);
            before = x;
            let mut lefts = [infinity; MOST_VECTORS];
            for diagonal in 0..width {
                if CUT && rows_done + diagonal < radius {
                    continue;
                }
                for vector in 0..Self::VECTORS {
                    let kept = row[diagonal][vector];
                    let cell = Cell {
                        x: Some(x),
                        y: Some(y[diagonal][vector]),
                        x_gap: Some(x_gap),
                        y_gap: Some(y_gaps[diagonal][vector]),
                        weight: if R::WEIGHTS { Some(weights[diagonal]) } else { None },
                        followers: None,
                        diagonal: Some(if R::CARRIES { kept.carry } else { kept.cost }),
                        up: if diagonal + 1 < width { Some(row[diagonal + 1][vector].cost) } else { outside },
                        left: if UNROLLED && diagonal == 0 { outside } else { Some(lefts[vector]) },
                    };
                    let outcome = rule.cell(WithInfinity(math), cell);
                    lefts[vector] = outcome.cost.unwrap_or(infinity);
                    row[diagonal][vector].cost = lefts[vector];
                    if R::CARRIES {
                        row[diagonal][vector].carry = outcome.carry.unwrap_or(infinity);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn set_top_border<R: Rule>(&self, row: &mut [Side<Outcome<T::Lanes<S>>>]) {
        let radius = row.len() / 2;
        row[radius] = [Outcome::plain(self.math.zero()); MOST_VECTORS];
        if !R::BORDERS {
            return;
        }
        for diagonal in radius + 1..row.len() {
            for vector in 0..Self::VECTORS {
                let gap = self.y_gaps[diagonal - 1][vector];
                row[diagonal][vector].cost = self.math.add(row[diagonal - 1][vector].cost, gap);
            }
        }
    }
}

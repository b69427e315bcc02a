//! One elastic distance for a vector of pairs.
//!
//! Each distance fills a table D with D(i, j) = min(diagonal + match, up + gap, left + gap). A cell needs
//! its left neighbour, so a single table cannot be vectorised along a row. Instead each lane holds a
//! different pair of series, and all lanes take the same steps.
//!
//! Lanes may differ in the length of y. They then walk the union of their bands, a fence of infinities
//! keeps each lane within its own, and each reads its result from its own last column.
//!
//! In a wide band, most cells often cost more than the whole path along the diagonal. No step lowers a cost,
//! so those cannot be on the best path. A scout walks the diagonal first, and its cost is a ceiling above
//! which the [`Table`] skips cells.
//!
//! A large table is walked in stages of rows, between which the walk can be cancelled.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::edit::{Erp, Msm, Twe};
use super::followers::Followers;
use super::lanes::FloatLanes;
use super::rule::Rule;
use super::table::Table;
use super::trace::Trace;
use super::warping::{Adtw, Dtw, Leading, Wdtw};
use super::{Metric, Window};
use crate::parallel::{Cancelled, Watch};
use crate::simd::Float;

/// The band width from which walking the diagonal first, for a ceiling, pays off.
pub(super) const WIDE: usize = 300;
/// More than a ceiling can lose on its way from a cost to a distance and back.
const UNDERFLOW: f64 = 1e-37;
/// A ceiling that every cost is above, so that an unused lane keeps no cell alive.
const BELOW_EVERY_COST: f64 = -1.0;
/// The cells between two checks of the watch. They take a few milliseconds.
pub(super) const STAGE_CELLS: usize = 2_000_000;
/// A stage's rows are a multiple of this, which the table's strips all divide.
const STAGE_ROWS: usize = 12;

/// A pair of series in each of the first `lengths.len()` lanes.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a, V> {
    pub x: &'a [V],
    pub y: &'a [V],
    /// Where each lane of y ends.
    pub lengths: &'a [usize],
}

/// What a walk is for.
pub(super) enum Goal<'a, V> {
    Distances,
    /// A distance above its lane's limit is given only as some larger number.
    DistancesUpTo(V),
    /// The trace is shown each row of the first lane's table.
    Path(&'a mut Trace),
}

/// Computes one elastic distance for a pair of series in each lane, reusing its buffers between calls.
pub(crate) struct Walker<S: Simd, T: Float> {
    simd: S,
    metric: Metric,
    rescaled: bool,
    table: Table<S, FloatLanes<S, T>>,
    /// Walks the diagonal of a wide band.
    scout: Option<Box<Self>>,
    /// The cells walked since the watch was last checked, in this table and earlier ones.
    unwatched_cells: usize,
}

impl<S: Simd, T: Float> Walker<S, T> {
    /// A walker that gives the distances themselves. WDTW's underflow on long series.
    pub(crate) fn new(simd: S, metric: Metric, window: Window) -> Self {
        Self {
            simd,
            metric,
            rescaled: false,
            table: Table::new(FloatLanes::new(simd), window),
            scout: None,
            unwatched_cells: 0,
        }
    }

    /// The same walker, but with WDTW's distances divided by a power of two that keeps them in range. That
    /// [`WeightScale`](super::scale::WeightScale) depends only on g and the pair's lengths, so features can
    /// be left divided. The other distances do not change. Call it before the first walk.
    pub(crate) fn rescaled(mut self) -> Self {
        self.rescaled = true;
        self
    }

    /// Further channels that take the same path, if the distance is of the DTW family. At first there are none.
    pub(super) fn followers(&mut self) -> &mut Followers<S, T::Lanes<S>> {
        &mut self.table.followers
    }

    /// Each pair's distance.
    #[inline(never)]
    pub(super) fn walk(
        &mut self,
        pairs: Pairs<T::Lanes<S>>,
        goal: Goal<T::Lanes<S>>,
        watch: Watch,
    ) -> Result<T::Lanes<S>, Cancelled> {
        match self.metric {
            Metric::Euclidean => unreachable!("the Euclidean distance needs no alignment"),
            Metric::Dtw => self.warp(Dtw, pairs, goal, watch),
            Metric::Wdtw { g } => self.warp(Wdtw { g, rescaled: self.rescaled }, pairs, goal, watch),
            Metric::Adtw { warp_penalty } => self.warp(Adtw { warp_penalty }, pairs, goal, watch),
            Metric::Erp { g } => self.follow(Erp { g }, pairs, goal, watch),
            Metric::Twe { nu, lmbda } => self.follow(Twe { nu, lmbda }, pairs, goal, watch),
            Metric::Msm { c } => self.follow(Msm { c }, pairs, goal, watch),
        }
    }

    /// Follows a rule of the DTW family.
    #[inline(always)]
    fn warp<R: Rule>(
        &mut self,
        rule: R,
        pairs: Pairs<T::Lanes<S>>,
        goal: Goal<T::Lanes<S>>,
        watch: Watch,
    ) -> Result<T::Lanes<S>, Cancelled> {
        if self.table.followers.is_empty() {
            self.follow(rule, pairs, goal, watch)
        } else {
            self.follow(Leading(rule), pairs, goal, watch)
        }
    }

    #[inline(never)]
    fn follow<R: Rule>(
        &mut self,
        rule: R,
        pairs: Pairs<T::Lanes<S>>,
        goal: Goal<T::Lanes<S>>,
        watch: Watch,
    ) -> Result<T::Lanes<S>, Cancelled> {
        let Pairs { x, y, lengths } = pairs;
        self.table.band.fit(self.table.math, rule, x.len(), lengths);
        let width = self.table.band.last_diagonal().min(y.len());
        let is_wide = self.table.band.radius > 0 && width >= WIDE;
        self.table.ceiling = None;
        let limits = match goal {
            Goal::Path(trace) => return self.follow_by_rows(rule, pairs, trace, watch),
            Goal::DistancesUpTo(limits) => Some(limits),
            Goal::Distances if is_wide => Some(self.scout(rule, pairs, watch)?),
            Goal::Distances => None,
        };
        if let Some(limits) = limits {
            self.table.ceiling = Some(Self::as_ceilings::<R>(limits, lengths.len()));
        }
        let row_cells = width + 1;
        let mut rows_done = 0;
        while (x.len() - rows_done).saturating_mul(row_cells) > STAGE_CELLS {
            let stage_end = rows_done + STAGE_CELLS.div_ceil(row_cells).next_multiple_of(STAGE_ROWS);
            if stage_end >= x.len() {
                break;
            }
            self.fill(rule, x, y, rows_done..stage_end);
            rows_done = stage_end;
            watch.check()?;
        }
        self.unwatched_cells += (x.len() - rows_done) * row_cells;
        if self.unwatched_cells > STAGE_CELLS {
            self.unwatched_cells = 0;
            watch.check()?;
        }
        Ok(self.fill(rule, x, y, rows_done..x.len()))
    }

    /// Walks the table a row at a time, for the trace.
    #[inline(never)]
    fn follow_by_rows<R: Rule>(
        &mut self,
        rule: R,
        pairs: Pairs<T::Lanes<S>>,
        trace: &mut Trace,
        watch: Watch,
    ) -> Result<T::Lanes<S>, Cancelled> {
        let Pairs { x, y, .. } = pairs;
        let rows_per_stage = STAGE_CELLS.div_ceil(self.table.band.last_diagonal() + 1);
        let mut distances = x[0];
        for row in 0..=x.len() {
            distances = self.fill(rule, x, y, row.saturating_sub(1)..row);
            let table = &self.table;
            self.simd.vectorize(
                #[inline(always)]
                || trace.take_row(rule, row, |column| table.kept::<R>(column)),
            );
            if (row + 1) % rows_per_stage == 0 {
                watch.check()?;
            }
        }
        Ok(distances)
    }

    /// Walks some rows of the table; see [`Table::fill`].
    #[inline(never)]
    fn fill<R: Rule>(
        &mut self,
        rule: R,
        x: &[T::Lanes<S>],
        y: &[T::Lanes<S>],
        rows: Range<usize>,
    ) -> T::Lanes<S> {
        let table = &mut self.table;
        let distance_per_cost = T::from_f64(R::COST_PER_DISTANCE.recip());
        if table.band.fences.is_empty() {
            self.simd.vectorize(
                #[inline(always)]
                || table.fill::<R, false>(rule, x, y, rows) * distance_per_cost,
            )
        } else {
            self.simd.vectorize(
                #[inline(always)]
                || table.fill::<R, true>(rule, x, y, rows) * distance_per_cost,
            )
        }
    }

    /// Each lane's distance in a band of radius 0, which its true one does not exceed.
    #[inline(never)]
    fn scout<R: Rule>(
        &mut self,
        rule: R,
        pairs: Pairs<T::Lanes<S>>,
        watch: Watch,
    ) -> Result<T::Lanes<S>, Cancelled> {
        let new_scout = || Box::new(Self::new(self.simd, self.metric, Window::Steps(0)));
        let scout = self.scout.get_or_insert_with(new_scout);
        std::mem::swap(&mut scout.table.followers, &mut self.table.followers);
        let scouted = scout.follow(rule, pairs, Goal::Distances, watch);
        std::mem::swap(&mut scout.table.followers, &mut self.table.followers);
        scouted
    }

    /// The costs that these distances have in the table.
    #[inline(never)]
    fn as_ceilings<R: Rule>(distances: T::Lanes<S>, used_lanes: usize) -> T::Lanes<S> {
        let mut ceilings = distances;
        let (used, unused) = ceilings.as_mut_slice().split_at_mut(used_lanes);
        for ceiling in used {
            let distance: f64 = (*ceiling).into();
            *ceiling = T::from_f64(R::COST_PER_DISTANCE * distance + UNDERFLOW);
        }
        unused.fill(T::from_f64(BELOW_EVERY_COST));
        ceilings
    }
}

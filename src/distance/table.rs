//! The one dynamic programme behind all elastic distances.
//!
//! Rows and columns count from 1; row 0 and column 0 are the borders. Only one row of the table is kept. It
//! advances a strip of rows at a time, column by column: the cells of a column stay in registers, and the
//! rows give the CPU independent chains to overlap. Where the band's edge crosses a strip, the cells outside
//! are set to infinity; the columns between run with no test.
//!
//! Under a ceiling, each strip skips the columns in which every lane is above it.
//!
//! `FENCED` says whether the band has fences. As a constant, it costs nothing when it has none.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::Window;
use super::band::Band;
use super::followers::Followers;
use super::lanes::{FloatLanes, Lanes};
use super::rule::{Cell, Outcome, Rule};
use crate::simd::Float;

/// How many more columns a strip walks before it looks at the ceiling again.
const COLUMNS_PER_LOOK: usize = 8;

/// The kept row of a table for each lane, and what it takes to advance it.
pub(super) struct Table<S: Simd, L: Lanes<S>> {
    pub math: L,
    pub band: Band<L::Value>,
    pub followers: Followers<S, L::Value>,
    /// A cost above which no lane's result is needed exactly, if there is one.
    pub ceiling: Option<L::Value>,
    /// The gap of column j, at j - 1.
    y_gaps: Vec<L::Value>,
    /// The kept row, by column. `carries` is used only by a rule that has them.
    costs: Vec<L::Value>,
    carries: Vec<L::Value>,
    /// The columns of the kept row outside which every lane is above the ceiling.
    live: Range<usize>,
}

/// The rows that are walked together, and what each row's next cell needs.
struct Strip<V, const ROWS: usize> {
    first_row: usize,
    x: [V; ROWS],
    x_gaps: [V; ROWS],
    diagonals: [V; ROWS],
    lefts: [V; ROWS],
}

impl<S: Simd, L: Lanes<S>> Table<S, L> {
    pub(super) fn new(math: L, window: Window) -> Self {
        Self {
            math,
            band: Band::new(window),
            followers: Followers::none(math.simd()),
            ceiling: None,
            y_gaps: Vec::new(),
            costs: Vec::new(),
            carries: Vec::new(),
            live: 0..0,
        }
    }

    /// Walks `rows`, counted from 0, which start at the top or where the last call ended. Once they end at the
    /// bottom, it gives each lane's cost. The band must have been fitted to `x` and `y`.
    #[inline(always)]
    pub(super) fn fill<R: Rule, const FENCED: bool>(
        &mut self,
        rule: R,
        x: &[L::Value],
        y: &[L::Value],
        rows: Range<usize>,
    ) -> L::Value {
        if rows.start == 0 {
            self.set_top_border::<R, FENCED>(rule, y);
        }
        let x = &x[..rows.end];
        let mut rows_done = rows.start;
        // A rule without gaps has a longer chain to hide, and AVX-512 has the registers for more rows.
        let has_registers_to_spare = !R::GAPS && S::f32s::LEN == 16;
        while has_registers_to_spare && self.band.radius > 4 && x.len() - rows_done >= 6 {
            self.walk_strip::<R, FENCED, 6>(rule, x, y, rows_done);
            rows_done += 6;
        }
        while x.len() - rows_done >= 4 {
            self.walk_strip::<R, FENCED, 4>(rule, x, y, rows_done);
            rows_done += 4;
        }
        while rows_done < x.len() {
            self.walk_strip::<R, FENCED, 1>(rule, x, y, rows_done);
            rows_done += 1;
        }
        self.last_costs::<R>(y.len())
    }

    /// Makes row 0 the kept row, and computes the gaps of y.
    #[inline(always)]
    fn set_top_border<R: Rule, const FENCED: bool>(&mut self, rule: R, y: &[L::Value]) {
        let math = self.math;
        Self::reset_row(math, &mut self.costs, y.len());
        if R::CARRIES {
            Self::reset_row(math, &mut self.carries, y.len());
        }
        if R::GAPS {
            let zero = math.zero();
            self.y_gaps.resize(y.len(), zero);
            let mut before = zero;
            for (gap, &point) in self.y_gaps.iter_mut().zip(y) {
                *gap = rule.gap(math, before, point);
                before = point;
            }
        }
        if R::BORDERS {
            for j in 1..=self.band.above.min(y.len()) {
                let cost = math.add(self.costs[j - 1], self.y_gaps[j - 1]);
                self.costs[j] = self.fenced::<FENCED>(cost, 0, j);
            }
        }
        self.live = 0..y.len() + 1;
    }

    /// Sets `row` to 0 in column 0, and infinity in the `columns` after it.
    #[inline(always)]
    fn reset_row(math: L, row: &mut Vec<L::Value>, columns: usize) {
        let infinity = math.infinity();
        row.resize(columns + 1, infinity);
        row.fill(infinity);
        row[0] = math.zero();
    }

    /// Each lane's cost, from its own last column of the last row.
    #[inline(always)]
    fn last_costs<R: Rule>(&self, last_column: usize) -> L::Value {
        let last_row = if R::RESULT_IS_CARRIED { &self.carries } else { &self.costs };
        let mut results = last_row[last_column];
        if self.band.ragged {
            for (lane, &y_length) in self.band.y_lengths().iter().enumerate() {
                results[lane] = last_row[y_length][lane];
            }
        }
        // One vector on the stack makes the compiler align the whole frame. Otherwise the registers that the
        // hot loop spills under AVX2 may straddle cache lines.
        std::hint::black_box(&results);
        results
    }

    /// `cost`, made infinite in the lanes whose band lacks cell (i, j).
    #[inline(always)]
    fn fenced<const FENCED: bool>(&self, cost: L::Value, i: usize, j: usize) -> L::Value {
        if FENCED { self.math.add(cost, self.band.fences[j + self.band.below - i]) } else { cost }
    }

    /// Advances the kept row from row `rows_done` to row `rows_done + ROWS`.
    #[inline(always)]
    fn walk_strip<R: Rule, const FENCED: bool, const ROWS: usize>(
        &mut self,
        rule: R,
        x: &[L::Value],
        y: &[L::Value],
        rows_done: usize,
    ) {
        let first_row = rows_done + 1;
        let last_row = rows_done + ROWS;
        // The columns in which some row is in the band, less those before the first live one.
        let start = first_row.saturating_sub(self.band.below).max(self.live.start).max(1);
        let end = (last_row + self.band.above).min(y.len()) + 1;
        let mut strip = self.begin_strip::<R, FENCED, ROWS>(rule, x, rows_done, start);

        // The columns in which every row is in the band.
        let inner_start = last_row.saturating_sub(self.band.below).clamp(start, end);
        let inner_end = (first_row + self.band.above + 1).clamp(inner_start, end);

        // Walk as far as a diagonal from the last live column reaches, and then on while any cell is live.
        let mut from = start;
        let mut to = (self.live.end + ROWS).clamp(start, end);
        loop {
            let inner_from = inner_start.clamp(from, to);
            let inner_to = inner_end.clamp(from, to);
            self.walk_columns::<R, FENCED, ROWS, true>(rule, &mut strip, y, from..inner_from);
            self.walk_columns::<R, FENCED, ROWS, false>(rule, &mut strip, y, inner_from..inner_to);
            self.walk_columns::<R, FENCED, ROWS, true>(rule, &mut strip, y, inner_to..to);
            if to == end || !self.is_live(strip.lefts) {
                break;
            }
            from = to;
            to = end.min(to + COLUMNS_PER_LOOK);
        }
        if self.ceiling.is_some() {
            self.narrow_live(start..to);
        }
    }

    /// The strip after row `rows_done`, ready for column `start`. Moves the kept row's column 0 down past it.
    #[inline(always)]
    fn begin_strip<R: Rule, const FENCED: bool, const ROWS: usize>(
        &mut self,
        rule: R,
        x: &[L::Value],
        rows_done: usize,
        start: usize,
    ) -> Strip<L::Value, ROWS> {
        let math = self.math;
        let infinity = math.infinity();
        let first_row = rows_done + 1;
        let blank = [infinity; ROWS];
        let mut strip = Strip { first_row, x: blank, x_gaps: blank, lefts: blank, diagonals: blank };
        strip.diagonals[0] = if R::CARRIES { self.carries[start - 1] } else { self.costs[start - 1] };
        let mut before = if rows_done == 0 { math.zero() } else { x[rows_done - 1] };
        let mut border = self.costs[0];
        for row in 0..ROWS {
            let point = x[rows_done + row];
            strip.x[row] = point;
            strip.x_gaps[row] = rule.gap(math, before, point);
            before = point;
            if R::BORDERS && row > 0 {
                strip.diagonals[row] = strip.lefts[row - 1];
            }
            if R::BORDERS && first_row + row <= self.band.below {
                border = self.fenced::<FENCED>(math.add(border, strip.x_gaps[row]), first_row + row, 0);
                strip.lefts[row] = border;
            }
        }
        self.costs[0] = strip.lefts[ROWS - 1];
        if R::CARRIES {
            self.carries[0] = infinity;
        }
        strip
    }

    /// The hot loop: walks the strip through `columns`. `EDGE` says whether a cell may be outside the band.
    #[inline(always)]
    fn walk_columns<R: Rule, const FENCED: bool, const ROWS: usize, const EDGE: bool>(
        &mut self,
        rule: R,
        strip: &mut Strip<L::Value, ROWS>,
        y: &[L::Value],
        columns: Range<usize>,
    ) {
        let math = self.math;
        let infinity = math.infinity();
        let start = columns.start;
        let count = columns.len();
        let last_diagonal = self.band.last_diagonal();

        // Slices of exactly `count` columns need no bounds checks. What a rule does not read has a stand-in.
        let y = &y[start - 1..][..count];
        let y_gaps = if R::GAPS { &self.y_gaps[start - 1..][..count] } else { y };
        let costs = &mut self.costs[start..][..count];
        let carries = if R::CARRIES { &mut self.carries[start..][..count] } else { &mut [] };
        let weights = &self.band.weights[..];
        let fences = &self.band.fences[..];
        let first_diagonal = start + self.band.below - strip.first_row;

        for column in 0..count {
            // The cell last walked in this column, at first that of the kept row.
            let mut latest = Outcome::plain(costs[column]);
            if R::CARRIES {
                latest.carry = carries[column];
            }
            let mut followers = [infinity; ROWS];
            if R::FOLLOWERS {
                followers = self.followers.squares(math, strip.first_row - 1, start + column - 1);
            }
            for row in 0..ROWS {
                let diagonal_carry = strip.diagonals[row];
                strip.diagonals[row] = latest.carry;
                // Below the band this wraps round, so one comparison finds both edges.
                let diagonal = (first_diagonal + column).wrapping_sub(row);
                if EDGE && diagonal > last_diagonal {
                    latest = Outcome::plain(infinity);
                } else {
                    let weight = if R::WEIGHTS { weights[diagonal] } else { infinity };
                    let cell = Cell {
                        x: strip.x[row],
                        y: y[column],
                        x_gap: strip.x_gaps[row],
                        y_gap: y_gaps[column],
                        weight,
                        followers: followers[row],
                        diagonal: diagonal_carry,
                        up: latest.cost,
                        left: strip.lefts[row],
                    };
                    latest = rule.cell(math, cell);
                    if FENCED {
                        latest.cost = math.add(latest.cost, fences[diagonal]);
                        latest.carry = math.add(latest.carry, fences[diagonal]);
                    }
                }
                strip.lefts[row] = latest.cost;
            }
            costs[column] = latest.cost;
            if R::CARRIES {
                carries[column] = latest.carry;
            }
        }
    }

    /// Whether any lane of `costs` could still be on its best path.
    #[inline(always)]
    fn is_live<const N: usize>(&self, costs: [L::Value; N]) -> bool {
        let Some(ceiling) = self.ceiling else { return true };
        let mut least = costs[0];
        for cost in costs {
            least = least.min(cost);
        }
        least.simd_le(ceiling).any_true()
    }

    /// Sets the live columns to those just `walked`, less the ones at either end that are above the ceiling.
    #[inline(always)]
    fn narrow_live(&mut self, walked: Range<usize>) {
        self.live = walked;
        if self.live.start == 1 {
            // The border is not walked, but a path may still run down it.
            self.live.start = 0;
        }
        while self.live.len() > 1 && !self.is_live([self.costs[self.live.start]]) {
            self.live.start += 1;
        }
        while self.live.len() > 1 && !self.is_live([self.costs[self.live.end - 1]]) {
            self.live.end -= 1;
        }
    }
}

impl<S: Simd, T: Float> Table<S, FloatLanes<S, T>> {
    /// The first lane of a cell of the kept row.
    #[inline(always)]
    pub(super) fn kept<R: Rule>(&self, column: usize) -> Outcome<f64> {
        let carries = if R::CARRIES { &self.carries } else { &self.costs };
        Outcome { cost: self.costs[column][0].into(), carry: carries[column][0].into() }
    }
}

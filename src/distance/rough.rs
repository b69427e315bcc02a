//! Distances for features, which need not be exact: the edit distances are walked in [`Units`] of 16 bits.
//!
//! The path along the diagonal costs at most twice the summed |x_i - y_i|, and the best path costs no more. So
//! each pair gets the smallest unit in which that cost and its points fit. A pair for which that unit is still
//! too coarse is walked in floats. Either way, its distance does not depend on the other lanes.

use fearless_simd::{Simd, prelude::*};

use super::arithmetic::Scalar;
use super::edit::{Erp, Msm, Twe};
use super::rule::Rule;
use super::table::Table;
use super::units::{Halves, Units};
use super::walker::{STAGE_CELLS, WIDE};
use super::{Goal, Metric, Pairs, Walker, Window};
use crate::parallel::{Cancelled, Watch};
use crate::simd::{MAX_LANES, transpose};

/// The most units that the summed |x_i - y_i| may have. Twice this, with every rounding, is under infinity.
const MISMATCH_UNITS: f32 = 29_000.0;
/// The most units that a point may have, so that the difference of two fits.
const POINT_UNITS: f32 = 16_000.0;
/// The fewest units that the mean |x_i - y_i| may have.
const LEAST_MEAN_UNITS: f32 = 8.0;
/// The fewest units that those may sum to, so that the rounding of a short pair is small too.
const LEAST_UNITS: f32 = 1000.0;
/// Keeps the scale of a series of zeros finite.
const LEAST_PEAK: f32 = 1e-20;

/// Series of one length, with one in each lane of two vectors.
pub(crate) struct Gang<S: Simd> {
    length: usize,
    halves: [Vec<S::f32s>; 2],
    /// The largest size of a point.
    peaks: Halves<S>,
}

impl<S: Simd> Gang<S> {
    #[inline(always)]
    pub(crate) fn zeros(simd: S, length: usize) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let half = vec![zero; length.next_multiple_of(S::f32s::LEN)];
        Self { length, halves: [half.clone(), half], peaks: [zero; 2] }
    }

    /// Takes the series of one half from `rows`, which are as [`transpose`] takes them.
    #[inline(always)]
    pub(crate) fn set_half(&mut self, half: usize, rows: &[S::f32s]) {
        transpose(rows, &mut self.halves[half]);
        let mut peaks = self.halves[half][0].abs();
        for &point in self.half(half) {
            peaks = peaks.max(point.abs());
        }
        self.peaks[half] = peaks;
    }

    #[inline(always)]
    fn half(&self, half: usize) -> &[S::f32s] {
        &self.halves[half][..self.length]
    }
}

/// Computes one elastic distance between two gangs, lane by lane.
pub(crate) struct RoughWalker<S: Simd> {
    simd: S,
    /// The distance, if it may be rounded.
    rounded: Option<Metric>,
    floats: Walker<S, f32>,
    table: Table<S, Units<S>>,
    x: Vec<S::u16s>,
    y: Vec<S::u16s>,
    /// The cells walked in units since the watch was last checked.
    unwatched_cells: usize,
}

impl<S: Simd> RoughWalker<S> {
    /// `floats` walks every pair unless there is a distance to be `rounded`.
    #[inline(always)]
    pub(crate) fn new(simd: S, floats: Walker<S, f32>, rounded: Option<Metric>, window: Window) -> Self {
        let units = Units::new(simd, [S::f32s::splat(simd, 1.0); 2]);
        let table = Table::new(units, window);
        Self { simd, rounded, floats, table, x: Vec::new(), y: Vec::new(), unwatched_cells: 0 }
    }

    /// The distances in the first `used` lanes.
    #[inline(always)]
    pub(crate) fn walk(
        &mut self,
        x: &Gang<S>,
        y: &Gang<S>,
        used: usize,
        watch: Watch,
    ) -> Result<Halves<S>, Cancelled> {
        let mut distances = match self.rounded {
            Some(Metric::Erp { g }) => self.walk_in_units(Erp { g }, x, y),
            Some(Metric::Twe { nu, lmbda }) => self.walk_in_units(Twe { nu, lmbda }, x, y),
            Some(Metric::Msm { c }) => self.walk_in_units(Msm { c }, x, y),
            _ => self.unknown(),
        };
        if self.unwatched_cells > STAGE_CELLS {
            self.unwatched_cells = 0;
            watch.check()?;
        }

        let lengths = [x.length; MAX_LANES];
        for (half, distances) in distances.iter_mut().enumerate() {
            let used_here = used.saturating_sub(half * S::f32s::LEN).min(S::f32s::LEN);
            if distances.as_slice()[..used_here].iter().any(|distance| distance.is_nan()) {
                let pairs = Pairs { x: x.half(half), y: y.half(half), lengths: &lengths[..used_here] };
                let exact = self.floats.walk(pairs, Goal::Distances, watch)?;
                *distances = distances.is_nan().select(exact, *distances);
            }
        }
        Ok(distances)
    }

    #[inline(always)]
    fn unknown(&self) -> Halves<S> {
        [S::f32s::splat(self.simd, f32::NAN); 2]
    }

    /// The distances, with NaN for each pair that has no unit fine enough.
    #[inline(never)]
    fn walk_in_units<R: Rule>(&mut self, rule: R, x: &Gang<S>, y: &Gang<S>) -> Halves<S> {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let least_gap = rule.gap(Scalar, 0.0, 0.0) as f32;
                let even = scales(self.simd, x, y, 0, least_gap);
                let odd = scales(self.simd, x, y, 1, least_gap);
                if (even.is_nan() & odd.is_nan()).all_true() {
                    return self.unknown();
                }
                let units = Units::new(self.simd, [even, odd]);
                round(units, x, &mut self.x);
                round(units, y, &mut self.y);
                let [even, odd] = units.values(self.fill(units, rule));
                let distance_per_cost = R::COST_PER_DISTANCE.recip() as f32;
                [even * distance_per_cost, odd * distance_per_cost]
            },
        )
    }

    /// The costs between the rounded series.
    #[inline(always)]
    fn fill<R: Rule>(&mut self, units: Units<S>, rule: R) -> S::u16s {
        let length = self.x.len();
        let table = &mut self.table;
        table.math = units;
        table.band.fit(units, rule, length, &[length]);
        table.band.set_weights(units, rule);
        let width = table.band.last_diagonal().min(length);
        // The diagonal costs less than infinity.
        table.ceiling = (width >= WIDE).then_some(S::u16s::splat(self.simd, u16::MAX - 1));
        self.unwatched_cells += length * (width + 1);
        table.fill::<R, false>(rule, &self.x, &self.y, 0..length)
    }
}

/// For each pair of one half, the units that make 1; or NaN where they would be too coarse.
#[inline(always)]
fn scales<S: Simd>(simd: S, x: &Gang<S>, y: &Gang<S>, half: usize, least_gap: f32) -> S::f32s {
    let mismatches = summed_mismatches(simd, x.half(half), y.half(half));
    let peaks = x.peaks[half].max(y.peaks[half]).max(least_gap.max(LEAST_PEAK));
    let for_costs = S::f32s::splat(simd, MISMATCH_UNITS) / mismatches;
    let for_points = S::f32s::splat(simd, POINT_UNITS) / peaks;
    let finest = for_costs.min(for_points);

    // Every skip pays the least gap, so its rounding would add up. A slightly larger unit makes it whole.
    let gap_units = (finest * least_gap).floor();
    let scales = gap_units.simd_ge(1.0).select(gap_units / least_gap, finest);

    let least = LEAST_UNITS.max(LEAST_MEAN_UNITS * x.length as f32);
    let is_fine = (scales * mismatches).simd_ge(least);
    let is_equal = mismatches.simd_eq(0.0);
    (is_fine | is_equal).select(scales, S::f32s::splat(simd, f32::NAN))
}

/// The summed |x_i - y_i|, in four chains so that no addition waits for the last.
#[inline(always)]
fn summed_mismatches<S: Simd>(simd: S, x: &[S::f32s], y: &[S::f32s]) -> S::f32s {
    let mut sums = [S::f32s::splat(simd, 0.0); 4];
    let (x_fours, x_rest) = x.as_chunks::<4>();
    let (y_fours, y_rest) = y.as_chunks::<4>();
    for (x, y) in x_fours.iter().zip(y_fours) {
        for chain in 0..4 {
            sums[chain] += (x[chain] - y[chain]).abs();
        }
    }
    for (&x, &y) in x_rest.iter().zip(y_rest) {
        sums[0] += (x - y).abs();
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

#[inline(always)]
fn round<S: Simd>(units: Units<S>, gang: &Gang<S>, out: &mut Vec<S::u16s>) {
    out.resize(gang.length, units.round(gang.peaks));
    for ((out, &even), &odd) in out.iter_mut().zip(gang.half(0)).zip(gang.half(1)) {
        *out = units.round([even, odd]);
    }
}

#[cfg(test)]
mod tests;

//! One tile of a distance matrix, on one thread.

use std::any::type_name;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use ndarray::{ArrayViewMut1, ArrayViewMut2, Axis};

use super::cases::Case;
use super::euclidean::squares;
use super::narrow::{MOST_RADIUS, NarrowWalker};
use super::pairwise::Job;
use super::scale::WeightScale;
use super::{Channels, Goal, Measure, Metric, Pairs, Walker, Window};
use crate::Result;
use crate::error::ensure;
use crate::parallel::Watch;
use crate::simd::{Float, MAX_LANES, all_finite, interleave};

/// The rows, and the columns, whose Euclidean distances are summed together.
const SIDE: usize = 4;

/// The distances from some cases to some others. Both are in order of length.
pub(super) struct Tile<'a, T: Float> {
    measure: Measure,
    window: Window,
    rows: &'a [Case<'a, T>],
    columns: &'a [Case<'a, T>],
    /// For each block of [`MAX_LANES`] columns in turn, one entry for each row.
    distances: Vec<[T; MAX_LANES]>,
}

impl<'a, T: Float> Tile<'a, T> {
    pub(super) fn new(measure: Measure, window: Window, rows: &'a [Case<T>], columns: &'a [Case<T>]) -> Self {
        let blocks = columns.len().div_ceil(MAX_LANES);
        let distances = vec![[T::default(); MAX_LANES]; blocks * rows.len()];
        Self { measure, window, rows, columns, distances }
    }

    /// Computes the distances. WDTW's then need [`restore_scale`](Self::restore_scale).
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, watch: Watch) -> Result<()> {
        if self.measure.metric == Metric::Euclidean {
            let blocks = self.distances.chunks_mut(self.rows.len());
            for (columns, block) in self.columns.chunks(MAX_LANES).zip(blocks) {
                fill_euclidean(simd, self.rows, columns, block);
            }
            Ok(())
        } else if self.is_narrow::<S>() {
            self.fill_narrow(simd, watch)
        } else {
            self.fill_elastic(simd, watch)
        }
    }

    /// Whether the [`NarrowWalker`] can do the job, and has enough columns to gain by it.
    #[inline(always)]
    fn is_narrow<S: Simd>(&self) -> bool {
        let length = self.rows[0].length;
        let radius = self.window.radius(length);
        self.rows.iter().chain(self.columns).all(|case| case.length == length)
            && self.measure.paths(self.rows[0].channels()) == self.rows[0].channels()
            && radius <= MOST_RADIUS.min(length / 4)
            && 2 * self.columns.len() > NarrowWalker::<S, T>::WIDTH
    }

    #[inline(always)]
    fn fill_narrow<S: Simd>(&mut self, simd: S, watch: Watch) -> Result<()> {
        let rows = self.rows;
        let width = NarrowWalker::<S, T>::WIDTH;
        let mut walker = NarrowWalker::new(simd, self.measure.metric, self.window.radius(rows[0].length));
        for (group_number, group) in self.columns.chunks(width).enumerate() {
            let first_column = group_number * width;
            let block = &mut self.distances[first_column / MAX_LANES * rows.len()..];
            for channel in 0..rows[0].channels() {
                watch.check()?;
                walker.set_y(&channel_of(group, channel)[..group.len()]);
                for (row, totals) in rows.iter().zip(block.iter_mut()) {
                    walker.add_distances(row.channel(channel), &mut totals[first_column % MAX_LANES..]);
                }
            }
        }
        Ok(())
    }

    /// Gives each column a lane, and walks each row against a whole vector of them.
    #[inline(always)]
    fn fill_elastic<S: Simd>(&mut self, simd: S, watch: Watch) -> Result<()> {
        let lanes = T::Lanes::<S>::LEN;
        let rows = self.rows;
        let mut walker = Walker::<S, T>::new(simd, self.measure.metric, self.window).rescaled();
        let longest_row = rows[rows.len() - 1].length;
        let mut x = vec![T::Lanes::<S>::splat(simd, T::default()); longest_row];
        let mut y = Vec::new();
        let is_dependent = self.measure.channels == Channels::Dependent;
        for (group_number, group) in self.columns.chunks(lanes).enumerate() {
            let first_column = group_number * lanes;
            let block = &mut self.distances[first_column / MAX_LANES * rows.len()..];
            let place_in_block = first_column % MAX_LANES;
            let mut lengths = [0; MAX_LANES];
            for (length, case) in lengths.iter_mut().zip(group) {
                *length = case.length;
            }
            if is_dependent {
                walker.followers().set_y(group);
            }
            for channel in 0..self.measure.paths(rows[0].channels()) {
                interleave(simd, &channel_of(group, channel)[..lanes], &mut y);
                for (row, totals) in rows.iter().zip(block.iter_mut()) {
                    broadcast(simd, row.channel(channel), &mut x);
                    if is_dependent {
                        walker.followers().set_x(row);
                    }
                    let pairs = Pairs { x: &x[..row.length], y: &y, lengths: &lengths[..group.len()] };
                    let goal = goal(simd, row, group, &totals[place_in_block..]);
                    let found = walker.walk(pairs, goal, watch)?;
                    let found = &found.as_slice()[..group.len()];
                    for (total, &distance) in totals[place_in_block..].iter_mut().zip(found) {
                        *total += distance;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn is_finite(&self) -> bool {
        all_finite(self.distances.as_flattened())
    }

    /// Multiplies WDTW's distances by the scales that they were walked at, and checks that none is lost.
    pub(super) fn restore_scale(&mut self, level: Level, watch: Watch) -> Result<()> {
        let Metric::Wdtw { g } = self.measure.metric else { return Ok(()) };
        let longest_row = self.rows[self.rows.len() - 1].length;
        let longest_column = self.columns[self.columns.len() - 1].length;
        if !WeightScale::is_needed(g, longest_row.max(longest_column)) {
            return Ok(());
        }
        let unweighted = Measure { metric: Metric::Dtw, ..self.measure };
        let blocks = self.distances.chunks_mut(self.rows.len());
        for (columns, block) in self.columns.chunks(MAX_LANES).zip(blocks) {
            for (row, distances) in self.rows.iter().zip(block) {
                for (column, distance) in columns.iter().zip(distances) {
                    *distance = restored(g, row, column, *distance, || {
                        differ_under_warping(level, unweighted, self.window, row, column, watch)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Writes each distance to the row and column that its cases' numbers give.
    pub(super) fn store(&self, matrix: &mut ArrayViewMut2<T>) {
        let blocks = self.distances.chunks(self.rows.len());
        for (columns, block) in self.columns.chunks(MAX_LANES).zip(blocks) {
            for (row, distances) in self.rows.iter().zip(block) {
                let mut out = matrix.row_mut(row.number);
                for (column, &distance) in columns.iter().zip(distances) {
                    out[column.number] = distance;
                }
            }
        }
    }
}

/// Writes the distances from `query` to some of a job's candidates, in order of length, to their places in `row`.
#[inline(always)]
pub(super) fn fill_row<S: Simd, T: Float>(
    simd: S,
    job: &Job<T>,
    query: &Case<T>,
    candidates: &[Case<T>],
    row: &mut ArrayViewMut1<T>,
    watch: Watch,
) -> Result<()> {
    let only_row = [Case { number: 0, ..query.borrowed() }];
    let mut tile = Tile::new(job.measure, job.window, &only_row, candidates);
    tile.fill(simd, watch)?;
    tile.store(&mut row.view_mut().insert_axis(Axis(0)));
    Ok(())
}

/// One channel of each of at most [`MAX_LANES`] cases, and then empty series.
#[inline(always)]
fn channel_of<'a, T: Float>(cases: &'a [Case<T>], channel: usize) -> [&'a [T]; MAX_LANES] {
    let mut series: [&[T]; MAX_LANES] = [&[]; MAX_LANES];
    for (values, case) in series.iter_mut().zip(cases) {
        *values = case.channel(channel);
    }
    series
}

/// If a row or its columns have ceilings, each pair is walked only until its total would pass its own.
#[inline(always)]
fn goal<S: Simd, T: Float>(
    simd: S,
    row: &Case<T>,
    columns: &[Case<T>],
    totals: &[T],
) -> Goal<'static, T::Lanes<S>> {
    let mut limits = T::Lanes::<S>::splat(simd, T::default());
    for (lane, column) in columns.iter().enumerate() {
        let Some(ceiling) = row.ceiling.or(column.ceiling) else { return Goal::Distances };
        limits[lane] = T::from_f64(ceiling - totals[lane].into());
    }
    Goal::DistancesUpTo(limits)
}

/// The WDTW distance from `x` to `y`, whose rescaled walk gave `scaled`.
fn restored<T: Float>(
    g: f64,
    x: &Case<T>,
    y: &Case<T>,
    scaled: T,
    differ: impl FnOnce() -> Result<bool>,
) -> Result<T> {
    let zero = T::default();
    let longer = x.length.max(y.length);
    let scale = WeightScale::new(g, x.length, y.length);
    let distance = T::from_f64(scale.restore(scaled.into()));
    let is_lost = if scaled == zero { scale.can_vanish(g, longer) && differ()? } else { distance == zero };
    ensure!(
        !is_lost,
        "a WDTW distance underflows {}, as the weights are so small at length {longer}; lower g, or use {}",
        type_name::<T>(),
        if size_of::<T>() < size_of::<f64>() { "64-bit floats" } else { "shorter series" }
    );
    Ok(distance)
}

/// Whether every path pays something. No true weight is 0, so plain DTW can tell.
fn differ_under_warping<T: Float>(
    level: Level,
    unweighted: Measure,
    window: Window,
    x: &Case<T>,
    y: &Case<T>,
    watch: Watch,
) -> Result<bool> {
    let mut tile = Tile::new(unweighted, window, std::slice::from_ref(x), std::slice::from_ref(y));
    dispatch!(level, simd => tile.fill_elastic(simd, watch))?;
    Ok(tile.distances[0][0] > T::default())
}

/// The distance between two series, which are univariate unless it is the Euclidean one. WDTW's is still
/// divided by its [`WeightScale`].
#[inline(always)]
pub(super) fn one_pair<S: Simd, T: Float>(simd: S, metric: Metric, window: Window, x: &[T], y: &[T]) -> T {
    if metric == Metric::Euclidean {
        let [[sum]] = squares(simd, [x], [y]);
        return T::from_f64(sum.into().sqrt());
    }
    // One allocation serves both series.
    let mut both = vec![T::Lanes::<S>::splat(simd, x[0]); x.len() + y.len()];
    let (x_lanes, y_lanes) = both.split_at_mut(x.len());
    broadcast(simd, x, x_lanes);
    broadcast(simd, y, y_lanes);
    let mut walker = Walker::<S, T>::new(simd, metric, window).rescaled();
    let pairs = Pairs { x: x_lanes, y: y_lanes, lengths: &[y.len()] };
    let distances = walker.walk(pairs, Goal::Distances, Watch::NEVER);
    distances.expect("nothing can cancel it")[0]
}

/// Sets `out` to `series` in every lane.
#[inline(always)]
fn broadcast<S: Simd, T: Float>(simd: S, series: &[T], out: &mut [T::Lanes<S>]) {
    for (lanes, &point) in out.iter_mut().zip(series) {
        *lanes = T::Lanes::<S>::splat(simd, point);
    }
}

/// Sets `block` to the Euclidean distances from each row to at most [`MAX_LANES`] columns.
#[inline(always)]
fn fill_euclidean<S: Simd, T: Float>(
    simd: S,
    rows: &[Case<T>],
    columns: &[Case<T>],
    block: &mut [[T; MAX_LANES]],
) {
    let (row_groups, single_rows) = block.as_chunks_mut::<SIDE>();
    for (group_number, group) in row_groups.iter_mut().enumerate() {
        for column in (0..columns.len()).step_by(SIDE) {
            let xs = values_from::<T, SIDE>(rows, group_number * SIDE);
            let ys = values_from::<T, SIDE>(columns, column);
            let sums = squares(simd, xs, ys);
            for (out, sums) in group.iter_mut().zip(sums) {
                out[column..column + SIDE].copy_from_slice(&sums);
            }
        }
    }
    let rows_left = &rows[row_groups.len() * SIDE..];
    for (row, out) in rows_left.iter().zip(single_rows) {
        for column in (0..columns.len()).step_by(SIDE) {
            let [sums] = squares(simd, [&*row.values], values_from::<T, SIDE>(columns, column));
            out[column..column + SIDE].copy_from_slice(&sums);
        }
    }
    for sums in block.as_flattened_mut().chunks_exact_mut(T::Lanes::<S>::LEN) {
        let roots = T::Lanes::<S>::from_slice(simd, sums).sqrt();
        roots.store_slice(sums);
    }
}

/// The values of `N` cases from `first` on. The last case stands in for any that are missing.
fn values_from<'a, T: Float, const N: usize>(cases: &'a [Case<T>], first: usize) -> [&'a [T]; N] {
    let last = cases.len() - 1;
    std::array::from_fn(|offset| &*cases[last.min(first + offset)].values)
}

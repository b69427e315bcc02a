//! One tile of a distance matrix, on one thread.

use std::borrow::Cow;

use fearless_simd::{Simd, prelude::*};

use super::euclidean::squares;
use super::{Metric, Walker, Window};
use crate::simd::{Float, MAX_LANES, interleave};

/// A case in one piece, channel after channel.
pub(super) struct Case<'a, T: Float> {
    pub number: usize,
    pub length: usize,
    pub values: Cow<'a, [T]>,
}

impl<T: Float> Case<'_, T> {
    fn channel(&self, channel: usize) -> &[T] {
        &self.values[channel * self.length..][..self.length]
    }
}

/// Sets `out` to `series` in every lane.
#[inline(always)]
fn broadcast<S: Simd, T: Float>(simd: S, series: &[T], out: &mut [T::Lanes<S>]) {
    for (lanes, &point) in out.iter_mut().zip(series) {
        *lanes = T::Lanes::<S>::splat(simd, point);
    }
}

/// The distance between two series, which are univariate unless it is the Euclidean one.
#[inline(always)]
pub(super) fn one_pair<S: Simd, T: Float>(simd: S, metric: Metric, window: Window, x: &[T], y: &[T]) -> T {
    if metric == Metric::Euclidean {
        return T::from_f64(squares(simd, [x], [y])[0][0].into().sqrt());
    }
    let mut both = vec![T::Lanes::<S>::splat(simd, x[0]); x.len() + y.len()];
    let (x_lanes, y_lanes) = both.split_at_mut(x.len());
    broadcast(simd, x, x_lanes);
    broadcast(simd, y, y_lanes);
    Walker::<S, T>::new(simd, metric, window).walk(x_lanes, y_lanes, &[y.len()])[0]
}

/// Adds the distances to `out`, which is zeros: for each block of [`MAX_LANES`] columns, one entry a row.
#[inline(always)]
pub(super) fn fill<S: Simd, T: Float>(
    simd: S,
    metric: Metric,
    window: Window,
    rows: &[Case<T>],
    columns: &[Case<T>],
    out: &mut [[T; MAX_LANES]],
) {
    if metric == Metric::Euclidean {
        for (columns, out) in columns.chunks(MAX_LANES).zip(out.chunks_mut(rows.len())) {
            euclidean(simd, rows, columns, out);
        }
        return;
    }
    let (mut walker, mut y) = (Walker::<S, T>::new(simd, metric, window), Vec::new());
    let mut x = vec![T::Lanes::<S>::splat(simd, T::default()); rows[rows.len() - 1].length];
    for (first, group) in (0..).step_by(T::Lanes::<S>::LEN).zip(columns.chunks(T::Lanes::<S>::LEN)) {
        let lengths: [_; MAX_LANES] =
            std::array::from_fn(|lane| group.get(lane).map_or(0, |case| case.length));
        for channel in 0..rows[0].values.len() / rows[0].length {
            let series: [_; MAX_LANES] =
                std::array::from_fn(|lane| group.get(lane).map_or(&[][..], |case| case.channel(channel)));
            interleave(simd, &series[..T::Lanes::<S>::LEN], &mut y);
            for (row, out) in rows.iter().zip(&mut out[first / MAX_LANES * rows.len()..]) {
                broadcast(simd, row.channel(channel), &mut x);
                let found = walker.walk(&x[..row.length], &y, &lengths[..group.len()]);
                for (out, &found) in out[first % MAX_LANES..].iter_mut().zip(&found.as_slice()[..group.len()])
                {
                    *out += found;
                }
            }
        }
    }
}

#[inline(always)]
fn euclidean<S: Simd, T: Float>(simd: S, rows: &[Case<T>], columns: &[Case<T>], out: &mut [[T; MAX_LANES]]) {
    /// `N` cases from `first` on; the last case stands in for any that are missing.
    fn take<'a, T: Float, const N: usize>(cases: &'a [Case<T>], first: usize) -> [&'a [T]; N] {
        std::array::from_fn(|i| &*cases[(first + i).min(cases.len() - 1)].values)
    }
    let (fours, rest) = out.as_chunks_mut::<4>();
    for (row, out) in (0..).step_by(4).zip(fours.iter_mut()) {
        for column in (0..columns.len()).step_by(4) {
            for (out, found) in
                out.iter_mut().zip(squares::<S, T, 4, 4>(simd, take(rows, row), take(columns, column)))
            {
                out[column..column + 4].copy_from_slice(&found);
            }
        }
    }
    for (row, out) in (4 * fours.len()..).zip(rest) {
        for column in (0..columns.len()).step_by(4) {
            let [found] = squares::<S, T, 1, 4>(simd, take(rows, row), take(columns, column));
            out[column..column + 4].copy_from_slice(&found);
        }
    }
    for out in out.as_flattened_mut().chunks_exact_mut(T::Lanes::<S>::LEN) {
        T::Lanes::<S>::from_slice(simd, out).sqrt().store_slice(out);
    }
}

//! Distances between the user's own series, taken as they are.

use std::borrow::Cow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Simd, dispatch, prelude::*};
use ndarray::{Array2, ArrayView2};

use super::euclidean::squares;
use super::{Metric, Walker, Window};
use crate::error::{ensure, zeros};
use crate::parallel::ranges;
use crate::simd::{Float, MAX_LANES, interleave};
use crate::{Context, Result};

/// Nanoseconds of work in one task.
const TASK_COST: f64 = 5e6;

/// A case in one piece, channel after channel.
struct Case<'a, T: Float> {
    number: usize,
    length: usize,
    values: Cow<'a, [T]>,
}

impl<T: Float> Case<'_, T> {
    fn channel(&self, channel: usize) -> &[T] {
        &self.values[channel * self.length..][..self.length]
    }
}

/// The cases of one argument, shortest first, so that those sharing a vector have similar bands.
fn gather<'a, T: Float>(
    name: &str,
    cases: &[ArrayView2<'a, T>],
    channels: usize,
) -> Result<Vec<Case<'a, T>>> {
    ensure!(!cases.is_empty(), "{name} has no cases");
    let mut gathered = Vec::with_capacity(cases.len());
    for (number, case) in cases.iter().enumerate() {
        ensure!(!case.is_empty(), "case {number} of {name} is empty");
        ensure!(
            case.nrows() == channels,
            "case {number} of {name} has {} channels, but the first of X has {channels}",
            case.nrows()
        );
        let values = case.to_slice().map_or_else(|| case.iter().copied().collect(), Cow::Borrowed);
        gathered.push(Case { number, length: case.ncols(), values });
    }
    gathered.sort_by_key(|case| case.length);
    Ok(gathered)
}

fn check_finite<T: Float>(name: &str, cases: &[Case<T>], context: &Context) -> Result<()> {
    let finite = |value: &T| *value * T::default() == T::default();
    for case in cases {
        if !dispatch!(context.level(), _ => case.values.iter().fold(true, |all, value| all & finite(value))) {
            let at = case.values.iter().position(|value| !finite(value)).unwrap_or(0);
            let (number, channel, step) = (case.number, at / case.length, at % case.length);
            let what = if case.values[at].into().is_nan() { "NaN" } else { "infinity" };
            ensure!(
                false,
                "case {number}, channel {channel} of {name} has {what} at step {step}; distances need finite values, so fill or drop it"
            );
        }
    }
    Ok(())
}

/// The distance between two (channels, length) series.
///
/// ```
/// use sprocket_ts::{Metric, Window, distance, ndarray::array};
///
/// let (x, y) = (array![[1.0, 5.0]], array![[5.0]]);
/// assert_eq!(distance(x.view(), y.view(), Metric::Erp { g: 0.0 }, Window::Full)?, 1.0);
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
pub fn distance<T: Float>(x: ArrayView2<T>, y: ArrayView2<T>, metric: Metric, window: Window) -> Result<T> {
    Ok(pairwise_distances(&[x.view()], Some(&[y.view()]), metric, window, &Context::new(1))?[(0, 0)])
}

/// The distance from each (channels, length) series of `x` to each of `y`. Lengths may differ.
///
/// Without `y`, each pair within `x` is computed once. Working memory is linear in the length.
///
/// ```
/// use sprocket_ts::{Context, Metric, Window, ndarray::array, pairwise_distances};
///
/// let x = array![[[0.0_f32, 1.0, 2.0]], [[0.0, 0.0, 1.0]]];
/// let cases: Vec<_> = x.outer_iter().collect();
/// let matrix = pairwise_distances(&cases, None, Metric::Dtw, Window::Steps(1), &Context::default())?;
/// assert_eq!(matrix, array![[0.0, 1.0], [1.0, 0.0]]);
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
pub fn pairwise_distances<T: Float>(
    x: &[ArrayView2<T>],
    y: Option<&[ArrayView2<T>]>,
    metric: Metric,
    window: Window,
    context: &Context,
) -> Result<Array2<T>> {
    metric.check()?;
    window.check()?;
    let channels = x.first().map_or(0, |case| case.nrows());
    let (xs, ys) = (gather("X", x, channels)?, y.map(|y| gather("Y", y, channels)).transpose()?);
    let check_values = || {
        check_finite("X", &xs, context)?;
        check_finite("Y", ys.as_deref().unwrap_or_default(), context)
    };
    let (symmetric, others) = (ys.is_none(), ys.as_deref().unwrap_or(&xs));
    let (shortest, longest) =
        (xs[0].length.min(others[0].length), xs[xs.len() - 1].length.max(others[others.len() - 1].length));
    let pair_cost = if metric == Metric::Euclidean {
        ensure!(
            shortest == longest,
            "the Euclidean distance needs equal lengths, but they run from {shortest} to {longest}; use an elastic distance"
        );
        0.05 * (channels * longest) as f64 + 3.0
    } else {
        // A minimum can hide NaN, whereas a sum of squares shows it in the result.
        check_values()?;
        0.1 * channels as f64 * window.cells(longest, longest)
    };

    // The larger set fills the lanes, so that one query runs as fast as many.
    let swapped = xs.len() > others.len();
    let (rows, columns) = if swapped { (others, &xs[..]) } else { (&xs[..], others) };
    let mut matrix = zeros(xs.len(), others.len())?;
    let out = Mutex::new(if swapped { matrix.view_mut().reversed_axes() } else { matrix.view_mut() });
    let tile = ((TASK_COST / (pair_cost * MAX_LANES as f64)) as usize).clamp(1, 1024);
    let tasks = ranges(columns.len(), MAX_LANES).flat_map(|block| {
        ranges(if symmetric { block.end } else { rows.len() }, tile).map(move |tile| (tile, block.clone()))
    });
    let (level, finite) = (context.level(), AtomicBool::new(true));
    context.run(pair_cost * (rows.len() * columns.len()) as f64, tasks, |(tile, block)| {
        let (rows, columns) = (&rows[tile], &columns[block]);
        let mut found = vec![[T::default(); MAX_LANES]; rows.len()];
        dispatch!(level, simd => match metric {
            Metric::Euclidean => euclidean(simd, rows, columns, &mut found),
            _ => elastic(Walker::new(simd, metric, window), simd, rows, columns, &mut found),
        });
        if !found.as_flattened().iter().fold(true, |all, &value| all & value.into().is_finite()) {
            finite.store(false, Ordering::Relaxed);
        }
        let mut out = out.lock().expect("no task panicked");
        for (row, found) in rows.iter().zip(found) {
            for (column, value) in columns.iter().zip(found) {
                if !symmetric {
                    out[(row.number, column.number)] = value;
                } else if (row.length, row.number) < (column.length, column.number) {
                    (out[(row.number, column.number)], out[(column.number, row.number)]) = (value, value);
                }
            }
        }
        Ok(())
    })?;
    if !finite.into_inner() {
        check_values()?;
        ensure!(false, "a distance overflows {}; rescale the series", std::any::type_name::<T>());
    }
    Ok(matrix)
}

#[inline(always)]
fn elastic<S: Simd, T: Float>(
    mut walker: Walker<S, T>,
    simd: S,
    rows: &[Case<T>],
    columns: &[Case<T>],
    out: &mut [[T; MAX_LANES]],
) {
    let lanes = T::Lanes::<S>::LEN;
    let (mut x, mut y) = (Vec::new(), Vec::new());
    for (group, columns) in columns.chunks(lanes).enumerate() {
        let lengths: Vec<_> = columns.iter().map(|case| case.length).collect();
        for channel in 0..rows[0].values.len() / rows[0].length {
            interleave(simd, &columns.iter().map(|case| case.channel(channel)).collect::<Vec<_>>(), &mut y);
            for (row, out) in rows.iter().zip(out.iter_mut()) {
                x.resize(row.length, y[0]);
                for (lanes, &point) in x.iter_mut().zip(row.channel(channel)) {
                    *lanes = T::Lanes::<S>::splat(simd, point);
                }
                let found = walker.walk(&x, &y, &lengths);
                for (out, &found) in out[group * lanes..].iter_mut().zip(&found.as_slice()[..columns.len()]) {
                    *out += found;
                }
            }
        }
    }
}

#[inline(always)]
fn euclidean<S: Simd, T: Float>(simd: S, rows: &[Case<T>], columns: &[Case<T>], out: &mut [[T; MAX_LANES]]) {
    /// `N` cases from `first` on; the last case stands in for any that are missing.
    fn tile<'a, T: Float, const N: usize>(cases: &'a [Case<T>], first: usize) -> [&'a [T]; N] {
        std::array::from_fn(|i| &*cases[(first + i).min(cases.len() - 1)].values)
    }
    let (fours, rest) = out.as_chunks_mut::<4>();
    for (row, out) in (0..).step_by(4).zip(fours.iter_mut()) {
        for column in (0..columns.len()).step_by(4) {
            for (out, found) in
                out.iter_mut().zip(squares::<S, T, 4, 4>(simd, tile(rows, row), tile(columns, column)))
            {
                out[column..column + 4].copy_from_slice(&found);
            }
        }
    }
    for (row, out) in (4 * fours.len()..).zip(rest) {
        for column in (0..columns.len()).step_by(4) {
            out[column..column + 4]
                .copy_from_slice(&squares::<S, T, 1, 4>(simd, tile(rows, row), tile(columns, column))[0]);
        }
    }
    for out in out.as_flattened_mut().chunks_exact_mut(T::Lanes::<S>::LEN) {
        T::Lanes::<S>::from_slice(simd, out).sqrt().store_slice(out);
    }
}

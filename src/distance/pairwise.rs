//! Distances between the user's own series, taken as they are.

use std::borrow::Cow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView2};

use super::tile::{Case, fill, one_pair};
use super::{Metric, Window};
use crate::allocate::zeros;
use crate::error::ensure;
use crate::parallel::ranges;
use crate::simd::{Float, MAX_LANES, all_finite};
use crate::{Context, Result, SimdLevel};

/// Nanoseconds of work in one task.
const TASK_COST: f64 = 5e6;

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
    for case in cases {
        if !dispatch!(context.level(), _ => all_finite(&case.values)) {
            let at = case.values.iter().position(|&value| !all_finite(&[value])).unwrap_or(0);
            let (number, channel, step) = (case.number, at / case.length, at % case.length);
            let what = if case.values[at].into().is_nan() { "NaN" } else { "infinity" };
            ensure!(
                false,
                "case {number}, channel {channel} of {name} has {what} at step {step}; distances need \
                 finite values, so fill or drop it"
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
    // A short pair takes less time than setting up a matrix. Anything else, errors too, goes that way.
    if let (Some(xs), Some(ys), 1.., 1..) = (x.to_slice(), y.to_slice(), x.len(), y.len())
        && metric.check().and(window.check()).is_ok()
    {
        let usable = match metric {
            Metric::Euclidean => x.dim() == y.dim(),
            _ => x.nrows() == 1 && y.nrows() == 1 && all_finite(xs) && all_finite(ys),
        };
        let level = SimdLevel::best().level;
        let found = usable.then(|| dispatch!(level, simd => one_pair(simd, metric, window, xs, ys)));
        if let Some(found) = found.filter(|&found| all_finite(&[found])) {
            return Ok(found);
        }
    }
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
            "the Euclidean distance needs equal lengths, but they run from {shortest} to {longest}; use an \
             elastic distance"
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
    let blocks = ((TASK_COST / (pair_cost * MAX_LANES as f64)) as usize).clamp(1, 1024);
    let span = MAX_LANES * if symmetric { 1 } else { (blocks / rows.len()).clamp(1, 16) };
    let tasks = ranges(columns.len(), span).flat_map(|span| {
        ranges(if symmetric { span.end } else { rows.len() }, blocks).map(move |tile| (tile, span.clone()))
    });
    let (level, finite) = (context.level(), AtomicBool::new(true));
    context.run(pair_cost * (rows.len() * columns.len()) as f64, tasks, |(tile, span)| {
        let (rows, columns) = (&rows[tile], &columns[span]);
        let mut found = vec![[T::default(); MAX_LANES]; rows.len() * columns.len().div_ceil(MAX_LANES)];
        dispatch!(level, simd => {
            fill(simd, metric, window, rows, columns, &mut found);
            finite.fetch_and(all_finite(found.as_flattened()), Ordering::Relaxed);
        });
        let mut out = out.lock().expect("no task panicked");
        for (columns, found) in columns.chunks(MAX_LANES).zip(found.chunks(rows.len())) {
            for (row, found) in rows.iter().zip(found) {
                let mut line = out.row_mut(row.number);
                columns.iter().zip(found).for_each(|(column, &value)| line[column.number] = value);
            }
        }
        Ok(())
    })?;
    // The blocks cover one triangle in order of length; the other is its mirror image.
    for (index, row) in xs.iter().enumerate().filter(|_| symmetric) {
        xs[..index]
            .iter()
            .for_each(|column| matrix[(row.number, column.number)] = matrix[(column.number, row.number)]);
    }
    if !finite.into_inner() {
        check_values()?;
        ensure!(false, "a distance overflows {}; rescale the series", std::any::type_name::<T>());
    }
    Ok(matrix)
}

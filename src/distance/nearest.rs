//! The nearest neighbours of each series, without finishing the distances that cannot be among them.
//!
//! A narrower band costs far less to walk, and never gives a smaller distance. So the k-th least of a series'
//! narrow distances is a ceiling on its k nearest, above which the walker skips cells. Where the band is
//! narrow already, DTW has [lower bounds](super::bounded) instead.

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView1, ArrayView2};

use super::bounded::{MARGIN, Search};
use super::cases::{Cases, Shape};
use super::pairwise::matrix_of;
use super::scale::WeightScale;
use super::{Measure, Metric, Window};
use crate::allocate::zeros;
use crate::error::in_range;
use crate::simd::Float;
use crate::{Context, Result};

/// How many times narrower the first band is.
const NARROWING: usize = 16;
/// The first band pays off if it has at most this share of the cells, and the whole has this radius.
const MOST_NARROW_SHARE: f64 = 0.2;
const LEAST_RADIUS: usize = 40;
/// Lower bounds pay off from this radius to this share of the length, with this many candidates a neighbour.
const LEAST_BOUNDED_RADIUS: usize = 3;
const MOST_BOUNDED_SHARE: f64 = 0.25;
const LEAST_CANDIDATES: usize = 16;

/// Some series' nearest neighbours, as (series, neighbours) with the nearest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours<T> {
    /// Their places among the candidates. Of equally near ones, the earlier comes first.
    pub indices: Array2<usize>,
    /// Their exact distances.
    pub distances: Array2<T>,
}

/// The `count` nearest of the `candidates` to each (channels, length) series of `x`.
///
/// # Errors
///
/// Where [`pairwise_distances`](super::pairwise_distances) fails, and if `count` is 0 or over the candidates'.
pub fn nearest<T: Float>(
    x: &[ArrayView2<T>],
    candidates: &[ArrayView2<T>],
    count: usize,
    measure: impl Into<Measure>,
    window: Window,
    context: &Context,
) -> Result<Neighbours<T>> {
    let measure = measure.into();
    window.check()?;
    in_range("count", count, 1..=candidates.len())?;
    let matrix = match by_bounds(x, candidates, count, measure, window, context)? {
        Some(matrix) => matrix,
        None => under_ceilings(x, candidates, count, measure, window, context)?,
    };

    let places = matrix.outer_iter().flat_map(|row| least(row, count)).collect();
    let indices = Array2::from_shape_vec((x.len(), count), places).expect("each row gave `count`");
    let distances = Array2::from_shape_fn(indices.dim(), |(row, rank)| matrix[(row, indices[(row, rank)])]);
    Ok(Neighbours { indices, distances })
}

/// A matrix in which each row's `count` least are exact, if lower bounds suit the job and nothing overflows.
fn by_bounds<T: Float>(
    x: &[ArrayView2<T>],
    candidates: &[ArrayView2<T>],
    count: usize,
    measure: Measure,
    window: Window,
    context: &Context,
) -> Result<Option<Array2<T>>> {
    let (channels, length) = candidates[0].dim();
    let radius = window.radius(length);
    let has_bounds = matches!(measure.metric, Metric::Dtw | Metric::Adtw { .. })
        && x.iter().chain(candidates).all(|case| case.dim() == (channels, length));
    let pays_off = radius >= LEAST_BOUNDED_RADIUS
        && radius as f64 <= MOST_BOUNDED_SHARE * length as f64
        && candidates.len() >= LEAST_CANDIDATES * count
        && x.len() >= context.threads();
    if !has_bounds || !pays_off {
        return Ok(None);
    }
    measure.check()?;
    let level = context.level();
    let queries = Cases::gather("x", x, Shape { channels, length })?;
    let others = Cases::gather("y", candidates, Shape { channels, length })?;
    queries.check_finite(level)?;
    others.check_finite(level)?;

    let search = Search { candidates: &others.sorted, count, measure, window };
    let mut matrix: Array2<T> = zeros(x.len(), candidates.len())?;
    let cost = 0.03 * (matrix.len() * channels) as f64 * window.cells(length, length);
    // Cases of one length keep their order.
    let tasks = queries.sorted.iter().zip(matrix.outer_iter_mut());
    context.run_watched(
        cost,
        tasks,
        |(query, row), watch| dispatch!(level, simd => search.fill(simd, query, row, watch)),
    )?;
    let has_enough =
        |row: ArrayView1<T>| row.iter().filter(|&&found| found.into().is_finite()).count() >= count;
    Ok(matrix.outer_iter().all(has_enough).then_some(matrix))
}

/// The same matrix, for any job.
fn under_ceilings<T: Float>(
    x: &[ArrayView2<T>],
    candidates: &[ArrayView2<T>],
    count: usize,
    measure: Measure,
    window: Window,
    context: &Context,
) -> Result<Array2<T>> {
    let mut ceilings = None;
    if let Some(narrow) = narrow_window(x, candidates, measure.metric, window) {
        let rough = matrix_of(x, Some(candidates), measure, narrow, None, context)?;
        let ceiling = |row: ArrayView1<T>| MARGIN * row[least(row, count)[count - 1]].into();
        ceilings = Some(rough.outer_iter().map(ceiling).collect::<Vec<f64>>());
    }
    matrix_of(x, Some(candidates), measure, window, ceilings.as_deref(), context)
}

/// A band within every pair's own, if walking it first is worth while.
fn narrow_window<T>(
    x: &[ArrayView2<T>],
    y: &[ArrayView2<T>],
    metric: Metric,
    window: Window,
) -> Option<Window> {
    let lengths = || x.iter().chain(y).map(|case| case.ncols());
    let shortest = lengths().min()?;
    let longest = lengths().max()?;
    let has_one_scale = match metric {
        Metric::Euclidean => return None,
        Metric::Wdtw { g } => !WeightScale::is_needed(g, longest),
        _ => true,
    };
    let radius = window.radius(shortest);
    let narrow = Window::Steps(radius / NARROWING);
    let is_cheap = narrow.cells(shortest, longest) <= MOST_NARROW_SHARE * window.cells(shortest, longest);
    (has_one_scale && is_cheap && radius >= LEAST_RADIUS).then_some(narrow)
}

/// The places of the `count` least distances, in order.
fn least<T: Float>(distances: ArrayView1<T>, count: usize) -> Vec<usize> {
    let order = |a: &usize, b: &usize| distances[*a].into().total_cmp(&distances[*b].into()).then(a.cmp(b));
    let mut places: Vec<usize> = (0..distances.len()).collect();
    places.select_nth_unstable_by(count - 1, order);
    places.truncate(count);
    places.sort_unstable_by(order);
    places
}

//! The nearest neighbours of each series, without finishing the distances that cannot be among them.
//!
//! A narrower band costs far less to walk, and never gives a smaller distance. So the k-th least of a series'
//! narrow distances is a ceiling on its k nearest, above which the walker skips cells.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::pairwise::matrix_of;
use super::scale::WeightScale;
use super::{Measure, Metric, Window};
use crate::error::in_range;
use crate::simd::Float;
use crate::{Context, Result};

/// How many times narrower the first band is.
const NARROWING: usize = 16;
/// The first band pays off if it has at most this share of the cells, and the whole is at least this wide.
const MOST_NARROW_SHARE: f64 = 0.2;
const LEAST_RADIUS: usize = 8;
/// Lifts a ceiling clear of rounding.
const MARGIN: f64 = 1.001;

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
    let mut ceilings = None;
    if let Some(narrow) = narrow_window(x, candidates, measure.metric, window) {
        let rough = matrix_of(x, Some(candidates), measure, narrow, None, context)?;
        let ceiling = |row: ArrayView1<T>| MARGIN * row[least(row, count)[count - 1]].into();
        ceilings = Some(rough.outer_iter().map(ceiling).collect::<Vec<f64>>());
    }
    let matrix = matrix_of(x, Some(candidates), measure, window, ceilings.as_deref(), context)?;

    let places = matrix.outer_iter().flat_map(|row| least(row, count)).collect();
    let indices = Array2::from_shape_vec((x.len(), count), places).expect("each row gave `count`");
    let distances = Array2::from_shape_fn(indices.dim(), |(row, rank)| matrix[(row, indices[(row, rank)])]);
    Ok(Neighbours { indices, distances })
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

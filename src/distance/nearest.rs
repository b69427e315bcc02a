//! The nearest neighbours of each series, without finishing the distances that cannot be among them.
//!
//! A narrower band costs far less to walk, and never gives a smaller distance. So the k-th least of a series'
//! narrow distances is a ceiling on its k nearest, above which the walker skips cells. Where the band is
//! narrow already, DTW has [lower bounds](super::bounded) instead.

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView1, ArrayView2};

use super::bounded::{MARGIN, Search};
use super::pairwise::Job;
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
    in_range("count", count, 1..=candidates.len())?;
    let job = Job::new(x, Some(candidates), measure.into(), window, context)?;
    let matrix = match by_bounds(&job, count, context)? {
        Some(matrix) => matrix,
        None => under_ceilings(job, count, context)?,
    };

    let places = matrix.outer_iter().flat_map(|row| least(row, count)).collect();
    let indices = Array2::from_shape_vec((x.len(), count), places).expect("each row gave `count`");
    let distances = Array2::from_shape_fn(indices.dim(), |(row, rank)| matrix[(row, indices[(row, rank)])]);
    Ok(Neighbours { indices, distances })
}

/// A matrix in which each row's `count` least are exact, if lower bounds suit the job and nothing overflows.
fn by_bounds<T: Float>(job: &Job<T>, count: usize, context: &Context) -> Result<Option<Array2<T>>> {
    let queries = &job.x.sorted;
    let candidates = &job.y().sorted;
    let length = job.longest();
    let radius = job.window.radius(length);
    let has_bounds =
        matches!(job.measure.metric, Metric::Dtw | Metric::Adtw { .. }) && job.shortest() == length;
    let pays_off = radius >= LEAST_BOUNDED_RADIUS
        && radius as f64 <= MOST_BOUNDED_SHARE * length as f64
        && candidates.len() >= LEAST_CANDIDATES * count
        && queries.len() >= context.threads();
    if !has_bounds || !pays_off {
        return Ok(None);
    }

    let level = context.level();
    let search = Search { candidates, count, measure: job.measure, window: job.window };
    let mut matrix: Array2<T> = zeros(queries.len(), candidates.len())?;
    let cost = 0.03 * (matrix.len() * job.channels) as f64 * job.window.cells(length, length);
    // Cases of one length keep their order.
    let tasks = queries.iter().zip(matrix.outer_iter_mut());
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
fn under_ceilings<T: Float>(mut job: Job<T>, count: usize, context: &Context) -> Result<Array2<T>> {
    if let Some(narrow) = narrow_window(&job) {
        let window = std::mem::replace(&mut job.window, narrow);
        let rough = job.matrix(context)?;
        for case in &mut job.x.sorted {
            let row = rough.row(case.number);
            case.ceiling = Some(MARGIN * row[least(row, count)[count - 1]].into());
        }
        job.window = window;
    }
    job.matrix(context)
}

/// A band within every pair's own, if walking it first is worth while.
fn narrow_window<T: Float>(job: &Job<T>) -> Option<Window> {
    let window = job.window;
    let shortest = job.shortest();
    let longest = job.longest();
    let has_one_scale = match job.measure.metric {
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

//! The least distances of each series, without finishing those that cannot be among them.
//!
//! A narrower band costs far less to walk, and never gives a smaller distance. So the k-th least of a series'
//! narrow distances is a ceiling on its k nearest, above which the walker skips cells. Where the band is
//! narrow already, DTW has [lower bounds](super::bounded) instead.

use ndarray::{Array2, ArrayView1};

use super::bounded::by_bounds;
use super::pairwise::Job;
use super::scale::WeightScale;
use super::{Metric, Window};
use crate::simd::Float;
use crate::{Context, Result};

/// How many times narrower the first band is.
const NARROWING: usize = 16;
/// The first band pays off if it has at most this share of the cells, and the whole has this radius.
const MOST_NARROW_SHARE: f64 = 0.2;
const LEAST_RADIUS: usize = 40;

/// How much larger than a distance another can be, and still be no larger but for rounding.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    pub factor: f64,
    pub root_offset: f64,
}

impl Slack {
    /// Enough for two ways of summing the same costs.
    pub(super) const ROUNDING: Self = Self { factor: 1.001, root_offset: 0.0 };

    pub(super) fn above(self, distance: f64) -> f64 {
        self.factor * (distance.sqrt() + self.root_offset).powi(2)
    }
}

/// The distances that a search must give exactly: each row's `count` least, and any within their slack.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub count: usize,
    pub slack: Slack,
}

impl Wanted {
    /// The largest distance that is wanted of a row.
    pub(super) fn ceiling<T: Float>(self, distances: ArrayView1<T>) -> f64 {
        let last = least(distances, self.count)[self.count - 1];
        self.slack.above(distances[last].into())
    }
}

/// A matrix in which the `wanted` distances are exact, and the others are larger than those.
pub(super) fn least_distances<T: Float>(
    mut job: Job<T>,
    wanted: Wanted,
    context: &Context,
) -> Result<Array2<T>> {
    if let Some(matrix) = by_bounds(&job, wanted, context)? {
        return Ok(matrix);
    }
    if let Some(narrow) = narrow_window(&job) {
        let window = std::mem::replace(&mut job.window, narrow);
        let upper_bounds = job.matrix(context)?;
        for case in &mut job.x.sorted {
            case.ceiling = Some(wanted.ceiling(upper_bounds.row(case.number)));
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
pub(super) fn least<T: Float>(distances: ArrayView1<T>, count: usize) -> Vec<usize> {
    let order = |a: &usize, b: &usize| distances[*a].into().total_cmp(&distances[*b].into()).then(a.cmp(b));
    let mut places: Vec<usize> = (0..distances.len()).collect();
    places.select_nth_unstable_by(count - 1, order);
    places.truncate(count);
    places.sort_unstable_by(order);
    places
}

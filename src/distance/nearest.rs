//! The nearest neighbours of each series.

use ndarray::{Array2, ArrayView2};

use super::pairwise::Job;
use super::search::{Slack, Wanted, least, least_distances};
use super::shortlist::by_shortlist;
use super::{Measure, Window};
use crate::error::in_range;
use crate::simd::Float;
use crate::{Context, Result};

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
    let matrix = match by_shortlist(&job, count, context)? {
        Some(matrix) => matrix,
        None => least_distances(job, Wanted { count, slack: Slack::ROUNDING }, context)?,
    };

    let places = matrix.outer_iter().flat_map(|row| least(row, count)).collect();
    let indices = Array2::from_shape_vec((x.len(), count), places).expect("each row gave `count`");
    let distances = Array2::from_shape_fn(indices.dim(), |(row, rank)| matrix[(row, indices[(row, rank)])]);
    Ok(Neighbours { indices, distances })
}

//! Neighbours under DTW in f64, from a search in f32, which has twice the lanes.
//!
//! The root of a path's cost is the norm of its differences. So rounding the points moves the root of a distance
//! by no more than the norm of the roundings. Every candidate that is so near to the k-th in f32 is walked again
//! in f64, and the neighbours are exactly those of a search in f64.

use std::ops::RangeInclusive;

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView2, Axis};

use super::Metric;
use super::cases::{Case, Cases};
use super::pairwise::Job;
use super::search::{Slack, Wanted, least_distances};
use super::tile::fill_row;
use crate::allocate::zeros;
use crate::simd::Float;
use crate::{Context, Result};

/// The second walk pays off with this many candidates a neighbour, and this many cells a pair.
const LEAST_CANDIDATES: usize = 16;
const LEAST_CELLS: f64 = 1000.0;
/// Converting a candidate pays off if each of its points has this many cells, over all the queries.
const LEAST_CELLS_A_POINT: f64 = 100.0;
/// Where the largest point may lie, so that no cost overflows f32, and none that matters underflows.
const SAFE_SIZES: RangeInclusive<f64> = 1e-10..=1e10;

/// A matrix in which each row's `count` least are exact, if the job suits this way.
pub(super) fn by_shortlist<T: Float>(
    job: &Job<T>,
    count: usize,
    context: &Context,
) -> Result<Option<Array2<T>>> {
    let cells = job.window.cells(job.shortest(), job.longest());
    let cells_a_point = job.x.sorted.len() as f64 * cells / job.longest() as f64;
    let pays_off = size_of::<T>() > size_of::<f32>()
        && job.y().sorted.len() >= LEAST_CANDIDATES * count
        && cells >= LEAST_CELLS
        && cells_a_point >= LEAST_CELLS_A_POINT;
    if job.measure.metric != Metric::Dtw || !pays_off {
        return Ok(None);
    }
    let origin = &job.y().sorted[0];
    let queries = in_f32(&job.x, origin);
    let candidates = in_f32(job.y(), origin);
    let largest = largest_size(&queries).max(largest_size(&candidates));
    if !SAFE_SIZES.contains(&largest) {
        return Ok(None);
    }

    let queries: Vec<ArrayView2<f32>> = queries.iter().map(|case| case.view()).collect();
    let candidates: Vec<ArrayView2<f32>> = candidates.iter().map(|case| case.view()).collect();
    let single = Job::new(&queries, Some(&candidates), job.measure, job.window, context)?;
    let wanted = Wanted { count, slack: slack_of_f32(job, largest) };
    let rough = least_distances(single, wanted, context)?;
    walk_shortlists(job, &rough, wanted, context).map(Some)
}

/// The cases in order of length, less each channel's first point in `origin`. That changes no distance, and
/// keeps the precision of series that are far from 0.
fn in_f32<T: Float>(cases: &Cases<T>, origin: &Case<T>) -> Vec<Array2<f32>> {
    let mut converted = Vec::with_capacity(cases.sorted.len());
    for case in &cases.sorted {
        let mut values = Vec::with_capacity(case.values.len());
        for channel in 0..case.channels() {
            let offset: f64 = origin.channel(channel)[0].into();
            values.extend(case.channel(channel).iter().map(|&point| (point.into() - offset) as f32));
        }
        let shape = (case.channels(), case.length);
        converted.push(Array2::from_shape_vec(shape, values).expect("each channel has the length"));
    }
    converted
}

fn largest_size(cases: &[Array2<f32>]) -> f64 {
    let largest_in = |case: &Array2<f32>| case.fold(0.0, |largest: f32, point| largest.max(point.abs()));
    cases.iter().map(largest_in).fold(0.0, f32::max).into()
}

/// How far above the k-th least distance in f32 a true neighbour can be, with points up to `largest`.
fn slack_of_f32<T: Float>(job: &Job<T>, largest: f64) -> Slack {
    let epsilon = f64::from(f32::EPSILON);
    let steps = 2 * job.longest();
    let differences = (steps * job.channels) as f64;
    let from_points = differences.sqrt() * epsilon * largest;
    let from_sums = (steps + job.channels) as f64 * epsilon;
    // One distance may be too large by these, and the other too small.
    Slack { factor: Slack::ROUNDING.factor * (2.0 * from_sums).exp(), root_offset: 2.0 * from_points }
}

/// The exact distances of the pairs that `rough` leaves in doubt, and infinity for the others. Its rows and
/// columns are in order of length.
fn walk_shortlists<T: Float>(
    job: &Job<T>,
    rough: &Array2<f32>,
    wanted: Wanted,
    context: &Context,
) -> Result<Array2<T>> {
    let mut matrix: Array2<T> = zeros(rough.nrows(), rough.ncols())?;
    matrix.fill(T::from_f64(f64::INFINITY));
    let mut queries: Vec<_> = job.x.sorted.iter().zip(rough.axis_iter(Axis(0))).collect();
    queries.sort_unstable_by_key(|(query, _)| query.number);

    let level = context.level();
    let cost = (queries.len() * job.channels) as f64 * job.window.cells(job.shortest(), job.longest());
    context.run_watched(cost, queries.into_iter().zip(matrix.outer_iter_mut()), |task, watch| {
        let ((query, rough), mut row) = task;
        let ceiling = wanted.ceiling(rough);
        let query = Case { ceiling: Some(ceiling), ..query.borrowed() };
        let mut shortlist = Vec::new();
        for (candidate, &distance) in job.y().sorted.iter().zip(rough) {
            if f64::from(distance) <= ceiling {
                shortlist.push(candidate.borrowed());
            }
        }
        dispatch!(level, simd => fill_row(simd, job, &query, &shortlist, &mut row, watch))
    })?;
    Ok(matrix)
}

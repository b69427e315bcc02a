//! A search for neighbours under DTW that leaves out the candidates whose lower bound is too large.
//!
//! Every point of a candidate is matched with one of the query's within the radius, so it costs at least its
//! squared distance from their range (Keogh and Ratanamahatana, 2005). Candidates are walked in the order of
//! that bound, until it passes the k-th least distance so far.

use fearless_simd::{Simd, dispatch, prelude::*};
use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use super::Metric;
use super::cases::Case;
use super::euclidean::squares;
use super::pairwise::Job;
use super::search::Wanted;
use super::tile::fill_row;
use crate::allocate::zeros;
use crate::parallel::Watch;
use crate::simd::Float;
use crate::{Context, Result};

/// Lower bounds pay off from this radius to this share of the length, with this many candidates a neighbour.
const LEAST_RADIUS: usize = 3;
const MOST_SHARE: f64 = 0.25;
const LEAST_CANDIDATES: usize = 16;

/// A matrix in which the `wanted` distances are exact, if lower bounds suit the job and nothing overflows.
pub(super) fn by_bounds<T: Float>(
    job: &Job<T>,
    wanted: Wanted,
    context: &Context,
) -> Result<Option<Array2<T>>> {
    let queries = &job.x.sorted;
    let candidates = &job.y().sorted;
    let length = job.longest();
    let radius = job.window.radius(length);
    let has_bounds =
        matches!(job.measure.metric, Metric::Dtw | Metric::Adtw { .. }) && job.shortest() == length;
    let pays_off = radius >= LEAST_RADIUS
        && radius as f64 <= MOST_SHARE * length as f64
        && candidates.len() >= LEAST_CANDIDATES * wanted.count
        && queries.len() >= context.threads();
    if !has_bounds || !pays_off {
        return Ok(None);
    }

    let level = context.level();
    let mut matrix: Array2<T> = zeros(queries.len(), candidates.len())?;
    let cost = 0.03 * (matrix.len() * job.channels) as f64 * job.window.cells(length, length);
    // Cases of one length keep their order.
    let tasks = queries.iter().zip(matrix.outer_iter_mut());
    context.run_watched(
        cost,
        tasks,
        |(query, row), watch| dispatch!(level, simd => search(simd, job, wanted, query, row, watch)),
    )?;
    let has_enough =
        |row: ArrayView1<T>| row.iter().filter(|&&found| found.into().is_finite()).count() >= wanted.count;
    Ok(matrix.outer_iter().all(has_enough).then_some(matrix))
}

/// Writes at least the `wanted` distances of one query, and infinity for the candidates left out.
#[inline(always)]
fn search<S: Simd, T: Float>(
    simd: S,
    job: &Job<T>,
    Wanted { count, slack }: Wanted,
    query: &Case<T>,
    mut row: ArrayViewMut1<T>,
    watch: Watch,
) -> Result<()> {
    row.fill(T::from_f64(f64::INFINITY));
    let mut least: Vec<f64> = Vec::new();
    for group in in_order_of_bound(simd, job, query).chunks(T::Lanes::<S>::LEN) {
        let (least_bound, _) = group[0];
        if least.len() == count && least_bound > slack.above(least[count - 1]) {
            break;
        }
        watch.check()?;
        let columns: Vec<Case<T>> = group.iter().map(|(_, case)| case.borrowed()).collect();
        fill_row(simd, job, query, &columns, &mut row, watch)?;
        least.extend(columns.iter().map(|case| row[case.number].into()));
        least.sort_by(f64::total_cmp);
        least.truncate(count);
    }
    Ok(())
}

/// The candidates with their bounds, the least first.
#[inline(always)]
fn in_order_of_bound<'a, S: Simd, T: Float>(
    simd: S,
    job: &'a Job<T>,
    query: &Case<T>,
) -> Vec<(f64, &'a Case<'a, T>)> {
    let candidates = &job.y().sorted;
    let (lows, highs) = envelope(query, job.window.radius(query.length));
    let mut clamped = lows.clone();
    let mut bounded = Vec::with_capacity(candidates.len());
    for case in candidates {
        let ranges = lows.iter().zip(&highs);
        for ((out, &point), (&low, &high)) in clamped.iter_mut().zip(case.values.iter()).zip(ranges) {
            *out = lesser(greater(point, low), high);
        }
        let [[bound]] = squares(simd, [&*case.values], [&clamped[..]]);
        bounded.push((bound.into(), case));
    }
    bounded.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    bounded
}

/// The least and the greatest value within `radius` of each point, channel after channel.
#[inline(always)]
fn envelope<T: Float>(case: &Case<T>, radius: usize) -> (Vec<T>, Vec<T>) {
    let mut lows = case.values.to_vec();
    let mut highs = case.values.to_vec();
    for channel in 0..case.channels() {
        let points = case.channel(channel);
        let lows = &mut lows[channel * case.length..][..case.length];
        let highs = &mut highs[channel * case.length..][..case.length];
        for shift in 1..=radius {
            widen(lows, highs, &points[shift..]);
            widen(&mut lows[shift..], &mut highs[shift..], points);
        }
    }
    (lows, highs)
}

#[inline(always)]
fn widen<T: Float>(lows: &mut [T], highs: &mut [T], points: &[T]) {
    for ((low, high), &point) in lows.iter_mut().zip(highs).zip(points) {
        *low = lesser(*low, point);
        *high = greater(*high, point);
    }
}

#[inline(always)]
fn lesser<T: Float>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater<T: Float>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

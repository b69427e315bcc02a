//! Summed squared differences, which need no alignment and so no walker. The lanes run along time.

use fearless_simd::{Simd, prelude::*};

use crate::simd::{Float, lane_numbers, load, splat};

/// The summed squared differences from each of `xs` to each of `ys`, which are all of one length.
///
/// A larger tile shares each load among more sums. A sum does not depend on the tile that it is in.
#[inline(always)]
pub(super) fn squares<S: Simd, T: Float, const X: usize, const Y: usize>(
    simd: S,
    xs: [&[T]; X],
    ys: [&[T]; Y],
) -> [[T; Y]; X] {
    let length = xs[0].len();
    let lanes = T::Lanes::<S>::LEN;
    if length < lanes {
        return short_squares(xs, ys);
    }
    // Slices of one known length share their bounds checks.
    let xs = xs.map(|x| &x[..length]);
    let ys = ys.map(|y| &y[..length]);

    // The first vector takes only the points that do not fill a whole one.
    let head = length % lanes;
    let in_head = lane_numbers::<S, T>(simd).simd_lt(splat::<S, T>(simd, head as f64));
    let zero = splat::<S, T>(simd, 0.0);
    let mut sums = [[zero; Y]; X];
    for (sums, x) in sums.iter_mut().zip(xs) {
        for (sum, y) in sums.iter_mut().zip(ys) {
            let difference = difference_at(simd, x, y, 0);
            *sum = in_head.select(difference * difference, zero);
        }
    }
    for block in 0..length / lanes {
        let at = head + block * lanes;
        for (sums, x) in sums.iter_mut().zip(xs) {
            for (sum, y) in sums.iter_mut().zip(ys) {
                let difference = difference_at(simd, x, y, at);
                *sum = difference.mul_add(difference, *sum);
            }
        }
    }

    let mut totals = [[T::default(); Y]; X];
    for (totals, sums) in totals.iter_mut().zip(sums) {
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total = sum.reduce_sum();
        }
    }
    totals
}

/// The vector of x - y that starts at point `at`.
#[inline(always)]
fn difference_at<S: Simd, T: Float>(simd: S, x: &[T], y: &[T], at: usize) -> T::Lanes<S> {
    let x_points: T::Lanes<S> = load(simd, x, at);
    let y_points: T::Lanes<S> = load(simd, y, at);
    x_points - y_points
}

/// [`squares`] for series shorter than a vector.
#[inline(always)]
fn short_squares<T: Float, const X: usize, const Y: usize>(xs: [&[T]; X], ys: [&[T]; Y]) -> [[T; Y]; X] {
    let mut totals = [[T::default(); Y]; X];
    for (totals, x) in totals.iter_mut().zip(xs) {
        for (total, y) in totals.iter_mut().zip(ys) {
            *total = x.iter().zip(y).map(|(&x, &y)| (x - y) * (x - y)).sum();
        }
    }
    totals
}

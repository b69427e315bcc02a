//! A search for neighbours under DTW that leaves out the candidates whose lower bound is too large.
//!
//! Every point of a candidate is matched with one of the query's within the radius, so it costs at least its
//! squared distance from their range (Keogh and Ratanamahatana, 2005). Candidates are walked in the order of
//! that bound, until it passes the k-th least distance so far.

use std::borrow::Cow;

use fearless_simd::{Simd, prelude::*};
use ndarray::ArrayViewMut1;

use super::cases::Case;
use super::euclidean::squares;
use super::tile::Tile;
use super::{Measure, Window};
use crate::Result;
use crate::parallel::Watch;
use crate::simd::Float;

/// Lifts a distance clear of rounding, before a bound or a cost is compared with it.
pub(super) const MARGIN: f64 = 1.001;

/// The search among `candidates`, which have the queries' length.
pub(super) struct Search<'a, T: Float> {
    pub candidates: &'a [Case<'a, T>],
    pub count: usize,
    pub measure: Measure,
    pub window: Window,
}

impl<T: Float> Search<'_, T> {
    /// Writes the distances of at least the `count` nearest candidates, and infinity for those left out.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &self,
        simd: S,
        query: &Case<T>,
        mut row: ArrayViewMut1<T>,
        watch: Watch,
    ) -> Result<()> {
        row.fill(T::from_f64(f64::INFINITY));
        let mut least: Vec<f64> = Vec::new();
        for group in self.by_bound(simd, query).chunks(T::Lanes::<S>::LEN) {
            if least.len() == self.count && group[0].0 > MARGIN * least[self.count - 1] {
                break;
            }
            watch.check()?;
            let columns: Vec<Case<T>> = group.iter().map(|&(_, case)| borrowed(case)).collect();
            let mut tile = Tile::new(self.measure, self.window, std::slice::from_ref(query), &columns);
            tile.fill(simd, watch)?;
            for (case, &distance) in columns.iter().zip(tile.first_distances()) {
                row[case.number] = distance;
                least.push(distance.into());
            }
            least.sort_by(f64::total_cmp);
            least.truncate(self.count);
        }
        Ok(())
    }

    /// The candidates with their bounds, the least first.
    #[inline(always)]
    fn by_bound<S: Simd>(&self, simd: S, query: &Case<T>) -> Vec<(f64, &Case<'_, T>)> {
        let (lows, highs) = envelope(query, self.window.radius(query.length));
        let mut clamped = lows.clone();
        let mut bounded = Vec::with_capacity(self.candidates.len());
        for case in self.candidates {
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
}

fn borrowed<'a, T: Float>(case: &'a Case<T>) -> Case<'a, T> {
    Case { number: case.number, length: case.length, values: Cow::Borrowed(&case.values), ceiling: None }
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

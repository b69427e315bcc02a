//! Rough distances against the exact ones.

use fearless_simd::dispatch;
use ndarray::{Axis, aview1};

use super::*;
use crate::random::{Purpose, Random};
use crate::{SimdLevel, distance};

const METRICS: [Metric; 7] = [
    Metric::Msm { c: 1.0 },
    Metric::Msm { c: 1e-5 },
    Metric::Msm { c: 1e20 },
    Metric::Twe { nu: 0.001, lmbda: 1.0 },
    Metric::Twe { nu: 1e9, lmbda: 0.0 },
    Metric::Erp { g: 0.0 },
    Metric::Erp { g: -7.5 },
];

type Pair = [Vec<f32>; 2];

/// Pairs from far apart to equal but for rounding, in small and large units.
fn pairs(length: usize) -> Vec<Pair> {
    let mut random = Random::new(0, Purpose::Kernel, length);
    let mut pairs = Vec::new();
    for size in [3.0, 1e-12, 0.0, 1e15] {
        for apart in [1.0, 0.3, 0.1, 1e-2, 1e-3, 1e-5, 1e-7, 0.0] {
            let x: Vec<f64> = (0..length).map(|step| (step as f64 / 9.0).sin() + random.uniform()).collect();
            let y: Vec<f64> = x.iter().map(|point| point + apart * (2.0 * random.uniform() - 1.0)).collect();
            pairs.push([x, y].map(|series| series.iter().map(|point| (size * point) as f32).collect()));
        }
    }
    pairs
}

fn gang_of<S: Simd>(simd: S, pairs: &[Pair], side: usize) -> Gang<S> {
    let lanes = S::f32s::LEN;
    let length = pairs[0][side].len();
    let row_vectors = length.div_ceil(lanes);
    let mut gang = Gang::zeros(simd, length);
    for (half, pairs) in pairs.chunks(lanes).enumerate() {
        let mut rows = vec![S::f32s::splat(simd, 0.0); lanes * row_vectors];
        for (lane, pair) in pairs.iter().enumerate() {
            for (step, &point) in pair[side].iter().enumerate() {
                rows[lane * row_vectors + step / lanes][step % lanes] = point;
            }
        }
        gang.set_half(half, &rows);
    }
    gang
}

/// The distances of `pairs`, with at most `together` in a gang.
fn rough<S: Simd>(simd: S, metric: Metric, window: Window, pairs: &[Pair], together: usize) -> Vec<f32> {
    let mut walker = RoughWalker::new(simd, Walker::new(simd, metric, window), Some(metric), window);
    let mut distances = Vec::new();
    for pairs in pairs.chunks(together.min(S::u16s::LEN)) {
        let x = gang_of(simd, pairs, 0);
        let y = gang_of(simd, pairs, 1);
        let halves = walker.walk(&x, &y, pairs.len(), Watch::NEVER).unwrap();
        distances.extend(halves.iter().flat_map(|half| half.as_slice()).take(pairs.len()));
    }
    distances
}

fn exact(metric: Metric, window: Window, pair: &Pair) -> f32 {
    let [x, y] = pair.each_ref().map(|series| aview1(series).insert_axis(Axis(0)));
    distance(x, y, metric, window).unwrap()
}

#[test]
fn rough_distances_are_near_the_exact_ones_whatever_their_neighbours() {
    for (length, window) in
        [(1, Window::Sqrt), (7, Window::Steps(0)), (150, Window::Sqrt), (310, Window::Full)]
    {
        let pairs = pairs(length);
        for metric in METRICS {
            for level in SimdLevel::available() {
                let found = dispatch!(level.level, simd => rough(simd, metric, window, &pairs, 32));
                let in_threes = dispatch!(level.level, simd => rough(simd, metric, window, &pairs, 3));
                assert_eq!(found, in_threes);
                for (pair, found) in pairs.iter().zip(found) {
                    let expected = exact(metric, window, pair);
                    let is_near = (found - expected).abs() <= 0.02 * expected;
                    assert!(is_near, "{metric:?} at length {length}: {found} for {expected}");
                }
            }
        }
    }
}

#[test]
fn an_overflow_is_not_hidden() {
    let pairs = [[vec![f32::MAX; 9], vec![f32::MIN; 9]], [vec![f32::INFINITY; 9], vec![0.0; 9]]];
    for level in SimdLevel::available() {
        let found = dispatch!(level.level, simd => rough(simd, Metric::default(), Window::Sqrt, &pairs, 2));
        assert!(found.iter().all(|distance| !distance.is_finite()), "{found:?}");
    }
}

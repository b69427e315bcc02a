//! The distances of a group's shapelets from the windows of a series, with one shapelet in each lane.
//!
//! With a shapelet s and a window w each less its mean, their squared distance is
//! |s|² + |w|² - 2 s·w + taps x (the gap between the means)². As s sums to 0, the product is the same for w
//! less its first point. That saves a tap, and no term grows with the level of the series.

use fearless_simd::{Simd, prelude::*};

use super::windows::{BLOCK, Block, Windows, normalize};
use super::{GROUP, Points, Reading, TAPS};
use crate::simd::load;

/// Places whose products are summed side by side, so that no sum waits for its last step.
const RUN: usize = 8;

/// One channel of the shapelets of a group.
#[repr(align(64))]
pub(super) struct Lanes {
    /// The shapelets, after any normalising.
    pub points: Points,
    /// -2 times each later point less the mean.
    weights: [[f32; GROUP]; TAPS - 1],
    means: [f32; GROUP],
    /// The sums of the squared deviations.
    energies: [f32; GROUP],
}

impl Lanes {
    pub(super) fn new(points: &Points) -> Self {
        let mut weights = [[0.0; GROUP]; TAPS - 1];
        let mut means = [0.0; GROUP];
        let mut energies = [0.0; GROUP];
        for lane in 0..GROUP {
            let shapelet = points.map(|tap| f64::from(tap[lane]));
            let mean = shapelet.iter().sum::<f64>() / TAPS as f64;
            let centred = shapelet.map(|point| point - mean);
            for (weights, point) in weights.iter_mut().zip(&centred[1..]) {
                weights[lane] = (-2.0 * point) as f32;
            }
            means[lane] = mean as f32;
            energies[lane] = centred.iter().map(|point| point * point).sum::<f64>() as f32;
        }
        Self { points: *points, weights, means, energies }
    }

    /// Adds the squared distances from the windows of `block`, for the shapelets from `first` on.
    #[inline(always)]
    fn add_distances<S: Simd, const NORMALIZED: bool>(
        &self,
        simd: S,
        first: usize,
        block: &Block,
        distances: &mut [S::f32s; BLOCK],
    ) {
        let mean: S::f32s = load(simd, &self.means, first);
        let energy: S::f32s = load(simd, &self.energies, first);
        for run in 0..BLOCK / RUN {
            let products = self.products(simd, first, block, run * RUN);
            for (offset, &product) in products.iter().enumerate() {
                let place = run * RUN + offset;
                let energies = energy + block.energies[place];
                if NORMALIZED {
                    distances[place] += energies + product * block.scales[place];
                } else {
                    let gap = mean - block.means[place];
                    distances[place] += energies + product + gap * gap * TAPS as f32;
                }
            }
        }
    }

    /// The products of the weights with the windows from `start` on.
    #[inline(always)]
    fn products<S: Simd>(&self, simd: S, first: usize, block: &Block, start: usize) -> [S::f32s; RUN] {
        let mut products = [S::f32s::splat(simd, 0.0); RUN];
        for (weights, rises) in self.weights.iter().zip(&block.rises) {
            let weight: S::f32s = load(simd, weights, first);
            for (offset, product) in products.iter_mut().enumerate() {
                *product = weight.mul_add(rises[start + offset], *product);
            }
        }
        products
    }

    /// The sum of one shapelet's squared deviations.
    pub(super) fn energy(&self, lane: usize) -> f32 {
        self.energies[lane]
    }
}

/// One vector of a group's shapelets, beside one case.
pub(super) struct Comparison<'a> {
    pub reading: Reading,
    /// The shapelets and the case's windows, for each of the group's channels.
    pub lanes: &'a [Lanes],
    pub windows: &'a [Windows],
    /// The group's shapelet that is in the first lane.
    pub first: usize,
}

impl Comparison<'_> {
    /// Writes the squared distances at the places of one block.
    #[inline(always)]
    pub(super) fn write_distances<S: Simd>(&self, simd: S, block: usize, distances: &mut [S::f32s; BLOCK]) {
        *distances = [S::f32s::splat(simd, 0.0); BLOCK];
        for (lanes, windows) in self.lanes.iter().zip(self.windows) {
            let block = &windows.blocks[block];
            if self.reading.normalized {
                lanes.add_distances::<S, true>(simd, self.first, block, distances);
            } else {
                lanes.add_distances::<S, false>(simd, self.first, block, distances);
            }
        }
    }

    /// Each shapelet's squared distance at a place of its own. It sums squared differences, which keeps the
    /// digits of a close match that cancel in [`Self::write_distances`].
    #[inline(always)]
    pub(super) fn precise_distance<S: Simd>(&self, simd: S, places: S::f32s) -> S::f32s {
        let mut distance = S::f32s::splat(simd, 0.0);
        for (lanes, windows) in self.lanes.iter().zip(self.windows) {
            let mut gathered = [[0.0; GROUP]; TAPS];
            for (lane, &place) in places.as_slice().iter().enumerate() {
                copy_window(&windows.series[place as u32 as usize..], self.reading, &mut gathered, lane);
            }
            let window = load_windows(simd, &gathered, 0, self.reading);
            for (point, shapelets) in window.into_iter().zip(&lanes.points) {
                let difference = point - load::<S, S::f32s>(simd, shapelets, self.first);
                distance += difference * difference;
            }
        }
        distance
    }
}

/// Copies the first window of `series` into one lane of `points`.
#[inline(always)]
pub(super) fn copy_window(series: &[f32], reading: Reading, points: &mut Points, lane: usize) {
    for (tap, row) in points.iter_mut().enumerate() {
        row[lane] = series[tap * reading.dilation];
    }
}

/// The windows in the lanes from `first` on, normalised if `reading` asks for it.
#[inline(always)]
pub(super) fn load_windows<S: Simd>(
    simd: S,
    points: &Points,
    first: usize,
    reading: Reading,
) -> [S::f32s; TAPS] {
    let mut window = [S::f32s::splat(simd, 0.0); TAPS];
    for (point, row) in window.iter_mut().zip(points) {
        *point = load(simd, row, first);
    }
    if reading.normalized {
        normalize(simd, &mut window);
    }
    window
}

//! The distances of a group's shapelets from the windows of a series, with one shapelet in each lane.
//!
//! With a shapelet s and a window w each less its mean, their squared distance is
//! |s|² + |w|² - 2 s·w + taps x (the gap between the means)². As w sums to 0, the product is the same for s
//! less its first point. That saves a tap, and no term grows with the level of the series.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::windows::{BLOCK, Windows};
use super::{GROUP, Points, Reading, TAPS};
use crate::simd::{MAX_LANES, load};

/// The most places whose distances are summed side by side.
const MAX_RUN: usize = MAX_LANES / 4 * 3;

/// One value for each shapelet of a group. It takes one register or several.
pub(super) type Across<S> = f32x16<S>;

/// One channel of the shapelets of a group.
#[repr(C, align(64))]
pub(super) struct Lanes {
    /// -2 times each later point less the first.
    weights: [[f32; GROUP]; TAPS - 1],
    means: [f32; GROUP],
    /// The sums of the squared deviations.
    energies: [f32; GROUP],
    /// The shapelets, after any normalising.
    pub points: Points,
}

impl Lanes {
    pub(super) fn new(points: &Points) -> Self {
        let mut weights = [[0.0; GROUP]; TAPS - 1];
        let mut means = [0.0; GROUP];
        let mut energies = [0.0; GROUP];
        for lane in 0..GROUP {
            let shapelet = points.map(|tap| f64::from(tap[lane]));
            for (weights, point) in weights.iter_mut().zip(&shapelet[1..]) {
                weights[lane] = (-2.0 * (point - shapelet[0])) as f32;
            }
            let mean = shapelet.iter().sum::<f64>() / TAPS as f64;
            means[lane] = mean as f32;
            energies[lane] = shapelet.iter().map(|point| (point - mean).powi(2)).sum::<f64>() as f32;
        }
        Self { weights, means, energies, points: *points }
    }
}

/// The places in a run, whose distances are summed side by side. They fill twelve registers, so that no sum
/// waits for its last step, and each value that is loaded serves several sums.
#[inline(always)]
pub(super) fn run_length<S: Simd>() -> usize {
    S::f32s::LEN / 4 * 3
}

/// A group's shapelets, beside one case.
pub(super) struct Comparison<'a> {
    pub reading: Reading,
    /// How many windows the case has.
    pub places: usize,
    /// The shapelets and the case's windows, for each of the group's channels.
    pub lanes: &'a [Lanes],
    pub windows: &'a [Windows],
}

impl Comparison<'_> {
    /// The sums of the shapelets' squared deviations, over all channels.
    #[inline(always)]
    pub(super) fn energies<S: Simd>(&self, simd: S) -> Across<S> {
        let mut energies = Across::splat(simd, 0.0);
        for lanes in self.lanes {
            energies += load::<S, Across<S>>(simd, &lanes.energies, 0);
        }
        energies
    }

    /// Makes `out` begin with the squared distances at each place, and gives `visit` each run of them as it is
    /// made. Any distances past the last place are infinite.
    #[inline(always)]
    pub(super) fn write_distances<S: Simd>(
        &self,
        simd: S,
        out: &mut Vec<Across<S>>,
        mut visit: impl FnMut(&[Across<S>]),
    ) {
        let length = run_length::<S>();
        let energies = self.energies(simd);
        let places = self.places.next_multiple_of(length);
        if out.len() < places {
            out.resize(places, energies);
        }
        for (run, out) in out[..places].chunks_exact_mut(length).enumerate() {
            let mut distances = [energies; MAX_RUN];
            for channel in 0..self.lanes.len() {
                self.add_channel(simd, channel, run, &mut distances[..length]);
            }
            out.copy_from_slice(&distances[..length]);
            visit(&distances[..length]);
        }
    }

    /// Adds all that one channel gives to the `distances` of a run of places, but for the shapelets' energies.
    #[inline(always)]
    fn add_channel<S: Simd>(&self, simd: S, channel: usize, run: usize, distances: &mut [Across<S>]) {
        let length = run_length::<S>();
        let runs_in_block = BLOCK / length;
        let block = &self.windows[channel].blocks[run / runs_in_block];
        let start = run % runs_in_block * length;
        let lanes = &self.lanes[channel];

        for (offset, distance) in distances.iter_mut().enumerate() {
            *distance += block.energies[start + offset];
        }
        for tap in 1..TAPS {
            let weights: Across<S> = load(simd, &lanes.weights[tap - 1], 0);
            for (offset, distance) in distances.iter_mut().enumerate() {
                *distance = weights.mul_add(block.centred[tap][start + offset], *distance);
            }
        }
        if !self.reading.normalized {
            let means: Across<S> = load(simd, &lanes.means, 0);
            for (offset, distance) in distances.iter_mut().enumerate() {
                let gap = means - block.means[start + offset];
                *distance = (gap * gap).mul_add(TAPS as f32, *distance);
            }
        }
    }

    /// One shapelet's squared distance at one place. It sums squared differences, which keeps the digits of a
    /// close match that cancel in [`Self::write_distances`].
    #[inline(always)]
    pub(super) fn precise_distance(&self, lane: usize, place: usize) -> f32 {
        let mut distance = 0.0;
        for (lanes, windows) in self.lanes.iter().zip(self.windows) {
            let block = &windows.blocks[place / BLOCK];
            let mean = block.means[place % BLOCK];
            for (points, centred) in lanes.points.iter().zip(&block.centred) {
                let difference = points[lane] - mean - centred[place % BLOCK];
                distance += difference * difference;
            }
        }
        distance
    }
}

//! The windows of a series, with what comparing them needs.
//!
//! No operation here is fused, so every level gives the same values.

use fearless_simd::{Simd, prelude::*};

use super::{Reading, TAPS};
use crate::series::wrap;
use crate::simd::{MAX_LANES, load};

/// Places in a [`Block`]. It is a whole number of vectors, and of runs, at every level.
pub(super) const BLOCK: usize = 3 * MAX_LANES;
/// Normalising divides by at least this, so that the rounding errors of a flat window do not become a shape.
/// A channel's deviation over the training set is 1.
const LEAST_DEVIATION: f32 = 1e-4;

/// One window in each lane.
pub(super) struct Window<S: Simd> {
    mean: S::f32s,
    /// The points less their mean.
    pub centred: [S::f32s; TAPS],
    /// The sum of the squares of `centred`.
    energy: S::f32s,
}

impl<S: Simd> Window<S> {
    /// The windows that start at `values[0]`, `values[1]` and so on, whose points lie `step` apart.
    ///
    /// It works from the differences to the first point, so that a window far from 0 keeps its precision.
    #[inline(always)]
    pub(super) fn load(simd: S, values: &[f32], step: usize) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let first: S::f32s = load(simd, values, 0);
        let mut rises = [zero; TAPS];
        let mut total_rise = zero;
        for (tap, rise) in rises.iter_mut().enumerate().skip(1) {
            *rise = load::<S, S::f32s>(simd, values, tap * step) - first;
            total_rise += *rise;
        }
        let mean_rise = total_rise * (TAPS as f32).recip();
        let mut centred = [zero; TAPS];
        let mut energy = zero;
        for tap in 0..TAPS {
            centred[tap] = rises[tap] - mean_rise;
            energy += centred[tap] * centred[tap];
        }
        Self { mean: first + mean_rise, centred, energy }
    }

    /// Gives each window a mean of 0 and a deviation of 1.
    #[inline(always)]
    pub(super) fn normalize(&mut self, simd: S) {
        let deviation = (self.energy * (TAPS as f32).recip()).sqrt();
        let scale = S::f32s::splat(simd, 1.0) / deviation.max(LEAST_DEVIATION);
        for point in &mut self.centred {
            *point *= scale;
        }
        self.energy *= scale * scale;
        self.mean = S::f32s::splat(simd, 0.0);
    }
}

/// The windows at consecutive places, after any normalising.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Block {
    /// The points less their mean.
    pub centred: [[f32; BLOCK]; TAPS],
    pub means: [f32; BLOCK],
    /// The sums of the squares of `centred`. Past the last place they are infinite.
    pub energies: [f32; BLOCK],
}

/// All the windows of one channel.
#[derive(Default)]
pub(super) struct Windows {
    /// The series, extended to fill the last vector's windows.
    series: Vec<f32>,
    pub blocks: Vec<Block>,
}

impl Windows {
    /// Takes the windows of `series`. It is extended with zeros, or with itself if it is `circular`.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S, series: &[f32], circular: bool, reading: Reading) {
        let lanes = S::f32s::LEN;
        let places = reading.places(series.len());
        self.series.clear();
        self.series.extend_from_slice(series);
        self.series.resize(places.next_multiple_of(lanes) + reading.span(), 0.0);
        if circular {
            wrap(&mut self.series, 0, series.len());
        }
        let blocks = places.div_ceil(BLOCK);
        if self.blocks.len() < blocks {
            self.blocks.resize(blocks, Block::ZEROS);
        }

        let vectors_in_block = BLOCK / lanes;
        for vector in 0..places.div_ceil(lanes) {
            let first = vector * lanes;
            let mut window = Window::load(simd, &self.series[first..], reading.dilation);
            if reading.normalized {
                window.normalize(simd);
            }
            self.blocks[vector / vectors_in_block].store(vector % vectors_in_block * lanes, &window);
        }
        let in_last_block = places - (blocks - 1) * BLOCK;
        self.blocks[blocks - 1].energies[in_last_block..].fill(f32::INFINITY);
    }
}

impl Block {
    const ZEROS: Self = Self { centred: [[0.0; BLOCK]; TAPS], means: [0.0; BLOCK], energies: [0.0; BLOCK] };

    /// Keeps a vector of windows at the places from `first` on.
    #[inline(always)]
    fn store<S: Simd>(&mut self, first: usize, window: &Window<S>) {
        let places = first..first + S::f32s::LEN;
        for (point, row) in window.centred.iter().zip(&mut self.centred) {
            point.store_slice(&mut row[places.clone()]);
        }
        window.mean.store_slice(&mut self.means[places.clone()]);
        window.energy.store_slice(&mut self.energies[places]);
    }
}

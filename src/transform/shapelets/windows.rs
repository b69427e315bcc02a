//! The windows of a series, with what comparing them needs.
//!
//! No operation here is fused, so every level gives the same values.

use fearless_simd::{Simd, prelude::*};

use super::{Reading, TAPS};
use crate::series::wrap;
use crate::simd::{MAX_LANES, load};

/// Places in a [`Block`].
pub(super) const BLOCK: usize = MAX_LANES;
/// Normalising divides by at least this, so that the rounding errors of a flat window do not become a shape.
/// A channel's deviation over the training set is 1.
const LEAST_DEVIATION: f32 = 1e-4;

/// The spread of one window in each lane.
struct Moments<S: Simd> {
    mean: S::f32s,
    /// The points less their mean.
    centred: [S::f32s; TAPS],
    /// The sum of the squares of `centred`.
    energy: S::f32s,
}

impl<S: Simd> Moments<S> {
    /// It works from the differences to the first point, so that a window far from 0 keeps its precision.
    #[inline(always)]
    fn of(simd: S, points: &[S::f32s; TAPS]) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let mut total_rise = zero;
        for &point in &points[1..] {
            total_rise += point - points[0];
        }
        let mean_rise = total_rise * (TAPS as f32).recip();
        let mut centred = [zero; TAPS];
        let mut energy = zero;
        for tap in 0..TAPS {
            centred[tap] = points[tap] - points[0] - mean_rise;
            energy += centred[tap] * centred[tap];
        }
        Self { mean: points[0] + mean_rise, centred, energy }
    }

    /// The factor that z-normalises `centred`.
    #[inline(always)]
    fn scale(&self, simd: S) -> S::f32s {
        let deviation = (self.energy * (TAPS as f32).recip()).sqrt();
        S::f32s::splat(simd, 1.0) / deviation.max(LEAST_DEVIATION)
    }
}

/// Z-normalises the window in each lane.
#[inline(always)]
pub(super) fn normalize<S: Simd>(simd: S, points: &mut [S::f32s; TAPS]) {
    let moments = Moments::of(simd, points);
    let scale = moments.scale(simd);
    for (point, centred) in points.iter_mut().zip(moments.centred) {
        *point = centred * scale;
    }
}

/// The windows at consecutive places.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Block {
    /// Each later point less the first, before any normalising.
    pub rises: [[f32; BLOCK]; TAPS - 1],
    /// The factors that normalise the windows.
    pub scales: [f32; BLOCK],
    /// The means, before any normalising.
    pub means: [f32; BLOCK],
    /// The sums of the squared deviations, after any normalising.
    pub energies: [f32; BLOCK],
}

/// All the windows of one channel.
#[derive(Default)]
pub(super) struct Windows {
    /// The series, extended to fill the last block's windows.
    pub series: Vec<f32>,
    pub blocks: Vec<Block>,
}

impl Windows {
    /// Takes the windows of `series`. It is extended with zeros, or with itself if it is `circular`.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S, series: &[f32], circular: bool, reading: Reading) {
        let blocks = reading.places(series.len()).div_ceil(BLOCK);
        self.series.clear();
        self.series.extend_from_slice(series);
        self.series.resize(blocks * BLOCK + reading.span(), 0.0);
        if circular {
            wrap(&mut self.series, 0, series.len());
        }
        if self.blocks.len() < blocks {
            self.blocks.resize(blocks, Block::default());
        }
        for (index, block) in self.blocks[..blocks].iter_mut().enumerate() {
            block.read(simd, &self.series[index * BLOCK..], reading);
        }
    }
}

impl Block {
    /// Takes the first windows of `series`.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, series: &[f32], reading: Reading) {
        let lanes = S::f32s::LEN;
        for vector in 0..BLOCK / lanes {
            let first = vector * lanes;
            let mut points = [S::f32s::splat(simd, 0.0); TAPS];
            for (tap, point) in points.iter_mut().enumerate() {
                *point = load(simd, series, first + tap * reading.dilation);
            }
            for (&point, rises) in points[1..].iter().zip(&mut self.rises) {
                (point - points[0]).store_slice(&mut rises[first..][..lanes]);
            }

            let moments = Moments::of(simd, &points);
            let mut energy = moments.energy;
            if reading.normalized {
                let scale = moments.scale(simd);
                scale.store_slice(&mut self.scales[first..][..lanes]);
                energy *= scale * scale;
            }
            moments.mean.store_slice(&mut self.means[first..][..lanes]);
            energy.store_slice(&mut self.energies[first..][..lanes]);
        }
    }
}

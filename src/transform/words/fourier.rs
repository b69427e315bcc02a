//! Fourier coefficients of dilated windows, as dilated convolutions. Each lane holds one window.

use std::f64::consts::TAU;

use fearless_simd::{Simd, prelude::*};

use super::MAX_BITS;
use crate::series::Batch;
use crate::simd::load;

/// A window with a smaller deviation is flat but for rounding, and is not divided by it.
const FLAT: f32 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Window {
    pub points: usize,
    pub dilation: usize,
}

impl Window {
    /// The steps from its first point to its last.
    #[inline(always)]
    pub(super) fn span(self) -> usize {
        (self.points - 1) * self.dilation
    }

    /// The furthest that it reads from its centre.
    pub(super) fn reach(self) -> usize {
        self.span().div_ceil(2)
    }

    /// One channel, shifted so that the window centred on step t starts at index t.
    #[inline(always)]
    pub(super) fn input(self, batch: &Batch, case: usize, channel: usize) -> &[f32] {
        &batch.padded(case, channel)[batch.margin - self.span() / 2..]
    }
}

/// The weights of up to [`MAX_BITS`] coefficients. Any others are always 0.
///
/// A window has as many coefficients as points. Number 0 is its sum, and numbers 2k - 1 and 2k are the real
/// and the imaginary part at frequency k.
pub(super) struct Basis {
    pub numbers: [u32; MAX_BITS],
    /// (point, coefficient).
    weights: Vec<[f32; MAX_BITS]>,
    /// The sum of each coefficient's weights.
    totals: [f32; MAX_BITS],
    /// 1 over the number of points.
    point_share: f32,
}

/// Some coefficients of one window in each lane.
pub(super) struct Spectrum<S: Simd> {
    pub coefficients: [S::f32s; MAX_BITS],
    /// What the coefficients are measured against: the window's deviation, or 1 if it is flat.
    pub deviation: S::f32s,
}

/// The cosines and sines of every multiple of one step around a window.
pub(super) struct Circle {
    cosines: Vec<f32>,
    sines: Vec<f32>,
}

impl Circle {
    pub(super) fn new(points: usize) -> Self {
        let angles = (0..points).map(|point| -TAU * point as f64 / points as f64);
        let cosines = angles.clone().map(|angle| angle.cos() as f32).collect();
        let sines = angles.map(|angle| angle.sin() as f32).collect();
        Self { cosines, sines }
    }

    /// The basis of the coefficients with these numbers.
    pub(super) fn basis(&self, numbers: &[u32]) -> Basis {
        let points = self.cosines.len();
        let weights = vec![[0.0; MAX_BITS]; points];
        let point_share = (points as f32).recip();
        let mut basis = Basis { numbers: [0; MAX_BITS], weights, totals: [0.0; MAX_BITS], point_share };
        for (slot, &number) in numbers.iter().enumerate() {
            let frequency = number.div_ceil(2) as usize;
            let is_imaginary = number > 0 && number.is_multiple_of(2);
            let wave = if is_imaginary { &self.sines } else { &self.cosines };
            for (point, weights) in basis.weights.iter_mut().enumerate() {
                weights[slot] = wave[point * frequency % points];
            }
            basis.numbers[slot] = number;
            if number == 0 {
                basis.totals[slot] = points as f32;
            }
        }
        basis
    }
}

impl Basis {
    /// The coefficients of the windows that start at `input[0]`, `input[1]` and so on.
    ///
    /// Points are measured from their window's first, so that a high level does not round the shape away.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, simd: S, input: &[f32], dilation: usize) -> Spectrum<S> {
        let zero = S::f32s::splat(simd, 0.0);
        let first: S::f32s = load(simd, input, 0);
        let mut coefficients = [zero; MAX_BITS];
        for (coefficient, &total) in coefficients.iter_mut().zip(&self.totals) {
            *coefficient = first * total;
        }

        let mut sum = zero;
        let mut squares = zero;
        let mut at = 0;
        for weights in &self.weights[1..] {
            at += dilation;
            let rise = load::<S, S::f32s>(simd, input, at) - first;
            sum += rise;
            squares = rise.mul_add(rise, squares);
            for (coefficient, &weight) in coefficients.iter_mut().zip(weights) {
                *coefficient = rise.mul_add(S::f32s::splat(simd, weight), *coefficient);
            }
        }

        let mean = sum * self.point_share;
        let variance = squares * self.point_share - mean * mean;
        let deviation = variance.simd_gt(FLAT * FLAT).select(variance.sqrt(), S::f32s::splat(simd, 1.0));
        Spectrum { coefficients, deviation }
    }
}

//! The band that a vector of pairs walks, and its tables by diagonal.

use fearless_simd::{Simd, prelude::*};

use super::Window;
use super::rule::Rule;
use super::scale::WeightScale;
use crate::simd::{Float, MAX_LANES, splat};

/// The union of the lanes' bands. Cell (i, j) is on diagonal number j - i + `below`.
pub(super) struct Band<S: Simd, T: Float> {
    window: Window,
    /// The length of x that the band was made for.
    x_length: usize,
    /// The lengths of y that it was made for, in the first `used_lanes` lanes.
    y_lengths: [usize; MAX_LANES],
    used_lanes: usize,
    /// Whether those lengths differ.
    pub ragged: bool,
    /// The window's radius in the first lane.
    pub radius: usize,
    /// The most that i may exceed j.
    pub below: usize,
    /// The most that j may exceed i.
    pub above: usize,
    /// The rule's weight on each diagonal, if it has weights.
    pub weights: Vec<T::Lanes<S>>,
    /// For each diagonal, 0 in the lanes whose own band holds it and infinity in the others. Empty when the
    /// lanes need no fence.
    pub fences: Vec<T::Lanes<S>>,
}

/// All that a lane's weights depend on, besides the rule.
#[derive(Clone, Copy, PartialEq)]
struct Weighting {
    longer: usize,
    scale: WeightScale,
}

impl<S: Simd, T: Float> Band<S, T> {
    pub(super) fn new(window: Window) -> Self {
        Self {
            window,
            x_length: 0,
            y_lengths: [0; MAX_LANES],
            used_lanes: 0,
            ragged: false,
            radius: 0,
            below: 0,
            above: 0,
            weights: Vec::new(),
            fences: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn y_lengths(&self) -> &[usize] {
        &self.y_lengths[..self.used_lanes]
    }

    /// The number of the last diagonal.
    #[inline(always)]
    pub(super) fn last_diagonal(&self) -> usize {
        self.below + self.above
    }

    /// Makes the band for these lengths, unless it is that already. Every call must pass the same rule.
    pub(super) fn fit<R: Rule>(&mut self, simd: S, rule: R, x_length: usize, y_lengths: &[usize]) {
        if self.x_length == x_length && self.y_lengths() == y_lengths {
            return;
        }
        self.set_lengths(x_length, y_lengths);
        if R::WEIGHTS {
            self.set_weights(simd, rule, y_lengths);
        }
        self.set_fences(simd, y_lengths);
    }

    fn set_lengths(&mut self, x_length: usize, y_lengths: &[usize]) {
        self.x_length = x_length;
        self.y_lengths[..y_lengths.len()].copy_from_slice(y_lengths);
        self.used_lanes = y_lengths.len();
        self.ragged = y_lengths.iter().any(|&y_length| y_length != y_lengths[0]);
        self.radius = self.window.radius(x_length.min(y_lengths[0]));
        self.below = 0;
        self.above = 0;
        for &y_length in y_lengths {
            let reach = self.window.reach(x_length, y_length);
            self.below = self.below.max(reach.below);
            self.above = self.above.max(reach.above);
        }
    }

    fn set_weights<R: Rule>(&mut self, simd: S, rule: R, y_lengths: &[usize]) {
        let mut weightings = [Weighting { longer: 0, scale: WeightScale::ONE }; MAX_LANES];
        for (weighting, &y_length) in weightings.iter_mut().zip(y_lengths) {
            weighting.longer = self.x_length.max(y_length);
            weighting.scale = rule.weight_scale(self.x_length, y_length);
        }
        self.weights.clear();
        self.weights.resize(self.last_diagonal() + 1, splat::<S, T>(simd, 0.0));
        for warp in 0..=self.below.max(self.above) {
            let weights = Self::weights_of_warp(simd, rule, warp, &weightings[..y_lengths.len()]);
            if warp <= self.below {
                self.weights[self.below - warp] = weights;
            }
            if warp <= self.above {
                self.weights[self.below + warp] = weights;
            }
        }
    }

    /// Each lane's weight of `warp`. A weight is slow to compute, so like lanes in a row share one.
    #[inline(always)]
    fn weights_of_warp<R: Rule>(simd: S, rule: R, warp: usize, weightings: &[Weighting]) -> T::Lanes<S> {
        let mut weights = splat::<S, T>(simd, 0.0);
        let mut weight = T::default();
        let mut previous = None;
        for (out, &weighting) in weights.as_mut_slice().iter_mut().zip(weightings) {
            if previous != Some(weighting) {
                let exact = rule.weight(warp as f64, weighting.longer as f64, weighting.scale);
                // An infinite weight would make NaN of a difference of 0.
                weight = T::from_f64(exact.min(T::LARGEST));
                previous = Some(weighting);
            }
            *out = weight;
        }
        weights
    }

    /// Whether the union has cells of this lane's table that its own band lacks.
    fn needs_fence(&self, y_length: usize) -> bool {
        let reach = self.window.reach(self.x_length, y_length);
        reach.below < self.below || reach.above < self.above.min(y_length)
    }

    fn set_fences(&mut self, simd: S, y_lengths: &[usize]) {
        self.fences.clear();
        if !y_lengths.iter().any(|&y_length| self.needs_fence(y_length)) {
            return;
        }
        let infinity = T::from_f64(f64::INFINITY);
        self.fences.resize(self.last_diagonal() + 1, splat::<S, T>(simd, 0.0));
        for (lane, &y_length) in y_lengths.iter().enumerate() {
            let reach = self.window.reach(self.x_length, y_length);
            let first_inside = self.below - reach.below;
            let last_inside = self.below + reach.above;
            for fence in &mut self.fences[..first_inside] {
                fence[lane] = infinity;
            }
            for fence in &mut self.fences[last_inside + 1..] {
                fence[lane] = infinity;
            }
        }
    }
}

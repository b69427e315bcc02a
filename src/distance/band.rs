//! The band that a vector of pairs walks, and its tables by diagonal.

use fearless_simd::{Simd, prelude::*};

use super::Window;
use super::lanes::Lanes;
use super::rule::Rule;
use super::scale::WeightScale;
use crate::simd::MAX_LANES;

/// The union of the lanes' bands. Cell (i, j) is on diagonal number j - i + `below`.
pub(super) struct Band<V> {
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
    pub weights: Vec<V>,
    /// For each diagonal, 0 in the lanes whose own band holds it and infinity in the others. Empty when the
    /// lanes need no fence.
    pub fences: Vec<V>,
}

/// All that a lane's weights depend on, besides the rule.
#[derive(Clone, Copy, PartialEq)]
struct Weighting {
    longer: usize,
    scale: WeightScale,
}

impl<V> Band<V> {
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
    pub(super) fn fit<S: Simd, R: Rule>(
        &mut self,
        math: impl Lanes<S, Value = V>,
        rule: R,
        x_length: usize,
        y_lengths: &[usize],
    ) where
        V: SimdBase<S>,
    {
        if self.x_length == x_length && self.y_lengths() == y_lengths {
            return;
        }
        self.set_lengths(x_length, y_lengths);
        self.set_weights(math, rule);
        self.set_fences(math, y_lengths);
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

    /// Weighs each diagonal, if the rule has weights. That must be done again when the units of `math` change.
    #[inline(always)]
    pub(super) fn set_weights<S: Simd, R: Rule>(&mut self, math: impl Lanes<S, Value = V>, rule: R)
    where
        V: SimdBase<S>,
    {
        if !R::WEIGHTS {
            return;
        }
        let mut weightings = [Weighting { longer: 0, scale: WeightScale::ONE }; MAX_LANES];
        for (weighting, &y_length) in weightings.iter_mut().zip(self.y_lengths()) {
            weighting.longer = self.x_length.max(y_length);
            weighting.scale = rule.weight_scale(self.x_length, y_length);
        }
        self.weights.clear();
        self.weights.resize(self.last_diagonal() + 1, math.zero());
        for warp in 0..=self.below.max(self.above) {
            let weights = weights_of_warp(math, rule, warp, &weightings[..self.used_lanes]);
            if warp <= self.below {
                self.weights[self.below - warp] = weights;
            }
            if warp <= self.above {
                self.weights[self.below + warp] = weights;
            }
        }
    }

    /// Whether the union has cells of this lane's table that its own band lacks.
    fn needs_fence(&self, y_length: usize) -> bool {
        let reach = self.window.reach(self.x_length, y_length);
        reach.below < self.below || reach.above < self.above.min(y_length)
    }

    fn set_fences<S: Simd>(&mut self, math: impl Lanes<S, Value = V>, y_lengths: &[usize])
    where
        V: SimdBase<S>,
    {
        self.fences.clear();
        if !y_lengths.iter().any(|&y_length| self.needs_fence(y_length)) {
            return;
        }
        let infinity = math.infinity()[0];
        self.fences.resize(self.last_diagonal() + 1, math.zero());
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

/// Each lane's weight of `warp`; unused lanes have the first's. A weight is slow to compute, so like lanes in a
/// row share one.
#[inline(always)]
fn weights_of_warp<S: Simd, L: Lanes<S>>(
    math: L,
    rule: impl Rule,
    warp: usize,
    weightings: &[Weighting],
) -> L::Value {
    let mut weights = math.zero();
    let mut shared = weights;
    for (lane, &weighting) in weightings.iter().enumerate() {
        if lane == 0 || weighting != weightings[lane - 1] {
            let exact = rule.weight(warp as f64, weighting.longer as f64, weighting.scale);
            // An infinite weight would make NaN of a difference of 0.
            shared = math.constant(exact.min(L::LARGEST));
        }
        if lane == 0 {
            weights = shared;
        } else {
            weights[lane] = shared[lane];
        }
    }
    weights
}

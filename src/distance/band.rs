//! The band that a vector of pairs walks, and its tables by diagonal.

use fearless_simd::{Simd, prelude::*};

use super::Window;
use crate::simd::{Float, MAX_LANES, splat};

/// The union of the lanes' bands.
pub(super) struct Band<S: Simd, T: Float> {
    window: Window,
    /// The length of x, and of y in each of `lanes` lanes, that the rest was made for.
    rows: usize,
    lengths: [usize; MAX_LANES],
    lanes: usize,
    pub ragged: bool,
    pub radius: usize,
    /// The most that i may exceed j, and j may exceed i.
    pub below: usize,
    pub above: usize,
    /// Indexed by j - i + `below`. A fence is infinite outside its lane's own band, and there are none when
    /// the lanes need none.
    pub weights: Vec<T::Lanes<S>>,
    pub fences: Vec<T::Lanes<S>>,
}

impl<S: Simd, T: Float> Band<S, T> {
    pub(super) fn new(window: Window) -> Self {
        let (rows, lengths, lanes, ragged, radius, below, above, weights, fences) = Default::default();
        Self { window, rows, lengths, lanes, ragged, radius, below, above, weights, fences }
    }

    pub(super) fn lengths(&self) -> &[usize] {
        &self.lengths[..self.lanes]
    }

    /// Makes the band for these lengths, unless it is that already. `weight` takes |i - j| and the longer
    /// length.
    pub(super) fn fit(
        &mut self,
        simd: S,
        n: usize,
        lengths: &[usize],
        weight: Option<&dyn Fn(usize, usize) -> f64>,
    ) {
        if self.rows == n && self.lengths() == lengths {
            return;
        }
        let reaches = lengths.iter().map(|&m| self.window.reach(n, m));
        let (below, above) =
            reaches.clone().fold((0, 0), |most, reach| (reach.0.max(most.0), reach.1.max(most.1)));
        let (zero, infinity) = (splat::<S, T>(simd, 0.0), T::from_f64(f64::INFINITY));
        self.weights.clear();
        if let Some(weight) = weight {
            self.weights.resize(below + above + 1, zero);
            for warp in 0..=below.max(above) {
                let (mut lanes, mut last) = (zero, (0, T::default()));
                for (out, &m) in lanes.as_mut_slice().iter_mut().zip(lengths) {
                    if n.max(m) != last.0 {
                        last = (n.max(m), T::from_f64(weight(warp, n.max(m))));
                    }
                    *out = last.1;
                }
                for index in [below.wrapping_sub(warp), below + warp]
                    .into_iter()
                    .filter(|&index| index <= below + above)
                {
                    self.weights[index] = lanes;
                }
            }
        }
        self.fences.clear();
        if reaches.clone().zip(lengths).any(|(reach, &m)| reach.0 < below || reach.1 < above.min(m)) {
            self.fences.resize(below + above + 1, zero);
            for (lane, reach) in reaches.enumerate() {
                let outside = (0..below - reach.0).chain(below + reach.1 + 1..=below + above);
                outside.for_each(|index| self.fences[index][lane] = infinity);
            }
        }
        self.lengths[..lengths.len()].copy_from_slice(lengths);
        (self.rows, self.lanes, self.ragged) = (n, lengths.len(), lengths.iter().any(|&m| m != lengths[0]));
        (self.radius, self.below, self.above) = (self.window.radius(n.min(lengths[0])), below, above);
    }
}

//! MultiRocket (arXiv:2102.00457): MiniRocket's kernels on the series and on its first difference.
//!
//! Four statistics describe where an activation exceeds a bias: the proportion of such points, their mean
//! excess (0 if there are none), their mean index (-1 if there are none), and their longest run.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use serde::{Deserialize, Serialize};

use super::fixed_kernels::{Activator, KERNELS, Pooling, Tally};
use crate::simd::{load_some, store_some};

/// Settings of the MultiRocket transform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MultiRocket {
    /// An eighth of the number of features, rounded down to a multiple of 84; 6,250 by default.
    pub n_kernels: usize,
}

impl Default for MultiRocket {
    fn default() -> Self {
        Self { n_kernels: 6_250 }
    }
}

impl Pooling for MultiRocket {
    const VIEWS: usize = 2;
    const STATISTICS: usize = 4;
    const PLACE: Option<usize> = Some(2);
    const SHARE: f64 = 2.0;

    fn n_kernels(&self) -> usize {
        self.n_kernels
    }

    fn with_n_kernels(n_kernels: usize) -> Self {
        Self { n_kernels }
    }

    /// Each lane holds one kernel, so that a run is followed down the series with no work across lanes.
    #[inline(always)]
    fn pool<S: Simd>(
        simd: S,
        activator: &mut Activator<S>,
        kernels: Range<usize>,
        points: usize,
        biases: &[[f32; KERNELS]],
        out: &mut [[f32; KERNELS]],
    ) {
        let first = kernels.start;
        let activation = activator.by_lane(kernels, points);
        // Two biases at once overlap their chains of additions.
        for (biases, out) in biases.chunks(2).zip(out.chunks_mut(2 * Self::STATISTICS)) {
            match biases.len() {
                2 => summarise::<S, 2>(simd, activation, biases, first, out),
                _ => summarise::<S, 1>(simd, activation, biases, first, out),
            }
        }
    }
}

/// Writes the four statistics for each of `N` rows of biases, for the kernels from `first` on.
#[inline(always)]
fn summarise<S: Simd, const N: usize>(
    simd: S,
    activation: &[S::f32s],
    biases: &[[f32; KERNELS]],
    first: usize,
    out: &mut [[f32; KERNELS]],
) {
    let mut tallies = [Tally::new(simd); N];
    for row in 0..N {
        tallies[row].bias = load_some(simd, &biases[row][first..]);
    }
    let mut time = S::f32s::splat(simd, 0.0);
    for &values in activation {
        for tally in &mut tallies {
            tally.add(simd, values, time);
        }
        time += 1.0;
    }
    for row in 0..N {
        let statistics = tallies[row].statistics(simd, time);
        for (statistic, out) in statistics.into_iter().zip(&mut out[MultiRocket::STATISTICS * row..]) {
            store_some(statistic, &mut out[first..]);
        }
    }
}

//! MultiRocket (arXiv:2102.00457): MiniRocket's kernels on the series and on its first difference.
//!
//! Four statistics describe where an activation exceeds a bias: the proportion of such points, their mean
//! excess (0 if there are none), their mean index (-1 if there are none), and their longest run.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use serde::{Deserialize, Serialize};

use super::two_valued::{Activator, KERNELS, Pooling, TwoValued};
use super::{Examples, Fitted, Method, Settings, share_of};
use crate::arrays::Arrays;
use crate::series::Layout;
use crate::simd::{load_some, store_some};
use crate::{Context, Result};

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
        let (first, activation) = (kernels.start, activator.by_lane(kernels, points));
        // Two biases at once overlap their chains of additions.
        for (biases, out) in biases.chunks(2).zip(out.chunks_mut(2 * Self::STATISTICS)) {
            match biases.len() {
                2 => summarise::<S, 2>(simd, activation, biases, first, out),
                _ => summarise::<S, 1>(simd, activation, biases, first, out),
            }
        }
    }
}

/// Writes the four statistics for each of `N` biases, for the kernels from `first` on.
#[inline(always)]
fn summarise<S: Simd, const N: usize>(
    simd: S,
    activation: &[S::f32s],
    rows: &[[f32; KERNELS]],
    first: usize,
    out: &mut [[f32; KERNELS]],
) {
    let (zero, none) = (S::f32s::splat(simd, 0.0), S::i32s::splat(simd, 0));
    let (mut counts, mut runs, mut longest) = ([none; N], [none; N], [none; N]);
    let (mut biases, mut excesses, mut times, mut time) = ([zero; N], [zero; N], [zero; N], zero);
    for b in 0..N {
        biases[b] = load_some(simd, &rows[b][first..]);
    }
    for &values in activation {
        for b in 0..N {
            let above = values.simd_gt(biases[b]);
            counts[b] = above.select(counts[b] + 1, counts[b]);
            excesses[b] = above.select(excesses[b] + (values - biases[b]), excesses[b]);
            times[b] = above.select(times[b] + time, times[b]);
            runs[b] = above.select(runs[b] + 1, none);
            longest[b] = longest[b].max(runs[b]);
        }
        time += 1.0;
    }
    for b in 0..N {
        let count = counts[b].to_float::<S::f32s>();
        let mean_time = count.simd_gt(zero).select(times[b] / count, zero - 1.0);
        let statistics = [count / time, excesses[b] / count.max(1.0), mean_time, longest[b].to_float()];
        for (statistic, out) in statistics.into_iter().zip(&mut out[4 * b..]) {
            store_some(statistic, &mut out[first..]);
        }
    }
}

impl Settings for MultiRocket {
    fn check(&self) -> Result<()> {
        TwoValued::<Self>::check(self.n_kernels)
    }

    fn features(&self, _: Layout, _: usize) -> usize {
        TwoValued::<Self>::features(self.n_kernels)
    }

    fn task_vectors(&self, layout: Layout, _: usize) -> usize {
        TwoValued::<Self>::task_vectors(layout)
    }

    fn shrunk(&self, share: f64) -> Method {
        Self { n_kernels: share_of(self.n_kernels, share, KERNELS) }.into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        TwoValued::<Self>::fit(self.n_kernels, examples, context)
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        TwoValued::<Self>::load(arrays, layout)
    }
}

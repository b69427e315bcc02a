//! MultiRocket (arXiv:2102.00457): MiniRocket's kernels on the series and on its first difference.
//!
//! Four statistics describe where an activation exceeds a bias: the proportion of such points, their mean
//! excess (0 if there are none), their mean index (-1 if there are none), and their longest run.

use fearless_simd::{Simd, prelude::*};
use serde::{Deserialize, Serialize};

use super::two_valued::{KERNELS, Pooling, TwoValued};
use super::{Examples, Fitted, Method, Settings, share_of};
use crate::arrays::Arrays;
use crate::series::Layout;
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

    #[inline(always)]
    fn pool<S: Simd, const BIASES: usize>(
        simd: S,
        activation: &[S::f32s],
        biases: [S::f32s; BIASES],
    ) -> [[S::f32s; 4]; BIASES] {
        let (zero, none) = (S::f32s::splat(simd, 0.0), S::i32s::splat(simd, 0));
        let (mut counts, mut runs, mut longest) = ([none; BIASES], [none; BIASES], [none; BIASES]);
        let (mut excesses, mut times, mut time) = ([zero; BIASES], [zero; BIASES], zero);
        for &values in activation {
            for b in 0..BIASES {
                let above = values.simd_gt(biases[b]);
                counts[b] = above.select(counts[b] + 1, counts[b]);
                excesses[b] = above.select(excesses[b] + (values - biases[b]), excesses[b]);
                times[b] = above.select(times[b] + time, times[b]);
                runs[b] = above.select(runs[b] + 1, none);
                longest[b] = longest[b].max(runs[b]);
            }
            time += 1.0;
        }
        let mut pooled = [[zero; 4]; BIASES];
        for b in 0..BIASES {
            let count = counts[b].to_float::<S::f32s>();
            let mean_time = count.simd_gt(zero).select(times[b] / count, zero - 1.0);
            pooled[b] = [count / time, excesses[b] / count.max(1.0), mean_time, longest[b].to_float()];
        }
        pooled
    }
}

impl Settings for MultiRocket {
    fn check(&self) -> Result<()> {
        TwoValued::<Self>::check(self.n_kernels)
    }

    fn features(&self, _: Layout, _: usize) -> usize {
        TwoValued::<Self>::features(self.n_kernels)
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

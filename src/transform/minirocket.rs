//! MiniRocket (arXiv:2012.08791): the proportion of positive values under 84 fixed kernels.

use fearless_simd::{Simd, prelude::*};
use serde::{Deserialize, Serialize};

use super::two_valued::{KERNELS, Pooling, TwoValued};
use super::{Examples, Fitted, Method, Settings, share_of};
use crate::arrays::Arrays;
use crate::series::Layout;
use crate::{Context, Result};

/// Settings of the MiniRocket transform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MiniRocket {
    /// The number of features, rounded down to a multiple of 84; 10,000 by default.
    pub n_kernels: usize,
}

impl Default for MiniRocket {
    fn default() -> Self {
        Self { n_kernels: 10_000 }
    }
}

impl Pooling for MiniRocket {
    const VIEWS: usize = 1;
    const STATISTICS: usize = 1;

    #[inline(always)]
    fn pool<S: Simd, const BIASES: usize>(
        simd: S,
        activation: &[S::f32s],
        biases: [S::f32s; BIASES],
    ) -> [[S::f32s; 4]; BIASES] {
        let mut counts = [S::i32s::splat(simd, 0); BIASES];
        for &values in activation {
            for (count, &bias) in counts.iter_mut().zip(&biases) {
                *count -= values.simd_gt(bias).to_vector();
            }
        }
        let mut pooled = [[biases[0]; 4]; BIASES];
        for (pooled, count) in pooled.iter_mut().zip(counts) {
            pooled[0] = count.to_float::<S::f32s>() / activation.len() as f32;
        }
        pooled
    }
}

impl Settings for MiniRocket {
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

//! MiniRocket (arXiv:2012.08791): the proportion of positive values under 84 fixed kernels.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use serde::{Deserialize, Serialize};

use super::two_valued::{Activator, KERNELS, Pooling, TwoValued};
use super::{Examples, Fitted, Method, Settings, share_of};
use crate::arrays::Arrays;
use crate::series::Layout;
use crate::simd::{MAX_LANES, load_some, store_some, sum_each};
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

    /// A count is the same along the lanes as down them. Turning the activations to one kernel in each lane
    /// pays only where a short series has many biases.
    #[inline(always)]
    fn pool<S: Simd>(
        simd: S,
        activator: &mut Activator<S>,
        kernels: Range<usize>,
        points: usize,
        biases: &[[f32; KERNELS]],
        out: &mut [[f32; KERNELS]],
    ) {
        if points <= 3 * biases.len() {
            let (first, activation) = (kernels.start, activator.by_lane(kernels, points));
            for (biases, out) in biases.iter().zip(out) {
                let (bias, mut count) =
                    (load_some::<S, S::f32s>(simd, &biases[first..]), S::i32s::splat(simd, 0));
                for values in &*activation {
                    count -= values.simd_gt(bias).to_vector();
                }
                store_some(count.to_float::<S::f32s>() / points as f32, &mut out[first..]);
            }
            return;
        }
        let mut counts = std::mem::take(&mut activator.spare);
        counts.resize(biases.len(), [S::f32s::splat(simd, 0.0); MAX_LANES]);
        for (lane, kernel) in kernels.clone().enumerate() {
            let mut done = 0;
            while done < biases.len() {
                let (biases, counts, place) = (&biases[done..], &mut counts[done..], (kernel, lane));
                done += match biases.len() {
                    8.. => count_above::<S, 8>(simd, activator, done == 0, biases, place, counts),
                    4.. => count_above::<S, 4>(simd, activator, done == 0, biases, place, counts),
                    3 => count_above::<S, 3>(simd, activator, done == 0, biases, place, counts),
                    _ => count_above::<S, 1>(simd, activator, done == 0, biases, place, counts),
                };
            }
        }
        for (counts, out) in counts.iter().zip(out) {
            store_some(sum_each::<S>(counts) / points as f32, &mut out[kernels.start..]);
        }
        activator.spare = counts;
    }
}

/// Counts, lane by lane, a kernel's values above its first `N` biases, and returns `N`. A `fresh` kernel is
/// counted as it is convolved, while the loads would leave the arithmetic idle.
#[inline(always)]
fn count_above<S: Simd, const N: usize>(
    simd: S,
    activator: &mut Activator<S>,
    fresh: bool,
    biases: &[[f32; KERNELS]],
    (kernel, lane): (usize, usize),
    out: &mut [[S::f32s; MAX_LANES]],
) -> usize {
    let biases: [f32; N] = std::array::from_fn(|bias| biases[..N][bias][kernel]);
    let mut counts = [S::i32s::splat(simd, 0); N];
    // With a visible 1 the compiler turns a masked addition into two instructions.
    let one = S::i32s::splat(simd, std::hint::black_box(1));
    activator.along(
        kernel,
        0,
        fresh,
        #[inline(always)]
        |values| {
            for (count, bias) in counts.iter_mut().zip(biases) {
                *count = values.simd_gt(bias).select(*count + one, *count);
            }
        },
    );
    for (out, count) in out[..N].iter_mut().zip(counts) {
        out[lane] = count.to_float();
    }
    N
}

impl Settings for MiniRocket {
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

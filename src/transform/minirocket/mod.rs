//! MiniRocket (arXiv:2012.08791): the proportion of positive values under 84 fixed kernels.

mod counter;

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use serde::{Deserialize, Serialize};

use self::counter::Counter;
use super::fixed_kernels::{Activator, KERNELS, Pooling};
use crate::simd::{MAX_LANES, load_some, store_some, sum_each};

/// The rows of biases that are counted together, where each lane has a kernel.
const ROWS_AT_ONCE: usize = 4;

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
    const PLACE: Option<usize> = None;
    const SHARE: f64 = 1.0;

    fn n_kernels(&self) -> usize {
        self.n_kernels
    }

    fn with_n_kernels(n_kernels: usize) -> Self {
        Self { n_kernels }
    }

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
        if points <= 8 * biases.len() {
            pool_by_lane(simd, activator, kernels, points, biases, out);
        } else {
            pool_along_lanes(simd, activator, kernels, points, biases, out);
        }
    }
}

/// Pools with one kernel in each lane.
#[inline(always)]
fn pool_by_lane<S: Simd>(
    simd: S,
    activator: &mut Activator<S>,
    kernels: Range<usize>,
    points: usize,
    biases: &[[f32; KERNELS]],
    out: &mut [[f32; KERNELS]],
) {
    let first = kernels.start;
    let activation = activator.by_lane(kernels, points);
    for (biases, out) in biases.chunks(ROWS_AT_ONCE).zip(out.chunks_mut(ROWS_AT_ONCE)) {
        match biases.len() {
            1 => write_proportions::<S, 1>(simd, activation, biases, first, out),
            2 => write_proportions::<S, 2>(simd, activation, biases, first, out),
            3 => write_proportions::<S, 3>(simd, activation, biases, first, out),
            _ => write_proportions::<S, ROWS_AT_ONCE>(simd, activation, biases, first, out),
        }
    }
}

/// Writes the proportions above each of `N` rows of biases, for the kernels from `first` on.
#[inline(always)]
fn write_proportions<S: Simd, const N: usize>(
    simd: S,
    activation: &[S::f32s],
    rows: &[[f32; KERNELS]],
    first: usize,
    out: &mut [[f32; KERNELS]],
) {
    let mut biases = [S::f32s::splat(simd, 0.0); N];
    for (bias, row) in biases.iter_mut().zip(&rows[..N]) {
        *bias = load_some(simd, &row[first..]);
    }
    let mut counter = Counter::<S, N>::new(simd, biases);
    for &values in activation {
        counter.add(values);
    }
    for (count, out) in counter.counts().into_iter().zip(&mut out[..N]) {
        store_some(count.to_float::<S::f32s>() / activation.len() as f32, &mut out[first..]);
    }
}

/// Pools one kernel at a time, and then sums the lanes of all their counts together.
#[inline(always)]
fn pool_along_lanes<S: Simd>(
    simd: S,
    activator: &mut Activator<S>,
    kernels: Range<usize>,
    points: usize,
    biases: &[[f32; KERNELS]],
    out: &mut [[f32; KERNELS]],
) {
    // For each bias and each of `kernels`, a count in each lane.
    let mut counts = std::mem::take(&mut activator.spare);
    counts.resize(biases.len(), [S::f32s::splat(simd, 0.0); MAX_LANES]);
    for (place, kernel) in kernels.clone().enumerate() {
        let mut done = 0;
        while done < biases.len() {
            let pass = Pass { kernel, place, fresh: done == 0, biases: &biases[done..] };
            let counts = &mut counts[done..];
            done += match pass.biases.len() {
                8.. => pass.count_above::<S, 8>(simd, activator, counts),
                7 | 4 => pass.count_above::<S, 4>(simd, activator, counts),
                6 | 3 => pass.count_above::<S, 3>(simd, activator, counts),
                5 => pass.count_above::<S, 5>(simd, activator, counts),
                2 => pass.count_above::<S, 2>(simd, activator, counts),
                _ => pass.count_above::<S, 1>(simd, activator, counts),
            };
        }
    }
    for (counts, out) in counts.iter().zip(out) {
        let proportions = sum_each::<S>(counts) / points as f32;
        store_some(proportions, &mut out[kernels.start..]);
    }
    activator.spare = counts;
}

/// One pass along a kernel's activation.
struct Pass<'a> {
    kernel: usize,
    /// Where in a row of counts the kernel's go.
    place: usize,
    /// The first pass counts as it convolves, while the loads would leave the arithmetic idle.
    fresh: bool,
    /// The rows of biases that are still to be counted.
    biases: &'a [[f32; KERNELS]],
}

impl Pass<'_> {
    /// Counts, lane by lane, the values above each of the first `N` biases, and returns `N`.
    #[inline(always)]
    fn count_above<S: Simd, const N: usize>(
        &self,
        simd: S,
        activator: &mut Activator<S>,
        out: &mut [[S::f32s; MAX_LANES]],
    ) -> usize {
        let mut biases = [S::f32s::splat(simd, 0.0); N];
        for (bias, row) in biases.iter_mut().zip(&self.biases[..N]) {
            *bias = S::f32s::splat(simd, row[self.kernel]);
        }
        let mut counter = Counter::<S, N>::new(simd, biases);
        activator.along(
            self.kernel,
            0,
            self.fresh,
            #[inline(always)]
            |values| counter.add(values),
        );
        for (out, count) in out[..N].iter_mut().zip(counter.counts()) {
            out[self.place] = count.to_float();
        }
        N
    }
}

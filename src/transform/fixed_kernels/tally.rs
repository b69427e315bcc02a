//! MultiRocket's four statistics of where an activation exceeds a bias.

use fearless_simd::{Simd, prelude::*};

/// What is known so far of the points that exceed a bias, with one kernel in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Tally<S: Simd> {
    pub bias: S::f32s,
    count: S::i32s,
    excess_sum: S::f32s,
    time_sum: S::f32s,
    /// The run that ends at the latest point.
    run: S::i32s,
    longest_run: S::i32s,
}

impl<S: Simd> Tally<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let none = S::i32s::splat(simd, 0);
        Self { bias: zero, count: none, excess_sum: zero, time_sum: zero, run: none, longest_run: none }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, simd: S, values: S::f32s, time: S::f32s) {
        let above = values.simd_gt(self.bias);
        let excess = values - self.bias;
        self.count = above.select(self.count + 1, self.count);
        self.excess_sum = above.select(self.excess_sum + excess, self.excess_sum);
        self.time_sum = above.select(self.time_sum + time, self.time_sum);
        self.run = above.select(self.run + 1, S::i32s::splat(simd, 0));
        self.longest_run = self.longest_run.max(self.run);
    }

    /// The same as [`Self::add`], for a tally that has no other to overlap with. It masks each term and not
    /// each sum, so the next point waits for one addition only. Returns the lanes that exceed the bias.
    #[inline(always)]
    pub(crate) fn add_alone(&mut self, simd: S, values: S::f32s, time: S::f32s) -> S::mask32s {
        let zero = S::f32s::splat(simd, 0.0);
        let above = values.simd_gt(self.bias);
        // A true lane is -1, with every bit set.
        let bits = above.to_vector();
        self.count -= bits;
        self.excess_sum += (values - self.bias).max(zero);
        self.time_sum += (time.bitcast::<S::i32s>() & bits).bitcast::<S::f32s>();
        self.run = (self.run - bits) & bits;
        self.longest_run = self.longest_run.max(self.run);
        above
    }

    /// The proportion of such points, their mean excess (0 if there are none), their mean index (-1 if there
    /// are none) and their longest run, once all `points` points are added.
    #[inline(always)]
    pub(crate) fn statistics(&self, simd: S, points: S::f32s) -> [S::f32s; 4] {
        let count = self.count.to_float::<S::f32s>();
        let proportion = count / points;
        let mean_excess = self.excess_sum / count.max(1.0);
        let mean_time = count.simd_gt(0.0).select(self.time_sum / count, S::f32s::splat(simd, -1.0));
        [proportion, mean_excess, mean_time, self.longest_run.to_float()]
    }
}

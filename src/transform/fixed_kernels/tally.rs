//! MultiRocket's four statistics of where an activation exceeds a bias.

use fearless_simd::{Simd, prelude::*};

/// The indices of a stretch of this many points have a sum that fits in an `i32`.
const STRETCH: usize = 1 << 15;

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
        // Only AVX-512 has masked additions. Elsewhere it is quicker to zero a term than to blend two sums.
        if S::f32s::LEN < 16 {
            let above = self.add_but_for_time(values);
            self.time_sum += (time.bitcast::<S::i32s>() & above).bitcast::<S::f32s>();
            return;
        }
        let above = values.simd_gt(self.bias);
        let excess = values - self.bias;
        self.count = above.select(self.count + 1, self.count);
        self.excess_sum = above.select(self.excess_sum + excess, self.excess_sum);
        self.time_sum = above.select(self.time_sum + time, self.time_sum);
        self.run = above.select(self.run + 1, S::i32s::splat(simd, 0));
        self.longest_run = self.longest_run.max(self.run);
    }

    /// Adds a whole activation, for a tally that has no other to overlap with. At each point it tells `visit`
    /// which lanes exceed the bias: those are -1, with every bit set.
    #[inline(always)]
    pub(crate) fn add_all(&mut self, simd: S, activation: &[S::f32s], mut visit: impl FnMut(S::i32s)) {
        for (index, stretch) in activation.chunks(STRETCH).enumerate() {
            let count_before = self.count;
            let mut summed_counts = S::i32s::splat(simd, 0);
            for &values in stretch {
                visit(self.add_but_for_time(values));
                summed_counts += self.count;
            }
            // A point is missing from as many of the summed counts as its index in the stretch. The terms may
            // wrap around, but their difference does not.
            let index_sum = self.count * stretch.len() as i32 - summed_counts;
            let found: S::f32s = (self.count - count_before).to_float();
            let start = (index * STRETCH) as f32;
            self.time_sum += found * start + index_sum.to_float::<S::f32s>();
        }
    }

    /// It masks each term and not each sum, so the next point waits for one addition only.
    #[inline(always)]
    fn add_but_for_time(&mut self, values: S::f32s) -> S::i32s {
        let above = values.simd_gt(self.bias).to_vector();
        self.count -= above;
        self.excess_sum += (values - self.bias).max(0.0);
        self.run = (self.run - above) & above;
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

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::simd::SimdLevel;

    /// The mean index that a tally finds, where the points from `first` on exceed the bias.
    fn mean_time<S: Simd>(simd: S, first: usize, points: usize) -> f32 {
        let value_at = |time| S::f32s::splat(simd, if time >= first { 1.0 } else { -1.0 });
        let activation: Vec<_> = (0..points).map(value_at).collect();
        let mut tally = Tally::new(simd);
        tally.add_all(simd, &activation, drop);
        tally.statistics(simd, S::f32s::splat(simd, points as f32))[2][0]
    }

    #[test]
    fn the_mean_index_is_right_where_the_sum_of_indices_outgrows_an_integer() {
        for level in SimdLevel::available() {
            let found = dispatch!(level.level, simd => mean_time(simd, 1001, 200_000));
            assert!((found - 100_500.0).abs() < 0.1, "{found}");
        }
    }
}

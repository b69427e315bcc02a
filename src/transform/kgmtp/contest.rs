//! The competition among the kernels of each group, with the lanes along the series.

use fearless_simd::{Simd, prelude::*};

use super::kernels::{GROUPS, KERNELS, group_of};
use crate::parallel::ranges;
use crate::simd::{MAX_LANES, last_lanes, store_some, sum_each};

/// The number of no kernel.
const NOBODY: i32 = -1;

/// The largest and smallest responses so far at one vector of steps, and the kernels that gave them.
#[derive(Clone, Copy)]
struct Standing<S: Simd> {
    largest: S::f32s,
    smallest: S::f32s,
    winner: S::i32s,
    loser: S::i32s,
}

/// The standings of every group, for one case at a time.
pub(super) struct Contest<S: Simd> {
    simd: S,
    length: usize,
    /// How many vectors a series has.
    width: usize,
    /// Each group's in turn.
    standings: Vec<Standing<S>>,
}

impl<S: Simd> Contest<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, length: usize) -> Self {
        Self { simd, length, width: length.div_ceil(S::f32s::LEN), standings: Vec::new() }
    }

    /// Moves on to another case.
    #[inline(always)]
    pub(super) fn start(&mut self) {
        let nobody = S::i32s::splat(self.simd, NOBODY);
        let open = Standing {
            largest: S::f32s::splat(self.simd, f32::NEG_INFINITY),
            smallest: S::f32s::splat(self.simd, f32::INFINITY),
            winner: nobody,
            loser: nobody,
        };
        self.standings.clear();
        self.standings.resize(GROUPS * self.width, open);

        // Past the end of the series stand records that no kernel can beat.
        let in_series = last_lanes(self.simd, self.length);
        for group in 0..GROUPS {
            let last = &mut self.standings[(group + 1) * self.width - 1];
            last.largest = in_series.select(open.largest, open.smallest);
            last.smallest = in_series.select(open.smallest, open.largest);
        }
    }

    /// Enters a kernel's activation. Ties go to the kernel that was entered first.
    #[inline(always)]
    pub(super) fn enter(&mut self, kernel: usize, activation: &[S::f32s]) {
        let entrant = S::i32s::splat(self.simd, kernel as i32);
        let standings = &mut self.standings[group_of(kernel) * self.width..][..self.width];
        for (standing, &values) in standings.iter_mut().zip(activation) {
            let mut next = *standing;
            next.winner = values.simd_gt(next.largest).select(entrant, next.winner);
            next.loser = values.simd_lt(next.smallest).select(entrant, next.loser);
            next.largest = next.largest.max(values);
            next.smallest = next.smallest.min(values);
            *standing = next;
        }
    }

    /// Writes a row of each kernel's summed winning responses, and a row of how often it had the smallest,
    /// both times `stretch`.
    #[inline(always)]
    pub(super) fn write_tallies(&self, stretch: f32, out: &mut [[f32; KERNELS]]) {
        let zero = S::f32s::splat(self.simd, 0.0);
        for kernels in ranges(KERNELS, S::f32s::LEN) {
            let mut sums = [zero; MAX_LANES];
            let mut counts = [zero; MAX_LANES];
            for (lane, kernel) in kernels.clone().enumerate() {
                [sums[lane], counts[lane]] = self.tally(kernel);
            }
            store_some(sum_each::<S>(&sums) * stretch, &mut out[0][kernels.clone()]);
            store_some(sum_each::<S>(&counts) * stretch, &mut out[1][kernels]);
        }
    }

    /// A kernel's sum and count, lane by lane.
    #[inline(always)]
    fn tally(&self, kernel: usize) -> [S::f32s; 2] {
        let entrant = S::i32s::splat(self.simd, kernel as i32);
        let zero = S::f32s::splat(self.simd, 0.0);
        let mut sum = zero;
        let mut count = S::i32s::splat(self.simd, 0);
        for standing in &self.standings[group_of(kernel) * self.width..][..self.width] {
            sum += standing.winner.simd_eq(entrant).select(standing.largest, zero);
            // A true lane is -1.
            count -= standing.loser.simd_eq(entrant).to_vector();
        }
        [sum, count.to_float()]
    }
}

//! The competition among the kernels of each group, with the lanes along the series.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::kernels::{GROUPS, KERNELS, first_rivals, group_of};
use crate::simd::{MAX_LANES, last_lanes, store_some, sum_each};

/// The badge of no kernel.
const NOBODY: i32 = 0;
/// The most kernels of a group that share one pass over its standings.
const MOST_RIVALS: usize = 4;

/// What stands for a kernel in the standings. A later kernel has a larger one.
#[inline(always)]
fn badge<S: Simd>(simd: S, kernel: usize) -> S::i32s {
    S::i32s::splat(simd, kernel as i32 + 1)
}

/// The largest and smallest responses so far at one vector of steps, and the badges of their kernels.
#[derive(Clone, Copy)]
struct Standing<S: Simd> {
    largest: S::f32s,
    smallest: S::f32s,
    winner: S::i32s,
    loser: S::i32s,
}

impl<S: Simd> Standing<S> {
    /// Ties go to the kernel that was entered first.
    #[inline(always)]
    fn enter(&mut self, badge: S::i32s, values: S::f32s) {
        // A true lane has every bit set. As badges rise, this selects, but leaves the floating-point units free.
        self.winner = self.winner.max(badge & values.simd_gt(self.largest).to_vector());
        self.loser = self.loser.max(badge & values.simd_lt(self.smallest).to_vector());
        self.largest = self.largest.max(values);
        self.smallest = self.smallest.min(values);
    }
}

/// The standings of every group, for one case at a time.
pub(super) struct Contest<S: Simd> {
    simd: S,
    length: usize,
    /// How many vectors a series has.
    width: usize,
    /// Each group's in turn.
    standings: Vec<Standing<S>>,
    /// Each kernel's summed winning responses, lane by lane.
    sums: [S::f32s; KERNELS.next_multiple_of(MAX_LANES)],
    /// How often each kernel had the smallest response, lane by lane.
    counts: [S::f32s; KERNELS.next_multiple_of(MAX_LANES)],
}

impl<S: Simd> Contest<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, length: usize) -> Self {
        let width = length.div_ceil(S::f32s::LEN);
        let zeros = [S::f32s::splat(simd, 0.0); _];
        Self { simd, length, width, standings: Vec::new(), sums: zeros, counts: zeros }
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

    /// Enters `kernels`, whose activations lie one after another. They must come after all earlier entrants.
    #[inline(always)]
    pub(super) fn enter(&mut self, kernels: Range<usize>, activations: &[S::f32s]) {
        let mut first = kernels.start;
        while first < kernels.end {
            let rivals = first_rivals(first..kernels.end, MOST_RIVALS);
            let activations = &activations[(first - kernels.start) * self.width..];
            match rivals.len() {
                1 => self.enter_rivals::<1>(first, activations),
                2 => self.enter_rivals::<2>(first, activations),
                3 => self.enter_rivals::<3>(first, activations),
                _ => self.enter_rivals::<MOST_RIVALS>(first, activations),
            }
            first = rivals.end;
        }
    }

    /// Enters the `N` kernels from `first` on, which are in one group.
    #[inline(always)]
    fn enter_rivals<const N: usize>(&mut self, first: usize, activations: &[S::f32s]) {
        let width = self.width;
        let mut badges = [badge(self.simd, first); N];
        let mut rows = [activations; N];
        for rival in 0..N {
            badges[rival] = badge(self.simd, first + rival);
            rows[rival] = &activations[rival * width..][..width];
        }
        let standings = &mut self.standings[group_of(first) * width..][..width];
        for block in 0..width {
            let mut standing = standings[block];
            for rival in 0..N {
                standing.enter(badges[rival], rows[rival][block]);
            }
            standings[block] = standing;
        }
    }

    /// Writes a row of each kernel's summed winning responses, and a row of how often it had the smallest,
    /// both times `stretch`.
    #[inline(always)]
    pub(super) fn write_tallies(&mut self, stretch: f32, out: &mut [[f32; KERNELS]]) {
        let mut first = 0;
        while first < KERNELS {
            let rivals = first_rivals(first..KERNELS, MOST_RIVALS);
            match rivals.len() {
                1 => self.tally::<1>(first),
                2 => self.tally::<2>(first),
                3 => self.tally::<3>(first),
                _ => self.tally::<MOST_RIVALS>(first),
            }
            first = rivals.end;
        }
        for (tallies, out) in [&self.sums, &self.counts].into_iter().zip(out) {
            for first in (0..KERNELS).step_by(S::f32s::LEN) {
                let mut vectors = [tallies[first]; MAX_LANES];
                vectors[..S::f32s::LEN].copy_from_slice(&tallies[first..][..S::f32s::LEN]);
                store_some(sum_each::<S>(&vectors) * stretch, &mut out[first..]);
            }
        }
    }

    /// Finds the sums and counts of the `N` kernels from `first` on, which are in one group.
    #[inline(always)]
    fn tally<const N: usize>(&mut self, first: usize) {
        let zero = S::f32s::splat(self.simd, 0.0);
        let mut sums = [zero; N];
        let mut counts = [S::i32s::splat(self.simd, 0); N];
        for standing in &self.standings[group_of(first) * self.width..][..self.width] {
            for rival in 0..N {
                let badge = badge(self.simd, first + rival);
                sums[rival] += standing.winner.simd_eq(badge).select(standing.largest, zero);
                // A true lane is -1.
                counts[rival] -= standing.loser.simd_eq(badge).to_vector();
            }
        }
        for rival in 0..N {
            self.sums[first + rival] = sums[rival];
            self.counts[first + rival] = counts[rival].to_float();
        }
    }
}

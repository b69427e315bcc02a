//! The 62 kernels of six taps.
//!
//! There is one for each subset of k = 1 to 5 taps, in order of k and then lexically. Those with one k are
//! a group.
//!
//! | k | Weight in the subset | Weight outside it |
//! |---|---|---|
//! | 1 | 5 | -1 |
//! | 2 | 2 | -1 |
//! | 3 | 1 | -1 |
//! | 4 | 1 | -2 |
//! | 5 | 1 | -5 |

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use crate::transform::fixed_kernels::{KernelSet, place_of};

pub(super) const KERNELS: usize = 62;
pub(super) const GROUPS: usize = TAPS - 1;
const TAPS: usize = 6;

/// A kernel as weights on up to three taps, plus a weight on minus the sum of all six.
#[derive(Clone, Copy)]
struct Kernel {
    group: usize,
    taps: [usize; 3],
    weights: Weights,
}

#[derive(Clone, Copy)]
pub(super) struct Weights {
    own: [f32; 3],
    sum: f32,
}

impl Kernel {
    const BLANK: Self = Self { group: 0, taps: [0; 3], weights: Weights { own: [0.0; 3], sum: 0.0 } };

    /// The kernel of a subset, whose highest bit stands for the first tap.
    const fn new(subset: usize) -> Self {
        let size = subset.count_ones() as usize;
        // A large subset is described by the few taps that it leaves out.
        let is_small = size <= TAPS / 2;
        let own = if is_small { subset } else { !subset };
        let own_count = if is_small { size } else { TAPS - size };
        let sign = if is_small { 1.0 } else { -1.0 };

        let mut kernel = Self { group: size - 1, ..Self::BLANK };
        kernel.weights.sum = sign;
        let mut slot = 0;
        let mut tap = 0;
        while tap < TAPS {
            if own & (1 << (TAPS - 1 - tap)) != 0 {
                kernel.taps[slot] = tap;
                kernel.weights.own[slot] = sign * (TAPS / own_count) as f32;
                slot += 1;
            }
            tap += 1;
        }
        kernel
    }
}

/// Every kernel, the even-numbered ones first.
const TABLE: [Kernel; KERNELS] = {
    let mut table = [Kernel::BLANK; KERNELS];
    let mut number = 0;
    let mut size = 1;
    while size < TAPS {
        // Falling bit patterns are subsets in lexical order.
        let mut subset: usize = (1 << TAPS) - 1;
        while subset > 0 {
            if subset.count_ones() as usize == size {
                table[place_of(number, KERNELS)] = Kernel::new(subset);
                number += 1;
            }
            subset -= 1;
        }
        size += 1;
    }
    table
};

/// The group in which a kernel competes.
#[inline(always)]
pub(super) fn group_of(kernel: usize) -> usize {
    TABLE[kernel].group
}

/// The first few of `kernels` that are all in one group, which are `most` at most.
#[inline(always)]
pub(super) fn first_rivals(kernels: Range<usize>, most: usize) -> Range<usize> {
    let group = group_of(kernels.start);
    let count = kernels.clone().take(most).take_while(|&kernel| group_of(kernel) == group).count();
    kernels.start..kernels.start + count
}

pub(super) struct SixTaps;

impl KernelSet for SixTaps {
    const COUNT: usize = KERNELS;
    const TAPS: usize = TAPS;

    type Weights = Weights;

    #[inline(always)]
    fn own_taps(kernel: usize) -> [usize; 3] {
        TABLE[kernel].taps
    }

    #[inline(always)]
    fn weights(kernel: usize) -> Weights {
        TABLE[kernel].weights
    }

    /// Adding the taps one by one makes kernels that differ only over the padding tie exactly.
    #[inline(always)]
    fn respond<S: Simd>(weights: Weights, own: [S::f32s; 3], minus_sum: S::f32s) -> S::f32s {
        let mut response = minus_sum * weights.sum;
        for (slot, &weight) in weights.own.iter().enumerate() {
            response = own[slot].mul_add(weight, response);
        }
        response
    }
}

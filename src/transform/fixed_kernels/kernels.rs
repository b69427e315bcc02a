//! Sets of fixed kernels, as data.

use fearless_simd::{Simd, prelude::*};

use super::KERNELS;

/// A set of kernels, each of which is made of three of its taps and the sum of them all. The even-numbered
/// kernels come first.
pub(crate) trait KernelSet: Send + Sync + 'static {
    /// How many kernels there are, which is even.
    const COUNT: usize;
    const TAPS: usize;

    /// What sets a kernel's response apart from that of another on the same taps.
    type Weights: Copy;

    /// The three taps that set a kernel apart.
    fn own_taps(kernel: usize) -> [usize; 3];

    fn weights(kernel: usize) -> Self::Weights;

    /// A kernel's response, from the values under its own taps and minus the sum of all taps.
    fn respond<S: Simd>(weights: Self::Weights, own: [S::f32s; 3], minus_sum: S::f32s) -> S::f32s;
}

/// MiniRocket's 84 kernels, each 3 x (three taps) - (all nine).
pub(crate) struct NineTaps;

const TAPS: usize = 9;

/// The taps of weight 2: the choices of three from nine in lexical order, the even-numbered ones first.
const RAISED: [[usize; 3]; KERNELS] = {
    let mut raised = [[0; 3]; KERNELS];
    let mut number = 0;
    // Count through every three digits in base nine, and keep those that rise.
    let mut code = 0;
    while code < TAPS * TAPS * TAPS {
        let taps = [code / (TAPS * TAPS), code / TAPS % TAPS, code % TAPS];
        if taps[0] < taps[1] && taps[1] < taps[2] {
            raised[place_of(number, KERNELS)] = taps;
            number += 1;
        }
        code += 1;
    }
    raised
};

impl KernelSet for NineTaps {
    const COUNT: usize = KERNELS;
    const TAPS: usize = TAPS;

    /// The one weight of all three taps.
    type Weights = f32;

    #[inline(always)]
    fn own_taps(kernel: usize) -> [usize; 3] {
        RAISED[kernel]
    }

    #[inline(always)]
    fn weights(_kernel: usize) -> f32 {
        3.0
    }

    #[inline(always)]
    fn respond<S: Simd>(weight: f32, own: [S::f32s; 3], minus_sum: S::f32s) -> S::f32s {
        let raised = own[0] + own[1] + own[2];
        raised.mul_add(weight, minus_sum)
    }
}

/// Where kernel `number` of `count` is kept, with the even-numbered ones first.
pub(crate) const fn place_of(number: usize, count: usize) -> usize {
    number % 2 * (count / 2) + number / 2
}

/// The inverse of [`place_of`].
#[inline(always)]
pub(super) fn number_at(place: usize, count: usize) -> usize {
    let half = count / 2;
    place % half * 2 + place / half
}

//! Counting the values that exceed each of a few biases, in two instructions for each bias and vector.

use fearless_simd::{Simd, prelude::*};

/// For each of `N` biases and each lane, how many values so far were above the bias.
///
/// AVX-512 compares into mask registers, which are slower to reach than vectors. There the sign of
/// `bias - value` is shifted into a word instead, and the word's bits are counted when it is full.
pub(super) struct Counter<S: Simd, const N: usize> {
    simd: S,
    biases: [S::f32s; N],
    counts: [S::i32s; N],
    /// The signs that are not yet in `counts`.
    signs: [S::u32s; N],
    /// How many more signs a word has room for.
    room: u32,
}

impl<S: Simd, const N: usize> Counter<S, N> {
    const KEEPS_SIGNS: bool = S::f32s::LEN == 16;

    #[inline(always)]
    pub(super) fn new(simd: S, mut biases: [S::f32s; N]) -> Self {
        if Self::KEEPS_SIGNS {
            // This turns a bias of -0 into 0, since -0 - 0 has its sign set.
            for bias in &mut biases {
                *bias += 0.0;
            }
        }
        let counts = [S::i32s::splat(simd, 0); N];
        let signs = [S::u32s::splat(simd, 0); N];
        Self { simd, biases, counts, signs, room: u32::BITS }
    }

    /// `values` has no NaN.
    #[inline(always)]
    pub(super) fn add(&mut self, values: S::f32s) {
        if !Self::KEEPS_SIGNS {
            for (count, bias) in self.counts.iter_mut().zip(self.biases) {
                // A true lane is -1.
                *count -= values.simd_gt(bias).to_vector();
            }
            return;
        }
        if self.room == 0 {
            self.count_signs();
        }
        for (signs, bias) in self.signs.iter_mut().zip(self.biases) {
            let difference: S::u32s = (bias - values).bitcast();
            *signs = (*signs << 1) | (difference >> 31);
        }
        self.room -= 1;
    }

    #[inline(always)]
    pub(super) fn counts(mut self) -> [S::i32s; N] {
        if Self::KEEPS_SIGNS {
            self.count_signs();
        }
        self.counts
    }

    #[inline(always)]
    fn count_signs(&mut self) {
        for (count, signs) in self.counts.iter_mut().zip(&mut self.signs) {
            *count += signs.count_ones().bitcast::<S::i32s>();
            *signs = S::u32s::splat(self.simd, 0);
        }
        self.room = u32::BITS;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::simd::SimdLevel;

    const VALUES: [f32; 9] = [f32::NEG_INFINITY, f32::MIN, -1.0, -1e-45, -0.0, 0.0, 1e-45, 1.0, f32::MAX];

    fn count_above<S: Simd>(simd: S, bias: f32, values: &[f32]) -> usize {
        let mut counter = Counter::<S, 1>::new(simd, [S::f32s::splat(simd, bias)]);
        for &value in values {
            counter.add(S::f32s::splat(simd, value));
        }
        counter.counts()[0][0] as usize
    }

    #[test]
    fn ties_zeros_and_extremes_are_counted_as_by_comparing() {
        for level in SimdLevel::available() {
            for length in [0, 9, 31, 32, 33, 64, 100] {
                let values: Vec<_> = VALUES.into_iter().cycle().take(length).collect();
                for &bias in &VALUES[1..] {
                    let expected = values.iter().filter(|&&value| value > bias).count();
                    let found = dispatch!(level.level, simd => count_above(simd, bias, &values));
                    assert_eq!(found, expected, "{} {length} {bias}", level.name());
                }
            }
        }
    }
}

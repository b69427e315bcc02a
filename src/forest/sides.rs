//! What lies on each side of sixteen splits at once.

use fearless_simd::{Simd, i32x16, mask32x16, prelude::*};

use super::columns::{Block, Lanes};

/// A threshold for each column of a block. Rows at or below it go left.
#[derive(Clone, Copy)]
pub(super) struct Candidates<'a, S: Simd> {
    pub simd: S,
    pub block: Block<'a>,
    pub thresholds: Lanes<S>,
}

/// The weight on each side of each candidate.
#[derive(Clone, Copy)]
pub(super) struct Sides<S: Simd> {
    pub left: Lanes<S>,
    pub right: Lanes<S>,
}

/// How good each candidate is.
pub(super) struct Verdict<S: Simd> {
    /// Lower is better. Only costs of one node can be compared.
    pub costs: Lanes<S>,
    pub sides: Sides<S>,
}

impl<S: Simd> Candidates<'_, S> {
    #[inline(always)]
    pub(super) fn goes_left(&self, row: u32) -> mask32x16<S> {
        self.block.row(self.simd, row).simd_le(self.thresholds)
    }

    /// Weighs the sides of `rows`. Without weights, each row weighs 1.
    #[inline(always)]
    pub(super) fn weigh(&self, rows: &[u32], weights: Option<&[f32]>) -> Sides<S> {
        let Some(weights) = weights else { return self.count(rows) };
        let zero = Lanes::splat(self.simd, 0.0);
        // Both sides are summed: a light side would be lost in rounding as the total less a heavy one.
        let mut sides = Sides { left: zero, right: zero };
        for &row in rows {
            let weight = Lanes::splat(self.simd, weights[row as usize]);
            let on_left = self.goes_left(row).select(weight, zero);
            sides.left += on_left;
            sides.right += weight - on_left;
        }
        sides
    }

    /// Counts the `rows` on each side.
    #[inline(always)]
    pub(super) fn count(&self, rows: &[u32]) -> Sides<S> {
        let mut count = i32x16::splat(self.simd, 0);
        for &row in rows {
            // A lane that is true holds -1.
            count -= self.goes_left(row).to_vector();
        }
        let left: Lanes<S> = count.to_float();
        let right = (i32x16::splat(self.simd, rows.len() as i32) - count).to_float();
        Sides { left, right }
    }
}

//! The features, shuffled into blocks of columns.

use fearless_simd::{Simd, f32x16, prelude::*};
use ndarray::ArrayView2;

use crate::allocate::zeroed;
use crate::random::{Purpose, Random};
use crate::{Context, Result};

/// The columns in a block. One row of a block fills a cache line.
pub(super) const BLOCK: usize = 16;

/// Blocks that one task copies.
const COPIED_TOGETHER: usize = 8;

/// One value for each column of a block.
pub(super) type Lanes<S> = f32x16<S>;

/// Every row of some columns. Lanes without a column hold zeros, so they never give a split.
#[derive(Clone, Copy)]
pub(super) struct Block<'a>(pub &'a [[f32; BLOCK]]);

impl Block<'_> {
    #[inline(always)]
    pub(super) fn row<S: Simd>(self, simd: S, row: u32) -> Lanes<S> {
        Lanes::load_array_ref(simd, &self.0[row as usize])
    }
}

pub(super) struct Columns {
    /// The blocks, one after another from `start` on.
    values: Vec<f32>,
    /// Where the first whole cache line begins.
    start: usize,
    rows: usize,
    /// The feature in each lane of each block.
    features: Vec<Vec<usize>>,
}

impl Columns {
    /// Copies `features`, with case `cases[row]` in each row, or zeros where that is `None`.
    pub(super) fn new(
        features: ArrayView2<f32>,
        cases: &[Option<usize>],
        seed: u64,
        context: &Context,
    ) -> Result<Self> {
        let rows = cases.len();
        let dealt = deal(features.ncols(), seed);
        let lines = dealt.len() * rows;
        let mut values: Vec<f32> = zeroed(lines + 1, BLOCK)?;
        let start = values.as_ptr().align_offset(size_of::<[f32; BLOCK]>()).min(BLOCK);

        let blocks = &mut values[start..].as_chunks_mut::<BLOCK>().0[..lines];
        let tasks = blocks.chunks_mut(COPIED_TOGETHER * rows).zip(dealt.chunks(COPIED_TOGETHER));
        context.run(features.len() as f64, tasks, |(blocks, dealt)| {
            for (row, &case) in cases.iter().enumerate() {
                let Some(case) = case else { continue };
                let of_case = features.row(case).to_slice().expect("rows are contiguous");
                for (block, of_block) in dealt.iter().enumerate() {
                    for (value, &feature) in blocks[block * rows + row].iter_mut().zip(of_block) {
                        // Adding 0 turns -0 into 0. CPUs disagree on which of them is the lesser.
                        *value = of_case[feature] + 0.0;
                    }
                }
            }
            Ok(())
        })?;
        Ok(Self { values, start, rows, features: dealt })
    }

    pub(super) fn blocks(&self) -> usize {
        self.features.len()
    }

    #[inline(always)]
    pub(super) fn block(&self, block: usize) -> Block<'_> {
        let lines = self.values[self.start..].as_chunks().0;
        Block(&lines[block * self.rows..][..self.rows])
    }

    /// The feature in each lane of a block.
    pub(super) fn features_of(&self, block: usize) -> &[usize] {
        &self.features[block]
    }
}

/// Shuffles the features and deals them to the blocks in turn. Blocks of nearly equal size give each feature
/// nearly the same chance to be drawn.
fn deal(features: usize, seed: u64) -> Vec<Vec<usize>> {
    let blocks = features.div_ceil(BLOCK);
    let shuffled = Random::new(seed, Purpose::Columns, 0).distinct(features, features);
    let mut dealt = vec![Vec::new(); blocks];
    for (turn, feature) in shuffled.into_iter().enumerate() {
        dealt[turn % blocks].push(feature);
    }
    dealt
}

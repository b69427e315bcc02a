//! Choosing the split of one node.

use fearless_simd::{Simd, mask32x16, prelude::*, u32x16};

use super::columns::{BLOCK, Block, Lanes};
use super::rows::Rows;
use super::sides::{Candidates, Verdict};
use super::votes::Votes;
use crate::random::{Purpose, Random};

/// A node tries one in this many of the features.
const FEATURES_PER_TRY: usize = 10;

/// The least weight of a leaf, in average cases. Without it, weights would not matter to trees that grow
/// until they are pure.
pub(super) const LEAST_LEAF_WEIGHT: f32 = 0.49;

/// What differs between classes and real targets. A node is its rows, in ascending order.
pub(super) trait Criterion {
    /// The votes of pure leaves, which all the trees share.
    fn pure_votes(&self) -> Votes;

    /// The node's place among the pure votes, if one of them is its own.
    fn pure_vote(&self, node: &[u32]) -> Option<usize>;

    /// Whether a split could improve on a node that has no pure vote.
    fn is_worth_splitting(&self, node: &[u32]) -> bool;

    /// Adds the vote of a leaf that has no pure one.
    fn add_mixed_vote(&self, node: &[u32], votes: &mut Votes);

    /// Gets ready to judge splits of this node.
    fn enter(&mut self, node: &[u32]);

    /// Judges splits of the node last entered. The cost of one with an empty side means nothing.
    fn judge<S: Simd>(&self, candidates: &Candidates<S>, node: &[u32]) -> Verdict<S>;

    /// Whether no other split can cost less.
    fn is_unbeatable(&self, cost: f32) -> bool;
}

/// The best split so far.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub block: usize,
    pub lane: usize,
    pub threshold: f32,
    cost: f32,
}

/// The random draws of one tree.
pub(super) struct Search {
    random: Random,
    /// A xorshift generator for each lane. Thresholds take too many draws for `random` to keep up.
    lane_states: [u32; BLOCK],
    /// Every block, with those that the node has drawn in front.
    blocks: Vec<usize>,
    /// Rows of blocks read in this turn, as a measure of time.
    pub work: usize,
}

impl Search {
    pub(super) fn new(rows: &Rows, seed: u64, tree: usize) -> Self {
        let mut random = Random::new(seed, Purpose::Tree, tree);
        // A state of 0 would stay 0.
        let lane_states = std::array::from_fn(|_| 1 + random.below(u32::MAX as usize) as u32);
        Self { random, lane_states, blocks: (0..rows.columns.blocks()).collect(), work: 0 }
    }

    /// The best split among a tenth of the features. If none of those can split the node it draws more, so
    /// `None` means that every feature was tried.
    #[inline(always)]
    pub(super) fn choose<S: Simd>(
        &mut self,
        simd: S,
        rows: &Rows,
        criterion: &mut impl Criterion,
        node: &[u32],
    ) -> Option<Choice> {
        criterion.enter(node);
        let mut untried = rows.features / FEATURES_PER_TRY;
        let mut best: Option<Choice> = None;
        for drawn in 0..self.blocks.len() {
            let number = self.draw_block(drawn);
            let block = rows.columns.block(number);
            let thresholds = self.draw_thresholds(simd, block, node);
            let Verdict { costs, sides } = criterion.judge(&Candidates { simd, block, thresholds }, node);
            self.work += node.len();

            // A feature that is constant in the node leaves the right side empty.
            let usable = sides.left.min(sides.right).simd_ge(LEAST_LEAF_WEIGHT);
            let tried = self.at_most(simd, untried.max(1), usable);
            untried = untried.saturating_sub(rows.columns.features_of(number).len());
            let costs = tried.select(costs, Lanes::splat(simd, f32::INFINITY));
            let best_cost = best.map_or(f32::INFINITY, |best| best.cost);
            if costs.simd_lt(best_cost).any_true() {
                let cost = costs.reduce_min();
                // Small nodes have many ties. Taking the first would favour the features in the low lanes.
                let lane = self.at_most(simd, 1, costs.simd_eq(cost)).to_bitmask().trailing_zeros() as usize;
                best = Some(Choice { block: number, lane, threshold: thresholds[lane], cost });
            }

            // Every split of two rows is as good as any other.
            if let Some(best) = best
                && (untried == 0 || node.len() == 2 || criterion.is_unbeatable(best.cost))
            {
                break;
            }
        }
        best
    }

    /// A block other than the `drawn` that the node already has.
    #[inline(always)]
    fn draw_block(&mut self, drawn: usize) -> usize {
        let place = drawn + self.random.below(self.blocks.len() - drawn);
        self.blocks.swap(drawn, place);
        self.blocks[drawn]
    }

    /// For each column, a uniform draw from its least value in the node up to, but not at, its greatest.
    #[inline(always)]
    fn draw_thresholds<S: Simd>(&mut self, simd: S, block: Block, node: &[u32]) -> Lanes<S> {
        let mut least = block.row(simd, node[0]);
        let mut greatest = least;
        for &row in &node[1..] {
            let values = block.row(simd, row);
            least = least.min(values);
            greatest = greatest.max(values);
        }
        let share = self.draw_uniform(simd);
        // The difference of the two ends could overflow.
        let thresholds = least * (-share + 1.0) + greatest * share;
        let is_between = thresholds.simd_ge(least) & thresholds.simd_lt(greatest);
        is_between.select(thresholds, least)
    }

    /// Uniform in [0, 1) in each lane.
    #[inline(always)]
    fn draw_uniform<S: Simd>(&mut self, simd: S) -> Lanes<S> {
        let mut states = u32x16::load_array_ref(simd, &self.lane_states);
        states ^= states << 13;
        states ^= states >> 17;
        states ^= states << 5;
        states.store_array(&mut self.lane_states);
        // 23 random bits under the exponent of 1 make a number in [1, 2).
        let from_one: Lanes<S> = ((states >> 9) | 1.0_f32.to_bits()).bitcast();
        from_one - 1.0
    }

    /// Up to `count` of `lanes`, at random.
    #[inline(always)]
    fn at_most<S: Simd>(&mut self, simd: S, count: usize, lanes: mask32x16<S>) -> mask32x16<S> {
        if count >= BLOCK {
            return lanes;
        }
        let mut rest = lanes.to_bitmask();
        if rest.count_ones() as usize <= count {
            return lanes;
        }
        let mut kept = 0;
        for _ in 0..count {
            let lane = nth_bit(rest, self.random.below(rest.count_ones() as usize));
            kept |= lane;
            rest ^= lane;
        }
        mask32x16::from_bitmask(simd, kept)
    }
}

/// `bits` with only its set bit number `index` left, counted from the lowest.
#[inline(always)]
fn nth_bit(mut bits: u64, index: usize) -> u64 {
    for _ in 0..index {
        bits &= bits - 1;
    }
    1 << bits.trailing_zeros()
}

//! Growing the trees.
//!
//! Trees grow in turns of bounded work, so that a fit can be cancelled however long one tree takes.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::class_weights::ClassWeights;
use super::entropy::Entropy;
use super::rows::Rows;
use super::search::{Choice, Criterion, LEAST_LEAF_WEIGHT, Search};
use super::trees::{Builder, Node, Trees};
use super::variance::Variance;
use super::votes::Votes;
use super::{Answers, FOLDS, Forest, Lessons};
use crate::targets::scores_for;
use crate::{Context, Result};

/// The most trees that take a turn at once, which bounds their scratch space on any machine.
pub(super) const MOST_AT_ONCE: usize = 64;

/// The rows of blocks that a tree reads in one turn, with one target. They take a fraction of a second.
/// Turns are short in tests, so that small trees take several too.
const TURN: usize = if cfg!(test) { 500 } else { 2_000_000 };

impl Forest {
    /// Grows the trees with these numbers. A tree depends only on the lessons, the seed and its number.
    pub(crate) fn grow(lessons: Lessons, trees: Range<usize>, seed: u64, context: &Context) -> Result<Self> {
        let mut class_weights = None;
        let mut weights = lessons.weights.to_vec();
        if let Answers::Classes { of_cases, count } = lessons.answers {
            class_weights = ClassWeights::of(of_cases, count, &weights);
            if let Some(class_weights) = &class_weights {
                weights = class_weights.within_classes(of_cases, &weights);
            }
        }
        let rows = Rows::new(&lessons, &weights, seed, context)?;
        let mut forest = Self {
            features: rows.features,
            classes: 0,
            scores: 0,
            trees: Trees::default(),
            folds: trees.clone().map(fold_of).collect(),
            votes: Votes::default(),
            class_weights,
        };
        match lessons.answers {
            Answers::Classes { count, .. } => {
                forest.classes = count;
                forest.scores = scores_for(count);
                forest.plant(&rows, || Entropy::new(&rows, count), trees, seed, context)?;
            }
            Answers::Values(values) => {
                forest.scores = values.ncols();
                forest.plant(&rows, || Variance::new(&rows, values.view()), trees, seed, context)?;
            }
        }
        Ok(forest)
    }

    /// Gives an empty forest its trees and votes.
    fn plant<C: Criterion>(
        &mut self,
        rows: &Rows,
        new_criterion: impl Fn() -> C + Sync,
        trees: Range<usize>,
        seed: u64,
        context: &Context,
    ) -> Result<()> {
        self.votes = new_criterion().pure_votes();
        let pure_votes = self.votes.count();
        let level = context.level();
        let turn = TURN / rows.targets.nrows().max(1);
        let cost = (trees.len() * rows.count) as f64 * (100.0 + rows.features as f64);

        let mut saplings = Vec::new();
        for tree in trees {
            saplings.push(Sapling::new(rows, pure_votes, seed, tree));
            context.poll()?;
        }
        while !saplings.iter().all(Sapling::is_grown) {
            let growing = saplings.iter_mut().filter(|sapling| !sapling.is_grown());
            context.limited(MOST_AT_ONCE, || {
                context.run(cost, growing, |sapling| {
                    let mut criterion = new_criterion();
                    dispatch!(level, simd => sapling.take_turn(simd, rows, &mut criterion, turn));
                    Ok(())
                })
            })?;
        }

        self.trees.reserve(saplings.iter().map(|sapling| sapling.tree.splits()).sum());
        for sapling in saplings {
            let earlier_mixed = self.votes.count() - pure_votes;
            let renumber = |vote| if vote < pure_votes { vote } else { vote + earlier_mixed };
            self.votes.append(&sapling.mixed_votes)?;
            self.trees.append(&sapling.tree.finish().expect("no node is pending"), renumber)?;
            context.poll()?;
        }
        Ok(())
    }
}

fn fold_of(tree: usize) -> u8 {
    (tree % FOLDS) as u8
}

/// A tree that is growing, depth first.
struct Sapling {
    search: Search,
    /// The rows that it learns from. Those of a node are together, and in ascending order.
    order: Vec<u32>,
    /// The nodes still to be visited, as ranges of `order`. The next is last.
    pending: Vec<Range<usize>>,
    tree: Builder,
    /// The number of pure votes. Its own mixed votes are numbered from there on.
    pure_votes: usize,
    mixed_votes: Votes,
}

impl Sapling {
    fn new(rows: &Rows, pure_votes: usize, seed: u64, tree: usize) -> Self {
        let order = rows.outside(fold_of(tree));
        let root = 0..order.len();
        Self {
            search: Search::new(rows, seed, tree),
            order,
            pending: vec![root],
            tree: Builder::default(),
            pure_votes,
            mixed_votes: Votes::default(),
        }
    }

    fn is_grown(&self) -> bool {
        self.pending.is_empty()
    }

    /// Visits nodes until the tree is grown, or has done more than `work`.
    #[inline(always)]
    fn take_turn<S: Simd>(&mut self, simd: S, rows: &Rows, criterion: &mut impl Criterion, work: usize) {
        let mut scratch = Vec::new();
        self.search.work = 0;
        while let Some(range) = self.pending.pop() {
            let node = &mut self.order[range.clone()];
            if let Some(vote) = criterion.pure_vote(node) {
                self.tree.push(Node::Leaf { vote });
                continue;
            }
            let is_heavy_enough = rows.total_weight(node) >= f64::from(2.0 * LEAST_LEAF_WEIGHT);
            let mut choice = None;
            if is_heavy_enough && criterion.is_worth_splitting(node) {
                choice = self.search.choose(simd, rows, criterion, node);
            }
            if let Some(choice) = choice {
                let feature = rows.columns.features_of(choice.block)[choice.lane];
                self.tree.push(Node::Split { feature, threshold: choice.threshold });
                let middle = range.start + partition(rows, choice, node, &mut scratch);
                self.pending.push(middle..range.end);
                self.pending.push(range.start..middle);
            } else {
                self.tree.push(Node::Leaf { vote: self.pure_votes + self.mixed_votes.count() });
                criterion.add_mixed_vote(node, &mut self.mixed_votes);
            }
            if self.search.work > work {
                break;
            }
        }
        if self.is_grown() {
            self.order = Vec::new();
            self.tree.shrink();
        }
    }
}

/// Moves the rows that go left to the front, and counts them. Each side keeps its order.
fn partition(rows: &Rows, choice: Choice, node: &mut [u32], right: &mut Vec<u32>) -> usize {
    let block = rows.columns.block(choice.block);
    right.resize(node.len(), 0);
    let mut left_count = 0;
    for place in 0..node.len() {
        let row = node[place];
        // The row is written to both sides and kept by one, as a branch here could not be predicted.
        node[left_count] = row;
        right[place - left_count] = row;
        left_count += usize::from(block.0[row as usize][choice.lane] <= choice.threshold);
    }
    let right_count = node.len() - left_count;
    node[left_count..].copy_from_slice(&right[..right_count]);
    left_count
}

//! Extremely randomised trees (Geurts et al., 2006), for classes or real targets.
//!
//! Each node draws a tenth of the features, gives each one threshold at random between its least and
//! greatest value there, and keeps the split that leaves the least entropy or variance. Trees grow until
//! their leaves are pure, or as small as the lessons allow. Each tree leaves out one fold of the cases,
//! so one fit also gives scores for cases that the voting trees never saw.
//!
//! The columns are shuffled once and drawn in blocks of sixteen, one in each lane, so that sixteen splits are
//! tried for the price of one. The width is the same at every SIMD level, lanes are never summed, and no
//! multiplication is fused, so a seed gives the same trees on any CPU.

mod class_weights;
mod columns;
mod entropy;
mod file;
mod grow;
mod rows;
mod score;
mod search;
mod sides;
#[cfg(test)]
mod tests;
mod trees;
mod variance;
mod votes;

use ndarray::ArrayView2;

use self::class_weights::ClassWeights;
use self::columns::BLOCK;
use self::trees::{Split, Trees};
use self::votes::Votes;
use crate::Result;

/// Tree number `t` leaves out fold `t % FOLDS`.
pub(crate) const FOLDS: usize = 10;

/// What a forest learns to predict.
#[derive(Clone, Copy)]
pub(crate) enum Answers<'a> {
    /// Each case's class, which is below `count`.
    Classes { of_cases: &'a [usize], count: usize },
    /// Finite values, as (cases, targets). Each target counts the same, whatever its unit.
    Values(ArrayView2<'a, f64>),
}

/// What a forest learns from: at least one case, with at least one feature.
#[derive(Clone, Copy)]
pub(crate) struct Lessons<'a> {
    /// Finite values, as (cases, features), with each row contiguous.
    pub features: ArrayView2<'a, f32>,
    pub answers: Answers<'a>,
    /// Positive, in any unit.
    pub weights: &'a [f64],
    /// Each case's fold. No tree leaves out one from [`FOLDS`] on, and a tree whose fold holds every case learns
    /// from all.
    pub folds: &'a [u8],
    /// The fewest cases that a vote may stand for. The thresholds above the leaves of one case would give its
    /// features back, so no leaf of real targets has fewer, and a smaller class's features are taken as zeros.
    pub fewest_cases: usize,
}

/// Fitted trees, and what their leaves vote for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Forest {
    features: usize,
    /// 0 in regression.
    classes: usize,
    scores: usize,
    trees: Trees,
    /// The fold that each tree left out.
    folds: Vec<u8>,
    votes: Votes,
    /// Only classes whose cases differ in weight have them.
    class_weights: Option<ClassWeights>,
}

impl Forest {
    /// The number of scores: one for each target, and one for each class unless there are just two.
    pub(crate) fn scores(&self) -> usize {
        self.scores
    }

    /// Adds the trees of a forest with the same features, and the same classes or targets. The
    /// classes keep their weights.
    pub(crate) fn append(&mut self, other: Self) -> Result<()> {
        assert_eq!(self.features, other.features);
        assert_eq!(self.classes, other.classes);
        assert_eq!(self.scores, other.scores);
        let first_vote = self.votes.count();
        self.votes.append(&other.votes)?;
        self.trees.append(&other.trees, |vote| first_vote + vote)?;
        self.folds.extend(other.folds);
        Ok(())
    }
}

/// An upper estimate of the bytes that growing a forest takes, the fitted trees among them.
///
/// Classes cost no more than one real target does, so `scores` may be 1 for any number of them.
pub(crate) fn working_memory(cases: usize, features: usize, scores: usize, trees: usize) -> f64 {
    let cases = cases as f64;
    let scores = scores as f64;
    let shuffled_copy = cases * (features.next_multiple_of(BLOCK) * size_of::<f32>()) as f64;
    let column_numbers = (2 * features * size_of::<usize>()) as f64;
    // A case's row and weight, and for each score its scaled value and its part of a vote.
    let answers = cases * (48.0 + 32.0 * scores);
    let scratch = cases * (16.0 + 8.0 * scores) * trees.min(grow::MOST_AT_ONCE) as f64;

    // A leaf costs a split. One that is not pure has two cases or more, and costs a vote as well.
    let split = size_of::<Split>() as f64;
    let mixed_leaf = split + 4.0 + 12.0 * scores.max(2.0);
    let fitted_tree = cases * mixed_leaf / 2.0;
    let block_order = (features.div_ceil(BLOCK) * size_of::<usize>()) as f64;
    // A tree is held twice while it joins the forest.
    let tree = 2.0 * fitted_tree + block_order + 1024.0;
    shuffled_copy + column_numbers + answers + scratch + trees as f64 * tree
}

//! Judging splits of classes.
//!
//! With f(x) = x log2 x, a side of weight w whose classes weigh w_c has an entropy, times w, of
//! f(w) - sum f(w_c). A split costs the sum of that over its two sides.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::{Simd, i32x16, prelude::*};

use super::columns::Lanes;
use super::rows::Rows;
use super::search::Criterion;
use super::sides::{Candidates, Sides, Verdict};
use super::votes::Votes;
use crate::targets::scores_for;

/// A split that costs less than this has two pure sides, but for rounding.
const PERFECT: f32 = 1e-3;

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

pub(super) struct Entropy<'a> {
    rows: &'a Rows,
    classes: usize,
    /// Where each class ends among the node's rows.
    ends: Vec<usize>,
}

impl<'a> Entropy<'a> {
    pub(super) fn new(rows: &'a Rows, classes: usize) -> Self {
        Self { rows, classes, ends: Vec::new() }
    }

    fn class_of(&self, row: u32) -> usize {
        self.rows.classes[row as usize] as usize
    }

    /// The score of a class. The first of two classes has none.
    fn score_of(&self, class: usize) -> Option<usize> {
        class.checked_sub(self.classes - scores_for(self.classes))
    }
}

impl Criterion for Entropy<'_> {
    /// There is one for each class.
    fn pure_votes(&self) -> Votes {
        let mut votes = Votes::default();
        for class in 0..self.classes {
            votes.push(self.score_of(class).map(|score| (score, 1.0)));
        }
        votes
    }

    fn pure_vote(&self, node: &[u32]) -> Option<usize> {
        let first = self.class_of(node[0]);
        let last = self.class_of(node[node.len() - 1]);
        (first == last).then_some(first)
    }

    fn is_worth_splitting(&self, _node: &[u32]) -> bool {
        true
    }

    fn add_mixed_vote(&self, node: &[u32], votes: &mut Votes) {
        let total = self.rows.total_weight(node);
        let mut shares = Vec::new();
        for of_class in node.chunk_by(|&a, &b| self.class_of(a) == self.class_of(b)) {
            if let Some(score) = self.score_of(self.class_of(of_class[0])) {
                shares.push((score, self.rows.total_weight(of_class) / total));
            }
        }
        votes.push(shares);
    }

    fn enter(&mut self, node: &[u32]) {
        self.ends.clear();
        for end in 1..node.len() {
            if self.class_of(node[end - 1]) != self.class_of(node[end]) {
                self.ends.push(end);
            }
        }
        self.ends.push(node.len());
    }

    #[inline(always)]
    fn judge<S: Simd>(&self, candidates: &Candidates<S>, node: &[u32]) -> Verdict<S> {
        let weights = self.rows.weights.as_deref();
        let zero = Lanes::splat(candidates.simd, 0.0);
        let mut sides = Sides { left: zero, right: zero };
        let mut within_classes = zero;
        let mut start = 0;
        for &end in &self.ends {
            let class = candidates.weigh(&node[start..end], weights);
            sides.left += class.left;
            sides.right += class.right;
            // f(0) and f(1) are both 0.
            let adds_nothing = weights.is_none() && end - start == 1;
            if !adds_nothing {
                within_classes += x_log2_x(class.left) + x_log2_x(class.right);
            }
            start = end;
        }
        let costs = x_log2_x(sides.left) + x_log2_x(sides.right) - within_classes;
        Verdict { costs, sides }
    }

    fn is_unbeatable(&self, cost: f32) -> bool {
        cost < PERFECT
    }
}

/// x log2 x, which is 0 at 0.
///
/// With x = m 2^e and m within a factor of root 2 of 1, ln m = 2 (t + t^3 / 3 + ...) for t = (m - 1) / (m + 1).
/// Four terms are as exact as an `f32`.
#[inline(always)]
fn x_log2_x<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let mantissa: Lanes<S> = (bits - (exponent << MANTISSA_BITS)).bitcast();
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let square = t * t;
    let mut series = square * (2.0 * LOG2_E / 7.0) + 2.0 * LOG2_E / 5.0;
    series = series * square + 2.0 * LOG2_E / 3.0;
    series = series * square + 2.0 * LOG2_E;
    x * (exponent.to_float::<Lanes<S>>() + t * series)
}

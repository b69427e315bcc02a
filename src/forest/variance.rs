//! Judging splits of real targets.
//!
//! Let s be the weighted sum, on the left, of a target's deviations from the node's mean. On the right it is
//! -s, so the split takes s^2 (1 / left weight + 1 / right weight) off the squared error.

use fearless_simd::{Simd, prelude::*};
use ndarray::{Array2, ArrayView2};

use super::columns::Lanes;
use super::rows::Rows;
use super::search::Criterion;
use super::sides::{Candidates, Verdict};
use super::votes::Votes;

pub(super) struct Variance<'a> {
    rows: &'a Rows,
    /// The targets as they were given.
    values: ArrayView2<'a, f64>,
    /// The mean of each scaled target in the node.
    means: Vec<f64>,
    /// The weighted deviations of the node's rows, for one target after another.
    deviations: Vec<f32>,
}

impl<'a> Variance<'a> {
    pub(super) fn new(rows: &'a Rows, values: ArrayView2<'a, f64>) -> Self {
        Self { rows, values, means: Vec::new(), deviations: Vec::new() }
    }

    fn mean(&self, node: &[u32], target: usize) -> f64 {
        let total = self.rows.total_weight(node);
        let mut mean = 0.0;
        let mut least = f64::INFINITY;
        let mut greatest = f64::NEG_INFINITY;
        for &row in node {
            let value = self.values[[row as usize, target]];
            mean += self.rows.weight(row) / total * value;
            least = least.min(value);
            greatest = greatest.max(value);
        }
        // Rounding could carry the mean past the values, and so to infinity.
        mean.clamp(least, greatest)
    }
}

impl Criterion for Variance<'_> {
    /// There are none, since they would list the training targets.
    fn pure_votes(&self) -> Votes {
        Votes::default()
    }

    fn pure_vote(&self, _node: &[u32]) -> Option<usize> {
        None
    }

    fn is_worth_splitting(&self, node: &[u32]) -> bool {
        if node.len() < 2 * self.rows.fewest_cases {
            return false;
        }
        let first = node[0] as usize;
        let mut targets = self.values.columns().into_iter();
        targets.any(|target| node.iter().any(|&row| target[row as usize] != target[first]))
    }

    fn add_mixed_vote(&self, node: &[u32], votes: &mut Votes) {
        let means = (0..self.values.ncols()).map(|target| self.mean(node, target));
        votes.push(means.enumerate());
    }

    /// Deviations are taken in `f64` and scaled anew in each node, so that `f32` is enough at any depth.
    fn enter(&mut self, node: &[u32]) {
        let rows = self.rows;
        let total = rows.total_weight(node);
        let mut largest = f64::MIN_POSITIVE;
        self.means.clear();
        for target in rows.targets.rows() {
            let sum: f64 = node.iter().map(|&row| rows.weight(row) * target[row as usize]).sum();
            let mean = sum / total;
            for &row in node {
                largest = largest.max((target[row as usize] - mean).abs());
            }
            self.means.push(mean);
        }

        self.deviations.clear();
        for (target, mean) in rows.targets.rows().into_iter().zip(&self.means) {
            let weighted = |&row: &u32| ((target[row as usize] - mean) / largest * rows.weight(row)) as f32;
            self.deviations.extend(node.iter().map(weighted));
        }
    }

    #[inline(always)]
    fn judge<S: Simd>(&self, candidates: &Candidates<S>, node: &[u32]) -> Verdict<S> {
        let simd = candidates.simd;
        let zero = Lanes::splat(simd, 0.0);
        let mut squares = zero;
        for deviations in self.deviations.chunks_exact(node.len()) {
            let mut sum = zero;
            for (&row, &deviation) in node.iter().zip(deviations) {
                sum += candidates.goes_left(row).select(Lanes::splat(simd, deviation), zero);
            }
            squares += sum * sum;
        }
        let counts = candidates.count(node);
        let sides = match self.rows.weights.as_deref() {
            None => counts,
            weights => candidates.weigh(node, weights),
        };
        let gains = squares * (sides.left + sides.right) / (sides.left * sides.right);
        let has_enough_cases = counts.left.min(counts.right).simd_ge(self.rows.fewest_cases as f32);
        let costs = has_enough_cases.select(-gains, Lanes::splat(simd, f32::INFINITY));
        Verdict { costs, sides }
    }

    fn is_unbeatable(&self, _cost: f32) -> bool {
        false
    }
}

/// Each target over its standard deviation, as (targets, cases). A constant target becomes 0.
///
/// They are not centred, since one huge value would then round the differences between the others away.
pub(super) fn scaled_targets(values: ArrayView2<f64>) -> Array2<f64> {
    let mut scaled = values.t().as_standard_layout().into_owned();
    for mut target in scaled.rows_mut() {
        if target.iter().all(|&value| value == target[0]) {
            target.fill(0.0);
            continue;
        }
        // This comes first so that the squares neither overflow nor vanish.
        let largest = target.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        target /= largest;
        let mean = target.iter().sum::<f64>() / target.len() as f64;
        let squares: f64 = target.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (squares / target.len() as f64).sqrt();
        target /= deviation;
    }
    scaled
}

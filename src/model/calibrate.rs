//! Probabilities from scores: a softmax with one factor, fitted to left-out scores (arXiv:2401.15610).

use ndarray::{Array2, ArrayView2, s};

use crate::allocate::zeros;
use crate::parallel::ranges;
use crate::{Context, Result};

/// On noise the best factor is negative, which would reverse the prediction.
const MIN_FACTOR: f64 = 0.01;
const MAX_FACTOR: f64 = 1e4;
/// The scores whose softmax is taken between two chances to cancel.
const BLOCK_SCORES: usize = 100_000;

/// The true classes of the cases that were left out.
#[derive(Clone, Copy)]
pub(super) struct Truth<'a> {
    pub classes: &'a [usize],
    /// What each case counts for.
    pub importance: &'a [f64],
    /// The number of training cases, of which these may be a sample.
    pub total: usize,
}

/// One score for each class. The single score s of two classes stands for (-s, s).
fn per_class(scores: ArrayView2<f64>) -> Array2<f64> {
    if scores.ncols() > 1 {
        return scores.to_owned();
    }
    let signs = [-1.0, 1.0];
    Array2::from_shape_fn((scores.nrows(), 2), |(case, class)| signs[class] * scores[(case, 0)])
}

/// The softmax of `factor` times the scores, as (cases, classes).
pub(super) fn probabilities(scores: ArrayView2<f64>, factor: f64) -> Array2<f64> {
    let mut probabilities = per_class(scores);
    for mut row in probabilities.rows_mut() {
        let highest = row.fold(f64::NEG_INFINITY, |highest, &score| highest.max(score));
        row.mapv_inplace(|score| (factor * (score - highest)).exp());
        row /= row.sum();
    }
    probabilities
}

/// As [`probabilities`], for so many scores that it must be possible to cancel.
pub(super) fn probabilities_in_blocks(
    scores: ArrayView2<f64>,
    factor: f64,
    context: &Context,
) -> Result<Array2<f64>> {
    let (cases, width) = scores.dim();
    if scores.len() <= BLOCK_SCORES {
        return Ok(probabilities(scores, factor));
    }
    let mut all = zeros(cases, width.max(2))?;
    for block in ranges(cases, BLOCK_SCORES.div_ceil(width)) {
        let found = probabilities(scores.slice(s![block.clone(), ..]), factor);
        all.slice_mut(s![block, ..]).assign(&found);
        context.poll()?;
    }
    Ok(all)
}

/// The scores whose softmax is `probabilities`.
pub(super) fn scores_of(probabilities: ArrayView2<f64>) -> Array2<f64> {
    let logs = probabilities.mapv(|probability| probability.max(f64::MIN_POSITIVE).ln());
    if logs.ncols() > 2 {
        return logs;
    }
    Array2::from_shape_fn((logs.nrows(), 1), |(case, _)| (logs[(case, 1)] - logs[(case, 0)]) / 2.0)
}

/// The factor with the least log-loss. The true class is given a probability of only 1 - 1 / (cases + 2), so
/// that the factor stays finite when every case is right.
pub(super) fn softmax_factor(left_out: ArrayView2<f64>, truth: Truth, context: &Context) -> Result<f64> {
    let scores = per_class(left_out);
    let doubt = 1.0 / (truth.total + 2) as f64;
    let each_other_class = doubt / (scores.ncols() - 1) as f64;
    let mut true_score = 0.0;
    for ((row, &class), importance) in scores.outer_iter().zip(truth.classes).zip(truth.importance) {
        let others = row.sum() - row[class];
        true_score += importance * ((1.0 - doubt) * row[class] + each_other_class * others);
    }

    // The loss is convex, and its slope is the expected score less the true one.
    let mut low = MIN_FACTOR;
    let mut high = MAX_FACTOR;
    while high > low * (1.0 + 1e-9) {
        let middle = (low * high).sqrt();
        if expected_score(scores.view(), middle, truth.importance, context)? < true_score {
            low = middle;
        } else {
            high = middle;
        }
        context.poll()?;
    }
    Ok(low)
}

/// The sum over the cases of their mean score under the probabilities that `factor` gives.
fn expected_score(
    scores: ArrayView2<f64>,
    factor: f64,
    importance: &[f64],
    context: &Context,
) -> Result<f64> {
    let chances = probabilities_in_blocks(scores, factor, context)?;
    let mut sum = 0.0;
    for ((row, chances), importance) in scores.outer_iter().zip(chances.outer_iter()).zip(importance) {
        sum += importance * row.dot(&chances);
    }
    Ok(sum)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Error;

    #[test]
    fn a_softmax_in_blocks_is_the_same_and_can_be_cancelled() {
        for shape in [(120, 2000), (BLOCK_SCORES + 7, 1)] {
            let scores = Array2::from_shape_fn(shape, |(case, class)| ((3 * case + class) as f64).sin());
            let found = probabilities_in_blocks(scores.view(), 2.0, &Context::new(1)).unwrap();
            assert_eq!(found, probabilities(scores.view(), 2.0));

            // The first poll starts the clock, and the monitor is asked only once some time has passed.
            let context = Context::new(1).with_monitor(&|_| false);
            context.poll().unwrap();
            std::thread::sleep(Duration::from_millis(60));
            assert!(matches!(probabilities_in_blocks(scores.view(), 2.0, &context), Err(Error::Cancelled)));
        }
    }
}

//! Probabilities from scores: a softmax with one factor, fitted to left-out scores (arXiv:2401.15610).

use ndarray::{Array2, ArrayView2, Axis, concatenate};

/// On noise the best factor is negative, which would reverse the prediction.
const MIN_FACTOR: f64 = 0.01;
const MAX_FACTOR: f64 = 1e4;

/// One score for each class. The single score s of two classes stands for (-s, s).
fn per_class(scores: ArrayView2<f64>) -> Array2<f64> {
    if scores.ncols() == 1 { concatenate![Axis(1), -&scores, scores] } else { scores.to_owned() }
        .as_standard_layout()
        .into_owned()
}

/// The softmax of `factor` times the scores, as (cases, classes).
pub(crate) fn probabilities(scores: ArrayView2<f64>, factor: f64) -> Array2<f64> {
    let mut probabilities = per_class(scores);
    for mut row in probabilities.rows_mut() {
        let highest = row.fold(f64::NEG_INFINITY, |highest, &score| highest.max(score));
        row.mapv_inplace(|score| (factor * (score - highest)).exp());
        row /= row.sum();
    }
    probabilities
}

/// The factor with the least weighted log-loss. The true class is given a share of 1 - 1 / (`total` + 2),
/// for `total` training cases, so that the factor stays finite when every case is right.
pub(crate) fn softmax_factor(
    left_out: ArrayView2<f64>,
    classes: &[u32],
    weights: &[f64],
    total: usize,
) -> f64 {
    let (scores, doubt) = (per_class(left_out), 1.0 / (total + 2) as f64);
    let others = doubt / (scores.ncols() - 1) as f64;
    let cases = || scores.rows().into_iter().zip(weights);
    let aim: f64 = cases()
        .zip(classes)
        .map(|((row, weight), &class)| {
            weight * (others * row.sum() + (1.0 - doubt - others) * row[class as usize])
        })
        .sum();
    // The loss is convex, and its slope is the expected score less the score aimed at.
    let slope = |factor| -> f64 {
        let chances = probabilities(scores.view(), factor);
        cases().zip(chances.rows()).map(|((row, weight), chances)| weight * row.dot(&chances)).sum::<f64>()
            - aim
    };
    let (mut low, mut high) = (MIN_FACTOR, MAX_FACTOR);
    while high > low * (1.0 + 1e-9) {
        let middle = (low * high).sqrt();
        if slope(middle) < 0.0 { low = middle } else { high = middle }
    }
    low
}

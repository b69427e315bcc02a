//! Joining the heads' scores, with weights that are fitted to their left-out scores.

use ndarray::{Array2, ArrayView2};

use super::calibrate::{Truth, probabilities, probabilities_in_blocks, scores_of, softmax_factor};
use crate::{Context, Result};

/// The priors count for this many cases, which holds the weights near them on a small training set.
const PRIOR_CASES: f64 = 10.0;
const ROUNDS: usize = 200;
/// A regressor's head weighs its prior over its squared error to this power.
const ERROR_POWER: i32 = 6;

/// What one head says of some cases.
pub(super) struct Ballot {
    pub scores: Array2<f64>,
    /// What multiplies the scores before a softmax, to calibrate them.
    pub factor: f64,
}

impl Ballot {
    fn probabilities(&self) -> Array2<f64> {
        probabilities(self.scores.view(), self.factor)
    }
}

#[derive(Clone)]
pub(super) struct Vote {
    /// Each head's say. They sum to 1.
    pub weights: Vec<f64>,
    /// What multiplies the pooled scores before the softmax. A regressor has none.
    pub factor: Option<f64>,
}

fn summing_to_one(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    for weight in &mut weights {
        *weight /= total;
    }
    weights
}

impl Vote {
    /// A classifier's vote, from each head's left-out ballot and its prior.
    pub(super) fn of_classes(
        ballots: &[Ballot],
        priors: &[f64],
        truth: Truth,
        context: &Context,
    ) -> Result<Self> {
        if let [only] = ballots {
            return Ok(Self { weights: vec![1.0], factor: Some(only.factor) });
        }
        let weights = mixture_weights(ballots, priors, truth);
        let pooled = mean_probabilities(ballots, &weights);
        let factor = softmax_factor(scores_of(pooled.view()).view(), truth, context)?;
        Ok(Self { weights, factor: Some(factor) })
    }

    /// A regressor's vote, from each head's left-out ballot and its prior.
    pub(super) fn of_values(
        ballots: &[Ballot],
        priors: &[f64],
        truth: ArrayView2<f64>,
        importance: &[f64],
    ) -> Self {
        // Dividing by the largest target keeps the squares in range for targets in any unit.
        let largest = truth.fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let mut errors = Vec::new();
        for ballot in ballots {
            let residuals = (&ballot.scores - &truth) / largest;
            let squares = residuals.outer_iter().map(|row| row.dot(&row));
            let error: f64 = squares.zip(importance).map(|(square, importance)| square * importance).sum();
            errors.push(error.max(f64::MIN_POSITIVE));
        }
        let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
        let weight = |(prior, error): (&f64, f64)| prior * (least / error).powi(ERROR_POWER);
        Self { weights: summing_to_one(priors.iter().zip(errors).map(weight).collect()), factor: None }
    }

    /// The model's scores. One head's are taken as they are. Several give their mean prediction, or the
    /// logarithms of their mean probabilities.
    pub(super) fn pool(&self, ballots: &[Ballot]) -> Array2<f64> {
        if let [only] = ballots {
            return only.scores.clone();
        }
        if self.factor.is_some() {
            return scores_of(mean_probabilities(ballots, &self.weights).view());
        }
        weighted_sum(ballots.iter().map(|ballot| ballot.scores.clone()), &self.weights)
    }

    /// A classifier's probabilities, from its pooled scores.
    pub(super) fn probabilities(&self, scores: ArrayView2<f64>, context: &Context) -> Result<Array2<f64>> {
        let factor = self.factor.expect("only a classifier is asked for probabilities");
        probabilities_in_blocks(scores, factor, context)
    }
}

fn weighted_sum(terms: impl Iterator<Item = Array2<f64>>, weights: &[f64]) -> Array2<f64> {
    let weighted = terms.zip(weights).map(|(term, &weight)| term * weight);
    weighted.reduce(|sum, term| sum + term).expect("there is a head")
}

fn mean_probabilities(ballots: &[Ballot], weights: &[f64]) -> Array2<f64> {
    weighted_sum(ballots.iter().map(Ballot::probabilities), weights)
}

/// The weights that minimise the log-loss of the mean probabilities, less `PRIOR_CASES` times the sum of
/// prior x log weight. It is a mixture, so expectation-maximisation finds them.
fn mixture_weights(ballots: &[Ballot], priors: &[f64], truth: Truth) -> Vec<f64> {
    // The chance that each head gave each case's true class.
    let mut chances = Array2::zeros((truth.classes.len(), ballots.len()));
    for (head, ballot) in ballots.iter().enumerate() {
        let probabilities = ballot.probabilities();
        for (case, &class) in truth.classes.iter().enumerate() {
            chances[(case, head)] = probabilities[(case, class)].max(1e-100);
        }
    }
    let priors = summing_to_one(priors.to_vec());
    let mut weights = priors.clone();
    for _ in 0..ROUNDS {
        let mut credits: Vec<_> = priors.iter().map(|prior| PRIOR_CASES * prior).collect();
        for (chances, importance) in chances.outer_iter().zip(truth.importance) {
            let mean = chances.dot(&ndarray::aview1(&weights));
            for (head, credit) in credits.iter_mut().enumerate() {
                *credit += importance * weights[head] * chances[head] / mean;
            }
        }
        weights = summing_to_one(credits);
    }
    weights
}

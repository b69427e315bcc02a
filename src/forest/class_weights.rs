//! Making the weight of a whole class count.
//!
//! A pure leaf votes for its class whatever that weighs, so the trees' shares ignore it. The trees are therefore
//! grown on each case's weight within its class, and each class's share is multiplied by its mean weight.

use crate::Result;
use crate::arrays::{Arrays, unusable};

/// A lighter class counts as this share of the heaviest case, so that the shares never sum to 0.
const LEAST: f64 = 1e-20;

/// The mean weight of each class's cases, over the heaviest case's.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ClassWeights(Vec<f64>);

impl ClassWeights {
    /// From each case's class and weight, or `None` if all cases weigh the same.
    pub(super) fn of(classes: &[usize], count: usize, weights: &[f64]) -> Option<Self> {
        if weights.iter().all(|&weight| weight == weights[0]) {
            return None;
        }
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let mut sums = vec![0.0; count];
        let mut sizes = vec![0.0_f64; count];
        for (&class, weight) in classes.iter().zip(weights) {
            sums[class] += weight / heaviest;
            sizes[class] += 1.0;
        }
        let mean = |(sum, size): (f64, f64)| (sum / size.max(1.0)).max(LEAST);
        Some(Self(sums.into_iter().zip(sizes).map(mean).collect()))
    }

    /// Each case's weight over its class's mean.
    pub(super) fn within_classes(&self, classes: &[usize], weights: &[f64]) -> Vec<f64> {
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let relative = |(&class, weight): (&usize, &f64)| (weight / heaviest).max(LEAST) / self.0[class];
        classes.iter().zip(weights).map(relative).collect()
    }

    /// Weighs the classes' `shares`, which go on summing to 1. Of two classes, only the second's is given.
    pub(super) fn weigh(&self, shares: &mut [f64]) {
        if let ([second], [first_weight, second_weight]) = (&mut *shares, &self.0[..]) {
            let weighted = *second * second_weight;
            *second = weighted / (weighted + (1.0 - *second) * first_weight);
            return;
        }
        for (share, weight) in shares.iter_mut().zip(&self.0) {
            *share *= weight;
        }
        let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        for share in shares {
            *share /= total;
        }
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        arrays.put("class_weights", &[self.0.len()], &self.0);
    }

    pub(super) fn load(arrays: &Arrays, count: usize) -> Result<Option<Self>> {
        if !arrays.has("class_weights") {
            return Ok(None);
        }
        let weights: Vec<f64> = arrays.get("class_weights", &[count])?;
        if !weights.iter().all(|weight| (LEAST..=1.0).contains(weight)) {
            return Err(unusable("class_weights"));
        }
        Ok(Some(Self(weights)))
    }
}

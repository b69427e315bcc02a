//! The weight of each training case.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::ensure;
use crate::{Label, Result, Survey, Targets};

/// Weights for the classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClassWeight {
    /// Every class weighs the same in total.
    Balanced,
    /// A factor for each class named; the others keep 1.
    Given(Vec<(Label, f64)>),
}

impl ClassWeight {
    fn factors(&self, classes: &[Label], totals: &[f64]) -> Result<Vec<f64>> {
        let Self::Given(given) = self else {
            return Ok(totals.iter().map(|&total| if total > 0.0 { total.recip() } else { 0.0 }).collect());
        };
        let found: Vec<_> =
            classes.iter().map(|class| given.iter().find(|entry| entry.0.means(class))).collect();
        for (label, factor) in given {
            ensure!(
                factor.is_finite() && *factor >= 0.0,
                "class_weight for {label} must be finite and not negative, but is {factor}"
            );
            // A fold of a cross-validation may lack a class, which is no mistake while the rest are covered.
            ensure!(
                classes.iter().any(|class| label.means(class)) || found.iter().all(Option::is_some),
                "class_weight names {}, which is not among the classes {}",
                serde_json::json!(label),
                serde_json::json!(classes)
            );
        }
        Ok(found.iter().map(|entry| entry.map_or(1.0, |entry| entry.1)).collect())
    }
}

/// Divides by the largest weight, so that no sum overflows.
fn bound(weights: &mut [f64]) -> Result<()> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    ensure!(largest > 0.0, "all weights are zero; at least one weight must be positive");
    weights.iter_mut().for_each(|weight| *weight /= largest);
    Ok(())
}

/// Each case's own weight times its class's. The first of repeated cases takes the weight of them all, so
/// that they are left out together. The weights that are not zero have a mean of 1.
pub(super) fn weigh(
    survey: &Survey,
    targets: &Targets,
    own: Option<&[f64]>,
    by_class: Option<&ClassWeight>,
) -> Result<Vec<f64>> {
    let cases = survey.cases();
    let mut weights = own.map_or_else(|| vec![1.0; cases], <[f64]>::to_vec);
    ensure!(weights.len() == cases, "there are {cases} cases but {} values of sample_weight", weights.len());
    for (case, weight) in weights.iter().enumerate() {
        ensure!(
            weight.is_finite() && *weight >= 0.0,
            "sample_weight must be finite and not negative, but is {weight} for case {case}"
        );
    }
    bound(&mut weights)?;

    if let Some(indices) = targets.indices() {
        let totals = |weights: &[f64]| {
            let mut totals = vec![0.0; targets.classes().len()];
            indices.iter().zip(weights).for_each(|(&class, weight)| totals[class as usize] += weight);
            totals
        };
        if let Some(by_class) = by_class {
            let factors = by_class.factors(targets.classes(), &totals(&weights))?;
            weights.iter_mut().zip(&indices).for_each(|(weight, &class)| *weight *= factors[class as usize]);
            bound(&mut weights)?;
        }
        ensure!(
            totals(&weights).iter().filter(|&&total| total > 0.0).count() > 1,
            "the training cases that have any weight are all of one class; a classifier needs at least two \
             classes"
        );
    } else {
        ensure!(by_class.is_none(), "class_weight needs class labels, but the targets are real values");
    }

    let mut firsts = HashMap::new();
    for case in 0..cases {
        if weights[case] > 0.0 {
            let key = (survey.digest(case), xxh3_64(bytemuck::cast_slice(targets.of(case))));
            let weight = std::mem::take(&mut weights[case]);
            weights[*firsts.entry(key).or_insert(case)] += weight;
        }
    }
    let mean = weights.iter().sum::<f64>() / firsts.len() as f64;
    Ok(weights.iter().map(|weight| weight / mean).collect())
}

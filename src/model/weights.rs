//! The weight of each training case.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Message, bad_parameter, ensure};
use crate::series::Survey;
use crate::{Label, Result, Targets};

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
    /// A factor for each of `classes`, whose cases weigh these `totals`.
    fn factors(&self, classes: &[Label], totals: &[f64]) -> Result<Vec<f64>> {
        match self {
            Self::Balanced => {
                Ok(totals.iter().map(|&total| if total > 0.0 { total.recip() } else { 0.0 }).collect())
            }
            Self::Given(given) => given_factors(given, classes),
        }
    }
}

fn given_factors(given: &[(Label, f64)], classes: &[Label]) -> Result<Vec<f64>> {
    let factor_of = |class| given.iter().find(|(label, _)| label.means(class)).map(|&(_, factor)| factor);
    let factors: Vec<_> = classes.iter().map(factor_of).collect();
    let all_named = factors.iter().all(Option::is_some);
    for (label, factor) in given {
        if !(factor.is_finite() && *factor >= 0.0) {
            let problem = format!("for {label} must be finite and not negative, but is {factor}");
            return Err(bad_parameter("class_weight", problem));
        }
        // A fold of a cross-validation may lack a class, which is no mistake while the rest are named.
        if !all_named && !classes.iter().any(|class| label.means(class)) {
            let label = serde_json::json!(label);
            let classes = serde_json::json!(classes);
            let problem = format!("names {label}, which is not among the classes {classes}");
            return Err(bad_parameter("class_weight", problem));
        }
    }
    Ok(factors.into_iter().map(|factor| factor.unwrap_or(1.0)).collect())
}

/// Each case's own weight times its class's. The first of repeated cases takes the weight of them all, so
/// that they are left out together. The weights that are not zero have a mean of 1.
pub(super) fn weigh(
    survey: &Survey,
    targets: &Targets,
    own: Option<&[f64]>,
    class_weight: Option<&ClassWeight>,
) -> Result<Vec<f64>> {
    targets.check(survey.cases())?;
    let mut weights = match own {
        Some(own) => checked(own, survey.cases())?,
        None => vec![1.0; survey.cases()],
    };
    divide_by_largest(&mut weights)?;
    if let Some(class_weight) = class_weight {
        if targets.is_regression() {
            return Err(bad_parameter("class_weight", "needs class labels, but the targets are real values"));
        }
        let factors = class_weight.factors(targets.classes(), &class_totals(targets, &weights))?;
        for (case, weight) in weights.iter_mut().enumerate() {
            *weight *= factors[targets.class_of(case)];
        }
        divide_by_largest(&mut weights)?;
    }
    if !targets.is_regression() {
        let classes = class_totals(targets, &weights).into_iter().filter(|&total| total > 0.0).count();
        ensure!(
            classes > 1,
            "the training cases that have any weight are all of one class; a classifier needs at least two \
             classes"
        );
    }
    let distinct = merge_repeats(survey, targets, &mut weights);
    let mean = weights.iter().sum::<f64>() / distinct as f64;
    Ok(weights.iter().map(|weight| weight / mean).collect())
}

fn checked(weights: &[f64], cases: usize) -> Result<Vec<f64>> {
    if weights.len() != cases {
        let problem = format!("has {} values for {cases} cases; give one for each case", weights.len());
        return Err(bad_parameter("weights", problem));
    }
    for (case, weight) in weights.iter().enumerate() {
        if !(weight.is_finite() && *weight >= 0.0) {
            let message = Message::new(format!("is {weight}; a weight must be finite and not negative"));
            return Err(message.case(case).parameter("weights").into());
        }
    }
    Ok(weights.to_vec())
}

/// Afterwards no sum of the weights overflows.
fn divide_by_largest(weights: &mut [f64]) -> Result<()> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    ensure!(largest > 0.0, "all weights are zero; at least one weight must be positive");
    for weight in weights {
        *weight /= largest;
    }
    Ok(())
}

fn class_totals(targets: &Targets, weights: &[f64]) -> Vec<f64> {
    let mut totals = vec![0.0; targets.classes().len()];
    for (case, weight) in weights.iter().enumerate() {
        totals[targets.class_of(case)] += weight;
    }
    totals
}

/// Moves each case's weight to the first with the same series and target, and counts those firsts.
fn merge_repeats(survey: &Survey, targets: &Targets, weights: &mut [f64]) -> usize {
    let mut firsts = HashMap::new();
    for case in 0..weights.len() {
        if weights[case] == 0.0 {
            continue;
        }
        let target_digest = xxh3_64(bytemuck::cast_slice(targets.of(case)));
        let first = *firsts.entry((survey.digest(case), target_digest)).or_insert(case);
        let weight = std::mem::take(&mut weights[case]);
        weights[first] += weight;
    }
    firsts.len()
}

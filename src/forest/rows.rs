//! The lessons, laid out for growing trees. A row is a case's place in that layout.

use ndarray::Array2;

use super::columns::Columns;
use super::variance::scaled_targets;
use super::{Answers, Lessons};
use crate::{Context, Result};

/// Lighter cases count as this share of an average one, so that no sum of weights is 0.
const LEAST_WEIGHT: f64 = 1e-20;

/// With classes, the rows are sorted by class. In regression each case is in the row of its own number.
pub(super) struct Rows {
    pub features: usize,
    pub count: usize,
    pub fewest_cases: usize,
    pub columns: Columns,
    folds: Vec<u8>,
    /// Each row's weight over the average, or `None` if all are equal.
    pub weights: Option<Vec<f32>>,
    /// Each row's class. It is empty in regression.
    pub classes: Vec<u32>,
    /// The targets in units of their deviations, as (targets, rows). It is empty with classes.
    pub targets: Array2<f64>,
}

impl Rows {
    /// `weights` take the place of the lessons' own.
    pub(super) fn new(lessons: &Lessons, weights: &[f64], seed: u64, context: &Context) -> Result<Self> {
        let mut cases: Vec<usize> = (0..lessons.features.nrows()).collect();
        let mut classes = Vec::new();
        let mut targets = Array2::zeros((0, 0));
        let mut shown: Vec<_> = cases.iter().copied().map(Some).collect();
        match lessons.answers {
            Answers::Classes { of_cases, .. } => {
                cases.sort_by_key(|&case| of_cases[case]);
                classes = cases.iter().map(|&case| of_cases[case] as u32).collect();
                shown = hide_small_classes(&cases, of_cases, lessons.fewest_cases);
            }
            Answers::Values(values) => targets = scaled_targets(values),
        }
        let columns = Columns::new(lessons.features, &shown, seed, context)?;
        let weights = relative_weights(weights, &cases);
        let folds = cases.iter().map(|&case| lessons.folds[case]).collect();
        Ok(Self {
            features: lessons.features.ncols(),
            count: cases.len(),
            fewest_cases: lessons.fewest_cases,
            columns,
            folds,
            weights,
            classes,
            targets,
        })
    }

    /// The rows that a tree learns from, in order.
    pub(super) fn outside(&self, fold: u8) -> Vec<u32> {
        let all = 0..self.count as u32;
        let mut kept = Vec::with_capacity(all.len());
        for row in all.clone() {
            if self.folds[row as usize] != fold {
                kept.push(row);
            }
        }
        if kept.is_empty() { all.collect() } else { kept }
    }

    pub(super) fn weight(&self, row: u32) -> f64 {
        match &self.weights {
            Some(weights) => weights[row as usize].into(),
            None => 1.0,
        }
    }

    pub(super) fn total_weight(&self, rows: &[u32]) -> f64 {
        match self.weights {
            Some(_) => rows.iter().map(|&row| self.weight(row)).sum(),
            None => rows.len() as f64,
        }
    }
}

/// `cases`, which are sorted by class, with `None` for those of a class that has under `fewest`.
fn hide_small_classes(cases: &[usize], classes: &[usize], fewest: usize) -> Vec<Option<usize>> {
    let mut shown = Vec::with_capacity(cases.len());
    for of_class in cases.chunk_by(|&a, &b| classes[a] == classes[b]) {
        let is_large_enough = of_class.len() >= fewest;
        shown.extend(of_class.iter().map(|&case| is_large_enough.then_some(case)));
    }
    shown
}

fn relative_weights(weights: &[f64], cases: &[usize]) -> Option<Vec<f32>> {
    if weights.iter().all(|&weight| weight == weights[0]) {
        return None;
    }
    // Dividing by the largest first keeps the sum finite.
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let average = weights.iter().map(|weight| weight / largest).sum::<f64>() / weights.len() as f64;
    let relative = |&case: &usize| (weights[case] / largest / average).max(LEAST_WEIGHT) as f32;
    Some(cases.iter().map(relative).collect())
}

//! What a model learns to predict.

use std::cmp::Ordering;
use std::fmt;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::arrays::Arrays;
use crate::error::ensure;

/// The name of a class.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Label {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// Any text. The labels read from files are all of this kind.
    Text(String),
}

macro_rules! labels_from {
    ($($variant:ident($type:ty))*) => {$(
        impl From<$type> for Label {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
labels_from!(Bool(bool) Int(i32) Int(u32) Int(i64) Float(f64) Text(&str) Text(String));

impl Label {
    /// Whether two labels name the same class, as 1, 1.0 and true do in Python.
    pub(crate) fn means(&self, other: &Self) -> bool {
        let number = |label: &Self| match *label {
            Self::Bool(value) => Some(i128::from(value)),
            Self::Int(value) => Some(value.into()),
            Self::Float(value) if value.fract() == 0.0 && value.abs() < 1e30 => Some(value as i128),
            _ => None,
        };
        self == other || number(self).is_some_and(|mine| Some(mine) == number(other))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// A class label, or one or more real values, for each case.
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    classes: Vec<Label>,
    /// `width` values for each case. With classes it is one value, the class's index.
    values: Vec<f64>,
    width: usize,
}

impl Targets {
    /// Targets for classification. The classes are the distinct labels, in order.
    pub fn labels(labels: impl IntoIterator<Item: Into<Label>>) -> Self {
        let order = |a: &Label, b: &Label| match (a, b) {
            (Label::Float(a), Label::Float(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            _ => a.partial_cmp(b).unwrap_or(Ordering::Equal),
        };
        let labels: Vec<Label> = labels.into_iter().map(Into::into).collect();
        let mut classes = labels.clone();
        classes.sort_by(order);
        classes.dedup();
        let index = |label| classes.partition_point(|class| order(class, label).is_lt()) as f64;
        Self { values: labels.iter().map(index).collect(), classes, width: 1 }
    }

    /// Targets for classification, from distinct `classes` in any order and each case's index into them.
    pub fn indexed(classes: Vec<Label>, indices: &[u32]) -> Result<Self> {
        ensure!(
            indices.iter().all(|&index| (index as usize) < classes.len()),
            "an index is past the last class"
        );
        Ok(Self { classes, values: indices.iter().map(|&index| index.into()).collect(), width: 1 })
    }

    /// Targets for regression, as (cases, targets).
    pub fn values(values: ArrayView2<f64>) -> Self {
        Self { classes: Vec::new(), values: values.iter().copied().collect(), width: values.ncols() }
    }

    /// The number of cases.
    pub fn cases(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    /// The classes. There are none in regression.
    pub fn classes(&self) -> &[Label] {
        &self.classes
    }

    /// Each case's index into [`Self::classes`], or `None` in regression.
    pub fn indices(&self) -> Option<Vec<u32>> {
        (!self.classes.is_empty()).then(|| self.values.iter().map(|&index| index as u32).collect())
    }

    /// The values of one case. With classes it is one value, the class's index.
    pub fn of(&self, case: usize) -> &[f64] {
        &self.values[case * self.width..][..self.width]
    }

    pub(crate) fn check(&self, cases: usize) -> Result<()> {
        ensure!(
            self.cases() == cases,
            "there are {cases} cases but {} targets; give one for each case",
            self.cases()
        );
        for case in 0..cases {
            ensure!(
                self.of(case).iter().all(|value| value.is_finite()),
                "the target of case {case} is NaN or infinity; drop that case"
            );
        }
        for class in &self.classes {
            ensure!(
                !matches!(class, Label::Float(value) if !value.is_finite()),
                "a label is {class}; drop its cases"
            );
        }
        Ok(())
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("targets", &[self.cases(), self.width], &self.values);
    }

    pub(crate) fn load(arrays: &Arrays, classes: Vec<Label>) -> Result<Self> {
        let shape = [arrays.size("targets", 0)?, arrays.size("targets", 1)?];
        Ok(Self { classes, values: arrays.get("targets", &shape)?, width: shape[1] })
    }

    /// The number of scores: one for each target, and one for each class unless there are just two.
    pub(crate) fn scores(&self) -> usize {
        if self.classes.is_empty() { self.width } else { scores_for(self.classes.len()) }
    }

    /// What the head aims at for some cases: their values, or -1 and 1 for one class against the rest.
    pub(crate) fn aims(&self, cases: &[usize]) -> Array2<f64> {
        let first_class = self.classes.len().saturating_sub(self.scores());
        Array2::from_shape_fn((cases.len(), self.scores()), |(row, column)| match self.of(cases[row]) {
            values if self.classes.is_empty() => values[column],
            index if index[0] as usize == first_class + column => 1.0,
            _ => -1.0,
        })
    }
}

/// Two classes share one score.
pub(crate) fn scores_for(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

//! What a model learns to predict.

mod label;

use std::collections::HashMap;
use std::hash::Hash;

use ndarray::{Array2, ArrayView2};

pub use self::label::Label;
use crate::Result;
use crate::arrays::Arrays;
use crate::error::{Message, bad_parameter, ensure};

/// A class label, or one or more real values, for each case; and which cases belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    classes: Vec<Label>,
    /// `width` values for each case. With classes it is one value, the class's index.
    values: Vec<f64>,
    width: usize,
    /// Each case's group, numbered in order of first appearance.
    groups: Option<Vec<usize>>,
}

impl Targets {
    /// Targets for classification. The classes are the distinct labels, in order.
    pub fn labels(labels: impl IntoIterator<Item: Into<Label>>) -> Self {
        let labels: Vec<Label> = labels.into_iter().map(Into::into).collect();
        let mut classes = labels.clone();
        classes.sort_by(Label::order);
        classes.dedup();
        let index = |label| classes.partition_point(|class| class.order(label).is_lt()) as f64;
        let values = labels.iter().map(index).collect();
        Self { classes, values, width: 1, groups: None }
    }

    /// Targets for classification, from distinct `classes` in any order and each case's index into them.
    pub fn indexed(classes: Vec<Label>, indices: &[u32]) -> Result<Self> {
        let all_known = indices.iter().all(|&index| (index as usize) < classes.len());
        ensure!(all_known, "an index is past the last class");
        let values = indices.iter().map(|&index| index.into()).collect();
        Ok(Self { classes, values, width: 1, groups: None })
    }

    /// Targets for regression, as (cases, targets).
    pub fn values(values: ArrayView2<f64>) -> Self {
        let width = values.ncols();
        Self { classes: Vec::new(), values: values.iter().copied().collect(), width, groups: None }
    }

    /// Names each case's group, such as its person, machine or recording.
    ///
    /// A fit chooses its penalty and its confidence by how well it predicts cases that it leaves out. Cases of
    /// one group are left out together, so that both suit new groups.
    ///
    /// ```
    /// use sprocket_ts::Targets;
    ///
    /// let targets = Targets::labels(["walk", "run", "walk", "run"]).with_groups([7, 7, 9, 9]);
    /// assert_eq!(targets.cases(), 4);
    /// ```
    pub fn with_groups(self, groups: impl IntoIterator<Item: Hash + Eq>) -> Self {
        let mut numbers = HashMap::new();
        let mut numbered = Vec::new();
        for group in groups {
            let next = numbers.len();
            numbered.push(*numbers.entry(group).or_insert(next));
        }
        Self { groups: Some(numbered), ..self }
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
        if self.is_regression() {
            return None;
        }
        Some(self.values.iter().map(|&index| index as u32).collect())
    }

    /// The values of one case. With classes it is one value, the class's index.
    pub fn of(&self, case: usize) -> &[f64] {
        &self.values[case * self.width..][..self.width]
    }

    pub(crate) fn is_regression(&self) -> bool {
        self.classes.is_empty()
    }

    /// The index of a case's class. In regression all cases count as class 0.
    pub(crate) fn class_of(&self, case: usize) -> usize {
        if self.is_regression() { 0 } else { self.values[case] as usize }
    }

    pub(crate) fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    pub(crate) fn check(&self, cases: usize) -> Result<()> {
        let given = self.cases();
        ensure!(given == cases, "there are {cases} cases but {given} targets; give one for each case");
        if let Some(groups) = &self.groups
            && groups.len() != cases
        {
            let problem = format!("has {} values for {cases} cases; give one for each case", groups.len());
            return Err(bad_parameter("groups", problem));
        }
        for case in 0..cases {
            if !self.of(case).iter().all(|value| value.is_finite()) {
                let message = Message::new("has a target that is NaN or infinity; drop that case");
                return Err(message.case(case).into());
            }
        }
        for class in &self.classes {
            if let Label::Float(value) = class {
                ensure!(value.is_finite(), "a label is {class}; drop its cases");
            }
        }
        Ok(())
    }

    /// Saves the values, without the classes' names or the groups.
    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("targets", &[self.cases(), self.width], &self.values);
    }

    pub(crate) fn load(arrays: &Arrays, classes: Vec<Label>) -> Result<Self> {
        let cases = arrays.size("targets", 0)?;
        let width = arrays.size("targets", 1)?;
        let values = arrays.get("targets", &[cases, width])?;
        Ok(Self { classes, values, width, groups: None })
    }

    /// The number of scores: one for each target, and one for each class unless there are just two.
    pub(crate) fn scores(&self) -> usize {
        if self.is_regression() { self.width } else { scores_for(self.classes.len()) }
    }

    /// The scores that a head should give some cases: their values, or 1 for their class and -1 for the rest.
    pub(crate) fn ideal_scores(&self, cases: &[usize]) -> Array2<f64> {
        let shape = (cases.len(), self.scores());
        if self.is_regression() {
            return Array2::from_shape_fn(shape, |(row, target)| self.of(cases[row])[target]);
        }
        // The one score of two classes is the second's.
        let first_class = self.classes.len() - self.scores();
        Array2::from_shape_fn(shape, |(row, score)| {
            if self.class_of(cases[row]) == first_class + score { 1.0 } else { -1.0 }
        })
    }
}

/// Two classes have one score between them.
pub(crate) fn scores_for(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

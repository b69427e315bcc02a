//! The series that the public distances are given, checked and put in order.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use ndarray::ArrayView2;

use crate::Result;
use crate::error::{Message, Remedy, bad_parameter};
use crate::simd::{Float, all_finite};

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub channels: usize,
    pub length: usize,
}

impl Shape {
    /// Whether it is what a (length, 1) series would be taken for.
    pub(super) fn is_column(self) -> bool {
        self.channels > 1 && self.length == 1
    }
}

/// A case in one piece, channel after channel.
pub(super) struct Case<'a, T: Float> {
    /// Its place in the argument that it came from.
    pub number: usize,
    pub length: usize,
    pub values: Cow<'a, [T]>,
    /// Its distances above this are not needed exactly.
    pub ceiling: Option<f64>,
}

impl<T: Float> Case<'_, T> {
    pub(super) fn channels(&self) -> usize {
        self.values.len() / self.length
    }

    /// The same case, without a copy of its values.
    pub(super) fn borrowed(&self) -> Case<'_, T> {
        Case { values: Cow::Borrowed(&self.values), ..*self }
    }

    pub(super) fn channel(&self, channel: usize) -> &[T] {
        &self.values[channel * self.length..][..self.length]
    }
}

/// The cases of one argument. There is at least one, and none is empty.
pub(super) struct Cases<'a, T: Float> {
    parameter: &'static str,
    /// Shortest first, so that the cases that share a vector have similar bands.
    pub sorted: Vec<Case<'a, T>>,
}

impl<'a, T: Float> Cases<'a, T> {
    /// Checks the shapes of the argument called `parameter`. `first` is that of the first case of x.
    pub(super) fn gather(parameter: &'static str, views: &'a [ArrayView2<T>], first: Shape) -> Result<Self> {
        if views.is_empty() {
            return Err(bad_parameter(parameter, "has no cases"));
        }
        let mut sorted = Vec::with_capacity(views.len());
        for (number, view) in views.iter().enumerate() {
            if view.is_empty() {
                return Err(Message::new("is empty").case(number).parameter(parameter).into());
            }
            let shape = Shape { channels: view.nrows(), length: view.ncols() };
            if shape.channels != first.channels {
                return Err(other_channels(shape, first).case(number).parameter(parameter).into());
            }
            let values = match view.as_slice() {
                Some(values) => Cow::Borrowed(values),
                None => view.iter().copied().collect(),
            };
            sorted.push(Case { number, length: view.ncols(), values, ceiling: None });
        }
        sorted.sort_by_key(|case| case.length);
        Ok(Self { parameter, sorted })
    }

    pub(super) fn shortest(&self) -> usize {
        self.sorted[0].length
    }

    pub(super) fn longest(&self) -> usize {
        self.sorted[self.sorted.len() - 1].length
    }

    pub(super) fn check_finite(&self, level: Level) -> Result<()> {
        for case in &self.sorted {
            let is_finite = dispatch!(level, _ => all_finite(&case.values));
            if !is_finite {
                return Err(first_unusable_value(case).parameter(self.parameter).into());
            }
        }
        Ok(())
    }
}

/// The complaint about a case whose channels are not those of the first, with its likely cause.
fn other_channels(shape: Shape, first: Shape) -> Message {
    let problem =
        format!("has {} channels, but the series before it have {}", shape.channels, first.channels);
    let message = Message::new(problem);
    if shape.is_column() || first.is_column() { message.remedy(Remedy::Transpose) } else { message }
}

/// Says where a case that has NaN or infinity first has it.
fn first_unusable_value<T: Float>(case: &Case<T>) -> Message {
    let position = case.values.iter().position(|&value| !value.into().is_finite());
    let position = position.expect("the case has a value that is not finite");
    let value: f64 = case.values[position].into();
    let what = if value.is_nan() { "NaN" } else { "infinity" };
    let step = position % case.length;
    let problem = format!("has {what} at step {step}; distances need finite values, so fill or drop it");
    Message::new(problem).case(case.number).channel(position / case.length)
}

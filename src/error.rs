//! The crate's one error type.
//!
//! An error keeps where it happened in fields, apart from its words. Its `Display` is for Rust programs;
//! Python and the command line word the same fields for their own users.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

/// Why a call failed. Each says what arrived, where, and what to do about it.
///
/// ```
/// use sprocket_ts::{Context, Hydra, Transformer, ndarray::array};
///
/// let series = array![[1.0, 2.0], [3.0, f64::INFINITY]];
/// let error = Transformer::fit(Hydra::default(), &series, None, None, &Context::default()).unwrap_err();
/// let message = error.message().expect("the input is at fault");
/// assert_eq!((message.case, message.channel), (Some(1), Some(0)));
/// assert!(error.to_string().starts_with("case 1, channel 0 has infinity at step 1"));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The series, targets, weights or settings cannot be used.
    #[error("{0}")]
    Invalid(Message),
    /// A data file is malformed.
    #[error("line {line}: {message}")]
    Parse {
        /// The line at fault, counted from 1.
        line: usize,
        /// What is wrong with it.
        message: Message,
    },
    /// A model file is damaged, or is not one that this release can open.
    #[error("cannot load the model: {0}")]
    ModelFile(String),
    /// A file, or a [`Source`](crate::Source), could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The context's monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The fields of an error about the input.
    pub fn message(&self) -> Option<&Message> {
        match self {
            Self::Invalid(message) | Self::Parse { message, .. } => Some(message),
            _ => None,
        }
    }

    /// The same error, about the case that `number` makes of its case. A part of a larger set numbers its
    /// cases from 0, while the user knows them by their place in the whole.
    pub(crate) fn renumbered(mut self, number: impl FnOnce(usize) -> usize) -> Self {
        if let Self::Invalid(message) = &mut self {
            message.case = message.case.map(number);
        }
        self
    }

    /// The same error, where its channel is a place in `channels`.
    pub(crate) fn with_channels(mut self, channels: &[usize]) -> Self {
        if let Self::Invalid(message) = &mut self {
            message.channel = message.channel.map(|place| channels[place]);
        }
        self
    }
}

/// What is wrong with some input, and where. Errors and warnings both have one.
///
/// It reads as "case 3, channel 1 of `parameter` `problem`; `remedy`", without the fields that are `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// The case at fault, counted from 0.
    pub case: Option<usize>,
    /// The channel at fault, counted from 0.
    pub channel: Option<usize>,
    /// The setting or argument at fault, by its name in this crate.
    pub parameter: Option<String>,
    /// What is wrong, in words that suit any interface. It goes on from the fields above, if any is set.
    pub problem: String,
    /// What to do, where each interface has its own way to do it.
    pub remedy: Option<Remedy>,
}

impl Message {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self { case: None, channel: None, parameter: None, problem: problem.into(), remedy: None }
    }

    pub(crate) fn case(self, case: usize) -> Self {
        Self { case: Some(case), ..self }
    }

    pub(crate) fn channel(self, channel: usize) -> Self {
        Self { channel: Some(channel), ..self }
    }

    pub(crate) fn parameter(self, name: &str) -> Self {
        Self { parameter: Some(name.into()), ..self }
    }

    pub(crate) fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }
}

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        Self::Invalid(message)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = match (self.case, self.channel) {
            (Some(case), Some(channel)) => Some(format!("case {case}, channel {channel}")),
            (Some(case), None) => Some(format!("case {case}")),
            (None, Some(channel)) => Some(format!("channel {channel}")),
            (None, None) => None,
        };
        match (&place, &self.parameter) {
            (Some(place), Some(parameter)) => write!(f, "{place} of {parameter} ")?,
            (Some(subject), None) | (None, Some(subject)) => write!(f, "{subject} ")?,
            (None, None) => {}
        }
        f.write_str(&self.problem)?;
        match self.remedy {
            Some(remedy) => write!(f, "; {remedy}"),
            None => Ok(()),
        }
    }
}

/// A way out of an error that takes other words in each interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Remedy {
    /// The series seem to be (cases, length, channels).
    Transpose,
    /// A recording seems to be (steps, channels).
    TransposeRecording,
    /// One (channels, length) series seems to have been given as many cases.
    AddCaseAxis,
    /// Check the window size, or fit a model that takes any length.
    AcceptAnyLength,
    /// Allow the fit more memory.
    RaiseMemory,
    /// Allow the fit more memory, or ask for fewer kernels.
    RaiseMemoryOrShrink,
    /// The table seems to have decimal commas.
    DecimalComma,
    /// The table seems to have decimal points.
    DecimalPoint,
    /// Spaces seem to separate the table's columns.
    SpaceSeparator,
    /// Name the table's separator.
    Separator,
    /// Name the table's separator and its decimal mark.
    SeparatorAndDecimal,
    /// The table may have a header, or one row for each time step.
    OtherTable,
    /// The table seems to have its labels in its last column.
    LabelLast,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Transpose => "series are (cases, channels, length), so swap the last two axes",
            Self::TransposeRecording => "a recording is (channels, steps), so swap its axes",
            Self::AddCaseAxis => "to pass one (channels, length) series, add the axis of cases",
            Self::AcceptAnyLength => "check the window size, or fit with `lengths` set to accept any length",
            Self::RaiseMemory => "raise `max_memory`",
            Self::RaiseMemoryOrShrink => "raise `max_memory`, or give the transforms fewer features",
            Self::DecimalComma => "if ',' is the decimal mark, set the format's `decimal` to it",
            Self::DecimalPoint => "if '.' is the decimal mark, set the format's `decimal` to it",
            Self::SpaceSeparator => "if spaces separate the columns, set the format's `separator` to ' '",
            Self::Separator => "if another mark separates the columns, set the format's `separator`",
            Self::SeparatorAndDecimal => "for decimal commas, set the format's `separator` and `decimal`",
            Self::OtherTable => "gather a long table into series first",
            Self::LabelLast => "move the labels to the first column",
        })
    }
}

/// Returns [`Error::Invalid`] unless the condition holds. It is for problems of no one case, channel or
/// parameter; the others build a [`Message`].
macro_rules! ensure {
    ($condition:expr, $($problem:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Message::new(format!($($problem)+)).into());
        }
    };
}
pub(crate) use ensure;

/// An error about the parameter `name`, which `problem` goes on from.
pub(crate) fn bad_parameter(name: &str, problem: impl Into<String>) -> Error {
    Message::new(problem).parameter(name).into()
}

/// Checks that the parameter `name` lies in `range`.
pub(crate) fn in_range<T: PartialOrd + fmt::Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(bad_parameter(name, format!("must be from {least} to {most}, but is {value}")))
}

//! The shape of the series that a fitted model takes.

use serde::{Deserialize, Serialize};

use super::Source;
use crate::Result;
use crate::error::{Message, Remedy, ensure};

/// The longest series that a model or transformer takes.
pub(crate) const MAX_LENGTH: usize = 1_000_000;

/// How series of different lengths are treated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lengths {
    /// Each is pooled over its own length.
    Own,
    /// The channel's training mean is appended, up to the longest training length. Longer series are shrunk.
    Pad,
    /// Each is stretched or shrunk to the longest training length, by linear interpolation.
    Resample,
}

/// The shape of the series that a model was fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The number of channels.
    pub channels: usize,
    /// The length that the kernels were drawn for. It is the longest training length, or a usual one where
    /// series keep their own.
    pub length: usize,
    /// How other lengths are treated. It is `None` if none was expected, and then NaN that ends a series is a
    /// gap, and not padding.
    pub lengths: Option<Lengths>,
}

impl Layout {
    /// Whether series are brought to one length, and do not keep their own.
    pub(crate) fn reshapes(&self) -> bool {
        matches!(self.lengths, Some(Lengths::Pad | Lengths::Resample))
    }

    /// Checks that `source` has cases, of a usable shape and with these channels.
    pub(super) fn check_channels(&self, source: &dyn Source) -> Result<()> {
        let channels = check_shapes(source)?;
        if channels != self.channels {
            return Err(self.wrong_channels(source).into());
        }
        Ok(())
    }

    /// The complaint about a case of another length than this.
    pub(super) fn wrong_length(&self, source: &dyn Source, case: usize) -> Message {
        let (_, length) = source.extent(case);
        let problem = format!("has length {length}, but the model was fitted on length {}", self.length);
        Message::new(problem).case(case).remedy(Remedy::AcceptAnyLength)
    }

    /// The complaint about series with another number of channels, with its likely cause.
    fn wrong_channels(&self, source: &dyn Source) -> Message {
        let (channels, length) = source.extent(0);
        let expected = self.channels;
        let message = Message::new(format!(
            "the series have {channels} channels, but the model was fitted on {expected}"
        ));
        if channels == 1 && source.cases() == expected {
            message.remedy(Remedy::AddCaseAxis)
        } else if length == expected {
            message.remedy(Remedy::Transpose)
        } else {
            message
        }
    }
}

/// Checks that there are cases, all of a usable shape, and returns their number of channels.
pub(super) fn check_shapes(source: &dyn Source) -> Result<usize> {
    ensure!(source.cases() > 0, "there are no cases; at least one is required");
    let (expected, _) = source.extent(0);
    for case in 0..source.cases() {
        let (channels, length) = source.extent(case);
        let problem = if channels == 0 || length == 0 {
            format!("is empty: it has {channels} channels of length {length}")
        } else if channels != expected {
            format!("has {channels} channels, but the first has {expected}; each case is (channels, length)")
        } else if length > MAX_LENGTH {
            format!(
                "has length {length}, and the limit is {MAX_LENGTH}; cut it into windows or downsample it"
            )
        } else {
            continue;
        };
        return Err(Message::new(problem).case(case).into());
    }
    Ok(expected)
}

//! The shape of the series that a fitted model takes.

use serde::{Deserialize, Serialize};

use super::Source;
use crate::Result;
use crate::error::{Message, Remedy, ensure};

/// The longest series that a model or transformer takes.
pub(crate) const MAX_LENGTH: usize = 1_000_000;

/// How a series shorter than the longest training series is brought to that length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lengths {
    /// Append the channel's training mean.
    Pad,
    /// Stretch it by linear interpolation.
    Resample,
}

/// The shape that a fitted model brings every case to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The number of channels.
    pub channels: usize,
    /// The length of the longest training series.
    pub length: usize,
    /// What happens to shorter series; longer ones are shrunk. With `None` any other length is refused.
    pub lengths: Option<Lengths>,
}

impl Layout {
    /// Checks that `source` has cases, and that this layout can take each of them.
    pub(crate) fn admit(&self, source: &dyn Source) -> Result<()> {
        let channels = check_shapes(source)?;
        if channels != self.channels {
            return Err(self.wrong_channels(source).into());
        }
        if self.lengths.is_some() {
            return Ok(());
        }
        for case in 0..source.cases() {
            let (_, length) = source.extent(case);
            if length != self.length {
                let problem =
                    format!("has length {length}, but the model was fitted on length {}", self.length);
                return Err(Message::new(problem).case(case).remedy(Remedy::AcceptAnyLength).into());
            }
        }
        Ok(())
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

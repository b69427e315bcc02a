//! The cases of a file.

use ndarray::{ArrayView2, Axis, aview1};

use super::text::{Line, require};
use crate::series::{is_padding, without_tail};
use crate::{Result, Source, Targets};

/// The series and targets of a data file. It is a [`Source`].
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Case after case, and within each, channel after channel.
    values: Vec<f64>,
    starts: Vec<usize>,
    channels: usize,
    /// The labels or values, unless the file has none.
    pub targets: Option<Targets>,
}

impl Dataset {
    /// One case, as (channels, length).
    pub fn case(&self, case: usize) -> ArrayView2<'_, f64> {
        let values = &self.values[self.starts[case]..self.starts[case + 1]];
        ArrayView2::from_shape((self.channels, values.len() / self.channels), values)
            .expect("the sizes agree")
    }

    /// All the values: case after case, and within each, channel after channel.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// Cuts each case down to `lengths[case]`.
    pub(super) fn shorten(&mut self, lengths: &[usize]) {
        let mut end = 0;
        for (case, &length) in lengths.iter().enumerate() {
            let (start, old) = (self.starts[case], self.extent(case).1);
            self.starts[case] = end;
            for from in (0..self.channels).map(|channel| start + channel * old) {
                self.values.copy_within(from..from + length, end);
                end += length;
            }
        }
        self.starts[lengths.len()] = end;
        self.values.truncate(end);
    }

    /// Drops the NaN with which a format of fixed width pads its shorter cases.
    pub(super) fn unpadded(mut self) -> Self {
        let width = self.extent(0).1;
        let lengths: Vec<_> = (0..self.cases()).map(|case| without_tail(&self, case)).collect();
        if lengths.iter().any(|length| is_padding(width - length, width)) {
            self.shorten(&lengths);
        }
        self
    }
}

impl Source for Dataset {
    fn cases(&self) -> usize {
        self.starts.len() - 1
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        self.case(case).dim()
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) {
        self.case(case).read(channel, 0, start, out);
    }
}

/// A [`Dataset`] in the making.
#[derive(Default)]
pub(super) struct Builder {
    pub values: Vec<f64>,
    pub labels: Vec<String>,
    pub targets: Vec<f64>,
    starts: Vec<usize>,
    channels: Option<usize>,
    /// Where the last case ended, and the lengths of the channels since.
    end: usize,
    lengths: Vec<usize>,
    channel_start: usize,
}

impl Builder {
    /// Makes a channel of the values pushed since the last one.
    pub(super) fn end_channel(&mut self) {
        self.lengths.push(self.values.len() - self.channel_start);
        self.channel_start = self.values.len();
    }

    /// Makes a case of the channels since the last one, and returns its channels and length.
    pub(super) fn end_case(&mut self, line: Line) -> Result<(usize, usize)> {
        let (channels, length) = (self.lengths.len(), self.lengths.first().copied().unwrap_or(0));
        require!(line, length > 0, "this case has no values");
        if let Some(channel) = self.lengths.iter().position(|&other| other != length) {
            return Err(line.error(format!(
                "channel {channel} has {} values but channel 0 has {length}; a case's channels must be \
                 equally long, with ? for a gap, and a label must be declared in the header",
                self.lengths[channel]
            )));
        }
        let expected = *self.channels.get_or_insert(channels);
        require!(
            line,
            channels == expected,
            "this case has {channels} channels, but the first has {expected}"
        );
        self.starts.push(std::mem::replace(&mut self.end, self.values.len()));
        self.lengths.clear();
        Ok((channels, length))
    }

    /// `before` is the line before the data.
    pub(super) fn finish(mut self, before: Line) -> Result<Dataset> {
        let channels = self.channels.ok_or_else(|| before.error("the file has no cases"))?;
        self.starts.push(self.end);
        self.values.shrink_to_fit();
        let targets = match (self.labels.is_empty(), self.targets.is_empty()) {
            (_, false) => Some(Targets::values(aview1(&self.targets).insert_axis(Axis(1)))),
            (false, _) => Some(Targets::labels(self.labels)),
            _ => None,
        };
        Ok(Dataset { values: self.values, starts: self.starts, channels, targets })
    }
}

//! Gathering a file's values into channels and cases, as all the formats do.

use ndarray::{Axis, aview1};

use super::dataset::Dataset;
use super::text::{Line, require};
use crate::error::Message;
use crate::{Result, Targets};

/// A [`Dataset`] in the making. A parser pushes values, and says where each channel and each case ends.
#[derive(Default)]
pub(super) struct Builder {
    pub values: Vec<f64>,
    /// One for each case, if the file has classes.
    pub labels: Vec<String>,
    /// One for each case, if the file has regression targets.
    pub targets: Vec<f64>,
    /// Where each finished case starts in `values`.
    starts: Vec<usize>,
    /// The channels of the first case, once it is finished.
    channels: Option<usize>,
    /// Where the unfinished case starts in `values`.
    case_start: usize,
    /// The lengths of the unfinished case's finished channels.
    channel_lengths: Vec<usize>,
    /// Where the unfinished channel starts in `values`.
    channel_start: usize,
}

/// The size of one case.
pub(super) struct Shape {
    pub channels: usize,
    pub length: usize,
}

impl Builder {
    /// Makes a channel of the values pushed since the last one.
    pub(super) fn end_channel(&mut self) {
        self.channel_lengths.push(self.values.len() - self.channel_start);
        self.channel_start = self.values.len();
    }

    /// Makes a channel of a comma-separated list of numbers.
    pub(super) fn add_channel(&mut self, line: Line, list: &str) -> Result<()> {
        for field in list.split(',') {
            self.values.push(line.value(field)?);
        }
        self.end_channel();
        Ok(())
    }

    /// Makes a case of the channels since the last one.
    pub(super) fn end_case(&mut self, line: Line) -> Result<Shape> {
        let channels = self.channel_lengths.len();
        let length = self.channel_lengths.first().copied().unwrap_or(0);
        require!(line, length > 0, "this case has no values");
        for (channel, &found) in self.channel_lengths.iter().enumerate() {
            if found != length {
                let problem = format!(
                    "has {found} values but the first channel has {length}; a case's channels must be \
                     equally long, with ? for a gap, and a label must be declared in the header"
                );
                return Err(line.locate(Message::new(problem).channel(channel)));
            }
        }
        let expected = *self.channels.get_or_insert(channels);
        require!(
            line,
            channels == expected,
            "this case has {channels} channels, but the first has {expected}"
        );

        self.starts.push(self.case_start);
        self.case_start = self.values.len();
        self.channel_lengths.clear();
        Ok(Shape { channels, length })
    }

    /// The finished cases. If there are none, the error names `line`.
    pub(super) fn finish(mut self, line: Line) -> Result<Dataset> {
        let Some(channels) = self.channels else {
            return Err(line.error("the file has no cases"));
        };
        self.starts.push(self.case_start);
        self.values.shrink_to_fit();
        let targets = if !self.targets.is_empty() {
            Some(Targets::values(aview1(&self.targets).insert_axis(Axis(1))))
        } else if !self.labels.is_empty() {
            Some(Targets::labels(self.labels))
        } else {
            None
        };
        Ok(Dataset::new(self.values, self.starts, channels, targets))
    }
}

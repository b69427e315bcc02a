//! Gathering a file's values into channels and cases, as all the formats do.

use ndarray::{Axis, aview1};

use super::dataset::Dataset;
use super::labels::class_names;
use super::text::{Line, require, shown};
use crate::error::Message;
use crate::{Result, Targets};

/// A [`Dataset`] in the making. A parser pushes values, and says where each channel and each case ends.
#[derive(Default)]
pub(super) struct Builder {
    pub values: Vec<f64>,
    /// One for each case as it is spelt, if the file has classes.
    pub labels: Vec<String>,
    /// One for each case, if the file has regression targets.
    pub targets: Vec<f64>,
    /// Whether labels and targets are skipped.
    skips_answers: bool,
    /// Whether the first case had a label or a target, rather than `?`.
    first_has_answer: Option<bool>,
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
    /// A builder that skips labels and targets.
    #[cfg(feature = "python")]
    pub(super) fn without_answers() -> Self {
        Self { skips_answers: true, ..Self::default() }
    }

    /// Gives the unfinished case a label that the header must declare, or `?` for none.
    pub(super) fn add_label(
        &mut self,
        line: Line,
        label: &str,
        is_declared: impl Fn(&str) -> bool,
    ) -> Result<()> {
        if self.is_answer(line, label)? {
            require!(line, is_declared(label), "the label {} is not among those in the header", shown(label));
            self.labels.push(label.into());
        }
        Ok(())
    }

    /// Gives the unfinished case a regression target, or `?` for none.
    pub(super) fn add_target(&mut self, line: Line, field: &str) -> Result<()> {
        if self.is_answer(line, field)? {
            self.targets.push(line.target(field)?);
        }
        Ok(())
    }

    /// Whether `field` is a label or a target to keep. Either all cases have one, or none has.
    fn is_answer(&mut self, line: Line, field: &str) -> Result<bool> {
        if self.skips_answers {
            return Ok(false);
        }
        require!(line, !field.is_empty(), "this case has no label; is the file cut short?");
        let has_answer = field.trim() != "?";
        let expected = *self.first_has_answer.get_or_insert(has_answer);
        require!(
            line,
            has_answer == expected,
            "some cases have a label and others have ?; label all or none"
        );
        Ok(has_answer)
    }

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
            Some(Targets::labels(class_names(&self.labels)))
        } else {
            None
        };
        Ok(Dataset::new(self.values, self.starts, channels, targets))
    }
}

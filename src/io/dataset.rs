//! The cases of a file.

use ndarray::ArrayView2;

use crate::series::unpadded_lengths;
use crate::{Result, Source, Targets};

/// The series and targets of a data file. It is a [`Source`].
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Case after case, and within each, channel after channel.
    values: Vec<f64>,
    /// Where each case starts in `values`, and then where the last one ends.
    starts: Vec<usize>,
    channels: usize,
    /// The labels or values, unless the file has none.
    pub targets: Option<Targets>,
}

impl Dataset {
    pub(super) fn new(
        values: Vec<f64>,
        starts: Vec<usize>,
        channels: usize,
        targets: Option<Targets>,
    ) -> Self {
        Self { values, starts, channels, targets }
    }

    /// One case, as (channels, length).
    pub fn case(&self, case: usize) -> ArrayView2<'_, f64> {
        let values = &self.values[self.starts[case]..self.starts[case + 1]];
        let length = values.len() / self.channels;
        ArrayView2::from_shape((self.channels, length), values).expect("the sizes agree")
    }

    /// All the values: case after case, and within each, channel after channel.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// Cuts each case down to `lengths[case]`.
    pub(super) fn shorten(&mut self, lengths: &[usize]) {
        let mut end = 0;
        for (case, &length) in lengths.iter().enumerate() {
            let old_start = self.starts[case];
            let old_length = self.case(case).ncols();
            self.starts[case] = end;
            for channel in 0..self.channels {
                let from = old_start + channel * old_length;
                self.values.copy_within(from..from + length, end);
                end += length;
            }
        }
        self.starts[lengths.len()] = end;
        self.values.truncate(end);
    }

    /// Drops the NaN with which a format of fixed width pads its shorter cases.
    pub(super) fn unpadded(mut self) -> Self {
        if let Some(lengths) = unpadded_lengths(&self).expect("values in memory can be read") {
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

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        self.case(case).read(channel, 0, start, out)
    }
}

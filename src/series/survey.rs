//! A first look at the training cases, and the layout that follows from it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::gaps::read_filled;
use super::{Source, is_padding, without_tail};
use crate::error::ensure;
use crate::{Context, Result};

/// The longest series that a model or transformer takes.
pub const MAX_LENGTH: usize = 1_000_000;

/// How a series shorter than the longest training series is brought to that length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lengths {
    /// Append the channel's training mean.
    Pad,
    /// Stretch it by linear interpolation.
    Resample,
}

/// The shape that a fitted model brings every case to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
        let (channels, expected) = (check_shapes(source)?, self.channels);
        let first_length = source.extent(0).1;
        let advice = if channels == 1 && source.cases() == expected {
            "; to pass one (channels, length) series, add the axis of cases: x[None]"
        } else if first_length == expected {
            "; series are (cases, channels, length), so try X.transpose(0, 2, 1)"
        } else {
            ""
        };
        ensure!(
            channels == expected,
            "the series have {channels} channels, but the model was fitted on {expected}{advice}"
        );
        for case in (0..source.cases()).filter(|_| self.lengths.is_none()) {
            let length = source.extent(case).1;
            ensure!(
                length == self.length,
                "case {} has length {length}, but the model was fitted on length {}; check the window size, \
                 or fit with lengths=\"pad\" or lengths=\"resample\" to accept any length",
                source.number(case),
                self.length
            );
        }
        Ok(())
    }
}

/// Checks that there are cases, all of a usable shape, and returns their number of channels.
fn check_shapes(source: &dyn Source) -> Result<usize> {
    ensure!(source.cases() > 0, "there are no cases; at least one is required");
    let expected = source.extent(0).0;
    for case in 0..source.cases() {
        let ((channels, length), case) = (source.extent(case), source.number(case));
        ensure!(
            channels > 0 && length > 0,
            "case {case} is empty: it has {channels} channels of length {length}"
        );
        ensure!(
            channels == expected,
            "case {case} has {channels} channels, but the first has {expected}; each case is (channels, \
             length)"
        );
        ensure!(
            length <= MAX_LENGTH,
            "case {case} has length {length}, and the limit is {MAX_LENGTH}; cut it into windows or \
             downsample it"
        );
    }
    Ok(expected)
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Case {
    length: usize,
    without_tail: usize,
    digest: u128,
}

/// The shape and a fingerprint of each training case: all that planning a fit needs to know of the series.
///
/// Surveys of consecutive parts of a data set can be made on different machines and appended.
#[derive(Clone, Serialize, Deserialize)]
pub struct Survey {
    channels: usize,
    cases: Vec<Case>,
}

impl Survey {
    /// Reads every case once. Infinity and empty channels are found here, before any real work.
    pub fn new(source: &dyn Source, context: &Context) -> Result<Self> {
        Self::scan(source, true, context)
    }

    pub(crate) fn of_shapes(source: &dyn Source, context: &Context) -> Result<Self> {
        Self::scan(source, false, context)
    }

    fn scan(source: &dyn Source, fingerprint: bool, context: &Context) -> Result<Self> {
        let channels = check_shapes(source)?;
        let mut cases = Vec::new();
        ensure!(
            cases.try_reserve_exact(source.cases()).is_ok(),
            "{} cases are too many for this machine's memory; fit on a sample",
            source.cases()
        );
        cases.resize(source.cases(), Case::default());
        let points = if fingerprint { channels * source.extent(0).1 } else { 10 };
        let size = (100_000 / points).max(1);
        context.run(
            (cases.len() * points) as f64,
            cases.chunks_mut(size).enumerate(),
            |(chunk, cases)| {
                let mut values = Vec::new();
                for (case, out) in (chunk * size..).zip(cases) {
                    *out = Case {
                        length: source.extent(case).1,
                        without_tail: without_tail(source, case),
                        digest: 0,
                    };
                    for channel in (0..channels).filter(|_| fingerprint) {
                        values.resize(out.without_tail, 0.0);
                        read_filled(source, case, channel, &mut values)?;
                        values.iter_mut().for_each(|value| *value += 0.0); // -0 is 0
                        let hash = xxh3_128_with_seed(bytemuck::cast_slice(&values), channel as u64);
                        out.digest = out.digest.wrapping_add(hash);
                    }
                }
                Ok(())
            },
        )?;
        Ok(Self { channels, cases })
    }

    /// Adds the cases of `next` after these.
    pub fn append(&mut self, next: Self) -> Result<()> {
        ensure!(
            next.channels == self.channels,
            "one part has {} channels and another {}",
            self.channels,
            next.channels
        );
        self.cases.extend(next.cases);
        Ok(())
    }

    /// The number of cases.
    pub fn cases(&self) -> usize {
        self.cases.len()
    }

    /// A 128-bit hash that equal cases share.
    pub(crate) fn digest(&self, case: usize) -> u128 {
        self.cases[case].digest
    }

    /// Whether the chosen cases differ in length, outright or through NaN padding.
    fn is_unequal(&self, chosen: impl Iterator<Item = usize>) -> bool {
        let mut first = None;
        chosen.map(|case| self.cases[case]).any(|case| {
            *first.get_or_insert(case.length) != case.length
                || is_padding(case.length - case.without_tail, case.length)
        })
    }

    /// The layout of a model fitted on the chosen cases.
    pub(crate) fn layout(
        &self,
        chosen: impl Iterator<Item = usize> + Clone,
        lengths: Option<Lengths>,
    ) -> Result<Layout> {
        let lengths = lengths.or(self.is_unequal(chosen.clone()).then_some(Lengths::Pad));
        let length = |case: Case| if lengths.is_some() { case.without_tail } else { case.length };
        let length = chosen.map(|case| length(self.cases[case])).max().unwrap_or(1);
        let channels = self.channels;
        ensure!(
            channels == 1 || length > 1,
            "the series have {channels} channels of length 1; series are (cases, channels, length), so if \
             yours are (cases, length, channels), pass X.transpose(0, 2, 1)"
        );
        Ok(Layout { channels, length, lengths })
    }
}

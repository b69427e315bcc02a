//! A first look at the training cases, and the layout that follows from it.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::gaps::read_filled;
use super::layout::check_shapes;
use super::spread::range;
use super::{Layout, Lengths, Source, is_padding, without_tail};
use crate::error::{Message, Remedy, ensure};
use crate::{Context, Result};

/// Points that one task reads.
const TASK_POINTS: usize = 100_000;
/// The most tasks, each of which holds the extremes of every channel.
const MAX_TASKS: usize = 4096;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Case {
    length: usize,
    without_tail: usize,
    digest: u128,
}

/// A channel's lowest or highest value, and the first case that has it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Extreme {
    pub case: usize,
    pub channel: usize,
    pub value: f64,
}

/// The lowest and the highest value of each channel. It is empty until a case is added.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Extremes(Vec<[Extreme; 2]>);

impl Extremes {
    /// The channels of the first case must come in order.
    fn add(&mut self, [low, high]: [Extreme; 2]) {
        let Some([lowest, highest]) = self.0.get_mut(low.channel) else { return self.0.push([low, high]) };
        if low.value < lowest.value {
            *lowest = low;
        }
        if high.value > highest.value {
            *highest = high;
        }
    }

    /// Adds those of other cases, whose numbers are counted from `first`.
    fn merge(&mut self, other: Self, first: usize) {
        for pair in other.0 {
            self.add(pair.map(|extreme| Extreme { case: first + extreme.case, ..extreme }));
        }
    }
}

/// The shape and a fingerprint of each training case: all that planning a fit needs to know of the series.
///
/// Surveys of consecutive parts of a data set can be made on different machines and appended.
#[derive(Clone, Serialize, Deserialize)]
pub struct Survey {
    channels: usize,
    cases: Vec<Case>,
    extremes: Extremes,
}

impl fmt::Debug for Survey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Survey").field("channels", &self.channels).field("cases", &self.cases()).finish()
    }
}

/// A hash of a case's first `length` points. They are added to `extremes`, and `values` is a buffer.
fn digest(
    source: &dyn Source,
    case: usize,
    length: usize,
    extremes: &mut Extremes,
    values: &mut Vec<f64>,
) -> Result<u128> {
    let (channels, _) = source.extent(case);
    values.resize(length, 0.0);
    let mut digest = 0_u128;
    for channel in 0..channels {
        read_filled(source, case, channel, values)?;
        let (lowest, highest) = range(values);
        extremes.add([lowest, highest].map(|value| Extreme { case, channel, value }));
        for value in values.iter_mut() {
            // This turns -0 into 0, which has other bits.
            *value += 0.0;
        }
        let hash = xxh3_128_with_seed(bytemuck::cast_slice(values), channel as u64);
        digest = digest.wrapping_add(hash);
    }
    Ok(digest)
}

impl Survey {
    /// Reads every case once. Infinity and empty channels are found here, before any real work.
    pub fn new(source: &dyn Source, context: &Context) -> Result<Self> {
        Self::scan(source, true, context)
    }

    /// A survey without fingerprints, which reads only the end of each case.
    #[cfg(feature = "python")]
    pub(crate) fn of_shapes(source: &dyn Source, context: &Context) -> Result<Self> {
        Self::scan(source, false, context)
    }

    fn scan(source: &dyn Source, fingerprint: bool, context: &Context) -> Result<Self> {
        let channels = check_shapes(source)?;
        let count = source.cases();
        let mut cases = Vec::new();
        ensure!(
            cases.try_reserve_exact(count).is_ok(),
            "{count} cases are too many for this machine's memory; fit on a sample"
        );
        cases.resize(count, Case::default());

        let points = if fingerprint { channels * source.extent(0).1 } else { 10 };
        let size = (TASK_POINTS / points).max(count / MAX_TASKS).max(1);
        let tasks = cases.chunks_mut(size).zip((0..count).step_by(size));
        let of_tasks = context.map((count * points) as f64, tasks, |(found, first)| {
            let mut extremes = Extremes::default();
            let mut values = Vec::new();
            for (found, case) in found.iter_mut().zip(first..) {
                found.length = source.extent(case).1;
                found.without_tail = without_tail(source, case)?;
                if fingerprint {
                    found.digest = digest(source, case, found.without_tail, &mut extremes, &mut values)?;
                }
            }
            Ok(extremes)
        })?;
        let mut extremes = Extremes::default();
        for of_task in of_tasks {
            extremes.merge(of_task, 0);
        }
        Ok(Self { channels, cases, extremes })
    }

    /// Adds the cases of `next` after these.
    pub fn append(&mut self, next: Self) -> Result<()> {
        ensure!(
            next.channels == self.channels,
            "one part has {} channels and another {}",
            self.channels,
            next.channels
        );
        self.extremes.merge(next.extremes, self.cases.len());
        self.cases.extend(next.cases);
        Ok(())
    }

    /// The number of cases.
    pub fn cases(&self) -> usize {
        self.cases.len()
    }

    /// The lowest and the highest value of each channel.
    pub(crate) fn extremes(&self) -> &[Extreme] {
        self.extremes.0.as_flattened()
    }

    /// A 128-bit hash that equal cases have in common.
    pub(crate) fn digest(&self, case: usize) -> u128 {
        self.cases[case].digest
    }

    /// The layout of a model fitted on the chosen cases, of which there is at least one.
    pub(crate) fn layout(
        &self,
        chosen: impl Iterator<Item = usize> + Clone,
        asked: Option<Lengths>,
    ) -> Result<Layout> {
        let cases = chosen.map(|case| self.cases[case]);
        let mut lengths = asked;
        if lengths.is_none() && are_unequal(cases.clone()) {
            lengths = Some(Lengths::Own);
        }
        let own_length = |case: Case| if lengths.is_some() { case.without_tail } else { case.length };
        let longest = cases.clone().map(own_length).max().expect("there is a case");
        let channels = self.channels;
        if channels > 1 && longest == 1 {
            let problem = format!("the series have {channels} channels of length 1");
            return Err(Message::new(problem).remedy(Remedy::Transpose).into());
        }
        let length = if lengths == Some(Lengths::Own) {
            usual_length(cases.map(own_length).collect())
        } else {
            longest
        };
        Ok(Layout { channels, length, lengths })
    }

    /// The length of the longest of the chosen cases, without its padding.
    pub(crate) fn longest(&self, chosen: &[usize]) -> usize {
        chosen.iter().map(|&case| self.cases[case].without_tail).max().expect("there is a case")
    }
}

/// A length that holds nine series in ten, unless that is over twice the median.
fn usual_length(mut lengths: Vec<usize>) -> usize {
    lengths.sort_unstable();
    let median = lengths[lengths.len() / 2];
    lengths[lengths.len() * 9 / 10].min(2 * median)
}

/// Whether the cases differ in length, outright or through NaN padding.
fn are_unequal(mut cases: impl Iterator<Item = Case> + Clone) -> bool {
    let width = cases.clone().next().expect("there is a case").length;
    cases.any(|case| case.length != width || is_padding(case.length - case.without_tail, width))
}

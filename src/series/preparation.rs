//! From series as given to series of unit scale.
//!
//! In order: drop padding, fill gaps, z-normalise if asked, apply the channel's training mean and deviation,
//! bring to length. All of it is in f64, so a large offset costs no precision in the f32 result.

use super::gaps::read_filled;
use super::spread::Spread;
use super::{Layout, Lengths, Source, without_tail};
use crate::arrays::{Arrays, unusable};
use crate::error::Message;
use crate::parallel::ranges;
use crate::{Context, Result};

/// The most training deviations that a value may lie from the training mean. Squared distances between
/// activations of larger values can overflow f32.
const MAX_DEVIATIONS: f32 = 1e10;
/// Points that one task reads.
pub(super) const TASK_POINTS: usize = 50_000;
/// The most tasks in a fit, each of which holds a spread for every channel.
const MAX_TASKS: usize = 1024;

/// The fitted preparation of some transforms' input.
#[derive(PartialEq)]
pub(crate) struct Preparation {
    pub layout: Layout,
    pub normalize: bool,
    means: Vec<f64>,
    divisors: Vec<f64>,
}

impl Preparation {
    pub(crate) fn fit(
        source: &dyn Source,
        layout: Layout,
        normalize: bool,
        context: &Context,
    ) -> Result<Self> {
        let mut fitted = Self { layout, normalize, means: Vec::new(), divisors: Vec::new() };
        for spread in fitted.channel_spreads(source, context)? {
            fitted.means.push(spread.mean);
            fitted.divisors.push(spread.divisor());
        }
        Ok(fitted)
    }

    /// The spread of each channel over all cases.
    fn channel_spreads(&self, source: &dyn Source, context: &Context) -> Result<Vec<Spread>> {
        let points = self.layout.channels * self.layout.length;
        let size = (TASK_POINTS / points).max(source.cases() / MAX_TASKS).max(1);
        let empty = vec![Spread::default(); self.layout.channels];
        let tasks = ranges(source.cases(), size);
        let found = context.map(2.0 * (source.cases() * points) as f64, tasks, |cases| {
            let mut spreads = empty.clone();
            let mut values = Vec::new();
            for case in cases {
                values.resize(self.own_length(source, case)?, 0.0);
                for (channel, spread) in spreads.iter_mut().enumerate() {
                    self.read(source, case, channel, &mut values)?;
                    *spread = spread.merge(Spread::of(&values));
                    if !spread.is_finite() {
                        let message = Message::new("has values too large to subtract; rescale them");
                        return Err(message.case(case).channel(channel).into());
                    }
                }
            }
            Ok(spreads)
        })?;
        let mut totals = empty;
        for spreads in found {
            for (total, spread) in totals.iter_mut().zip(spreads) {
                *total = total.merge(spread);
            }
        }
        Ok(totals)
    }

    /// The points of a case that are not padding.
    pub(super) fn own_length(&self, source: &dyn Source, case: usize) -> Result<usize> {
        match self.layout.lengths {
            Some(_) => without_tail(source, case),
            None => Ok(self.layout.length),
        }
    }

    /// Fills `values` with one channel, z-normalised if that was asked for but not yet scaled.
    fn read(&self, source: &dyn Source, case: usize, channel: usize, values: &mut [f64]) -> Result<()> {
        read_filled(source, case, channel, values)?;
        if self.normalize {
            let spread = Spread::of(values);
            let factor = spread.divisor().recip();
            for value in values {
                *value = (*value - spread.mean) * factor;
            }
        }
        Ok(())
    }

    /// Writes one channel over the zeros in `out`. `values` is a buffer of the case's own length.
    pub(super) fn write(
        &self,
        source: &dyn Source,
        case: usize,
        channel: usize,
        values: &mut [f64],
        out: &mut [f32],
    ) -> Result<()> {
        self.read(source, case, channel, values)?;
        let mean = self.means[channel];
        let factor = self.divisors[channel].recip();
        let scaled = |value: f64| ((value - mean) * factor) as f32;

        let stretch = values.len() < out.len() && self.layout.lengths == Some(Lengths::Resample);
        let shrink = values.len() > out.len();
        if stretch || shrink {
            resample(values, out, scaled);
        } else {
            for (out, &value) in out.iter_mut().zip(&*values) {
                *out = scaled(value);
            }
        }
        // This never stops early, so that the compiler can vectorise it.
        let all_near = out.iter().fold(true, |near, value| near & (value.abs() <= MAX_DEVIATIONS));
        if !all_near {
            let problem = format!(
                "has a value over {MAX_DEVIATIONS:e} standard deviations from the training data, which \
                 would overflow the features; check its unit"
            );
            return Err(Message::new(problem).case(case).channel(channel).into());
        }
        Ok(())
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("channel_means", &[self.layout.channels], &self.means);
        arrays.put("channel_divisors", &[self.layout.channels], &self.divisors);
    }

    pub(crate) fn load(arrays: &Arrays, layout: Layout, normalize: bool) -> Result<Self> {
        let means = arrays.get("channel_means", &[layout.channels])?;
        let divisors: Vec<f64> = arrays.get("channel_divisors", &[layout.channels])?;
        if divisors.iter().any(|&divisor| divisor < f64::MIN_POSITIVE) {
            return Err(unusable("channel_divisors"));
        }
        Ok(Self { layout, normalize, means, divisors })
    }
}

/// Stretches or shrinks `values` to the length of `out` by linear interpolation, end to end.
fn resample(values: &[f64], out: &mut [f32], scaled: impl Fn(f64) -> f32) {
    let last = values.len() - 1;
    let step = last as f64 / (out.len() - 1).max(1) as f64;
    for (time, out) in out.iter_mut().enumerate() {
        let position = time as f64 * step;
        let below = (position as usize).min(last);
        let above = (below + 1).min(last);
        let rise = values[above] - values[below];
        *out = scaled(values[below] + rise * (position - below as f64));
    }
}

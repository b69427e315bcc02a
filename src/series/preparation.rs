//! From series as given to series of unit scale.
//!
//! In order: drop padding, fill gaps, clip or else z-normalise, apply the channel's training mean and deviation,
//! bring to length. All of it is in f64, so a large offset costs no precision in the f32 result.

use super::gaps::fill;
use super::limits::Limits;
use super::oddities::{Oddity, Treatment};
use super::spread::{Spread, is_rounding, range};
use super::{Layout, Lengths, Source, without_tail};
use crate::arrays::{Arrays, unusable};
use crate::error::Message;
use crate::parallel::{evenly_spaced, ranges};
use crate::{Context, Result};

/// The most training deviations that a value may lie from the training mean. Squared distances between
/// activations of larger values can overflow f32.
const MAX_DEVIATIONS: f32 = 1e10;
/// Points that one task reads.
pub(super) const TASK_POINTS: usize = 50_000;
/// The most tasks in a fit, each of which holds a spread for every channel.
const MAX_TASKS: usize = 1024;
/// The most cases that the limits are found from.
const LIMIT_CASES: usize = 4096;

/// The fitted preparation of some transforms' input.
#[derive(Clone, PartialEq)]
pub(crate) struct Preparation {
    pub layout: Layout,
    pub normalize: bool,
    /// For each channel. A model of format 1 has none, and takes values as they come.
    limits: Option<Vec<Limits>>,
    means: Vec<f64>,
    divisors: Vec<f64>,
}

/// What a pass over some cases finds.
struct Findings {
    /// For each channel.
    spreads: Vec<Spread>,
    oddities: Vec<Oddity>,
}

impl Preparation {
    /// Also gives the values that it does not take as they come. `classes` has one for each case.
    pub(crate) fn fit(
        source: &dyn Source,
        classes: Option<&[u32]>,
        layout: Layout,
        normalize: bool,
        context: &Context,
    ) -> Result<(Self, Vec<Oddity>)> {
        let cases = evenly_spaced(source.cases(), LIMIT_CASES);
        let cost = 4.0 * (cases.len() * layout.channels * layout.length) as f64;
        let limits =
            context.map(cost, 0..layout.channels, |channel| Limits::fit(source, channel, &cases, classes))?;
        let mut fitted =
            Self { layout, normalize, limits: Some(limits), means: Vec::new(), divisors: Vec::new() };
        let Findings { spreads, oddities } = fitted.look_at_all(source, context)?;
        for spread in spreads {
            fitted.means.push(spread.mean);
            fitted.divisors.push(spread.divisor());
        }
        Ok((fitted, oddities))
    }

    fn look_at_all(&self, source: &dyn Source, context: &Context) -> Result<Findings> {
        let points = self.layout.channels * self.layout.length;
        let size = (TASK_POINTS / points).max(source.cases() / MAX_TASKS).max(1);
        let cost = 2.0 * (source.cases() * points) as f64;
        let mut all = self.look_at(source, 0..0)?;
        for found in context.map(cost, ranges(source.cases(), size), |cases| self.look_at(source, cases))? {
            for (total, spread) in all.spreads.iter_mut().zip(found.spreads) {
                *total = total.merge(spread);
            }
            all.oddities.extend(found.oddities);
        }
        Ok(all)
    }

    fn look_at(&self, source: &dyn Source, cases: std::ops::Range<usize>) -> Result<Findings> {
        let mut spreads = vec![Spread::default(); self.layout.channels];
        let mut oddities = Vec::new();
        let mut values = Vec::new();
        for case in cases {
            values.resize(self.own_length(source, case)?, 0.0);
            let mut oddity = None;
            for (channel, spread) in spreads.iter_mut().enumerate() {
                source.read(case, channel, 0, &mut values)?;
                let (lowest, highest) = range(&values);
                oddity =
                    oddity.or(self.oddity(case, channel, lowest)).or(self.oddity(case, channel, highest));
                self.clean(case, channel, &mut values)?;
                *spread = spread.merge(Spread::of(&values));
                if !spread.is_finite() {
                    let message = Message::new("has values too large to subtract; rescale them");
                    return Err(message.case(case).channel(channel).into());
                }
            }
            oddities.extend(oddity);
        }
        Ok(Findings { spreads, oddities })
    }

    /// What is odd about a training value, if anything.
    pub(crate) fn oddity(&self, case: usize, channel: usize, value: f64) -> Option<Oddity> {
        let limits = self.limits.as_ref()?[channel];
        let treatment = if limits.is_fill(value) {
            Treatment::TakenAsGap
        } else if !self.normalize && limits.is_outside(value) {
            Treatment::Clipped
        } else if limits.is_far_outside(value) {
            Treatment::Kept
        } else {
            return None;
        };
        Some(Oddity { case, channel, value, treatment })
    }

    /// The points of a case that are not padding.
    pub(super) fn own_length(&self, source: &dyn Source, case: usize) -> Result<usize> {
        match self.layout.lengths {
            Some(_) => without_tail(source, case),
            None => Ok(self.layout.length),
        }
    }

    /// Does all to one channel's `values` that comes before the training mean and deviation.
    fn clean(&self, case: usize, channel: usize, values: &mut [f64]) -> Result<()> {
        let Some(limits) = self.limits.as_ref().map(|limits| limits[channel]) else {
            fill(values, case, channel)?;
            if self.normalize {
                z_normalise(values);
            }
            return Ok(());
        };
        limits.blank_fill_values(values);
        fill(values, case, channel)?;
        if !self.normalize {
            limits.clip(values);
            return Ok(());
        }
        // Series that are z-normalised may each have a unit of their own, so no bound suits them all.
        let (lowest, highest) = range(values);
        if limits.is_flat() || is_rounding(lowest, highest) {
            values.fill(0.0);
        } else {
            z_normalise(values);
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
        source.read(case, channel, 0, values)?;
        self.clean(case, channel, values)?;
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
        if let Some(limits) = &self.limits {
            let values: Vec<_> = limits.iter().flat_map(|limits| limits.to_array()).collect();
            arrays.put("channel_limits", &[limits.len(), 4], &values);
        }
    }

    pub(crate) fn load(arrays: &Arrays, layout: Layout, normalize: bool) -> Result<Self> {
        let means = arrays.get("channel_means", &[layout.channels])?;
        let divisors: Vec<f64> = arrays.get("channel_divisors", &[layout.channels])?;
        if divisors.iter().any(|&divisor| divisor < f64::MIN_POSITIVE) {
            return Err(unusable("channel_divisors"));
        }
        let limits = arrays.has("channel_limits").then(|| load_limits(arrays, layout)).transpose()?;
        Ok(Self { layout, normalize, limits, means, divisors })
    }
}

fn load_limits(arrays: &Arrays, layout: Layout) -> Result<Vec<Limits>> {
    let values: Vec<f64> = arrays.get("channel_limits", &[layout.channels, 4])?;
    let limits: Option<_> = values.as_chunks().0.iter().map(|&own| Limits::from_array(own)).collect();
    limits.ok_or_else(|| unusable("channel_limits"))
}

fn z_normalise(values: &mut [f64]) {
    let spread = Spread::of(values);
    let factor = spread.divisor().recip();
    for value in values {
        *value = (*value - spread.mean) * factor;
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

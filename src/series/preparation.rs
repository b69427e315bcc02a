//! From series as given to series of unit scale.
//!
//! In order: drop padding, fill gaps, clip or else z-normalise, apply the channel's training mean and deviation,
//! bring to length. All of it is in f64, so a large offset costs no precision in the f32 result.

use std::ops::Range;

use super::extension::drift;
use super::gaps::fill;
use super::limits::Limits;
use super::oddities::{Oddity, Treatment};
use super::spread::{Spread, is_rounding, range};
use super::{Extension, Layout, Lengths, Source, without_tail};
use crate::arrays::{Arrays, unusable};
use crate::error::Message;
use crate::parallel::{evenly_spread, ranges};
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
/// The most series that the extension is chosen from.
const DRIFT_SERIES: usize = 64;

/// The fitted preparation of some transforms' input.
#[derive(Clone, PartialEq)]
pub(crate) struct Preparation {
    pub layout: Layout,
    pub normalize: bool,
    /// For each channel. A model of format 1 has none, and takes values as they come.
    limits: Option<Vec<Limits>>,
    means: Vec<f64>,
    divisors: Vec<f64>,
    pub extension: Extension,
    /// The channels that transforms see, in order.
    kept_channels: Vec<usize>,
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
        layout.check_channels(source)?;
        let cases = evenly_spread(source.cases(), LIMIT_CASES);
        let cost = 4.0 * (cases.len() * layout.channels * layout.length) as f64;
        let limits =
            context.map(cost, 0..layout.channels, |channel| Limits::fit(source, channel, &cases, classes))?;
        let mut fitted = Self {
            layout,
            normalize,
            limits: Some(limits),
            means: Vec::new(),
            divisors: Vec::new(),
            extension: Extension::Mean,
            kept_channels: (0..layout.channels).collect(),
        };
        let Findings { spreads, oddities } = fitted.look_at_all(source, context)?;
        for spread in spreads {
            fitted.means.push(spread.mean);
            fitted.divisors.push(spread.divisor());
        }
        if !layout.reshapes() {
            fitted.extension = Extension::suiting(&fitted.drifts(source)?);
        }
        Ok((fitted, oddities))
    }

    /// The drift of a few training series.
    fn drifts(&self, source: &dyn Source) -> Result<Vec<f64>> {
        let mut drifts = Vec::new();
        let mut values = Vec::new();
        let cases = evenly_spread(source.cases(), DRIFT_SERIES);
        for (&case, channel) in cases.iter().zip((0..self.layout.channels).cycle()) {
            values.resize(self.own_length(source, case)?, 0.0);
            source.read(case, channel, 0, &mut values)?;
            self.clean(case, channel, &mut values)?;
            drifts.extend(drift(&values));
        }
        Ok(drifts)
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

    fn look_at(&self, source: &dyn Source, cases: Range<usize>) -> Result<Findings> {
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

    /// Checks that it can take every case of `source`.
    ///
    /// After a fit on one length, a stray case may have another. But where several cases all have the same
    /// other length, their window size is wrong. A model of format 1 takes no other length at all.
    pub(crate) fn admit(&self, source: &dyn Source) -> Result<()> {
        self.layout.check_channels(source)?;
        let length_of = |case| source.extent(case).1;
        let is_other = |&case: &usize| self.layout.lengths.is_none() && length_of(case) != self.layout.length;
        let Some(other) = (0..source.cases()).find(is_other) else { return Ok(()) };
        let all_alike = source.cases() > 1 && (1..source.cases()).all(|case| length_of(case) == length_of(0));
        if all_alike || self.limits.is_none() {
            return Err(self.layout.wrong_length(source, other).into());
        }
        Ok(())
    }

    /// The layout that transforms see.
    pub(crate) fn prepared_layout(&self) -> Layout {
        Layout { channels: self.kept_channels.len(), ..self.layout }
    }

    /// The same preparation, showing transforms only these channels.
    pub(crate) fn keeping(&self, kept_channels: Vec<usize>) -> Self {
        Self { kept_channels, ..self.clone() }
    }

    pub(crate) fn kept_channels(&self) -> &[usize] {
        &self.kept_channels
    }

    /// Whether kernels see a series continue around a circle. So they do where series are stretches of any
    /// length from something steady: the zeros beyond an end would say only how long the stretch is.
    pub(crate) fn is_circular(&self) -> bool {
        self.layout.lengths == Some(Lengths::Own) && self.extension == Extension::Repeat
    }

    /// How far a case's wildest value lies outside the bounds that it is clipped to, in their widths.
    pub(crate) fn overshoot(&self, source: &dyn Source, case: usize, values: &mut Vec<f64>) -> Result<f64> {
        let Some(limits) = self.limits.as_ref().filter(|_| !self.normalize) else { return Ok(0.0) };
        values.resize(self.own_length(source, case)?, 0.0);
        let mut overshoot = 0.0_f64;
        for &channel in &self.kept_channels {
            source.read(case, channel, 0, values)?;
            let (lowest, highest) = range(values);
            overshoot =
                overshoot.max(limits[channel].overshoot(lowest)).max(limits[channel].overshoot(highest));
        }
        Ok(overshoot)
    }

    /// The first channel that is not flat, or else 0.
    pub(crate) fn first_varying_channel(&self) -> usize {
        self.limits.iter().flatten().position(|limits| !limits.is_flat()).unwrap_or(0)
    }

    /// The points of a case that are not padding.
    pub(crate) fn own_length(&self, source: &dyn Source, case: usize) -> Result<usize> {
        match self.layout.lengths {
            Some(_) => without_tail(source, case),
            None => Ok(source.extent(case).1),
        }
    }

    pub(crate) fn own_lengths(&self, source: &dyn Source, cases: Range<usize>) -> Result<Vec<usize>> {
        cases.map(|case| self.own_length(source, case)).collect()
    }

    /// The length that transforms see a case at.
    pub(super) fn prepared_length(&self, source: &dyn Source, case: usize) -> Result<usize> {
        if self.layout.reshapes() { Ok(self.layout.length) } else { self.own_length(source, case) }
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

    /// Writes one of the kept channels to the start of `out`, and says how many points that made. `values` is a
    /// buffer of the case's own length.
    pub(super) fn write(
        &self,
        source: &dyn Source,
        case: usize,
        kept_channel: usize,
        values: &mut [f64],
        out: &mut [f32],
    ) -> Result<usize> {
        let channel = self.kept_channels[kept_channel];
        source.read(case, channel, 0, values)?;
        self.clean(case, channel, values)?;
        let mean = self.means[channel];
        let factor = self.divisors[channel].recip();
        let scaled = |value: f64| ((value - mean) * factor) as f32;

        let stretch = values.len() < out.len() && self.layout.lengths == Some(Lengths::Resample);
        let shrink = values.len() > out.len() && self.layout.reshapes();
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
        Ok(if stretch { out.len() } else { values.len().min(out.len()) })
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("channel_means", &[self.layout.channels], &self.means);
        arrays.put("channel_divisors", &[self.layout.channels], &self.divisors);
        if let Some(limits) = &self.limits {
            let values: Vec<_> = limits.iter().flat_map(|limits| limits.to_array()).collect();
            arrays.put("channel_limits", &[limits.len(), 4], &values);
            arrays.put("repeats", &[1], &[u32::from(self.extension == Extension::Repeat)]);
            let kept: Vec<_> = self.kept_channels.iter().map(|&channel| channel as u32).collect();
            arrays.put("kept_channels", &[kept.len()], &kept);
        }
    }

    pub(crate) fn load(arrays: &Arrays, layout: Layout, normalize: bool) -> Result<Self> {
        let means = arrays.get("channel_means", &[layout.channels])?;
        let divisors: Vec<f64> = arrays.get("channel_divisors", &[layout.channels])?;
        if divisors.iter().any(|&divisor| divisor < f64::MIN_POSITIVE) {
            return Err(unusable("channel_divisors"));
        }
        let kept_channels = (0..layout.channels).collect();
        let extension = Extension::Mean;
        let mut preparation =
            Self { layout, normalize, limits: None, means, divisors, extension, kept_channels };
        if arrays.has("channel_limits") {
            preparation.limits = Some(load_limits(arrays, layout)?);
            if arrays.within("repeats", &[1], 0..2)? == [1] {
                preparation.extension = Extension::Repeat;
            }
            let count = arrays.size("kept_channels", 0)?;
            let kept = arrays.within("kept_channels", &[count], 0..layout.channels)?;
            preparation.kept_channels = kept.into_iter().map(|channel| channel as usize).collect();
        }
        Ok(preparation)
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

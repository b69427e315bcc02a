//! From series as given to series of one length and unit scale.
//!
//! In order: drop padding, fill gaps, z-normalise if asked, apply the channel's training mean and deviation,
//! bring to length. All of it is in f64, so a large offset costs no precision in the f32 result.

use super::gaps::read_filled;
use super::{Batch, Layout, Lengths, Source, without_tail};
use crate::arrays::{Arrays, unusable};
use crate::error::ensure;
use crate::parallel::ranges;
use crate::{Context, Result};

/// The most training deviations that a value may lie from the training mean. Squared distances between
/// activations of larger values can overflow f32.
const MAX_DEVIATIONS: f32 = 1e10;
/// Points that one task reads.
const TASK_POINTS: usize = 50_000;

/// Mean and deviation, kept without ever squaring a value, which would overflow or vanish at extreme units.
#[derive(Clone, Copy, Default)]
struct Spread {
    count: f64,
    mean: f64,
    deviation: f64,
}

/// Folds `values` in eight independent chains, so that the compiler can vectorise it.
fn fold(values: &[f64], start: f64, map: impl Fn(f64) -> f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut chains = [start; 8];
    for block in blocks {
        chains = std::array::from_fn(|i| join(chains[i], map(block[i])));
    }
    chains.into_iter().chain(rest.iter().map(|&value| map(value))).fold(start, &join)
}

impl Spread {
    fn of(values: &[f64]) -> Self {
        let (count, first) = (values.len() as f64, values[0]);
        let range = fold(values, 0.0, |value| (value - first).abs(), |a, b| if a > b { a } else { b });
        if range < f64::MIN_POSITIVE {
            return Self { count, mean: first, deviation: 0.0 };
        }
        let unit = range.recip();
        let shift = fold(values, 0.0, |value| (value - first) * unit, |a, b| a + b) / count;
        let squares = fold(values, 0.0, |value| ((value - first) * unit - shift).powi(2), |a, b| a + b);
        Self { count, mean: first + shift * range, deviation: (squares / count).sqrt() * range }
    }

    fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let (mine, theirs, step) = (self.count / count, other.count / count, other.mean - self.mean);
        let terms =
            [mine.sqrt() * self.deviation, theirs.sqrt() * other.deviation, (mine * theirs).sqrt() * step];
        Self { count, mean: self.mean + theirs * step, deviation: terms[0].hypot(terms[1]).hypot(terms[2]) }
    }

    /// What to divide by. Flat values are centred only.
    fn divisor(self) -> f64 {
        if self.deviation < f64::MIN_POSITIVE { 1.0 } else { self.deviation }
    }
}

/// Stretches or shrinks `values` to the length of `out` by linear interpolation, end to end.
fn resample(values: &[f64], out: &mut [f32], scaled: impl Fn(f64) -> f32) {
    let step = (values.len() - 1) as f64 / (out.len() - 1).max(1) as f64;
    for (time, out) in out.iter_mut().enumerate() {
        let position = time as f64 * step;
        let below = (position as usize).min(values.len() - 1);
        let (from, to) = (values[below], values[(below + 1).min(values.len() - 1)]);
        *out = scaled(from + (to - from) * (position - below as f64));
    }
}

/// The fitted preparation of one transform's input.
pub(crate) struct Preparation {
    pub layout: Layout,
    normalize: bool,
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
        let points = layout.channels * layout.length;
        let chunks = ranges(source.cases(), (TASK_POINTS / points).max(source.cases() / 1024).max(1));
        let mut parts = vec![vec![Spread::default(); layout.channels]; chunks.len()];
        context.run(2.0 * (source.cases() * points) as f64, chunks.zip(&mut parts), |(cases, spreads)| {
            let mut values = Vec::new();
            for case in cases {
                values.resize(fitted.length_of(source, case), 0.0);
                for (channel, spread) in spreads.iter_mut().enumerate() {
                    fitted.read(source, case, channel, &mut values)?;
                    *spread = spread.merge(Spread::of(&values));
                    ensure!(
                        spread.deviation.is_finite() && spread.mean.is_finite(),
                        "case {}, channel {channel} has values too large to subtract; rescale them",
                        source.number(case)
                    );
                }
            }
            Ok(())
        })?;
        for channel in 0..layout.channels {
            let spread = parts.iter().fold(Spread::default(), |spread, part| spread.merge(part[channel]));
            fitted.means.push(spread.mean);
            fitted.divisors.push(spread.divisor());
        }
        Ok(fitted)
    }

    fn length_of(&self, source: &dyn Source, case: usize) -> usize {
        if self.layout.lengths.is_some() { without_tail(source, case) } else { self.layout.length }
    }

    fn read(&self, source: &dyn Source, case: usize, channel: usize, values: &mut [f64]) -> Result<()> {
        read_filled(source, case, channel, values)?;
        if self.normalize {
            let spread = Spread::of(values);
            let unit = spread.divisor().recip();
            values.iter_mut().for_each(|value| *value = (*value - spread.mean) * unit);
        }
        Ok(())
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("channel_means", &[self.layout.channels], &self.means);
        arrays.put("channel_divisors", &[self.layout.channels], &self.divisors);
    }

    pub(crate) fn load(arrays: &Arrays, layout: Layout, normalize: bool) -> Result<Self> {
        let divisors: Vec<f64> = arrays.get("channel_divisors", &[layout.channels])?;
        if divisors.iter().any(|&divisor| divisor < f64::MIN_POSITIVE) {
            return Err(unusable("channel_divisors"));
        }
        Ok(Self { layout, normalize, means: arrays.get("channel_means", &[layout.channels])?, divisors })
    }
}

/// A source seen through a preparation whose layout admits it.
#[derive(Clone, Copy)]
pub(crate) struct Prepared<'a> {
    pub source: &'a dyn Source,
    pub preparation: &'a Preparation,
}

impl Prepared<'_> {
    pub(crate) fn layout(&self) -> Layout {
        self.preparation.layout
    }

    /// Prepares each (case, channel) into its slice of zeros.
    pub(crate) fn write<'a>(
        &self,
        items: impl Iterator<Item = ((usize, usize), &'a mut [f32])>,
    ) -> Result<()> {
        let Self { source, preparation } = *self;
        let (mut values, mut current) = (Vec::new(), None);
        for ((case, channel), out) in items {
            if current.replace(case) != Some(case) {
                values.resize(preparation.length_of(source, case), 0.0);
            }
            preparation.read(source, case, channel, &mut values)?;
            let (mean, unit) = (preparation.means[channel], preparation.divisors[channel].recip());
            let scaled = |value: f64| ((value - mean) * unit) as f32;
            let stretch = values.len() < out.len() && preparation.layout.lengths == Some(Lengths::Resample);
            if stretch || values.len() > out.len() {
                resample(&values, out, scaled);
            } else {
                out.iter_mut().zip(&values).for_each(|(out, &value)| *out = scaled(value));
            }
            ensure!(
                out.iter().fold(true, |near, value| near & (value.abs() <= MAX_DEVIATIONS)),
                "case {}, channel {channel} has a value over {MAX_DEVIATIONS:e} standard deviations from the \
                 training data, which would overflow the features; check its unit",
                source.number(case)
            );
        }
        Ok(())
    }

    /// The chosen cases, prepared.
    pub(crate) fn batch(&self, cases: &[usize], context: &Context) -> Result<Batch> {
        let Layout { channels, length, .. } = self.layout();
        let mut batch = Batch::zeros(cases.len(), channels, length)?;
        let mut rows: Vec<_> = batch.series_mut().collect();
        let size = (TASK_POINTS / length).max(1);
        context.run((rows.len() * length) as f64, rows.chunks_mut(size).enumerate(), |(chunk, rows)| {
            let places = (chunk * size..).map(|row| (cases[row / channels], row % channels));
            self.write(rows.iter_mut().zip(places).map(|(out, place)| (place, &mut **out)))
        })?;
        Ok(batch)
    }
}

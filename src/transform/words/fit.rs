//! Drawing the configurations, and choosing their coefficients and thresholds from a sample of windows.

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::fourier::{Basis, Circle, Window};
use super::{Configuration, FittedWords, MAX_BITS, MAX_POINTS, MIN_POINTS, Spelling};
use crate::groups::Groups;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Extension, Prepared};
use crate::simd::MAX_LANES;
use crate::transform::Examples;
use crate::{Context, Result};

/// The windows that a spelling is fitted on. They fill whole vectors.
const WINDOWS: usize = 512;
/// The most cases that those are cut from, and about the most points that the cases may hold.
const SAMPLE_CASES: usize = 256;
const SAMPLE_POINTS: usize = 1 << 20;
/// Thresholds are raised by this times (1 + their size). Many windows can have just the median's value, as in
/// series with few levels, and rounding must not decide their bit.
const CLEARANCE: f32 = 1e-4;

/// One coefficient of each sampled window.
type Values = [f32; WINDOWS];

impl FittedWords {
    pub(super) fn fit(count: usize, examples: &Examples, context: &Context) -> Result<Self> {
        let draws: Vec<_> = (0..count).map(|index| Draw::new(examples, index)).collect();
        let channels: Vec<_> = draws.iter().map(|draw| draw.channel).collect();
        let margin = draws.iter().map(|draw| draw.window.reach()).max().expect("there is a configuration");
        let cases = draw_cases(examples);
        let level = context.level();

        let mut configurations = Vec::with_capacity(count);
        for indices in Groups::by_key(&channels).iter() {
            let sample = read_channel(examples.series, &cases, channels[indices[0]], margin)?;
            let cost = (100 * WINDOWS * indices.len()) as f64;
            let fit_one = |&index: &usize| {
                let mut random = Random::new(examples.seed, Purpose::Prototypes, index);
                Ok(draws[index].fit(level, &sample, &mut random))
            };
            configurations.extend(context.map(cost, indices, fit_one)?);
        }
        Ok(Self { configurations })
    }
}

/// The examples that windows are cut from, in rising order.
fn draw_cases(examples: &Examples) -> Vec<usize> {
    let available = examples.series.source.cases();
    let wanted = (SAMPLE_POINTS / examples.series.layout().length).clamp(4, SAMPLE_CASES);
    let mut random = Random::new(examples.seed, Purpose::Columns, 0);
    let mut cases = random.distinct(wanted.min(available), available);
    cases.sort_unstable();
    cases
}

/// One channel of `cases`, at the layout's length.
fn read_channel(series: Prepared, cases: &[usize], channel: usize, margin: usize) -> Result<Batch> {
    let mut batch = Batch::zeros(cases.len(), 1, series.layout().length, margin)?;
    // Repeating a short example keeps its windows, unless all series are to be padded anyway.
    let extension = if series.layout().reshapes() { Extension::Mean } else { Extension::Repeat };
    let places = cases.iter().map(|&case| (case, channel));
    series.write(places.zip(batch.series_mut()), extension)?;
    if series.preparation.is_circular() {
        batch.make_circular();
    }
    Ok(batch)
}

/// Where a coefficient's threshold lies among its sampled values.
#[derive(Clone, Copy)]
enum Split {
    Median,
    MiddleOfRange,
}

impl Split {
    fn threshold(self, values: &mut Values) -> f32 {
        let middle = match self {
            Self::Median => *values.select_nth_unstable_by(WINDOWS / 2, f32::total_cmp).1,
            Self::MiddleOfRange => {
                let least = values.iter().copied().fold(f32::INFINITY, f32::min);
                let most = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
                least.midpoint(most)
            }
        };
        middle + CLEARANCE * (1.0 + middle.abs())
    }
}

/// The random choices of one configuration.
struct Draw {
    channel: usize,
    window: Window,
    bits: usize,
    split: Split,
}

impl Draw {
    fn new(examples: &Examples, index: usize) -> Self {
        let layout = examples.series.layout();
        let mut random = Random::new(examples.seed, Purpose::Kernel, index);
        let channel = random.below(layout.channels);
        let most_points = most_points(examples.sample.total, layout.length);
        let points = MIN_POINTS + random.below(most_points - MIN_POINTS + 1);
        let dilation = random.log_uniform((layout.length - 1) as f64 / (points - 1) as f64);
        let bits = (MAX_BITS - random.below(2)).min(points - 2);
        let split = if index.is_multiple_of(2) { Split::Median } else { Split::MiddleOfRange };
        Self { channel, window: Window { points, dilation }, bits, split }
    }

    fn fit(&self, level: Level, sample: &Batch, random: &mut Random) -> Configuration {
        let circle = Circle::new(self.window.points);
        let spellings = std::array::from_fn(|view| {
            let windows = cut_windows(sample.view(view), self.window, random);
            self.fit_spelling(level, &circle, &windows)
        });
        Configuration { channel: self.channel, window: self.window, bits: self.bits, spellings }
    }

    /// Gives a bit to each of the coefficients that vary most.
    fn fit_spelling(&self, level: Level, circle: &Circle, windows: &[Values]) -> Spelling {
        let mut numbers: Vec<_> = (0..self.window.points as u32).collect();
        let mut values = vec![[0.0; WINDOWS]; numbers.len()];
        for (numbers, values) in numbers.chunks(MAX_BITS).zip(values.chunks_mut(MAX_BITS)) {
            let basis = circle.basis(numbers);
            dispatch!(level, simd => write_coefficients(simd, &basis, windows, values));
        }

        let variances: Vec<_> = values.iter().map(variance).collect();
        numbers.sort_by(|&a, &b| variances[b as usize].total_cmp(&variances[a as usize]));
        numbers.truncate(self.bits);
        let mut thresholds = [0.0; MAX_BITS];
        for (threshold, &number) in thresholds.iter_mut().zip(&numbers) {
            *threshold = self.split.threshold(&mut values[number as usize]);
        }
        Spelling { basis: circle.basis(&numbers), thresholds }
    }
}

/// The most points in a window. Larger training sets can learn from longer ones.
fn most_points(cases: usize, length: usize) -> usize {
    let most = match (cases, length) {
        (..250, _) => 24,
        (_, ..100) => 44,
        _ => MAX_POINTS,
    };
    most.min(length).max(MIN_POINTS)
}

/// Windows at random places, as (point, window). The cases take turns.
fn cut_windows(sample: &Batch, window: Window, random: &mut Random) -> Vec<Values> {
    let mut inputs = Vec::with_capacity(WINDOWS);
    for case in (0..sample.cases).cycle().take(WINDOWS) {
        let start = random.below(sample.length);
        inputs.push(&window.input(sample, case, 0)[start..]);
    }
    // Rows are filled one at a time, as a column's values would all compete for one set of the cache.
    let mut windows = vec![[0.0; WINDOWS]; window.points];
    for (point, values) in windows.iter_mut().enumerate() {
        for (value, input) in values.iter_mut().zip(&inputs) {
            *value = input[point * window.dilation];
        }
    }
    windows
}

#[inline(always)]
fn write_coefficients<S: Simd>(simd: S, basis: &Basis, windows: &[Values], out: &mut [Values]) {
    let lanes = S::f32s::LEN;
    for first in (0..WINDOWS).step_by(lanes) {
        // The points of a window lie a row apart, which is a dilation.
        let spectrum = basis.apply(simd, &windows.as_flattened()[first..], WINDOWS);
        let factor = S::f32s::splat(simd, 1.0) / spectrum.deviation;
        for (coefficient, values) in spectrum.coefficients.into_iter().zip(&mut *out) {
            (coefficient * factor).store_slice(&mut values[first..][..lanes]);
        }
    }
}

fn variance(values: &Values) -> f32 {
    let centre = mean_of(values, |value| value);
    mean_of(values, |value| (value - centre) * (value - centre))
}

/// The mean of `term` over the values. Separate running sums let the compiler vectorise it.
fn mean_of(values: &Values, term: impl Fn(f32) -> f32) -> f32 {
    let mut sums = [0.0; MAX_LANES];
    for block in values.as_chunks::<MAX_LANES>().0 {
        for (sum, &value) in sums.iter_mut().zip(block) {
            *sum += term(value);
        }
    }
    sums.iter().sum::<f32>() / WINDOWS as f32
}

//! Fitting the shapelets: each is cut from a blend, and takes its threshold from one example.

use std::ops::Range;

use fearless_simd::{Simd, dispatch, prelude::*};

use super::lanes::{Comparison, Lanes};
use super::select::quantiles;
use super::windows::{Window, Windows};
use super::{FittedShapelets, GROUP, MAX_CHANNELS, Points, Reading, TAPS};
use crate::kernel::Channels;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Extension, Prepared};
use crate::transform::Examples;
use crate::transform::blends::{Blend, blends};
use crate::transform::origins::Origins;
use crate::{Context, Result};

/// The chance that a group is z-normalised.
const NORMALIZED_SHARE: f64 = 0.8;
/// A threshold is one of these quantiles of the squared distances in an example.
const QUANTILES: Range<f64> = 0.05..0.1;
/// The relative error of a squared distance. A threshold is lowered by it, so that windows which tie with the
/// quantile, as flat ones may, are not counted by the luck of rounding.
const ROUNDING: f32 = 2e-6;

impl FittedShapelets {
    pub(super) fn fit(count: usize, examples: &Examples, context: &Context) -> Result<Self> {
        let blends = blends(examples, context)?;
        let draws = Draws::new(count.div_ceil(GROUP), blends.len(), examples);
        let cuts = draws.cut(&blends, examples.series, context)?;

        let level = context.level();
        let cost = 30.0 * (cuts.len() * examples.series.layout().length) as f64;
        let groups = context.map(cost, draws.groups.iter().enumerate(), |(index, group)| {
            let example = one_case(examples.series, group.example, draws.channels.of(index))?;
            let cuts = &cuts[draws.channels.channel_kernels(index..index + 1)];
            Ok(dispatch!(level, simd => group.fit(simd, cuts, &example)))
        })?;

        let mut lanes = Vec::with_capacity(cuts.len());
        let mut thresholds = Vec::with_capacity(groups.len());
        for group in groups {
            lanes.extend(group.lanes);
            thresholds.push(group.thresholds);
        }
        let readings = draws.groups.iter().map(|group| group.reading).collect();
        let origins = Origins::new(&blends, examples.sample.numbers);
        let blends = draws.shapelets().take(count).map(|shapelet| shapelet.blend as u32).collect();
        Ok(Self { count, readings, channels: draws.channels, lanes, thresholds, blends, origins })
    }
}

/// Every random choice of a fit.
struct Draws {
    groups: Vec<GroupDraw>,
    channels: Channels,
}

struct GroupDraw {
    reading: Reading,
    /// The example that gives the thresholds.
    example: usize,
    shapelets: [ShapeletDraw; GROUP],
}

struct ShapeletDraw {
    blend: usize,
    /// Where in the blend it starts.
    place: usize,
    /// The quantile that is its threshold.
    quantile: f64,
}

impl Draws {
    fn new(group_count: usize, blend_count: usize, examples: &Examples) -> Self {
        let layout = examples.series.layout();
        let mut random = Random::new(examples.seed, Purpose::Kernel, 0);
        let mut channels = Channels::default();
        let mut groups = Vec::with_capacity(group_count);
        for _ in 0..group_count {
            channels.draw(&mut random, layout.channels, MAX_CHANNELS);
            let dilation = random.log_uniform((layout.length - 1) as f64 / (TAPS - 1) as f64);
            let reading = Reading { dilation, normalized: random.uniform() < NORMALIZED_SHARE };
            let example = random.below(examples.series.source.cases());
            let shapelets = std::array::from_fn(|_| ShapeletDraw {
                blend: random.below(blend_count),
                place: random.below(reading.places(layout.length)),
                quantile: QUANTILES.start + (QUANTILES.end - QUANTILES.start) * random.uniform(),
            });
            groups.push(GroupDraw { reading, example, shapelets });
        }
        groups.sort_by_key(|group| group.reading);
        Self { groups, channels }
    }

    /// Every shapelet in order.
    fn shapelets(&self) -> impl Iterator<Item = &ShapeletDraw> {
        self.groups.iter().flat_map(|group| &group.shapelets)
    }

    /// The points for each channel of each group, before any normalising. It holds one blend at a time.
    fn cut(&self, blends: &[Blend], series: Prepared, context: &Context) -> Result<Vec<Points>> {
        let mut by_blend = vec![Vec::new(); blends.len()];
        for (number, shapelet) in self.shapelets().enumerate() {
            by_blend[shapelet.blend].push(number);
        }

        let layout = series.layout();
        let mut cuts = vec![[[0.0; GROUP]; TAPS]; self.channels.total()];
        for (blend, numbers) in blends.iter().zip(by_blend) {
            if numbers.is_empty() {
                continue;
            }
            // The margin extends a series that is shorter than a shapelet.
            let mut blended = Batch::zeros(1, layout.channels, layout.length, TAPS)?;
            blend.add_to(&mut blended.series_mut().collect::<Vec<_>>(), series, context)?;
            if series.preparation.is_circular() {
                blended.make_circular();
            }
            for number in numbers {
                self.cut_one(number, &blended, &mut cuts);
            }
            context.poll()?;
        }
        Ok(cuts)
    }

    fn cut_one(&self, number: usize, blended: &Batch, cuts: &mut [Points]) {
        let index = number / GROUP;
        let lane = number % GROUP;
        let group = &self.groups[index];
        let start = blended.margin + group.shapelets[lane].place;
        let cuts = &mut cuts[self.channels.channel_kernels(index..index + 1)];
        for (points, &channel) in cuts.iter_mut().zip(self.channels.of(index)) {
            let window = &blended.padded(0, channel as usize)[start..];
            for (tap, row) in points.iter_mut().enumerate() {
                row[lane] = window[tap * group.reading.dilation];
            }
        }
    }
}

/// Some channels of one case, at the layout's length.
fn one_case(series: Prepared, case: usize, channels: &[u32]) -> Result<Batch> {
    let layout = series.layout();
    let mut batch = Batch::zeros(1, channels.len(), layout.length, 0)?;
    // Repeating a short case keeps its quantiles, unless all series are to be padded anyway.
    let extension = if layout.reshapes() { Extension::Mean } else { Extension::Repeat };
    let items = channels.iter().map(|&channel| (case, channel as usize));
    series.write(items.zip(batch.series_mut()), extension)?;
    if series.preparation.is_circular() {
        batch.make_circular();
    }
    Ok(batch)
}

struct FittedGroup {
    lanes: Vec<Lanes>,
    thresholds: [f32; GROUP],
}

impl GroupDraw {
    /// `cuts` and `example` have just the group's channels.
    #[inline(always)]
    fn fit<S: Simd>(&self, simd: S, cuts: &[Points], example: &Batch) -> FittedGroup {
        let mut lanes = Vec::with_capacity(cuts.len());
        for cut in cuts {
            let mut points = *cut;
            if self.reading.normalized {
                normalize(simd, &mut points);
            }
            lanes.push(Lanes::new(&points));
        }
        let thresholds = self.thresholds(simd, &lanes, example);
        FittedGroup { lanes, thresholds }
    }

    #[inline(always)]
    fn thresholds<S: Simd>(&self, simd: S, lanes: &[Lanes], example: &Batch) -> [f32; GROUP] {
        let mut windows = Vec::new();
        windows.resize_with(lanes.len(), Windows::default);
        for (channel, windows) in windows.iter_mut().enumerate() {
            windows.read(simd, example.series(0, channel), example.circular, self.reading);
        }

        let places = self.reading.places(example.length);
        let comparison = Comparison { reading: self.reading, places, lanes, windows: &windows };
        let mut distances = Vec::new();
        comparison.write_distances(simd, &mut distances, |_| ());
        let wanted = self.shapelets.each_ref().map(|shapelet| shapelet.quantile);
        let found = quantiles(simd, &distances[..places], &wanted);
        *(found - (found + comparison.energies(simd)) * ROUNDING)
    }
}

/// Z-normalises each shapelet of a group.
#[inline(always)]
fn normalize<S: Simd>(simd: S, points: &mut Points) {
    for first in (0..GROUP).step_by(S::f32s::LEN) {
        let mut shapelets = Window::load(simd, &points.as_flattened()[first..], GROUP);
        shapelets.normalize(simd);
        for (row, point) in points.iter_mut().zip(shapelets.centred) {
            point.store_slice(&mut row[first..][..S::f32s::LEN]);
        }
    }
}

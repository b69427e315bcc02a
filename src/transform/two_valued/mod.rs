//! What MiniRocket and MultiRocket share: 84 kernels with three taps of 2 and six of -1, at fixed dilations,
//! with biases drawn from the training activations. They differ in their views and in how they pool.
//!
//! Kernels are kept with the even-numbered ones first, since at each dilation those are all padded or all
//! not. A part is one dilation of one view, and its columns are (bias, statistic, kernel).

mod activator;

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

pub(super) use self::activator::Activator;
use super::quantile::{locate, sort};
use super::{Examples, Fitted, Job, MAX_KERNELS};
use crate::arrays::{Arrays, unusable};
use crate::error::in_range;
use crate::kernel::Channels;
use crate::parallel::ranges;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Layout};
use crate::{Context, Result};

pub(super) const KERNELS: usize = 84;
const HALF: usize = KERNELS / 2;
/// Kernels whose examples a fit holds at once.
const FIT_KERNELS: usize = 14;
const MAX_DILATIONS: usize = 32;
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// How activations become features.
pub(super) trait Pooling: Send + Sync + 'static {
    /// 1 for the series alone, or 2 with its difference.
    const VIEWS: usize;
    /// Features for each bias.
    const STATISTICS: usize;

    /// Writes the features of `kernels`, which fit in one vector, from activations of `points` points. `out`
    /// has a row for each bias and statistic. Columns after `kernels` are still free, and may be overwritten.
    fn pool<S: Simd>(
        simd: S,
        activator: &mut Activator<S>,
        kernels: Range<usize>,
        points: usize,
        biases: &[[f32; KERNELS]],
        out: &mut [[f32; KERNELS]],
    );
}

/// One dilation of one view.
struct Part {
    view: usize,
    dilation: usize,
    /// The dilation's index within its view.
    rank: usize,
    /// Its rows in the table of biases.
    biases: Range<usize>,
}

fn view_length(view: usize, length: usize) -> usize {
    if view == 0 { length } else { Batch::difference_length(length) }
}

/// The distinct dilations for a length, each with its share of a kernel's `biases` biases.
fn dilations(length: usize, biases: usize) -> Vec<(usize, usize)> {
    let (steps, widest) = (biases.min(MAX_DILATIONS), ((length - 1) as f64 / 8.0).max(1.0));
    let dilation = |step| (widest.powf(step as f64 / (steps - 1).max(1) as f64) + 1e-9) as usize;
    let all: Vec<_> = (0..steps).map(dilation).collect();
    let mut shares: Vec<_> =
        all.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() * biases / steps)).collect();
    let left = biases - shares.iter().map(|share| share.1).sum::<usize>();
    shares[..left].iter_mut().for_each(|share| share.1 += 1);
    shares
}

pub(super) struct TwoValued<P> {
    parts: Vec<Part>,
    /// For each part, for each kernel.
    channels: Channels,
    biases: Vec<[f32; KERNELS]>,
    pooling: PhantomData<P>,
}

impl<P: Pooling> TwoValued<P> {
    pub(super) fn check(n_kernels: usize) -> Result<()> {
        in_range("n_kernels", n_kernels, KERNELS..=MAX_KERNELS)
    }

    pub(super) fn features(n_kernels: usize) -> usize {
        n_kernels / KERNELS * KERNELS * P::VIEWS * P::STATISTICS
    }

    /// A fit's examples with their margins, differences and sums, or a transform's sum for each channel.
    pub(super) fn task_vectors(layout: Layout) -> usize {
        2 + (2 * P::VIEWS + 1) * layout.channels.min(5) + layout.channels.min(9 * KERNELS) / 16
    }

    fn parts_from(table: impl Iterator<Item = [usize; 3]>) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for [view, dilation, biases] in table {
            let first = parts.last().map_or(0, |last| last.biases.end);
            let rank = parts.last().filter(|last| last.view == view).map_or(0, |last| last.rank + 1);
            parts.push(Part { view, dilation, rank, biases: first..first + biases });
        }
        parts
    }

    pub(super) fn fit(n_kernels: usize, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        let (layout, count, level) = (examples.series.layout(), n_kernels / KERNELS, context.level());
        let table = |view| {
            dilations(view_length(view, layout.length), count)
                .into_iter()
                .map(move |found| [view, found.0, found.1])
        };
        let parts = Self::parts_from((0..P::VIEWS).flat_map(table));
        let (mut channels, mut cases) = (Channels::default(), Vec::new());
        for kernel in 0..parts.len() * KERNELS {
            let mut random = Random::new(examples.seed, Purpose::Kernel, kernel);
            channels.draw(&mut random, layout.channels, 9);
            cases.push(random.below(examples.series.source.cases()));
        }
        let mut biases = vec![[0.0; KERNELS]; P::VIEWS * count];
        let mut rest = &mut biases[..];
        let tasks: Vec<_> = parts
            .iter()
            .map(|part| (part, rest.split_off_mut(..part.biases.len()).unwrap_or_default()))
            .collect();
        let cost = 5.0 * (channels.total() * layout.length) as f64;
        context.run(cost, (0..).step_by(KERNELS).zip(tasks), |(base, (part, biases))| {
            for kernels in ranges(KERNELS, FIT_KERNELS) {
                // Each kernel's example, in just the channels that it reads, as the channels of one case.
                let (mut places, mut rows) = (Vec::new(), vec![Vec::new(); KERNELS]);
                for kernel in kernels.clone() {
                    for &channel in channels.of(base + kernel) {
                        rows[kernel].push(places.len() as u32);
                        places.push((cases[base + kernel], channel as usize));
                    }
                }
                let mut batch = Batch::zeros(1, places.len(), layout.length)?;
                examples.series.write(places.into_iter().zip(batch.series_mut()))?;
                let (batch, first) = (batch.view(part.view), KERNELS * (part.biases.start % count));
                let reads: Vec<_> = rows.iter().map(Vec::as_slice).collect();
                dispatch!(level, simd => {
                    let activator = Activator::new(simd, batch, part.dilation, &reads);
                    quantiles(activator, batch.length, kernels, first, biases);
                });
            }
            Ok(())
        })?;
        Ok(Box::new(Self { parts, channels, biases, pooling: PhantomData }))
    }

    pub(super) fn load(arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let count = arrays.size("dilations", 0)?;
        let views = arrays.within("views", &[count], 0..P::VIEWS)?;
        let dilations = arrays.within("dilations", &[count], 1..layout.length + 1)?;
        let counts = arrays.within("bias_counts", &[count], 1..MAX_KERNELS)?;
        let parts =
            Self::parts_from((0..count).map(|i| [views[i], dilations[i], counts[i]].map(|n| n as usize)));
        if parts.iter().any(|part| 4 * part.dilation > Batch::reach(view_length(part.view, layout.length))) {
            return Err(unusable("dilations"));
        }
        let biases =
            arrays.get::<f32>("biases", &[parts[count - 1].biases.end, KERNELS])?.as_chunks().0.to_vec();
        let channels = Channels::load(arrays, count * KERNELS, layout)?;
        Ok(Box::new(Self { parts, channels, biases, pooling: PhantomData }))
    }

    #[inline(always)]
    fn pool_cases<S: Simd>(&self, simd: S, mut job: Job) {
        let (part, first) = (&self.parts[job.part], job.part * KERNELS);
        let reads: Vec<_> = (first..first + KERNELS).map(|kernel| self.channels.of(kernel)).collect();
        let batch = job.batch.view(part.view);
        let mut activator = Activator::new(simd, batch, part.dilation, &reads);
        let (length, reach, biases) = (batch.length, 4 * part.dilation, &self.biases[part.biases.clone()]);
        for case in job.cases.clone() {
            let out = job.row(case).as_chunks_mut().0;
            for half in 0..2 {
                let padded = (half + part.rank) % 2 == 0 || 2 * reach >= length;
                let times = if padded { 0..length } else { reach..length - reach };
                activator.start(case, times.clone());
                for lanes in ranges(HALF, S::f32s::LEN) {
                    let kernels = half * HALF + lanes.start..half * HALF + lanes.end;
                    P::pool(simd, &mut activator, kernels, times.len(), biases, out);
                }
            }
        }
    }
}

/// Sets `biases` to golden-ratio quantiles of each kernel's activation, numbered on from `first`.
#[inline(always)]
fn quantiles<S: Simd>(
    mut activator: Activator<S>,
    length: usize,
    kernels: Range<usize>,
    first: usize,
    biases: &mut [[f32; KERNELS]],
) {
    let count = biases.len();
    activator.start(0, 0..length);
    for lanes in ranges(kernels.len(), S::f32s::LEN) {
        let kernels = kernels.start + lanes.start..kernels.start + lanes.end;
        let sorted = activator.by_lane(kernels.clone(), length);
        sort::<S>(sorted);
        for (lane, kernel) in kernels.enumerate() {
            let first = first + (kernel % HALF * 2 + kernel / HALF) * count;
            for (feature, row) in (first + 1..).zip(biases.iter_mut()) {
                let (below, above, share) = locate((feature as f64 * GOLDEN_RATIO).fract(), length);
                row[kernel] = sorted[below][lane] + (sorted[above][lane] - sorted[below][lane]) * share;
            }
        }
    }
}

impl<P: Pooling> Fitted for TwoValued<P> {
    fn parts(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.biases.len() * P::STATISTICS * KERNELS).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        ((8 * self.channels.total() + self.biases.len() * P::STATISTICS * KERNELS) * layout.length) as f64
            * 0.012
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.pool_cases(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        let column =
            |field: fn(&Part) -> usize| self.parts.iter().map(|part| field(part) as u32).collect::<Vec<_>>();
        arrays.put("views", &[self.parts.len()], &column(|part| part.view));
        arrays.put("dilations", &[self.parts.len()], &column(|part| part.dilation));
        arrays.put("bias_counts", &[self.parts.len()], &column(|part| part.biases.len()));
        arrays.put("biases", &[self.biases.len(), KERNELS], self.biases.as_flattened());
        self.channels.save(arrays);
    }
}

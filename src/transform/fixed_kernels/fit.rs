//! Fitting the fixed kernels: each draws its channels and one example, whose activation gives its biases.

use std::f64::consts::GOLDEN_RATIO;
use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::kernels::number_at;
use super::{Activator, Bank, KernelSet, MAX_CHANNELS, Part, Parts};
use crate::kernel::Channels;
use crate::parallel::ranges;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Extension, Prepared};
use crate::simd::MAX_LANES;
use crate::transform::Examples;
use crate::transform::quantile::{locate, sort};
use crate::{Context, Result};

/// Kernels whose examples a task holds at once. They fill whole vectors.
const HELD_KERNELS: usize = MAX_LANES;

impl<K: KernelSet> Bank<K> {
    /// Fits `kernel_biases` biases for each kernel in each view.
    pub(crate) fn fit(
        views: usize,
        kernel_biases: usize,
        examples: &Examples,
        context: &Context,
    ) -> Result<Self> {
        let layout = examples.series.layout();
        let parts = Parts::new(K::TAPS, views, layout.length, kernel_biases);
        let draws = Draws::new(parts.all().len() * K::COUNT, examples);

        let mut biases = vec![0.0; parts.bias_rows() * K::COUNT];
        let mut rest = &mut biases[..];
        let mut tasks = Vec::with_capacity(parts.all().len());
        for (index, part) in parts.all().iter().enumerate() {
            let count = part.biases.len() * K::COUNT;
            let biases = rest.split_off_mut(..count).expect("the table has every part's rows");
            // Each view numbers its quantiles from the start.
            let earlier_quantiles = K::COUNT * (part.biases.start % kernel_biases);
            tasks.push(Task { part, first_kernel: index * K::COUNT, earlier_quantiles, biases });
        }

        let level = context.level();
        let cost = 5.0 * (draws.channels.total() * layout.length) as f64;
        context.run(cost, tasks, |mut task| task.run::<K>(level, &draws, examples.series))?;
        Ok(Self { parts, channels: draws.channels, biases, kernels: PhantomData })
    }
}

/// What each kernel of each part draws.
struct Draws {
    channels: Channels,
    /// Its example.
    cases: Vec<usize>,
}

impl Draws {
    fn new(kernels: usize, examples: &Examples) -> Self {
        let layout = examples.series.layout();
        let mut channels = Channels::default();
        let mut cases = Vec::with_capacity(kernels);
        for kernel in 0..kernels {
            let mut random = Random::new(examples.seed, Purpose::Kernel, kernel);
            channels.draw(&mut random, layout.channels, MAX_CHANNELS);
            cases.push(random.below(examples.series.source.cases()));
        }
        Self { channels, cases }
    }
}

/// Finding the biases of one part.
struct Task<'a> {
    part: &'a Part,
    /// Where its kernels start in the [`Draws`].
    first_kernel: usize,
    /// How many quantiles the earlier parts of its view take.
    earlier_quantiles: usize,
    biases: &'a mut [f32],
}

impl Task<'_> {
    fn run<K: KernelSet>(&mut self, level: Level, draws: &Draws, series: Prepared) -> Result<()> {
        for kernels in ranges(K::COUNT, HELD_KERNELS) {
            // Each kernel's example, in just the channels that it reads, as the channels of one case.
            let mut places = Vec::new();
            let mut reads = vec![Vec::new(); K::COUNT];
            for kernel in kernels.clone() {
                let case = draws.cases[self.first_kernel + kernel];
                for &channel in draws.channels.of(self.first_kernel + kernel) {
                    reads[kernel].push(places.len() as u32);
                    places.push((case, channel as usize));
                }
            }
            let mut batch = Batch::zeros(1, places.len(), series.layout().length, self.part.reach())?;
            // Repeating a short example keeps its quantiles, unless all series are to be padded anyway.
            let extension = if series.layout().reshapes() { Extension::Mean } else { Extension::Repeat };
            series.write(places.into_iter().zip(batch.series_mut()), extension)?;
            if series.preparation.is_circular() {
                batch.make_circular();
            }

            let view = batch.view(self.part.view);
            let reads: Vec<_> = reads.iter().map(Vec::as_slice).collect();
            dispatch!(level, simd => self.set_biases::<_, K>(simd, view, &reads, kernels));
        }
        Ok(())
    }

    /// Sets the biases of `kernels` to quantiles of their activations. Quantile number n is at the fractional
    /// value of n x the golden ratio, which spreads any run of them evenly.
    #[inline(always)]
    fn set_biases<S: Simd, K: KernelSet>(
        &mut self,
        simd: S,
        example: &Batch,
        reads: &[&[u32]],
        kernels: Range<usize>,
    ) {
        let lanes = S::f32s::LEN;
        let mut activator = Activator::<S, K>::new(simd, example, self.part, reads);
        activator.start(0, 0..example.length);
        for first in kernels.clone().step_by(lanes) {
            let in_lanes = first..kernels.end.min(first + lanes);
            let sorted = activator.by_lane(in_lanes.clone(), example.length);
            sort::<S>(sorted);
            for (lane, kernel) in in_lanes.enumerate() {
                let earlier = self.earlier_quantiles + number_at(kernel, K::COUNT) * self.part.biases.len();
                for (number, row) in (earlier + 1..).zip(self.biases.chunks_exact_mut(K::COUNT)) {
                    let position = locate((number as f64 * GOLDEN_RATIO).fract(), example.length);
                    let below = sorted[position.below][lane];
                    let above = sorted[position.above][lane];
                    row[kernel] = below + (above - below) * position.fraction;
                }
            }
        }
    }
}

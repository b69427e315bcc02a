//! SPROCKET (arXiv:2512.08246, algorithm 2): distances to prototypes, in the space of each random kernel.
//!
//! The lanes hold different units (a kernel on one channel), so one series runs nearly as fast as a batch.
//! No activation is stored: a job convolves its prototypes once for its tile of cases, which costs little
//! beside their distances and keeps a model as small as its training series.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use ndarray::ArrayViewMut2;
use serde::{Deserialize, Serialize};

use super::prototypes::{Prototypes, Selection};
use super::{Examples, Fitted, Job, MAX_KERNELS, Method, ScalingKind, Settings, share_of};
use crate::arrays::Arrays;
use crate::distance::{Metric, Walker, Window, euclidean};
use crate::error::{ensure, in_range};
use crate::kernel::{Kernel, Kernels, Taps, convolve};
use crate::parallel::ranges;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Layout, Source};
use crate::simd::{MAX_LANES, last_lanes, transpose};
use crate::{Context, Result};

/// An activation whose deviation is below this is rounding noise, and is not scaled up.
const FLAT: f32 = 1e-3;
/// Prototypes whose activations a job holds at once.
const PROTOTYPE_BLOCK: usize = 12;

/// Settings of the SPROCKET transform. It gives `n_kernels` x `n_prototypes` features, kernel by kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sprocket {
    /// The number of kernels; 512 by default.
    pub n_kernels: usize,
    /// The distance between activations; MSM by default.
    pub distance: Metric,
    /// Several distances, each with its number of kernels. Unless empty, it replaces the two fields above.
    pub mix: Vec<(Metric, usize)>,
    /// The band of the elastic distances; [`Window::Sqrt`] by default.
    pub window: Window,
    /// Prototypes for each kernel, at most one for each training case. `None` is ceil(log4(cases)).
    pub n_prototypes: Option<usize>,
    /// How the prototypes are chosen.
    pub selection: Selection,
    /// Each kernel is scaled so that its prototypes' activations have this standard deviation on average,
    /// and a distance's constants then mean the same for all. It is 3 by default; `None` does not scale.
    pub activation_std: Option<f64>,
}

impl Default for Sprocket {
    fn default() -> Self {
        Self {
            n_kernels: 512,
            distance: Metric::default(),
            mix: Vec::new(),
            window: Window::Sqrt,
            n_prototypes: None,
            selection: Selection::Random,
            activation_std: Some(3.0),
        }
    }
}

impl Sprocket {
    fn distances(&self) -> Vec<(Metric, usize)> {
        if self.mix.is_empty() { vec![(self.distance, self.n_kernels)] } else { self.mix.clone() }
    }

    fn kernel_count(&self) -> usize {
        self.distances().iter().fold(0, |sum, distance| sum.saturating_add(distance.1))
    }

    fn prototype_count(&self, cases: usize) -> usize {
        let log4 = cases.next_power_of_two().ilog2().div_ceil(2) as usize;
        self.n_prototypes.unwrap_or(log4).clamp(1, cases)
    }

    fn assemble(&self, kernels: Kernels, prototypes: Prototypes, layout: Layout) -> FittedSprocket {
        // With several channels the units do not fill whole vectors, so a longer part wastes fewer lanes.
        let size = if layout.channels == 1 || layout.length > 5_000 { MAX_LANES } else { 4 * MAX_LANES };
        let (mut parts, mut first) = (Vec::new(), 0);
        for (metric, count) in self.distances() {
            parts.extend(ranges(count, size).map(|part| (metric, first + part.start..first + part.end)));
            first += count;
        }
        FittedSprocket { kernels, prototypes, parts, window: self.window }
    }

    /// The transform with these prototypes: `chosen[kernel]` indexes the examples. The kernels take their
    /// scale from them, unless other cases are given to `scale_by`.
    pub(super) fn with_prototypes(
        &self,
        chosen: &[Vec<usize>],
        scale_by: Option<&[Vec<usize>]>,
        examples: &Examples,
        context: &Context,
    ) -> Result<Box<dyn Fitted>> {
        let (layout, mut kernels) = (examples.series.layout(), Kernels::default());
        (0..chosen.len())
            .for_each(|k| kernels.draw(&mut Random::new(examples.seed, Purpose::Kernel, k), layout));
        let prototypes = Prototypes::new(chosen, examples.series, context)?;
        if let Some(target) = self.activation_std {
            let others =
                scale_by.map(|chosen| Prototypes::new(chosen, examples.series, context)).transpose()?;
            let prototypes = others.as_ref().unwrap_or(&prototypes);
            let (level, mut deviations) = (context.level(), vec![0.0; kernels.len()]);
            let cost = (kernels.channels.total() * prototypes.count * layout.length) as f64 / 2.0;
            context.run(cost, deviations.iter_mut().enumerate(), |(k, deviation)| {
                *deviation = dispatch!(level, simd => mean_deviation(simd, kernels.get(k), prototypes, k));
                Ok(())
            })?;
            for (k, deviation) in deviations.into_iter().enumerate().filter(|found| found.1 >= FLAT) {
                kernels.scale(k, target as f32 / deviation);
            }
        }
        Ok(Box::new(self.assemble(kernels, prototypes, layout)))
    }
}

impl Settings for Sprocket {
    fn check(&self) -> Result<()> {
        for (metric, count) in self.distances() {
            metric.check()?;
            in_range("n_kernels", count, 1..=MAX_KERNELS)?;
        }
        in_range("n_kernels", self.kernel_count(), 1..=MAX_KERNELS)?;
        in_range("n_prototypes", self.n_prototypes.unwrap_or(1), 1..=1_000_000)?;
        in_range("activation_std", self.activation_std.unwrap_or(1.0), 1e-6..=1e6)?;
        self.window.check()
    }

    fn features(&self, _: Layout, cases: usize) -> usize {
        self.kernel_count() * self.prototype_count(cases)
    }

    fn kept_bytes(&self, layout: Layout, cases: usize) -> f64 {
        self.features(layout, cases).min(cases) as f64 * Batch::case_bytes(layout)
    }

    fn shrunk(&self, share: f64) -> Method {
        let mix = self.mix.iter().map(|&(metric, count)| (metric, share_of(count, share, 1))).collect();
        Self { n_kernels: share_of(self.n_kernels, share, 8), mix, ..self.clone() }.into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        ensure!(
            self.selection != Selection::Stratified || examples.classes.is_some(),
            "selection=\"stratified\" needs class labels; pass them to fit, or choose another selection"
        );
        let count = self.prototype_count(examples.total).min(examples.series.source.cases());
        let chosen = self.selection.choose(self, self.kernel_count(), count, examples, context)?;
        self.with_prototypes(&chosen, None, examples, context)
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let kernels = Kernels::load(arrays, self.kernel_count(), layout)?;
        let prototypes = Prototypes::load(arrays, kernels.len(), layout)?;
        Ok(Box::new(self.assemble(kernels, prototypes, layout)))
    }

    fn scaling(&self, regression: bool) -> ScalingKind {
        if regression { ScalingKind::Standard } else { ScalingKind::Relative }
    }
}

/// The centred, zero-padded activation of one of a kernel's channels.
#[inline(always)]
fn activate<S: Simd>(simd: S, kernel: Kernel, slot: usize, batch: &Batch, case: usize, out: &mut [S::f32s]) {
    let values = &batch.padded(case, kernel.channels[slot] as usize)[batch.margin - kernel.reach()..];
    convolve(simd, Taps { values, weights: kernel.weights(slot), step: kernel.dilation }, false, out);
}

/// The standard deviation over time of a kernel's activations, averaged over its prototypes and channels.
#[inline(always)]
fn mean_deviation<S: Simd>(simd: S, kernel: Kernel, prototypes: &Prototypes, index: usize) -> f32 {
    let (length, zero) = (prototypes.series.length, S::f32s::splat(simd, 0.0));
    let mut activation = vec![zero; length.div_ceil(S::f32s::LEN)];
    let (last, in_last) = (activation.len() - 1, last_lanes(simd, length));
    let mut deviations = 0.0;
    for prototype in 0..prototypes.count {
        for slot in 0..kernel.channels.len() {
            activate(
                simd,
                kernel,
                slot,
                &prototypes.series,
                prototypes.row(index, prototype),
                &mut activation,
            );
            activation[last] = in_last.select(activation[last], zero);
            // The weights sum to zero, so the mean is small and subtracting its square loses nothing.
            let (mut sum, mut squares) = (zero, zero);
            for &values in &activation {
                (sum, squares) = (sum + values, values.mul_add(values, squares));
            }
            let mean = sum.reduce_sum() / length as f32;
            deviations += (squares.reduce_sum() / length as f32 - mean * mean).max(0.0).sqrt();
        }
    }
    deviations / (prototypes.count * kernel.channels.len()) as f32
}

struct FittedSprocket {
    kernels: Kernels,
    prototypes: Prototypes,
    parts: Vec<(Metric, Range<usize>)>,
    window: Window,
}

impl FittedSprocket {
    /// The activations of `units`, one in each lane, each on the case that `case_of` gives for its kernel.
    #[inline(always)]
    fn activations<S: Simd>(
        &self,
        simd: S,
        units: &[(usize, usize)],
        batch: &Batch,
        case_of: impl Fn(usize) -> usize,
        scratch: &mut [S::f32s],
        out: &mut [S::f32s],
    ) {
        for (&(kernel, slot), row) in units.iter().zip(scratch.chunks_exact_mut(out.len() / S::f32s::LEN)) {
            activate(simd, self.kernels.get(kernel), slot, batch, case_of(kernel), row);
        }
        transpose(scratch, out);
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, mut job: Job) {
        let (metric, kernels) = self.parts[job.part].clone();
        let (length, count, elastic) = (job.batch.length, self.prototypes.count, metric != Metric::Euclidean);
        let slots = |kernel| (0..self.kernels.get(kernel).channels.len()).map(move |slot| (kernel, slot));
        let units: Vec<_> = kernels.clone().flat_map(slots).collect();
        let (zero, size) = (S::f32s::splat(simd, 0.0), length.next_multiple_of(S::f32s::LEN));
        let (mut query, mut scratch) = (vec![zero; size], vec![zero; size]);
        let mut held = vec![zero; size * count.min(PROTOTYPE_BLOCK)];
        let mut walker = Walker::<S, f32>::new(simd, metric, self.window);
        job.out.fill(0.0);
        for units in units.chunks(S::f32s::LEN) {
            for block in ranges(count, PROTOTYPE_BLOCK) {
                for (prototype, out) in block.clone().zip(held.chunks_exact_mut(size)) {
                    let row_of = |kernel| self.prototypes.row(kernel, prototype);
                    self.activations(simd, units, &self.prototypes.series, row_of, &mut scratch, out);
                }
                for case in job.cases.clone() {
                    self.activations(simd, units, job.batch, |_| case, &mut scratch, &mut query);
                    let features = job.row(case);
                    for (prototype, held) in block.clone().zip(held.chunks_exact(size)) {
                        let found = if elastic {
                            walker.walk(&held[..length], &query[..length], &[length])
                        } else {
                            euclidean::lane_squares(simd, &held[..length], &query[..length])
                        };
                        for (&(kernel, _), found) in units.iter().zip(found.as_slice()) {
                            features[(kernel - kernels.start) * count + prototype] += found;
                        }
                    }
                }
            }
        }
        if !elastic {
            job.out.mapv_inplace(f32::sqrt);
        }
    }
}

impl Fitted for FittedSprocket {
    fn parts(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.1.len() * self.prototypes.count).collect()
    }

    fn cost(&self, Layout { length, .. }: Layout) -> f64 {
        let cells =
            |metric| if metric == Metric::Euclidean { 0.0 } else { self.window.cells(length, length) };
        let cost = |(metric, kernels): &(Metric, Range<usize>)| {
            (self.kernels.channels.units(kernels.clone()).len() * self.prototypes.count) as f64
                * (cells(*metric) + 2.0 * length as f64)
        };
        0.06 * self.parts.iter().map(cost).sum::<f64>()
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.distances(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        self.kernels.save(arrays);
        self.prototypes.save(arrays);
    }

    fn mend(&self, fitted_on: &dyn Source, features: ArrayViewMut2<f32>) {
        self.prototypes.hide_own_zeros(fitted_on, features);
    }
}

//! SPROCKET (arXiv:2512.08246, algorithm 2): distances to prototypes, in the space of each random kernel.
//!
//! This file fits the transform, and `run.rs` computes its features.

mod prototypes;
mod run;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};

use self::prototypes::Prototypes;
pub use self::prototypes::Selection;
use self::run::{FittedSprocket, PROTOTYPE_BLOCK, mean_deviation};
use super::{Examples, Fitted, MAX_KERNELS, Method, ScalingKind, Settings, share_of};
use crate::arrays::Arrays;
use crate::distance::{Metric, Window};
use crate::error::{ensure, in_range};
use crate::kernel::Kernels;
use crate::parallel::ranges;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Layout};
use crate::simd::MAX_LANES;
use crate::{Context, Result};

/// An activation whose deviation is below this is rounding noise, and is not scaled up.
const FLAT: f32 = 1e-3;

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
        // With several channels the units do not fill whole vectors, so a longer part wastes fewer lanes. But
        // a part must end soon enough to be cancelled.
        let size = match self.window.cells(layout.length, layout.length) {
            _ if layout.channels == 1 => MAX_LANES,
            ..1e6 => 4 * MAX_LANES,
            ..2e7 => MAX_LANES,
            _ => MAX_LANES / 4,
        };
        let (mut parts, mut first) = (Vec::new(), 0);
        for (metric, count) in self.distances() {
            parts.extend(ranges(count, size).map(|part| (metric, first + part.start..first + part.end)));
            first += count;
        }
        FittedSprocket { kernels, prototypes, parts, window: self.window }
    }

    /// The transform with these prototypes: `chosen[kernel]` indexes the examples. The kernels take their
    /// scale from them, unless other cases are given to `scale_by`.
    fn with_prototypes(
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

    fn task_vectors(&self, _: Layout, cases: usize) -> usize {
        8 + self.prototype_count(cases).min(PROTOTYPE_BLOCK)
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

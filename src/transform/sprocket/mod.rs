//! SPROCKET (arXiv:2512.08246, algorithm 2): distances to prototypes, in the space of each random kernel.
//!
//! This file has the settings. A fit chooses prototypes (`selection.rs`), keeps them (`prototypes.rs`), and
//! draws and scales the kernels (`fit.rs`). The result (`fitted.rs`) computes its features in `elastic.rs` or
//! `euclidean.rs`, with the `shortcuts.rs` that it was fitted with.

mod activation;
mod elastic;
mod euclidean;
mod fit;
mod fitted;
mod prototypes;
mod selection;
mod shortcuts;

use serde::{Deserialize, Serialize};

use self::elastic::PROTOTYPE_BLOCK;
use self::fitted::FittedSprocket;
use self::prototypes::Prototypes;
pub use self::selection::Selection;
use self::shortcuts::Shortcuts;
use super::{Examples, Facts, Fitted, MAX_KERNELS, Method, ScalingKind, Settings, fraction_of};
use crate::arrays::Arrays;
use crate::distance::{Metric, Window};
use crate::error::in_range;
use crate::kernel::Kernels;
use crate::series::{Batch, Layout};
use crate::{Context, Result};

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
    /// Prototypes for each kernel, at most one for each blend or training case. `None` is ceil(log4(cases)).
    pub n_prototypes: Option<usize>,
    /// How the prototypes are chosen.
    pub selection: Selection,
    /// Each kernel is scaled so that its prototypes' activations have this standard deviation on average,
    /// and a distance's constants then mean the same for all. It is 3 by default. `None` leaves the
    /// activations as the paper has them: not scaled, not pooled on long series, and not rounded to 16 bits.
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
            selection: Selection::default(),
            activation_std: Some(3.0),
        }
    }
}

impl Sprocket {
    /// Each distance in use, with its number of kernels.
    fn distances(&self) -> Vec<(Metric, usize)> {
        if self.mix.is_empty() { vec![(self.distance, self.n_kernels)] } else { self.mix.clone() }
    }

    fn kernel_count(&self) -> usize {
        let mut total = 0_usize;
        for (_, count) in self.distances() {
            total = total.saturating_add(count);
        }
        total
    }

    fn shortcuts(&self, layout: Layout) -> Shortcuts {
        Shortcuts::new(self.activation_std.is_some(), layout)
    }

    /// The prototypes of each kernel, for a training set of `cases` cases.
    fn prototype_count(&self, cases: usize) -> usize {
        let log4 = cases.next_power_of_two().ilog2().div_ceil(2) as usize;
        self.n_prototypes.unwrap_or(log4).clamp(1, cases)
    }
}

impl Settings for Sprocket {
    fn check(&self) -> Result<()> {
        for (metric, count) in self.distances() {
            metric.check()?;
            in_range("n_kernels", count, 1..=MAX_KERNELS)?;
        }
        in_range("n_kernels", self.kernel_count(), 1..=MAX_KERNELS)?;
        if let Some(n_prototypes) = self.n_prototypes {
            in_range("n_prototypes", n_prototypes, 1..=1_000_000)?;
        }
        if let Some(activation_std) = self.activation_std {
            in_range("activation_std", activation_std, 1e-6..=1e6)?;
        }
        self.window.check()
    }

    fn features(&self, _layout: Layout, cases: usize) -> usize {
        self.kernel_count() * self.prototype_count(cases)
    }

    fn kept_bytes(&self, layout: Layout, cases: usize) -> f64 {
        // Each feature has one prototype, and no case is kept twice.
        let kept_cases = self.features(layout, cases).min(cases);
        kept_cases as f64 * Batch::case_bytes(layout)
    }

    fn task_vectors(&self, layout: Layout, cases: usize) -> usize {
        let of_prototypes = 2 * self.prototype_count(cases).min(PROTOTYPE_BLOCK);
        // The Euclidean distance holds four whole activations.
        let length = self.shortcuts(layout).activation_length(Metric::default(), layout.length);
        1 + ((12 + of_prototypes) * length).div_ceil(layout.length)
    }

    fn shrunk(&self, fraction: f64) -> Method {
        let mut shrunk = self.clone();
        shrunk.n_kernels = fraction_of(self.n_kernels, fraction, 8);
        for (_, count) in &mut shrunk.mix {
            *count = fraction_of(*count, fraction, 1);
        }
        shrunk.into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        let candidates = self.candidates(examples, context)?;
        let chosen = self.choose_prototypes(&candidates, examples, context)?;
        Ok(Box::new(self.with_prototypes(&candidates, &chosen, None, examples, context)?))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let kernels = Kernels::load(arrays, self.kernel_count(), layout)?;
        let shortcuts = Shortcuts::load(arrays, layout)?;
        let prototypes = Prototypes::load(arrays, kernels.len(), shortcuts, layout)?;
        let mut fitted = FittedSprocket::new(self, kernels, prototypes, shortcuts, layout);
        fitted.load_poolings(arrays)?;
        Ok(Box::new(fitted))
    }

    fn facts(&self) -> Facts {
        Facts { scaling: ScalingKind::Relative, ..Facts::default() }
    }
}

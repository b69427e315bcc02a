//! Transforms from prepared series to features: one file a method, behind [`Settings`] and [`Fitted`].

mod apply;
mod fixed_kernels;
mod hydra;
mod minirocket;
mod multirocket;
mod quant;
mod quantile;
mod rocket;
mod scaling;
mod sprocket;

use std::ops::Range;

use fearless_simd::Level;
use ndarray::ArrayViewMut2;
use serde::{Deserialize, Serialize};

pub(crate) use apply::{CHUNK_BYTES, apply, chunks};
pub use hydra::Hydra;
pub use minirocket::MiniRocket;
pub use multirocket::MultiRocket;
pub use quant::Quant;
pub use rocket::{Padding, Rocket};
pub(crate) use scaling::{Scaling, ScalingKind};
pub use sprocket::{Selection, Sprocket};

use crate::arrays::Arrays;
use crate::series::{Batch, Layout, Prepared, Source};
use crate::{Context, Result};

/// The most kernels that a transform may have.
const MAX_KERNELS: usize = 1_000_000;

/// A transform and its settings. Each of the variants' types converts into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Elastic distances to prototypes, under random kernels.
    Sprocket(Sprocket),
    /// Random kernels, pooled.
    Rocket(Rocket),
    /// Fixed kernels, pooled one way.
    MiniRocket(MiniRocket),
    /// Fixed kernels on the series and its difference, pooled four ways.
    MultiRocket(MultiRocket),
    /// Groups of competing kernels.
    Hydra(Hydra),
    /// Quantiles of intervals.
    Quant(Quant),
}

macro_rules! enrol {
    ($($name:ident)*) => {
        $(impl From<$name> for Method {
            fn from(settings: $name) -> Self {
                Self::$name(settings)
            }
        })*

        impl Method {
            pub(crate) fn settings(&self) -> &dyn Settings {
                match self {
                    $(Self::$name(settings) => settings,)*
                }
            }
        }
    };
}
enrol!(Sprocket Rocket MiniRocket MultiRocket Hydra Quant);

/// What a transform is fitted from.
pub(crate) struct Examples<'a> {
    pub series: Prepared<'a>,
    /// Where there are classes: that of each of `series`, and of each case of the training set.
    pub classes: Option<(&'a [u32], &'a [u32])>,
    /// The size of the training set, of which `series` may be a sample.
    pub total: usize,
    pub seed: u64,
}

/// A transform before it is fitted.
pub(crate) trait Settings {
    fn check(&self) -> Result<()>;

    /// The features that a fit on `cases` cases would give.
    fn features(&self, layout: Layout, cases: usize) -> usize;

    /// Bytes that the fitted transform keeps of the training series.
    fn kept_bytes(&self, _layout: Layout, _cases: usize) -> f64 {
        0.0
    }

    /// The vectors that one task holds for each point of a series.
    fn task_vectors(&self, _layout: Layout, _cases: usize) -> usize {
        4
    }

    /// The same transform with about `share` of the features.
    fn shrunk(&self, share: f64) -> Method;

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>>;

    /// The inverse of [`Fitted::save`]. It checks every shape and index.
    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>>;

    /// How to scale the features for the ridge head.
    fn scaling(&self, _regression: bool) -> ScalingKind {
        ScalingKind::Standard
    }
}

/// A fitted transform. Its features come in parts: runs of columns that are computed independently.
pub(crate) trait Fitted: Send + Sync {
    /// The width of each part.
    fn parts(&self) -> Vec<usize>;

    /// Roughly the nanoseconds that one case takes.
    fn cost(&self, layout: Layout) -> f64;

    /// Writes one part of the features of some cases. A case's features do not depend on the others.
    fn run(&self, level: Level, job: Job);

    fn save(&self, arrays: &mut Arrays);

    /// Adjusts the features of the cases that it was fitted on, before the head learns from them.
    fn hide_self_matches(&self, _fitted_on: &dyn Source, _features: ArrayViewMut2<f32>) {}
}

/// One part of the features of a tile of cases.
pub(crate) struct Job<'a> {
    pub part: usize,
    pub batch: &'a Batch,
    pub cases: Range<usize>,
    pub out: ArrayViewMut2<'a, f32>,
}

impl Job<'_> {
    /// Where the part's features for `case` go.
    #[inline(always)]
    fn row(&mut self, case: usize) -> &mut [f32] {
        self.out.row_mut(case - self.cases.start).into_slice().expect("feature rows are contiguous")
    }
}

/// `fraction` of `count`, and at least `least`.
fn fraction_of(count: usize, fraction: f64, least: usize) -> usize {
    ((count as f64 * fraction) as usize).max(least.min(count))
}

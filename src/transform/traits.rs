//! What a transform must provide, before and after it is fitted.

use std::ops::Range;

use fearless_simd::Level;
use ndarray::ArrayViewMut2;

use super::{Method, ScalingKind};
use crate::arrays::Arrays;
use crate::parallel::Watch;
use crate::series::{Batch, Layout, Prepared};
use crate::{Context, Result};

/// A transform before it is fitted.
pub(crate) trait Settings {
    /// Checks the settings, naming any that is at fault. Use `in_range`, with an upper limit, since a file or
    /// a user may ask for any size.
    fn check(&self) -> Result<()>;

    /// How a model treats it, unless told otherwise.
    fn facts(&self) -> Facts {
        Facts::default()
    }

    /// The most features that a fit on `cases` cases would give.
    fn features(&self, layout: Layout, cases: usize) -> usize;

    /// Bytes that the fitted transform keeps of the training series.
    fn kept_bytes(&self, _layout: Layout, _cases: usize) -> f64 {
        0.0
    }

    /// The vectors that one job holds for each point of a series. Plain loops can keep the default.
    fn task_vectors(&self, _layout: Layout, _cases: usize) -> usize {
        4
    }

    /// The same transform with about `fraction` of the features, for a fit that is short of memory. One
    /// that has no size to lower may return itself.
    fn shrunk(&self, fraction: f64) -> Method;

    /// Draws its kernels, or whatever else it needs, from the examples.
    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>>;

    /// The inverse of [`Fitted::save`]. It checks every shape and index, since a file may hold anything.
    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>>;
}

/// How a model treats a method.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    /// Whether each series is z-normalised first.
    pub normalize: bool,
    /// Its share of the variance, beside other members of its head.
    pub share: f64,
    /// How its features are scaled for a classifier's head, and for a regressor's.
    pub scaling: ScalingKind,
    pub regression_scaling: ScalingKind,
    /// The most copies of a batch that it needs at once: the batch itself, and its views.
    pub batches: usize,
}

impl Default for Facts {
    fn default() -> Self {
        let scaling = ScalingKind::Standard;
        Self { normalize: false, share: 1.0, scaling, regression_scaling: scaling, batches: 2 }
    }
}

/// What a transform is fitted from.
pub(crate) struct Examples<'a> {
    pub series: Prepared<'a>,
    pub sample: Sample<'a>,
    /// The seed of all its random choices.
    pub seed: u64,
}

/// How the examples stand to the training set, of which they may be all or some.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    /// Each example's place in the training set, in rising order.
    pub numbers: &'a [usize],
    /// The size of the training set.
    pub total: usize,
    /// Where there are classes: that of each example, and that of each case of the training set.
    pub classes: Option<&'a [u32]>,
    pub all_classes: Option<&'a [u32]>,
}

/// A fitted transform. Its features come in parts: runs of columns that are computed independently. One
/// part is fine.
pub(crate) trait Fitted: Send + Sync {
    /// The width of each part.
    fn parts(&self) -> Vec<usize>;

    /// The runs of columns, in rising order, that hold tallies such as HYDRA's. Only
    /// [`ScalingKind::Clipped`] sets them apart.
    fn tally_columns(&self) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// Roughly the nanoseconds that one case takes, for all parts. It only sizes chunks and tasks, so a
    /// guess will do.
    fn cost(&self, layout: Layout) -> f64;

    /// How far it reads beyond the ends of a series. Each batch has margins of at least this many points.
    fn reach(&self) -> usize {
        0
    }

    /// Whether it can pool over a series of any length, down to one point. Otherwise every batch has the
    /// layout's length: shorter series are extended, and longer ones averaged over windows.
    fn takes_any_length(&self) -> bool {
        false
    }

    /// Writes one part of the features of some cases. A case's features do not depend on the others.
    /// `level` is for dispatching vector code, and plain loops can ignore it.
    fn run(&self, level: Level, job: Job);

    /// Adds its state, as plain arrays. The settings and the layout are saved for it.
    fn save(&self, arrays: &mut Arrays);

    /// Removes from the examples' features whatever shows that they were the examples, since no new case will
    /// show it. `numbers` are as in [`Sample`].
    fn hide_self_matches(&self, _numbers: &[usize], _features: ArrayViewMut2<f32>) {}
}

/// One part of the features of a tile of cases.
pub(crate) struct Job<'a, 'out> {
    pub part: usize,
    pub batch: &'a Batch,
    /// The layout's length. Features that grow with the length are scaled to what they would be at this one.
    pub fitted_length: usize,
    /// Which of the batch's cases.
    pub cases: Range<usize>,
    /// Where each one's features go. They hold old values, so all must be written.
    pub out: &'a mut [&'out mut [f32]],
    /// A job that can last a second checks this as it goes, and returns at once when told to stop.
    pub watch: Watch<'a>,
}

impl Job<'_, '_> {
    /// Where the part's features for `case` go.
    #[inline(always)]
    pub(crate) fn row(&mut self, case: usize) -> &mut [f32] {
        self.out[case - self.cases.start]
    }
}

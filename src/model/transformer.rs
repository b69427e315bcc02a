//! One transform with its input preparation.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayViewMut2};

use super::features::{Block, write_features};
use super::memory::SAMPLE;
use super::{Member, Metadata};
use crate::allocate::zeros;
use crate::arrays::Arrays;
use crate::error::{ensure, in_range};
use crate::parallel::evenly_spread;
use crate::series::{Extreme, MAX_LENGTH, Preparation, Prepared, Subset, Survey, warnings_about};
use crate::transform::{Examples, Fitted, Sample};
use crate::{Context, Layout, Lengths, Result, Source};

/// The most features that one transform may give a case.
const MAX_FEATURES: usize = 100_000_000;

/// A fitted transform, which turns series into unscaled features. Clones share their fitted state.
///
/// ```
/// use sprocket_ts::{Context, MiniRocket, Transformer, ndarray::Array3};
///
/// let series = Array3::from_shape_fn((5, 2, 40), |(case, channel, time)| (case * time + channel) as f32);
/// let context = Context::default();
/// let transformer = Transformer::fit(MiniRocket::default(), &series, None, None, &context)?;
/// assert_eq!(transformer.transform(&series, &context)?.dim(), (5, 9996));
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
#[derive(Clone)]
pub struct Transformer {
    member: Member,
    preparation: Arc<Preparation>,
    fitted: Arc<dyn Fitted>,
    width: usize,
    /// What is saved with it.
    pub metadata: Metadata,
}

impl fmt::Debug for Transformer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Transformer")
            .field("member", &self.member)
            .field("layout", &self.layout())
            .field("width", &self.width)
            .finish_non_exhaustive()
    }
}

impl Transformer {
    /// Fits a transform, to at most 4,096 of the cases. `lengths` is as in a [`Recipe`](super::Recipe), and only stratified prototypes
    /// need `classes`, a class index for each case.
    pub fn fit(
        member: impl Into<Member>,
        source: &dyn Source,
        classes: Option<&[u32]>,
        lengths: Option<Lengths>,
        context: &Context,
    ) -> Result<Self> {
        let member = member.into();
        member.check()?;
        let survey = Survey::new(source, context)?;
        let numbers = Self::sample(source.cases());
        Self::fit_to_part(
            member,
            &Subset { source, rows: &numbers },
            &numbers,
            &survey,
            classes,
            lengths,
            context,
        )
    }

    /// The cases that a transformer on its own is fitted to, among `total`.
    pub(crate) fn sample(total: usize) -> Vec<usize> {
        evenly_spread(total, SAMPLE)
    }

    /// Fits to `part`, which holds the cases with these `numbers` of a larger set. `survey` and `classes`
    /// cover the whole set.
    pub(crate) fn fit_to_part(
        member: Member,
        part: &dyn Source,
        numbers: &[usize],
        survey: &Survey,
        classes: Option<&[u32]>,
        lengths: Option<Lengths>,
        context: &Context,
    ) -> Result<Self> {
        member.check()?;
        let total = survey.cases();
        let is_part = numbers.len() == part.cases() && numbers.iter().all(|&case| case < total);
        ensure!(is_part, "these cases are not a part of the surveyed set");
        if let Some(classes) = classes {
            let labels = classes.len();
            ensure!(labels == total, "there are {total} cases but {labels} labels; give one for each case");
        }
        let layout = survey.layout(0..total, lengths)?;
        let own_classes: Option<Vec<_>> = classes.map(|all| numbers.iter().map(|&case| all[case]).collect());
        let sample = Sample { numbers, total, classes: own_classes.as_deref(), all_classes: classes };
        context.begin(0);
        let fit = || {
            let preparation = prepare(part, sample, survey.extremes(), layout, member.normalize, context)?;
            Self::fit_prepared(member, Arc::new(preparation), part, sample, context)
        };
        fit().map_err(|error| error.renumbered(|case| numbers[case]))
    }

    /// Fits to the `sample` of a training set that `source` holds.
    pub(super) fn fit_prepared(
        member: Member,
        preparation: Arc<Preparation>,
        source: &dyn Source,
        sample: Sample,
        context: &Context,
    ) -> Result<Self> {
        let series = Prepared { source, preparation: &preparation };
        let settings = member.method.settings();
        let features = settings.features(series.layout(), sample.total);
        ensure!(
            features <= MAX_FEATURES,
            "the transform would give {features} features, and the limit is {MAX_FEATURES}; use fewer \
             kernels, prototypes or points"
        );
        let fitted = settings.fit(&Examples { series, sample, seed: member.seed.unwrap_or(0) }, context)?;
        Ok(Self::new(member, preparation, fitted))
    }

    fn new(member: Member, preparation: Arc<Preparation>, fitted: Box<dyn Fitted>) -> Self {
        let width = fitted.parts().iter().sum();
        Self { member, preparation, fitted: fitted.into(), width, metadata: Metadata::default() }
    }

    /// The settings that it was fitted with.
    pub fn member(&self) -> &Member {
        &self.member
    }

    /// The shape of the series that it was fitted to.
    pub fn layout(&self) -> Layout {
        self.preparation.layout
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    pub(super) fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// A place for its features.
    pub(super) fn block<'a>(&'a self, features: ArrayViewMut2<'a, f32>) -> Block<'a> {
        Block { preparation: &self.preparation, fitted: &*self.fitted, features }
    }

    /// The features of each case, as (cases, features). They are the same to the bit in any batch.
    pub fn transform(&self, source: &dyn Source, context: &Context) -> Result<Array2<f32>> {
        let mut features = zeros(source.cases(), self.width)?;
        self.transform_into(source, features.view_mut(), context)?;
        Ok(features)
    }

    /// As [`Self::transform`], into an array of that shape in standard layout.
    pub fn transform_into(
        &self,
        source: &dyn Source,
        mut out: ArrayViewMut2<f32>,
        context: &Context,
    ) -> Result<()> {
        self.preparation.admit(source)?;
        let shape = (source.cases(), self.width);
        let fits = out.dim() == shape && out.is_standard_layout();
        ensure!(fits, "the output must be {shape:?}, in standard layout");
        context.begin(source.cases());
        write_features(&mut [self.block(out.view_mut())], source, 0, context)
    }

    /// As [`Self::transform`], within a larger call whose progress and warnings it leaves alone.
    pub(super) fn transform_quietly(&self, source: &dyn Source, context: &Context) -> Result<Array2<f32>> {
        let mut features = zeros(source.cases(), self.width)?;
        context.aside(|| write_features(&mut [self.block(features.view_mut())], source, 0, context))?;
        Ok(features)
    }

    pub(super) fn arrays(&self) -> Arrays<'static> {
        let mut arrays = Arrays::default();
        self.preparation.save(&mut arrays);
        self.fitted.save(&mut arrays);
        arrays
    }

    pub(super) fn from_arrays(arrays: &Arrays, member: Member, layout: Layout) -> Result<Self> {
        member.check()?;
        in_range("length", layout.length, 1..=MAX_LENGTH)?;
        in_range("channels", layout.channels, 1..=usize::MAX)?;
        let preparation = Preparation::load(arrays, layout, member.normalize)?;
        let fitted = member.method.settings().load(arrays, preparation.prepared_layout())?;
        let transformer = Self::new(member, Arc::new(preparation), fitted);
        let width = transformer.width;
        ensure!((1..=MAX_FEATURES).contains(&width), "a transform has {width} features");
        Ok(transformer)
    }
}

/// Fits a preparation to the `sample` that `source` holds, and warns of odd values in it and among the
/// `extremes` of the whole training set.
pub(super) fn prepare(
    source: &dyn Source,
    sample: Sample,
    extremes: &[Extreme],
    layout: Layout,
    normalize: bool,
    context: &Context,
) -> Result<Preparation> {
    let (preparation, mut oddities) = Preparation::fit(source, sample.classes, layout, normalize, context)?;
    for oddity in &mut oddities {
        oddity.case = sample.numbers[oddity.case];
    }
    for &Extreme { case, channel, value } in extremes {
        oddities.extend(preparation.oddity(case, channel, value));
    }
    for warning in warnings_about(oddities) {
        context.warn(warning);
    }
    Ok(preparation)
}

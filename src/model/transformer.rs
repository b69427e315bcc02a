//! One transform with its input preparation.

use std::sync::Arc;

use ndarray::{Array2, ArrayViewMut2, s};

use super::{Member, Metadata};
use crate::allocate::zeros;
use crate::arrays::Arrays;
use crate::error::{ensure, in_range};
use crate::series::{Preparation, Prepared};
use crate::transform::{Examples, Fitted, apply, chunks};
use crate::{Context, Layout, Lengths, MAX_LENGTH, Result, Source, Survey};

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
    pub(super) fitted: Arc<dyn Fitted>,
    /// What is saved with it.
    pub metadata: Metadata,
}

impl Transformer {
    /// Fits a transform. `lengths` is as in a [`Recipe`](super::Recipe), and only stratified prototypes
    /// need `classes`, a class index for each case.
    pub fn fit(
        member: impl Into<Member>,
        source: &dyn Source,
        classes: Option<&[u32]>,
        lengths: Option<Lengths>,
        context: &Context,
    ) -> Result<Self> {
        let (member, cases) = (member.into(), source.cases());
        member.check()?;
        let labels = classes.map_or(cases, <[u32]>::len);
        ensure!(labels == cases, "there are {cases} cases but {labels} labels; give one for each case");
        let layout = Survey::of_shapes(source, context)?.layout(0..cases, lengths)?;
        // A subset that ends with the last case of a larger set stands for all of it.
        let total = cases.max(source.number(cases - 1).saturating_add(1));
        Self::fit_sample(member, source, classes.zip(classes), layout, total, context)
    }

    /// Fits on a sample of a training set of `total` cases.
    pub(super) fn fit_sample(
        member: Member,
        source: &dyn Source,
        classes: Option<(&[u32], &[u32])>,
        layout: Layout,
        total: usize,
        context: &Context,
    ) -> Result<Self> {
        let settings = member.method.settings();
        let features = settings.features(layout, total);
        ensure!(
            features <= MAX_FEATURES,
            "the transform would give {features} features, and the limit is {MAX_FEATURES}; use fewer \
             kernels, prototypes or points"
        );
        let preparation = Preparation::fit(source, layout, member.normalize, context)?;
        let series = Prepared { source, preparation: &preparation };
        let fitted =
            settings.fit(&Examples { series, classes, total, seed: member.seed.unwrap_or(0) }, context)?;
        Ok(Self {
            member,
            preparation: preparation.into(),
            fitted: fitted.into(),
            metadata: Metadata::default(),
        })
    }

    /// The settings that it was fitted with.
    pub fn member(&self) -> &Member {
        &self.member
    }

    /// The shape that it brings series to.
    pub fn layout(&self) -> Layout {
        self.preparation.layout
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.fitted.parts().iter().sum()
    }

    /// The features of each case, as (cases, features). They are the same to the bit in any batch.
    pub fn transform(&self, source: &dyn Source, context: &Context) -> Result<Array2<f32>> {
        let mut features = zeros(source.cases(), self.width())?;
        self.transform_into(source, features.view_mut(), context)?;
        Ok(features)
    }

    /// As [`Self::transform`], into an array of that shape in standard layout.
    pub fn transform_into(
        &self,
        source: &dyn Source,
        out: ArrayViewMut2<f32>,
        context: &Context,
    ) -> Result<()> {
        self.layout().admit(source)?;
        let shape = (source.cases(), self.width());
        ensure!(
            out.dim() == shape && out.is_standard_layout(),
            "the output must be {shape:?}, in standard layout"
        );
        context.begin(source.cases());
        write_features(std::slice::from_ref(self), source, 0, out, context)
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
        let preparation = Preparation::load(arrays, layout, member.normalize)?.into();
        let fitted = member.method.settings().load(arrays, layout)?.into();
        let transformer = Self { member, preparation, fitted, metadata: Metadata::default() };
        in_range("the number of features", transformer.width(), 1..=MAX_FEATURES)?;
        Ok(transformer)
    }
}

/// Fills `out` with the features of the cases from `first` on, one transformer's beside another's.
pub(super) fn write_features(
    transformers: &[Transformer],
    source: &dyn Source,
    first: usize,
    mut out: ArrayViewMut2<f32>,
    context: &Context,
) -> Result<()> {
    let layout = transformers[0].layout();
    let cost = transformers.iter().map(|transformer| transformer.fitted.cost(layout)).sum();
    for chunk in chunks(out.nrows(), layout, cost, usize::MAX, context) {
        let mut column = 0;
        for transformer in transformers {
            let (series, end) =
                (Prepared { source, preparation: &transformer.preparation }, column + transformer.width());
            let out = out.slice_mut(s![chunk.clone(), column..end]);
            apply(&*transformer.fitted, series, first + chunk.start..first + chunk.end, out, context)?;
            column = end;
        }
        context.advance(chunk.len());
    }
    Ok(())
}

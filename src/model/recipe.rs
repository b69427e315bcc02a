//! The settings of a model.

use serde::{Deserialize, Serialize};

use super::distributed::{Plan, Survey};
use super::head::check_heads;
use super::member::check_members;
use super::memory::{DEFAULT_MAX_MEMORY, check_room_for_cases};
use super::{ClassWeight, Head, Member, Model};
use crate::error::in_range;
use crate::series::Subset;
use crate::{Context, Hydra, Lengths, MultiRocket, Result, Source, Sprocket, Targets, ridge};

/// A model before it is fitted: some transforms, and the heads that read them.
///
/// ```
/// use sprocket_ts::{Hydra, MultiRocket, Recipe};
///
/// let members = vec![MultiRocket::default().into(), Hydra::default().into()];
/// let mr_hy = Recipe { members, shrink: false, seed: 7, ..Recipe::default() };
/// assert_eq!(mr_hy.alphas.len(), 13);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Recipe {
    /// The transforms; MultiRocket, HYDRA and SPROCKET by default.
    pub members: Vec<Member>,
    /// The heads, which vote. Each member belongs to one. With none, as by default, one ridge head reads them all.
    pub heads: Vec<Head>,
    /// Whether the members get fewer kernels when they would not fit in `max_memory`. Otherwise the fit is
    /// refused. It is true for the default ensemble alone.
    pub shrink: bool,
    /// How series of different lengths are treated. `None` is [`Lengths::Own`], except that after a fit on one
    /// length, several series that all have one other length are refused.
    pub lengths: Option<Lengths>,
    /// The ridge penalties to choose from, for features with a total variance of 1. By default there are
    /// 13, from 0.0001 to 100.
    pub alphas: Vec<f64>,
    /// Weights for the classes, which multiply the cases' own.
    pub class_weight: Option<ClassWeight>,
    /// The most working memory that a fit may take, in bytes, beyond its input. It is 4 GiB by default.
    pub max_memory: f64,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            members: vec![MultiRocket::default().into(), Hydra::default().into(), Sprocket::default().into()],
            heads: Vec::new(),
            shrink: true,
            lengths: None,
            alphas: (0..13).map(|step| 10_f64.powf(f64::from(step) / 2.0 - 4.0)).collect(),
            class_weight: None,
            max_memory: DEFAULT_MAX_MEMORY,
            seed: 0,
        }
    }
}

impl Recipe {
    /// A model with one transform and the default head.
    pub fn new(member: impl Into<Member>) -> Self {
        Self { members: vec![member.into()], shrink: false, ..Self::default() }
    }

    /// Checks the settings. Fitting does so first.
    pub fn check(&self) -> Result<()> {
        check_members(&self.members)?;
        check_heads(&self.heads_in_use(), self.members.len())?;
        in_range("max_memory", self.max_memory, 1.0..=1e18)?;
        ridge::check_alphas(&self.alphas)
    }

    /// The heads, with the default one if none is named.
    pub(super) fn heads_in_use(&self) -> Vec<Head> {
        if self.heads.is_empty() { vec![Head::new(0..self.members.len())] } else { self.heads.clone() }
    }

    /// Fits a classifier or a regressor, as `targets` are labels or values.
    ///
    /// Only the ratios of `weights` matter. Cases of weight 0 are dropped, and repeats of a case with the
    /// same target are merged. Where the cases far outnumber the features, they are streamed.
    pub fn fit(
        &self,
        source: &dyn Source,
        targets: &Targets,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Model> {
        self.check()?;
        check_room_for_cases(source.cases(), self.max_memory)?;
        let survey = Survey::new(source, context)?;
        let plan = Plan::new(self, &survey, targets, weights)?;
        let sample = Subset { source, rows: plan.sample() };
        let mut training = plan.start(&sample, context)?;
        for (index, rows) in plan.tree_samples().enumerate() {
            training.grow(index, &Subset { source, rows }, context)?;
        }
        training.add(source, context)?;
        training.finish(context)
    }
}

//! The settings of a model.

use serde::{Deserialize, Serialize};

use super::memory::CASE_BYTES;
use super::{ClassWeight, DEFAULT_MAX_MEMORY, Member, Model, Plan};
use crate::error::{ensure, in_range};
use crate::series::Subset;
use crate::{Context, Hydra, Lengths, MultiRocket, Result, Source, Sprocket, Survey, Targets, ridge};

/// A model before it is fitted: some transforms and the settings of their ridge head.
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
    /// Whether the members get fewer kernels when they would not fit in `max_memory`. Otherwise the fit is
    /// refused. It is true for the default ensemble alone.
    pub shrink: bool,
    /// How series of another length are treated. `None` pads them if the training lengths differ, and
    /// otherwise refuses them.
    pub lengths: Option<Lengths>,
    /// The ridge penalties to choose from, for features with a total variance of 1. By default there are
    /// 13, from 0.0001 to 100.
    pub alphas: Vec<f64>,
    /// Weights for the classes, which multiply the cases' own.
    pub class_weight: Option<ClassWeight>,
    /// The most working memory that a fit may take, in bytes, beyond its input.
    pub max_memory: f64,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            members: vec![MultiRocket::default().into(), Hydra::default().into(), Sprocket::default().into()],
            shrink: true,
            lengths: None,
            alphas: (0..13).map(|step| 10_f64.powf(f64::from(step) / 2.0 - 4.0)).collect(),
            class_weight: None,
            max_memory: DEFAULT_MAX_MEMORY as f64,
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
        in_range("the number of transforms", self.members.len(), 1..=1000)?;
        self.members.iter().try_for_each(Member::check)?;
        in_range("max_memory", self.max_memory, 1.0..=1e18)?;
        ridge::check_alphas(&self.alphas)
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
        let least = CASE_BYTES * source.cases() as f64;
        ensure!(
            least <= self.max_memory,
            "fitting {} cases needs over {:.0} MB; raise max_memory (in bytes)",
            source.cases(),
            least / 1e6
        );
        let plan = Plan::new(self, &Survey::new(source, context)?, targets, weights)?;
        let sample = plan.sample();
        let mut training = plan.start(&Subset { source, rows: sample }, context)?;
        training.add(source, context)?;
        training.finish(context)
    }
}

//! Finding novel series, after learning from normal ones alone.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::input::HeadInput;
use super::inputs::{Inputs, Unscaled, chunk_size};
use super::member::{check_members, seeded};
use super::novelty::{Evidence, MIN_CASES, Novelty, Sketch};
use super::preparations::Preparations;
use super::{Member, Metadata, Transformer};
use crate::error::{bad_parameter, ensure};
use crate::kinship::Kinship;
use crate::parallel::ranges;
use crate::series::{Prepared, Subset, Survey};
use crate::transform::Sample;
use crate::{Context, Layout, Lengths, MiniRocket, Result, Source};

/// The measure reads about this many features of a member, so more would be wasted.
const KERNELS: usize = 504;

/// A [`Detector`] before it is fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DetectorRecipe {
    /// The transforms; a small MiniRocket by default.
    pub members: Vec<Member>,
    /// The share of the training cases that count as novel; 0.01 by default.
    pub contamination: f64,
    /// As in a [`Recipe`](super::Recipe).
    pub lengths: Option<Lengths>,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for DetectorRecipe {
    fn default() -> Self {
        Self {
            members: vec![MiniRocket { n_kernels: KERNELS }.into()],
            contamination: 0.01,
            lengths: None,
            seed: 0,
        }
    }
}

/// What tells how unlike the normal cases a series is. It keeps means of at least three of them, and no case.
///
/// ```
/// use sprocket_ts::{Context, DetectorRecipe, ndarray::Array2};
///
/// let wave = |speed: f64, (case, time): (usize, usize)| (time as f64 * speed + case as f64).sin();
/// let waves = |speed| Array2::from_shape_fn((40, 60), |place| wave(speed, place));
/// let context = Context::default();
/// let detector = DetectorRecipe::default().fit(&waves(0.2), &context)?;
/// assert!(detector.strangeness(&waves(0.9), &context)?[0] > detector.threshold());
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
#[derive(Clone)]
pub struct Detector {
    pub(super) recipe: DetectorRecipe,
    pub(super) transformers: Arc<[Transformer]>,
    pub(super) novelty: Arc<Novelty>,
    pub(super) threshold: f64,
    /// What is saved with it.
    pub metadata: Metadata,
}

impl fmt::Debug for Detector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Detector")
            .field("transformers", &self.transformers)
            .field("threshold", &self.threshold)
            .finish_non_exhaustive()
    }
}

impl DetectorRecipe {
    pub(super) fn check(&self) -> Result<()> {
        check_members(&self.members)?;
        let share = self.contamination;
        if !(share > 0.0 && share <= 0.5) {
            return Err(bad_parameter(
                "contamination",
                format!("must be above 0 and at most 0.5, but is {share}"),
            ));
        }
        Ok(())
    }

    /// Fits to normal cases, or to 4,096 evenly spread ones if there are more.
    pub fn fit(&self, source: &dyn Source, context: &Context) -> Result<Detector> {
        self.check()?;
        let survey = Survey::new(source, context)?;
        let numbers = Transformer::sample(source.cases());
        let sample = Subset { source, rows: &numbers };
        let fitted = self.fit_sample(&sample, &survey, context);
        fitted.map_err(|error| error.renumbered(|case| numbers[case]))
    }

    fn fit_sample(&self, source: &Subset, survey: &Survey, context: &Context) -> Result<Detector> {
        let numbers = source.rows;
        let layout = survey.layout(0..survey.cases(), self.lengths)?;
        let sample = Sample { numbers, total: survey.cases(), classes: None, all_classes: None };
        let members = seeded(self.members.clone(), self.seed);
        context.begin(2 * numbers.len());
        let preparations = Preparations::fit(&members, source, sample, survey.extremes(), layout, context)?;
        let kinship = Kinship::find(Prepared { source, preparation: preparations.plainest() }, context)?;

        // A mean of copies of one case would be that case.
        let mut digests = HashSet::new();
        let mut originals: Vec<_> =
            (0..numbers.len()).filter(|&case| kinship.first_copies[case] == case).collect();
        originals.retain(|&case| digests.insert(survey.digest(numbers[case])));
        let count = originals.len();
        ensure!(
            count >= MIN_CASES,
            "at least {MIN_CASES} normal cases that are not copies are needed, but there are {count} \
             (n_samples = {})",
            survey.cases()
        );

        let transformers = preparations.fit_members(&members, source, sample, context)?;
        let evidence = evidence(&transformers, source, context)?;
        let novelty = Arc::new(Novelty::of_normal_cases(evidence, &originals, context)?);
        let recipe = self.clone();
        let mut detector = Detector {
            recipe,
            transformers: transformers.into(),
            novelty,
            threshold: 0.0,
            metadata: Metadata::default(),
        };
        detector.threshold = quantile(detector.measure(source, context)?, 1.0 - self.contamination);
        Ok(detector)
    }
}

fn inputs(transformers: &[Transformer], cases: usize) -> Result<Inputs<'_>> {
    let all = HeadInput::new((0..transformers.len()).collect(), None);
    Inputs::new(transformers, [all], cases)
}

fn evidence(transformers: &[Transformer], source: &dyn Source, context: &Context) -> Result<Evidence> {
    let mut inputs = inputs(transformers, source.cases())?;
    let Unscaled { members, summaries } = inputs.transform(source, 0..source.cases(), context)?;
    let (sketch, sketches) = Sketch::fit(&members, context)?;
    Ok(Evidence { sketch, sketches, summaries: summaries.to_owned() })
}

/// The value that this `share` of the `values` is below, between the two nearest.
fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let place = share * (values.len() - 1) as f64;
    let below = values[place.floor() as usize];
    let above = values[place.ceil() as usize];
    below + place.fract() * (above - below)
}

impl Detector {
    /// The settings that it was asked to fit with.
    pub fn recipe(&self) -> &DetectorRecipe {
        &self.recipe
    }

    /// Its transforms.
    pub fn transformers(&self) -> &[Transformer] {
        &self.transformers
    }

    /// The shape of the series that it was fitted to.
    pub fn layout(&self) -> Layout {
        self.transformers[0].layout()
    }

    /// The strangeness above which a case is novel.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// How unlike the normal cases each case is, from 0 up.
    pub fn strangeness(&self, source: &dyn Source, context: &Context) -> Result<Vec<f64>> {
        self.transformers[0].preparation().admit(source)?;
        context.begin(source.cases());
        self.measure(source, context)
    }

    fn measure(&self, source: &dyn Source, context: &Context) -> Result<Vec<f64>> {
        let size = chunk_size(&self.transformers, context).min(source.cases());
        let mut inputs = inputs(&self.transformers, size)?;
        let mut strangeness = Vec::with_capacity(source.cases());
        for chunk in ranges(source.cases(), size) {
            let Unscaled { members, summaries } = inputs.transform(source, chunk, context)?;
            let found = self.novelty.strangeness(&members, summaries.view(), context)?;
            strangeness.extend(found.into_iter().map(f64::from));
        }
        Ok(strangeness)
    }
}

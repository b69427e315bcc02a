//! What can be decided about a fit before any transform runs.

use super::memory::{Problem, SAMPLE};
use super::weights::weigh;
use super::{Member, Recipe};
use crate::random::{Purpose, Random};
use crate::{Layout, Result, Survey, Targets};

/// The first step of a fit whose cases lie on several machines; [`Recipe::fit`] takes the same steps on one.
///
/// ```
/// use sprocket_ts::ndarray::{Array2, Axis, s};
/// use sprocket_ts::{Accumulator, Context, MiniRocket, Plan, Recipe, Survey, Targets};
///
/// let series = Array2::from_shape_fn((9000, 12), |(case, time)| ((case * (time + 1)) as f64).sin());
/// let targets = Targets::labels((0..9000).map(|case| case % 2 == 0));
/// let (recipe, context) = (Recipe::new(MiniRocket { n_kernels: 84 }), Context::default());
///
/// let plan = Plan::new(&recipe, &Survey::new(&series, &context)?, &targets, None)?;
/// let mut training = plan.start(&series.select(Axis(0), plan.sample()), &context)?;
/// if let Some(accumulator) = training.accumulator() {
///     let sent = Accumulator::from_bytes(&accumulator.to_bytes())?;
///     for first in [0, 4500] {
///         let moments = sent.moments(&series.slice(s![first..first + 4500, ..]), first, &context)?;
///         training.merge(&moments.values())?;
///     }
/// }
/// let (model, local) = (training.finish(&context)?, recipe.fit(&series, &targets, None, &context)?);
/// assert_eq!(model.predict(&series, &context)?, local.predict(&series, &context)?);
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
#[derive(Clone)]
pub struct Plan {
    pub(super) recipe: Recipe,
    /// The members as they will be fitted: seeded, and shrunk if need be.
    pub(super) members: Vec<Member>,
    pub(super) layout: Layout,
    pub(super) targets: Targets,
    /// For every case; 0 for those dropped or merged into another.
    pub(super) weights: Vec<f64>,
    /// How many cases have any weight.
    pub(super) kept: usize,
    pub(super) sample: Vec<usize>,
    /// The weight that each case of the sample stands for.
    pub(super) importance: Vec<f64>,
    /// The most threads that the transforms have memory for.
    pub(super) threads: usize,
}

impl Plan {
    /// Weighs the cases, fits the recipe into its memory, and chooses the sample.
    pub fn new(recipe: &Recipe, survey: &Survey, targets: &Targets, weights: Option<&[f64]>) -> Result<Self> {
        recipe.check()?;
        targets.check(survey.cases())?;
        let weights = weigh(survey, targets, weights, recipe.class_weight.as_ref())?;
        let kept: Vec<_> = (0..weights.len()).filter(|&case| weights[case] > 0.0).collect();
        let layout = survey.layout(kept.iter().copied(), recipe.lengths)?;
        let (mut members, streamed, threads) =
            Problem { layout, cases: kept.len(), scores: targets.scores() }.arrange(recipe)?;
        for (index, member) in (0_u64..).zip(&mut members) {
            member.seed.get_or_insert(recipe.seed.wrapping_add(index.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
        }
        let (sample, importance) = match streamed {
            true => draw_sample(&kept, targets, &weights, recipe.seed),
            false => kept.iter().map(|&case| (case, weights[case])).unzip(),
        };
        let (recipe, targets) = (recipe.clone(), targets.clone());
        Ok(Self { recipe, members, layout, targets, weights, kept: kept.len(), sample, importance, threads })
    }

    /// The cases, in order, that [`Self::start`] needs. It is all that count, unless the fit is streamed.
    pub fn sample(&self) -> &[usize] {
        &self.sample
    }
}

/// Priority sampling (Duffield, Lund and Thorup). Heavy cases and those of rare classes are likelier to be
/// drawn, and each stands for its weight over its chance, so weighted sums over the sample are unbiased.
fn draw_sample(kept: &[usize], targets: &Targets, weights: &[f64], seed: u64) -> (Vec<usize>, Vec<f64>) {
    let mut sizes = vec![0.0; targets.classes().len().max(1)];
    let class = |case| if targets.classes().is_empty() { 0 } else { targets.of(case)[0] as usize };
    kept.iter().for_each(|&case| sizes[class(case)] += 1.0);
    let appeal = |case: usize| weights[case] + kept.len() as f64 / (sizes.len() as f64 * sizes[class(case)]);
    let mut random = Random::new(seed, Purpose::Sample, 0);
    let mut ranked: Vec<_> =
        kept.iter().map(|&case| (appeal(case) / (1.0 - random.uniform()), case)).collect();
    let (drawn, &mut (threshold, _), _) = ranked.select_nth_unstable_by(SAMPLE, |a, b| b.0.total_cmp(&a.0));
    drawn.sort_unstable_by_key(|entry| entry.1);
    drawn.iter().map(|&(_, case)| (case, weights[case] * (threshold / appeal(case)).max(1.0))).unzip()
}

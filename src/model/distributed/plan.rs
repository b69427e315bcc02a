//! What can be decided about a fit before any transform runs.

use std::fmt;

use super::sample::{Drawn, draw_sample};
use super::{Survey, Training};
use crate::model::member::seeded;
use crate::model::memory::{Arrangement, Problem, SAMPLE};
use crate::model::validation::Candidates;
use crate::model::weights::weigh;
use crate::random::{Purpose, Random};
use crate::series::Extreme;
use crate::{Context, Layout, Member, Recipe, Result, Source, Targets};

/// The most samples that the trees of a streamed fit grow on.
const MAX_TREE_BATCHES: usize = 10;
/// The most cases whose left-out scores choose the penalties, the calibration and the vote. More would change
/// those little, and leaving out every case of a large set costs more than solving for it does.
const JUDGES: usize = 2048;

/// The weights, the sizes and the sample of a fit. See the [module](super).
#[derive(Clone)]
pub struct Plan {
    pub(super) recipe: Recipe,
    /// The members as they will be fitted: seeded, and shrunk if need be.
    pub(super) members: Vec<Member>,
    pub(super) layout: Layout,
    /// The lowest and highest values of the channels, where a case with any weight has them.
    pub(super) extremes: Vec<Extreme>,
    pub(super) targets: Targets,
    /// For every case; 0 for those dropped or merged into another.
    pub(super) weights: Vec<f64>,
    /// The cases that have any weight.
    pub(super) kept: Vec<usize>,
    pub(super) sample: Vec<usize>,
    /// The weight that each case of the sample stands for.
    pub(super) importance: Vec<f64>,
    /// The cases of the sample whose left-out scores count.
    pub(super) judges: Drawn,
    /// In a streamed fit, what each batch of trees grows on.
    pub(super) tree_samples: Vec<Drawn>,
    /// The most tasks that the transforms have memory for at once.
    pub(super) tasks: usize,
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Plan")
            .field("members", &self.members)
            .field("layout", &self.layout)
            .field("cases", &self.kept.len())
            .field("sampled", &self.sample.len())
            .finish_non_exhaustive()
    }
}

impl Plan {
    /// Weighs the cases, fits the recipe into its memory, and chooses the sample.
    pub fn new(recipe: &Recipe, survey: &Survey, targets: &Targets, weights: Option<&[f64]>) -> Result<Self> {
        recipe.check()?;
        let weights = weigh(survey, targets, weights, recipe.class_weight.as_ref())?;
        let kept: Vec<_> = (0..weights.len()).filter(|&case| weights[case] > 0.0).collect();
        let layout = survey.layout(kept.iter().copied(), recipe.lengths)?;

        let given_groups = Candidates { numbers: &kept, targets }.given_groups();
        let largest_group = given_groups.map_or(1, |groups| groups.largest());
        let problem = Problem {
            recipe,
            layout,
            cases: kept.len(),
            longest: survey.longest(&kept),
            scores: targets.scores(),
            real_targets: if targets.is_regression() { targets.scores() } else { 0 },
            largest_group,
        };
        let Arrangement { members, streamed, tree_cases, tasks } = problem.arrange()?;
        let members = seeded(members, recipe.seed);

        let draw = |count, number| {
            draw_sample(&kept, targets, &weights, count, Random::new(recipe.seed, Purpose::Sample, number))
        };
        let Drawn { cases: sample, importance } = draw(if streamed { SAMPLE } else { kept.len() }, 0);
        // A smaller draw from the same stream is a part of the larger.
        let judges = draw(JUDGES, 0);
        let mut tree_samples = Vec::new();
        if let Some(size) = tree_cases {
            let batches = kept.len().div_ceil(size).min(MAX_TREE_BATCHES);
            tree_samples.extend((1..=batches).map(|number| draw(size, number)));
        }
        let mut extremes = survey.extremes().to_vec();
        extremes.retain(|extreme| weights[extreme.case] > 0.0);
        let recipe = recipe.clone();
        let targets = targets.clone();
        Ok(Self {
            recipe,
            members,
            layout,
            extremes,
            targets,
            weights,
            kept,
            sample,
            importance,
            judges,
            tree_samples,
            tasks,
        })
    }

    /// The cases, in order, that [`Self::start`] needs. It is all that count, unless the fit is streamed.
    pub fn sample(&self) -> &[usize] {
        &self.sample
    }

    /// The cases, in order, that each call of [`Training::grow`] needs. Only a streamed fit with trees has any.
    pub fn tree_samples(&self) -> impl Iterator<Item = &[usize]> {
        self.tree_samples.iter().map(|drawn| &drawn.cases[..])
    }

    /// Fits the transforms and their scaling to `sample`, which holds the cases of [`Self::sample`].
    pub fn start(&self, sample: &dyn Source, context: &Context) -> Result<Training> {
        Training::start(self.clone(), sample, context)
    }

    pub(super) fn candidates(&self) -> Candidates<'_> {
        Candidates { numbers: &self.sample, targets: &self.targets }
    }

    pub(super) fn is_streamed(&self) -> bool {
        self.sample.len() < self.kept.len()
    }

    /// What the left-out scores of each case of the sample count for, which is 0 unless it is a judge.
    pub(super) fn say_of_sample(&self) -> Vec<f64> {
        let mut say = vec![0.0; self.sample.len()];
        for (case, &importance) in self.judges.cases.iter().zip(&self.judges.importance) {
            let row = self.sample.binary_search(case).expect("every judge is in the sample");
            say[row] = importance;
        }
        say
    }

    pub(super) fn sample_weights(&self) -> Vec<f64> {
        self.sample.iter().map(|&case| self.weights[case]).collect()
    }
}

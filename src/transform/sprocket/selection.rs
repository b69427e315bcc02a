//! Choosing SPROCKET's prototypes.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView1, s};
use serde::{Deserialize, Serialize};

use super::Sprocket;
use crate::allocate::zeros;
use crate::error::bad_parameter;
use crate::random::{Purpose, Random};
use crate::series::Prepared;
use crate::transform::blends::{Blend, blends};
use crate::transform::{Examples, Fitted, Request, apply, chunks};
use crate::{Context, Result};

/// The most cases whose distances k-means++ computes at once.
const CHUNK_CASES: usize = 1024;

/// How each kernel's prototypes are drawn. They are always distinct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    /// Uniformly from blends, each the mean of at least three near cases of one class. It is the only way
    /// that keeps no training series in the model.
    #[default]
    Blend,
    /// Uniformly from the cases, as in the paper.
    Random,
    /// In proportion to the classes.
    Stratified,
    /// Each with a chance in proportion to its distance from the nearest one so far (the paper's algorithm
    /// 3). This nearly doubles the cost of a fit.
    #[serde(rename = "kmeans++")]
    KMeansPlusPlus,
}

impl Sprocket {
    /// What the prototypes are drawn from.
    pub(super) fn candidates(&self, examples: &Examples, context: &Context) -> Result<Vec<Blend>> {
        match self.selection {
            Selection::Blend => blends(examples, context),
            _ => Ok((0..examples.series.source.cases()).map(Blend::of_one).collect()),
        }
    }

    /// For each kernel, the indices of some of the `candidates`.
    pub(super) fn choose_prototypes(
        &self,
        candidates: &[Blend],
        examples: &Examples,
        context: &Context,
    ) -> Result<Vec<Vec<usize>>> {
        let count = self.prototype_count(examples.sample.total).min(candidates.len());
        let stream_of = |kernel| Random::new(examples.seed, Purpose::Prototypes, kernel);
        let streams = (0..self.kernel_count()).map(stream_of);
        match self.selection {
            Selection::Blend | Selection::Random => {
                Ok(streams.map(|mut random| random.distinct(count, candidates.len())).collect())
            }
            Selection::Stratified => {
                let classes = group_by_class(examples)?;
                Ok(streams.map(|mut random| stratified(&mut random, &classes, count)).collect())
            }
            Selection::KMeansPlusPlus => {
                self.spread_out(streams.collect(), candidates, count, examples, context)
            }
        }
    }

    /// k-means++ for all kernels at once: each round is a transform with the newest prototypes alone.
    fn spread_out(
        &self,
        mut streams: Vec<Random>,
        candidates: &[Blend],
        count: usize,
        examples: &Examples,
        context: &Context,
    ) -> Result<Vec<Vec<usize>>> {
        let cases = examples.series.source.cases();
        let first: Vec<_> = streams.iter_mut().map(|random| vec![random.below(cases)]).collect();
        let mut chosen = first.clone();
        // For each kernel, each case's distance from its nearest prototype so far.
        let mut nearest = zeros::<f32>(chosen.len(), cases)?;
        nearest.fill(f32::INFINITY);

        for round in 1..count {
            let newest: Vec<_> = chosen.iter().map(|prototypes| vec![prototypes[round - 1]]).collect();
            // The kernels keep one scale throughout, so that the rounds' distances can be compared.
            let probe = self.with_prototypes(candidates, &newest, Some(&first), examples, context)?;
            lower_nearest(&mut nearest, &probe, examples.series, context)?;
            for (kernel, random) in streams.iter_mut().enumerate() {
                let case = draw_by_distance(random, nearest.row(kernel), &chosen[kernel]);
                chosen[kernel].push(case);
            }
        }
        Ok(chosen)
    }
}

struct Class {
    /// Its cases among the examples.
    cases: Vec<usize>,
    /// Its size in the whole training set.
    size: usize,
}

/// The classes that the examples have, in order.
fn group_by_class(examples: &Examples) -> Result<Vec<Class>> {
    let (Some(of_examples), Some(of_training_set)) = (examples.sample.classes, examples.sample.all_classes)
    else {
        let problem =
            "is stratified, which needs class labels; pass them to fit, or choose another selection";
        return Err(bad_parameter("selection", problem));
    };
    let mut sizes = HashMap::new();
    for &class in of_training_set {
        *sizes.entry(class).or_insert(0) += 1;
    }

    let mut order: Vec<_> = (0..examples.series.source.cases()).collect();
    order.sort_by_key(|&case| of_examples[case]);
    let mut classes = Vec::new();
    for cases in order.chunk_by(|&a, &b| of_examples[a] == of_examples[b]) {
        let class = of_examples[cases[0]];
        classes.push(Class { cases: cases.to_vec(), size: sizes[&class] });
    }
    Ok(classes)
}

/// Systematic sampling gives each class its proportion of `count` rounded down or up, and exactly that
/// proportion on average.
fn stratified(random: &mut Random, classes: &[Class], count: usize) -> Vec<usize> {
    let total_size = classes.iter().map(|class| class.size).sum();
    let offset = random.below(total_size);
    let mut size_so_far = 0;
    let mut later_cases: usize = classes.iter().map(|class| class.cases.len()).sum();
    let mut chosen = Vec::new();
    for class in classes {
        size_so_far += class.size;
        later_cases -= class.cases.len();
        let in_proportion = (size_so_far * count + offset) / total_size;
        // Where a sample has too few of a class for its quota, the others make up for it.
        let due = in_proportion.max(count.saturating_sub(later_cases));
        let quota = (due - chosen.len()).min(class.cases.len());
        for index in random.distinct(quota, class.cases.len()) {
            chosen.push(class.cases[index]);
        }
    }
    chosen
}

/// Lowers `nearest`, which is (kernel, case), to the distances from each kernel's one prototype in `probe`.
fn lower_nearest(
    nearest: &mut Array2<f32>,
    probe: &dyn Fitted,
    series: Prepared,
    context: &Context,
) -> Result<()> {
    let layout = series.layout();
    let (kernels, cases) = nearest.dim();
    for chunk in chunks(series, 0..cases, probe.cost(layout), CHUNK_CASES, context) {
        let mut distances = zeros(chunk.len(), kernels)?;
        apply(vec![Request { fitted: probe, out: distances.view_mut() }], series, chunk.clone(), context)?;
        let mut of_chunk = nearest.slice_mut(s![.., chunk]);
        of_chunk.zip_mut_with(&distances.t(), |nearest, &distance| *nearest = nearest.min(distance));
    }
    Ok(())
}

/// Draws a case that is not `taken`, with a chance in proportion to its distance.
fn draw_by_distance(random: &mut Random, distances: ArrayView1<f32>, taken: &[usize]) -> usize {
    // The floor lets cases equal to a prototype be drawn once no others are left.
    let mut chances: Vec<_> = distances.iter().map(|&distance| f64::from(distance).max(1e-100)).collect();
    for &case in taken {
        chances[case] = 0.0;
    }
    let mut rest = random.uniform() * chances.iter().sum::<f64>();
    for (case, chance) in chances.iter().enumerate() {
        rest -= chance;
        if rest < 0.0 {
            return case;
        }
    }
    // Rounding left some of the sum over.
    chances.iter().rposition(|&chance| chance > 0.0).expect("there are no more prototypes than cases")
}

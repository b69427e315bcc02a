//! Choosing and keeping SPROCKET's prototypes.

use std::collections::HashMap;

use ndarray::{ArrayViewMut2, s};
use serde::{Deserialize, Serialize};

use super::Sprocket;
use crate::allocate::zeros;
use crate::arrays::Arrays;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Layout, Prepared, Source};
use crate::transform::{Examples, apply, chunks};
use crate::{Context, Result};

/// How each kernel's prototypes are drawn from the training cases. They are always distinct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    /// Uniformly.
    #[default]
    Random,
    /// In proportion to the classes.
    Stratified,
    /// Each with a chance in proportion to its distance from the nearest one so far (the paper's algorithm
    /// 3). This nearly doubles the cost of a fit.
    #[serde(rename = "kmeans++")]
    KMeansPlusPlus,
}

impl Selection {
    /// `count` of the examples for each of `kernels` kernels.
    pub(super) fn choose(
        self,
        sprocket: &Sprocket,
        kernels: usize,
        count: usize,
        examples: &Examples,
        context: &Context,
    ) -> Result<Vec<Vec<usize>>> {
        let cases = examples.series.source.cases();
        let streams = (0..kernels).map(|kernel| Random::new(examples.seed, Purpose::Prototypes, kernel));
        Ok(match self {
            Self::Random => streams.map(|mut random| random.distinct(count, cases)).collect(),
            Self::Stratified => {
                let (classes, all) = examples.classes.unwrap_or_default();
                let mut order: Vec<_> = (0..cases).collect();
                order.sort_by_key(|&case| classes[case]);
                let mut sizes = HashMap::new();
                all.iter().for_each(|class| *sizes.entry(class).or_insert(0) += 1);
                let groups = order.chunk_by(|&a, &b| classes[a] == classes[b]);
                let groups: Vec<_> = groups.map(|members| (members, sizes[&classes[members[0]]])).collect();
                streams.map(|mut random| stratified(&mut random, &groups, count)).collect()
            }
            Self::KMeansPlusPlus => spread_out(sprocket, streams.collect(), count, examples, context)?,
        })
    }
}

/// Systematic sampling gives each class its share of `count` rounded down or up, and that share on average.
/// A class comes with its examples and its size in the whole training set.
fn stratified(random: &mut Random, classes: &[(&[usize], usize)], count: usize) -> Vec<usize> {
    let total = classes.iter().map(|class| class.1).sum();
    let mut later: usize = classes.iter().map(|class| class.0.len()).sum();
    let (offset, mut seen, mut chosen) = (random.below(total), 0, Vec::new());
    for (members, size) in classes {
        (seen, later) = (seen + size, later - members.len());
        // Where a sample has too few of a class for its share, the others make up for it.
        let due = ((seen * count + offset) / total).max(count.saturating_sub(later));
        let quota = (due - chosen.len()).min(members.len());
        chosen.extend(random.distinct(quota, members.len()).into_iter().map(|member| members[member]));
    }
    chosen
}

/// k-means++ for all kernels at once: each round is a transform with the newest prototypes alone.
fn spread_out(
    sprocket: &Sprocket,
    mut streams: Vec<Random>,
    count: usize,
    examples: &Examples,
    context: &Context,
) -> Result<Vec<Vec<usize>>> {
    let (cases, layout) = (examples.series.source.cases(), examples.series.layout());
    let mut chosen: Vec<_> = streams.iter_mut().map(|random| vec![random.below(cases)]).collect();
    let mut nearest = zeros::<f32>(chosen.len(), cases)?;
    nearest.fill(f32::INFINITY);
    let first = chosen.clone();
    for round in 1..count {
        let newest: Vec<_> = chosen.iter().map(|chosen| vec![chosen[round - 1]]).collect();
        // The kernels keep one scale throughout, so that the rounds' distances can be compared.
        let probe = sprocket.with_prototypes(&newest, Some(&first), examples, context)?;
        for chunk in chunks(cases, layout, probe.cost(layout), 1024, context) {
            let mut found = zeros(chunk.len(), chosen.len())?;
            apply(&*probe, examples.series, chunk.clone(), found.view_mut(), context)?;
            nearest
                .slice_mut(s![.., chunk])
                .zip_mut_with(&found.t(), |nearest, &found| *nearest = nearest.min(found));
        }
        for ((chosen, random), nearest) in chosen.iter_mut().zip(&mut streams).zip(nearest.rows()) {
            // The floor lets cases equal to a prototype be drawn once no others are left.
            let mut chances: Vec<_> =
                nearest.iter().map(|&distance| f64::from(distance).max(1e-100)).collect();
            chosen.iter().for_each(|&case| chances[case] = 0.0);
            let mut rest = random.uniform() * chances.iter().sum::<f64>();
            let open = (0..cases).filter(|&case| chances[case] > 0.0);
            let hit = open.clone().find(|&case| {
                rest -= chances[case];
                rest < 0.0
            });
            chosen.extend(hit.or(open.max()));
        }
    }
    Ok(chosen)
}

/// The prepared training series that serve as prototypes, each kept once.
pub(super) struct Prototypes {
    pub series: Batch,
    /// The index in the training data of each of `series`.
    cases: Vec<u32>,
    /// For each kernel, `count` rows of `series`.
    rows: Vec<u32>,
    pub count: usize,
}

impl Prototypes {
    pub(super) fn new(chosen: &[Vec<usize>], examples: Prepared, context: &Context) -> Result<Self> {
        let mut used = chosen.concat();
        used.sort_unstable();
        used.dedup();
        Ok(Self {
            series: examples.batch(&used, context)?,
            cases: used.iter().map(|&case| examples.source.number(case) as u32).collect(),
            rows: chosen
                .iter()
                .flatten()
                .map(|case| used.partition_point(|used| used < case) as u32)
                .collect(),
            count: chosen[0].len(),
        })
    }

    #[inline(always)]
    pub(super) fn row(&self, kernel: usize, prototype: usize) -> usize {
        self.rows[kernel * self.count + prototype] as usize
    }

    /// Replaces each prototype's zero distance to itself, which no new case will ever show, by the smallest
    /// other value in its column.
    pub(super) fn hide_own_zeros(&self, fitted_on: &dyn Source, mut features: ArrayViewMut2<f32>) {
        if features.nrows() < 2 {
            return;
        }
        let numbers: Vec<_> = (0..fitted_on.cases()).map(|case| fitted_on.number(case) as u32).collect();
        let position = |&row: &u32| numbers.partition_point(|&number| number < self.cases[row as usize]);
        let own: Vec<_> =
            self.rows.iter().map(position).enumerate().map(|(column, case)| (case, column)).collect();
        own.iter().for_each(|&cell| features[cell] = f32::INFINITY);
        let mut smallest = features.row(0).to_owned();
        for row in features.rows() {
            smallest.zip_mut_with(&row, |smallest, &value| *smallest = smallest.min(value));
        }
        own.iter().for_each(|&cell| features[cell] = smallest[cell.1]);
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        let Batch { cases, channels, length, .. } = self.series;
        let series: Vec<_> =
            (0..cases * channels).map(|row| self.series.series(row / channels, row % channels)).collect();
        arrays.put("prototype_series", &[cases, channels, length], &series.concat());
        arrays.put("prototype_cases", &[cases], &self.cases);
        arrays.put("prototype_rows", &[self.rows.len() / self.count, self.count], &self.rows);
    }

    pub(super) fn load(
        arrays: &Arrays,
        kernels: usize,
        Layout { channels, length, .. }: Layout,
    ) -> Result<Self> {
        let (cases, count) = (arrays.size("prototype_cases", 0)?, arrays.size("prototype_rows", 1)?);
        let values: Vec<f32> = arrays.get("prototype_series", &[cases, channels, length])?;
        let mut series = Batch::zeros(cases, channels, length)?;
        series
            .series_mut()
            .zip(values.chunks_exact(length))
            .for_each(|(out, values)| out.copy_from_slice(values));
        let rows = arrays.within("prototype_rows", &[kernels, count], 0..cases)?;
        Ok(Self { series, cases: arrays.get("prototype_cases", &[cases])?, rows, count })
    }
}

//! Blends of training cases, which a fitted transform can keep without keeping any recording.
//!
//! Each class is split into groups of at least three near cases: the case farthest from the mean of those
//! left, with its two nearest. The groups are disjoint, since means that overlap could be unmixed. Near-copies
//! count as one case, and of windows that overlap only one is used.

use fearless_simd::dispatch;

use super::Examples;
use crate::groups::Groups;
use crate::kinship::{Kinship, Stretch, squared_distance};
use crate::parallel::evenly_spread;
use crate::series::{Batch, Prepared, Spread, Subset};
use crate::{Context, Result};

/// The fewest distinct cases in a blend.
pub(super) const BLEND_CASES: usize = 3;
/// The most examples that are blended. Grouping them takes time as their square.
const MAX_CASES: usize = 4096;
/// Series are all but equal up to this mean squared difference, where a channel has a variance of 1.
const ALL_BUT_EQUAL: f32 = 0.002;
/// A case far louder than the rest of its blend would show through, so it is damped to this many times their
/// median deviation.
const LOUDEST: f64 = 1.5;

/// A weighted sum of examples.
#[derive(Clone)]
pub(super) struct Blend {
    pub ingredients: Vec<Ingredient>,
}

#[derive(Clone, Copy)]
pub(super) struct Ingredient {
    pub case: usize,
    pub weight: f32,
}

impl Blend {
    /// One example as it is.
    pub(super) fn of_one(case: usize) -> Self {
        Self { ingredients: vec![Ingredient { case, weight: 1.0 }] }
    }

    /// Adds its channels, at the layout's length, to `out`.
    pub(super) fn add_to(&self, out: &mut [&mut [f32]], series: Prepared, context: &Context) -> Result<()> {
        let batch = series.batch(&self.cases(), 0, context)?;
        for (channel, out) in out.iter_mut().enumerate() {
            self.add_channel(&batch, channel, out);
        }
        Ok(())
    }

    /// For each channel, the factor by which blending shrank its vibration, given the `blended` channels.
    pub(super) fn vibration_losses(
        &self,
        blended: &[&mut [f32]],
        series: Prepared,
        context: &Context,
    ) -> Result<Vec<f32>> {
        let batch = series.batch(&self.cases(), 0, context)?;
        // Unrelated cases lose this much.
        let most = (self.ingredients.len() as f32).sqrt();
        let mut losses = Vec::new();
        for (channel, blended) in blended.iter().enumerate() {
            let mut before = 0.0;
            for (index, ingredient) in self.ingredients.iter().enumerate() {
                before += ingredient.weight * roughness(batch.series(index, channel));
            }
            let after = roughness(blended);
            losses.push(if after > 0.0 { (before / after).clamp(1.0, most) } else { 1.0 });
        }
        Ok(losses)
    }

    fn cases(&self) -> Vec<usize> {
        self.ingredients.iter().map(|ingredient| ingredient.case).collect()
    }

    /// `batch` has a case for each ingredient.
    fn add_channel(&self, batch: &Batch, channel: usize, out: &mut [f32]) {
        let spreads: Vec<_> = (0..batch.cases).map(|index| spread_of(batch.series(index, channel))).collect();
        let limit = LOUDEST * self.median_deviation(&spreads);
        for (index, ingredient) in self.ingredients.iter().enumerate() {
            let Spread { mean, deviation, .. } = spreads[index];
            let damping = if deviation > limit { 1.0 - limit / deviation } else { 0.0 };
            for (sum, value) in out.iter_mut().zip(batch.series(index, channel)) {
                *sum += ingredient.weight * (value - damping as f32 * (value - mean as f32));
            }
        }
    }

    /// The weighted median of the deviations in `spreads`, which has one for each ingredient.
    fn median_deviation(&self, spreads: &[Spread]) -> f64 {
        let mut order: Vec<_> = (0..spreads.len()).collect();
        order.sort_by(|&a, &b| spreads[a].deviation.total_cmp(&spreads[b].deviation));
        let mut weight = 0.0;
        for index in order {
            weight += self.ingredients[index].weight;
            if weight > 0.5 {
                return spreads[index].deviation;
            }
        }
        0.0
    }
}

/// The root of the summed squared steps.
fn roughness(values: &[f32]) -> f32 {
    let squares = values.array_windows().map(|[earlier, later]| f64::from(later - earlier).powi(2));
    squares.sum::<f64>().sqrt() as f32
}

fn spread_of(values: &[f32]) -> Spread {
    let values: Vec<_> = values.iter().map(|&value| f64::from(value)).collect();
    Spread::of(&values)
}

/// At least one blend. With too few distinct examples to make any, it is flat.
pub(super) fn blends(examples: &Examples, context: &Context) -> Result<Vec<Blend>> {
    let mut cases = evenly_spread(examples.series.source.cases(), MAX_CASES);
    let mut kinship = kinship_of(examples.series, &cases, context)?;
    let apart = without_overlaps(&kinship.stretches);
    if apart.len() < cases.len() {
        cases = apart.into_iter().map(|index| cases[index]).collect();
        kinship = kinship_of(examples.series, &cases, context)?;
    }

    let classes: Vec<_> = cases.iter().map(|&case| examples.sample.classes.map(|all| all[case])).collect();

    // Near-copies go wherever the first of them goes.
    let copies = Groups::by_key(&first_copies(&kinship, &classes));
    let firsts: Vec<_> = copies.iter().map(|copies| copies[0]).collect();
    let classes: Vec<_> = firsts.iter().map(|&first| classes[first]).collect();
    let mut grouping = Grouping { kinship: &kinship, groups: Vec::new() };
    let mut left_over = Vec::new();
    for class in Groups::by_key(&classes).iter() {
        left_over.extend(grouping.split(class.iter().map(|&index| firsts[index]).collect(), context)?);
    }
    // What is left of small classes is blended across the classes.
    let left_over = grouping.split(left_over, context)?;
    if !left_over.is_empty() && !grouping.groups.is_empty() {
        grouping.join_nearest(&left_over, 0);
    }
    if grouping.groups.is_empty() {
        let ingredients = cases.iter().map(|&case| Ingredient { case, weight: 0.0 }).collect();
        return Ok(vec![Blend { ingredients }]);
    }

    let mut blends = Vec::new();
    for group in &grouping.groups {
        let mut ingredients = Vec::new();
        for first in group {
            let copies = copies.get(firsts.binary_search(first).expect("groups hold first copies"));
            let weight = ((group.len() * copies.len()) as f32).recip();
            ingredients.extend(copies.iter().map(|&copy| Ingredient { case: cases[copy], weight }));
        }
        blends.push(Blend { ingredients });
    }
    Ok(blends)
}

fn kinship_of(series: Prepared, cases: &[usize], context: &Context) -> Result<Kinship> {
    let source = Subset { source: series.source, rows: cases };
    let kinship = Kinship::find(Prepared { source: &source, ..series }, context);
    kinship.map_err(|error| error.renumbered(|case| cases[case]))
}

/// Some cases, in order, of which no two share a point. Were a recording's points each in several blends, the
/// blends would be enough equations to solve for it.
fn without_overlaps(stretches: &[Stretch]) -> Vec<usize> {
    let mut by_place: Vec<_> = (0..stretches.len()).collect();
    by_place.sort_by_key(|&case| stretches[case]);
    let mut kept: Vec<usize> = Vec::new();
    for case in by_place {
        if kept.last().is_none_or(|&last| !stretches[last].overlaps(stretches[case])) {
            kept.push(case);
        }
    }
    kept.sort_unstable();
    kept
}

/// Each case's first near-copy. The cases of a small, tight class may all pass for copies, so in a class that
/// would be left with too few, they must also be all but equal.
fn first_copies(kinship: &Kinship, classes: &[Option<u32>]) -> Vec<usize> {
    let mut firsts = kinship.first_copies.clone();
    for class in Groups::by_key(classes).iter() {
        if class.iter().filter(|&&case| firsts[case] == case).count() >= BLEND_CASES {
            continue;
        }
        for &case in class {
            let difference = &kinship.outlines.row(case) - &kinship.outlines.row(firsts[case]);
            if difference.dot(&difference) > ALL_BUT_EQUAL * difference.len() as f32 {
                firsts[case] = case;
            }
        }
    }
    firsts
}

struct Grouping<'a> {
    kinship: &'a Kinship,
    groups: Vec<Vec<usize>>,
}

impl Grouping<'_> {
    fn outline(&self, case: usize) -> &[f32] {
        self.kinship.outlines.row(case).to_slice().expect("the layout is standard")
    }

    /// Puts all of `cases` in new groups, or gives them back if they make none.
    fn split(&mut self, mut cases: Vec<usize>, context: &Context) -> Result<Vec<usize>> {
        let first_group = self.groups.len();
        let mut sums = vec![0.0; self.kinship.outlines.ncols()];
        self.add_outlines(&cases, 1.0, &mut sums);
        while let Some(group) = self.next_group(&cases, &sums, context) {
            self.add_outlines(&group, -1.0, &mut sums);
            cases.retain(|case| !group.contains(case));
            self.groups.push(group);
            context.poll()?;
        }
        if self.groups.len() == first_group {
            return Ok(cases);
        }
        self.join_nearest(&cases, first_group);
        Ok(Vec::new())
    }

    fn add_outlines(&self, cases: &[usize], sign: f64, sums: &mut [f64]) {
        for &case in cases {
            for (sum, &value) in sums.iter_mut().zip(self.outline(case)) {
                *sum += sign * f64::from(value);
            }
        }
    }

    /// The case farthest from the mean of `cases`, whose outlines have these `sums`, with its nearest.
    fn next_group(&self, cases: &[usize], sums: &[f64], context: &Context) -> Option<Vec<usize>> {
        let mean: Vec<_> = sums.iter().map(|sum| (sum / cases.len() as f64) as f32).collect();
        let (_, farthest) =
            self.distances(&mean, cases, context).into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut candidates = self.distances(self.outline(farthest), cases, context);
        let mut group = vec![farthest];
        while group.len() < BLEND_CASES {
            candidates.retain(|(_, case)| !group.contains(case));
            let &(_, nearest) = candidates.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
            group.push(nearest);
        }
        Some(group)
    }

    /// Each of `cases` after its squared distance from `outline`.
    fn distances(&self, outline: &[f32], cases: &[usize], context: &Context) -> Vec<(f32, usize)> {
        let all = self.kinship.outlines.as_slice().expect("the layout is standard");
        let mut distances = Vec::with_capacity(cases.len());
        dispatch!(context.level(), _ => for &case in cases {
            let other = &all[case * outline.len()..][..outline.len()];
            distances.push((squared_distance(outline, other), case));
        });
        distances
    }

    /// Adds each of `cases` to the nearest of the groups from `first_group` on.
    fn join_nearest(&mut self, cases: &[usize], first_group: usize) {
        for &case in cases {
            let distance =
                |group: usize| squared_distance(self.outline(case), self.outline(self.groups[group][0]));
            let distances = (first_group..self.groups.len()).map(|group| (distance(group), group));
            let (_, nearest) = distances.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a group");
            self.groups[nearest].push(case);
        }
    }
}

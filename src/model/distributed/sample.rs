//! The cases whose features a streamed fit holds.

use crate::Targets;
use crate::random::Random;

/// Some training cases, in order.
#[derive(Clone)]
pub(super) struct Drawn {
    pub cases: Vec<usize>,
    /// The weight that each stands for.
    pub importance: Vec<f64>,
}

/// `count` of the `kept` cases, or all of them if they are no more.
///
/// This is priority sampling (Duffield, Lund and Thorup). Heavy cases and those of rare classes are likelier
/// to be drawn, and each stands for its weight over its chance, so weighted sums over the sample are unbiased.
pub(super) fn draw_sample(
    kept: &[usize],
    targets: &Targets,
    weights: &[f64],
    count: usize,
    mut random: Random,
) -> Drawn {
    if kept.len() <= count {
        return Drawn { cases: kept.to_vec(), importance: kept.iter().map(|&case| weights[case]).collect() };
    }
    let classes = targets.classes().len().max(1);
    let mut class_sizes = vec![0.0; classes];
    for &case in kept {
        class_sizes[targets.class_of(case)] += 1.0;
    }
    let appeal = |case: usize| {
        let rarity = kept.len() as f64 / (classes as f64 * class_sizes[targets.class_of(case)]);
        weights[case] + rarity
    };

    let mut ranked = Vec::with_capacity(kept.len());
    // Cases are drawn in pairs, so that the sample shows whether neighbours are alike.
    for pair in kept.chunks(2) {
        let luck = 1.0 - random.uniform();
        ranked.extend(pair.iter().map(|&case| (appeal(case) / luck, case)));
    }
    ranked.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    let (threshold, _) = ranked[count];

    let mut drawn = Vec::with_capacity(count);
    for &(_, case) in &ranked[..count] {
        let one_over_chance = (threshold / appeal(case)).max(1.0);
        drawn.push((case, weights[case] * one_over_chance));
    }
    drawn.sort_unstable_by_key(|&(case, _)| case);
    let (cases, importance) = drawn.into_iter().unzip();
    Drawn { cases, importance }
}

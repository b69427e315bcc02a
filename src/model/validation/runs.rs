//! Runs: consecutive cases of one class, such as the windows of one recording.

use ndarray::{Array2, ArrayView2};

use super::{Candidates, longest_run};
use crate::groups::Groups;

/// Neighbours are alike if their features, less their class's mean, have a mean cosine above this.
const ALIKE: f32 = 0.2;
/// Fewer neighbours than this say nothing.
const MIN_PAIRS: usize = 10;
/// In regression, this many ranges of the first target stand for classes.
const TARGET_RANGES: usize = 8;

/// For each case, its cosine with the one before it, if that is of its class.
pub(super) fn likeness_of_neighbours(cases: &Candidates, sketches: ArrayView2<f32>) -> Vec<Option<f32>> {
    let kinds =
        if cases.targets.is_regression() { target_ranges(cases, TARGET_RANGES) } else { cases.classes() };
    let mut means = Array2::zeros((kinds.iter().max().map_or(0, |last| last + 1), sketches.ncols()));
    for kind in Groups::by_key(&kinds).iter() {
        for &case in kind {
            means.row_mut(kinds[case]).scaled_add((kind.len() as f32).recip(), &sketches.row(case));
        }
    }
    let residual = |case: usize| &sketches.row(case) - &means.row(kinds[case]);
    let classes = cases.classes();
    let mut likeness = vec![None; kinds.len()];
    let mut before = residual(0);
    for case in 1..kinds.len() {
        let own = residual(case);
        if classes[case] == classes[case - 1] {
            let norms = (own.dot(&own) * before.dot(&before)).sqrt();
            likeness[case] = Some(own.dot(&before) / norms.max(f32::MIN_POSITIVE));
        }
        before = own;
    }
    likeness
}

/// For each case, which of `count` equally full ranges its first target is in.
pub(in crate::model) fn target_ranges(cases: &Candidates, count: usize) -> Vec<usize> {
    let targets: Vec<_> = cases.numbers.iter().map(|&case| cases.targets.of(case)[0]).collect();
    let mut sorted = targets.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let range = |target: &f64| sorted.partition_point(|other| other < target) * count / sorted.len();
    targets.iter().map(range).collect()
}

/// Whether cases resemble those next to them in the training set. `numbers` are their places in it.
pub(super) fn neighbours_are_alike(numbers: &[usize], likeness: &[Option<f32>]) -> bool {
    let is_next = |&case: &usize| numbers[case] == numbers[case - 1] + 1;
    let mut cosines: Vec<_> = (1..numbers.len()).filter(is_next).filter_map(|case| likeness[case]).collect();
    if cosines.len() < MIN_PAIRS {
        // The cases between may have been dropped, or merged with their twins.
        cosines = likeness.iter().flatten().copied().collect();
    }
    cosines.len() >= MIN_PAIRS && cosines.iter().sum::<f32>() > ALIKE * cosines.len() as f32
}

/// For each case, the first of its run. Each of the `stretches` is cut until no run is too much of its class,
/// wherever the `strength` of a case's link to the one before it is least.
pub(super) fn cut_into_runs<'a>(
    stretches: impl Iterator<Item = &'a [usize]>,
    classes: &[usize],
    strength: impl Fn(usize) -> f32,
) -> Vec<usize> {
    let mut class_sizes = vec![0; classes.iter().max().map_or(0, |last| last + 1)];
    for &class in classes {
        class_sizes[class] += 1;
    }
    let mut firsts = vec![0; classes.len()];
    for mut stretch in stretches {
        let longest = longest_run(class_sizes[classes[stretch[0]]]);
        while !stretch.is_empty() {
            let mut length = stretch.len();
            if length > longest {
                // Of equally weak links, the last is cut.
                let cuts = (longest.div_ceil(4)..=longest).rev();
                let by_strength =
                    |&a: &usize, &b: &usize| strength(stretch[a]).total_cmp(&strength(stretch[b]));
                length = cuts.min_by(by_strength).expect("a run may have one case");
            }
            let run = stretch.split_off(..length).expect("the stretch is as long");
            for &case in run {
                firsts[case] = run[0];
            }
        }
    }
    firsts
}

//! The forest, against slow textbook twins.

mod saved;

use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array2, ArrayView1, Axis, array, s};

use super::columns::{BLOCK, Lanes};
use super::entropy::Entropy;
use super::rows::Rows;
use super::search::{Criterion, Search};
use super::sides::Candidates;
use super::trees::Node;
use super::variance::Variance;
use super::{Answers, FOLDS, Forest, Lessons};
use crate::random::{Purpose, Random};
use crate::{Context, Error, SimdLevel};

/// A fold that no tree leaves out.
const NO_FOLD: u8 = u8::MAX;

/// Lessons that own their data.
#[derive(Clone)]
struct Problem {
    features: Array2<f32>,
    /// 0 in regression.
    classes: usize,
    labels: Vec<usize>,
    values: Array2<f64>,
    weights: Vec<f64>,
    folds: Vec<u8>,
    fewest_cases: usize,
}

impl Problem {
    /// Random features and answers, with equal weights and no case left out. Regression has two targets.
    fn noise(cases: usize, features: usize, classes: usize) -> Self {
        let mut random = Random::new(1, Purpose::Sample, cases);
        Self {
            features: Array2::from_shape_simple_fn((cases, features), || random.uniform() as f32),
            classes,
            labels: (0..cases).map(|_| random.below(classes.max(1))).collect(),
            values: Array2::from_shape_simple_fn((cases, 2), || random.uniform()),
            weights: vec![1.0; cases],
            folds: vec![NO_FOLD; cases],
            fewest_cases: 1,
        }
    }

    fn weighted(mut self) -> Self {
        let mut random = Random::new(2, Purpose::Sample, 0);
        self.weights.fill_with(|| 0.01 + random.uniform());
        self
    }

    fn folded(mut self) -> Self {
        self.folds = (0..self.folds.len()).map(|case| (case % FOLDS) as u8).collect();
        self
    }

    fn lessons(&self) -> Lessons<'_> {
        let answers = match self.classes {
            0 => Answers::Values(self.values.view()),
            count => Answers::Classes { of_cases: &self.labels, count },
        };
        Lessons {
            features: self.features.view(),
            answers,
            weights: &self.weights,
            folds: &self.folds,
            fewest_cases: self.fewest_cases,
        }
    }

    fn grow(&self, trees: usize) -> Forest {
        Forest::grow(self.lessons(), 0..trees, 7, &Context::new(1)).unwrap()
    }

    /// The scores of a forest that is sure of every case.
    fn ideal_scores(&self) -> Array2<f64> {
        let sign = |case: usize, class| if self.labels[case] == class { 1.0 } else { -1.0 };
        match self.classes {
            0 => self.values.clone(),
            2 => Array2::from_shape_fn((self.labels.len(), 1), |(case, _)| sign(case, 1)),
            count => Array2::from_shape_fn((self.labels.len(), count), |(case, class)| sign(case, class)),
        }
    }

    /// The entropy or the squared error of some cases, in the units that the forest uses.
    fn impurity(&self, cases: &[usize]) -> f64 {
        let average = self.weights.iter().sum::<f64>() / self.weights.len() as f64;
        let weight = |case: usize| self.weights[case] / average;
        let total: f64 = cases.iter().map(|&case| weight(case)).sum();
        let mut impurity = 0.0;
        for &case in cases {
            if self.classes > 0 {
                let alike = cases.iter().filter(|&&other| self.labels[other] == self.labels[case]);
                let share = alike.map(|&other| weight(other)).sum::<f64>() / total;
                impurity -= weight(case) * share.log2();
                continue;
            }
            for target in self.values.columns() {
                let mean = cases.iter().map(|&other| weight(other) * target[other]).sum::<f64>() / total;
                impurity += weight(case) * (target[case] - mean).powi(2) / target.var(0.0);
            }
        }
        impurity
    }
}

/// Two classes, several, and regression; each with equal and with unequal weights.
fn every_kind(cases: usize, features: usize) -> Vec<Problem> {
    let mut problems = Vec::new();
    for classes in [2, 9, 0] {
        let problem = Problem::noise(cases, features, classes).folded();
        problems.push(problem.clone().weighted());
        problems.push(problem);
    }
    problems
}

fn scores(forest: &Forest, features: &Array2<f32>) -> Array2<f64> {
    let mut out = Array2::from_elem((features.nrows(), forest.scores()), f64::NAN);
    forest.score(features.view(), out.view_mut(), &Context::new(2)).unwrap();
    out
}

#[track_caller]
fn assert_close(found: &Array2<f64>, expected: &Array2<f64>, tolerance: f64) {
    assert_eq!(found.dim(), expected.dim());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

/// Reads one whole tree from a listing, and gives the vote that a case reaches in it.
fn reached(nodes: &mut impl Iterator<Item = Node>, case: ArrayView1<f32>) -> usize {
    match nodes.next().unwrap() {
        Node::Leaf { vote } => vote,
        Node::Split { feature, threshold } => {
            let left = reached(nodes, case);
            let right = reached(nodes, case);
            if case[feature] <= threshold { left } else { right }
        }
    }
}

/// The costs of splitting all the rows at 0.4 in the first block.
fn costs(rows: &Rows, mut criterion: impl Criterion) -> [f32; BLOCK] {
    let node = rows.outside(0);
    criterion.enter(&node);
    dispatch!(SimdLevel::best().level, simd => {
        let candidates = Candidates { simd, block: rows.columns.block(0), thresholds: Lanes::splat(simd, 0.4) };
        criterion.judge(&candidates, &node).costs.to_array()
    })
}

#[test]
fn costs_match_the_textbook() {
    for mut problem in every_kind(30, BLOCK) {
        problem.folds.fill(NO_FOLD);
        if problem.classes > 2 {
            // A class of one case takes a short cut.
            problem.labels[0] = problem.classes;
            problem.classes += 1;
        }
        problem.values.column_mut(1).mapv_inplace(|value| 1e9 + 100.0 * value);
        let rows = Rows::new(&problem.lessons(), &problem.weights, 0, &Context::new(1)).unwrap();
        let all: Vec<usize> = (0..30).collect();
        let mut expected = Vec::new();
        for &feature in rows.columns.features_of(0) {
            let (left, right): (Vec<_>, Vec<_>) =
                all.iter().partition(|&&case| problem.features[[case, feature]] <= 0.4);
            expected.push(problem.impurity(&left) + problem.impurity(&right));
        }
        let mut expected = Array2::from_shape_vec((1, BLOCK), expected).unwrap();

        let as_row =
            |costs: [f32; BLOCK]| Array2::from_shape_fn((1, BLOCK), |(_, lane)| f64::from(costs[lane]));
        if problem.classes > 0 {
            assert_close(&as_row(costs(&rows, Entropy::new(&rows, problem.classes))), &expected, 1e-4);
            continue;
        }
        // These costs are changes in the error, in a unit of the node's own.
        let found = as_row(costs(&rows, Variance::new(&rows, problem.values.view())));
        expected -= problem.impurity(&all);
        assert_close(&(&found / -found.sum()), &(&expected / -expected.sum()), 1e-5);
    }
}

#[test]
fn a_node_tries_a_tenth_of_the_features_evenly_with_uniform_thresholds() {
    // Only one feature parts the classes, at any threshold. The others cannot, so it wins whenever it is tried.
    for features in [3, 17, 40, 250] {
        let mut problem = Problem::noise(4, features, 2);
        problem.labels = vec![0, 0, 1, 1];
        problem.features.assign(&array![[0.0], [1.0], [0.0], [1.0]]);
        problem.features.column_mut(1).assign(&array![2.0, 2.0, 6.0, 6.0]);
        let rows = Rows::new(&problem.lessons(), &problem.weights, 0, &Context::new(1)).unwrap();
        let mut criterion = Entropy::new(&rows, 2);
        let mut search = Search::new(&rows, 0, 0);
        let mut thresholds = Vec::new();
        for _ in 0..10_000 {
            let level = SimdLevel::best().level;
            let choice =
                dispatch!(level, simd => search.choose(simd, &rows, &mut criterion, &[0, 1, 2, 3])).unwrap();
            if rows.columns.features_of(choice.block)[choice.lane] == 1 {
                thresholds.push(choice.threshold);
            }
        }
        let expected = 10_000.0 * (features / 10).max(1) as f64 / features as f64;
        assert!((thresholds.len() as f64 / expected - 1.0).abs() < 0.15, "{features}: {}", thresholds.len());
        thresholds.sort_by(f32::total_cmp);
        for (place, threshold) in thresholds.iter().enumerate() {
            assert!((threshold - 2.0 - 4.0 * place as f32 / thresholds.len() as f32).abs() < 0.3);
        }
    }
}

#[test]
fn ties_favour_no_feature() {
    let mut problem = Problem::noise(2, 200, 2);
    problem.labels = vec![0, 1];
    let mut uses = [0; 200];
    for split in problem.grow(6000).trees.splits {
        uses[split.feature as usize] += 1;
    }
    assert!(uses.iter().all(|count| (10..60).contains(count)), "{uses:?}");
}

#[test]
fn trees_grow_until_pure() {
    for classes in [1, 2, 5, 2000, 0] {
        for features in [1, 5, 17, 200] {
            let problem = Problem::noise(60, features, classes);
            assert_close(&scores(&problem.grow(3), &problem.features), &problem.ideal_scores(), 1e-12);
        }
    }
}

#[test]
fn one_varying_feature_is_found_among_constant_ones() {
    let mut problem = Problem::noise(40, 300, 3);
    problem.features.slice_mut(s![.., 1..]).fill(5.0);
    assert_eq!(scores(&problem.grow(4), &problem.features), problem.ideal_scores());
}

#[test]
fn extreme_and_neighbouring_features_are_parted() {
    let mut problem = Problem::noise(6, 1, 6);
    problem.labels = (0..6).collect();
    problem.features = array![[f32::MIN], [-0.0], [1e-45], [1.0], [1.0_f32.next_up()], [f32::MAX]];
    assert_eq!(scores(&problem.grow(20), &problem.features), problem.ideal_scores());
}

#[test]
fn cases_that_cannot_be_parted_vote_by_weight() {
    for mut problem in every_kind(20, 20) {
        problem.features.fill(1.0);
        problem.folds.fill(NO_FOLD);
        let weights = ArrayView1::from(&problem.weights);
        let mean = weights.dot(&problem.ideal_scores()) / weights.sum();
        let found = scores(&problem.grow(3), &Array2::zeros((1, 20)));
        assert_close(&found, &mean.insert_axis(Axis(0)), 1e-6);
    }
}

#[test]
fn a_leaf_weighs_nearly_half_an_average_case() {
    let mut problem = Problem::noise(2, 1, 0);
    problem.values = array![[-1.0], [1.0]];
    for unit in [1e-300, 1.0, 2e306] {
        problem.weights = vec![25.0 * unit, 75.0 * unit];
        assert_eq!(scores(&problem.grow(2), &problem.features), array![[-1.0], [1.0]]);
        problem.weights = vec![24.0 * unit, 76.0 * unit];
        assert_close(&scores(&problem.grow(2), &problem.features), &array![[0.52], [0.52]], 1e-6);
    }
    problem.weights = vec![1e-300, 1e300];
    problem.folds = vec![1, 0];
    assert_eq!(scores(&problem.grow(1), &problem.features), array![[-1.0], [-1.0]]);
}

#[test]
fn a_class_of_four_times_the_weight_gets_four_times_the_odds() {
    let unseen = Problem::noise(20, 25, 0).features;
    for classes in [2, 3] {
        let mut problem = Problem::noise(40, 25, classes);
        let last_class_odds = |problem: &Problem| {
            let found = scores(&problem.grow(50), &unseen);
            found.slice(s![.., -1..]).mapv(|score| (1.0 + score) / (1.0 - score))
        };
        let plain = last_class_odds(&problem);
        problem.weights =
            problem.labels.iter().map(|&class| if class == classes - 1 { 4.0 } else { 1.0 }).collect();
        assert_close(&last_class_odds(&problem), &(4.0 * plain), 1e-9);
    }
}

#[test]
fn no_leaf_of_real_targets_has_too_few_cases() {
    let plain = Problem { fewest_cases: 3, ..Problem::noise(60, 40, 0) };
    for problem in [plain.clone().weighted(), plain] {
        let forest = problem.grow(1);
        let mut sizes = vec![0; forest.votes.count()];
        for case in problem.features.rows() {
            sizes[reached(&mut forest.trees.nodes(), case)] += 1;
        }
        assert_eq!(sizes.iter().min(), Some(&3));
        assert!(sizes.len() > 10, "{sizes:?}");
    }
}

#[test]
fn the_features_of_a_class_with_too_few_cases_leave_no_trace() {
    let mut problem = Problem { fewest_cases: 3, ..Problem::noise(30, 40, 4) };
    problem.labels = (0..30).map(|case| case % 2).collect();
    problem.labels[..5].copy_from_slice(&[2, 2, 3, 3, 3]);
    let expected = problem.grow(5);
    problem.features.slice_mut(s![..2, ..]).fill(0.7);
    assert_eq!(problem.grow(5), expected);
    problem.features.row_mut(2).fill(0.7);
    assert_ne!(problem.grow(5), expected);
}

#[test]
fn targets_may_have_any_unit() {
    let problem = Problem::noise(50, 40, 0).folded();
    let expected = problem.grow(10);
    let units = array![2.0_f64.powi(-700), 2.0_f64.powi(1023)];
    let rescaled = Problem { values: &problem.values * &units, ..problem.clone() };
    let found = rescaled.grow(10);
    assert_eq!(found.trees, expected.trees);
    assert_eq!(scores(&found, &problem.features) / &units, scores(&expected, &problem.features));
}

#[test]
fn a_tree_may_be_as_deep_as_it_has_cases() {
    let mut problem = Problem::noise(300, 300, 300);
    problem.features = Array2::eye(300);
    problem.labels = (0..300).collect();
    assert_eq!(scores(&problem.grow(1), &problem.features), problem.ideal_scores());
}

#[test]
fn scores_match_a_plain_traversal() {
    let unseen = Problem::noise(70, 25, 0).features;
    for problem in every_kind(40, 25) {
        let forest = problem.grow(13);
        let mut expected = Array2::zeros((70, forest.scores()));
        for (case, mut means) in unseen.rows().into_iter().zip(expected.rows_mut()) {
            let mut nodes = forest.trees.nodes();
            for _ in 0..13 {
                forest.votes.add_to(reached(&mut nodes, case), 1.0 / 13.0, means.as_slice_mut().unwrap());
            }
        }
        if let Some(class_weights) = &forest.class_weights {
            for mut shares in expected.rows_mut() {
                class_weights.weigh(shares.as_slice_mut().unwrap());
            }
        }
        if problem.classes > 0 {
            expected = 2.0 * expected - 1.0;
        }
        assert_close(&scores(&forest, &unseen), &expected, 1e-12);
    }
}

#[test]
fn left_out_scores_come_from_the_trees_of_the_fold() {
    let context = Context::new(2);
    for classes in [2, 9, 0] {
        let mut problem = Problem::noise(40, 25, classes).folded();
        problem.folds[0] = NO_FOLD;
        let forest = problem.grow(2 * FOLDS);
        let found = forest.left_out(problem.features.view(), &problem.folds, &context).unwrap();
        let mut expected = scores(&forest, &problem.features);
        let tree = |number| Forest::grow(problem.lessons(), number..number + 1, 7, &context).unwrap();
        for case in 1..40 {
            let first = scores(&tree(case % FOLDS), &problem.features);
            let second = scores(&tree(case % FOLDS + FOLDS), &problem.features);
            expected.row_mut(case).assign(&((first + second) / 2.0).row(case));
        }
        assert_close(&found, &expected, 1e-12);
    }
}

#[test]
fn a_tree_knows_nothing_of_its_fold() {
    // Each case is a class of its own, so only a tree that saw a case can vote for it.
    let mut problem = Problem::noise(30, 25, 30).folded();
    problem.labels = (0..30).rev().collect();
    let forest = problem.grow(FOLDS);
    let left_out = forest.left_out(problem.features.view(), &problem.folds, &Context::new(1)).unwrap();
    let all = scores(&forest, &problem.features);
    for (case, &class) in problem.labels.iter().enumerate() {
        assert_eq!(left_out[[case, class]], -1.0);
        assert_eq!(all[[case, class]], 0.8);
    }

    problem.folds.fill(0);
    assert_eq!(scores(&problem.grow(1), &problem.features), problem.ideal_scores());
}

#[test]
fn batches_add_up_to_the_whole() {
    let context = Context::new(1);
    for problem in every_kind(40, 25) {
        let whole = problem.grow(12);
        let mut joined = problem.grow(5);
        joined.append(Forest::grow(problem.lessons(), 5..12, 7, &context).unwrap()).unwrap();
        assert_eq!(joined.folds, whole.folds);
        assert_eq!(scores(&joined, &problem.features), scores(&whole, &problem.features));
    }
}

#[test]
fn only_the_seed_changes_the_trees() {
    for problem in every_kind(90, 200) {
        let expected = problem.grow(6);
        for level in SimdLevel::available() {
            let context = Context::new(3).with_simd(level);
            assert_eq!(
                Forest::grow(problem.lessons(), 0..6, 7, &context).unwrap(),
                expected,
                "{}",
                level.name()
            );
        }
        assert_ne!(Forest::grow(problem.lessons(), 0..6, 8, &Context::new(1)).unwrap(), expected);
    }
}

#[test]
fn growth_can_be_cancelled() {
    let context = Context::new(1).with_monitor(&|_| false);
    context.poll().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(60));
    let outcome = Forest::grow(Problem::noise(50, 20, 2).lessons(), 0..1, 0, &context);
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

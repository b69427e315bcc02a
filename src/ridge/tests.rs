//! Left-out scores by group, against refits without each group.

use ndarray::{Array2, Axis};

use super::{Cases, Validation, fit, fit_cases};
use crate::Context;
use crate::groups::Groups;
use crate::random::{Purpose, Random};

const ALPHA: f64 = 0.3;

fn check(count: usize, features: usize, group_of: impl Fn(usize) -> usize) {
    let mut random = Random::new(0, Purpose::Sample, count);
    let x = Array2::from_shape_simple_fn((count, features), || random.uniform() as f32);
    let y = Array2::from_shape_simple_fn((count, 2), || random.uniform());
    let weights: Vec<_> = (0..count).map(|_| 0.2 + random.uniform()).collect();
    let keys: Vec<_> = (0..count).map(group_of).collect();
    let groups = Groups::by_key(&keys);

    let context = Context::new(2);
    let cases = Cases { features: x.view(), targets: y.view(), weights: &weights };
    let validation = Validation { groups: &groups, importance: &weights, slack: 0.0 };
    let found = fit_cases(cases, validation, &[ALPHA], &context).unwrap().left_out;

    for group in groups.iter().step_by(groups.count().div_ceil(6)) {
        let others: Vec<_> = (0..count).filter(|case| !group.contains(case)).collect();
        let other_weights: Vec<_> = others.iter().map(|&case| weights[case]).collect();
        let other_x = x.select(Axis(0), &others);
        let other_y = y.select(Axis(0), &others);
        let refit = fit(other_x.view(), other_y.view(), &other_weights, &[ALPHA], &context).unwrap().linear;
        for &case in group {
            let expected = refit.coefficients.dot(&x.row(case).mapv(f64::from)) + &refit.intercepts;
            let error = (&found.row(case) - &expected).abs().sum();
            assert!(error < 1e-8, "{count} x {features}, case {case}: off by {error}");
        }
    }
}

#[test]
fn left_out_groups_match_refits_by_cases() {
    check(12, 30, |case| case % 3);
    check(150, 200, |case| case.isqrt());
    check(300, 300, |case| case.max(170));
}

#[test]
fn left_out_groups_match_refits_by_features() {
    check(30, 4, |case| case % 4);
    check(400, 110, |case| case.isqrt());
    check(2400, 20, |case| case.max(2100));
}

//! Whether cases with like features have like targets, by more than chance.
//!
//! H is the hat matrix of ridge with a penalty of 1, and T holds the products of the centred targets. Both are
//! taken over the pairs of cases from different groups, and H is centred over those pairs. If the features are
//! noise, z = ΣHT / √(2 ΣH² ΣT² / pairs) has a mean of 0 and a deviation of 1.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::{DenseSolveCore, Llt};
use faer::{Accum, Mat, MatRef, Par, Side};
use ndarray::{ArrayView2, Axis};

/// About the z that the best of this many channels of noise has.
pub(super) fn best_of_noise(channels: usize) -> f64 {
    (2.0 * (channels as f64).ln()).sqrt()
}

/// The z that the best of this many channels of noise seldom reaches.
pub(super) fn chance(channels: usize) -> f64 {
    best_of_noise(channels) + 1.5
}

/// Two cases from different groups, and their entry in T.
struct Pair {
    first: usize,
    second: usize,
    product: f64,
}

/// How far the targets of each pair of cases agree.
pub(super) struct Agreement(Vec<Pair>);

impl Agreement {
    pub(super) fn new(targets: ArrayView2<f64>, groups: &[usize]) -> Self {
        let centred = &targets - &targets.mean_axis(Axis(0)).expect("there is a case");
        let products = centred.dot(&centred.t());
        let mut pairs = Vec::new();
        for second in 0..groups.len() {
            for first in 0..second {
                if groups[first] != groups[second] {
                    pairs.push(Pair { first, second, product: products[(second, first)] });
                }
            }
        }
        Self(pairs)
    }

    /// The z of these centred `features`, whose variances sum to 1.
    pub(super) fn with(&self, features: ArrayView2<f32>) -> f64 {
        let (cases, width) = features.dim();
        let features =
            MatRef::from_row_major_slice(features.as_slice().expect("the layout is standard"), cases, width);
        let mut penalised = Mat::identity(cases, cases);
        matmul(&mut penalised, Accum::Add, features, features.transpose(), 1.0, Par::Seq);
        let inverse =
            Llt::new(penalised.as_ref(), Side::Lower).expect("the penalty makes it definite").inverse();

        // Off its diagonal, H is minus that inverse.
        let hat = |pair: &Pair| -f64::from(inverse[(pair.first, pair.second)]);
        let pairs = self.0.len() as f64;
        let mean = self.0.iter().map(hat).sum::<f64>() / pairs;
        let mut agreement = 0.0;
        let mut hat_squares = 0.0;
        let mut target_squares = 0.0;
        for pair in &self.0 {
            let hat = hat(pair) - mean;
            agreement += hat * pair.product;
            hat_squares += hat * hat;
            target_squares += pair.product * pair.product;
        }
        // Each pair is counted once here, which takes the 2 out of the formula.
        let z = agreement / (hat_squares * target_squares / pairs).sqrt();
        if z.is_finite() { z } else { 0.0 }
    }
}

//! Seeded random streams that stay the same across platforms and releases.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// What a stream is for, so that one use never shifts the draws of another.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Kernel,
    Prototypes,
    Sample,
    Columns,
    Tree,
}

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    /// The stream of item `index`, which is independent of every other item's.
    pub(crate) fn new(seed: u64, purpose: Purpose, index: usize) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        let first_of_purpose = (purpose as u64) << 56;
        generator.set_stream(first_of_purpose | index as u64);
        Self(generator)
    }

    /// Uniform in [0, 1).
    pub(crate) fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// Uniform in `0..end`.
    pub(crate) fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end as u64) as usize
    }

    /// floor(2^U(0, log2(`end`))), and at least 1.
    pub(crate) fn log_uniform(&mut self, end: f64) -> usize {
        (end.max(1.0).powf(self.uniform()) as usize).max(1)
    }

    /// `count` distinct values from `0..end`.
    pub(crate) fn distinct(&mut self, count: usize, end: usize) -> Vec<usize> {
        rand::seq::index::sample(&mut self.0, end, count).into_vec()
    }

    /// Fills `weights` with normal draws less their mean.
    pub(crate) fn centred_normals(&mut self, weights: &mut [f32]) {
        weights.fill_with(|| self.0.sample(rand_distr::StandardNormal));
        let mean = weights.iter().sum::<f32>() / weights.len() as f32;
        for weight in weights {
            *weight -= mean;
        }
    }
}

//! Fitting a model into its memory budget. Nothing here depends on the machine, so a seed gives the same
//! model everywhere.

use super::{Member, Recipe};
use crate::error::ensure;
use crate::series::Batch;
use crate::simd::MAX_LANES;
use crate::transform::CHUNK_BYTES;
use crate::{Layout, Result, ridge};

/// The default of [`Recipe::max_memory`]: 4 GiB.
pub const DEFAULT_MAX_MEMORY: u64 = 4 << 30;

/// The cases whose features a streamed fit holds.
pub(super) const SAMPLE: usize = 4096;
/// Cases are streamed by choice once they number this many times the sample and the features.
const FAR_MORE: usize = 2;
/// Bytes for each case's fingerprint, target, weight and indices.
pub(super) const CASE_BYTES: f64 = 160.0;
/// What the allocator and the matrix routines add to the arrays that are counted.
const OVERHEAD: f64 = 1.1;

/// The size of a fit.
#[derive(Clone, Copy)]
pub(super) struct Problem {
    pub layout: Layout,
    pub cases: usize,
    pub scores: usize,
}

impl Problem {
    fn features(self, members: &[Member]) -> usize {
        members.iter().fold(0, |sum, member| {
            sum.saturating_add(member.method.settings().features(self.layout, self.cases))
        })
    }

    /// The most that one task of a transform holds.
    fn task_bytes(self, members: &[Member]) -> f64 {
        let vectors =
            members.iter().map(|member| member.method.settings().task_vectors(self.layout, self.cases));
        (vectors.max().unwrap_or(0) * self.layout.length * MAX_LANES * size_of::<f32>()) as f64
    }

    fn bytes(self, members: &[Member], alphas: usize, streamed: bool) -> f64 {
        let features = self.features(members);
        let (held, order) =
            if streamed { (SAMPLE, features) } else { (self.cases, self.cases.min(features)) };
        let kept: f64 =
            members.iter().map(|member| member.method.settings().kept_bytes(self.layout, self.cases)).sum();
        let case_bytes = Batch::case_bytes(self.layout);
        // A chunk of series and of their differences.
        let chunk = 2.0 * (self.cases as f64 * case_bytes).min(CHUNK_BYTES).max(case_bytes);
        let head =
            ridge::Size { order, probes: held, largest_group: 1, features, targets: self.scores, alphas }
                .working_memory();
        OVERHEAD
            * (4.0 * held as f64 * features as f64
                + head
                + kept
                + chunk
                + self.task_bytes(members)
                + CASE_BYTES * self.cases as f64)
    }

    /// The bytes needed, and whether the cases are streamed, by the preferred way that fits or else the
    /// least.
    fn way(self, members: &[Member], recipe: &Recipe) -> (f64, bool) {
        let [whole, streamed] =
            [false, true].map(|streamed| (self.bytes(members, recipe.alphas.len(), streamed), streamed));
        let far_more = self.cases > FAR_MORE * SAMPLE.max(self.features(members));
        let needed = whole.0 > recipe.max_memory && streamed.0 < whole.0;
        if self.cases > SAMPLE && (far_more || needed) { streamed } else { whole }
    }

    /// The members to fit, whether to stream the cases, and how many tasks there is room for at once.
    pub(super) fn arrange(self, recipe: &Recipe) -> Result<(Vec<Member>, bool, usize)> {
        let mut members = recipe.members.clone();
        let mut share = 1.0;
        while recipe.shrink && share > 1e-3 && self.way(&members, recipe).0 > recipe.max_memory {
            share *= 0.95;
            for (member, asked) in members.iter_mut().zip(&recipe.members) {
                member.method = asked.method.settings().shrunk(share);
            }
        }
        let (bytes, streamed) = self.way(&members, recipe);
        ensure!(
            bytes <= recipe.max_memory,
            "fitting {} features to {} cases needs {:.0} MB, but max_memory is {:.0} MB; raise max_memory \
             (in bytes){}",
            self.features(&members),
            self.cases,
            (bytes / 1e6).ceil(),
            (recipe.max_memory / 1e6).floor(),
            if recipe.shrink { "" } else { " or lower n_kernels (n_groups for HYDRA)" }
        );
        let tasks = 1.0 + (recipe.max_memory - bytes) / (OVERHEAD * self.task_bytes(&members));
        Ok((members, streamed, tasks as usize))
    }
}

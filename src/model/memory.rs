//! Fitting a model into its memory budget. Nothing here depends on the machine, so a seed gives the same
//! model everywhere.

use super::novelty::Sketch;
use super::{Head, Learner, Member, Recipe};
use crate::error::{Message, Remedy};
use crate::series::Batch;
use crate::simd::MAX_LANES;
use crate::transform::CHUNK_BYTES;
use crate::{Layout, Result, forest, ridge};

/// 4 GiB.
pub(crate) const DEFAULT_MAX_MEMORY: f64 = (4_u64 << 30) as f64;
/// The cases whose features a streamed fit holds.
pub(super) const SAMPLE: usize = 4096;
/// Cases are streamed by choice once they number this many times the sample and the features.
const FAR_MORE: usize = 2;
/// Bytes for each case's fingerprint, target, weight and indices.
const CASE_BYTES: f64 = 160.0;
/// What the allocator and the matrix routines add to the arrays that are counted.
const OVERHEAD: f64 = 1.1;
/// Members shrink by this factor at a time, down to the least fraction of their size.
const SHRINK_STEP: f64 = 0.95;
const LEAST_FRACTION: f64 = 1e-3;

/// Refuses so many cases that merely listing them would pass the budget.
pub(super) fn check_room_for_cases(cases: usize, max_memory: f64) -> Result<()> {
    let least = CASE_BYTES * cases as f64;
    if least > max_memory {
        let problem = format!("fitting {cases} cases needs over {:.0} MB", least / 1e6);
        return Err(Message::new(problem).remedy(Remedy::RaiseMemory).into());
    }
    Ok(())
}

/// The size of a fit.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub recipe: &'a Recipe,
    pub layout: Layout,
    pub cases: usize,
    /// The length of the longest series.
    pub longest: usize,
    pub scores: usize,
    /// 0 for a classifier.
    pub real_targets: usize,
    /// The most cases that are left out together.
    pub largest_group: usize,
}

/// How a fit keeps within its budget.
pub(super) struct Arrangement {
    /// The recipe's members, shrunk if need be.
    pub members: Vec<Member>,
    pub streamed: bool,
    /// In a streamed fit with trees, the cases that a batch of them grows on.
    pub tree_cases: Option<usize>,
    /// How many tasks of the transforms there is room for at once.
    pub tasks: usize,
}

/// One way to fit, and the bytes that it takes.
struct Way {
    streamed: bool,
    bytes: f64,
}

impl Problem<'_> {
    pub(super) fn arrange(self) -> Result<Arrangement> {
        let budget = self.recipe.max_memory;
        let mut members = self.recipe.members.clone();
        let mut fraction = 1.0;
        while self.recipe.shrink && fraction > LEAST_FRACTION && self.best_way(&members).bytes > budget {
            fraction *= SHRINK_STEP;
            for (member, asked) in members.iter_mut().zip(&self.recipe.members) {
                member.method = asked.method.settings().shrunk(fraction);
            }
        }
        let Way { streamed, bytes } = self.best_way(&members);
        if bytes > budget {
            let problem = format!(
                "fitting {} features to {} cases needs {:.0} MB, but the budget is {:.0} MB",
                members.iter().map(|member| self.width(member)).sum::<usize>(),
                self.cases,
                (bytes / 1e6).ceil(),
                (budget / 1e6).floor(),
            );
            let remedy = if self.recipe.shrink { Remedy::RaiseMemory } else { Remedy::RaiseMemoryOrShrink };
            return Err(Message::new(problem).remedy(remedy).into());
        }
        let spare_tasks = (budget - bytes) / (OVERHEAD * self.task_bytes(&members));
        let tree_cases = if streamed { self.tree_cases(&members) } else { None };
        Ok(Arrangement { members, streamed, tree_cases, tasks: (1.0 + spare_tasks) as usize })
    }

    /// The preferred way that fits the budget, or else the one that takes least.
    fn best_way(self, members: &[Member]) -> Way {
        let held = Way { streamed: false, bytes: self.bytes(members, false) };
        if self.cases <= SAMPLE {
            return held;
        }
        let streamed = Way { streamed: true, bytes: self.bytes(members, true) };
        // Streaming saves only ridge heads any time.
        let widest = self.ridge_widths(members).into_iter().max();
        let far_more_cases = widest.is_some_and(|widest| self.cases > FAR_MORE * widest.max(SAMPLE));
        let holding_is_too_much = held.bytes > self.recipe.max_memory && streamed.bytes < held.bytes;
        if far_more_cases || holding_is_too_much { streamed } else { held }
    }

    fn width(self, member: &Member) -> usize {
        member.method.settings().features(self.layout, self.cases)
    }

    /// Each head's learner, and the number of features that it reads.
    fn heads(self, members: &[Member]) -> Vec<(Learner, usize)> {
        let width = |head: &Head| head.members.iter().map(|&member| self.width(&members[member])).sum();
        self.recipe.heads_in_use().iter().map(|head| (head.learner, width(head))).collect()
    }

    fn ridge_widths(self, members: &[Member]) -> Vec<usize> {
        let heads = self.heads(members).into_iter();
        heads.filter(|&(learner, _)| learner == Learner::Ridge).map(|(_, width)| width).collect()
    }

    /// What growing all trees on this many cases takes, beyond those cases' features.
    fn tree_bytes(self, members: &[Member], cases: usize) -> f64 {
        let mut bytes = 0.0;
        for (learner, width) in self.heads(members) {
            if let Learner::Trees(count) = learner {
                bytes += forest::working_memory(cases, width, self.real_targets.max(1), count);
            }
        }
        bytes
    }

    /// The same in a streamed fit, where those features are held only for the trees.
    fn streamed_tree_bytes(self, members: &[Member], cases: usize) -> f64 {
        let trees = self.heads(members).into_iter().filter(|&(learner, _)| learner != Learner::Ridge);
        let widest = trees.map(|(_, width)| width).max().unwrap_or(0);
        self.tree_bytes(members, cases) + (size_of::<f32>() * widest) as f64 * cases as f64
    }

    /// The cases that a batch of trees has room for in a streamed fit, unless there are no trees.
    fn tree_cases(self, members: &[Member]) -> Option<usize> {
        if self.tree_bytes(members, 1) == 0.0 {
            return None;
        }
        let fraction = if self.ridge_widths(members).is_empty() { 2.0 / 3.0 } else { 1.0 / 3.0 };
        let mut cases = self.cases;
        while cases > SAMPLE && self.streamed_tree_bytes(members, cases) > fraction * self.recipe.max_memory {
            cases = (cases * 9 / 10).max(SAMPLE);
        }
        Some(cases)
    }

    fn bytes(self, members: &[Member], streamed: bool) -> f64 {
        let held = if streamed { SAMPLE } else { self.cases };
        let member_widths: Vec<_> = members.iter().map(|member| self.width(member)).collect();
        let features = size_of::<f32>() as f64 * held as f64 * member_widths.iter().sum::<usize>() as f64;
        let each_ridge = self.ridge_widths(members).into_iter().map(|width| self.head_bytes(width, streamed));
        let heads = if streamed {
            // A stream adds to the sums of all ridge heads at once.
            let trees =
                self.tree_cases(members).map_or(0.0, |cases| self.streamed_tree_bytes(members, cases));
            each_ridge.sum::<f64>() + trees
        } else {
            each_ridge.fold(0.0, f64::max) + self.tree_bytes(members, held)
        };

        let kept_by = |member: &Member| member.method.settings().kept_bytes(self.layout, self.cases);
        let kept: f64 = members.iter().map(kept_by).sum();
        let case_bytes = Batch::case_bytes(self.layout);
        let longest_bytes =
            Batch::case_bytes(Layout { length: self.longest.max(self.layout.length), ..self.layout });
        let chunk = (self.cases as f64 * case_bytes).min(CHUNK_BYTES).max(longest_bytes);
        let batches = members.iter().map(|member| member.method.settings().facts().batches).max();
        let chunk_with_views = batches.expect("there is a member") as f64 * chunk;
        let lists = CASE_BYTES * self.cases as f64 + Sketch::case_bytes(&member_widths) * held as f64;
        OVERHEAD * (features + heads + kept + chunk_with_views + self.task_bytes(members) + lists)
    }

    /// What a ridge head with this many features takes beyond them.
    fn head_bytes(self, features: usize, streamed: bool) -> f64 {
        let probes = if streamed { SAMPLE } else { self.cases };
        let on_held_cases = ridge::Size {
            order: probes.min(features),
            probes,
            largest_group: (self.largest_group * probes).div_ceil(self.cases),
            features,
            targets: self.scores,
            alphas: self.recipe.alphas.len(),
        };
        if !streamed {
            return on_held_cases.working_memory();
        }
        let on_sums = ridge::Size { order: features, largest_group: 1, ..on_held_cases };
        if self.largest_group == 1 {
            return on_sums.working_memory();
        }
        // Groups are left out in a fit on the sample alone, while the sums wait.
        let sums = size_of::<f64>() as f64 * (features as f64).powi(2);
        on_sums.working_memory().max(sums + on_held_cases.working_memory())
    }

    /// The most that one task of a transform holds.
    fn task_bytes(self, members: &[Member]) -> f64 {
        let vectors_of = |member: &Member| member.method.settings().task_vectors(self.layout, self.cases);
        let vectors = members.iter().map(vectors_of).max().expect("there is a member");
        (vectors * self.longest.max(self.layout.length) * MAX_LANES * size_of::<f32>()) as f64
    }
}

//! Scoring cases.
//!
//! A case goes down several trees together, a level at a time. The steps of one level do not depend on each
//! other and have no branch to mispredict, so the CPU overlaps them.

use std::hint::select_unpredictable;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};

use super::trees::{Link, Split};
use super::{FOLDS, Forest};
use crate::allocate::zeros;
use crate::{Context, Result};

/// Cases in one task.
const CHUNK: usize = 32;

/// Trees that a case goes down together.
const ABREAST: usize = 8;

/// Roughly the nanoseconds that one case takes in one tree.
const TREE_COST: f64 = 30.0;

impl Forest {
    /// Writes the scores of each case, on the ridge head's scale: 2p - 1 for a class with a share p of the
    /// votes, and the mean vote for a real target.
    pub(crate) fn score(
        &self,
        features: ArrayView2<f32>,
        out: ArrayViewMut2<f64>,
        context: &Context,
    ) -> Result<()> {
        self.score_with(features, |_| &self.trees.roots, out, context)
    }

    /// The scores from only the trees that left out each case's fold. If none did, all the trees vote.
    pub(crate) fn left_out(
        &self,
        features: ArrayView2<f32>,
        folds: &[u8],
        context: &Context,
    ) -> Result<Array2<f64>> {
        let mut roots_by_fold = vec![Vec::new(); FOLDS];
        for (&root, &fold) in self.trees.roots.iter().zip(&self.folds) {
            roots_by_fold[usize::from(fold)].push(root);
        }
        let roots_of = |case: usize| match roots_by_fold.get(usize::from(folds[case])) {
            Some(roots) if !roots.is_empty() => roots.as_slice(),
            _ => self.trees.roots.as_slice(),
        };
        let mut out = zeros(features.nrows(), self.scores)?;
        self.score_with(features, roots_of, out.view_mut(), context)?;
        Ok(out)
    }

    fn score_with<'a>(
        &self,
        features: ArrayView2<f32>,
        roots_of: impl Fn(usize) -> &'a [Link] + Sync,
        mut out: ArrayViewMut2<f64>,
        context: &Context,
    ) -> Result<()> {
        assert_eq!(features.ncols(), self.features);
        assert_eq!(out.dim(), (features.nrows(), self.scores));
        let cost = (features.nrows() * self.trees.roots.len()) as f64 * TREE_COST;
        let chunks = out.axis_chunks_iter_mut(Axis(0), CHUNK).enumerate();
        context.run(cost, chunks, |(chunk, mut out)| {
            let mut leaves = Vec::new();
            let mut scores = vec![0.0; self.scores];
            for (place, mut out) in out.rows_mut().into_iter().enumerate() {
                let case = chunk * CHUNK + place;
                let of_case = features.row(case).to_slice().expect("rows are contiguous");
                self.find_leaves(roots_of(case), of_case, &mut leaves);
                self.tally(&leaves, &mut scores);
                out.assign(&ndarray::aview1(&scores));
            }
            Ok(())
        })
    }

    /// Finds the leaf that a case reaches from each of `roots`.
    fn find_leaves(&self, roots: &[Link], features: &[f32], leaves: &mut Vec<Link>) {
        leaves.clear();
        leaves.extend_from_slice(roots);
        leaves.resize(roots.len().next_multiple_of(ABREAST), roots[0]);
        for links in leaves.as_chunks_mut().0 {
            *links = descend(&self.trees.splits, *links, features);
        }
        leaves.truncate(roots.len());
    }

    fn tally(&self, leaves: &[Link], scores: &mut [f64]) {
        // This keeps a sum of huge targets finite. A power of two adds no rounding.
        let factor = 1.0 / leaves.len().next_power_of_two() as f64;
        scores.fill(0.0);
        for leaf in leaves {
            self.votes.add_to(leaf.index(), factor, scores);
        }
        let total = factor * leaves.len() as f64;
        for score in &mut *scores {
            *score = (*score / total).clamp(f64::MIN, f64::MAX);
        }
        if let Some(class_weights) = &self.class_weights {
            class_weights.weigh(scores);
        }
        if self.classes > 0 {
            for share in scores {
                *share = 2.0 * *share - 1.0;
            }
        }
    }
}

/// The leaves that a case reaches from some links.
#[inline]
fn descend(splits: &[Split], mut links: [Link; ABREAST], features: &[f32]) -> [Link; ABREAST] {
    while !links.iter().fold(true, |all, link| all & link.is_leaf()) {
        for link in &mut links {
            // A leaf takes a step from split 0 and discards it, which is cheaper than a branch.
            let split = &splits[select_unpredictable(link.is_leaf(), 0, link.index())];
            let goes_right = features[split.feature as usize] > split.threshold;
            *link = select_unpredictable(link.is_leaf(), *link, split.children[usize::from(goes_right)]);
        }
    }
    links
}

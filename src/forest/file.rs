//! Saving and loading a forest.
//!
//! The trees are saved as their listing, which needs no links. Each node is one number: its feature if it is
//! a split, and otherwise the number of features plus its vote.

use super::class_weights::ClassWeights;
use super::trees::{Builder, MOST_ITEMS, Node, Trees};
use super::votes::Votes;
use super::{FOLDS, Forest};
use crate::Result;
use crate::arrays::{Arrays, unusable};
use crate::targets::scores_for;

impl Forest {
    pub(crate) fn save(&self, arrays: &mut Arrays) {
        let mut nodes = Vec::new();
        let mut thresholds = Vec::new();
        for node in self.trees.nodes() {
            match node {
                Node::Split { feature, threshold } => {
                    nodes.push(feature as u32);
                    thresholds.push(threshold);
                }
                Node::Leaf { vote } => nodes.push((self.features + vote) as u32),
            }
        }
        let folds: Vec<u32> = self.folds.iter().map(|&fold| fold.into()).collect();
        arrays.put("nodes", &[nodes.len()], &nodes);
        arrays.put("thresholds", &[thresholds.len()], &thresholds);
        arrays.put("folds", &[folds.len()], &folds);
        self.votes.save(arrays);
        if let Some(class_weights) = &self.class_weights {
            class_weights.save(arrays);
        }
    }

    /// Loads a forest for this many features and classes. In regression `classes` is 0.
    pub(crate) fn load(arrays: &Arrays, features: usize, classes: usize) -> Result<Self> {
        let votes;
        let scores;
        if classes == 0 {
            // Every target has an entry, which keeps a small file from asking for a huge number of scores.
            votes = Votes::load(arrays, arrays.size("vote_scores", 0)?)?;
            scores = votes.scores();
        } else {
            scores = scores_for(classes);
            votes = Votes::load(arrays, scores)?;
            if !votes.are_shares() {
                return Err(unusable("vote_values"));
            }
        }
        let trees = load_trees(arrays, features, votes.count())?;
        let folds = arrays.within("folds", &[trees.roots.len()], 0..FOLDS)?;
        let folds = folds.into_iter().map(|fold| fold as u8).collect();
        let class_weights = ClassWeights::load(arrays, classes)?;
        Ok(Self { features, classes, scores, trees, folds, votes, class_weights })
    }
}

fn load_trees(arrays: &Arrays, features: usize, votes: usize) -> Result<Trees> {
    let count = arrays.size("nodes", 0)?;
    let nodes = arrays.within("nodes", &[count], 0..features.saturating_add(votes))?;
    let splits = nodes.iter().filter(|&&node| (node as usize) < features).count();
    if splits >= MOST_ITEMS {
        return Err(unusable("nodes"));
    }
    let thresholds: Vec<f32> = arrays.get("thresholds", &[splits])?;

    let mut builder = Builder::default();
    for node in nodes {
        let node = node as usize;
        if node < features {
            builder.push(Node::Split { feature: node, threshold: thresholds[builder.splits()] });
        } else {
            builder.push(Node::Leaf { vote: node - features });
        }
    }
    builder.finish().ok_or_else(|| unusable("nodes"))
}

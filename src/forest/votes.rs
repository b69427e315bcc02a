//! What leaves vote for.
//!
//! A vote gives values to some of the scores, and 0 to the rest: the shares of a leaf's classes, or the means
//! of its targets. Pure leaves share the vote of their class, so few leaves of classes need their own.

use super::trees::MOST_ITEMS;
use crate::Result;
use crate::arrays::{Arrays, unusable};
use crate::error::ensure;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Votes {
    /// Vote `v` has the entries from `bounds[v]` up to `bounds[v + 1]`.
    bounds: Vec<u32>,
    /// Each entry's score. They ascend within a vote.
    scores: Vec<u32>,
    /// Each entry's value.
    values: Vec<f64>,
}

impl Default for Votes {
    fn default() -> Self {
        Self { bounds: vec![0], scores: Vec::new(), values: Vec::new() }
    }
}

impl Votes {
    pub(super) fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Adds a vote, from its scores and their values.
    pub(super) fn push(&mut self, entries: impl IntoIterator<Item = (usize, f64)>) {
        for (score, value) in entries {
            self.scores.push(score as u32);
            self.values.push(value);
        }
        self.bounds.push(self.scores.len() as u32);
    }

    pub(super) fn append(&mut self, other: &Self) -> Result<()> {
        let first_entry = self.scores.len();
        let entries = first_entry + other.scores.len();
        let votes = self.count() + other.count();
        ensure!(entries.max(votes) < MOST_ITEMS, "the forest is too large; grow fewer trees");
        self.bounds.extend(other.bounds[1..].iter().map(|bound| first_entry as u32 + bound));
        self.scores.extend(&other.scores);
        self.values.extend(&other.values);
        Ok(())
    }

    /// Adds `factor` times a vote to `sums`.
    #[inline]
    pub(super) fn add_to(&self, vote: usize, factor: f64, sums: &mut [f64]) {
        for entry in self.bounds[vote] as usize..self.bounds[vote + 1] as usize {
            sums[self.scores[entry] as usize] += factor * self.values[entry];
        }
    }

    pub(super) fn are_shares(&self) -> bool {
        self.values.iter().all(|value| (0.0..=1.0).contains(value))
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        arrays.put("vote_bounds", &[self.bounds.len()], &self.bounds);
        arrays.put("vote_scores", &[self.scores.len()], &self.scores);
        arrays.put("vote_values", &[self.values.len()], &self.values);
    }

    /// Loads votes for scores below `score_count`.
    pub(super) fn load(arrays: &Arrays, score_count: usize) -> Result<Self> {
        let entries = arrays.size("vote_scores", 0)?;
        let bound_count = arrays.size("vote_bounds", 0)?;
        let bounds = arrays.within("vote_bounds", &[bound_count], 0..entries + 1)?;
        let spans_the_entries = bounds[0] == 0 && bounds[bound_count - 1] as usize == entries;
        if !spans_the_entries || !bounds.is_sorted() || entries.max(bound_count) > MOST_ITEMS {
            return Err(unusable("vote_bounds"));
        }
        let scores = arrays.within("vote_scores", &[entries], 0..score_count)?;
        for &[start, end] in bounds.array_windows() {
            if !scores[start as usize..end as usize].is_sorted_by(|a, b| a < b) {
                return Err(unusable("vote_scores"));
            }
        }
        let values = arrays.get("vote_values", &[entries])?;
        Ok(Self { bounds, scores, values })
    }

    /// One more than the highest score that any vote has.
    pub(super) fn scores(&self) -> usize {
        self.scores.iter().max().map_or(0, |&score| score as usize + 1)
    }
}

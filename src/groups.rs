//! Cases that are left out together.

use std::ops::Range;

/// Cases in disjoint groups.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Groups {
    /// The cases, one group after another.
    cases: Vec<usize>,
    /// Group g has `cases[starts[g]..starts[g + 1]]`.
    starts: Vec<usize>,
}

impl Groups {
    /// Each of `cases` cases in a group of its own.
    pub(crate) fn singles(cases: usize) -> Self {
        Self { cases: (0..cases).collect(), starts: (0..=cases).collect() }
    }

    /// Cases with the same key are one group.
    pub(crate) fn by_key<K: Ord>(keys: &[K]) -> Self {
        let mut cases: Vec<_> = (0..keys.len()).collect();
        cases.sort_by_key(|&case| &keys[case]);
        let mut starts = vec![0];
        for group in cases.chunk_by(|&a, &b| keys[a] == keys[b]) {
            starts.push(starts[starts.len() - 1] + group.len());
        }
        Self { cases, starts }
    }

    /// Only the groups in which some case `is_wanted`.
    pub(crate) fn holding(&self, is_wanted: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::singles(0);
        for group in self.iter() {
            if group.iter().any(|&case| is_wanted(case)) {
                kept.cases.extend_from_slice(group);
                kept.starts.push(kept.cases.len());
            }
        }
        kept
    }

    /// The number of groups.
    pub(crate) fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The cases of some consecutive groups.
    pub(crate) fn cases(&self, groups: Range<usize>) -> &[usize] {
        &self.cases[self.starts[groups.start]..self.starts[groups.end]]
    }

    /// The cases of one group.
    pub(crate) fn get(&self, group: usize) -> &[usize] {
        self.cases(group..group + 1)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        (0..self.count()).map(|group| self.get(group))
    }

    /// Each case's group.
    pub(crate) fn of_each_case(&self) -> Vec<usize> {
        let mut groups = vec![0; self.cases.len()];
        for (group, cases) in self.iter().enumerate() {
            for &case in cases {
                groups[case] = group;
            }
        }
        groups
    }

    /// The size of the largest group.
    pub(crate) fn largest(&self) -> usize {
        self.iter().map(<[usize]>::len).max().unwrap_or(0)
    }

    /// `groups` cut into runs that each have at most `most` cases, or else are one larger group.
    pub(crate) fn bundles(&self, groups: Range<usize>, most: usize) -> Vec<Range<usize>> {
        let mut bundles: Vec<Range<usize>> = Vec::new();
        for group in groups {
            match bundles.last_mut() {
                Some(last) if self.cases(last.start..group + 1).len() <= most => last.end += 1,
                _ => bundles.push(group..group + 1),
            }
        }
        bundles
    }
}

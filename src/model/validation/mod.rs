//! Which training cases are left out together.
//!
//! Groups that the user names are taken as they are. Otherwise they are found: runs of consecutive cases that
//! resemble their neighbours, windows that overlap, and near-copies.

mod runs;

use std::collections::HashSet;

use ndarray::ArrayView2;

pub(super) use self::runs::target_ranges;
use self::runs::{cut_into_runs, likeness_of_neighbours, neighbours_are_alike};
use crate::Targets;
use crate::groups::Groups;
use crate::kinship::Kinship;

/// A class with fewer groups than this is left out in runs: without one of them, too little of it is left.
const MIN_GROUPS: usize = 3;
/// A run is at most one part in this many of its class.
const RUNS: usize = 5;

/// What the cases that are left out together have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    /// The group that the user named.
    Given(usize),
    /// The first of the cases that were found to belong together.
    Found(usize),
    /// The first of some cases of a class that has too few groups.
    Split(usize),
}

/// Some training cases, in their order.
pub(super) struct Candidates<'a> {
    /// Their places in the training set.
    pub numbers: &'a [usize],
    pub targets: &'a Targets,
}

impl Candidates<'_> {
    fn classes(&self) -> Vec<usize> {
        self.numbers.iter().map(|&case| self.targets.class_of(case)).collect()
    }

    /// The groups that the user named, if any.
    pub(super) fn given_groups(&self) -> Option<Groups> {
        let groups = self.targets.groups()?;
        Some(self.groups_by(self.numbers.iter().map(|&case| Key::Given(groups[case])).collect()))
    }

    /// The groups that the cases' `kinship` and their features' `sketches` show. Without sketches, neighbours
    /// are taken to be alike.
    pub(super) fn found_groups(&self, kinship: &Kinship, sketches: Option<ArrayView2<f32>>) -> Groups {
        let count = self.numbers.len();
        let classes = self.classes();
        let likeness = sketches.map(|sketches| likeness_of_neighbours(self, sketches));

        let mut order: Vec<_> = (0..count).collect();
        order.sort_by_key(|&case| kinship.stretches[case]);
        let recording = |case: usize| kinship.stretches[case].recording;
        let same_recording =
            |&a: &usize, &b: &usize| recording(a) == recording(b) && classes[a] == classes[b];
        let mut firsts = cut_into_runs(order.chunk_by(same_recording), &classes, |_| 0.0);

        if likeness.as_ref().is_none_or(|likeness| neighbours_are_alike(self.numbers, likeness)) {
            let in_order: Vec<_> = (0..count).collect();
            let stretches = in_order.chunk_by(|&a, &b| classes[a] == classes[b]);
            let strength = |case: usize| likeness.as_ref().and_then(|likeness| likeness[case]).unwrap_or(0.0);
            let runs = cut_into_runs(stretches, &classes, strength);
            // Whichever joins more cases is the better account of them.
            if Groups::by_key(&runs).count() < Groups::by_key(&firsts).count() {
                firsts = runs;
            }
        }
        self.groups_by(kinship.first_copies.iter().map(|&original| Key::Found(firsts[original])).collect())
    }

    /// The groups with these `keys`, except that a class with too few of them is split anew.
    fn groups_by(&self, mut keys: Vec<Key>) -> Groups {
        for class in Groups::by_key(&self.classes()).iter() {
            let own_groups: HashSet<_> = class.iter().map(|&case| keys[case]).collect();
            if own_groups.len() >= MIN_GROUPS {
                continue;
            }
            for run in class.chunks(longest_run(class.len())) {
                for &case in run {
                    keys[case] = Key::Split(run[0]);
                }
            }
        }
        Groups::by_key(&keys)
    }
}

fn longest_run(class_size: usize) -> usize {
    (class_size / RUNS).max(1)
}

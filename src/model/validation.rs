//! Which training cases are left out together.

use std::collections::HashSet;

use crate::Targets;
use crate::groups::Groups;

/// A class with fewer groups than this is left out in runs: without one of them, too little of it is left.
const MIN_GROUPS: usize = 3;
/// A run is at most one part in this many of its class.
const RUNS: usize = 5;

/// What the cases that are left out together have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    /// The group that the user named.
    Given(usize),
    /// Consecutive cases of one class, by the first of them.
    Run(usize),
}

/// A key for each of the training `cases`, by the `groups` that the user gave for all cases.
pub(super) fn given_keys(cases: &[usize], groups: &[usize], targets: &Targets) -> Vec<Key> {
    let mut keys: Vec<_> = cases.iter().map(|&case| Key::Given(groups[case])).collect();
    let classes: Vec<_> = cases.iter().map(|&case| targets.class_of(case)).collect();
    for class in Groups::by_key(&classes).iter() {
        let own_groups: HashSet<_> = class.iter().map(|&row| keys[row]).collect();
        if own_groups.len() >= MIN_GROUPS {
            continue;
        }
        for run in class.chunks(class.len().div_ceil(RUNS)) {
            for &row in run {
                keys[row] = Key::Run(run[0]);
            }
        }
    }
    keys
}

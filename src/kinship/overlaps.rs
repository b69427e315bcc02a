//! Putting overlapping windows back together, in whatever order they come.
//!
//! A window's first few values appear again, to the bit, within the window before it.

use std::collections::HashMap;

use crate::parallel::ranges;
use crate::series::Prepared;
use crate::{Context, Result};

/// The values that a window is looked up by.
const OPENING: usize = 8;
/// An opening with fewer distinct values could be anywhere.
const MIN_DISTINCT: usize = 4;
/// Two windows must have at least one part in this many of their length in common.
const LEAST_OVERLAP: usize = 8;
/// The most windows that are compared with one window in full.
const MAX_TRIES: usize = 4;
/// Cases that one task searches.
const TASK_CASES: usize = 64;

/// A case's place in a recording. One that overlaps no other is a recording of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stretch {
    pub recording: usize,
    pub start: isize,
    pub end: isize,
}

impl Stretch {
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.recording == other.recording && self.start < other.end && other.start < self.end
    }
}

/// The window that starts soonest within another.
#[derive(Clone, Copy)]
struct Successor {
    case: usize,
    delay: usize,
}

/// The cases by their openings.
struct Openings {
    cases: HashMap<[u64; OPENING], usize>,
    /// Whether any opening has a slot. This is far quicker to ask than the map.
    taken: Vec<bool>,
}

impl Openings {
    fn slot(&self, values: &[f64; OPENING]) -> usize {
        let mixed =
            values[0].to_bits() ^ values[3].to_bits().rotate_left(21) ^ values[7].to_bits().rotate_left(42);
        (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize & (self.taken.len() - 1)
    }

    fn add(&mut self, values: &[f64; OPENING], case: usize) {
        let bits = values.map(f64::to_bits);
        let distinct = (0..OPENING).filter(|&point| !bits[..point].contains(&bits[point])).count();
        if distinct >= MIN_DISTINCT {
            self.cases.entry(bits).or_insert(case);
            let slot = self.slot(values);
            self.taken[slot] = true;
        }
    }

    fn find(&self, values: &[f64; OPENING]) -> Option<usize> {
        if !self.taken[self.slot(values)] {
            return None;
        }
        self.cases.get(&values.map(f64::to_bits)).copied()
    }
}

pub(super) fn stretches(series: Prepared, context: &Context) -> Result<Vec<Stretch>> {
    let cases = series.source.cases();
    let lengths = series.preparation.own_lengths(series.source, 0..cases)?;
    let channel = series.preparation.first_varying_channel();
    let read = |case: usize, length: usize, values: &mut Vec<f64>| {
        values.resize(length, 0.0);
        series.source.read(case, channel, 0, values)
    };

    let mut openings =
        Openings { cases: HashMap::new(), taken: vec![false; (64 * cases).next_power_of_two()] };
    let mut values = Vec::new();
    for (case, &length) in lengths.iter().enumerate() {
        read(case, length.min(OPENING), &mut values)?;
        if let Some(opening) = values.first_chunk() {
            openings.add(opening, case);
        }
    }

    let successor = |case: usize, values: &mut Vec<f64>, others: &mut Vec<f64>| -> Result<_> {
        read(case, lengths[case], values)?;
        let mut tries = 0;
        let last_delay = values.len().saturating_sub(OPENING.max(values.len() / LEAST_OVERLAP));
        for delay in 1..=last_delay {
            let rest = &values[delay..];
            let Some(other) = openings.find(rest.first_chunk().expect("an opening is left")) else {
                continue;
            };
            read(other, lengths[other].min(rest.len()), others)?;
            if other != case && others.iter().zip(rest).all(|(a, b)| a.to_bits() == b.to_bits()) {
                return Ok(Some(Successor { case: other, delay }));
            }
            tries += 1;
            if tries == MAX_TRIES {
                break;
            }
        }
        Ok(None)
    };
    let cost = 2.0 * lengths.iter().sum::<usize>() as f64;
    let successors = context.map(cost, ranges(cases, TASK_CASES), |task| {
        let mut values = Vec::new();
        let mut others = Vec::new();
        task.map(|case| successor(case, &mut values, &mut others)).collect::<Result<Vec<_>>>()
    })?;
    Ok(chain(&successors.concat(), &lengths))
}

/// Places each case before its successor.
fn chain(successors: &[Option<Successor>], lengths: &[usize]) -> Vec<Stretch> {
    let stretch =
        |case: usize, recording, start| Stretch { recording, start, end: start + lengths[case] as isize };
    let mut stretches: Vec<_> = (0..lengths.len()).map(|case| stretch(case, case, 0)).collect();
    let mut visited = vec![false; lengths.len()];
    for first in 0..lengths.len() {
        // Walk on to a case that is placed or has no successor. Windows of a periodic signal form a loop.
        let mut path = Vec::new();
        let mut case = first;
        while !visited[case] {
            visited[case] = true;
            let Some(successor) = successors[case] else { break };
            path.push((case, successor));
            case = successor.case;
        }
        for (case, successor) in path.into_iter().rev() {
            let next = stretches[successor.case];
            stretches[case] = stretch(case, next.recording, next.start - successor.delay as isize);
        }
    }
    stretches
}

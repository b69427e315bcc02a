//! Finding near-copies: a few cases that are far nearer to each other than to any other case.

use faer::{Accum, Mat, MatRef, Par};
use ndarray::{ArrayView2, Axis};

use crate::parallel::ranges;
use crate::{Context, Result};

/// The most copies that a gap can set apart. More than this are a crowd.
const MAX_COPIES: usize = 32;
/// The cases of a crowd differ by at most this fraction of the variance of all cases.
const CROWD_DIFFERENCE: f32 = 0.03;
/// The nearest case that is no copy is at least this many times as far as the farthest copy, when squared.
const GAP: f32 = 3.0;
/// Copies differ by at most this fraction of the variance of all cases.
const MAX_DIFFERENCE: f32 = 0.25;
/// Squared distances below this fraction of that variance are lost in rounding.
const RESOLUTION: f32 = 1e-5;
/// With fewer points, cases fall near each other by chance.
const MIN_POINTS: usize = 8;
/// Cases whose neighbours one task finds.
const TASK_CASES: usize = 64;

/// For each case, the first of the cases that it is a near-copy of, or itself.
pub(super) fn first_copies(outlines: ArrayView2<f32>, context: &Context) -> Result<Vec<usize>> {
    let (cases, points) = outlines.dim();
    let mut firsts: Vec<_> = (0..cases).collect();
    if points < MIN_POINTS {
        return Ok(firsts);
    }
    let centred = &outlines - &outlines.mean_axis(Axis(0)).expect("there is a case");
    let norms: Vec<_> = centred.outer_iter().map(|outline| outline.dot(&outline)).collect();
    let variance = norms.iter().sum::<f32>() / cases as f32;
    let matrix =
        MatRef::from_row_major_slice(centred.as_slice().expect("the layout is standard"), cases, points);

    let cost = 0.03 * (cases * cases * (points + 30)) as f64;
    let found = context.map(cost, ranges(cases, TASK_CASES), |task| {
        let mut products = Mat::zeros(cases, task.len());
        let own = matrix.subrows(task.start, task.len());
        faer::linalg::matmul::matmul(&mut products, Accum::Replace, matrix, own.transpose(), 1.0, Par::Seq);
        let mut copies = Vec::new();
        for (column, case) in task.enumerate() {
            let distances = products.col_as_slice(column).iter().zip(&norms);
            let distances = distances.map(|(product, norm)| norms[case] + norm - 2.0 * product);
            let own = copies_among(distances.clone(), case, variance);
            let crowd = if own.is_empty() { first_of_crowd(distances, variance) } else { None };
            copies.push((own, crowd));
        }
        Ok(copies)
    })?;
    let (copies, crowds): (Vec<_>, Vec<_>) = found.into_iter().flatten().unzip();

    for case in 0..cases {
        let is_mutual = |other: &usize| *other < case && copies[*other].contains(&case);
        if let Some(first) = copies[case].iter().copied().filter(is_mutual).min() {
            firsts[case] = firsts[first];
        }
        // Only a crowd's own first case is joined, or crowds would chain across dense data.
        if let Some(first) = crowds[case].filter(|&first| firsts[first] == first) {
            firsts[case] = first;
        }
    }
    Ok(firsts)
}

/// The first case of the crowd around a case with these squared `distances`, if it is in one.
fn first_of_crowd(mut distances: impl Iterator<Item = f32> + Clone, variance: f32) -> Option<usize> {
    let radius = CROWD_DIFFERENCE * variance;
    let is_close = |distance: f32| distance <= radius;
    let close = distances.clone().filter(|&distance| is_close(distance)).count();
    if close <= MAX_COPIES {
        return None;
    }
    // Beside a few very loud cases, all the quiet ones are close. But no gap sets them apart.
    if distances.clone().filter(|&distance| distance <= GAP * radius).count() > close {
        return None;
    }
    distances.position(is_close)
}

/// The cases before the last wide gap in the squared `distances` from `case`.
fn copies_among(distances: impl Iterator<Item = f32>, case: usize, variance: f32) -> Vec<usize> {
    // The nearest others, in order. None beyond the cut-off can matter.
    let mut nearest: Vec<(f32, usize)> = Vec::with_capacity(MAX_COPIES + 2);
    let mut cut_off = GAP * MAX_DIFFERENCE * variance;
    for (other, distance) in distances.enumerate() {
        if distance < cut_off && other != case {
            let place = nearest.partition_point(|&(nearer, _)| nearer <= distance);
            nearest.insert(place, (distance, other));
            if nearest.len() > MAX_COPIES {
                (cut_off, _) = nearest.pop().expect("there are too many");
            }
        }
    }
    let mut next = cut_off;
    while let Some(&(distance, _)) = nearest.last() {
        if GAP * distance.max(RESOLUTION * variance) <= next {
            break;
        }
        next = distance;
        nearest.pop();
    }
    nearest.into_iter().map(|(_, other)| other).collect()
}

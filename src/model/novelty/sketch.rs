//! A few hundred of each member's features, standardised. Distances between cases come out much as they would
//! on all features, at a small part of the cost.

use std::f64::consts::GOLDEN_RATIO;

use ndarray::{Array2, Axis};

use crate::allocate::zeros;
use crate::arrays::Arrays;
use crate::model::features::Block;
use crate::{Context, Result};

/// The most columns that are taken from one member, and from all of them.
const MEMBER_COLUMNS: usize = 512;
const ALL_COLUMNS: usize = 2048;
/// A feature is clipped at this many deviations, so that a few wild ones do not make a case strange.
const CLIP: f32 = 3.0;
/// A column whose deviation is less than this fraction of its mean varies by rounding alone.
const CONSTANT: f32 = 1e-5;
/// Cases that one task sketches.
const TASK_CASES: usize = 64;

pub(in crate::model) struct Sketch {
    /// The columns that it takes from each member.
    columns: Vec<Vec<usize>>,
    /// For each of those in turn, its training mean and one over its deviation, or 0 if it is constant.
    means: Vec<f32>,
    factors: Vec<f32>,
}

/// The columns to take from members of these widths. Steps of the golden ratio follow no pattern that a
/// transform's columns may have.
fn choose_columns(widths: &[usize]) -> Vec<Vec<usize>> {
    let most = (ALL_COLUMNS / widths.len()).min(MEMBER_COLUMNS);
    let of_member = |&width: &usize| {
        if width <= most {
            return (0..width).collect();
        }
        let column = |step: usize| ((step as f64 * GOLDEN_RATIO).fract() * width as f64) as usize;
        let mut columns: Vec<_> = (0..most).map(column).collect();
        columns.sort_unstable();
        columns
    };
    widths.iter().map(of_member).collect()
}

impl Sketch {
    /// The bytes that the sketch of one case takes.
    pub(in crate::model) fn case_bytes(widths: &[usize]) -> f64 {
        let columns: usize = choose_columns(widths).iter().map(Vec::len).sum();
        (columns * size_of::<f32>()) as f64
    }

    /// Also gives the sketches of the training cases, whose unscaled `features` these are.
    pub(in crate::model) fn fit(features: &[Block], context: &Context) -> Result<(Self, Array2<f32>)> {
        let widths: Vec<_> = features.iter().map(|block| block.features.ncols()).collect();
        let mut sketch = Self { columns: choose_columns(&widths), means: Vec::new(), factors: Vec::new() };
        let mut sketches = sketch.gather(features, context, |_| {})?;

        let cases = sketches.nrows() as f64;
        let mut means = vec![0.0; sketches.ncols()];
        for row in sketches.rows() {
            for (mean, &value) in means.iter_mut().zip(row.to_slice().expect("the layout is standard")) {
                *mean += f64::from(value) / cases;
            }
        }
        let mut squares = vec![0.0; sketches.ncols()];
        for row in sketches.rows() {
            let row = row.to_slice().expect("the layout is standard");
            for ((square, &value), mean) in squares.iter_mut().zip(row).zip(&means) {
                *square += (f64::from(value) - mean).powi(2);
            }
        }
        for (mean, square) in means.into_iter().zip(squares) {
            let deviation = (square / cases).sqrt() as f32;
            let varies = deviation > CONSTANT * mean.abs() as f32 + 1e-30;
            sketch.means.push(mean as f32);
            sketch.factors.push(if varies { deviation.recip() } else { 0.0 });
        }
        for row in sketches.rows_mut() {
            sketch.standardise(row.into_slice().expect("the layout is standard"));
        }
        Ok((sketch, sketches))
    }

    pub(super) fn width(&self) -> usize {
        self.columns.iter().map(Vec::len).sum()
    }

    /// The sketches of the cases with these unscaled `features`. A usual one has a squared norm of about 1.
    pub(super) fn of(&self, features: &[Block], context: &Context) -> Result<Array2<f32>> {
        self.gather(features, context, |row| self.standardise(row))
    }

    /// The chosen columns, with `finish` done to each row.
    fn gather(
        &self,
        features: &[Block],
        context: &Context,
        finish: impl Fn(&mut [f32]) + Sync,
    ) -> Result<Array2<f32>> {
        let members: Vec<_> = features.iter().map(|block| block.features.view()).collect();
        let mut sketches = zeros(members[0].nrows(), self.width())?;
        let cost = 2.0 * sketches.len() as f64;
        let tasks = sketches
            .axis_chunks_iter_mut(Axis(0), TASK_CASES)
            .zip((0..members[0].nrows()).step_by(TASK_CASES));
        context.run(cost, tasks, |(mut rows, first)| {
            for (row, case) in rows.rows_mut().into_iter().zip(first..) {
                let row = row.into_slice().expect("the layout is standard");
                let mut rest = &mut *row;
                for (member, columns) in members.iter().zip(&self.columns) {
                    let features = member.row(case).to_slice().expect("feature rows are contiguous");
                    let own = rest.split_off_mut(..columns.len()).expect("the row has room");
                    for (out, &column) in own.iter_mut().zip(columns) {
                        *out = features[column];
                    }
                }
                finish(row);
            }
            Ok(())
        })?;
        Ok(sketches)
    }

    fn standardise(&self, row: &mut [f32]) {
        let scale = (row.len() as f32).sqrt().recip();
        for ((value, mean), factor) in row.iter_mut().zip(&self.means).zip(&self.factors) {
            *value = ((*value - mean) * factor).clamp(-CLIP, CLIP) * scale;
        }
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        arrays.put("means", &[self.width()], &self.means);
        arrays.put("factors", &[self.width()], &self.factors);
    }

    pub(super) fn load(arrays: &Arrays, widths: &[usize]) -> Result<Self> {
        let columns = choose_columns(widths);
        let shape = [columns.iter().map(Vec::len).sum()];
        Ok(Self { columns, means: arrays.get("means", &shape)?, factors: arrays.get("factors", &shape)? })
    }
}

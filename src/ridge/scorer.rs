//! Scores from features, by a linear map in the form that a model keeps.

use std::ops::Range;
use std::sync::OnceLock;

use faer::prelude::ReborrowMut;
use faer::{MatMut, MatRef};
use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};

use super::Linear;
use super::matrix::{MULTIPLY_ADD, add_product, view};
use crate::arrays::{Arrays, Stored};
use crate::parallel::ranges;
use crate::{Context, Result};

/// The features, and the targets, whose numbers are widened to f64 at a time.
const COLUMNS: usize = 1024;
const TARGETS: usize = 24;
/// For so few cases, widening the coefficients first would take longer than using them.
const FEW_CASES: usize = 3;
/// The partial sums of a dot product, which the compiler keeps in vectors.
const SUMS: usize = 16;

/// A linear map. Its coefficients are in f32, which halves a model, unless their unit is beyond that range.
pub(crate) enum Scorer {
    Single {
        /// (targets, features).
        coefficients: Array2<f32>,
        intercepts: Array1<f64>,
        /// The same map, once it has been asked for.
        widened: OnceLock<Linear>,
    },
    Double(Linear),
}

impl Scorer {
    /// The cases that are scored together.
    pub(crate) const CASES: usize = 32;

    pub(crate) fn new(linear: Linear) -> Self {
        let largest = linear.coefficients.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let is_in_range = |row: ArrayView1<f64>| row.iter().any(|value| value.abs() > 1e-25);
        if largest < 1e35 && linear.coefficients.rows().into_iter().all(is_in_range) {
            Self::single(linear.coefficients.mapv(|value| value as f32), linear.intercepts)
        } else {
            Self::Double(linear)
        }
    }

    fn single(coefficients: Array2<f32>, intercepts: Array1<f64>) -> Self {
        Self::Single { coefficients, intercepts, widened: OnceLock::new() }
    }

    pub(crate) fn linear(&self) -> &Linear {
        match self {
            Self::Single { coefficients, intercepts, widened } => widened.get_or_init(|| Linear {
                coefficients: coefficients.mapv(f64::from),
                intercepts: intercepts.clone(),
            }),
            Self::Double(linear) => linear,
        }
    }

    /// One for each target.
    pub(crate) fn intercepts(&self) -> &Array1<f64> {
        match self {
            Self::Single { intercepts, .. } => intercepts,
            Self::Double(linear) => &linear.intercepts,
        }
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        match self {
            Self::Single { coefficients, .. } => save_coefficients(coefficients, arrays),
            Self::Double(linear) => save_coefficients(&linear.coefficients, arrays),
        }
        arrays.put("intercepts", self.intercepts().shape(), &self.intercepts().to_vec());
    }

    pub(crate) fn load(arrays: &Arrays, features: usize) -> Result<Self> {
        let targets = arrays.size("intercepts", 0)?;
        let intercepts = arrays.get("intercepts", &[targets])?.into();
        let shape = [targets, features];
        if let Ok(coefficients) = load_coefficients(arrays, shape) {
            return Ok(Self::single(coefficients, intercepts));
        }
        Ok(Self::Double(Linear { coefficients: load_coefficients(arrays, shape)?, intercepts }))
    }

    /// Writes the scores of `features`, whose rows are contiguous, to `out`, which is in standard layout.
    pub(crate) fn score(
        &self,
        features: ArrayView2<f32>,
        mut out: ArrayViewMut2<f64>,
        context: &Context,
    ) -> Result<()> {
        out.assign(self.intercepts());
        let cost = features.len() as f64 * (0.5 + MULTIPLY_ADD * out.ncols() as f64);
        let feature_chunks = features.axis_chunks_iter(Axis(0), Self::CASES);
        let out_chunks = out.axis_chunks_iter_mut(Axis(0), Self::CASES);
        let level = context.level();
        context.run(cost, feature_chunks.zip(out_chunks), |(features, out)| {
            match self {
                Self::Single { coefficients, .. } if features.nrows() <= FEW_CASES => {
                    add_dot_products(level, coefficients, features, out);
                }
                _ => self.add_matrix_product(level, features, out),
            }
            Ok(())
        })
    }

    /// Adds the features of at most [`Self::CASES`] cases, times the coefficients, to their scores.
    fn add_matrix_product(&self, level: Level, features: ArrayView2<f32>, scores: ArrayViewMut2<f64>) {
        let (cases, target_count) = scores.dim();
        let scores = scores.into_slice().expect("the layout is standard");
        // In this matrix each case is a column.
        let mut scores = MatMut::from_column_major_slice_mut(scores, target_count, cases);

        let mut feature_buffer = Vec::new();
        let mut coefficient_buffer = Vec::new();
        for columns in ranges(features.ncols(), COLUMNS) {
            let features =
                widen(level, features.slice(s![.., columns.clone()]), &mut feature_buffer).transpose();
            for targets in ranges(target_count, TARGETS) {
                let coefficients =
                    self.block(level, targets.clone(), columns.clone(), &mut coefficient_buffer);
                add_product(
                    scores.rb_mut().subrows_mut(targets.start, targets.len()),
                    1.0,
                    coefficients,
                    features,
                );
            }
        }
    }

    /// Some of the coefficients in f64, for which it may use `buffer`.
    fn block<'a>(
        &'a self,
        level: Level,
        targets: Range<usize>,
        columns: Range<usize>,
        buffer: &'a mut Vec<f64>,
    ) -> MatRef<'a, f64> {
        match self {
            Self::Single { coefficients, .. } => {
                widen(level, coefficients.slice(s![targets, columns]), buffer)
            }
            Self::Double(linear) => view(linear.coefficients.view()).submatrix(
                targets.start,
                columns.start,
                targets.len(),
                columns.len(),
            ),
        }
    }
}

/// Adds each case's features, times each target's coefficients, to its score.
fn add_dot_products(
    level: Level,
    coefficients: &Array2<f32>,
    features: ArrayView2<f32>,
    mut scores: ArrayViewMut2<f64>,
) {
    for (coefficients, mut scores) in coefficients.rows().into_iter().zip(scores.columns_mut()) {
        let coefficients = coefficients.to_slice().expect("the layout is standard");
        for (features, score) in features.rows().into_iter().zip(&mut scores) {
            let features = features.to_slice().expect("feature rows are contiguous");
            *score += dispatch!(level, _ => dot(coefficients, features));
        }
    }
}

#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let (a_blocks, a_rest) = a.as_chunks::<SUMS>();
    let (b_blocks, b_rest) = b.as_chunks::<SUMS>();
    let mut sums = [0.0; SUMS];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
            *sum += f64::from(a) * f64::from(b);
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum();
    sums.iter().sum::<f64>() + rest
}

fn save_coefficients<T: Stored>(coefficients: &Array2<T>, arrays: &mut Arrays) {
    let values = coefficients.as_slice().expect("the layout is standard");
    arrays.put("coefficients", coefficients.shape(), values);
}

fn load_coefficients<T: Stored>(arrays: &Arrays, shape: [usize; 2]) -> Result<Array2<T>> {
    let values = arrays.get("coefficients", &shape)?;
    Ok(Array2::from_shape_vec(shape, values).expect("the sizes agree"))
}

/// A matrix whose rows are contiguous, as f64 in `buffer`.
fn widen<'a>(level: Level, matrix: ArrayView2<f32>, buffer: &'a mut Vec<f64>) -> MatRef<'a, f64> {
    buffer.resize(matrix.len(), 0.0);
    for (row, wide_row) in matrix.rows().into_iter().zip(buffer.chunks_exact_mut(matrix.ncols())) {
        let row = row.to_slice().expect("the rows are contiguous");
        dispatch!(level, _ => for (wide, &value) in wide_row.iter_mut().zip(row) {
            *wide = f64::from(value);
        });
    }
    MatRef::from_row_major_slice(buffer, matrix.nrows(), matrix.ncols())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes cross a block of targets, of columns and of cases. The smaller unit is beyond f32.
    #[test]
    fn any_number_of_cases_gets_the_plain_product() {
        let targets = TARGETS + 5;
        let columns = COLUMNS + SUMS + 3;
        let wave = |(row, column): (usize, usize)| ((7 * row + 3 * column) as f64).sin();
        for unit in [1.0, 1e-60] {
            let coefficients = Array2::from_shape_fn((targets, columns), wave) * unit;
            let intercepts = Array1::from_shape_fn(targets, |target| target as f64 * unit);
            let scorer = Scorer::new(Linear { coefficients: coefficients.clone(), intercepts });
            let kept = scorer.linear();
            assert!((&kept.coefficients - coefficients).iter().all(|error| error.abs() <= 1e-7 * unit));

            for cases in [1, FEW_CASES, FEW_CASES + 1, Scorer::CASES + 2] {
                let features = Array2::from_shape_fn((cases, columns), wave).mapv(|value| value as f32);
                let expected = features.mapv(f64::from).dot(&kept.coefficients.t()) + &kept.intercepts;
                let mut scores = Array2::zeros((cases, targets));
                scorer.score(features.view(), scores.view_mut(), &Context::new(1)).unwrap();
                assert!(
                    (scores - expected).iter().all(|error| error.abs() <= 1e-10 * unit),
                    "{cases} {unit}"
                );
            }
        }
    }
}

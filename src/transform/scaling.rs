//! Scaling a transform's features for the ridge head.

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use crate::arrays::Arrays;
use crate::{Context, Result};

/// Columns that one task sums.
const COLUMN_BLOCK: usize = 1024;
/// About how many values one task changes.
const TASK_VALUES: usize = 200_000;
/// With fewer columns than this, a row's mean is too much of what the row has to say.
const MIN_RELATIVE_COLUMNS: usize = 8;
/// A column whose deviation is less than this fraction of its mean varies by rounding alone.
const CONSTANT: f64 = 1e-6;

/// How features are reshaped before their columns are standardised.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ScalingKind {
    /// No reshaping: the columns are only standardised.
    Standard,
    /// SPROCKET's: each column is divided by its training mean and each row by its own, which removes how far
    /// a case is from everything and keeps which prototypes it is near.
    Relative,
    /// HYDRA's: roots of counts, with zeros left at zero and mostly zero columns damped.
    Sparse,
}

/// A fitted scaling: reshape, then (value - centre) x factor.
pub(crate) struct Scaling {
    pub kind: ScalingKind,
    /// One over each column's training mean. Only relative scaling has them.
    reciprocal_means: Vec<f32>,
    centres: Vec<f32>,
    factors: Vec<f32>,
}

impl Scaling {
    /// Fits the scaling and applies it to `features`, whose columns' variances then sum to `variance`.
    pub(crate) fn fit(
        kind: ScalingKind,
        mut features: ArrayViewMut2<f32>,
        variance: f64,
        context: &Context,
    ) -> Result<Self> {
        let mut reciprocal_means = Vec::new();
        if kind == ScalingKind::Relative {
            let columns = summarise(features.view(), context)?;
            reciprocal_means = columns.iter().map(|column| reciprocal(column.mean)).collect();
        }
        let mut scaling = Self { kind, reciprocal_means, centres: Vec::new(), factors: Vec::new() };
        each_row(features.view_mut(), context, |level, row| scaling.reshape(level, row))?;

        let columns = summarise(features.view(), context)?;
        scaling.centres = columns.iter().map(|column| column.mean as f32).collect();
        scaling.factors = fit_factors(kind, &columns, features.nrows() as f64, variance);
        each_row(features, context, |level, row| scaling.standardise(level, row))?;
        Ok(scaling)
    }

    pub(crate) fn apply(&self, features: ArrayViewMut2<f32>, context: &Context) -> Result<()> {
        each_row(features, context, |level, row| {
            self.reshape(level, row);
            self.standardise(level, row);
        })
    }

    fn reshape(&self, level: Level, row: &mut [f32]) {
        match self.kind {
            ScalingKind::Standard => {}
            ScalingKind::Sparse => dispatch!(level, _ => for value in row {
                *value = if *value > 0.0 { value.sqrt() } else { 0.0 };
            }),
            ScalingKind::Relative => self.divide_by_means(row),
        }
    }

    /// Divides each value by its column's training mean, and then the row by its own mean.
    fn divide_by_means(&self, row: &mut [f32]) {
        for (value, reciprocal_mean) in row.iter_mut().zip(&self.reciprocal_means) {
            *value *= reciprocal_mean;
        }
        if row.len() < MIN_RELATIVE_COLUMNS {
            return;
        }
        let sum: f64 = row.iter().map(|&value| f64::from(value)).sum();
        let reciprocal_mean = reciprocal(sum / row.len() as f64);
        for value in row {
            *value *= reciprocal_mean;
        }
    }

    fn standardise(&self, level: Level, row: &mut [f32]) {
        let sparse = self.kind == ScalingKind::Sparse;
        let centres = &self.centres[..row.len()];
        let factors = &self.factors[..row.len()];
        dispatch!(level, _ => for (i, value) in row.iter_mut().enumerate() {
            // `&` has no branch, so the loop is vectorised.
            let stays_zero = sparse & (*value == 0.0);
            *value = if stays_zero { 0.0 } else { (*value - centres[i]) * factors[i] };
        });
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("units", &[self.reciprocal_means.len()], &self.reciprocal_means);
        arrays.put("centres", &[self.centres.len()], &self.centres);
        arrays.put("factors", &[self.factors.len()], &self.factors);
    }

    pub(crate) fn load(arrays: &Arrays, kind: ScalingKind, columns: usize) -> Result<Self> {
        let means = if kind == ScalingKind::Relative { columns } else { 0 };
        Ok(Self {
            kind,
            reciprocal_means: arrays.get("units", &[means])?,
            centres: arrays.get("centres", &[columns])?,
            factors: arrays.get("factors", &[columns])?,
        })
    }
}

/// The factors that standardise `columns`, all scaled alike so that their variances sum to `variance`.
fn fit_factors(kind: ScalingKind, columns: &[Column], cases: f64, variance: f64) -> Vec<f32> {
    let mut factors = Vec::with_capacity(columns.len());
    let mut total_variance = 0.0;
    for column in columns {
        let factor = column.factor(kind, cases);
        total_variance += column.centred_variance(kind, cases) * factor * factor;
        factors.push(factor);
    }
    let common = if total_variance > CONSTANT { (variance / total_variance).sqrt() } else { 0.0 };
    factors.iter().map(|factor| (factor * common) as f32).collect()
}

/// A summary of one feature over the training cases.
#[derive(Clone, Copy, Default)]
struct Column {
    mean: f64,
    /// The summed squared deviations from the mean.
    squares: f64,
    /// How many values are zero.
    zeros: f64,
}

impl Column {
    /// What standardises the column, or 0 if it is constant.
    fn factor(&self, kind: ScalingKind, cases: f64) -> f64 {
        let deviation = (self.squares / cases).sqrt();
        if deviation <= CONSTANT * self.mean.abs() + 1e-30 {
            return 0.0;
        }
        if kind != ScalingKind::Sparse {
            return deviation.recip();
        }
        let sample_deviation = (self.squares / (cases - 1.0)).sqrt();
        let damping = (self.zeros / cases).powi(4);
        (sample_deviation + damping + 1e-8).recip()
    }

    /// The column's variance once it is centred.
    fn centred_variance(&self, kind: ScalingKind, cases: f64) -> f64 {
        let mut variance = self.squares / cases;
        if kind == ScalingKind::Sparse {
            // The zeros stay at zero instead of moving to -mean.
            let zero_fraction = self.zeros / cases;
            variance -= zero_fraction * self.mean * self.mean * (1.0 + zero_fraction);
        }
        variance.max(0.0)
    }
}

fn summarise(features: ArrayView2<f32>, context: &Context) -> Result<Vec<Column>> {
    let level = context.level();
    let cost = features.len() as f64 / 2.0;
    let mut columns = vec![Column::default(); features.ncols()];
    let blocks = features.axis_chunks_iter(Axis(1), COLUMN_BLOCK);
    let tasks = blocks.zip(columns.chunks_mut(COLUMN_BLOCK));
    context.run(cost, tasks, |(block, columns)| {
        summarise_block(level, block, columns);
        Ok(())
    })?;
    Ok(columns)
}

/// Values are measured from the first row's, so that a large mean does not round the variance away.
fn summarise_block(level: Level, block: ArrayView2<f32>, columns: &mut [Column]) {
    let width = columns.len();
    let first = block.row(0).to_vec();
    let mut sums = vec![0.0; width];
    let mut squares = vec![0.0; width];
    let mut zeros = vec![0.0; width];
    for row in block.rows() {
        let row = row.to_slice().expect("feature rows are contiguous");
        // Slices of one length need no bounds checks in the loop.
        let first = &first[..width];
        let sums = &mut sums[..width];
        let squares = &mut squares[..width];
        let zeros = &mut zeros[..width];
        dispatch!(level, _ => for (i, &value) in row[..width].iter().enumerate() {
            let step = f64::from(value) - f64::from(first[i]);
            sums[i] += step;
            squares[i] += step * step;
            zeros[i] += if value == 0.0 { 1.0 } else { 0.0 };
        });
    }

    let cases = block.nrows() as f64;
    for (i, column) in columns.iter_mut().enumerate() {
        column.mean = f64::from(first[i]) + sums[i] / cases;
        column.squares = (squares[i] - sums[i] * sums[i] / cases).max(0.0);
        column.zeros = zeros[i];
    }
}

/// One over `value`, or 1 where that would be infinite.
fn reciprocal(value: f64) -> f32 {
    let reciprocal = value.recip() as f32;
    if reciprocal.is_finite() { reciprocal } else { 1.0 }
}

/// Lets `change` work on every row, on all threads.
fn each_row(
    mut features: ArrayViewMut2<f32>,
    context: &Context,
    change: impl Fn(Level, &mut [f32]) + Sync,
) -> Result<()> {
    let level = context.level();
    let cost = features.len() as f64 / 4.0;
    let task_rows = (TASK_VALUES / features.ncols()).max(1);
    context.run(cost, features.axis_chunks_iter_mut(Axis(0), task_rows), |mut block| {
        for row in block.rows_mut() {
            change(level, row.into_slice().expect("feature rows are contiguous"));
        }
        Ok(())
    })
}

//! Scaling a transform's features for the ridge head.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use crate::arrays::{Arrays, unusable};
use crate::{Context, Result};

/// Columns that one task sums.
const COLUMN_BLOCK: usize = 1024;
/// About how many values one task changes.
const TASK_VALUES: usize = 200_000;
/// With fewer columns than this, a row's mean is too much of what the row has to say.
const MIN_RELATIVE_COLUMNS: usize = 8;
/// A column whose deviation is less than this fraction of its mean varies by rounding alone.
const CONSTANT: f64 = 1e-6;
/// The deviations from its mean at which clipped scaling holds a feature.
const CLIP_DEVIATIONS: f64 = 3.0;
/// The part of the variance that clipped scaling gives to tallies, if there are any.
const TALLY_SHARE: f64 = 1.0 / 6.0;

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
    /// KG-MTP's and the shapelets': standardised columns are clipped to three deviations. Any tallies among
    /// them are scaled as HYDRA's instead, and get a sixth of the variance.
    Clipped,
    /// The columns are centred and keep their relative sizes, so rare words stay small.
    Centred,
}

/// A fitted scaling: reshape, then (value - centre) x factor.
pub(crate) struct Scaling {
    pub kind: ScalingKind,
    /// One over each column's training mean. Only relative scaling has them.
    reciprocal_means: Vec<f32>,
    centres: Vec<f32>,
    factors: Vec<f32>,
    /// The runs of columns that are tallies, in rising order. Only clipped scaling has them.
    tallies: Vec<Range<usize>>,
    /// The largest size of a scaled feature that is no tally. Only clipped scaling applies it.
    limit: f32,
}

impl Scaling {
    /// Fits the scaling and applies it to `features`, whose columns' variances then sum to `variance`, less
    /// what is clipped. `tallies` are the transform's [`tally_columns`](super::Fitted::tally_columns).
    pub(crate) fn fit(
        kind: ScalingKind,
        tallies: Vec<Range<usize>>,
        mut features: ArrayViewMut2<f32>,
        variance: f64,
        context: &Context,
    ) -> Result<Self> {
        let mut reciprocal_means = Vec::new();
        if kind == ScalingKind::Relative {
            let columns = summarise(features.view(), context)?;
            reciprocal_means = columns.iter().map(|column| reciprocal(column.mean)).collect();
        }
        let mut scaling =
            Self { kind, reciprocal_means, centres: Vec::new(), factors: Vec::new(), tallies, limit: 0.0 };
        each_row(features.view_mut(), context, |level, row| scaling.reshape(level, row))?;

        let columns = summarise(features.view(), context)?;
        scaling.centres = columns.iter().map(|column| column.mean as f32).collect();
        let cases = features.nrows() as f64;
        if kind == ScalingKind::Clipped {
            scaling.fit_clipped(&columns, cases, variance);
        } else {
            scaling.factors = fit_factors(kind, &columns, cases, variance).each;
        }
        each_row(features, context, |level, row| scaling.standardise(level, row))?;
        Ok(scaling)
    }

    /// Sets the factors and the limit, with the variance split between the tallies and the other columns.
    fn fit_clipped(&mut self, columns: &[Column], cases: f64, variance: f64) {
        let tallies: Vec<_> = self.tallies.iter().cloned().flatten().collect();
        let others: Vec<_> = self.between_tallies(columns.len()).flatten().collect();
        let tally_variance = if tallies.is_empty() { 0.0 } else { TALLY_SHARE * variance };

        self.factors = vec![0.0; columns.len()];
        let mut fit_some = |kind, places: &[usize], variance| {
            let chosen: Vec<_> = places.iter().map(|&place| columns[place]).collect();
            let factors = fit_factors(kind, &chosen, cases, variance);
            for (&place, factor) in places.iter().zip(factors.each) {
                self.factors[place] = factor;
            }
            factors.common
        };
        fit_some(ScalingKind::Sparse, &tallies, tally_variance);
        let deviation = fit_some(ScalingKind::Standard, &others, variance - tally_variance);
        self.limit = (CLIP_DEVIATIONS * deviation) as f32;
    }

    /// The runs that are left of `columns` columns without the tallies.
    fn between_tallies(&self, columns: usize) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(0).chain(self.tallies.iter().map(|run| run.end));
        let ends = self.tallies.iter().map(|run| run.start).chain([columns]);
        starts.zip(ends).map(|(start, end)| start..end)
    }

    pub(crate) fn apply(&self, features: ArrayViewMut2<f32>, context: &Context) -> Result<()> {
        each_row(features, context, |level, row| {
            self.reshape(level, row);
            self.standardise(level, row);
        })
    }

    fn reshape(&self, level: Level, row: &mut [f32]) {
        match self.kind {
            ScalingKind::Standard | ScalingKind::Centred => {}
            ScalingKind::Sparse => take_roots(level, row),
            ScalingKind::Clipped => {
                for run in &self.tallies {
                    take_roots(level, &mut row[run.clone()]);
                }
            }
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
        if self.kind != ScalingKind::Clipped {
            self.standardise_run(level, row, 0..row.len(), self.kind == ScalingKind::Sparse);
            return;
        }
        for run in &self.tallies {
            self.standardise_run(level, row, run.clone(), true);
        }
        let limit = self.limit;
        for run in self.between_tallies(row.len()) {
            self.standardise_run(level, row, run.clone(), false);
            let values = &mut row[run];
            dispatch!(level, _ => for value in values {
                *value = value.clamp(-limit, limit);
            });
        }
    }

    /// Standardises some columns of a row. If they are `sparse`, their zeros stay.
    fn standardise_run(&self, level: Level, row: &mut [f32], run: Range<usize>, sparse: bool) {
        let centres = &self.centres[run.clone()];
        let factors = &self.factors[run.clone()];
        let row = &mut row[run];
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
        if self.kind == ScalingKind::Clipped {
            let mut bounds = Vec::new();
            for run in self.between_tallies(self.factors.len()) {
                bounds.extend([run.start as u32, run.end as u32]);
            }
            arrays.put("clipped_runs", &[bounds.len() / 2, 2], &bounds);
            arrays.put("clip", &[1], &[self.limit]);
        }
    }

    pub(crate) fn load(arrays: &Arrays, kind: ScalingKind, columns: usize) -> Result<Self> {
        let means = if kind == ScalingKind::Relative { columns } else { 0 };
        let mut scaling = Self {
            kind,
            reciprocal_means: arrays.get("units", &[means])?,
            centres: arrays.get("centres", &[columns])?,
            factors: arrays.get("factors", &[columns])?,
            tallies: Vec::new(),
            limit: 0.0,
        };
        if kind == ScalingKind::Clipped {
            scaling.load_clipping(arrays, columns)?;
        }
        Ok(scaling)
    }

    fn load_clipping(&mut self, arrays: &Arrays, columns: usize) -> Result<()> {
        let runs = arrays.size("clipped_runs", 0)?;
        let bounds = arrays.within("clipped_runs", &[runs, 2], 0..columns + 1)?;
        if !bounds.is_sorted() {
            return Err(unusable("clipped_runs"));
        }
        // The tallies lie between one run's end and the next one's start.
        let (pairs, _) = bounds[1..].as_chunks();
        self.tallies = pairs.iter().map(|&[start, end]| start as usize..end as usize).collect();
        self.limit = arrays.get::<f32>("clip", &[1])?[0];
        if !(0.0..=f32::MAX).contains(&self.limit) {
            return Err(unusable("clip"));
        }
        Ok(())
    }
}

/// Replaces each value by its root, or by zero if it is negative.
fn take_roots(level: Level, values: &mut [f32]) {
    dispatch!(level, _ => for value in values {
        *value = if *value > 0.0 { value.sqrt() } else { 0.0 };
    });
}

/// What multiplies some centred columns.
struct Factors {
    each: Vec<f32>,
    /// What they have in common: the deviation that a standardised column ends with.
    common: f64,
}

/// The factors that standardise `columns`, all scaled alike so that their variances sum to `variance`.
fn fit_factors(kind: ScalingKind, columns: &[Column], cases: f64, variance: f64) -> Factors {
    let mut factors = Vec::with_capacity(columns.len());
    let mut total_variance = 0.0;
    for column in columns {
        let factor = column.factor(kind, cases);
        total_variance += column.centred_variance(kind, cases) * factor * factor;
        factors.push(factor);
    }
    let common = if total_variance > CONSTANT { (variance / total_variance).sqrt() } else { 0.0 };
    let each = factors.iter().map(|factor| (factor * common) as f32).collect();
    Factors { each, common }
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
        if kind == ScalingKind::Centred {
            return 1.0;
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

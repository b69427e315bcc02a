//! Scaling a transform's features for the ridge head.

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use serde::{Deserialize, Serialize};

use crate::arrays::Arrays;
use crate::{Context, Result};

/// Columns that one task sums.
const COLUMN_BLOCK: usize = 1024;
/// With fewer columns than this, a row's mean is too much of what the row has to say.
const MIN_RELATIVE_COLUMNS: usize = 8;
/// A column whose deviation is less than this share of its mean varies by rounding alone.
const CONSTANT: f64 = 1e-6;

/// How features are reshaped before their columns are standardised.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScalingKind {
    /// Not at all.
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
    units: Vec<f32>,
    centres: Vec<f32>,
    factors: Vec<f32>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    mean: f64,
    /// The summed squared deviations from the mean.
    squares: f64,
    zeros: f64,
}

fn summarise(features: ArrayView2<f32>, context: &Context) -> Result<Vec<Column>> {
    let (mut columns, cases, level) =
        (vec![Column::default(); features.ncols()], features.nrows() as f64, context.level());
    let blocks = features.axis_chunks_iter(Axis(1), COLUMN_BLOCK).zip(columns.chunks_mut(COLUMN_BLOCK));
    context.run(features.len() as f64 / 2.0, blocks, |(block, columns)| {
        let (first, width) = (block.row(0).to_vec(), columns.len());
        let [mut sums, mut squares, mut zeros] = [(); 3].map(|()| vec![0.0; width]);
        for row in block.rows() {
            let row = row.to_slice().expect("feature rows are contiguous");
            let (first, sums, squares, zeros) =
                (&first[..width], &mut sums[..width], &mut squares[..width], &mut zeros[..width]);
            dispatch!(level, _ => for (i, &value) in row[..width].iter().enumerate() {
                let step = f64::from(value) - f64::from(first[i]);
                sums[i] += step;
                squares[i] += step * step;
                zeros[i] += if value == 0.0 { 1.0 } else { 0.0 };
            });
        }
        for (i, column) in columns.iter_mut().enumerate() {
            let squares = (squares[i] - sums[i] * sums[i] / cases).max(0.0);
            *column = Column { mean: f64::from(first[i]) + sums[i] / cases, squares, zeros: zeros[i] };
        }
        Ok(())
    })?;
    Ok(columns)
}

/// One over `value`, or 1 where that would be infinite.
fn unit(value: f64) -> f32 {
    Some(value.recip() as f32).filter(|unit| unit.is_finite()).unwrap_or(1.0)
}

impl Scaling {
    /// Fits the scaling and applies it to `features`, whose columns' variances then sum to `variance`.
    pub(crate) fn fit(
        kind: ScalingKind,
        mut features: ArrayViewMut2<f32>,
        variance: f64,
        context: &Context,
    ) -> Result<Self> {
        let mut scaling = Self { kind, units: Vec::new(), centres: Vec::new(), factors: Vec::new() };
        if kind == ScalingKind::Relative {
            scaling.units =
                summarise(features.view(), context)?.iter().map(|column| unit(column.mean)).collect();
        }
        each_row(features.view_mut(), context, |level, row| scaling.reshape(level, row))?;
        let (cases, mut total) = (features.nrows() as f64, 0.0);
        let mut factors = Vec::with_capacity(features.ncols());
        for Column { mean, squares, zeros } in summarise(features.view(), context)? {
            let (mut deviation, mut spread) = ((squares / cases).sqrt(), squares / cases);
            let constant = deviation <= CONSTANT * mean.abs() + 1e-30;
            if kind == ScalingKind::Sparse {
                deviation = (squares / (cases - 1.0)).sqrt() + (zeros / cases).powi(4) + 1e-8;
                // The zeros stay at zero instead of moving to -mean.
                spread -= zeros / cases * mean * mean * (1.0 + zeros / cases);
            }
            let factor = if constant { 0.0 } else { deviation.recip() };
            total += spread.max(0.0) * factor * factor;
            scaling.centres.push(mean as f32);
            factors.push(factor);
        }
        let share = if total > CONSTANT { (variance / total).sqrt() } else { 0.0 };
        scaling.factors = factors.iter().map(|factor| (factor * share) as f32).collect();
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
            ScalingKind::Relative => {
                row.iter_mut().zip(&self.units).for_each(|(value, unit)| *value *= unit);
                if row.len() >= MIN_RELATIVE_COLUMNS {
                    let unit =
                        unit(row.iter().map(|&value| f64::from(value)).sum::<f64>() / row.len() as f64);
                    row.iter_mut().for_each(|value| *value *= unit);
                }
            }
        }
    }

    fn standardise(&self, level: Level, row: &mut [f32]) {
        let (sparse, centres, factors) =
            (self.kind == ScalingKind::Sparse, &self.centres[..row.len()], &self.factors[..row.len()]);
        dispatch!(level, _ => for (i, value) in row.iter_mut().enumerate() {
            *value = if sparse & (*value == 0.0) { 0.0 } else { (*value - centres[i]) * factors[i] };
        });
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        for (name, values) in [("units", &self.units), ("centres", &self.centres), ("factors", &self.factors)]
        {
            arrays.put(name, &[values.len()], values);
        }
    }

    pub(crate) fn load(arrays: &Arrays, kind: ScalingKind, columns: usize) -> Result<Self> {
        let units = arrays.get("units", &[if kind == ScalingKind::Relative { columns } else { 0 }])?;
        Ok(Self {
            kind,
            units,
            centres: arrays.get("centres", &[columns])?,
            factors: arrays.get("factors", &[columns])?,
        })
    }
}

fn each_row(
    mut features: ArrayViewMut2<f32>,
    context: &Context,
    change: impl Fn(Level, &mut [f32]) + Sync,
) -> Result<()> {
    let (cost, level, size) =
        (features.len() as f64 / 4.0, context.level(), (200_000 / features.ncols()).max(1));
    context.run(cost, features.axis_chunks_iter_mut(Axis(0), size), |mut rows| {
        rows.rows_mut()
            .into_iter()
            .for_each(|row| change(level, row.into_slice().expect("feature rows are contiguous")));
        Ok(())
    })
}

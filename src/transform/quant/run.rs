//! Computing QUANT's features. Each lane holds one channel of one case.

use fearless_simd::{Simd, prelude::*};

use super::{CutView, FittedQuant, quantile_count};
use crate::parallel::ranges;
use crate::transform::Job;
use crate::transform::quantile::{locate, sort};

/// Vectors of features that are written together, so that they stay in cache for all their lanes.
const WRITTEN_BLOCK: usize = 256;

/// What one lane holds.
struct Place {
    case: usize,
    channel: usize,
}

impl FittedQuant {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let batch = job.batch;
        let first_case = job.cases.start;
        let place_of = |row| Place { case: first_case + row / self.channels, channel: row % self.channels };
        let mut values = Vec::new();
        let mut scratch = vec![S::f32s::splat(simd, 0.0); batch.length];
        let mut features = Vec::new();

        for rows in ranges(job.cases.len() * self.channels, S::f32s::LEN) {
            let places: Vec<_> = rows.map(place_of).collect();
            let series: Vec<_> = places.iter().map(|place| batch.series(place.case, place.channel)).collect();
            features.clear();
            for CutView { view, intervals } in &self.views {
                view.write(simd, &series, &self.fourier, &mut values);
                for interval in intervals {
                    append_quantiles(simd, &values[interval.clone()], &mut scratch, &mut features);
                }
            }
            write_lanes::<S>(&features, &places, &mut job);
        }
    }
}

/// Appends the quantiles of one interval's `values`, sorted in `scratch`. Every second one is less the mean.
#[inline(always)]
fn append_quantiles<S: Simd>(
    simd: S,
    values: &[S::f32s],
    scratch: &mut [S::f32s],
    features: &mut Vec<S::f32s>,
) {
    let zero = S::f32s::splat(simd, 0.0);
    let sorted = &mut scratch[..values.len()];
    // Copying fills the time that each addition waits for the one before.
    let mut sum = zero;
    for (copy, &value) in sorted.iter_mut().zip(values) {
        *copy = value;
        sum += value;
    }
    let mean = sum / values.len() as f32;

    sort::<S>(sorted);
    let count = quantile_count(values.len());
    let first = features.len();
    features.resize(first + count, zero);
    for (index, feature) in features[first..].iter_mut().enumerate() {
        let probability = if count == 1 { 0.5 } else { index as f64 / (count - 1) as f64 };
        let position = locate(probability, values.len());
        let below = sorted[position.below];
        let above = sorted[position.above];
        let quantile = (above - below).mul_add(position.fraction, below);
        *feature = if index % 2 == 1 { quantile - mean } else { quantile };
    }
}

/// Writes each lane of `features` to the columns of its channel, in the row of its case.
#[inline(always)]
fn write_lanes<S: Simd>(features: &[S::f32s], places: &[Place], job: &mut Job) {
    for block in ranges(features.len(), WRITTEN_BLOCK) {
        for (lane, place) in places.iter().enumerate() {
            let first_column = place.channel * features.len();
            let out = &mut job.row(place.case)[first_column..][block.clone()];
            for (out, feature) in out.iter_mut().zip(&features[block.clone()]) {
                *out = feature[lane];
            }
        }
    }
}

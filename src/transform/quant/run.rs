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
        let mut scratch = Vec::new();
        let mut features = Vec::new();

        for rows in ranges(job.cases.len() * self.channels, S::f32s::LEN) {
            let places: Vec<_> = rows.map(place_of).collect();
            let series: Vec<_> = places.iter().map(|place| batch.series(place.case, place.channel)).collect();
            features.clear();
            for CutView { view, intervals } in &self.views {
                view.write(simd, &series, &self.fourier, &mut values);
                for interval in intervals {
                    scratch.clear();
                    scratch.extend_from_slice(&values[interval.clone()]);
                    append_quantiles(simd, &mut scratch, &mut features);
                }
            }
            write_lanes::<S>(&features, &places, &mut job);
        }
    }
}

/// Appends the quantiles of one interval's `values`, which it sorts. Every second one is less the mean.
#[inline(always)]
fn append_quantiles<S: Simd>(simd: S, values: &mut [S::f32s], features: &mut Vec<S::f32s>) {
    let mut sum = S::f32s::splat(simd, 0.0);
    for &value in &*values {
        sum += value;
    }
    let mean = sum / values.len() as f32;

    sort::<S>(values);
    let count = quantile_count(values.len());
    for index in 0..count {
        let probability = if count == 1 { 0.5 } else { index as f64 / (count - 1) as f64 };
        let position = locate(probability, values.len());
        let below = values[position.below];
        let above = values[position.above];
        let quantile = (above - below).mul_add(position.fraction, below);
        features.push(if index % 2 == 1 { quantile - mean } else { quantile });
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

//! Computing the shapelets' features.

use fearless_simd::{Simd, prelude::*};

use super::lanes::Comparison;
use super::windows::{BLOCK, Windows};
use super::{FEATURES, FittedShapelets, GROUP, PART_GROUPS};
use crate::simd::load;
use crate::transform::Job;

impl FittedShapelets {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let batch = job.batch;
        let first_group = job.part * PART_GROUPS;
        let mut windows = Vec::new();
        for case in job.cases.clone() {
            if job.watch.check().is_err() {
                return;
            }
            for (index, out) in job.row(case).chunks_mut(FEATURES * GROUP).enumerate() {
                let group = first_group + index;
                let reading = self.readings[group];
                let channels = self.channels.of(group);
                if windows.len() < channels.len() {
                    windows.resize_with(channels.len(), Windows::default);
                }
                if index == 0 || !self.reads_like_previous(group) {
                    for (windows, &channel) in windows.iter_mut().zip(channels) {
                        windows.read(simd, batch.series(case, channel as usize), batch.circular, reading);
                    }
                }
                self.write_group(simd, group, &windows, reading.places(batch.length), out);
            }
        }
    }

    #[inline(always)]
    fn reads_like_previous(&self, group: usize) -> bool {
        self.readings[group] == self.readings[group - 1]
            && self.channels.of(group) == self.channels.of(group - 1)
    }

    #[inline(always)]
    fn write_group<S: Simd>(
        &self,
        simd: S,
        group: usize,
        windows: &[Windows],
        places: usize,
        out: &mut [f32],
    ) {
        let reading = self.readings[group];
        let lanes = self.lanes_of(group);
        for (vector, out) in out.chunks_mut(FEATURES * S::f32s::LEN).enumerate() {
            let first = vector * S::f32s::LEN;
            let comparison = Comparison { reading, lanes, windows, first };
            let features = pool(simd, &comparison, places, load(simd, &self.thresholds[group], first));
            for (lane, out) in out.as_chunks_mut::<FEATURES>().0.iter_mut().enumerate() {
                for (out, feature) in out.iter_mut().zip(&features) {
                    *out = feature[lane];
                }
            }
        }
    }
}

/// The features of one shapelet in each lane.
#[inline(always)]
fn pool<S: Simd>(simd: S, comparison: &Comparison, places: usize, threshold: S::f32s) -> [S::f32s; FEATURES] {
    let zero = S::f32s::splat(simd, 0.0);
    let mut least = S::f32s::splat(simd, f32::INFINITY);
    let mut best_place = zero;
    let mut matches = zero;
    let mut place = zero;
    let mut distances = [zero; BLOCK];
    for block in 0..places.div_ceil(BLOCK) {
        comparison.write_distances(simd, block, &mut distances);
        let in_series = BLOCK.min(places - block * BLOCK);
        for &distance in &distances[..in_series] {
            best_place = distance.simd_lt(least).select(place, best_place);
            least = least.min(distance);
            matches = distance.simd_lt(threshold).select(matches + 1.0, matches);
            place += 1.0;
        }
    }
    let distance = comparison.precise_distance(simd, best_place).sqrt();
    [distance, best_place / places as f32, matches / places as f32]
}

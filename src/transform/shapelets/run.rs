//! Computing the shapelets' features.

use fearless_simd::Simd;

use super::lanes::{Across, Comparison};
use super::search::search;
use super::windows::Windows;
use super::{FEATURES, FittedShapelets, GROUP, PART_GROUPS};
use crate::transform::Job;

impl FittedShapelets {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let batch = job.batch;
        let first_group = job.part * PART_GROUPS;
        let mut windows = Vec::new();
        let mut distances = Vec::new();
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
                let places = reading.places(batch.length);
                let comparison =
                    Comparison { reading, places, lanes: self.lanes_of(group), windows: &windows };
                let features = search(simd, &comparison, &self.thresholds[group], &mut distances);
                write_by_shapelet(&features, out);
            }
        }
    }

    #[inline(always)]
    fn reads_like_previous(&self, group: usize) -> bool {
        self.readings[group] == self.readings[group - 1]
            && self.channels.of(group) == self.channels.of(group - 1)
    }
}

/// Writes the features of as many of a group's shapelets as `out` has room for.
#[inline(always)]
fn write_by_shapelet<S: Simd>(features: &[Across<S>; FEATURES], out: &mut [f32]) {
    let mut by_shapelet = [[0.0; FEATURES]; GROUP];
    for (lane, own) in by_shapelet.iter_mut().enumerate() {
        for (own, feature) in own.iter_mut().zip(features) {
            *own = feature[lane];
        }
    }
    out.copy_from_slice(&by_shapelet.as_flattened()[..out.len()]);
}

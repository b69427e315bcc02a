//! The range of each summary measure in training.

use ndarray::{ArrayView1, ArrayView2};

use crate::Result;
use crate::arrays::Arrays;

/// The next case often lies outside the range of a few by about the range over their number. This many such
/// steps are allowed for.
const CHANCE_STEPS: f32 = 4.0;

/// The lowest and the highest of each measure, which is a logarithm.
pub(super) struct Ranges(Vec<[f32; 2]>);

impl Ranges {
    pub(super) fn fit(summaries: ArrayView2<f32>) -> Self {
        let mut ranges = Vec::new();
        for measure in summaries.columns() {
            let lowest = measure.fold(f32::INFINITY, |lowest, &value| lowest.min(value));
            let highest = measure.fold(f32::NEG_INFINITY, |highest, &value| highest.max(value));
            let allowance = CHANCE_STEPS * (highest - lowest) / measure.len() as f32;
            ranges.push([lowest - allowance, highest + allowance]);
        }
        Self(ranges)
    }

    /// 0 within all ranges, and 1 where some measure is √2 times its highest, or its lowest over √2.
    pub(super) fn strangeness(&self, summary: ArrayView1<f32>) -> f32 {
        let mut excess = 0.0_f32;
        for (&[lowest, highest], &value) in self.0.iter().zip(summary) {
            excess = excess.max(lowest - value).max(value - highest);
        }
        (2.0 * excess).exp_m1().min(f32::MAX)
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        arrays.put("ranges", &[self.0.len(), 2], self.0.as_flattened());
    }

    pub(super) fn load(arrays: &Arrays, measures: usize) -> Result<Self> {
        Ok(Self(arrays.get::<f32>("ranges", &[measures, 2])?.as_chunks().0.to_vec()))
    }
}

//! Lengthening a series, for a transform that needs one length.

use super::spread::Spread;

/// Below this drift, series are taken for stretches of something that goes on.
const STEADY: f64 = 0.1;
const QUARTERS: usize = 4;

/// What follows the end of a short series.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extension {
    /// The channel's training mean. It suits an event, such as a gesture, which is over.
    Mean,
    /// The series again. It suits a stretch of a steady activity, which would look the same if it were longer.
    Repeat,
}

impl Extension {
    /// What suits series with these `drifts`.
    pub(super) fn suiting(drifts: &[f64]) -> Self {
        let is_steady = drifts.iter().sum::<f64>() < STEADY * drifts.len() as f64;
        if is_steady { Self::Repeat } else { Self::Mean }
    }

    /// Fills in `series`, which is zeros after its first `known` points.
    pub(crate) fn complete(self, series: &mut [f32], known: usize) {
        if self == Self::Repeat {
            for time in known..series.len() {
                series[time] = series[time - known];
            }
        }
    }
}

/// How much of a series' variance lies between the means of its quarters, unless it is flat.
pub(super) fn drift(series: &[f64]) -> Option<f64> {
    let deviation = Spread::of(series).deviation;
    if deviation == 0.0 {
        return None;
    }
    let quarters = series.chunks(series.len().div_ceil(QUARTERS));
    let means: Vec<_> = quarters.map(|quarter| Spread::of(quarter).mean).collect();
    Some((Spread::of(&means).deviation / deviation).powi(2))
}

//! A series' length as one more feature. Pooling over each series' own length hides it from the transforms,
//! and yet a gesture's duration says which gesture it is.

use ndarray::{Array1, Axis};

use crate::Result;
use crate::arrays::{Arrays, unusable};
use crate::groups::Groups;

/// Its variance, beside a variance of 1 in all other features.
const VARIANCE: f64 = 0.05;

/// Whether the cases' `kinds` account for most of the variance in the logarithms of their `lengths`.
pub(super) fn lengths_follow(lengths: &[usize], kinds: &[u32]) -> bool {
    let logs = logarithms(lengths);
    let mut within_kinds = 0.0;
    for kind in Groups::by_key(kinds).iter() {
        within_kinds += kind.len() as f64 * logs.select(Axis(0), kind).var(0.0);
    }
    2.0 * within_kinds < logs.len() as f64 * logs.var(0.0)
}

fn logarithms(lengths: &[usize]) -> Array1<f64> {
    lengths.iter().map(|&length| (length as f64).ln()).collect()
}

/// The logarithm of the length, kept within its training range and scaled.
#[derive(Clone, Copy)]
pub(super) struct LengthFeature {
    least: f64,
    most: f64,
    centre: f64,
    factor: f64,
}

impl LengthFeature {
    /// The feature for these training lengths, unless they are all one.
    pub(super) fn fit(lengths: &[usize]) -> Option<Self> {
        let logs = logarithms(lengths);
        let least = logs.fold(f64::INFINITY, |least, &log| least.min(log));
        let most = logs.fold(0.0, |most: f64, &log| most.max(log));
        if least == most {
            return None;
        }
        let factor = VARIANCE.sqrt() / logs.std(0.0);
        Some(Self { least, most, centre: logs.mean()?, factor })
    }

    pub(super) fn of(self, length: usize) -> f32 {
        let log = (length as f64).ln().clamp(self.least, self.most);
        ((log - self.centre) * self.factor) as f32
    }

    pub(super) fn save(self, arrays: &mut Arrays) {
        arrays.put("length_feature", &[4], &[self.least, self.most, self.centre, self.factor]);
    }

    pub(super) fn load(arrays: &Arrays) -> Result<Option<Self>> {
        if !arrays.has("length_feature") {
            return Ok(None);
        }
        match arrays.get("length_feature", &[4])?[..] {
            [least, most, centre, factor] if least <= most => Ok(Some(Self { least, most, centre, factor })),
            _ => Err(unusable("length_feature")),
        }
    }
}

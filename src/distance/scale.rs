//! WDTW's weights, kept within the range of a float.
//!
//! The weight on the diagonal is about exp(-g length / 2), which at the default g leaves the range of f32
//! from some 3,500 points. A distance is proportional to its weights, so they can all be divided by one
//! number, and the distance multiplied by it afterwards.

use std::f64::consts::LN_2;

/// Weights from exp of this are used as they are.
const LEAST_PLAIN_LOGIT: f64 = -16.0;
/// Below this logit a weight nears the end of f64's range, and equals exp(logit) to the last bit.
const LEAST_F64_LOGIT: f64 = -700.0;
/// The most quarterings for which the root of a scale, and its inverse, fit in f64.
const MOST_QUARTERINGS: i32 = 1000;

/// Weights from this do not make the product with a squared difference of any usual size vanish in f32.
const LEAST_SAFE_WEIGHT: f64 = 1e-8;

/// What WDTW's weights are divided by: 1, quartered some number of times.
///
/// As a power of two it changes no rounding. It is applied as its root twice, since it may be too small for
/// f64 itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WeightScale {
    quarterings: i32,
}

/// The weight of a warp is the logistic function of this.
fn logit(g: f64, warp: f64, longer: f64) -> f64 {
    g * (warp - longer / 2.0)
}

impl WeightScale {
    pub(super) const ONE: Self = Self { quarterings: 0 };

    /// The scale for series of lengths `n` and `m`. It is about the weight of the last cell, which every path
    /// pays and no path has to exceed.
    #[inline]
    pub(super) fn new(g: f64, n: usize, m: usize) -> Self {
        let last_logit = logit(g, n.abs_diff(m) as f64, n.max(m) as f64);
        if last_logit >= LEAST_PLAIN_LOGIT {
            return Self::ONE;
        }
        let quarterings = (-last_logit / (2.0 * LN_2)) as i32;
        Self { quarterings: quarterings.min(MOST_QUARTERINGS) }
    }

    /// Whether any pair of series of up to `longest` points has a weight small enough to need a scale.
    #[inline]
    pub(super) fn is_needed(g: f64, longest: usize) -> bool {
        logit(g, 0.0, longest as f64) < LEAST_PLAIN_LOGIT
    }

    fn root(self) -> f64 {
        0.5_f64.powi(self.quarterings)
    }

    /// The weight of `warp`, divided by this scale. It may be infinite.
    pub(super) fn weight(self, g: f64, warp: f64, longer: f64) -> f64 {
        let logit = logit(g, warp, longer);
        let weight = (1.0 + (-logit).exp()).recip();
        if self == Self::ONE {
            weight
        } else if logit >= LEAST_F64_LOGIT {
            let root = self.root();
            weight / root / root
        } else {
            (logit + 2.0 * LN_2 * f64::from(self.quarterings)).exp()
        }
    }

    /// Whether a walk at this scale can give 0 only because its least weight is so small. That takes very
    /// unequal lengths or a huge g, where no one scale suits all the weights.
    pub(super) fn can_vanish(self, g: f64, longer: usize) -> bool {
        self.weight(g, 0.0, longer as f64) < LEAST_SAFE_WEIGHT
    }

    /// The true distance, from that of a walk at this scale.
    pub(super) fn restore(self, scaled: f64) -> f64 {
        let root = self.root();
        scaled * root * root
    }
}

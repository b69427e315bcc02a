//! KG-MTP (Wang et al.): 62 fixed kernels on the series, its first difference and its Hilbert transform.
//!
//! Dilations, biases, padding and channels are as in MiniRocket. Each bias gives MultiRocket's four
//! statistics and the rate of crossings of the bias. The kernels of a group also compete as in HYDRA, at
//! every step of the padded series.
//!
//! A part is one dilation of one view. Its columns are (bias, statistic, kernel) and then (tally, kernel).

mod contest;
mod kernels;
mod run;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use self::kernels::{KERNELS, SixTaps};
use super::fixed_kernels::{Bank, KernelSet, Part, Parts, task_vectors};
use super::{Examples, Facts, Fitted, Job, Method, ScalingKind, Settings, fraction_of};
use crate::arrays::Arrays;
use crate::error::in_range;
use crate::series::Layout;
use crate::{Context, Result};

const VIEWS: usize = 3;
/// Features for each bias.
const STATISTICS: usize = 5;
/// Each kernel has two tallies from the competition.
const TALLY_COLUMNS: usize = 2 * KERNELS;
/// The pooled features when each kernel has one bias in each view.
const MIN_FEATURES: usize = VIEWS * STATISTICS * KERNELS;
const MAX_FEATURES: usize = 10_000_000;

/// Settings of the KG-MTP transform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kgmtp {
    /// The number of pooled features, rounded down to a multiple of 930; 50,000 by default. The competition
    /// adds 124 for each dilation of each view.
    pub n_features: usize,
}

impl Default for Kgmtp {
    fn default() -> Self {
        Self { n_features: 50_000 }
    }
}

impl Kgmtp {
    /// The biases of each kernel in each view.
    fn kernel_biases(&self) -> usize {
        self.n_features / MIN_FEATURES
    }
}

impl Settings for Kgmtp {
    fn check(&self) -> Result<()> {
        in_range("n_features", self.n_features, MIN_FEATURES..=MAX_FEATURES)
    }

    fn facts(&self) -> Facts {
        let scaling = ScalingKind::Clipped;
        Facts { share: 2.0, scaling, regression_scaling: scaling, batches: VIEWS, ..Facts::default() }
    }

    fn features(&self, layout: Layout, _cases: usize) -> usize {
        let parts = Parts::new(SixTaps::TAPS, VIEWS, layout.length, self.kernel_biases());
        parts.all().iter().map(width).sum()
    }

    fn task_vectors(&self, layout: Layout, _cases: usize) -> usize {
        // Twenty rows of standings lie along the lanes.
        let standings = 2;
        task_vectors(VIEWS, KERNELS, layout) + standings
    }

    fn shrunk(&self, fraction: f64) -> Method {
        Self { n_features: fraction_of(self.n_features, fraction, MIN_FEATURES) }.into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        let mut bank = Bank::fit(VIEWS, self.kernel_biases(), examples, context)?;
        // Kernels that differ only over the padding must tie, and not win by rounding.
        bank.sort_channels();
        Ok(Box::new(FittedKgmtp { bank }))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let bank = Bank::load(arrays, VIEWS, layout)?;
        Ok(Box::new(FittedKgmtp { bank }))
    }
}

/// The number of a part's columns.
fn width(part: &Part) -> usize {
    part.biases.len() * STATISTICS * KERNELS + TALLY_COLUMNS
}

struct FittedKgmtp {
    bank: Bank<SixTaps>,
}

impl Fitted for FittedKgmtp {
    fn parts(&self) -> Vec<usize> {
        self.bank.parts().iter().map(width).collect()
    }

    fn tally_columns(&self) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        let mut end = 0;
        for part in self.bank.parts() {
            end += width(part);
            runs.push(end - TALLY_COLUMNS..end);
        }
        runs
    }

    fn cost(&self, layout: Layout) -> f64 {
        // The competition takes about as long as two more statistics.
        self.bank.cost(STATISTICS + 2, layout)
    }

    fn reach(&self) -> usize {
        self.bank.reach()
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.write_features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        self.bank.save(arrays);
    }
}

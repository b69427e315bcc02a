//! Counts of words, after WEASEL 2 (arXiv:2301.10194).
//!
//! A dilated window is centred on each point and divided by its deviation. Each of a few of its Fourier
//! coefficients is compared with a threshold, and those bits are the window's word. A part is one
//! configuration, and its columns are (view, word). Every possible word has a column, so fitting needs no pass
//! over the training set. A head ignores the words that it never saw, since their columns are constant.
//!
//! `fit.rs` draws the configurations, `fourier.rs` computes coefficients, `run.rs` counts the words, and
//! `file.rs` saves and loads.

mod file;
mod fit;
mod fourier;
mod run;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use self::fourier::{Basis, Window};
use super::{Examples, Facts, Fitted, Job, Method, ScalingKind, Settings, fraction_of};
use crate::arrays::Arrays;
use crate::error::in_range;
use crate::series::Layout;
use crate::{Context, Result};

/// The series and its first difference.
const VIEWS: usize = 2;
/// The most bits that a word has.
const MAX_BITS: usize = 8;
/// The fewest and the most points in a window.
const MIN_POINTS: usize = 4;
const MAX_POINTS: usize = 84;

/// Settings of the words transform. It gives up to 512 features for each configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    /// Random choices of a channel, a window and a word length; 100 by default.
    pub n_configurations: usize,
}

impl Default for Words {
    fn default() -> Self {
        Self { n_configurations: 100 }
    }
}

impl Settings for Words {
    fn check(&self) -> Result<()> {
        in_range("n_configurations", self.n_configurations, 1..=10_000)
    }

    fn features(&self, _layout: Layout, _cases: usize) -> usize {
        self.n_configurations * (VIEWS << MAX_BITS)
    }

    fn shrunk(&self, fraction: f64) -> Method {
        Self { n_configurations: fraction_of(self.n_configurations, fraction, 1) }.into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(FittedWords::fit(self.n_configurations, examples, context)?))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(FittedWords::from_arrays(self.n_configurations, arrays, layout)?))
    }

    fn facts(&self) -> Facts {
        Facts { scaling: ScalingKind::Centred, regression_scaling: ScalingKind::Centred, ..Facts::default() }
    }
}

/// Where one part's words come from, and how each view spells them.
struct Configuration {
    channel: usize,
    window: Window,
    /// The length of a word.
    bits: usize,
    spellings: [Spelling; VIEWS],
}

/// Bit b of a word is set if coefficient b of the basis is above threshold b.
struct Spelling {
    basis: Basis,
    /// Those past the word's length are 0.
    thresholds: [f32; MAX_BITS],
}

struct FittedWords {
    configurations: Vec<Configuration>,
}

impl Fitted for FittedWords {
    fn parts(&self) -> Vec<usize> {
        self.configurations.iter().map(|configuration| VIEWS << configuration.bits).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        let points: usize = self.configurations.iter().map(|configuration| configuration.window.points).sum();
        (points * layout.length) as f64 / 2.0
    }

    fn reach(&self) -> usize {
        let reaches = self.configurations.iter().map(|configuration| configuration.window.reach());
        reaches.max().expect("there is a configuration")
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, level: Level, job: Job) {
        let configuration = &self.configurations[job.part];
        dispatch!(level, simd => configuration.write_features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        self.put_arrays(arrays);
    }
}

//! ROCKET (arXiv:1910.13051): each random kernel's proportion of positive values and maximum.
//!
//! This file fits the transform, and `run.rs` computes its features.

mod run;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::{Examples, Facts, Fitted, Job, MAX_KERNELS, Method, Settings, fraction_of};
use crate::arrays::{Arrays, unusable};
use crate::error::in_range;
use crate::kernel::Kernels;
use crate::parallel::ranges;
use crate::random::{Purpose, Random};
use crate::series::Layout;
use crate::{Context, Result};

/// Kernels in one part.
const PART_KERNELS: usize = 512;
/// Features for each kernel.
const STATISTICS: usize = 2;

/// What a ROCKET kernel sees beyond the ends of a series.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Padding {
    /// Half of the kernels see zeros, and the others stay within the series.
    #[default]
    Zeros,
    /// Every kernel wraps around, so a circular shift leaves the features exactly as they are.
    Circular,
}

/// Settings of the ROCKET transform. It gives two features for each kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rocket {
    /// The number of kernels; 10,000 by default.
    pub n_kernels: usize,
    /// What the kernels see beyond the ends.
    pub padding: Padding,
}

impl Default for Rocket {
    fn default() -> Self {
        Self { n_kernels: 10_000, padding: Padding::Zeros }
    }
}

impl Settings for Rocket {
    fn check(&self) -> Result<()> {
        in_range("n_kernels", self.n_kernels, 1..=MAX_KERNELS)
    }

    /// Its paper z-normalises each series.
    fn facts(&self) -> Facts {
        Facts { normalize: true, ..Facts::default() }
    }

    fn features(&self, _layout: Layout, _cases: usize) -> usize {
        STATISTICS * self.n_kernels
    }

    fn shrunk(&self, fraction: f64) -> Method {
        Self { n_kernels: fraction_of(self.n_kernels, fraction, 100), ..*self }.into()
    }

    fn fit(&self, examples: &Examples, _context: &Context) -> Result<Box<dyn Fitted>> {
        let layout = examples.series.layout();
        let circular = self.padding == Padding::Circular;
        let mut kernels = Kernels::default();
        let mut biases = Vec::new();
        let mut padded = Vec::new();
        for index in 0..self.n_kernels {
            let mut random = Random::new(examples.seed, Purpose::Kernel, index);
            kernels.draw(&mut random, layout);
            let bias = 2.0 * random.uniform() - 1.0;
            biases.push(bias as f32);
            let padded_by_chance = random.below(2) == 1;
            let overhangs = kernels.get(index).taps > layout.length;
            padded.push(circular || padded_by_chance || overhangs);
        }
        Ok(Box::new(FittedRocket { kernels, biases, padded, circular }))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let count = self.n_kernels;
        let kernels = Kernels::load(arrays, count, layout)?;
        let flags = arrays.within("padded", &[count], 0..2)?;
        let padded: Vec<_> = flags.iter().map(|&flag| flag == 1).collect();
        for (index, &is_padded) in padded.iter().enumerate() {
            let overhangs = 2 * kernels.get(index).reach() >= layout.length;
            if overhangs && !is_padded {
                return Err(unusable("padded"));
            }
        }
        let biases = arrays.get("biases", &[count])?;
        let circular = self.padding == Padding::Circular;
        Ok(Box::new(FittedRocket { kernels, biases, padded, circular }))
    }
}

struct FittedRocket {
    kernels: Kernels,
    biases: Vec<f32>,
    /// Whether each kernel reaches beyond the ends of a series.
    padded: Vec<bool>,
    circular: bool,
}

impl FittedRocket {
    #[inline(always)]
    fn kernels_of(&self, part: usize) -> Range<usize> {
        let first = part * PART_KERNELS;
        first..self.kernels.len().min(first + PART_KERNELS)
    }
}

impl Fitted for FittedRocket {
    fn parts(&self) -> Vec<usize> {
        ranges(self.kernels.len(), PART_KERNELS).map(|kernels| STATISTICS * kernels.len()).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        0.15 * (self.kernels.channels.total() * (layout.length + 30)) as f64
    }

    fn reach(&self) -> usize {
        self.kernels.reach()
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.write_features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        let flags: Vec<_> = self.padded.iter().map(|&padded| u32::from(padded)).collect();
        self.kernels.save(arrays);
        arrays.put("biases", &[self.biases.len()], &self.biases);
        arrays.put("padded", &[flags.len()], &flags);
    }
}

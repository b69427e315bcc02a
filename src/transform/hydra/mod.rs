//! HYDRA (arXiv:2203.13652): at each step the eight kernels of a group compete.
//!
//! The largest response is added to its kernel's first feature, and the kernel with the smallest gets a
//! count in its second. Ties go to the first kernel. A part is one dilation of one view, and its columns are
//! (feature, kernel, group).
//!
//! This file fits the transform, and `run.rs` computes its features.

mod run;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::{Examples, Facts, Fitted, Job, Method, ScalingKind, Settings, fraction_of};
use crate::arrays::Arrays;
use crate::error::{bad_parameter, in_range};
use crate::random::{Purpose, Random};
use crate::series::Layout;
use crate::{Context, Result};

/// The series and its first difference.
const VIEWS: usize = 2;
/// Kernels in a group.
const KERNELS: usize = 8;
const TAPS: usize = 9;
const GROUP_WEIGHTS: usize = KERNELS * TAPS;

/// Settings of the HYDRA transform. It gives 16 features for each group and dilation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hydra {
    /// Groups of eight kernels for each dilation, half of them on the first difference; 64 by default.
    pub n_groups: usize,
}

impl Default for Hydra {
    fn default() -> Self {
        Self { n_groups: 64 }
    }
}

impl Hydra {
    fn shape(&self, layout: Layout) -> Shape {
        // The dilations are the powers of two at which a kernel fits in the series.
        let widest_dilation = ((layout.length - 1) / (TAPS - 1)).max(1);
        let dilations = widest_dilation.ilog2() as usize + 1;
        let summed = if layout.channels == 1 { 1 } else { (layout.channels / 2).clamp(2, 8) };
        Shape { parts: VIEWS * dilations, groups: self.n_groups / VIEWS, summed }
    }
}

impl Settings for Hydra {
    fn check(&self) -> Result<()> {
        in_range("n_groups", self.n_groups, 2..=16_384)?;
        if !self.n_groups.is_multiple_of(VIEWS) {
            return Err(bad_parameter("n_groups", format!("must be even, but is {}", self.n_groups)));
        }
        Ok(())
    }

    fn features(&self, layout: Layout, _cases: usize) -> usize {
        let shape = self.shape(layout);
        shape.parts * shape.part_width()
    }

    fn shrunk(&self, fraction: f64) -> Method {
        let groups = fraction_of(self.n_groups / VIEWS, fraction, 1);
        Self { n_groups: VIEWS * groups }.into()
    }

    fn fit(&self, examples: &Examples, _context: &Context) -> Result<Box<dyn Fitted>> {
        let layout = examples.series.layout();
        let shape = self.shape(layout);
        let mut weights = vec![0.0; shape.parts * shape.groups * GROUP_WEIGHTS];
        let mut channels = Vec::new();
        let (groups, _) = weights.as_chunks_mut::<GROUP_WEIGHTS>();
        for (index, group) in groups.iter_mut().enumerate() {
            let mut random = Random::new(examples.seed, Purpose::Kernel, index);
            let (kernels, _) = group.as_chunks_mut::<TAPS>();
            for kernel in kernels {
                draw_kernel(&mut random, kernel);
            }
            for _ in 0..shape.summed {
                channels.push(random.below(layout.channels) as u32);
            }
        }
        Ok(Box::new(FittedHydra::new(shape, weights, channels)))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let shape = self.shape(layout);
        let weights = arrays.get("weights", &shape.of_weights())?;
        let channels = arrays.within("channels", &shape.of_channels(), 0..layout.channels)?;
        Ok(Box::new(FittedHydra::new(shape, weights, channels)))
    }

    fn facts(&self) -> Facts {
        Facts { scaling: ScalingKind::Sparse, regression_scaling: ScalingKind::Sparse, ..Facts::default() }
    }
}

/// Draws weights that sum to 0, and whose absolute values sum to 1.
fn draw_kernel(random: &mut Random, weights: &mut [f32]) {
    random.centred_normals(weights);
    let size: f32 = weights.iter().map(|weight| weight.abs()).sum();
    for weight in weights {
        *weight /= size;
    }
}

/// The sizes that follow from the settings and the series' layout.
#[derive(Clone, Copy)]
struct Shape {
    parts: usize,
    /// Groups in each part.
    groups: usize,
    /// How many channels a group sums.
    summed: usize,
}

impl Shape {
    /// Each kernel has two features.
    fn part_width(self) -> usize {
        2 * KERNELS * self.groups
    }

    fn of_weights(self) -> [usize; 4] {
        [self.parts, self.groups, KERNELS, TAPS]
    }

    fn of_channels(self) -> [usize; 3] {
        [self.parts, self.groups, self.summed]
    }
}

struct FittedHydra {
    shape: Shape,
    /// (part, group, kernel, tap).
    weights: Vec<f32>,
    /// The same as (part, kernel, tap, group), for loading into lanes.
    lane_weights: Vec<f32>,
    /// (part, group, summed).
    channels: Vec<u32>,
}

impl FittedHydra {
    fn new(shape: Shape, weights: Vec<f32>, channels: Vec<u32>) -> Self {
        let mut lane_weights = Vec::with_capacity(weights.len());
        for part in weights.chunks_exact(shape.groups * GROUP_WEIGHTS) {
            for weight in 0..GROUP_WEIGHTS {
                let in_each_group = part[weight..].iter().step_by(GROUP_WEIGHTS);
                lane_weights.extend(in_each_group);
            }
        }
        Self { shape, weights, lane_weights, channels }
    }
}

impl Fitted for FittedHydra {
    fn parts(&self) -> Vec<usize> {
        vec![self.shape.part_width(); self.shape.parts]
    }

    fn cost(&self, layout: Layout) -> f64 {
        (self.shape.parts * self.shape.groups * layout.length) as f64
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.write_features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        arrays.put("weights", &self.shape.of_weights(), &self.weights);
        arrays.put("channels", &self.shape.of_channels(), &self.channels);
    }
}

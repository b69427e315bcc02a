//! Random dilated shapelets, after RDST (arXiv:2109.13514), under the Euclidean distance.
//!
//! A shapelet is compared with the window at each place of a series. Its features are the least distance, the
//! first place that has it, and how many places are nearer than a threshold. The last two are fractions of the
//! number of places. The columns are (shapelet, feature).
//!
//! Shapelets come in groups that read the same windows, with one shapelet in each lane. `fit.rs` draws them,
//! `windows.rs` and `lanes.rs` hold the two sides of a comparison, `search.rs` finds a group's features in one
//! case, and `run.rs` does so for a job.

mod fit;
mod lanes;
mod run;
mod search;
mod select;
mod windows;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayViewMut2, s};
use serde::{Deserialize, Serialize};

use self::lanes::Lanes;
use super::origins::Origins;
use super::{Examples, Facts, Fitted, Job, MAX_KERNELS, Method, ScalingKind, Settings, fraction_of};
use crate::arrays::Arrays;
use crate::error::in_range;
use crate::kernel::Channels;
use crate::parallel::ranges;
use crate::series::Layout;
use crate::{Context, Result};

/// Points in a shapelet.
const TAPS: usize = 11;
/// Shapelets in a group. It is a whole number of vectors at every level.
const GROUP: usize = 16;
/// Groups in a part.
const PART_GROUPS: usize = 16;
/// Features of a shapelet.
const FEATURES: usize = 3;
/// The most channels that a group reads.
const MAX_CHANNELS: usize = 8;

/// One channel of each shapelet of a group, as (tap, shapelet).
type Points = [[f32; GROUP]; TAPS];

/// Settings of the shapelet transform. It gives three features for each shapelet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shapelets {
    /// How many shapelets to cut; 5,000 by default.
    pub n_shapelets: usize,
}

impl Default for Shapelets {
    fn default() -> Self {
        Self { n_shapelets: 5000 }
    }
}

impl Settings for Shapelets {
    fn check(&self) -> Result<()> {
        in_range("n_shapelets", self.n_shapelets, 1..=MAX_KERNELS)
    }

    fn facts(&self) -> Facts {
        Facts { scaling: ScalingKind::Clipped, ..Facts::default() }
    }

    fn features(&self, _layout: Layout, _cases: usize) -> usize {
        FEATURES * self.n_shapelets
    }

    fn task_vectors(&self, layout: Layout, _cases: usize) -> usize {
        let distances = 4;
        distances + 4 * layout.channels.min(MAX_CHANNELS)
    }

    fn shrunk(&self, fraction: f64) -> Method {
        Self { n_shapelets: fraction_of(self.n_shapelets, fraction, GROUP) }.into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(FittedShapelets::fit(self.n_shapelets, examples, context)?))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let count = self.n_shapelets;
        let groups = count.div_ceil(GROUP);
        let dilations = arrays.within("dilations", &[groups], 1..widest_dilation(layout.length) + 1)?;
        let normalized = arrays.within("normalized", &[groups], 0..2)?;
        let mut readings = Vec::with_capacity(groups);
        for (dilation, normalized) in dilations.into_iter().zip(normalized) {
            readings.push(Reading { dilation: dilation as usize, normalized: normalized == 1 });
        }

        let channels = Channels::load(arrays, groups, layout)?;
        let points: Vec<f32> = arrays.get("points", &[channels.total(), TAPS, GROUP])?;
        let points: &[Points] = bytemuck::cast_slice(&points);
        let lanes = points.iter().map(Lanes::new).collect();
        let thresholds = arrays.get("thresholds", &[groups, GROUP])?.as_chunks().0.to_vec();
        let origins = Origins::load("blend_cases", arrays)?;
        let blends = arrays.within("blends", &[count], 0..origins.blend_count())?;
        Ok(Box::new(FittedShapelets { count, readings, channels, lanes, thresholds, blends, origins }))
    }
}

/// The widest dilation at which a shapelet fits in `length` points, or 1 if none does.
fn widest_dilation(length: usize) -> usize {
    ((length - 1) / (TAPS - 1)).max(1)
}

/// How a group takes its windows from a series.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reading {
    dilation: usize,
    /// Whether each channel of a window is z-normalised.
    normalized: bool,
}

impl Reading {
    /// How far a window's last point is from its first.
    #[inline(always)]
    fn span(self) -> usize {
        (TAPS - 1) * self.dilation
    }

    /// How many windows a series has. One that is too short for any is extended to have one.
    #[inline(always)]
    fn places(self, length: usize) -> usize {
        length.saturating_sub(self.span()).max(1)
    }
}

struct FittedShapelets {
    /// How many shapelets give features. The rest of the last group gives none.
    count: usize,
    /// Each group's reading. They are sorted, so that neighbours can use the same windows.
    readings: Vec<Reading>,
    /// Each group's channels.
    channels: Channels,
    /// The shapelets, for each channel of each group.
    lanes: Vec<Lanes>,
    /// Each group's thresholds, as squared distances.
    thresholds: Vec<[f32; GROUP]>,
    /// The blend that each shapelet was cut from.
    blends: Vec<u32>,
    origins: Origins,
}

impl FittedShapelets {
    /// The shapelets of a group, for each of its channels.
    #[inline(always)]
    fn lanes_of(&self, group: usize) -> &[Lanes] {
        &self.lanes[self.channels.channel_kernels(group..group + 1)]
    }
}

impl Fitted for FittedShapelets {
    fn parts(&self) -> Vec<usize> {
        ranges(self.count, PART_GROUPS * GROUP).map(|shapelets| FEATURES * shapelets.len()).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        self.lanes.len() as f64 * (2.0 * layout.length as f64 + 100.0)
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.write_features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        let groups = self.readings.len();
        let dilations: Vec<_> = self.readings.iter().map(|reading| reading.dilation as u32).collect();
        let normalized: Vec<_> = self.readings.iter().map(|reading| u32::from(reading.normalized)).collect();
        let points: Vec<_> = self.lanes.iter().map(|lanes| lanes.points).collect();
        arrays.put("dilations", &[groups], &dilations);
        arrays.put("normalized", &[groups], &normalized);
        arrays.put("points", &[points.len(), TAPS, GROUP], points.as_flattened().as_flattened());
        arrays.put("thresholds", &[groups, GROUP], self.thresholds.as_flattened());
        self.channels.save(arrays);
        arrays.put("blends", &[self.count], &self.blends);
        self.origins.save("blend_cases", arrays);
    }

    fn hide_self_matches(&self, numbers: &[usize], mut features: ArrayViewMut2<f32>) {
        let distances = features.slice_mut(s![.., ..;FEATURES]);
        self.origins.hide_self_matches(&self.blends, numbers, distances);
    }
}

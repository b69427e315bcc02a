//! The series that a fitted SPROCKET compares cases with.

use ndarray::ArrayViewMut2;

use super::Shortcuts;
use crate::arrays::{Arrays, unusable};
use crate::series::{Batch, Layout};
use crate::transform::Examples;
use crate::transform::blends::Blend;
use crate::transform::origins::Origins;
use crate::{Context, Result};

/// The prepared series that serve as prototypes, each kept once.
pub(super) struct Prototypes {
    pub series: Batch,
    /// If activations are pooled: for each of `series` and channel, what its vibration is multiplied by. Cases out
    /// of phase cancel in a blend, and every case would be far louder than it.
    pub gains: Vec<f32>,
    /// The training cases that each of `series` was made of.
    origins: Origins,
    /// For each kernel, `count` rows of `series`. So there is one for each column of features.
    rows: Vec<u32>,
    /// How many prototypes each kernel has.
    pub count: usize,
}

impl Prototypes {
    /// Keeps the `candidates` that `chosen` lists for each kernel.
    pub(super) fn new(
        candidates: &[Blend],
        chosen: &[Vec<usize>],
        shortcuts: Shortcuts,
        examples: &Examples,
        context: &Context,
    ) -> Result<Self> {
        let mut kept = chosen.concat();
        kept.sort_unstable();
        kept.dedup();
        let layout = examples.series.layout();
        let mut series =
            Batch::zeros(kept.len(), layout.channels, layout.length, Batch::widest_reach(layout.length))?;
        let mut channels: Vec<_> = series.series_mut().collect();
        let mut gains = Vec::new();
        let blends = kept.iter().map(|&candidate| &candidates[candidate]);
        for (blend, out) in blends.clone().zip(channels.chunks_mut(layout.channels)) {
            blend.add_to(out, examples.series, context)?;
            if shortcuts.pools() {
                gains.extend(blend.vibration_losses(out, examples.series, context)?);
            }
        }
        let origins = Origins::new(blends, examples.sample.numbers);
        let row_of = |candidate| kept.binary_search(candidate).expect("all that is chosen is kept") as u32;
        let rows = chosen.iter().flatten().map(row_of).collect();
        Ok(Self { series, gains, origins, rows, count: chosen[0].len() })
    }

    /// Where in `self.series` one of a kernel's prototypes is.
    #[inline(always)]
    pub(super) fn row(&self, kernel: usize, prototype: usize) -> usize {
        self.rows[kernel * self.count + prototype] as usize
    }

    pub(super) fn hide_self_matches(&self, numbers: &[usize], features: ArrayViewMut2<f32>) {
        self.origins.hide_self_matches(&self.rows, numbers, features);
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        let Batch { cases: kept, channels, length, .. } = self.series;
        let mut values = Vec::with_capacity(kept * channels * length);
        for row in 0..kept {
            for channel in 0..channels {
                values.extend_from_slice(self.series.series(row, channel));
            }
        }
        arrays.put("prototype_series", &[kept, channels, length], &values);
        arrays.put("prototype_rows", &[self.rows.len() / self.count, self.count], &self.rows);
        if !self.gains.is_empty() {
            arrays.put("prototype_gains", &[kept, channels], &self.gains);
        }
        self.origins.save("prototype_cases", arrays);
    }

    pub(super) fn load(
        arrays: &Arrays,
        kernels: usize,
        shortcuts: Shortcuts,
        layout: Layout,
    ) -> Result<Self> {
        let kept = arrays.size("prototype_series", 0)?;
        let values: Vec<f32> = arrays.get("prototype_series", &[kept, layout.channels, layout.length])?;
        let mut series =
            Batch::zeros(kept, layout.channels, layout.length, Batch::widest_reach(layout.length))?;
        for (out, values) in series.series_mut().zip(values.chunks_exact(layout.length)) {
            out.copy_from_slice(values);
        }
        let count = arrays.size("prototype_rows", 1)?;
        let rows = arrays.within("prototype_rows", &[kernels, count], 0..kept)?;

        let mut gains = Vec::new();
        if shortcuts.pools() {
            gains = arrays.get("prototype_gains", &[kept, layout.channels])?;
        }
        let origins = Origins::load("prototype_cases", arrays)?;
        if origins.blend_count() != kept {
            return Err(unusable("prototype_cases"));
        }
        Ok(Self { series, gains, origins, rows, count })
    }
}

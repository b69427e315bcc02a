//! A fitted SPROCKET, and its division into parts.
//!
//! No activation is stored: a job convolves its prototypes once for its tile of cases, which costs little
//! beside their distances and keeps a model as small as its training series.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::ArrayViewMut2;

use super::activation::Pooling;
use super::{Prototypes, Shortcuts, Sprocket};
use crate::Result;
use crate::arrays::Arrays;
use crate::distance::{Metric, Window};
use crate::kernel::Kernels;
use crate::parallel::ranges;
use crate::series::Layout;
use crate::simd::MAX_LANES;
use crate::transform::{Fitted, Job};

/// The most lanes that a gang has.
const GANG_LANES: usize = 2 * MAX_LANES;

pub(super) struct FittedSprocket {
    pub kernels: Kernels,
    pub prototypes: Prototypes,
    pub parts: Vec<Part>,
    pub window: Window,
    pub shortcuts: Shortcuts,
    /// How each kernel's activations are pooled, if they are.
    pub poolings: Vec<Pooling>,
}

/// Some kernels under one distance. Their columns are (kernel, prototype).
pub(super) struct Part {
    pub metric: Metric,
    pub kernels: Range<usize>,
}

impl FittedSprocket {
    pub(super) fn new(
        settings: &Sprocket,
        kernels: Kernels,
        prototypes: Prototypes,
        shortcuts: Shortcuts,
        layout: Layout,
    ) -> Self {
        let mut parts = Vec::new();
        let mut first = 0;
        for (metric, count) in settings.distances() {
            let size = part_kernels(shortcuts.cells(metric, settings.window, layout.length), layout);
            for range in ranges(count, size) {
                parts.push(Part { metric, kernels: first + range.start..first + range.end });
            }
            first += count;
        }
        let poolings = vec![Pooling::Mean; kernels.len()];
        Self { kernels, prototypes, parts, window: settings.window, shortcuts, poolings }
    }

    pub(super) fn load_poolings(&mut self, arrays: &Arrays) -> Result<()> {
        if self.shortcuts.pools() {
            let by_size = arrays.within("pooled_by_size", &[self.kernels.len()], 0..2)?;
            let pooling_of = |flag| if flag == 1 { Pooling::Size } else { Pooling::Mean };
            self.poolings = by_size.into_iter().map(pooling_of).collect();
        }
        Ok(())
    }
}

/// The most kernels in one part, where a distance has this many `cells`.
fn part_kernels(cells: f64, layout: Layout) -> usize {
    if layout.channels == 1 {
        return GANG_LANES;
    }
    // With several channels the channel kernels do not fill whole gangs, so a longer part wastes fewer
    // lanes. But a part must end soon enough to be cancelled.
    match cells {
        ..1e6 => 2 * GANG_LANES,
        ..2e7 => GANG_LANES / 2,
        _ => GANG_LANES / 8,
    }
}

impl Fitted for FittedSprocket {
    fn parts(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.kernels.len() * self.prototypes.count).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        let length = layout.length;
        let mut steps = 0.0;
        for part in &self.parts {
            let channel_kernels = self.kernels.channels.channel_kernels(part.kernels.clone()).len();
            let cells = self.shortcuts.cells(part.metric, self.window, length);
            steps += channel_kernels as f64 * (cells + length as f64);
        }
        0.06 * self.prototypes.count as f64 * steps
    }

    fn reach(&self) -> usize {
        self.kernels.reach()
    }

    fn run(&self, level: Level, job: Job) {
        match self.parts[job.part].metric {
            Metric::Euclidean => dispatch!(level, simd => self.write_euclidean(simd, job)),
            _ => dispatch!(level, simd => self.write_elastic(simd, job)),
        }
    }

    fn save(&self, arrays: &mut Arrays) {
        self.kernels.save(arrays);
        self.prototypes.save(arrays);
        self.shortcuts.save(arrays);
        if self.shortcuts.pools() {
            let by_size: Vec<_> =
                self.poolings.iter().map(|&pooling| u32::from(pooling == Pooling::Size)).collect();
            arrays.put("pooled_by_size", &[by_size.len()], &by_size);
        }
    }

    fn hide_self_matches(&self, numbers: &[usize], features: ArrayViewMut2<f32>) {
        self.prototypes.hide_self_matches(numbers, features);
    }
}

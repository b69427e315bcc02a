//! A fitted SPROCKET, and its division into parts.
//!
//! No activation is stored: a job convolves its prototypes once for its tile of cases, which costs little
//! beside their distances and keeps a model as small as its training series.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::ArrayViewMut2;

use super::{Prototypes, Sprocket};
use crate::arrays::Arrays;
use crate::distance::{Metric, Window};
use crate::kernel::Kernels;
use crate::parallel::ranges;
use crate::series::Layout;
use crate::simd::MAX_LANES;
use crate::transform::{Fitted, Job};

pub(super) struct FittedSprocket {
    pub kernels: Kernels,
    pub prototypes: Prototypes,
    pub parts: Vec<Part>,
    pub window: Window,
    /// Whether WDTW's distances are divided by a constant that keeps them from vanishing on long series. A
    /// model of format 1 learnt from them as they were.
    pub rescaled: bool,
}

/// Some kernels under one distance. Their columns are (kernel, prototype).
pub(super) struct Part {
    pub metric: Metric,
    pub kernels: Range<usize>,
}

impl FittedSprocket {
    pub(super) fn new(settings: &Sprocket, kernels: Kernels, prototypes: Prototypes, layout: Layout) -> Self {
        let size = part_kernels(settings.window, layout);
        let mut parts = Vec::new();
        let mut first = 0;
        for (metric, count) in settings.distances() {
            for range in ranges(count, size) {
                parts.push(Part { metric, kernels: first + range.start..first + range.end });
            }
            first += count;
        }
        Self { kernels, prototypes, parts, window: settings.window, rescaled: true }
    }
}

/// The most kernels in one part.
fn part_kernels(window: Window, layout: Layout) -> usize {
    if layout.channels == 1 {
        return MAX_LANES;
    }
    // With several channels the channel kernels do not fill whole vectors, so a longer part wastes fewer
    // lanes. But a part must end soon enough to be cancelled.
    match window.cells(layout.length, layout.length) {
        ..1e6 => 4 * MAX_LANES,
        ..2e7 => MAX_LANES,
        _ => MAX_LANES / 4,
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
            let cells =
                if part.metric == Metric::Euclidean { 0.0 } else { self.window.cells(length, length) };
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
        if self.rescaled {
            arrays.put::<u32>("rescaled", &[1], &[1]);
        }
    }

    fn hide_self_matches(&self, numbers: &[usize], features: ArrayViewMut2<f32>) {
        self.prototypes.hide_self_matches(numbers, features);
    }
}

//! SPROCKET's features under an elastic distance, summed over each kernel's channels.
//!
//! The lanes hold different channel kernels, so one series runs nearly as fast as a batch.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::FittedSprocket;
use super::activation::Activator;
use crate::distance::{Gang, Metric, RoughWalker, Walker};
use crate::parallel::ranges;
use crate::transform::Job;

/// Prototypes whose activations a job holds at once.
pub(super) const PROTOTYPE_BLOCK: usize = 12;

/// One kernel on one of its channels.
struct ChannelKernel {
    kernel: usize,
    slot: usize,
}

impl FittedSprocket {
    #[inline(always)]
    pub(super) fn write_elastic<S: Simd>(&self, simd: S, mut job: Job) {
        let part = &self.parts[job.part];
        let count = self.prototypes.count;
        let length = self.shortcuts.activation_length(part.metric, job.batch.length);
        let watch = job.watch;

        let mut case_activator = Activator::new(simd, &self.kernels, job.batch, &[], length);
        let mut prototype_activator =
            Activator::new(simd, &self.kernels, &self.prototypes.series, &self.prototypes.gains, length);
        let mut scratch = vec![S::f32s::splat(simd, 0.0); length.next_multiple_of(S::f32s::LEN)];
        let mut of_case = Gang::zeros(simd, length);
        let mut of_prototypes = Vec::new();
        for _ in 0..count.min(PROTOTYPE_BLOCK) {
            of_prototypes.push(Gang::zeros(simd, length));
        }
        let mut walker = self.walker(simd, part.metric, job.batch.length);

        for features in job.out.iter_mut() {
            features.fill(0.0);
        }
        for lanes in self.channel_kernels(part.kernels.clone()).chunks(S::u16s::LEN) {
            for block in ranges(count, PROTOTYPE_BLOCK) {
                for (prototype, out) in block.clone().zip(&mut of_prototypes) {
                    let row_of = |kernel| self.prototypes.row(kernel, prototype);
                    self.activate_lanes(lanes, &mut prototype_activator, row_of, &mut scratch, out);
                }
                for case in job.cases.clone() {
                    self.activate_lanes(lanes, &mut case_activator, |_| case, &mut scratch, &mut of_case);
                    let features = job.row(case);
                    for (prototype, of_prototype) in block.clone().zip(&of_prototypes) {
                        let Ok(halves) = walker.walk(of_prototype, &of_case, lanes.len(), watch) else {
                            return;
                        };
                        let distances = halves.iter().flat_map(|half| half.as_slice());
                        for (lane, distance) in lanes.iter().zip(distances) {
                            let column = (lane.kernel - part.kernels.start) * count + prototype;
                            features[column] += distance;
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn walker<S: Simd>(&self, simd: S, metric: Metric, series_length: usize) -> RoughWalker<S> {
        let window = self.shortcuts.window(self.window, series_length);
        let mut floats = Walker::new(simd, metric, window);
        if self.shortcuts.rescaled {
            floats = floats.rescaled();
        }
        RoughWalker::new(simd, floats, self.shortcuts.rounded.then_some(metric), window)
    }

    fn channel_kernels(&self, kernels: Range<usize>) -> Vec<ChannelKernel> {
        let channels = &self.kernels.channels;
        let mut channel_kernels = Vec::with_capacity(channels.channel_kernels(kernels.clone()).len());
        for kernel in kernels {
            for slot in 0..channels.of(kernel).len() {
                channel_kernels.push(ChannelKernel { kernel, slot });
            }
        }
        channel_kernels
    }

    /// Fills each lane of `out` with its activation on the case that `case_of` gives for its kernel.
    #[inline(always)]
    fn activate_lanes<S: Simd>(
        &self,
        lanes: &[ChannelKernel],
        activator: &mut Activator<S>,
        case_of: impl Fn(usize) -> usize,
        scratch: &mut [S::f32s],
        out: &mut Gang<S>,
    ) {
        let row_vectors = scratch.len() / S::f32s::LEN;
        for (half, lanes) in lanes.chunks(S::f32s::LEN).enumerate() {
            for (lane, row) in lanes.iter().zip(scratch.chunks_exact_mut(row_vectors)) {
                activator.activate(
                    lane.kernel,
                    lane.slot,
                    case_of(lane.kernel),
                    self.poolings[lane.kernel],
                    row,
                );
            }
            out.set_half(half, scratch);
        }
    }
}

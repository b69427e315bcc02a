//! SPROCKET's features under an elastic distance, summed over each kernel's channels.
//!
//! The lanes hold different channel kernels, so one series runs nearly as fast as a batch.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::FittedSprocket;
use super::activation::{activate, taps};
use crate::distance::{Goal, Pairs, Walker};
use crate::parallel::ranges;
use crate::series::Batch;
use crate::simd::{MAX_LANES, transpose};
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
        let length = job.batch.length;
        let lengths = [length; MAX_LANES];
        let watch = job.watch;

        let zero = S::f32s::splat(simd, 0.0);
        let size = length.next_multiple_of(S::f32s::LEN);
        let mut scratch = vec![zero; size];
        let mut of_case = vec![zero; size];
        let mut of_prototypes = vec![zero; size * count.min(PROTOTYPE_BLOCK)];
        let mut walker = Walker::<S, f32>::new(simd, part.metric, self.window);
        if self.rescaled {
            walker = walker.rescaled();
        }

        for features in job.out.iter_mut() {
            features.fill(0.0);
        }
        for lanes in self.channel_kernels(part.kernels.clone()).chunks(S::f32s::LEN) {
            for block in ranges(count, PROTOTYPE_BLOCK) {
                for (prototype, out) in block.clone().zip(of_prototypes.chunks_exact_mut(size)) {
                    let row_of = |kernel| self.prototypes.row(kernel, prototype);
                    self.activate_lanes(simd, lanes, &self.prototypes.series, row_of, &mut scratch, out);
                }
                for case in job.cases.clone() {
                    self.activate_lanes(simd, lanes, job.batch, |_| case, &mut scratch, &mut of_case);
                    let features = job.row(case);
                    for (prototype, of_prototype) in block.clone().zip(of_prototypes.chunks_exact(size)) {
                        let lengths = &lengths[..lanes.len()];
                        let pairs = Pairs { x: &of_prototype[..length], y: &of_case[..length], lengths };
                        let walked = walker.walk(pairs, Goal::Distances, watch);
                        let Ok(distances) = walked else { return };
                        for (lane, distance) in lanes.iter().zip(distances.as_slice()) {
                            let column = (lane.kernel - part.kernels.start) * count + prototype;
                            features[column] += distance;
                        }
                    }
                }
            }
        }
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
        simd: S,
        lanes: &[ChannelKernel],
        batch: &Batch,
        case_of: impl Fn(usize) -> usize,
        scratch: &mut [S::f32s],
        out: &mut [S::f32s],
    ) {
        let rows = scratch.chunks_exact_mut(out.len() / S::f32s::LEN);
        for (lane, row) in lanes.iter().zip(rows) {
            let kernel = self.kernels.get(lane.kernel);
            activate(simd, taps(kernel, lane.slot, batch, case_of(lane.kernel)), row);
        }
        transpose(scratch, out);
    }
}

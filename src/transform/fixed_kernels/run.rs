//! Computing the features of the fixed kernels.

use fearless_simd::{Simd, prelude::*};

use super::{Activator, FixedKernels, HALF, KERNELS, Pooling};
use crate::parallel::ranges;
use crate::transform::Job;

impl<P: Pooling> FixedKernels<P> {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let part = &self.parts.all()[job.part];
        let biases = &self.biases[part.biases.clone()];
        let batch = job.batch.view(part.view);
        let length = batch.length;
        let reach = part.reach();
        let overhangs = 2 * reach >= length;

        let first_kernel = job.part * KERNELS;
        let reads: Vec<_> = (0..KERNELS).map(|kernel| self.channels.of(first_kernel + kernel)).collect();
        let mut activator = Activator::new(simd, batch, part.dilation, &reads);

        for case in job.cases.clone() {
            let (out, _) = job.row(case).as_chunks_mut();
            for half in 0..2 {
                // From one dilation to the next, the two halves take turns to be padded.
                let padded = (half + part.rank).is_multiple_of(2) || overhangs;
                let times = if padded { 0..length } else { reach..length - reach };
                activator.start(case, times.clone());
                let first = half * HALF;
                for in_half in ranges(HALF, S::f32s::LEN) {
                    let kernels = first + in_half.start..first + in_half.end;
                    P::pool(simd, &mut activator, kernels, times.len(), biases, out);
                }
            }
        }
    }
}

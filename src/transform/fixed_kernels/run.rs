//! Computing the features of the fixed kernels.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::{Activator, FixedKernels, HALF, KERNELS, Pooling};
use crate::parallel::ranges;
use crate::series::Batch;
use crate::transform::Job;

impl<P: Pooling> FixedKernels<P> {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let part = &self.bank.parts()[job.part];
        let (biases, _) = self.bank.biases_of(part).as_chunks();
        let batch = job.batch.view(part.view);
        let fitted_length = Batch::view_length(part.view, job.fitted_length);

        let reads = self.bank.reads(job.part);
        let mut activator = Activator::new(simd, batch, part, &reads);

        for case in job.cases.clone() {
            let (out, _) = job.row(case).as_chunks_mut();
            for half in 0..2 {
                let times = part.times(half, batch.length);
                activator.start(case, times.clone());
                let first = half * HALF;
                for in_half in ranges(HALF, S::f32s::LEN) {
                    let kernels = first + in_half.start..first + in_half.end;
                    P::pool(simd, &mut activator, kernels, times.len(), biases, out);
                }
                if batch.length != fitted_length {
                    let stretch = part.times(half, fitted_length).len() as f32 / times.len() as f32;
                    Self::stretch_places(out, first..first + HALF, stretch);
                }
            }
        }
    }

    /// Moves the places that `kernels` found to where they would be in a series of the fitted length.
    fn stretch_places(out: &mut [[f32; KERNELS]], kernels: Range<usize>, stretch: f32) {
        let Some(statistic) = P::PLACE else { return };
        for row in out.iter_mut().skip(statistic).step_by(P::STATISTICS) {
            for place in &mut row[kernels.clone()] {
                if *place > 0.0 {
                    *place *= stretch;
                }
            }
        }
    }
}

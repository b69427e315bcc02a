//! Computing KG-MTP's features. Each activation is made once, and then both pooled and entered in the contest.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::contest::Contest;
use super::kernels::{KERNELS, SixTaps};
use super::{FittedKgmtp, STATISTICS};
use crate::parallel::ranges;
use crate::series::Batch;
use crate::simd::{load_some, store_some};
use crate::transform::Job;
use crate::transform::fixed_kernels::{Activator, Tally};

/// How many kernels are even-numbered, and how many odd-numbered.
const HALF: usize = KERNELS / 2;

impl FittedKgmtp {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let part = &self.bank.parts()[job.part];
        let (biases, _) = self.bank.biases_of(part).as_chunks();
        let batch = job.batch.view(part.view);
        let fitted_length = Batch::view_length(part.view, job.fitted_length);
        let mut tally_stretch = fitted_length as f32 / batch.length as f32;
        if !batch.circular {
            // A short event has less to tally, and that is telling.
            tally_stretch = tally_stretch.min(1.0);
        }

        let reads = self.bank.reads(job.part);
        let mut activator = Activator::<S, SixTaps>::new(simd, batch, part, &reads);
        let mut contest = Contest::new(simd, batch.length);

        for case in job.cases.clone() {
            let (rows, _) = job.row(case).as_chunks_mut();
            let (pooled, tallies) = rows.split_at_mut(biases.len() * STATISTICS);
            activator.start(case, 0..batch.length);
            contest.start();
            for half in 0..2 {
                let times = part.times(half, batch.length);
                let place_stretch = part.times(half, fitted_length).len() as f32 / times.len() as f32;
                for in_half in ranges(HALF, S::f32s::LEN) {
                    let kernels = half * HALF + in_half.start..half * HALF + in_half.end;
                    let activation = &activator.by_lane(kernels.clone(), batch.length)[times.clone()];
                    pool(simd, activation, kernels.clone(), biases, place_stretch, pooled);
                    contest.enter(kernels.clone(), activator.rows());
                }
            }
            contest.write_tallies(tally_stretch, tallies);
        }
    }
}

/// Writes the statistics of `kernels`, one in each lane of `activation`, for each row of biases. Later
/// columns are still free, and may be overwritten.
#[inline(always)]
fn pool<S: Simd>(
    simd: S,
    activation: &[S::f32s],
    kernels: Range<usize>,
    biases: &[[f32; KERNELS]],
    place_stretch: f32,
    out: &mut [[f32; KERNELS]],
) {
    let (out, _) = out.as_chunks_mut::<STATISTICS>();
    for (biases, out) in biases.iter().zip(out) {
        let bias = load_some(simd, &biases[kernels.start..]);
        let statistics = summarise(simd, activation, bias, place_stretch);
        for (statistic, out) in statistics.into_iter().zip(out) {
            store_some(statistic, &mut out[kernels.start..]);
        }
    }
}

/// MultiRocket's four statistics, and the crossings of the bias for each point.
#[inline(always)]
fn summarise<S: Simd>(
    simd: S,
    activation: &[S::f32s],
    bias: S::f32s,
    place_stretch: f32,
) -> [S::f32s; STATISTICS] {
    let mut tally = Tally::new(simd);
    tally.bias = bias;
    let mut crossings = S::i32s::splat(simd, 0);
    let mut was_above = activation[0].simd_gt(bias).to_vector();
    tally.add_all(
        simd,
        activation,
        #[inline(always)]
        |above| {
            // A true lane is -1.
            crossings -= above ^ was_above;
            was_above = above;
        },
    );
    let points = S::f32s::splat(simd, activation.len() as f32);
    let [proportion, mean_excess, mean_time, longest_run] = tally.statistics(simd, points);
    let place = mean_time.simd_gt(0.0).select(mean_time * place_stretch, mean_time);
    let crossing_rate = crossings.to_float::<S::f32s>() / points;
    [proportion, mean_excess, place, longest_run, crossing_rate]
}

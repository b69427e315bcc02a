//! Computing SPROCKET's features.
//!
//! For an elastic distance the lanes hold different units (a kernel on one channel), so one series runs
//! nearly as fast as a batch. No activation is stored: a job convolves its prototypes once for its tile of
//! cases, which costs little beside their distances and keeps a model as small as its training series.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use ndarray::ArrayViewMut2;

use super::prototypes::Prototypes;
use crate::arrays::Arrays;
use crate::distance::{Metric, Walker, Window};
use crate::kernel::{Kernel, Kernels, Taps, convolve};
use crate::parallel::ranges;
use crate::series::{Batch, Layout, Source};
use crate::simd::{MAX_LANES, last_lanes, sum_each, transpose};
use crate::transform::{Fitted, Job};

/// Prototypes whose activations an elastic job holds at once.
pub(super) const PROTOTYPE_BLOCK: usize = 12;

/// One of a kernel's channels, centred and zero-padded.
#[inline(always)]
fn taps<'a>(kernel: Kernel<'a>, slot: usize, batch: &'a Batch, case: usize) -> Taps<'a> {
    let values = &batch.padded(case, kernel.channels[slot] as usize)[batch.margin - kernel.reach()..];
    Taps { values, weights: kernel.weights(slot), step: kernel.dilation }
}

#[inline(always)]
fn activate<S: Simd>(simd: S, taps: Taps, out: &mut [S::f32s]) {
    convolve(
        simd,
        taps,
        out.len(),
        #[inline(always)]
        |block, values| out[block] = values,
    );
}

/// The standard deviation over time of a kernel's activations, averaged over its prototypes and channels.
#[inline(always)]
pub(super) fn mean_deviation<S: Simd>(simd: S, kernel: Kernel, prototypes: &Prototypes, index: usize) -> f32 {
    let (length, zero) = (prototypes.series.length, S::f32s::splat(simd, 0.0));
    let mut activation = vec![zero; length.div_ceil(S::f32s::LEN)];
    let (last, in_last) = (activation.len() - 1, last_lanes(simd, length));
    let mut deviations = 0.0;
    for prototype in 0..prototypes.count {
        for slot in 0..kernel.channels.len() {
            activate(
                simd,
                taps(kernel, slot, &prototypes.series, prototypes.row(index, prototype)),
                &mut activation,
            );
            activation[last] = in_last.select(activation[last], zero);
            // The weights sum to zero, so the mean is small and subtracting its square loses nothing.
            let (mut sum, mut squares) = (zero, zero);
            for &values in &activation {
                (sum, squares) = (sum + values, values.mul_add(values, squares));
            }
            let mean = sum.reduce_sum() / length as f32;
            deviations += (squares.reduce_sum() / length as f32 - mean * mean).max(0.0).sqrt();
        }
    }
    deviations / (prototypes.count * kernel.channels.len()) as f32
}

pub(super) struct FittedSprocket {
    pub kernels: Kernels,
    pub prototypes: Prototypes,
    /// Each part's distance and kernels.
    pub parts: Vec<(Metric, Range<usize>)>,
    pub window: Window,
}

impl FittedSprocket {
    /// The activations of `units`, one in each lane, each on the case that `case_of` gives for its kernel.
    #[inline(always)]
    fn activations<S: Simd>(
        &self,
        simd: S,
        units: &[(usize, usize)],
        batch: &Batch,
        case_of: impl Fn(usize) -> usize,
        scratch: &mut [S::f32s],
        out: &mut [S::f32s],
    ) {
        for (&(kernel, slot), row) in units.iter().zip(scratch.chunks_exact_mut(out.len() / S::f32s::LEN)) {
            activate(simd, taps(self.kernels.get(kernel), slot, batch, case_of(kernel)), row);
        }
        transpose(scratch, out);
    }

    #[inline(always)]
    fn elastic<S: Simd>(&self, simd: S, mut job: Job) {
        let ((metric, kernels), length, count) =
            (self.parts[job.part].clone(), job.batch.length, self.prototypes.count);
        let slots = |kernel| (0..self.kernels.get(kernel).channels.len()).map(move |slot| (kernel, slot));
        let units: Vec<_> = kernels.clone().flat_map(slots).collect();
        let (zero, size) = (S::f32s::splat(simd, 0.0), length.next_multiple_of(S::f32s::LEN));
        let (mut query, mut scratch) = (vec![zero; size], vec![zero; size]);
        let mut held = vec![zero; size * count.min(PROTOTYPE_BLOCK)];
        let mut walker = Walker::<S, f32>::new(simd, metric, self.window);
        job.out.fill(0.0);
        for units in units.chunks(S::f32s::LEN) {
            for block in ranges(count, PROTOTYPE_BLOCK) {
                for (prototype, out) in block.clone().zip(held.chunks_exact_mut(size)) {
                    let row_of = |kernel| self.prototypes.row(kernel, prototype);
                    self.activations(simd, units, &self.prototypes.series, row_of, &mut scratch, out);
                }
                for case in job.cases.clone() {
                    self.activations(simd, units, job.batch, |_| case, &mut scratch, &mut query);
                    let features = job.row(case);
                    for (prototype, held) in block.clone().zip(held.chunks_exact(size)) {
                        let found = walker.walk(
                            &held[..length],
                            &query[..length],
                            &[length; MAX_LANES][..units.len()],
                        );
                        for (&(kernel, _), found) in units.iter().zip(found.as_slice()) {
                            features[(kernel - kernels.start) * count + prototype] += found;
                        }
                    }
                }
            }
        }
    }

    /// Here convolving is most of the work, so each vector of a case's activation is compared with four
    /// prototypes' as it is made.
    #[inline(always)]
    fn euclidean<S: Simd>(&self, simd: S, mut job: Job) {
        let (kernels, count, batch) = (self.parts[job.part].1.clone(), self.prototypes.count, job.batch);
        let (zero, width, in_last) =
            (S::f32s::splat(simd, 0.0), batch.length.div_ceil(S::f32s::LEN), last_lanes(simd, batch.length));
        let (mut held, mut totals) =
            (vec![[zero; 4]; width], vec![[zero; 4]; job.cases.len().next_multiple_of(4)]);
        for (index, four) in kernels.clone().flat_map(|index| ranges(count, 4).map(move |four| (index, four)))
        {
            let kernel = self.kernels.get(index);
            for slot in 0..kernel.channels.len() {
                for (place, prototype) in four.clone().enumerate() {
                    let taps =
                        taps(kernel, slot, &self.prototypes.series, self.prototypes.row(index, prototype));
                    convolve(
                        simd,
                        taps,
                        width,
                        #[inline(always)]
                        |block, values| held[block][place] = values,
                    );
                }
                for (case, totals) in job.cases.clone().zip(&mut totals) {
                    let mut sums = if slot > 0 { *totals } else { [zero; 4] };
                    convolve(
                        simd,
                        taps(kernel, slot, batch, case),
                        width,
                        #[inline(always)]
                        |block, values| {
                            for (sum, held) in sums.iter_mut().zip(held[block]) {
                                let difference = if block == width - 1 {
                                    in_last.select(values - held, zero)
                                } else {
                                    values - held
                                };
                                *sum = difference.mul_add(difference, *sum);
                            }
                        },
                    );
                    *totals = sums;
                }
            }
            let (column, mut rows) =
                ((index - kernels.start) * count + four.start, job.out.rows_mut().into_iter());
            for totals in totals.as_flattened().chunks_exact(S::f32s::LEN) {
                let mut vectors = [zero; MAX_LANES];
                vectors[..totals.len()].copy_from_slice(totals);
                let distances = sum_each::<S>(&vectors).sqrt();
                for (distances, row) in distances.as_slice().chunks_exact(4).zip(&mut rows) {
                    let out = &mut row.into_slice().unwrap_or_default()[column..];
                    match out.first_chunk_mut::<4>() {
                        // Any columns too many belong to the next kernel, which is written afterwards.
                        Some(out) => out.copy_from_slice(distances),
                        None => out.copy_from_slice(&distances[..out.len()]),
                    }
                }
            }
        }
    }
}

impl Fitted for FittedSprocket {
    fn parts(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.1.len() * self.prototypes.count).collect()
    }

    fn cost(&self, Layout { length, .. }: Layout) -> f64 {
        let cost = |(metric, kernels): &(Metric, Range<usize>)| {
            let cells = if *metric == Metric::Euclidean { 0.0 } else { self.window.cells(length, length) };
            self.kernels.channels.units(kernels.clone()).len() as f64 * (cells + length as f64)
        };
        0.06 * self.prototypes.count as f64 * self.parts.iter().map(cost).sum::<f64>()
    }

    fn run(&self, level: Level, job: Job) {
        match self.parts[job.part].0 {
            Metric::Euclidean => dispatch!(level, simd => self.euclidean(simd, job)),
            _ => dispatch!(level, simd => self.elastic(simd, job)),
        }
    }

    fn save(&self, arrays: &mut Arrays) {
        self.kernels.save(arrays);
        self.prototypes.save(arrays);
    }

    fn mend(&self, fitted_on: &dyn Source, features: ArrayViewMut2<f32>) {
        self.prototypes.hide_own_zeros(fitted_on, features);
    }
}

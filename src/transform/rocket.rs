//! ROCKET (arXiv:1910.13051): each random kernel's proportion of positive values and maximum.
//!
//! Cases are interleaved, one in each lane, which leaves no unaligned loads, partial vectors or sums across
//! lanes. Very long series and small batches run along the lanes instead. Both are the same convolution with
//! another step, and counts and maxima are exact in any order, so the features are the same to the bit.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Examples, Fitted, Job, MAX_KERNELS, Method, Settings, share_of};
use crate::arrays::{Arrays, unusable};
use crate::error::in_range;
use crate::kernel::{Kernels, Taps, convolve};
use crate::parallel::ranges;
use crate::random::{Purpose, Random};
use crate::series::{Batch, Layout};
use crate::simd::{MAX_LANES, interleave, last_lanes};
use crate::{Context, Result};

/// Kernels in one part.
const PART: usize = 512;
/// The most points in a case for which interleaved cases stay in the second-level cache.
const INTERLEAVED_POINTS: usize = 6_000;

/// What a ROCKET kernel sees beyond the ends of a series.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Padding {
    /// Half of the kernels see zeros, and the others stay within the series.
    #[default]
    Zeros,
    /// Every kernel wraps around, so a circular shift leaves the features exactly as they are.
    Circular,
}

/// Settings of the ROCKET transform. It gives two features for each kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rocket {
    /// The number of kernels; 10,000 by default.
    pub n_kernels: usize,
    /// What the kernels see beyond the ends.
    pub padding: Padding,
}

impl Default for Rocket {
    fn default() -> Self {
        Self { n_kernels: 10_000, padding: Padding::Zeros }
    }
}

impl Settings for Rocket {
    fn check(&self) -> Result<()> {
        in_range("n_kernels", self.n_kernels, 1..=MAX_KERNELS)
    }

    fn features(&self, _: Layout, _: usize) -> usize {
        2 * self.n_kernels
    }

    fn shrunk(&self, share: f64) -> Method {
        Self { n_kernels: share_of(self.n_kernels, share, 100), ..*self }.into()
    }

    fn fit(&self, examples: &Examples, _: &Context) -> Result<Box<dyn Fitted>> {
        let (layout, circular) = (examples.series.layout(), self.padding == Padding::Circular);
        let (mut kernels, mut biases, mut padded) = (Kernels::default(), Vec::new(), Vec::new());
        for kernel in 0..self.n_kernels {
            let mut random = Random::new(examples.seed, Purpose::Kernel, kernel);
            kernels.draw(&mut random, layout);
            biases.push((2.0 * random.uniform() - 1.0) as f32);
            padded.push(u32::from(
                circular || random.below(2) == 1 || kernels.get(kernel).taps > layout.length,
            ));
        }
        Ok(Box::new(FittedRocket { kernels, biases, padded, circular }))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let count = self.n_kernels;
        let (kernels, padded) =
            (Kernels::load(arrays, count, layout)?, arrays.within("padded", &[count], 0..2)?);
        if (0..count).any(|kernel| padded[kernel] == 0 && 2 * kernels.get(kernel).reach() >= layout.length) {
            return Err(unusable("padded"));
        }
        let (biases, circular) = (arrays.get("biases", &[count])?, self.padding == Padding::Circular);
        Ok(Box::new(FittedRocket { kernels, biases, padded, circular }))
    }
}

struct FittedRocket {
    kernels: Kernels,
    biases: Vec<f32>,
    padded: Vec<u32>,
    circular: bool,
}

impl FittedRocket {
    #[inline(always)]
    fn features<S: Simd>(&self, simd: S, mut job: Job) {
        let batch = if self.circular { job.batch.wrapped() } else { job.batch };
        let (lanes, stride) = (S::f32s::LEN, Batch::stride(batch.length));
        let kernels = job.part * PART..self.kernels.len().min((job.part + 1) * PART);
        let short = batch.channels * batch.length <= INTERLEAVED_POINTS;
        let zero = S::f32s::splat(simd, 0.0);
        let mut activation = vec![zero; if short { batch.length } else { batch.length.div_ceil(lanes) }];
        let (mut interleaved, mut flat) = (Vec::<S::f32s>::new(), Vec::new());
        for group in ranges(job.cases.len(), lanes) {
            let cases = job.cases.start + group.start..job.cases.start + group.end;
            if short && 2 * cases.len() > lanes {
                flat.resize((batch.channels * stride + 1) * lanes, 0.0);
                let aligned = flat.as_ptr().align_offset(size_of::<S::f32s>()).min(lanes);
                let flat = &mut flat[aligned..][..batch.channels * stride * lanes];
                for (channel, out) in flat.chunks_exact_mut(stride * lanes).enumerate() {
                    let series: Vec<_> = cases.clone().map(|case| batch.padded(case, channel)).collect();
                    interleave(simd, &series, &mut interleaved);
                    for (vector, out) in interleaved.iter().zip(out.chunks_exact_mut(lanes)) {
                        vector.store_slice(out);
                    }
                }
                let channels: Vec<_> = flat.chunks_exact(stride * lanes).collect();
                self.pool::<S, true>(simd, &channels, kernels.clone(), &mut activation, cases, &mut job);
            } else {
                for case in cases {
                    let channels: Vec<_> =
                        (0..batch.channels).map(|channel| batch.padded(case, channel)).collect();
                    self.pool::<S, false>(
                        simd,
                        &channels,
                        kernels.clone(),
                        &mut activation,
                        case..case + 1,
                        &mut job,
                    );
                }
            }
        }
    }

    /// Writes the features of `cases`, which are interleaved in `channels` or else are one case.
    #[inline(always)]
    fn pool<S: Simd, const INTERLEAVED: bool>(
        &self,
        simd: S,
        channels: &[&[f32]],
        kernels: Range<usize>,
        activation: &mut [S::f32s],
        cases: Range<usize>,
        job: &mut Job,
    ) {
        let (length, margin, width) =
            (job.batch.length, job.batch.margin, if INTERLEAVED { S::f32s::LEN } else { 1 });
        let lowest = S::f32s::splat(simd, f32::NEG_INFINITY);
        let mut rows: Vec<_> = job
            .out
            .rows_mut()
            .into_iter()
            .skip(cases.start - job.cases.start)
            .take(cases.len())
            .filter_map(|row| row.into_slice())
            .collect();
        for (column, index) in (0..).step_by(2).zip(kernels) {
            let (kernel, bias) = (self.kernels.get(index), self.biases[index]);
            let (start, points) = match self.padded[index] {
                0 => (margin, length - 2 * kernel.reach()),
                _ => (margin - kernel.reach(), length),
            };
            let count = (points * width).div_ceil(S::f32s::LEN);
            let (earlier, last) = (&mut activation[..count], kernel.channels.len() - 1);
            let taps = |slot: usize| {
                let values = &channels[kernel.channels[slot] as usize][start * width..];
                Taps { values, weights: kernel.weights(slot), step: kernel.dilation * width }
            };
            for slot in 0..last {
                convolve(
                    simd,
                    taps(slot),
                    count,
                    #[inline(always)]
                    |block, values| {
                        earlier[block] = if slot > 0 { earlier[block] + values } else { values };
                    },
                );
            }
            let (mut positives, mut highest) = (S::f32s::splat(simd, 0.0), lowest);
            let in_last = last_lanes(simd, points);
            convolve(
                simd,
                taps(last),
                count,
                #[inline(always)]
                |block, mut values| {
                    if last > 0 {
                        values += earlier[block];
                    }
                    if !INTERLEAVED && block == count - 1 {
                        values = in_last.select(values, lowest);
                    }
                    positives = values.simd_gt(-bias).select(positives + 1.0, positives);
                    highest = highest.max(values);
                },
            );
            if INTERLEAVED {
                let mut pairs = [0.0; 2 * MAX_LANES];
                let (low, high) = (positives / points as f32).interleave(highest + bias);
                low.store_slice(&mut pairs[..S::f32s::LEN]);
                high.store_slice(&mut pairs[S::f32s::LEN..2 * S::f32s::LEN]);
                for (row, pair) in rows.iter_mut().zip(pairs.as_chunks::<2>().0) {
                    row[column..column + 2].copy_from_slice(pair);
                }
            } else {
                let pair = [positives.reduce_sum() / points as f32, highest.reduce_max() + bias];
                rows[0][column..column + 2].copy_from_slice(&pair);
            }
        }
    }
}

impl Fitted for FittedRocket {
    fn parts(&self) -> Vec<usize> {
        ranges(self.kernels.len(), PART).map(|part| 2 * part.len()).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        0.15 * (self.kernels.channels.total() * (layout.length + 30)) as f64
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        self.kernels.save(arrays);
        arrays.put("biases", &[self.biases.len()], &self.biases);
        arrays.put("padded", &[self.padded.len()], &self.padded);
    }
}

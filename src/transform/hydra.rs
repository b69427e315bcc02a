//! HYDRA (arXiv:2203.13652): at each step the eight kernels of a group compete.
//!
//! The largest response is added to its kernel's first feature, and the kernel with the smallest gets a
//! count in its second. Ties go to the first kernel. Each lane holds one group. A part is one dilation of
//! one view, and its columns are (feature, kernel, group).

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Examples, Fitted, Job, Method, ScalingKind, Settings, share_of};
use crate::arrays::Arrays;
use crate::error::{ensure, in_range};
use crate::parallel::ranges;
use crate::random::{Purpose, Random};
use crate::series::Layout;
use crate::simd::{load_some, nth, store_some, transpose};
use crate::{Context, Result};

const KERNELS: usize = 8;
const TAPS: usize = 9;

/// Settings of the HYDRA transform. It gives 16 features for each group and dilation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hydra {
    /// Groups of eight kernels for each dilation, half of them on the first difference; 64 by default.
    pub n_groups: usize,
}

impl Default for Hydra {
    fn default() -> Self {
        Self { n_groups: 64 }
    }
}

/// Two views for each power of two up to (length - 1) / 8.
fn part_count(layout: Layout) -> usize {
    2 * (((layout.length - 1) / 8).max(1).ilog2() as usize + 1)
}

/// How many channels a group sums.
fn summed_channels(layout: Layout) -> usize {
    if layout.channels == 1 { 1 } else { (layout.channels / 2).clamp(2, 8) }
}

impl Settings for Hydra {
    fn check(&self) -> Result<()> {
        in_range("n_groups", self.n_groups, 2..=16_384)?;
        ensure!(self.n_groups.is_multiple_of(2), "n_groups must be even, but is {}", self.n_groups);
        Ok(())
    }

    fn features(&self, layout: Layout, _: usize) -> usize {
        part_count(layout) * self.n_groups * KERNELS
    }

    fn shrunk(&self, share: f64) -> Method {
        Self { n_groups: 2 * share_of(self.n_groups / 2, share, 1) }.into()
    }

    fn fit(&self, examples: &Examples, _: &Context) -> Result<Box<dyn Fitted>> {
        let layout = examples.series.layout();
        let (groups, summed) = (self.n_groups / 2, summed_channels(layout));
        let (mut weights, mut channels) =
            (vec![0.0; part_count(layout) * groups * KERNELS * TAPS], Vec::new());
        for (index, group) in weights.chunks_exact_mut(KERNELS * TAPS).enumerate() {
            let mut random = Random::new(examples.seed, Purpose::Kernel, index);
            for kernel in group.chunks_exact_mut(TAPS) {
                random.centred_normals(kernel);
                let size: f32 = kernel.iter().map(|weight| weight.abs()).sum();
                kernel.iter_mut().for_each(|weight| *weight /= size);
            }
            channels.extend((0..summed).map(|_| random.below(layout.channels) as u32));
        }
        Ok(Box::new(FittedHydra::new(groups, summed, weights, channels)))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let (parts, groups, summed) = (part_count(layout), self.n_groups / 2, summed_channels(layout));
        let weights = arrays.get("weights", &[parts, groups, KERNELS, TAPS])?;
        let channels = arrays.within("channels", &[parts, groups, summed], 0..layout.channels)?;
        Ok(Box::new(FittedHydra::new(groups, summed, weights, channels)))
    }

    fn scaling(&self, _: bool) -> ScalingKind {
        ScalingKind::Sparse
    }
}

struct FittedHydra {
    parts: usize,
    /// Groups in each part.
    groups: usize,
    summed: usize,
    /// (part, group, kernel, tap), and the same as (part, kernel, tap, group) for loading into lanes.
    weights: Vec<f32>,
    by_group: Vec<f32>,
    /// (part, group, summed).
    channels: Vec<u32>,
}

impl FittedHydra {
    fn new(groups: usize, summed: usize, weights: Vec<f32>, channels: Vec<u32>) -> Self {
        let mut by_group = Vec::with_capacity(weights.len());
        for part in weights.chunks_exact(groups * KERNELS * TAPS) {
            (0..KERNELS * TAPS).for_each(|tap| by_group.extend(part[tap..].iter().step_by(KERNELS * TAPS)));
        }
        Self { parts: channels.len() / (groups * summed), groups, summed, weights, by_group, channels }
    }

    #[inline(always)]
    fn features<S: Simd>(&self, simd: S, mut job: Job) {
        let (batch, dilation, lanes) = (job.batch.view(job.part % 2), 1 << (job.part / 2), S::f32s::LEN);
        let (zero, size, reach) =
            (S::f32s::splat(simd, 0.0), batch.length.next_multiple_of(lanes), 4 * dilation);
        let (mut rows, mut input) = (vec![zero; size], vec![zero; size + 2 * reach]);
        for groups in ranges(self.groups, lanes) {
            let mut weights = [[zero; TAPS]; KERNELS];
            for (tap, weight) in weights.as_flattened_mut().iter_mut().enumerate() {
                *weight = load_some(
                    simd,
                    &self.by_group[(job.part * KERNELS * TAPS + tap) * self.groups..][groups.clone()],
                );
            }
            for case in job.cases.clone() {
                for (group, row) in groups.clone().zip(rows.chunks_exact_mut(size / lanes)) {
                    let channels =
                        &self.channels[(job.part * self.groups + group) * self.summed..][..self.summed];
                    for (slot, &channel) in channels.iter().enumerate() {
                        let series = &batch.padded(case, channel as usize)[batch.margin..][..size];
                        for (block, out) in row.iter_mut().enumerate() {
                            let values = nth(simd, series, block);
                            *out = if slot > 0 { *out + values } else { values };
                        }
                    }
                }
                transpose(&rows, &mut input[reach..]);
                let tallies = compete(simd, &input, batch.length, dilation, &weights);
                for (&tally, out) in
                    tallies.as_flattened().iter().zip(job.row(case).chunks_exact_mut(self.groups))
                {
                    store_some(tally, &mut out[groups.clone()]);
                }
            }
        }
    }
}

/// Each kernel's summed winning responses, and how often it had the smallest.
#[inline(always)]
fn compete<S: Simd>(
    simd: S,
    input: &[S::f32s],
    length: usize,
    dilation: usize,
    weights: &[[S::f32s; TAPS]; KERNELS],
) -> [[S::f32s; KERNELS]; 2] {
    let zero = S::f32s::splat(simd, 0.0);
    let (mut sums, mut counts) = ([zero; KERNELS], [zero; KERNELS]);
    let shifted: [_; TAPS] = std::array::from_fn(|tap| &input[tap * dilation..][..length]);
    for time in 0..length {
        let mut responses = [zero; KERNELS];
        for (tap, shifted) in shifted.iter().enumerate() {
            for (response, weights) in responses.iter_mut().zip(weights) {
                *response = if tap == 0 {
                    weights[0] * shifted[time]
                } else {
                    weights[tap].mul_add(shifted[time], *response)
                };
            }
        }
        let [a, b, c, d, e, f, g, h] = responses;
        let largest = a.max(b).max(c.max(d)).max(e.max(f).max(g.max(h)));
        let smallest = a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h)));
        let (mut won, mut lost) = (S::mask32s::splat(simd, false), S::mask32s::splat(simd, false));
        for (kernel, response) in responses.into_iter().enumerate() {
            let (wins, loses) = (response.simd_eq(largest) & !won, response.simd_eq(smallest) & !lost);
            sums[kernel] = wins.select(sums[kernel] + largest, sums[kernel]);
            counts[kernel] = loses.select(counts[kernel] + 1.0, counts[kernel]);
            (won, lost) = (won | wins, lost | loses);
        }
    }
    [sums, counts]
}

impl Fitted for FittedHydra {
    fn parts(&self) -> Vec<usize> {
        vec![2 * KERNELS * self.groups; self.parts]
    }

    fn cost(&self, layout: Layout) -> f64 {
        (self.parts * self.groups * layout.length) as f64
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        arrays.put("weights", &[self.parts, self.groups, KERNELS, TAPS], &self.weights);
        arrays.put("channels", &[self.parts, self.groups, self.summed], &self.channels);
    }
}

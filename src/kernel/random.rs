//! Random kernels, as ROCKET draws them.

use std::ops::Range;

use super::Channels;
use crate::Result;
use crate::arrays::{Arrays, unusable};
use crate::random::Random;
use crate::series::{Batch, Layout};

const MIN_TAPS: usize = 7;
pub(super) const MAX_TAPS: usize = 11;

/// Kernels of 7, 9 or 11 taps, with weights of their own for each channel that they read.
#[derive(Default)]
pub(crate) struct Kernels {
    taps: Vec<u32>,
    dilations: Vec<u32>,
    pub channels: Channels,
    /// One row for each channel kernel, with zeros after its taps.
    weights: Vec<[f32; MAX_TAPS]>,
}

/// One of [`Kernels`].
#[derive(Clone, Copy)]
pub(crate) struct Kernel<'a> {
    pub taps: usize,
    pub dilation: usize,
    /// The channels that it reads. An index into this list is called a slot.
    pub channels: &'a [u32],
    weights: &'a [[f32; MAX_TAPS]],
}

impl<'a> Kernel<'a> {
    /// How far the kernel reaches on either side of its centre.
    #[inline(always)]
    pub(crate) fn reach(&self) -> usize {
        self.taps / 2 * self.dilation
    }

    /// The weights for `self.channels[slot]`.
    #[inline(always)]
    pub(crate) fn weights(&self, slot: usize) -> &'a [f32] {
        &self.weights[slot][..self.taps]
    }
}

impl Kernels {
    /// Draws one more kernel.
    pub(crate) fn draw(&mut self, random: &mut Random, layout: Layout) {
        let taps = MIN_TAPS + 2 * random.below(3);
        self.taps.push(taps as u32);

        let widest_dilation = (layout.length - 1) as f64 / (taps - 1) as f64;
        let dilation = random.log_uniform(widest_dilation);
        self.dilations.push(dilation as u32);

        self.channels.draw(random, layout.channels, taps);
        while self.weights.len() < self.channels.total() {
            let mut weights = [0.0; MAX_TAPS];
            random.centred_normals(&mut weights[..taps]);
            self.weights.push(weights);
        }
    }

    /// How far the widest kernel reaches on either side of its centre.
    pub(crate) fn reach(&self) -> usize {
        let reaches = self.taps.iter().zip(&self.dilations).map(|(taps, dilation)| taps / 2 * dilation);
        reaches.max().expect("there is a kernel") as usize
    }

    pub(crate) fn len(&self) -> usize {
        self.taps.len()
    }

    #[inline(always)]
    pub(crate) fn get(&self, kernel: usize) -> Kernel<'_> {
        Kernel {
            taps: self.taps[kernel] as usize,
            dilation: self.dilations[kernel] as usize,
            channels: self.channels.of(kernel),
            weights: &self.weights[self.weight_rows(kernel)],
        }
    }

    #[inline(always)]
    fn weight_rows(&self, kernel: usize) -> Range<usize> {
        self.channels.channel_kernels(kernel..kernel + 1)
    }

    /// Multiplies one kernel's weights by `factor`.
    pub(crate) fn scale(&mut self, kernel: usize, factor: f32) {
        let rows = self.weight_rows(kernel);
        for weight in self.weights[rows].as_flattened_mut() {
            *weight *= factor;
        }
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("taps", &[self.len()], &self.taps);
        arrays.put("dilations", &[self.len()], &self.dilations);
        arrays.put("weights", &[self.weights.len(), MAX_TAPS], self.weights.as_flattened());
        self.channels.save(arrays);
    }

    pub(crate) fn load(arrays: &Arrays, count: usize, layout: Layout) -> Result<Self> {
        let taps = arrays.within("taps", &[count], MIN_TAPS..MAX_TAPS + 1)?;
        let dilations = arrays.within("dilations", &[count], 1..layout.length + 1)?;
        let channels = Channels::load(arrays, count, layout)?;
        let flat_weights = arrays.get::<f32>("weights", &[channels.total(), MAX_TAPS])?;
        let (weights, _) = flat_weights.as_chunks();
        let kernels = Self { taps, dilations, channels, weights: weights.to_vec() };

        for index in 0..count {
            let kernel = kernels.get(index);
            if kernel.taps.is_multiple_of(2) || kernel.reach() > Batch::widest_reach(layout.length) {
                return Err(unusable("taps"));
            }
        }
        Ok(kernels)
    }
}

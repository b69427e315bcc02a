//! Random kernels, as ROCKET draws them.

use std::ops::Range;

use crate::Result;
use crate::arrays::{Arrays, unusable};
use crate::random::Random;
use crate::series::{Batch, Layout};

const MAX_TAPS: usize = 11;

/// The channels that each of many kernels reads. One kernel on one of its channels is a *unit*.
pub(crate) struct Channels {
    /// Kernel k has the units `starts[k]..starts[k + 1]`.
    starts: Vec<u32>,
    channels: Vec<u32>,
}

impl Default for Channels {
    fn default() -> Self {
        Self { starts: vec![0], channels: Vec::new() }
    }
}

impl Channels {
    /// Adds a kernel that reads between 1 and `most` distinct channels, fewer being likelier.
    pub(crate) fn draw(&mut self, random: &mut Random, channels: usize, most: usize) {
        if channels == 1 {
            self.channels.push(0);
        } else {
            let most = most.min(channels);
            let count = random.log_uniform((most + 1) as f64).min(most);
            self.channels.extend(random.distinct(count, channels).into_iter().map(|channel| channel as u32));
        }
        self.starts.push(self.channels.len() as u32);
    }

    #[inline(always)]
    pub(crate) fn units(&self, kernels: Range<usize>) -> Range<usize> {
        self.starts[kernels.start] as usize..self.starts[kernels.end] as usize
    }

    #[inline(always)]
    pub(crate) fn of(&self, kernel: usize) -> &[u32] {
        &self.channels[self.units(kernel..kernel + 1)]
    }

    pub(crate) fn total(&self) -> usize {
        self.channels.len()
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        let counts: Vec<_> = self.starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        arrays.put("channel_counts", &[counts.len()], &counts);
        arrays.put("channels", &[self.total()], &self.channels);
    }

    pub(crate) fn load(arrays: &Arrays, kernels: usize, layout: Layout) -> Result<Self> {
        let mut starts = vec![0_u32];
        for count in arrays.within("channel_counts", &[kernels], 1..MAX_TAPS + 1)? {
            starts.push(starts[starts.len() - 1].saturating_add(count));
        }
        let channels = arrays.within("channels", &[starts[kernels] as usize], 0..layout.channels)?;
        Ok(Self { starts, channels })
    }
}

/// Kernels of 7, 9 or 11 taps, with weights of their own for each channel that they read.
#[derive(Default)]
pub(crate) struct Kernels {
    taps: Vec<u32>,
    dilations: Vec<u32>,
    pub channels: Channels,
    /// One row a unit, with zeros after its taps.
    weights: Vec<[f32; MAX_TAPS]>,
}

/// One of [`Kernels`].
#[derive(Clone, Copy)]
pub(crate) struct Kernel<'a> {
    pub taps: usize,
    pub dilation: usize,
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
        let taps = 7 + 2 * random.below(3);
        self.taps.push(taps as u32);
        self.dilations.push(random.log_uniform((layout.length - 1) as f64 / (taps - 1) as f64) as u32);
        self.channels.draw(random, layout.channels, taps);
        self.weights.resize_with(self.channels.total(), || {
            let mut weights = [0.0; MAX_TAPS];
            random.centred_normals(&mut weights[..taps]);
            weights
        });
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
            weights: &self.weights[self.channels.units(kernel..kernel + 1)],
        }
    }

    /// Multiplies one kernel's weights by `factor`.
    pub(crate) fn scale(&mut self, kernel: usize, factor: f32) {
        let units = self.channels.units(kernel..kernel + 1);
        self.weights[units].as_flattened_mut().iter_mut().for_each(|weight| *weight *= factor);
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        arrays.put("taps", &[self.len()], &self.taps);
        arrays.put("dilations", &[self.len()], &self.dilations);
        arrays.put("weights", &[self.weights.len(), MAX_TAPS], self.weights.as_flattened());
        self.channels.save(arrays);
    }

    pub(crate) fn load(arrays: &Arrays, count: usize, layout: Layout) -> Result<Self> {
        let taps = arrays.within("taps", &[count], 7..MAX_TAPS + 1)?;
        let dilations = arrays.within("dilations", &[count], 1..layout.length + 1)?;
        let channels = Channels::load(arrays, count, layout)?;
        let weights = arrays.get::<f32>("weights", &[channels.total(), MAX_TAPS])?.as_chunks().0.to_vec();
        let kernels = Self { taps, dilations, channels, weights };
        let fits = |kernel: Kernel| kernel.taps % 2 == 1 && kernel.reach() <= Batch::reach(layout.length);
        if (0..count).all(|kernel| fits(kernels.get(kernel))) { Ok(kernels) } else { Err(unusable("taps")) }
    }
}

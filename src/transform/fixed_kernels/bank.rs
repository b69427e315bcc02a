//! A set of kernels with its fitted dilations, channels and biases.

use std::marker::PhantomData;

use super::KernelSet;
use super::parts::{Part, Parts};
use crate::Result;
use crate::arrays::Arrays;
use crate::kernel::Channels;
use crate::series::Layout;

/// All that a transform on the kernels `K` learns.
pub(crate) struct Bank<K> {
    pub(super) parts: Parts,
    /// For each part, for each kernel.
    pub(super) channels: Channels,
    /// Each part's rows in turn, with a bias for each kernel in a row.
    pub(super) biases: Vec<f32>,
    pub(super) kernels: PhantomData<K>,
}

impl<K: KernelSet> Bank<K> {
    #[inline(always)]
    pub(crate) fn parts(&self) -> &[Part] {
        self.parts.all()
    }

    /// A part's rows of biases.
    #[inline(always)]
    pub(crate) fn biases_of(&self, part: &Part) -> &[f32] {
        &self.biases[part.biases.start * K::COUNT..part.biases.end * K::COUNT]
    }

    /// The channels that each kernel of part number `part` reads.
    pub(crate) fn reads(&self, part: usize) -> Vec<&[u32]> {
        (0..K::COUNT).map(|kernel| self.channels.of(part * K::COUNT + kernel)).collect()
    }

    /// Makes kernels that read the same channels add them in the same order, so that they round alike.
    pub(crate) fn sort_channels(&mut self) {
        self.channels.sort_each();
    }

    /// Roughly the nanoseconds that a case takes, where each bias gives `statistics` features.
    pub(crate) fn cost(&self, statistics: usize, layout: Layout) -> f64 {
        let convolving = 8 * self.channels.total();
        let pooling = self.biases.len() * statistics;
        0.012 * ((convolving + pooling) * layout.length) as f64
    }

    pub(crate) fn reach(&self) -> usize {
        self.parts().iter().map(Part::reach).max().expect("there is a part")
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        self.parts.save(arrays);
        arrays.put("biases", &[self.parts.bias_rows(), K::COUNT], &self.biases);
        self.channels.save(arrays);
    }

    pub(crate) fn load(arrays: &Arrays, views: usize, layout: Layout) -> Result<Self> {
        let parts = Parts::load(arrays, K::TAPS, views, layout.length)?;
        let biases = arrays.get("biases", &[parts.bias_rows(), K::COUNT])?;
        let channels = Channels::load(arrays, parts.all().len() * K::COUNT, layout)?;
        Ok(Self { parts, channels, biases, kernels: PhantomData })
    }
}

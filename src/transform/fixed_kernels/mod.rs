//! What MiniRocket and MultiRocket have in common: 84 kernels with three taps of 2 and six of -1, at fixed
//! dilations, with biases drawn from the training activations. They differ in their views and in how they
//! pool, which [`Pooling`] describes.
//!
//! Kernels are kept with the even-numbered ones first, since at each dilation those are all padded or all
//! not. A part is one dilation of one view, and its columns are (bias, statistic, kernel).

mod activator;
mod fit;
mod parts;
mod run;

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

pub(super) use self::activator::Activator;
use self::parts::{Part, Parts};
use super::{Examples, Facts, Fitted, Job, MAX_KERNELS, Method, Settings, fraction_of};
use crate::arrays::Arrays;
use crate::error::in_range;
use crate::kernel::Channels;
use crate::series::Layout;
use crate::{Context, Result};

pub(super) const KERNELS: usize = 84;
/// How many kernels are even-numbered, and how many odd-numbered.
const HALF: usize = KERNELS / 2;
const TAPS: usize = 9;
/// The most channels that a kernel reads.
const MAX_CHANNELS: usize = 9;

/// The settings of a transform on the fixed kernels, and how its activations become features.
pub(super) trait Pooling: Into<Method> + Send + Sync + 'static {
    /// 1 for the series alone, or 2 with its difference.
    const VIEWS: usize;
    /// Features for each bias.
    const STATISTICS: usize;
    /// Which of them, if any, is a place in the series, or negative for no place.
    const PLACE: Option<usize>;
    /// Its share of the variance, beside other members of its head.
    const SHARE: f64;

    /// The biases that are asked for in each view, over all kernels and dilations.
    fn n_kernels(&self) -> usize;

    fn with_n_kernels(n_kernels: usize) -> Self;

    /// Writes the features of `kernels`, which fit in one vector, from activations of `points` points. `out`
    /// has a row for each bias and statistic. Columns after `kernels` are still free, and may be overwritten.
    fn pool<S: Simd>(
        simd: S,
        activator: &mut Activator<S>,
        kernels: Range<usize>,
        points: usize,
        biases: &[[f32; KERNELS]],
        out: &mut [[f32; KERNELS]],
    );
}

impl<P: Pooling> Settings for P {
    fn check(&self) -> Result<()> {
        in_range("n_kernels", self.n_kernels(), KERNELS..=MAX_KERNELS)
    }

    fn facts(&self) -> Facts {
        Facts { share: P::SHARE, ..Facts::default() }
    }

    fn features(&self, _layout: Layout, _cases: usize) -> usize {
        let kernel_biases = self.n_kernels() / KERNELS;
        P::VIEWS * kernel_biases * P::STATISTICS * KERNELS
    }

    fn task_vectors(&self, layout: Layout, _cases: usize) -> usize {
        let activations = 2;
        // A fit holds its examples with their margins, differences and sums.
        let examples = (2 * P::VIEWS + 1) * layout.channels.min(5);
        // A transform holds a sum for each channel, along the lanes.
        let sums = layout.channels.min(MAX_CHANNELS * KERNELS) / 16;
        activations + examples + sums
    }

    fn shrunk(&self, fraction: f64) -> Method {
        P::with_n_kernels(fraction_of(self.n_kernels(), fraction, KERNELS)).into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        let kernel_biases = self.n_kernels() / KERNELS;
        Ok(Box::new(FixedKernels::<P>::fit(kernel_biases, examples, context)?))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let parts = Parts::load(arrays, P::VIEWS, layout.length)?;
        let flat_biases = arrays.get::<f32>("biases", &[parts.bias_rows(), KERNELS])?;
        let (biases, _) = flat_biases.as_chunks();
        let channels = Channels::load(arrays, parts.all().len() * KERNELS, layout)?;
        Ok(Box::new(FixedKernels::<P> { parts, channels, biases: biases.to_vec(), pooling: PhantomData }))
    }
}

/// A fitted MiniRocket or MultiRocket.
struct FixedKernels<P> {
    parts: Parts,
    /// For each part, for each kernel.
    channels: Channels,
    /// Each part's rows of biases in turn.
    biases: Vec<[f32; KERNELS]>,
    pooling: PhantomData<P>,
}

impl<P: Pooling> Fitted for FixedKernels<P> {
    fn parts(&self) -> Vec<usize> {
        self.parts.all().iter().map(|part| part.biases.len() * P::STATISTICS * KERNELS).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        let convolving = 8 * self.channels.total();
        let pooling = self.biases.len() * P::STATISTICS * KERNELS;
        0.012 * ((convolving + pooling) * layout.length) as f64
    }

    fn reach(&self) -> usize {
        self.parts.all().iter().map(Part::reach).max().expect("there is a part")
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.write_features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        self.parts.save(arrays);
        arrays.put("biases", &[self.biases.len(), KERNELS], self.biases.as_flattened());
        self.channels.save(arrays);
    }
}

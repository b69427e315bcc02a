//! Fixed kernels at fixed dilations, with biases drawn from the training activations. A [`Bank`] fits any
//! [`KernelSet`], and an [`Activator`] convolves with it.
//!
//! MiniRocket and MultiRocket both use 84 kernels with three taps of 2 and six of -1. They differ in their
//! views and in how they pool, which [`Pooling`] describes.
//!
//! Kernels are kept with the even-numbered ones first, since at each dilation those are all padded or all
//! not. A part is one dilation of one view, and its columns are (bias, statistic, kernel).

mod activator;
mod bank;
mod fit;
mod kernels;
mod parts;
mod run;
mod tally;

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

pub(super) use self::activator::Activator;
pub(super) use self::bank::Bank;
pub(super) use self::kernels::{KernelSet, NineTaps, place_of};
pub(super) use self::parts::{Part, Parts};
pub(super) use self::tally::Tally;
use super::{Examples, Facts, Fitted, Job, MAX_KERNELS, Method, Settings, fraction_of};
use crate::arrays::Arrays;
use crate::error::in_range;
use crate::series::Layout;
use crate::{Context, Result};

pub(super) const KERNELS: usize = 84;
/// How many kernels are even-numbered, and how many odd-numbered.
const HALF: usize = KERNELS / 2;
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
        task_vectors(P::VIEWS, KERNELS, layout)
    }

    fn shrunk(&self, fraction: f64) -> Method {
        P::with_n_kernels(fraction_of(self.n_kernels(), fraction, KERNELS)).into()
    }

    fn fit(&self, examples: &Examples, context: &Context) -> Result<Box<dyn Fitted>> {
        let kernel_biases = self.n_kernels() / KERNELS;
        let bank = Bank::fit(P::VIEWS, kernel_biases, examples, context)?;
        Ok(Box::new(FixedKernels::<P> { bank, pooling: PhantomData }))
    }

    fn load(&self, arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        let bank = Bank::load(arrays, P::VIEWS, layout)?;
        Ok(Box::new(FixedKernels::<P> { bank, pooling: PhantomData }))
    }
}

/// The vectors that fitting or convolving holds for each point of a series.
pub(super) fn task_vectors(views: usize, kernels: usize, layout: Layout) -> usize {
    let activations = 2;
    // A fit holds its examples with their margins, views and sums.
    let examples = (2 * views + 1) * layout.channels.min(5);
    // A transform holds a sum for each channel, along the lanes.
    let sums = layout.channels.min(MAX_CHANNELS * kernels) / 16;
    activations + examples + sums
}

/// A fitted MiniRocket or MultiRocket.
struct FixedKernels<P> {
    bank: Bank<NineTaps>,
    pooling: PhantomData<P>,
}

impl<P: Pooling> Fitted for FixedKernels<P> {
    fn parts(&self) -> Vec<usize> {
        self.bank.parts().iter().map(|part| part.biases.len() * P::STATISTICS * KERNELS).collect()
    }

    fn cost(&self, layout: Layout) -> f64 {
        self.bank.cost(P::STATISTICS, layout)
    }

    fn reach(&self) -> usize {
        self.bank.reach()
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.write_features(simd, job));
    }

    fn save(&self, arrays: &mut Arrays) {
        self.bank.save(arrays);
    }
}

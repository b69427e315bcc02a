//! Drawing SPROCKET's kernels, and scaling them to their prototypes.

use fearless_simd::{Simd, dispatch, prelude::*};

use super::activation::{activate, taps};
use super::{FittedSprocket, Prototypes, Sprocket};
use crate::kernel::{Kernel, Kernels};
use crate::random::{Purpose, Random};
use crate::simd::last_lanes;
use crate::transform::Examples;
use crate::transform::blends::Blend;
use crate::{Context, Result};

/// An activation whose deviation is below this is rounding noise, and is not scaled up.
const FLAT: f32 = 1e-3;

impl Sprocket {
    /// The transform with these prototypes: `chosen[kernel]` indexes the `candidates`. The kernels take their
    /// scale from them, unless others are given to `scale_by`.
    pub(super) fn with_prototypes(
        &self,
        candidates: &[Blend],
        chosen: &[Vec<usize>],
        scale_by: Option<&[Vec<usize>]>,
        examples: &Examples,
        context: &Context,
    ) -> Result<FittedSprocket> {
        let layout = examples.series.layout();
        let mut kernels = Kernels::default();
        for index in 0..chosen.len() {
            let mut random = Random::new(examples.seed, Purpose::Kernel, index);
            kernels.draw(&mut random, layout);
        }

        let prototypes = Prototypes::new(candidates, chosen, examples, context)?;
        if let Some(target) = self.activation_std {
            let standard = match scale_by {
                Some(others) => &Prototypes::new(candidates, others, examples, context)?,
                None => &prototypes,
            };
            scale_kernels(&mut kernels, standard, target as f32, context)?;
        }
        Ok(FittedSprocket::new(self, kernels, prototypes, layout))
    }
}

/// Scales each kernel so that its activations on `prototypes` have the `target` deviation on average.
fn scale_kernels(
    kernels: &mut Kernels,
    prototypes: &Prototypes,
    target: f32,
    context: &Context,
) -> Result<()> {
    let level = context.level();
    let cost = (kernels.channels.total() * prototypes.count * prototypes.series.length) as f64 / 2.0;
    let mut deviations = vec![0.0; kernels.len()];
    context.run(cost, deviations.iter_mut().enumerate(), |(index, deviation)| {
        let kernel = kernels.get(index);
        *deviation = dispatch!(level, simd => mean_deviation(simd, kernel, index, prototypes));
        Ok(())
    })?;
    for (index, deviation) in deviations.into_iter().enumerate() {
        if deviation >= FLAT {
            kernels.scale(index, target / deviation);
        }
    }
    Ok(())
}

/// The deviation of the activations of kernel number `index`, averaged over its prototypes and channels.
#[inline(always)]
fn mean_deviation<S: Simd>(simd: S, kernel: Kernel, index: usize, prototypes: &Prototypes) -> f32 {
    let length = prototypes.series.length;
    let zero = S::f32s::splat(simd, 0.0);
    let in_last = last_lanes(simd, length);
    let mut activation = vec![zero; length.div_ceil(S::f32s::LEN)];
    let last = activation.len() - 1;
    let mut total = 0.0;
    for prototype in 0..prototypes.count {
        let row = prototypes.row(index, prototype);
        for slot in 0..kernel.channels.len() {
            activate(simd, taps(kernel, slot, &prototypes.series, row), &mut activation);
            activation[last] = in_last.select(activation[last], zero);
            total += deviation(simd, &activation, length);
        }
    }
    total / (prototypes.count * kernel.channels.len()) as f32
}

/// The standard deviation of an activation that has zeros after its `length` points.
#[inline(always)]
fn deviation<S: Simd>(simd: S, activation: &[S::f32s], length: usize) -> f32 {
    let mut sum = S::f32s::splat(simd, 0.0);
    let mut squares = S::f32s::splat(simd, 0.0);
    for &values in activation {
        sum += values;
        squares = values.mul_add(values, squares);
    }
    // The weights sum to zero, so the mean is small and subtracting its square loses nothing.
    let mean = sum.reduce_sum() / length as f32;
    let variance = squares.reduce_sum() / length as f32 - mean * mean;
    variance.max(0.0).sqrt()
}

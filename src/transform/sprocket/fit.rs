//! Drawing SPROCKET's kernels, and scaling them to their prototypes.

use fearless_simd::{Simd, dispatch, prelude::*};

use super::activation::{Activator, Pooling};
use super::{FittedSprocket, Prototypes, Sprocket};
use crate::kernel::Kernels;
use crate::random::{Purpose, Random};
use crate::simd::last_lanes;
use crate::transform::Examples;
use crate::transform::blends::Blend;
use crate::{Context, Result};

/// An activation whose deviation is below this is rounding noise, and is not scaled up.
const FLAT: f32 = 1e-3;
/// So few pools show a slow shape that is too faint for the usual number.
const FEW_POOLS: usize = 32;
/// The share of the usual deviation that pooled sizes get. Most of theirs is noise, which warping should not chase.
const SIZE_DEVIATION: f32 = 0.5;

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

        let shortcuts = self.shortcuts(layout);
        let prototypes = Prototypes::new(candidates, chosen, shortcuts, examples, context)?;
        let mut fitted = FittedSprocket::new(self, kernels, prototypes, shortcuts, layout);
        if let Some(target) = self.activation_std {
            let standard = match scale_by {
                Some(others) => &Prototypes::new(candidates, others, shortcuts, examples, context)?,
                None => &fitted.prototypes,
            };
            for (index, trial) in fitted.try_kernels(standard, context)?.into_iter().enumerate() {
                fitted.poolings[index] = trial.pooling;
                let share = if trial.pooling == Pooling::Size { SIZE_DEVIATION } else { 1.0 };
                if trial.deviation >= FLAT {
                    fitted.kernels.scale(index, share * target as f32 / trial.deviation);
                }
            }
        }
        Ok(fitted)
    }
}

/// How a kernel's activations on its prototypes are best pooled, and the deviation that they then have.
#[derive(Clone, Copy)]
struct Trial {
    pooling: Pooling,
    deviation: f32,
}

impl FittedSprocket {
    fn try_kernels(&self, prototypes: &Prototypes, context: &Context) -> Result<Vec<Trial>> {
        let series_length = prototypes.series.length;
        let mut lengths = Vec::new();
        for part in &self.parts {
            lengths.resize(part.kernels.end, self.shortcuts.activation_length(part.metric, series_length));
        }
        let level = context.level();
        let kernels = &self.kernels;
        let cost = (kernels.channels.total() * prototypes.count * series_length) as f64 / 2.0;
        let mut trials = vec![Trial { pooling: Pooling::Mean, deviation: 0.0 }; kernels.len()];
        context.run(cost, trials.iter_mut().enumerate(), |(index, trial)| {
            let deviation = |length, pooling| {
                dispatch!(level, simd => mean_deviation(simd, kernels, index, length, pooling, prototypes))
            };
            *trial = try_kernel(series_length, lengths[index], deviation);
            Ok(())
        })?;
        Ok(trials)
    }
}

/// Means are taken if they keep clearly more of the variance than they would of white noise. `deviation` is that
/// of the activations at some length and pooling.
fn try_kernel(series_length: usize, length: usize, deviation: impl Fn(usize, Pooling) -> f32) -> Trial {
    let whole = deviation(series_length, Pooling::Mean);
    if length == series_length {
        return Trial { pooling: Pooling::Mean, deviation: whole };
    }
    let has_shape = |pools: usize| {
        let kept = (deviation(pools, Pooling::Mean) / whole).powi(2);
        let width = series_length as f32 / pools as f32;
        // White noise keeps 1 / width. These are twice its odds.
        kept > 2.0 / (width + 1.0)
    };
    let pooling = if has_shape(length) || has_shape(FEW_POOLS) { Pooling::Mean } else { Pooling::Size };
    Trial { pooling, deviation: deviation(length, pooling) }
}

/// The deviation of the activations of kernel number `index`, averaged over its prototypes and channels.
#[inline(always)]
fn mean_deviation<S: Simd>(
    simd: S,
    kernels: &Kernels,
    index: usize,
    length: usize,
    pooling: Pooling,
    prototypes: &Prototypes,
) -> f32 {
    let slots = kernels.get(index).channels.len();
    let mut activator = Activator::new(simd, kernels, &prototypes.series, &prototypes.gains, length);
    let zero = S::f32s::splat(simd, 0.0);
    let in_last = last_lanes(simd, length);
    let mut activation = vec![zero; length.div_ceil(S::f32s::LEN)];
    let last = activation.len() - 1;
    let mut total = 0.0;
    for prototype in 0..prototypes.count {
        let row = prototypes.row(index, prototype);
        for slot in 0..slots {
            activator.activate(index, slot, row, pooling, &mut activation);
            activation[last] = in_last.select(activation[last], zero);
            total += deviation(simd, &activation, length);
        }
    }
    total / (prototypes.count * slots) as f32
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
    // The mean is too small beside the deviation, even after pooling, for this subtraction to lose much.
    let mean = sum.reduce_sum() / length as f32;
    let variance = squares.reduce_sum() / length as f32 - mean * mean;
    variance.max(0.0).sqrt()
}

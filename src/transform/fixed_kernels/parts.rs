//! The dilations of each view, and how many biases each has.

use std::ops::Range;

use crate::Result;
use crate::arrays::{Arrays, unusable};
use crate::series::Batch;
use crate::transform::MAX_KERNELS;

const MAX_DILATIONS: usize = 32;

/// One dilation of one view.
pub(crate) struct Part {
    pub view: usize,
    pub dilation: usize,
    /// The distance from a kernel's first tap to its last.
    span: usize,
    /// The dilation's index within its view.
    pub rank: usize,
    /// Its rows in the table of biases.
    pub biases: Range<usize>,
}

impl Part {
    /// How far its kernels reach after their centres.
    #[inline(always)]
    pub(super) fn reach(&self) -> usize {
        self.span.div_ceil(2)
    }

    /// How far they reach before their centres, which is one less if the span is odd.
    #[inline(always)]
    pub(super) fn before(&self) -> usize {
        self.span / 2
    }

    /// Where in a series of `length` points the even-numbered kernels (half 0) or the others are centred.
    #[inline(always)]
    pub(crate) fn times(&self, half: usize, length: usize) -> Range<usize> {
        let overhangs = self.span >= length;
        // From one dilation to the next, the two halves take turns to be padded.
        let padded = (half + self.rank).is_multiple_of(2) || overhangs;
        if padded { 0..length } else { self.before()..length - self.reach() }
    }
}

/// The parts of a transform, in the order of their columns.
#[derive(Default)]
pub(crate) struct Parts(Vec<Part>);

impl Parts {
    /// The parts for series of `length` points, where a kernel of `taps` taps has `kernel_biases` biases in
    /// each view.
    pub(crate) fn new(taps: usize, views: usize, length: usize, kernel_biases: usize) -> Self {
        let mut parts = Self::default();
        for view in 0..views {
            for quota in quotas(taps, Batch::view_length(view, length), kernel_biases) {
                parts.push(taps, view, quota.dilation, quota.biases);
            }
        }
        parts
    }

    fn push(&mut self, taps: usize, view: usize, dilation: usize, biases: usize) {
        let first_row = self.bias_rows();
        let rank = match self.0.last() {
            Some(last) if last.view == view => last.rank + 1,
            _ => 0,
        };
        let span = (taps - 1) * dilation;
        self.0.push(Part { view, dilation, span, rank, biases: first_row..first_row + biases });
    }

    #[inline(always)]
    pub(crate) fn all(&self) -> &[Part] {
        &self.0
    }

    /// The rows in the table of biases.
    pub(super) fn bias_rows(&self) -> usize {
        self.0.last().map_or(0, |last| last.biases.end)
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        let views: Vec<_> = self.0.iter().map(|part| part.view as u32).collect();
        let dilations: Vec<_> = self.0.iter().map(|part| part.dilation as u32).collect();
        let bias_counts: Vec<_> = self.0.iter().map(|part| part.biases.len() as u32).collect();
        arrays.put("views", &[views.len()], &views);
        arrays.put("dilations", &[dilations.len()], &dilations);
        arrays.put("bias_counts", &[bias_counts.len()], &bias_counts);
    }

    pub(super) fn load(arrays: &Arrays, taps: usize, view_count: usize, length: usize) -> Result<Self> {
        let count = arrays.size("dilations", 0)?;
        let views = arrays.within("views", &[count], 0..view_count)?;
        let dilations = arrays.within("dilations", &[count], 1..length + 1)?;
        let bias_counts = arrays.within("bias_counts", &[count], 1..MAX_KERNELS)?;
        let mut parts = Self::default();
        for index in 0..count {
            parts.push(taps, views[index] as usize, dilations[index] as usize, bias_counts[index] as usize);
        }
        for part in parts.all() {
            if part.reach() > Batch::widest_reach(Batch::view_length(part.view, length)) {
                return Err(unusable("dilations"));
            }
        }
        Ok(parts)
    }
}

/// How many of a kernel's biases go to one dilation.
struct Quota {
    dilation: usize,
    biases: usize,
}

/// Deals a kernel's biases out to dilations that rise geometrically, to the widest that fits in `length`.
fn quotas(taps: usize, length: usize, kernel_biases: usize) -> Vec<Quota> {
    let steps = kernel_biases.min(MAX_DILATIONS);
    let last_step = (steps - 1).max(1) as f64;
    let widest = ((length - 1) as f64 / (taps - 1) as f64).max(1.0);
    let mut dilations = Vec::with_capacity(steps);
    for step in 0..steps {
        let exact = widest.powf(step as f64 / last_step);
        // A whole number must not be rounded down for the last bit of a power.
        dilations.push((exact + 1e-9) as usize);
    }

    let mut quotas = Vec::new();
    let mut left = kernel_biases;
    for equal in dilations.chunk_by(|a, b| a == b) {
        let biases = equal.len() * kernel_biases / steps;
        quotas.push(Quota { dilation: equal[0], biases });
        left -= biases;
    }
    for quota in &mut quotas[..left] {
        quota.biases += 1;
    }
    quotas
}

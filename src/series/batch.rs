//! Prepared series, laid out for convolution.

use std::sync::OnceLock;

use super::Layout;
use crate::Result;
use crate::allocate::zeroed;
use crate::simd::MAX_LANES;

/// Series of one shape, each channel between two margins of zeros that the kernels' reach fits in.
///
/// Its views are made on first use, and then serve every transform that reads the batch.
pub(crate) struct Batch {
    values: Vec<f32>,
    pub cases: usize,
    pub channels: usize,
    pub length: usize,
    pub margin: usize,
    difference: OnceLock<Box<Batch>>,
    wrapped: OnceLock<Box<Batch>>,
}

/// Values kept for each channel. The last vector of a series may overhang its margin.
fn stride(length: usize, margin: usize) -> usize {
    length + 2 * margin + MAX_LANES
}

impl Batch {
    pub(crate) fn zeros(cases: usize, channels: usize, length: usize, margin: usize) -> Result<Self> {
        let values = zeroed(cases * channels, stride(length, margin))?;
        Ok(Self::new(values, cases, channels, length, margin))
    }

    fn new(values: Vec<f32>, cases: usize, channels: usize, length: usize, margin: usize) -> Self {
        Self {
            values,
            cases,
            channels,
            length,
            margin,
            difference: OnceLock::new(),
            wrapped: OnceLock::new(),
        }
    }

    /// The furthest that a kernel fitted to this length may reach from its centre. It spans at most the
    /// series that it or its difference came from, unless its 11 taps alone are wider.
    pub(crate) fn widest_reach(length: usize) -> usize {
        length / 2 + 5
    }

    /// The most that one case of this layout takes.
    pub(crate) fn case_bytes(layout: Layout) -> f64 {
        let channel = stride(layout.length, Self::widest_reach(layout.length)) * size_of::<f32>();
        layout.channels as f64 * channel as f64
    }

    /// The size of what [`Self::padded`] gives.
    #[inline(always)]
    pub(crate) fn stride(&self) -> usize {
        stride(self.length, self.margin)
    }

    /// One channel with its margins; the series starts at `self.margin`.
    #[inline(always)]
    pub(crate) fn padded(&self, case: usize, channel: usize) -> &[f32] {
        let row = case * self.channels + channel;
        &self.values[row * self.stride()..][..self.stride()]
    }

    /// One channel.
    #[inline(always)]
    pub(crate) fn series(&self, case: usize, channel: usize) -> &[f32] {
        &self.padded(case, channel)[self.margin..][..self.length]
    }

    /// Every channel of every case in turn, without margins.
    pub(crate) fn series_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f32]> {
        let points = self.margin..self.margin + self.length;
        let stride = self.stride();
        self.values.chunks_exact_mut(stride).map(move |row| &mut row[points.clone()])
    }

    /// A batch whose channels, margins included, `fill` makes from this one's series.
    fn derive(&self, length: usize, fill: impl Fn(&[f32], &mut [f32])) -> Box<Self> {
        let stride = stride(length, self.margin);
        let mut values = vec![0.0; self.cases * self.channels * stride];
        for (row, out) in values.chunks_exact_mut(stride).enumerate() {
            fill(self.series(row / self.channels, row % self.channels), out);
        }
        Box::new(Self::new(values, self.cases, self.channels, length, self.margin))
    }

    /// The length of a [view](Self::view) of a series. The difference of one point is a single zero.
    pub(crate) fn view_length(view: usize, length: usize) -> usize {
        if view == 0 { length } else { (length - 1).max(1) }
    }

    /// The series themselves as view 0, and their first differences as view 1.
    pub(crate) fn view(&self, view: usize) -> &Self {
        if view == 0 {
            return self;
        }
        let write_difference = |series: &[f32], out: &mut [f32]| {
            let steps = series.iter().zip(&series[1..]);
            for (out, (from, to)) in out[self.margin..].iter_mut().zip(steps) {
                *out = to - from;
            }
        };
        self.difference.get_or_init(|| self.derive(Self::view_length(view, self.length), write_difference))
    }

    /// The same series with margins that continue them around a circle.
    pub(crate) fn wrapped(&self) -> &Self {
        let first_in_margin = self.length - self.margin % self.length;
        let write_wrapped = |series: &[f32], out: &mut [f32]| {
            let around = series.iter().cycle().skip(first_in_margin);
            for (out, &value) in out.iter_mut().zip(around) {
                *out = value;
            }
        };
        self.wrapped.get_or_init(|| self.derive(self.length, write_wrapped))
    }
}

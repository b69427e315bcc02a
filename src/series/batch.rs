//! Prepared series, laid out for convolution.

use std::sync::OnceLock;

use super::Layout;
use crate::Result;
use crate::allocate::zeroed;
use crate::simd::MAX_LANES;

/// Series of one shape, each channel between two margins of zeros that any kernel's reach fits in.
pub(crate) struct Batch {
    values: Vec<f32>,
    pub cases: usize,
    pub channels: usize,
    pub length: usize,
    pub margin: usize,
    difference: OnceLock<Box<Batch>>,
    wrapped: OnceLock<Box<Batch>>,
}

impl Batch {
    pub(crate) fn zeros(cases: usize, channels: usize, length: usize) -> Result<Self> {
        let values = zeroed(cases * channels, Self::stride(length))?;
        Ok(Self::from_values(values, cases, channels, length))
    }

    fn from_values(values: Vec<f32>, cases: usize, channels: usize, length: usize) -> Self {
        let (difference, wrapped) = Default::default();
        Self { values, cases, channels, length, margin: Self::reach(length), difference, wrapped }
    }

    /// The furthest that a kernel may reach from its centre. A fitted kernel spans at most the series that
    /// it or its difference came from, unless its 11 taps alone are wider.
    pub(crate) fn reach(length: usize) -> usize {
        length / 2 + 5
    }

    /// Values kept for each channel. The last vector of a series may overhang its margin.
    pub(crate) fn stride(length: usize) -> usize {
        length + 2 * Self::reach(length) + MAX_LANES
    }

    pub(crate) fn case_bytes(layout: Layout) -> f64 {
        layout.channels as f64 * (Self::stride(layout.length) * size_of::<f32>()) as f64
    }

    /// One channel with its margins; the series starts at `self.margin`.
    #[inline(always)]
    pub(crate) fn padded(&self, case: usize, channel: usize) -> &[f32] {
        let stride = Self::stride(self.length);
        &self.values[(case * self.channels + channel) * stride..][..stride]
    }

    #[inline(always)]
    pub(crate) fn series(&self, case: usize, channel: usize) -> &[f32] {
        &self.padded(case, channel)[self.margin..][..self.length]
    }

    /// Every channel of every case in turn, without margins.
    pub(crate) fn series_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f32]> {
        let (margin, length) = (self.margin, self.length);
        self.values.chunks_exact_mut(Self::stride(length)).map(move |row| &mut row[margin..][..length])
    }

    /// A batch whose channels, margins included, `fill` makes from this one's series.
    fn derive(&self, length: usize, fill: impl Fn(&[f32], &mut [f32])) -> Box<Self> {
        let mut values = vec![0.0; self.cases * self.channels * Self::stride(length)];
        for (row, out) in values.chunks_exact_mut(Self::stride(length)).enumerate() {
            fill(self.series(row / self.channels, row % self.channels), out);
        }
        Box::new(Self::from_values(values, self.cases, self.channels, length))
    }

    /// The length of a series' first difference. That of one point is a single zero.
    pub(crate) fn difference_length(length: usize) -> usize {
        (length - 1).max(1)
    }

    /// The series themselves as view 0, and their first differences as view 1.
    pub(crate) fn view(&self, view: usize) -> &Self {
        if view == 0 {
            return self;
        }
        let length = Self::difference_length(self.length);
        self.difference.get_or_init(|| {
            self.derive(length, |series, out| {
                let steps = series.iter().zip(&series[1..]);
                out[Self::reach(length)..]
                    .iter_mut()
                    .zip(steps)
                    .for_each(|(out, (from, to))| *out = to - from);
            })
        })
    }

    /// The same series with margins that continue them around a circle.
    pub(crate) fn wrapped(&self) -> &Self {
        let first = self.length - self.margin % self.length;
        self.wrapped.get_or_init(|| {
            self.derive(self.length, |series, out| {
                out.iter_mut().zip(series.iter().cycle().skip(first)).for_each(|(out, &value)| *out = value);
            })
        })
    }
}

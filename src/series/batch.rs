//! Prepared series, laid out for convolution.

use std::sync::OnceLock;

use super::Layout;
use super::hilbert::write_hilbert;
use crate::Result;
use crate::allocate::zeroed;
use crate::simd::MAX_LANES;

/// Series of one shape, each channel between two margins that the kernels' reach fits in.
///
/// Its views are made on first use, and then serve every transform that reads the batch.
pub(crate) struct Batch {
    values: Vec<f32>,
    pub cases: usize,
    pub channels: usize,
    pub length: usize,
    pub margin: usize,
    /// Whether the margins continue each series around a circle, and are not zeros.
    pub circular: bool,
    difference: OnceLock<Box<Batch>>,
    hilbert: OnceLock<Box<Batch>>,
    wrapped: OnceLock<Box<Batch>>,
}

/// Values kept for each channel. The last vector of a series may overhang its margin.
fn stride(length: usize, margin: usize) -> usize {
    length + 2 * margin + MAX_LANES
}

/// Continues the `length` points from `start` on around a circle, over all the rest of `row`.
#[inline(always)]
pub(crate) fn wrap<T: Copy>(row: &mut [T], start: usize, length: usize) {
    for point in (0..start).rev() {
        row[point] = row[point + length];
    }
    for point in start + length..row.len() {
        row[point] = row[point - length];
    }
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
            circular: false,
            difference: OnceLock::new(),
            hilbert: OnceLock::new(),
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

    /// Fills the margins so that they continue each series around a circle.
    pub(crate) fn make_circular(&mut self) {
        let stride = self.stride();
        for row in self.values.chunks_exact_mut(stride) {
            wrap(row, self.margin, self.length);
        }
        self.circular = true;
    }

    /// A batch whose series `fill` makes from this one's.
    fn derive(&self, length: usize, circular: bool, fill: impl Fn(&[f32], &mut [f32])) -> Box<Self> {
        let values = vec![0.0; self.cases * self.channels * stride(length, self.margin)];
        let mut derived = Self::new(values, self.cases, self.channels, length, self.margin);
        for (row, out) in derived.series_mut().enumerate() {
            fill(self.series(row / self.channels, row % self.channels), out);
        }
        if circular {
            derived.make_circular();
        }
        Box::new(derived)
    }

    /// The length of a [view](Self::view) of a series. The difference of one point is a single zero.
    pub(crate) fn view_length(view: usize, length: usize) -> usize {
        if view == 1 { (length - 1).max(1) } else { length }
    }

    /// The series themselves as view 0, their first differences as view 1, and their Hilbert transforms as
    /// view 2.
    pub(crate) fn view(&self, view: usize) -> &Self {
        match view {
            0 => self,
            1 => self.difference(),
            _ => self.hilbert.get_or_init(|| self.derive(self.length, self.circular, write_hilbert)),
        }
    }

    fn difference(&self) -> &Self {
        let write_difference = |series: &[f32], out: &mut [f32]| {
            let steps = series.iter().zip(&series[1..]);
            for (out, (from, to)) in out.iter_mut().zip(steps) {
                *out = to - from;
            }
        };
        self.difference
            .get_or_init(|| self.derive(Self::view_length(1, self.length), self.circular, write_difference))
    }

    /// The same series with margins that continue them around a circle.
    pub(crate) fn wrapped(&self) -> &Self {
        self.wrapped.get_or_init(|| self.derive(self.length, true, |series, out| out.copy_from_slice(series)))
    }
}

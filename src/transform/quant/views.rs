//! QUANT's four views of a series.

use std::sync::{Arc, OnceLock};

use fearless_simd::Simd;
use realfft::{RealFftPlanner, RealToComplex};

use crate::simd::interleave;

#[derive(Clone, Copy)]
pub(super) enum View {
    Series,
    SmoothedDifference,
    SecondDifference,
    Spectrum,
}

impl View {
    pub(super) const ALL: [Self; 4] =
        [Self::Series, Self::SmoothedDifference, Self::SecondDifference, Self::Spectrum];

    /// The points in this view of a series of `length` points.
    pub(super) fn length(self, length: usize) -> usize {
        match self {
            Self::Series => length,
            Self::SmoothedDifference => length - 1,
            Self::SecondDifference => length.saturating_sub(2),
            Self::Spectrum => length / 2 + 1,
        }
    }

    /// Sets `values` to this view of `series`, one in each lane.
    #[inline(always)]
    pub(super) fn write<S: Simd>(
        self,
        simd: S,
        series: &[&[f32]],
        fourier: &Fourier,
        values: &mut Vec<S::f32s>,
    ) {
        match self {
            Self::Series => interleave(simd, series, values),
            Self::SmoothedDifference => {
                interleave(simd, series, values);
                difference::<S>(values);
                smooth::<S>(values);
            }
            Self::SecondDifference => {
                interleave(simd, series, values);
                difference::<S>(values);
                difference::<S>(values);
            }
            Self::Spectrum => {
                let spectra = fourier.magnitudes(series);
                let spectra: Vec<_> = spectra.iter().map(Vec::as_slice).collect();
                interleave(simd, &spectra, values);
            }
        }
    }
}

/// Replaces `values` by their first difference, which is one shorter.
#[inline(always)]
fn difference<S: Simd>(values: &mut Vec<S::f32s>) {
    for time in 1..values.len() {
        values[time - 1] = values[time] - values[time - 1];
    }
    values.pop();
}

/// Replaces each value by the mean of the five around it. The first and last are repeated beyond the ends.
#[inline(always)]
fn smooth<S: Simd>(values: &mut [S::f32s]) {
    let last = values.len() - 1;
    let mut two_before = values[0];
    let mut one_before = values[0];
    for time in 0..values.len() {
        let current = values[time];
        let one_after = values[last.min(time + 1)];
        let two_after = values[last.min(time + 2)];
        values[time] = (two_before + one_before + current + one_after + two_after) / 5.0;
        two_before = one_before;
        one_before = current;
    }
}

/// The Fourier transform for series of one length. It is planned on first use, since counting a transform's
/// features does not need it.
#[derive(Default)]
pub(super) struct Fourier(OnceLock<Arc<dyn RealToComplex<f32>>>);

impl Fourier {
    /// The magnitudes of each series' spectrum.
    fn magnitudes(&self, series: &[&[f32]]) -> Vec<Vec<f32>> {
        let length = series[0].len();
        let plan = self.0.get_or_init(|| RealFftPlanner::new().plan_fft_forward(length));
        let mut input = plan.make_input_vec();
        let mut spectrum = plan.make_output_vec();
        let mut scratch = plan.make_scratch_vec();
        let mut magnitudes = Vec::with_capacity(series.len());
        for values in series {
            input.copy_from_slice(values);
            plan.process_with_scratch(&mut input, &mut spectrum, &mut scratch)
                .expect("the plan made the buffers");
            magnitudes.push(spectrum.iter().map(|value| value.norm_sqr().sqrt()).collect());
        }
        magnitudes
    }
}

//! QUANT (arXiv:2308.00928): quantiles of fixed intervals, in four views of each channel.
//!
//! Each lane holds one channel of one case. There is one part, whose columns are (channel, view, interval,
//! quantile).

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use realfft::{RealFftPlanner, RealToComplex};
use serde::{Deserialize, Serialize};

use super::quantile::{locate, sort};
use super::{Examples, Fitted, Job, Method, Settings};
use crate::arrays::Arrays;
use crate::parallel::ranges;
use crate::series::Layout;
use crate::simd::interleave;
use crate::{Context, Result};

const DEPTH: u32 = 6;

/// The QUANT transform, which has no settings. It gives about nine features for each point of a series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quant {}

#[derive(Clone, Copy, PartialEq)]
enum View {
    Series,
    SmoothedDifference,
    SecondDifference,
    Spectrum,
}

fn intervals(length: usize) -> Vec<Range<usize>> {
    let mut intervals = Vec::new();
    for level in 0..DEPTH.min(length.ilog2() + 1) {
        let count = 1 << level;
        let cuts: Vec<_> = (0..count).map(|i| i * length / count..(i + 1) * length / count).collect();
        intervals.extend(cuts.iter().cloned());
        // The lower median width exceeds 1 when fewer than half of the intervals are single points.
        if level > 0 && 2 * cuts.iter().filter(|cut| cut.len() == 1).count() < count {
            let shift = length.div_ceil(2 * count);
            intervals.extend(cuts[..count - 1].iter().map(|cut| cut.start + shift..cut.end + shift));
        }
    }
    intervals
}

fn quantile_count(interval: &Range<usize>) -> usize {
    1 + (interval.len() - 1) / 4
}

impl Settings for Quant {
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn features(&self, layout: Layout, _: usize) -> usize {
        FittedQuant::new(layout).parts().iter().sum()
    }

    fn task_vectors(&self, _: Layout, _: usize) -> usize {
        20
    }

    fn shrunk(&self, _: f64) -> Method {
        Self {}.into()
    }

    fn fit(&self, examples: &Examples, _: &Context) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(FittedQuant::new(examples.series.layout())))
    }

    fn load(&self, _: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(FittedQuant::new(layout)))
    }
}

struct FittedQuant {
    channels: usize,
    views: Vec<(View, Vec<Range<usize>>)>,
    fourier: OnceLock<Arc<dyn RealToComplex<f32>>>,
}

impl FittedQuant {
    fn new(Layout { channels, length, .. }: Layout) -> Self {
        let lengths = [
            (View::Series, length),
            (View::SmoothedDifference, length - 1),
            (View::SecondDifference, length.saturating_sub(2)),
            (View::Spectrum, length / 2 + 1),
        ];
        let views =
            lengths.into_iter().filter(|view| view.1 > 0).map(|view| (view.0, intervals(view.1))).collect();
        Self { channels, views, fourier: OnceLock::new() }
    }

    fn magnitudes(&self, series: &[&[f32]]) -> Vec<Vec<f32>> {
        let fourier = self.fourier.get_or_init(|| RealFftPlanner::new().plan_fft_forward(series[0].len()));
        let (mut input, mut spectrum, mut scratch) =
            (fourier.make_input_vec(), fourier.make_output_vec(), fourier.make_scratch_vec());
        let magnitudes = |series: &&[f32]| {
            input.copy_from_slice(series);
            fourier
                .process_with_scratch(&mut input, &mut spectrum, &mut scratch)
                .expect("the plan made the buffers");
            spectrum.iter().map(|value| value.norm_sqr().sqrt()).collect()
        };
        series.iter().map(magnitudes).collect()
    }

    /// Sets `values` to a view of `series`, one in each lane.
    #[inline(always)]
    fn view<S: Simd>(&self, simd: S, view: View, series: &[&[f32]], values: &mut Vec<S::f32s>) {
        let spectra = if view == View::Spectrum { self.magnitudes(series) } else { Vec::new() };
        let spectra: Vec<_> = spectra.iter().map(Vec::as_slice).collect();
        interleave(simd, if view == View::Spectrum { &spectra } else { series }, values);
        for _ in
            0..usize::from(view == View::SmoothedDifference) + 2 * usize::from(view == View::SecondDifference)
        {
            for time in 1..values.len() {
                values[time - 1] = values[time] - values[time - 1];
            }
            values.pop();
        }
        if view == View::SmoothedDifference {
            let (mut before, last) = ([values[0]; 2], values.len() - 1);
            for time in 0..=last {
                let sum = before[0]
                    + before[1]
                    + values[time]
                    + values[last.min(time + 1)]
                    + values[last.min(time + 2)];
                before = [before[1], std::mem::replace(&mut values[time], sum / 5.0)];
            }
        }
    }

    /// Appends the quantiles of one interval's `values`, which it sorts.
    #[inline(always)]
    fn summarise<S: Simd>(simd: S, values: &mut [S::f32s], count: usize, out: &mut Vec<S::f32s>) {
        let mut sum = S::f32s::splat(simd, 0.0);
        for &value in &*values {
            sum += value;
        }
        sort::<S>(values);
        let mean = sum / values.len() as f32;
        for i in 0..count {
            let (below, above, share) =
                locate(if count == 1 { 0.5 } else { i as f64 / (count - 1) as f64 }, values.len());
            let quantile = (values[above] - values[below]).mul_add(share, values[below]);
            out.push(if i % 2 == 1 { quantile - mean } else { quantile });
        }
    }

    #[inline(always)]
    fn features<S: Simd>(&self, simd: S, mut job: Job) {
        let (channels, batch) = (self.channels, job.batch);
        let (mut values, mut sorted, mut quantiles) = (Vec::new(), Vec::new(), Vec::new());
        for rows in ranges(job.cases.len() * channels, S::f32s::LEN) {
            let places: Vec<_> = rows.map(|row| (job.cases.start + row / channels, row % channels)).collect();
            let series: Vec<_> = places.iter().map(|place| batch.series(place.0, place.1)).collect();
            quantiles.clear();
            for (view, intervals) in &self.views {
                self.view(simd, *view, &series, &mut values);
                for interval in intervals {
                    sorted.clear();
                    sorted.extend_from_slice(&values[interval.clone()]);
                    Self::summarise(simd, &mut sorted, quantile_count(interval), &mut quantiles);
                }
            }
            // A block at a time, so that it stays in cache for all its lanes.
            for block in ranges(quantiles.len(), 256) {
                for (lane, &(case, channel)) in places.iter().enumerate() {
                    let out = &mut job.row(case)[channel * quantiles.len()..][block.clone()];
                    out.iter_mut()
                        .zip(&quantiles[block.clone()])
                        .for_each(|(out, quantile)| *out = quantile[lane]);
                }
            }
        }
    }
}

impl Fitted for FittedQuant {
    fn parts(&self) -> Vec<usize> {
        let width: usize = self.views.iter().flat_map(|view| &view.1).map(quantile_count).sum();
        vec![width.saturating_mul(self.channels)]
    }

    fn cost(&self, layout: Layout) -> f64 {
        40.0 * (layout.channels * layout.length) as f64
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.features(simd, job));
    }

    fn save(&self, _: &mut Arrays) {}
}

//! QUANT (arXiv:2308.00928): quantiles of fixed intervals, in four views of each channel.
//!
//! There is one part, whose columns are (channel, view, interval, quantile). This file chooses the intervals,
//! `views.rs` makes the views, and `run.rs` computes the features.

mod run;
mod views;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use self::views::{Fourier, View};
use super::{Examples, Fitted, Job, Method, Settings};
use crate::arrays::Arrays;
use crate::series::Layout;
use crate::{Context, Result};

/// A view is cut into 1, 2, 4, ... intervals, in at most this many ways.
const MAX_DEPTH: u32 = 6;
/// An interval has one quantile for this many points.
const POINTS_PER_QUANTILE: usize = 4;

/// The QUANT transform, which has no settings. It gives about nine features for each point of a series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quant {}

impl Settings for Quant {
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn features(&self, layout: Layout, _cases: usize) -> usize {
        FittedQuant::new(layout).width()
    }

    fn task_vectors(&self, _layout: Layout, _cases: usize) -> usize {
        20
    }

    fn shrunk(&self, _fraction: f64) -> Method {
        Self {}.into()
    }

    fn fit(&self, examples: &Examples, _context: &Context) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(FittedQuant::new(examples.series.layout())))
    }

    fn load(&self, _arrays: &Arrays, layout: Layout) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(FittedQuant::new(layout)))
    }
}

/// The intervals of a view of `length` points: at each depth those that tile it, and then those that straddle
/// their borders.
fn intervals(length: usize) -> Vec<Range<usize>> {
    let mut intervals = Vec::new();
    for depth in 0..MAX_DEPTH.min(length.ilog2() + 1) {
        let count = 1 << depth;
        let border = |index: usize| index * length / count;
        let cuts: Vec<_> = (0..count).map(|index| border(index)..border(index + 1)).collect();
        intervals.extend_from_slice(&cuts);

        // The lower median width exceeds 1 when fewer than half of the intervals are single points.
        let single_points = cuts.iter().filter(|cut| cut.len() == 1).count();
        if depth > 0 && 2 * single_points < count {
            let shift = length.div_ceil(2 * count);
            for cut in &cuts[..count - 1] {
                intervals.push(cut.start + shift..cut.end + shift);
            }
        }
    }
    intervals
}

fn quantile_count(points: usize) -> usize {
    points.div_ceil(POINTS_PER_QUANTILE)
}

struct CutView {
    view: View,
    intervals: Vec<Range<usize>>,
}

struct FittedQuant {
    channels: usize,
    /// The views that have any points.
    views: Vec<CutView>,
    fourier: Fourier,
}

impl FittedQuant {
    fn new(layout: Layout) -> Self {
        let mut views = Vec::new();
        for view in View::ALL {
            let length = view.length(layout.length);
            if length > 0 {
                views.push(CutView { view, intervals: intervals(length) });
            }
        }
        Self { channels: layout.channels, views, fourier: Fourier::default() }
    }

    /// The number of features.
    fn width(&self) -> usize {
        let intervals = self.views.iter().flat_map(|view| &view.intervals);
        let channel_width: usize = intervals.map(|interval| quantile_count(interval.len())).sum();
        channel_width.saturating_mul(self.channels)
    }
}

impl Fitted for FittedQuant {
    fn parts(&self) -> Vec<usize> {
        vec![self.width()]
    }

    fn cost(&self, layout: Layout) -> f64 {
        40.0 * (layout.channels * layout.length) as f64
    }

    fn run(&self, level: Level, job: Job) {
        dispatch!(level, simd => self.write_features(simd, job));
    }

    /// Everything follows from the layout, so there is nothing to save.
    fn save(&self, _arrays: &mut Arrays) {}
}

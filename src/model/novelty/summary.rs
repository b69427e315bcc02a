//! The plain measures of a series that another unit, another rate, a dead sensor or a fill value would change.

use fearless_simd::Level;
use ndarray::{ArrayViewMut2, Axis};

use crate::arrays::Arrays;
use crate::series::Prepared;
use crate::transform::{Fitted, Job};
use crate::{Context, Layout, Result};

/// For each channel: its deviation, its peak, and the size of its steps and of its bends, both as they are
/// and beside the deviation.
const MEASURES: usize = 6;
/// Deviations below this many of the training set's all count as none.
const FLOOR: f32 = 1e-3;
/// Cases whose overshoots one task finds.
const TASK_CASES: usize = 64;

/// A transform whose features are the logarithms of each channel's measures, and then of the length. A last
/// column is for [`write_overshoots`].
#[derive(Clone, Copy)]
pub(in crate::model) struct Summary {
    pub channels: usize,
}

impl Summary {
    pub(in crate::model) fn width(self) -> usize {
        MEASURES * self.channels + 2
    }
}

/// Joins `measure` of each pair of `a` and `b`, in eight independent chains so that it is vectorised.
fn fold_pairs(
    a: &[f32],
    b: &[f32],
    measure: impl Fn(f32, f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let (a_blocks, a_rest) = a.as_chunks::<8>();
    let (b_blocks, b_rest) = b.as_chunks::<8>();
    let mut chains = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        chains = std::array::from_fn(|chain| join(chains[chain], measure(a[chain], b[chain])));
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| measure(a, b));
    chains.into_iter().chain(rest).fold(0.0, join)
}

/// `steps` is a buffer.
fn measures(series: &[f32], steps: &mut Vec<f32>) -> [f32; MEASURES] {
    let count = series.len() as f32;
    let add = |a, b| a + b;
    let mean = fold_pairs(series, series, |value, _| value, add) / count;
    let root_mean = |squares: f32| (squares / count).sqrt() + FLOOR;
    let deviation = root_mean(fold_pairs(series, series, |value, _| (value - mean).powi(2), add));
    let peak = fold_pairs(series, series, |value, _| value.abs(), |a, b| if a > b { a } else { b });

    steps.clear();
    steps.extend(series.iter().zip(&series[1..]).map(|(from, to)| to - from));
    let step = root_mean(fold_pairs(steps, steps, |step, _| step * step, add));
    let later_steps = steps.get(1..).unwrap_or(&[]);
    let bend =
        root_mean(fold_pairs(&steps[..later_steps.len()], later_steps, |from, to| (to - from).powi(2), add));

    // A low peak shows in the deviation already.
    let [deviation, peak, step, bend] = [deviation, peak.max(1.0), step, bend].map(f32::ln);
    [deviation, peak, step, bend, step - deviation, bend - deviation]
}

impl Fitted for Summary {
    fn parts(&self) -> Vec<usize> {
        vec![self.width()]
    }

    fn cost(&self, layout: Layout) -> f64 {
        (layout.channels * (layout.length + 30)) as f64
    }

    fn takes_any_length(&self) -> bool {
        true
    }

    fn run(&self, _level: Level, mut job: Job) {
        let batch = job.batch;
        let mut steps = Vec::new();
        for case in job.cases.clone() {
            let (of_channels, of_case) = job.row(case).as_chunks_mut();
            for (channel, out) in of_channels.iter_mut().enumerate() {
                *out = measures(batch.series(case, channel), &mut steps);
            }
            of_case.copy_from_slice(&[(batch.length as f32).ln(), 0.0]);
        }
    }

    fn save(&self, _arrays: &mut Arrays) {}
}

/// Adds how far each case from `first` on had to be clipped, which the prepared series no longer show.
pub(in crate::model) fn write_overshoots(
    mut summaries: ArrayViewMut2<f32>,
    series: Prepared,
    first: usize,
    context: &Context,
) -> Result<()> {
    let (cases, width) = summaries.dim();
    let cost = (cases * series.layout().channels * series.layout().length) as f64;
    let mut overshoots = summaries.column_mut(width - 1);
    let tasks =
        overshoots.axis_chunks_iter_mut(Axis(0), TASK_CASES).zip((first..first + cases).step_by(TASK_CASES));
    context.run(cost, tasks, |(overshoots, first)| {
        let mut values = Vec::new();
        for (out, case) in overshoots.into_iter().zip(first..) {
            let overshoot = series.preparation.overshoot(series.source, case, &mut values)?;
            *out = overshoot.min(f64::MAX).ln_1p() as f32;
        }
        Ok(())
    })
}

//! The cheapest path between two of the user's own series.

use fearless_simd::{Simd, dispatch, prelude::*};
use ndarray::ArrayView2;

use super::pairwise::Job;
use super::scale::WeightScale;
use super::trace::Trace;
use super::{Channels, Goal, Measure, Metric, Pairs, Walker, Window};
use crate::error::{bad_parameter, ensure};
use crate::parallel::Watch;
use crate::{Context, Result};

/// The most cells in a band, each of which takes a byte.
const MOST_CELLS: f64 = 4e9;
/// Roughly the nanoseconds that a cell takes.
const CELL_COST: f64 = 4.0;

/// How two series are best laid against each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    /// A path for each channel, or one if they are dependent. It lists the steps `[i, j]` of x and y, from 0.
    pub paths: Vec<Vec<[usize; 2]>>,
    /// The distance.
    pub cost: f64,
}

/// The cheapest path between two (channels, length) series. It takes a byte for each cell of the band.
///
/// ```
/// use sprocket_ts::{Context, Metric, Window, alignment, ndarray::array};
///
/// let x = array![[1.0, 2.0, 2.0, 5.0]];
/// let y = array![[1.0, 2.0, 4.0]];
/// let found = alignment(x.view(), y.view(), Metric::Dtw, Window::Full, &Context::default())?;
/// assert_eq!(found.paths, [[[0, 0], [1, 1], [2, 1], [3, 2]]]);
/// assert_eq!(found.cost, 1.0);
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
///
/// # Errors
///
/// Where [`pairwise_distances`](super::pairwise_distances) fails, for the Euclidean distance, and for a band of over 4e9 cells.
pub fn alignment(
    x: ArrayView2<f64>,
    y: ArrayView2<f64>,
    measure: impl Into<Measure>,
    window: Window,
    context: &Context,
) -> Result<Alignment> {
    let measure = measure.into();
    if measure.metric == Metric::Euclidean {
        return Err(bad_parameter("metric", "must be elastic, since the Euclidean distance aligns nothing"));
    }
    window.check()?;
    let cells = window.cells(x.ncols(), y.ncols());
    ensure!(
        cells <= MOST_CELLS,
        "the band has {cells:.1e} cells, of at most {MOST_CELLS:e}; narrow the window"
    );
    let x_views = [x.view()];
    let y_views = [y.view()];
    let job = Job::new(&x_views, Some(&y_views), measure, window, context)?;

    let mut ways = vec![(Vec::new(), 0.0); measure.paths(job.channels)];
    let level = context.level();
    let work = CELL_COST * cells * ways.len() as f64;
    context.run_watched(work, ways.iter_mut().enumerate(), |(channel, way), watch| {
        *way = dispatch!(level, simd => path_and_cost(simd, &job, channel, watch))?;
        Ok(())
    })?;
    let (paths, costs): (Vec<_>, Vec<f64>) = ways.into_iter().unzip();

    let mut cost: f64 = costs.iter().sum();
    let is_rescaled =
        matches!(measure.metric, Metric::Wdtw { g } if WeightScale::is_needed(g, job.longest()));
    if is_rescaled || !cost.is_finite() {
        // The matrix restores the scale, or says what went out of range.
        cost = job.matrix(context)?[(0, 0)];
    }
    Ok(Alignment { paths, cost })
}

#[inline(always)]
fn path_and_cost<S: Simd>(
    simd: S,
    job: &Job<f64>,
    channel: usize,
    watch: Watch,
) -> Result<(Vec<[usize; 2]>, f64)> {
    let x = job.x.sorted[0].channel(channel);
    let y = job.y().sorted[0].channel(channel);
    let mut walker = Walker::<S, f64>::new(simd, job.measure.metric, job.window).rescaled();
    if job.measure.channels == Channels::Dependent {
        walker.followers().set_x(&job.x.sorted[0]);
        walker.followers().set_y(&job.y().sorted);
    }
    let in_lanes = |series: &[f64]| -> Vec<S::f64s> {
        series.iter().map(|&point| S::f64s::splat(simd, point)).collect()
    };
    let pairs = Pairs { x: &in_lanes(x), y: &in_lanes(y), lengths: &[y.len()] };
    let mut trace = Trace::new(x.to_vec(), y.to_vec(), job.window);
    let cost = walker.walk(pairs, Goal::Path(&mut trace), watch)?[0];
    // Where costs overflow, the way back may leave the band.
    let path = if cost.is_finite() { trace.path() } else { Vec::new() };
    Ok((path, cost))
}

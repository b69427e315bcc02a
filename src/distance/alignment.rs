//! The cheapest path between two of the user's own series.

use std::slice;

use fearless_simd::{Simd, dispatch, prelude::*};
use ndarray::ArrayView2;

use super::cases::{Case, Cases, Shape};
use super::trace::Trace;
use super::{Channels, Goal, Measure, Metric, Pairs, Walker, Window, pairwise_distances};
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
/// Where [`pairwise_distances`] fails, for the Euclidean distance, and for a band of over 4e9 cells.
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
    let cost = pairwise_distances(&x_views, Some(&y_views), measure, window, context)?[(0, 0)];

    let shape = Shape { channels: x.nrows(), length: x.ncols() };
    let x_cases = Cases::gather("x", &x_views, shape)?;
    let y_cases = Cases::gather("y", &y_views, shape)?;
    let pair = Pair { x: &x_cases.sorted[0], y: &y_cases.sorted[0], measure, window };
    let mut paths = vec![Vec::new(); measure.paths(shape.channels)];
    let level = context.level();
    let work = CELL_COST * cells * paths.len() as f64;
    context.run_watched(work, paths.iter_mut().enumerate(), |(channel, path), watch| {
        *path = dispatch!(level, simd => pair.path(simd, channel, watch))?;
        Ok(())
    })?;
    Ok(Alignment { paths, cost })
}

struct Pair<'a> {
    x: &'a Case<'a, f64>,
    y: &'a Case<'a, f64>,
    measure: Measure,
    window: Window,
}

impl Pair<'_> {
    #[inline(always)]
    fn path<S: Simd>(&self, simd: S, channel: usize, watch: Watch) -> Result<Vec<[usize; 2]>> {
        let x = self.x.channel(channel);
        let y = self.y.channel(channel);
        let mut walker = Walker::<S, f64>::new(simd, self.measure.metric, self.window).rescaled();
        if self.measure.channels == Channels::Dependent {
            walker.followers().set_x(self.x);
            walker.followers().set_y(slice::from_ref(self.y));
        }
        let mut trace = Trace::new(x.to_vec(), y.to_vec(), self.window);
        let in_lanes = |series: &[f64]| -> Vec<S::f64s> {
            series.iter().map(|&point| S::f64s::splat(simd, point)).collect()
        };
        let pairs = Pairs { x: &in_lanes(x), y: &in_lanes(y), lengths: &[y.len()] };
        walker.walk(pairs, Goal::Path(&mut trace), watch)?;
        Ok(trace.path())
    }
}

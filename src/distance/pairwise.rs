//! A matrix of distances between the user's own series, cut into tiles for the threads.

use std::any::type_name;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::cases::{Case, Cases, Shape};
use super::tile::Tile;
use super::{Measure, Metric, Window};
use crate::allocate::zeros;
use crate::error::{Message, Remedy, ensure};
use crate::parallel::ranges;
use crate::simd::{Float, MAX_LANES};
use crate::{Context, Result};

/// Nanoseconds of work in one task.
const TASK_COST: f64 = 5e6;
const MOST_TILE_ROWS: usize = 1024;
/// The most blocks of [`MAX_LANES`] columns in a tile.
const MOST_TILE_BLOCKS: usize = 16;

/// The distance from each (channels, length) series of `x` to each of `y`. Lengths may differ.
///
/// Without `y`, each pair within `x` is computed once. Working memory is linear in the length.
///
/// ```
/// use sprocket_ts::{Context, Metric, Window, ndarray::array, pairwise_distances};
///
/// let x = array![[[0.0_f32, 1.0, 2.0]], [[0.0, 0.0, 1.0]]];
/// let cases: Vec<_> = x.outer_iter().collect();
/// let matrix = pairwise_distances(&cases, None, Metric::Dtw, Window::Steps(1), &Context::default())?;
/// assert_eq!(matrix, array![[0.0, 1.0], [1.0, 0.0]]);
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
///
/// # Errors
///
/// If a case is empty, has NaN or infinity, or differs from the others in its channels; if a parameter is out
/// of range; or if a distance is too large for `T`. WDTW's weights shrink exponentially with the length, and
/// it is also an error if they make a distance that is not 0 round to 0.
///
/// An elastic distance also refuses series that are all several channels of one point, since those are
/// (length, 1) series the wrong way round. The Euclidean distance is the same either way.
pub fn pairwise_distances<T: Float>(
    x: &[ArrayView2<T>],
    y: Option<&[ArrayView2<T>]>,
    measure: impl Into<Measure>,
    window: Window,
    context: &Context,
) -> Result<Array2<T>> {
    Job::new(x, y, measure.into(), window, context)?.matrix(context)
}

/// One matrix to compute, of series and settings that have been checked.
pub(super) struct Job<'a, T: Float> {
    pub measure: Measure,
    pub window: Window,
    pub channels: usize,
    /// A distance above the ceiling of its case here is given only as some larger number.
    pub x: Cases<'a, T>,
    /// Without them, x is compared with itself, and one triangle is enough.
    others: Option<Cases<'a, T>>,
}

/// The cases of one tile, by their places in order of length.
struct Task {
    rows: Range<usize>,
    columns: Range<usize>,
}

impl<'a, T: Float> Job<'a, T> {
    pub(super) fn new(
        x: &'a [ArrayView2<T>],
        y: Option<&'a [ArrayView2<T>]>,
        measure: Measure,
        window: Window,
        context: &Context,
    ) -> Result<Self> {
        measure.check()?;
        window.check()?;
        let (channels, length) = x.first().map_or((0, 0), |case| case.dim());
        let first = Shape { channels, length };
        let x = Cases::gather("x", x, first)?;
        let others = y.map(|y| Cases::gather("y", y, first)).transpose()?;
        let job = Self { measure, window, channels, x, others };

        // A minimum can hide NaN. A sum of squares shows it in the result, so it needs no look beforehand.
        if measure.metric == Metric::Euclidean {
            job.check_equal_lengths()?;
        } else {
            job.check_orientation()?;
            job.check_finite(context)?;
        }
        Ok(job)
    }

    pub(super) fn matrix(&self, context: &Context) -> Result<Array2<T>> {
        let mut matrix = zeros(self.x.sorted.len(), self.y().sorted.len())?;
        let is_finite = self.fill(matrix.view_mut(), context)?;
        if !is_finite && self.x.sorted[0].ceiling.is_none() {
            self.check_finite(context)?;
            let problem = format!("a distance overflows {}; rescale the series", type_name::<T>());
            return Err(Message::new(problem).into());
        }
        if self.others.is_none() {
            mirror(&self.x.sorted, &mut matrix);
        }
        Ok(matrix)
    }

    pub(super) fn y(&self) -> &Cases<'a, T> {
        self.others.as_ref().unwrap_or(&self.x)
    }

    pub(super) fn shortest(&self) -> usize {
        self.x.shortest().min(self.y().shortest())
    }

    pub(super) fn longest(&self) -> usize {
        self.x.longest().max(self.y().longest())
    }

    fn check_equal_lengths(&self) -> Result<()> {
        let shortest = self.shortest();
        let longest = self.longest();
        ensure!(
            shortest == longest,
            "the Euclidean distance needs equal lengths, but they run from {shortest} to {longest}; use an \
             elastic distance"
        );
        Ok(())
    }

    /// One point is a series like any other, but only if some series is longer is there anything to align.
    fn check_orientation(&self) -> Result<()> {
        let longest = Shape { channels: self.channels, length: self.longest() };
        if longest.is_column() {
            let problem = format!("the series have {} channels of length 1", self.channels);
            return Err(Message::new(problem).remedy(Remedy::Transpose).into());
        }
        Ok(())
    }

    fn check_finite(&self, context: &Context) -> Result<()> {
        self.x.check_finite(context.level())?;
        if let Some(others) = &self.others {
            others.check_finite(context.level())?;
        }
        Ok(())
    }

    /// Roughly the nanoseconds that the longest pair takes.
    fn pair_cost(&self) -> f64 {
        let longest = self.longest();
        if self.measure.metric == Metric::Euclidean {
            0.05 * (self.channels * longest) as f64 + 3.0
        } else {
            0.1 * self.channels as f64 * self.window.cells(longest, longest)
        }
    }

    /// Tiles of about [`TASK_COST`] that cover the matrix, or the triangle of a symmetric one.
    fn tasks(&self, row_count: usize, column_count: usize) -> impl Iterator<Item = Task> + Send {
        let symmetric = self.others.is_none();
        let block_cost = self.pair_cost() * MAX_LANES as f64;
        let tile_rows = ((TASK_COST / block_cost) as usize).clamp(1, MOST_TILE_ROWS);
        // With too few rows to fill a task, a tile is wider instead.
        let tile_blocks = if symmetric { 1 } else { (tile_rows / row_count).clamp(1, MOST_TILE_BLOCKS) };
        ranges(column_count, tile_blocks * MAX_LANES).flat_map(move |columns| {
            let rows_needed = if symmetric { columns.end } else { row_count };
            ranges(rows_needed, tile_rows).map(move |rows| Task { rows, columns: columns.clone() })
        })
    }

    /// Computes the tiles into `matrix`, and says whether every distance is finite.
    fn fill(&self, mut matrix: ArrayViewMut2<T>, context: &Context) -> Result<bool> {
        let mut rows = &self.x.sorted[..];
        let mut columns = &self.y().sorted[..];
        // The larger set fills the lanes, so that one query runs as fast as many.
        if rows.len() > columns.len() {
            std::mem::swap(&mut rows, &mut columns);
            matrix.swap_axes(0, 1);
        }
        let matrix = Mutex::new(matrix);
        let is_finite = AtomicBool::new(true);
        let level = context.level();
        let cost = self.pair_cost() * (rows.len() * columns.len()) as f64;
        context.run_watched(cost, self.tasks(rows.len(), columns.len()), |task, watch| {
            let mut tile = Tile::new(self.measure, self.window, &rows[task.rows], &columns[task.columns]);
            dispatch!(level, simd => tile.fill(simd, watch))?;
            let tile_is_finite = dispatch!(level, _ => tile.is_finite());
            is_finite.fetch_and(tile_is_finite, Ordering::Relaxed);
            tile.restore_scale(level, watch)?;
            tile.store(&mut matrix.lock().expect("no task panicked"));
            Ok(())
        })?;
        Ok(is_finite.into_inner())
    }
}

/// Completes a symmetric matrix, whose tiles cover one triangle in the order of `cases`.
fn mirror<T: Float>(cases: &[Case<T>], matrix: &mut Array2<T>) {
    for (place, later) in cases.iter().enumerate() {
        for earlier in &cases[..place] {
            matrix[(later.number, earlier.number)] = matrix[(earlier.number, later.number)];
        }
    }
}

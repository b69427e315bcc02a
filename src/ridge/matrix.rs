//! The few matrix operations that the head is built from. Each runs on one thread; the callers cut their
//! work into fixed tiles, so results do not depend on the number of threads.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use ndarray::{Array2, ArrayView2};

use crate::{Context, Result};

pub(super) use faer::linalg::matmul::triangular::BlockStructure::{
    Rectangular, StrictTriangularUpper, TriangularLower,
};

/// Nanoseconds for a multiply-add, roughly.
pub(super) const MULTIPLY_ADD: f64 = 0.03;

/// `out += scale * a * b`.
pub(super) fn add_product(out: MatMut<f64>, scale: f64, a: MatRef<f64>, b: MatRef<f64>) {
    faer::linalg::matmul::matmul(out, Accum::Add, a, b, scale, Par::Seq);
}

/// `out = a * b`.
pub(super) fn set_product(out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
    faer::linalg::matmul::matmul(out, Accum::Replace, a, b, 1.0, Par::Seq);
}

/// `a * b`.
pub(super) fn product(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    set_product(out.as_mut(), a, b);
    out
}

/// `out += scale * a * b`, writing only the given `part` of `out`.
pub(super) fn add_product_to_part<T: faer::traits::ComplexField>(
    out: MatMut<T>,
    part: BlockStructure,
    scale: T,
    a: MatRef<T>,
    b: MatRef<T>,
) {
    triangular::matmul(out, part, Accum::Add, a, Rectangular, b, Rectangular, scale, Par::Seq);
}

/// `out += a * b`, taking `a` to be zero outside the given `part`.
pub(super) fn add_product_of_part(out: MatMut<f64>, a: MatRef<f64>, part: BlockStructure, b: MatRef<f64>) {
    triangular::matmul(out, Rectangular, Accum::Add, a, part, b, Rectangular, 1.0, Par::Seq);
}

/// A tile of a lower triangle.
pub(super) struct Tile<'a> {
    pub first_row: usize,
    pub first_column: usize,
    pub entries: MatMut<'a, f64>,
}

impl Tile<'_> {
    fn is_on_diagonal(&self) -> bool {
        self.first_row == self.first_column
    }

    /// Which of the entries belong to the triangle.
    pub(super) fn part(&self) -> BlockStructure {
        if self.is_on_diagonal() { TriangularLower } else { Rectangular }
    }
}

/// The lower triangle of a square matrix, in tiles whose side is about `rough_side`.
pub(super) fn lower_tiles(matrix: MatMut<f64>, rough_side: usize) -> Vec<Tile> {
    let order = matrix.nrows();
    let tiles_across = order.div_ceil(rough_side);
    let side = order.div_ceil(tiles_across).next_multiple_of(16);

    let mut tiles = Vec::new();
    let mut rest = matrix;
    for first_column in (0..order).step_by(side) {
        let (columns, later_columns) = rest.split_at_col_mut(side.min(order - first_column));
        rest = later_columns;
        let from_diagonal = columns.subrows_mut(first_column, order - first_column);
        for strip in row_strips(from_diagonal, side) {
            let first_row = first_column + strip.first_row;
            tiles.push(Tile { first_row, first_column, entries: strip.entries });
        }
    }
    // Diagonal tiles are half the work, so they go last to even out the threads.
    tiles.sort_by_key(Tile::is_on_diagonal);
    tiles
}

/// Writes zeros to the lower triangle of a new matrix, before anything is added to it.
///
/// A new page that is read first is the system's shared page of zeros. Writing to it then interrupts every
/// thread of the process, to make them forget that page.
pub(super) fn claim_lower(matrix: MatMut<f64>, context: &Context) -> Result<()> {
    const COLUMNS_IN_TASK: usize = 256;
    let cost = (matrix.nrows() * matrix.ncols()) as f64;
    context.run(cost, row_strips(matrix.transpose_mut(), COLUMNS_IN_TASK), |strip| {
        for (index, column) in (strip.first_row..).zip(strip.entries.transpose_mut().col_iter_mut()) {
            let (_, mut from_diagonal) = column.split_at_row_mut(index);
            from_diagonal.fill(0.0);
        }
        Ok(())
    })
}

/// Some consecutive rows of a matrix.
pub(super) struct Strip<'a> {
    pub first_row: usize,
    pub entries: MatMut<'a, f64>,
}

/// `matrix` in strips of `height` rows.
pub(super) fn row_strips(matrix: MatMut<f64>, height: usize) -> Vec<Strip> {
    let rows = matrix.nrows();
    let mut strips = Vec::new();
    let mut rest = matrix;
    for first_row in (0..rows).step_by(height) {
        let (entries, later_rows) = rest.split_at_row_mut(height.min(rows - first_row));
        rest = later_rows;
        strips.push(Strip { first_row, entries });
    }
    strips
}

/// A copy of a matrix, in standard layout.
pub(super) fn to_array(matrix: MatRef<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |at| matrix[at])
}

/// A view of an array in standard layout.
pub(super) fn view(array: ArrayView2<f64>) -> MatRef<f64> {
    let values = array.to_slice().expect("the layout is standard");
    MatRef::from_row_major_slice(values, array.nrows(), array.ncols())
}

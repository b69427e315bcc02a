//! The few matrix operations that the head is built from. Each runs on one thread; the callers cut their
//! work into fixed tiles, so results do not depend on the number of threads.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use ndarray::{Array2, ArrayView2};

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

pub(super) fn product(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    set_product(out.as_mut(), a, b);
    out
}

/// `out += scale * a * b`, touching only the given parts of `out` and `a`.
pub(super) fn add_partial_product<T: faer::traits::ComplexField>(
    out: (MatMut<T>, BlockStructure),
    scale: T,
    a: (MatRef<T>, BlockStructure),
    b: MatRef<T>,
) {
    triangular::matmul(out.0, out.1, Accum::Add, a.0, a.1, b, Rectangular, scale, Par::Seq);
}

/// A tile of a lower triangle: its first row and column, and which of its entries belong to the triangle.
pub(super) struct Tile<'a> {
    pub row: usize,
    pub column: usize,
    pub entries: MatMut<'a, f64>,
    pub structure: BlockStructure,
}

/// The lower triangle of a square matrix, in tiles of about `size`.
pub(super) fn lower_tiles(mut rest: MatMut<f64>, size: usize) -> Vec<Tile> {
    let (order, mut tiles) = (rest.nrows(), Vec::new());
    let size = order.div_ceil(order.div_ceil(size)).next_multiple_of(16);
    for column in (0..order).step_by(size) {
        let mut strip;
        (strip, rest) = rest.split_at_col_mut(size.min(order - column));
        strip = strip.subrows_mut(column, order - column);
        for row in (column..order).step_by(size) {
            let entries;
            (entries, strip) = strip.split_at_row_mut(size.min(order - row));
            tiles.push(Tile {
                row,
                column,
                entries,
                structure: if row == column { TriangularLower } else { Rectangular },
            });
        }
    }
    // Diagonal tiles are half the work, so they go last to even out the threads.
    tiles.sort_by_key(|tile| tile.row == tile.column);
    tiles
}

/// `matrix` in strips of `size` rows, each with its first row.
pub(super) fn row_strips(mut rest: MatMut<f64>, size: usize) -> Vec<(usize, MatMut<f64>)> {
    let (rows, mut strips) = (rest.nrows(), Vec::new());
    for row in (0..rows).step_by(size) {
        let strip;
        (strip, rest) = rest.split_at_row_mut(size.min(rows - row));
        strips.push((row, strip));
    }
    strips
}

pub(super) fn to_array(matrix: MatRef<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |at| matrix[at])
}

/// A view of an array in standard layout.
pub(super) fn view(array: ArrayView2<f64>) -> MatRef<f64> {
    MatRef::from_row_major_slice(
        array.to_slice().expect("the layout is standard"),
        array.nrows(),
        array.ncols(),
    )
}

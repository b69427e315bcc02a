//! Sources of cases.

use ndarray::{ArrayBase, ArrayView1, Axis, Data, Ix2, Ix3};

/// Cases that can be read a piece at a time, so that no copy of them all is needed.
///
/// It is implemented for 3-D arrays (cases, channels, length), 2-D arrays (cases, length), a `Vec` of
/// (channels, length) arrays whose lengths may differ, and [`Dataset`](crate::Dataset). NaN is a gap, or
/// padding at the end of a case.
pub trait Source: Sync {
    /// The number of cases.
    fn cases(&self) -> usize;

    /// The channels and length of one case.
    fn extent(&self, case: usize) -> (usize, usize);

    /// Fills `out` with the points of one channel from `start` on.
    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]);

    /// The number by which the user knows a case. It differs from `case` in a part of a larger set.
    fn number(&self, case: usize) -> usize {
        case
    }
}

/// A number type that series can be given in.
pub trait Value: Copy + Sync {
    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

macro_rules! values {
    ($($type:ty)*) => {$(
        impl Value for $type {
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
values!(f32 f64 i8 i16 i32 i64 u8 u16 u32 u64);

fn copy<T: Value>(series: ArrayView1<T>, start: usize, out: &mut [f64]) {
    match series.as_slice() {
        Some(values) => out.iter_mut().zip(&values[start..]).for_each(|(out, value)| *out = value.to_f64()),
        None => out.iter_mut().zip(start..).for_each(|(out, time)| *out = series[time].to_f64()),
    }
}

impl<D: Data<Elem: Value> + Sync> Source for ArrayBase<D, Ix3> {
    fn cases(&self) -> usize {
        self.dim().0
    }

    fn extent(&self, _: usize) -> (usize, usize) {
        (self.dim().1, self.dim().2)
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) {
        copy(self.index_axis(Axis(0), case).row(channel), start, out);
    }
}

impl<D: Data<Elem: Value> + Sync> Source for ArrayBase<D, Ix2> {
    fn cases(&self) -> usize {
        self.nrows()
    }

    fn extent(&self, _: usize) -> (usize, usize) {
        (1, self.ncols())
    }

    fn read(&self, case: usize, _: usize, start: usize, out: &mut [f64]) {
        copy(self.row(case), start, out);
    }
}

impl<D: Data<Elem: Value> + Sync> Source for Vec<ArrayBase<D, Ix2>> {
    fn cases(&self) -> usize {
        self.len()
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        self[case].dim()
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) {
        copy(self[case].row(channel), start, out);
    }
}

/// Chosen cases of another source.
pub struct Subset<'a> {
    /// Where the cases are.
    pub source: &'a dyn Source,
    /// Which of them, in order.
    pub rows: &'a [usize],
    /// The user's number for each of `rows`.
    pub numbers: &'a [usize],
}

impl Source for Subset<'_> {
    fn cases(&self) -> usize {
        self.rows.len()
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        self.source.extent(self.rows[case])
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) {
        self.source.read(self.rows[case], channel, start, out);
    }

    fn number(&self, case: usize) -> usize {
        self.numbers[case]
    }
}

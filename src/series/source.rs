//! Sources of cases.

use ndarray::{ArrayBase, ArrayView1, Axis, Data, Ix2, Ix3};

use crate::Result;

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
    ///
    /// # Errors
    ///
    /// An error ends the call that was reading, and is returned from it. A [`std::io::Error`] converts with
    /// `?`, and `std::io::Error::other` wraps any other.
    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()>;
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
    if let Some(values) = series.as_slice() {
        for (out, value) in out.iter_mut().zip(&values[start..]) {
            *out = value.to_f64();
        }
    } else {
        for (out, time) in out.iter_mut().zip(start..) {
            *out = series[time].to_f64();
        }
    }
}

impl<D: Data<Elem: Value> + Sync> Source for ArrayBase<D, Ix3> {
    fn cases(&self) -> usize {
        self.len_of(Axis(0))
    }

    fn extent(&self, _: usize) -> (usize, usize) {
        let (_, channels, length) = self.dim();
        (channels, length)
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        copy(self.index_axis(Axis(0), case).row(channel), start, out);
        Ok(())
    }
}

impl<D: Data<Elem: Value> + Sync> Source for ArrayBase<D, Ix2> {
    fn cases(&self) -> usize {
        self.nrows()
    }

    fn extent(&self, _: usize) -> (usize, usize) {
        (1, self.ncols())
    }

    fn read(&self, case: usize, _: usize, start: usize, out: &mut [f64]) -> Result<()> {
        copy(self.row(case), start, out);
        Ok(())
    }
}

impl<D: Data<Elem: Value> + Sync> Source for Vec<ArrayBase<D, Ix2>> {
    fn cases(&self) -> usize {
        self.len()
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        self[case].dim()
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        copy(self[case].row(channel), start, out);
        Ok(())
    }
}

/// Chosen cases of another source.
pub(crate) struct Subset<'a> {
    pub source: &'a dyn Source,
    /// Which of its cases, in order.
    pub rows: &'a [usize],
}

impl Source for Subset<'_> {
    fn cases(&self) -> usize {
        self.rows.len()
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        self.source.extent(self.rows[case])
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        self.source.read(self.rows[case], channel, start, out)
    }
}

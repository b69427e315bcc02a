//! Vector instructions, chosen at run time.
//!
//! Each hot loop is written once, generic over [`Simd`]. Everything between `dispatch!` and a vector
//! operation must be `#[inline(always)]`, or it is compiled for the baseline CPU. Iterator adapters cannot
//! promise that, which is why these loops are plain `for` loops.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd, SimdFloatElement, prelude::*};

/// The most lanes that any vector has.
pub(crate) const MAX_LANES: usize = 16;

/// An instruction set that this CPU can run.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    pub(crate) level: Level,
}

impl SimdLevel {
    /// The fastest level, which a [`Context`](crate::Context) uses unless told otherwise.
    pub fn best() -> Self {
        static BEST: LazyLock<SimdLevel> = LazyLock::new(|| SimdLevel::available()[0]);
        *BEST
    }

    /// Every level that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("sse2", best.as_sse2().map(Level::Sse2)),
            ("scalar", best.is_fallback().then_some(best)),
        ];
        #[cfg(target_arch = "aarch64")]
        let levels = [("neon", Some(best))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let levels = [("portable", Some(best))];

        let mut available = Vec::new();
        for (name, level) in levels {
            if let Some(level) = level {
                available.push(Self { name, level });
            }
        }
        available
    }

    /// The level's name, such as `"avx2"` or `"neon"`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// `f32` or `f64`: the types that distances are computed in.
pub trait Float: SimdFloatElement + Into<f64> + bytemuck::Pod + Send + Sync {
    /// The widest vector of this type.
    #[doc(hidden)]
    type Lanes<S: Simd>: SimdFloat<S, Element = Self>;

    /// The largest finite value of this type.
    #[doc(hidden)]
    const LARGEST: f64;

    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;
}

impl Float for f32 {
    type Lanes<S: Simd> = S::f32s;

    const LARGEST: f64 = f32::MAX as f64;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    type Lanes<S: Simd> = S::f64s;

    const LARGEST: f64 = f64::MAX;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// Whether no value is NaN or infinite. It never stops early, so the compiler can vectorise it.
#[inline(always)]
pub(crate) fn all_finite<T: Float>(values: &[T]) -> bool {
    let zero = T::default();
    let mut all = true;
    for &value in values {
        // Infinity or NaN times 0 is NaN.
        all &= value * zero == zero;
    }
    all
}

/// A vector with `value` in every lane.
#[inline(always)]
pub(crate) fn splat<S: Simd, T: Float>(simd: S, value: f64) -> T::Lanes<S> {
    T::Lanes::<S>::splat(simd, T::from_f64(value))
}

/// The vector that starts at `values[at]`.
#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &values[at..at + V::LEN])
}

/// Vector number `index` of `values`. Indexing whole chunks lets the compiler drop the bounds check.
#[inline(always)]
pub(crate) fn nth<S: Simd>(simd: S, values: &[f32], index: usize) -> S::f32s {
    match S::f32s::LEN {
        4 => load(simd, &values.as_chunks::<4>().0[index], 0),
        8 => load(simd, &values.as_chunks::<8>().0[index], 0),
        _ => load(simd, &values.as_chunks::<16>().0[index], 0),
    }
}

/// Lane l of the result is the sum of the lanes of `vectors[l]`, at a few operations for each.
#[inline(always)]
pub(crate) fn sum_each<S: Simd>(vectors: &[S::f32s; MAX_LANES]) -> S::f32s {
    let mut sums = *vectors;
    for round in 0..S::f32s::LEN.ilog2() {
        // Each round merges the vectors in pairs, and halves the lanes that each original one takes.
        let merged_count = S::f32s::LEN >> (round + 1);
        for i in 0..merged_count {
            let (even, odd) = sums[2 * i].deinterleave(sums[2 * i + 1]);
            sums[i] = even + odd;
        }
    }
    sums[0]
}

/// The first values of `values` as a vector, with zeros where it runs out.
#[inline(always)]
pub(crate) fn load_some<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element]) -> V {
    if values.len() >= V::LEN {
        return load(simd, values, 0);
    }
    let mut lanes = [V::Element::default(); MAX_LANES];
    lanes[..values.len()].copy_from_slice(values);
    load(simd, &lanes, 0)
}

/// Stores as many lanes as `out` has room for.
#[inline(always)]
pub(crate) fn store_some<S: Simd, V: SimdBase<S>>(vector: V, out: &mut [V::Element]) {
    if out.len() >= V::LEN {
        vector.store_slice(&mut out[..V::LEN]);
    } else {
        out.copy_from_slice(&vector.as_slice()[..out.len()]);
    }
}

/// The vector 0, 1, 2, ...
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd, T: Float>(simd: S) -> T::Lanes<S> {
    let numbers: [T; MAX_LANES] = std::array::from_fn(|lane| T::from_f64(lane as f64));
    load(simd, &numbers, 0)
}

/// Which lanes of the last vector belong to a series of `length` points.
#[inline(always)]
pub(crate) fn last_lanes<S: Simd>(simd: S, length: usize) -> S::mask32s {
    let last_lane = (length - 1) % S::f32s::LEN;
    lane_numbers::<S, f32>(simd).simd_le(last_lane as f32)
}

/// Turns series that run along the lanes into one series per lane.
///
/// `rows` holds one series for each lane, one after another, each a whole number of vectors. Afterwards
/// `out[t]` holds point `t` of them all. Each square block takes log2(lanes) perfect shuffles.
#[inline(always)]
pub(crate) fn transpose<S: Simd, V: SimdBase<S>>(rows: &[V], out: &mut [V]) {
    let vectors_per_row = rows.len() / V::LEN;
    for (block, out) in out[..rows.len()].chunks_exact_mut(V::LEN).enumerate() {
        let mut square = [rows[block]; MAX_LANES];
        for lane in 0..V::LEN {
            square[lane] = rows[lane * vectors_per_row + block];
        }
        for _ in 0..V::LEN.ilog2() {
            let before = square;
            for i in 0..V::LEN / 2 {
                let (low, high) = before[i].interleave(before[i + V::LEN / 2]);
                square[2 * i] = low;
                square[2 * i + 1] = high;
            }
        }
        out.copy_from_slice(&square[..V::LEN]);
    }
}

/// Lays `series` out one per lane in `out`, with zeros after their ends and in the unused lanes.
#[inline(always)]
pub(crate) fn interleave<S: Simd, V: SimdBase<S>>(simd: S, series: &[&[V::Element]], out: &mut Vec<V>) {
    let zero = V::splat(simd, V::Element::default());
    let longest = series.iter().map(|values| values.len()).max().unwrap_or(0);
    out.resize(longest.next_multiple_of(V::LEN), zero);
    for (block, out) in out.chunks_exact_mut(V::LEN).enumerate() {
        let mut square = [zero; MAX_LANES];
        for (row, values) in square.iter_mut().zip(series) {
            // A series that has ended has nothing left, and loads as zeros.
            let rest = values.get(block * V::LEN..).unwrap_or(&[]);
            *row = load_some(simd, rest);
        }
        transpose(&square[..V::LEN], out);
    }
    out.truncate(longest);
}

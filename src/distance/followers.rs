//! The channels after the first, where all take one path.

use fearless_simd::{Simd, prelude::*};

use super::cases::Case;
use super::lanes::Lanes;
use crate::simd::Float;

/// The channels that follow the path of the one that is walked. Each step has its channels side by side.
pub(super) struct Followers<S: Simd, V: SimdBase<S>> {
    simd: S,
    count: usize,
    /// The same in every lane.
    x: Vec<V::Element>,
    y: Vec<V>,
}

impl<S: Simd, V: SimdBase<S>> Followers<S, V> {
    pub(super) fn none(simd: S) -> Self {
        Self { simd, count: 0, x: Vec::new(), y: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The summed squared differences between a step of y and each of `ROWS` steps of x, counted from 0.
    #[inline(always)]
    pub(super) fn squares<const ROWS: usize>(
        &self,
        math: impl Lanes<S, Value = V>,
        first_x: usize,
        y_step: usize,
    ) -> [V; ROWS] {
        let count = self.count;
        let y = &self.y[y_step * count..][..count];
        let mut xs: [&[V::Element]; ROWS] = [&[]; ROWS];
        for (row, x) in xs.iter_mut().enumerate() {
            *x = &self.x[(first_x + row) * count..][..count];
        }
        let mut sums = [math.zero(); ROWS];
        for (follower, &y_point) in y.iter().enumerate() {
            for (sum, x) in sums.iter_mut().zip(xs) {
                let difference = math.subtract(V::splat(self.simd, x[follower]), y_point);
                *sum = math.multiply_add(difference, difference, *sum);
            }
        }
        sums
    }
}

impl<S: Simd, T: Float, V: SimdBase<S, Element = T>> Followers<S, V> {
    /// Takes all but the first channel of `case`.
    pub(super) fn set_x(&mut self, case: &Case<T>) {
        self.count = case.channels() - 1;
        self.x.resize(case.length * self.count, T::default());
        for follower in 0..self.count {
            for (step, &point) in case.channel(follower + 1).iter().enumerate() {
                self.x[step * self.count + follower] = point;
            }
        }
    }

    /// The same, with one of the `cases` in each lane. The last is the longest.
    pub(super) fn set_y(&mut self, cases: &[Case<T>]) {
        self.count = cases[0].channels() - 1;
        self.y.clear();
        self.y.resize(cases[cases.len() - 1].length * self.count, V::splat(self.simd, T::default()));
        for (lane, case) in cases.iter().enumerate() {
            for follower in 0..self.count {
                for (step, &point) in case.channel(follower + 1).iter().enumerate() {
                    self.y[step * self.count + follower][lane] = point;
                }
            }
        }
    }
}

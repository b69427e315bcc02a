//! The channels after the first, where all take one path.

use fearless_simd::{Simd, prelude::*};

use super::cases::Case;
use crate::simd::{Float, splat};

/// The channels that follow the path of the one that is walked. Each step has its channels side by side.
pub(super) struct Followers<S: Simd, T: Float> {
    simd: S,
    count: usize,
    /// The same in every lane.
    x: Vec<T>,
    y: Vec<T::Lanes<S>>,
}

impl<S: Simd, T: Float> Followers<S, T> {
    pub(super) fn none(simd: S) -> Self {
        Self { simd, count: 0, x: Vec::new(), y: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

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
        self.y.resize(cases[cases.len() - 1].length * self.count, splat::<S, T>(self.simd, 0.0));
        for (lane, case) in cases.iter().enumerate() {
            for follower in 0..self.count {
                for (step, &point) in case.channel(follower + 1).iter().enumerate() {
                    self.y[step * self.count + follower][lane] = point;
                }
            }
        }
    }

    /// The summed squared differences between a step of y and each of `ROWS` steps of x, counted from 0.
    #[inline(always)]
    pub(super) fn squares<const ROWS: usize>(&self, first_x: usize, y_step: usize) -> [T::Lanes<S>; ROWS] {
        let count = self.count;
        let y = &self.y[y_step * count..][..count];
        let mut xs: [&[T]; ROWS] = [&[]; ROWS];
        for (row, x) in xs.iter_mut().enumerate() {
            *x = &self.x[(first_x + row) * count..][..count];
        }
        let mut sums = [splat::<S, T>(self.simd, 0.0); ROWS];
        for (follower, &y_point) in y.iter().enumerate() {
            for (sum, x) in sums.iter_mut().zip(xs) {
                let difference = T::Lanes::<S>::splat(self.simd, x[follower]) - y_point;
                *sum = difference.mul_add(difference, *sum);
            }
        }
        sums
    }
}

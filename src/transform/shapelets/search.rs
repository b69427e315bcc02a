//! The features of one group of shapelets in one case.
//!
//! Distances are compared by their bits, which leaves the floating-point units to the products. The order is the
//! same, except among distances that rounding has put below 0.

use fearless_simd::{Simd, i32x16, prelude::*};

use super::lanes::{Across, Comparison, run_length};
use super::{FEATURES, GROUP};
use crate::simd::load;

/// A squared distance under this share of the shapelet's energy has lost too many digits, and is found again.
const CLOSE: f32 = 1e-3;

/// The features of each shapelet. `distances` is a buffer.
#[inline(always)]
pub(super) fn search<S: Simd>(
    simd: S,
    comparison: &Comparison,
    thresholds: &[f32; GROUP],
    distances: &mut Vec<Across<S>>,
) -> [Across<S>; FEATURES] {
    let mut tally = Tally::new(simd, load(simd, thresholds, 0));
    comparison.write_distances(
        simd,
        distances,
        #[inline(always)]
        |run| tally.add(run),
    );
    let best_places = tally.best_places(distances);

    let mut least: Across<S> = tally.least.bitcast();
    let mut close_lanes = least.simd_lt(comparison.energies(simd) * CLOSE).to_bitmask();
    while close_lanes != 0 {
        let lane = close_lanes.trailing_zeros() as usize;
        least[lane] = comparison.precise_distance(lane, best_places[lane] as usize);
        close_lanes &= close_lanes - 1;
    }

    let places = comparison.places as f32;
    let best_places: Across<S> = best_places.to_float();
    let matches: Across<S> = tally.matches.to_float();
    [least.sqrt(), best_places / places, matches / places]
}

/// What is known of the runs of places so far, with distances as their bits.
struct Tally<S: Simd> {
    thresholds: i32x16<S>,
    /// Where the next run starts.
    next_start: i32,
    least: i32x16<S>,
    /// Where the first run that has the least distance starts.
    best_starts: i32x16<S>,
    /// How many places are under the threshold.
    matches: i32x16<S>,
}

impl<S: Simd> Tally<S> {
    #[inline(always)]
    fn new(simd: S, thresholds: Across<S>) -> Self {
        let zero = i32x16::splat(simd, 0);
        // Nothing is under a threshold that is not positive, whatever the rounding.
        let lowest = i32x16::splat(simd, i32::MIN);
        let thresholds = thresholds.simd_gt(0.0).select(thresholds.bitcast(), lowest);
        let least = Across::splat(simd, f32::INFINITY).bitcast();
        Self { thresholds, next_start: 0, least, best_starts: zero, matches: zero }
    }

    #[inline(always)]
    fn add(&mut self, run: &[Across<S>]) {
        let mut least = self.least;
        for distance in run {
            let distance: i32x16<S> = distance.bitcast();
            least = least.min(distance);
            // A true lane is -1.
            self.matches -= distance.simd_lt(self.thresholds).to_vector();
        }
        let start = i32x16::splat(least.simd, self.next_start);
        self.best_starts = least.simd_lt(self.least).select(start, self.best_starts);
        self.least = least;
        self.next_start += run.len() as i32;
    }

    /// The first place that has the least of each shapelet's `distances`.
    #[inline(always)]
    fn best_places(&self, distances: &[Across<S>]) -> i32x16<S> {
        let least = *self.least;
        let mut places = *self.best_starts;
        for lane in 0..GROUP {
            let run = &distances[places[lane] as usize..][..run_length::<S>()];
            // The loop has no early end, as a branch here cannot be predicted.
            let mut first_offset = 0;
            for offset in (0..run.len()).rev() {
                let is_least = run[offset][lane].to_bits() as i32 == least[lane];
                first_offset = std::hint::select_unpredictable(is_least, offset, first_offset);
            }
            places[lane] += first_offset as i32;
        }
        load(self.least.simd, &places, 0)
    }
}

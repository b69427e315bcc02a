//! One quantile of each shapelet's distances, without sorting them.
//!
//! Distances that are not negative are in the order of their bits, so the one of a given rank is found bit by
//! bit, by counting those under each guess. Any that rounding has put below 0 stand for 0.

use fearless_simd::{Simd, i32x16, prelude::*};

use super::GROUP;
use super::lanes::Across;
use crate::simd::load;
use crate::transform::quantile::locate;

/// For each lane of `distances`, the quantile that is `wanted` of it.
#[inline(always)]
pub(super) fn quantiles<S: Simd>(simd: S, distances: &[Across<S>], wanted: &[f64; GROUP]) -> Across<S> {
    let positions = wanted.map(|quantile| locate(quantile, distances.len()));
    let ranks_below = positions.each_ref().map(|position| position.below as i32);
    let ranks_above = positions.each_ref().map(|position| position.above as i32);
    let fractions = positions.each_ref().map(|position| position.fraction);

    let below = of_rank(simd, distances, load(simd, &ranks_below, 0));
    let is_tied =
        count_under(simd, distances, below + 1).simd_gt(load::<S, i32x16<S>>(simd, &ranks_above, 0));
    let above = is_tied.select(below, least_over(simd, distances, below));

    let below: Across<S> = below.bitcast();
    let above: Across<S> = above.bitcast();
    below + (above - below) * load::<S, Across<S>>(simd, &fractions, 0)
}

/// The bits of the distance that sorting would put at index `ranks`.
#[inline(always)]
fn of_rank<S: Simd>(simd: S, distances: &[Across<S>], ranks: i32x16<S>) -> i32x16<S> {
    let mut found = i32x16::splat(simd, 0);
    for bit in (0..i32::BITS - 1).rev() {
        let guess = found | (1 << bit);
        found = count_under(simd, distances, guess).simd_gt(ranks).select(found, guess);
    }
    found
}

#[inline(always)]
fn count_under<S: Simd>(simd: S, distances: &[Across<S>], limits: i32x16<S>) -> i32x16<S> {
    let mut counts = i32x16::splat(simd, 0);
    for distance in distances {
        // A true lane is -1.
        counts -= distance.bitcast::<i32x16<S>>().simd_lt(limits).to_vector();
    }
    counts
}

/// The bits of the least distance that exceeds `floors`.
#[inline(always)]
fn least_over<S: Simd>(simd: S, distances: &[Across<S>], floors: i32x16<S>) -> i32x16<S> {
    let none = i32x16::splat(simd, i32::MAX);
    let mut least = none;
    for distance in distances {
        let bits: i32x16<S> = distance.bitcast();
        least = least.min(bits.simd_gt(floors).select(bits, none));
    }
    least
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::simd::SimdLevel;

    fn check<S: Simd>(simd: S, count: usize) {
        // Squares modulo a small number give many ties, and zeros.
        let value = |place: usize, lane: usize| ((place + lane).pow(2) % (3 + 7 * lane)) as f32 * 0.37;
        let row = |place| load(simd, &std::array::from_fn::<_, GROUP, _>(|lane| value(place, lane)), 0);
        let distances: Vec<_> = (0..count).map(row).collect();
        let wanted = std::array::from_fn(|lane| lane as f64 / (GROUP - 1) as f64);
        let found = quantiles(simd, &distances, &wanted);
        for lane in 0..GROUP {
            let mut sorted: Vec<_> = (0..count).map(|place| value(place, lane)).collect();
            sorted.sort_by(f32::total_cmp);
            let position = locate(wanted[lane], count);
            let step = sorted[position.above] - sorted[position.below];
            assert_eq!(found[lane], sorted[position.below] + step * position.fraction);
        }
    }

    #[test]
    fn quantiles_are_those_of_the_sorted_distances() {
        for level in SimdLevel::available() {
            for count in [1, 2, 7, 100] {
                dispatch!(level.level, simd => check(simd, count));
            }
        }
    }
}

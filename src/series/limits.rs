//! The values that a channel can be believed to take.
//!
//! One fill value or glitch would set a channel's scale, and leave its signal in the rounding. So values far
//! outside what nearly all training cases reach are clipped, which keeps real spikes the largest values. One
//! exact value that lies far beyond all the others is a gap instead, unless it tells the classes apart.

use super::spread::is_rounding;
use super::{Source, without_tail};
use crate::Result;
use crate::groups::Groups;

/// Nearly all cases stay within the usual reach from the channel's median.
const USUAL_QUANTILE: f64 = 0.9;
/// A value is clipped at this many times the usual reach.
const CLIP_AT: f64 = 4.0;
/// A fill value lies outside the range of the other values by this many times its width.
const FAR: f64 = 50.0;
/// Glitches reach this many times as far as any case without one, and are at most this share of all points.
const GLITCH_REACH: f64 = 200.0;
const GLITCH_SHARE: f64 = 0.05;
/// From this many cases on, a channel that varies in only one of them is flat but for a glitch.
const MANY_CASES: usize = 10;
/// The points of each case that the median is estimated from.
const MEDIAN_POINTS: usize = 15;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Limits {
    /// Values are clipped to these. They are equal in a flat channel.
    pub low: f64,
    pub high: f64,
    /// Values at or beyond these are gaps.
    pub low_fill: f64,
    pub high_fill: f64,
}

/// The two lowest and the two highest distinct values of some series. Those that it lacks are infinite.
#[derive(Clone, Copy)]
struct Extremes {
    lowest: f64,
    next_lowest: f64,
    next_highest: f64,
    highest: f64,
}

/// The value that `beats` all others, or else `worst`. Several searches side by side let it be vectorised.
fn best_of(values: &[f64], worst: f64, beats: impl Fn(f64, f64) -> bool) -> f64 {
    let better = |best, &value: &f64| if beats(value, best) { value } else { best };
    let mut bests = [worst; 8];
    let (rows, rest) = values.as_chunks::<8>();
    for row in rows {
        for (best, value) in bests.iter_mut().zip(row) {
            *best = better(*best, value);
        }
    }
    bests.iter().chain(rest).fold(worst, better)
}

impl Extremes {
    fn of(values: &[f64]) -> Self {
        // NaN fails every comparison, so gaps are passed over.
        let least_above = |floor| best_of(values, f64::INFINITY, |value, best| value > floor && value < best);
        let most_below =
            |roof| best_of(values, f64::NEG_INFINITY, |value, best| value < roof && value > best);
        let lowest = least_above(f64::NEG_INFINITY);
        let highest = most_below(f64::INFINITY);
        Self { lowest, next_lowest: least_above(lowest), next_highest: most_below(highest), highest }
    }

    /// Those of all cases, up to a fill value that many of them have. Other fill values or glitches that lie far
    /// beyond it would hide it. The `quartiles` of all values stand for what lies between the extremes.
    fn overall(each_case: &[Self], quartiles: [f64; 2]) -> Self {
        let [lower_quartile, upper_quartile] = quartiles;
        let mut values: Vec<_> = each_case.iter().flat_map(|extremes| extremes.values()).collect();
        values.extend(quartiles);
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        let too_many_to_clip = ((1.0 - USUAL_QUANTILE) * each_case.len() as f64).max(2.0) as usize;

        let mut kept = 0..values.len();
        let mut end = 0;
        for equals in values.chunk_by(|a, b| a == b) {
            let start = end;
            end += equals.len();
            if equals.len() < too_many_to_clip || start == 0 || end == values.len() {
                continue;
            }
            let step_down = equals[0] - values[start - 1];
            let step_up = values[end] - equals[0];
            let below = Self::of(&values[kept.start..end]);
            let is_high = equals[0] > upper_quartile && below.far_ends().1;
            if is_high && step_up > FAR * (below.next_highest - below.next_lowest) {
                kept.end = end;
                break;
            }
            let above = Self::of(&values[start..]);
            let is_low = equals[0] < lower_quartile && above.far_ends().0;
            if is_low && step_down > FAR * (above.next_highest - above.next_lowest) {
                kept.start = start;
            }
        }
        Self::of(&values[kept])
    }

    fn values(self) -> [f64; 4] {
        [self.lowest, self.next_lowest, self.next_highest, self.highest]
    }

    /// Whether the lowest value, and the highest, lie far beyond others that vary.
    fn far_ends(self) -> (bool, bool) {
        let varies = |low: f64, high: f64| low < high && !is_rounding(low, high);
        let is_far_below = |high: f64| {
            varies(self.next_lowest, high) && self.next_lowest - self.lowest > FAR * (high - self.next_lowest)
        };
        let is_far_above = |low: f64| {
            varies(low, self.next_highest)
                && self.highest - self.next_highest > FAR * (self.next_highest - low)
        };
        let both = is_far_below(self.next_highest) && is_far_above(self.next_lowest);
        (both || is_far_below(self.highest), both || is_far_above(self.lowest))
    }
}

impl Limits {
    /// The limits of one channel, from some `cases`. `classes` has those of all cases of `source`.
    pub(super) fn fit(
        source: &dyn Source,
        channel: usize,
        cases: &[usize],
        classes: Option<&[u32]>,
    ) -> Result<Self> {
        let mut each_case = Vec::with_capacity(cases.len());
        let mut points = Vec::new();
        let mut values = Vec::new();
        for &case in cases {
            values.resize(without_tail(source, case)?, 0.0);
            source.read(case, channel, 0, &mut values)?;
            each_case.push(Extremes::of(&values));
            points.extend(values.iter().step_by(values.len().div_ceil(MEDIAN_POINTS)));
        }
        points.retain(|point: &f64| point.is_finite());
        let quartiles = [0.25, 0.75].map(|fraction| quantile(&mut points, fraction).unwrap_or(f64::NAN));
        let overall = Extremes::overall(&each_case, quartiles);
        let (lowest_is_far, highest_is_far) = overall.far_ends();
        let low = if lowest_is_far { overall.next_lowest } else { overall.lowest };
        let high = if highest_is_far { overall.next_highest } else { overall.highest };
        let classes: Option<Vec<_>> = classes.map(|all| cases.iter().map(|&case| all[case]).collect());
        let mut limits = Self::around(&each_case, classes.as_deref(), points, low, high);

        let is_fill = |value: f64| {
            let has_value: Vec<_> = each_case.iter().map(|own| own.values().contains(&value)).collect();
            !classes.as_ref().is_some_and(|classes| tells_classes_apart(&has_value, classes))
        };
        if lowest_is_far && is_fill(overall.lowest) {
            limits.low_fill = overall.lowest;
        }
        if highest_is_far && is_fill(overall.highest) {
            limits.high_fill = overall.highest;
        }
        Ok(limits)
    }

    /// The bounds that follow from the values from `low` to `high`, with no fill value.
    fn around(
        each_case: &[Extremes],
        classes: Option<&[u32]>,
        mut points: Vec<f64>,
        low: f64,
        high: f64,
    ) -> Self {
        let is_ordinary = |value: &f64| (low..=high).contains(value);
        points.retain(is_ordinary);
        // A channel with no value at all is an error as soon as it is read again.
        let fallback = if low.is_finite() { low } else { 0.0 };
        let median = quantile(&mut points, 0.5).unwrap_or(fallback);

        let mut own_reaches = Vec::new();
        for extremes in each_case {
            let ordinary = extremes.values().into_iter().filter(is_ordinary);
            let varying = ordinary.filter(|&value| !is_rounding(value, median));
            own_reaches.push(varying.map(|value| (value - median).abs()).fold(0.0, f64::max));
        }
        let mut reaches: Vec<_> = own_reaches.iter().copied().filter(|&reach| reach > 0.0).collect();
        if let Some(jump) = jump_in(&mut reaches) {
            let wild_points = points.iter().filter(|&&point| (point - median).abs() >= jump).count();
            let are_rare = wild_points as f64 <= GLITCH_SHARE * points.len() as f64;
            let is_wild: Vec<_> = own_reaches.iter().map(|&reach| reach >= jump).collect();
            if are_rare && !classes.is_some_and(|classes| tells_classes_apart(&is_wild, classes)) {
                reaches.retain(|&reach| reach < jump);
            }
        }
        if reaches.len() == 1 && each_case.len() >= MANY_CASES {
            reaches.clear();
        }
        let reach = CLIP_AT * quantile(&mut reaches, USUAL_QUANTILE).unwrap_or(0.0);
        let low = (median - reach).max(f64::MIN);
        let high = (median + reach).min(f64::MAX);
        Self { low, high, low_fill: f64::MIN, high_fill: f64::MAX }
    }

    pub(super) fn is_flat(self) -> bool {
        self.low == self.high
    }

    pub(super) fn is_fill(self, value: f64) -> bool {
        value.is_finite() && (value <= self.low_fill || value >= self.high_fill)
    }

    /// Whether clipping changes `value` by more than rounding.
    pub(super) fn is_outside(self, value: f64) -> bool {
        let clipped = value.clamp(self.low, self.high);
        clipped != value && !is_rounding(clipped, value)
    }

    /// How far `value` lies outside the bounds, in their widths. A fill value, or any in a flat channel, is
    /// ignored and so does not count.
    pub(super) fn overshoot(self, value: f64) -> f64 {
        if self.is_flat() || self.is_fill(value) {
            return 0.0;
        }
        (value - value.clamp(self.low, self.high)).abs() / (self.high - self.low)
    }

    pub(super) fn is_far_outside(self, value: f64) -> bool {
        self.overshoot(value) > FAR
    }

    /// Turns fill values into gaps. A series of nothing else becomes flat.
    pub(super) fn blank_fill_values(self, values: &mut [f64]) {
        let has_fill_value = self.low_fill > f64::MIN || self.high_fill < f64::MAX;
        if !has_fill_value || !values.iter().any(|&value| self.is_fill(value)) {
            return;
        }
        let has_other_value = values.iter().any(|&value| !value.is_nan() && !self.is_fill(value));
        let blank = if has_other_value { f64::NAN } else { self.low.midpoint(self.high) };
        for value in values {
            if self.is_fill(*value) {
                *value = blank;
            }
        }
    }

    pub(super) fn clip(self, values: &mut [f64]) {
        for value in values {
            *value = value.clamp(self.low, self.high);
        }
    }

    pub(super) fn to_array(self) -> [f64; 4] {
        [self.low_fill, self.low, self.high, self.high_fill]
    }

    pub(super) fn from_array([low_fill, low, high, high_fill]: [f64; 4]) -> Option<Self> {
        (low <= high).then_some(Self { low, high, low_fill, high_fill })
    }
}

/// The first of the larger half of `reaches` that is out of all proportion to those below it.
fn jump_in(reaches: &mut [f64]) -> Option<f64> {
    reaches.sort_unstable_by(f64::total_cmp);
    let mut pairs = reaches[reaches.len() / 2..].array_windows().copied();
    pairs.find(|&[lower, higher]| higher > GLITCH_REACH * lower).map(|[_, higher]| higher)
}

/// The largest of `values` that at most a `fraction` of the others lie below.
pub(super) fn quantile(values: &mut [f64], fraction: f64) -> Option<f64> {
    let last = values.len().checked_sub(1)?;
    let (_, found, _) = values.select_nth_unstable_by((fraction * last as f64) as usize, f64::total_cmp);
    Some(*found)
}

/// Whether nearly all cases of some class have a value, and nearly none of another.
fn tells_classes_apart(has_value: &[bool], classes: &[u32]) -> bool {
    let mut marks_one = false;
    let mut spares_one = false;
    for class in Groups::by_key(classes).iter() {
        let marked = class.iter().filter(|&&case| has_value[case]).count();
        marks_one |= marked >= 2 && 10 * marked >= 9 * class.len();
        spares_one |= 10 * marked <= class.len();
    }
    marks_one && spares_one
}

//! The mean and deviation of values in any unit.

/// Mean and deviation, kept without ever squaring a value, which would overflow or vanish at extreme units.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spread {
    count: f64,
    pub mean: f64,
    pub deviation: f64,
}

/// Folds `map` of each value in eight independent chains, so that the compiler can vectorise it.
fn fold(values: &[f64], start: f64, map: impl Fn(f64) -> f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut chains = [start; 8];
    for block in blocks {
        chains = std::array::from_fn(|chain| join(chains[chain], map(block[chain])));
    }
    let joined = chains.into_iter().fold(start, &join);
    rest.iter().fold(joined, |joined, &value| join(joined, map(value)))
}

fn sum(values: &[f64], map: impl Fn(f64) -> f64) -> f64 {
    fold(values, 0.0, map, |a, b| a + b)
}

/// The largest distance of any of `values` from `centre`.
fn farthest(values: &[f64], centre: f64) -> f64 {
    fold(values, 0.0, |value| (value - centre).abs(), |a, b| if a > b { a } else { b })
}

impl Spread {
    pub(crate) fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let first = values[0];
        let range = farthest(values, first);
        if range < f64::MIN_POSITIVE {
            return Self { count, mean: first, deviation: 0.0 };
        }
        // Measured from the first value and in ranges, every value lies between -1 and 1.
        let per_range = range.recip();
        let reduced = |value: f64| (value - first) * per_range;
        let mean = sum(values, reduced) / count;
        let variance = sum(values, |value| (reduced(value) - mean).powi(2)) / count;
        Self { count, mean: first + mean * range, deviation: variance.sqrt() * range }
    }

    /// The spread of these values and the `other`'s together.
    pub(super) fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let mine = self.count / count;
        let theirs = other.count / count;
        let step = other.mean - self.mean;
        let within = (mine.sqrt() * self.deviation).hypot(theirs.sqrt() * other.deviation);
        let between = (mine * theirs).sqrt() * step;
        Self { count, mean: self.mean + theirs * step, deviation: within.hypot(between) }
    }

    pub(super) fn is_finite(self) -> bool {
        self.mean.is_finite() && self.deviation.is_finite()
    }

    /// What to divide by. Flat values are centred only.
    pub(super) fn divisor(self) -> f64 {
        if self.deviation < f64::MIN_POSITIVE { 1.0 } else { self.deviation }
    }
}

/// Whether two values differ by no more than the rounding of the type that they seem to have come in.
pub(super) fn is_rounding(a: f64, b: f64) -> bool {
    let fits_f32 = |value: f64| f64::from(value as f32) == value;
    // Sums and filters in f64 add up many roundings, and that type has digits to spare.
    let tolerance =
        if fits_f32(a) && fits_f32(b) { 4.0 * f64::from(f32::EPSILON) } else { 64.0 * f64::EPSILON };
    (a - b).abs() <= tolerance * a.abs().max(b.abs())
}

/// The lowest and the highest of `values`, gaps aside.
pub(super) fn range(values: &[f64]) -> (f64, f64) {
    let lowest = fold(values, f64::INFINITY, |value| value, |a, b| if b < a { b } else { a });
    let highest = fold(values, f64::NEG_INFINITY, |value| value, |a, b| if b > a { b } else { a });
    (lowest, highest)
}

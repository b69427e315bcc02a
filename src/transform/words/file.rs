//! The fitted configurations as plain arrays.

use super::fourier::{Circle, Window};
use super::{Configuration, FittedWords, MAX_BITS, MAX_POINTS, MIN_POINTS, Spelling, VIEWS};
use crate::Result;
use crate::arrays::{Arrays, unusable};
use crate::series::Layout;

impl FittedWords {
    pub(super) fn put_arrays(&self, arrays: &mut Arrays) {
        let count = self.configurations.len();
        let mut put_each = |name, value_of: fn(&Configuration) -> usize| {
            let values: Vec<_> = self.configurations.iter().map(|each| value_of(each) as u32).collect();
            arrays.put(name, &[count], &values);
        };
        put_each("channels", |each| each.channel);
        put_each("points", |each| each.window.points);
        put_each("dilations", |each| each.window.dilation);
        put_each("bits", |each| each.bits);

        let mut numbers = Vec::new();
        let mut thresholds = Vec::new();
        for spelling in self.configurations.iter().flat_map(|each| &each.spellings) {
            numbers.extend(spelling.basis.numbers);
            thresholds.extend(spelling.thresholds);
        }
        arrays.put("coefficients", &[count, VIEWS, MAX_BITS], &numbers);
        arrays.put("thresholds", &[count, VIEWS, MAX_BITS], &thresholds);
    }

    pub(super) fn from_arrays(count: usize, arrays: &Arrays, layout: Layout) -> Result<Self> {
        let longest = layout.length.max(MIN_POINTS);
        let channels = arrays.within("channels", &[count], 0..layout.channels)?;
        let points = arrays.within("points", &[count], MIN_POINTS..MAX_POINTS + 1)?;
        let dilations = arrays.within("dilations", &[count], 1..longest)?;
        let bits = arrays.within("bits", &[count], 1..MAX_BITS + 1)?;
        let numbers: Vec<u32> = arrays.get("coefficients", &[count, VIEWS, MAX_BITS])?;
        let thresholds: Vec<f32> = arrays.get("thresholds", &[count, VIEWS, MAX_BITS])?;

        let mut configurations = Vec::with_capacity(count);
        for index in 0..count {
            let window = Window { points: points[index] as usize, dilation: dilations[index] as usize };
            if window.span() >= longest {
                return Err(unusable("dilations"));
            }
            let bits = bits[index] as usize;
            let spelling_of = |view| {
                let first = (index * VIEWS + view) * MAX_BITS;
                checked_spelling(window, &numbers[first..][..bits], &thresholds[first..][..bits])
            };
            let spellings = [spelling_of(0)?, spelling_of(1)?];
            configurations.push(Configuration { channel: channels[index] as usize, window, bits, spellings });
        }
        Ok(Self { configurations })
    }
}

fn checked_spelling(window: Window, numbers: &[u32], used_thresholds: &[f32]) -> Result<Spelling> {
    if numbers.iter().any(|&number| number as usize >= window.points) {
        return Err(unusable("coefficients"));
    }
    let mut thresholds = [0.0; MAX_BITS];
    thresholds[..used_thresholds.len()].copy_from_slice(used_thresholds);
    Ok(Spelling { basis: Circle::new(window.points).basis(numbers), thresholds })
}

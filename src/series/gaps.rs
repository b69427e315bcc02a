//! What NaN means: a gap to fill, or padding to drop.

use ndarray::Array2;

use super::{Source, Survey};
use crate::error::ensure;
use crate::simd::all_finite;
use crate::{Context, Result};

/// Whether `tail` trailing NaNs in a series `width` long are too many to be a gap.
pub(crate) fn is_padding(tail: usize, width: usize) -> bool {
    tail > (width / 50).max(1)
}

/// A case's length without the NaN that ends all of its channels. A case of NaN alone keeps its length.
pub(crate) fn without_tail(source: &dyn Source, case: usize) -> usize {
    let (channels, length) = source.extent(case);
    let has_value = |time| {
        (0..channels).any(|channel| {
            let mut point = [0.0];
            source.read(case, channel, time, &mut point);
            !point[0].is_nan()
        })
    };
    (0..length).rfind(|&time| has_value(time)).map_or(length, |last| last + 1)
}

/// Fills `out` with the start of a channel, gaps closed by straight lines and by the nearest value at an end.
pub(super) fn read_filled(source: &dyn Source, case: usize, channel: usize, out: &mut [f64]) -> Result<()> {
    source.read(case, channel, 0, out);
    if all_finite(out) {
        return Ok(());
    }
    let case = source.number(case);
    let mut last: Option<usize> = None;
    for time in 0..out.len() {
        let value = out[time];
        ensure!(
            !value.is_infinite(),
            "case {case}, channel {channel} has infinity at step {time}; correct it, or mark it as a gap \
             with NaN"
        );
        if value.is_nan() {
            continue;
        }
        match last.replace(time) {
            None => out[..time].fill(value),
            Some(from) => {
                let (start, slope) = (out[from], (value - out[from]) / (time - from) as f64);
                (from + 1..time).for_each(|step| out[step] = start + slope * (step - from) as f64);
            }
        }
    }
    ensure!(
        last.is_some(),
        "case {case}, channel {channel} has no value, only NaN; drop that case or fill it"
    );
    let (known, tail) = out.split_at_mut(last.unwrap_or(0) + 1);
    tail.fill(known[known.len() - 1]);
    Ok(())
}

/// The cases with their gaps filled and their padding dropped, but neither scaled nor brought to one length.
///
/// `padded` says whether NaN that ends all channels of a case is padding. With `None` the cases decide, as
/// they do in a fit. The choice made is returned, to be passed in for later cases.
pub fn fill_gaps(
    source: &dyn Source,
    padded: Option<bool>,
    context: &Context,
) -> Result<(Vec<Array2<f64>>, bool)> {
    let survey = Survey::of_shapes(source, context)?;
    let padded = match padded {
        Some(padded) => padded,
        None => survey.layout(0..source.cases(), None)?.lengths.is_some(),
    };
    let fill = |case| {
        let (channels, length) = source.extent(case);
        let length = if padded { without_tail(source, case) } else { length };
        let mut values = vec![0.0; channels * length];
        for (channel, out) in values.chunks_exact_mut(length).enumerate() {
            read_filled(source, case, channel, out)?;
        }
        Ok(Array2::from_shape_vec((channels, length), values).expect("the sizes agree"))
    };
    Ok(((0..source.cases()).map(fill).collect::<Result<_>>()?, padded))
}

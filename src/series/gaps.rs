//! What NaN means: a gap to fill, or padding to drop.

use super::Source;
use crate::Result;
use crate::error::Message;
use crate::simd::all_finite;

/// Whether `tail` trailing NaNs in a series `width` long are too many to be a gap.
pub(crate) fn is_padding(tail: usize, width: usize) -> bool {
    tail > (width / 50).max(1)
}

/// The own lengths of cases that have one width, or `None` if none of them is padded to it.
pub(crate) fn unpadded_lengths(source: &dyn Source) -> Result<Option<Vec<usize>>> {
    let (_, width) = source.extent(0);
    let lengths: Vec<_> =
        (0..source.cases()).map(|case| without_tail(source, case)).collect::<Result<_>>()?;
    let is_padded = lengths.iter().any(|length| is_padding(width - length, width));
    Ok(is_padded.then_some(lengths))
}

/// A case's length without the NaN that ends all of its channels. A case of NaN alone keeps its length.
pub(crate) fn without_tail(source: &dyn Source, case: usize) -> Result<usize> {
    let (channels, length) = source.extent(case);
    let mut point = [0.0];
    for time in (0..length).rev() {
        for channel in 0..channels {
            source.read(case, channel, time, &mut point)?;
            if !point[0].is_nan() {
                return Ok(time + 1);
            }
        }
    }
    Ok(length)
}

/// Fills `out` with the start of a channel, with its gaps closed.
pub(super) fn read_filled(source: &dyn Source, case: usize, channel: usize, out: &mut [f64]) -> Result<()> {
    source.read(case, channel, 0, out)?;
    fill(out, case, channel)
}

/// Closes the gaps in the `values` of this case and channel.
pub(super) fn fill(values: &mut [f64], case: usize, channel: usize) -> Result<()> {
    if all_finite(values) {
        return Ok(());
    }
    close_gaps(values).map_err(|message| message.case(case).channel(channel).into())
}

/// Replaces NaN by a straight line between its neighbours, and by the nearest value at an end.
fn close_gaps(values: &mut [f64]) -> std::result::Result<(), Message> {
    let mut last_known: Option<usize> = None;
    for time in 0..values.len() {
        let value = values[time];
        if value.is_infinite() {
            let problem = format!("has infinity at step {time}; correct it, or mark it as a gap with NaN");
            return Err(Message::new(problem));
        }
        if value.is_nan() {
            continue;
        }
        match last_known {
            None => values[..time].fill(value),
            Some(from) => draw_line(&mut values[from..=time]),
        }
        last_known = Some(time);
    }
    let Some(last) = last_known else {
        return Err(Message::new("has no value, only NaN; drop that case or fill it"));
    };
    let last_value = values[last];
    values[last..].fill(last_value);
    Ok(())
}

/// Joins the first and the last of `values` by a straight line.
fn draw_line(values: &mut [f64]) {
    let steps = values.len() - 1;
    let start = values[0];
    let slope = (values[steps] - start) / steps as f64;
    for (step, value) in values[..steps].iter_mut().enumerate().skip(1) {
        *value = start + slope * step as f64;
    }
}
